//! What the user asks of a trace, and what it is to run on.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::pcap::Stations;
use super::time::{Factor, Window};
use crate::base::TerminalId;

/// More terminals than a netlist can have, and fewer than the numbers that stand for multicasts.
const ANY_NETWORK: u32 = 1 << 31;

/// How to read a trace. The default is the whole of it, as it is.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub ignore_dependencies: bool,
    pub window: Option<Window>,
    /// How many times faster than it was captured.
    pub speed: Option<Factor>,
    /// Whether endpoints beyond the last terminal wrap round to the first.
    pub fold: bool,
    /// Of a netrace file, counted from 0. Up to `u64::MAX` is up to the last.
    pub regions: Option<RangeInclusive<u64>>,
    /// Of a packet capture.
    pub stations: Option<Stations>,
    pub station_map: Option<PathBuf>,
    /// Is told of what was left out or assumed.
    pub warn: Option<fn(&str)>,
}

/// What a trace needs to know of the network.
#[derive(Debug, Clone, Default)]
pub struct Target {
    /// The box in which the terminals stand, if it is known.
    pub dims: Option<Vec<u32>>,
    pub clock_ghz: Option<f64>,
}

impl Target {
    pub fn clock_ghz(&self) -> f64 {
        self.clock_ghz.unwrap_or(1.0)
    }

    pub fn endpoints(&self, fold: bool) -> Endpoints {
        let terminals = self.dims.as_ref().map_or(ANY_NETWORK, |dims| dims.iter().product());
        Endpoints { terminals, fold: Some(fold) }
    }
}

/// Turns a trace's numbers into terminals.
#[derive(Debug, Clone, Copy)]
pub struct Endpoints {
    pub terminals: u32,
    /// `None` for a file to which `--fold` does not apply.
    pub fold: Option<bool>,
}

impl Endpoints {
    pub fn terminal(self, endpoint: u64) -> Option<TerminalId> {
        let terminals = u64::from(self.terminals);
        // A number too long to read is `u64::MAX`, and has no remainder.
        let fits = endpoint < if self.fold == Some(true) { u64::MAX } else { terminals };
        fits.then(|| (endpoint % terminals) as TerminalId)
    }

    /// Whether so many endpoints all have a terminal.
    pub fn hold(self, count: u64) -> bool {
        self.fold == Some(true) || count <= self.terminals.into()
    }

    pub fn remedy(self) -> String {
        let fold = if self.fold.is_some() { "; `--fold` wraps higher numbers round" } else { "" };
        format!("the terminals are 0 to {}{fold}", self.terminals - 1)
    }
}
