//! What the user asks of a trace, and what it is to run on.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::label::Label;
use super::pcap::Stations;
use super::station_map::{Spelling, StationMap};
use super::time::{Factor, Window};
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::program::Method;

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
    /// Of a Tenstorrent trace.
    pub chip: Option<u32>,
    /// Of a Chakra trace.
    pub collectives: Option<Method>,
    /// Places the endpoints of any format.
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
        Endpoints { terminals, fold: Some(fold), map: None }
    }
}

/// Turns a trace's endpoints into terminals: by the user's map, or else by their numbers.
#[derive(Debug, Clone)]
pub struct Endpoints {
    pub terminals: u32,
    /// `None` for a file to which `--fold` does not apply.
    fold: Option<bool>,
    pub(super) map: Option<Arc<StationMap>>,
}

impl Endpoints {
    /// For a file that a netlist names, whose numbers are terminals.
    pub fn exactly(terminals: u32) -> Self {
        Self { terminals, fold: None, map: None }
    }

    /// With the map in a file, if there is one.
    pub(super) fn mapped(self, path: Option<&Path>, spelling: Spelling) -> Result<Self> {
        let map = path.map(|path| StationMap::read(path, spelling, &self)).transpose()?;
        Ok(Self { map: map.map(Arc::new), ..self })
    }

    pub fn is_mapped(&self) -> bool {
        self.map.is_some()
    }

    /// The terminal of an endpoint that has only a number.
    pub fn place(&self, number: u64) -> Result<TerminalId> {
        if let Some(map) = &self.map {
            return map.terminal(&Label::Number(number));
        }
        self.by_number(number).ok_or_else(|| {
            Error::new(format!("there is no terminal {number}")).remedy(self.remedy())
        })
    }

    /// The terminal of one that a map may list by its name or, failing that, by its number.
    pub fn place_named(&self, name: &str, number: u64) -> Result<TerminalId> {
        let Some(map) = &self.map else { return self.place(number) };
        let name = Label::of(name);
        let listed = map.listed(&name).or_else(|| map.listed(&Label::Number(number)));
        listed.map_or_else(|| map.terminal(&name), Ok)
    }

    /// Where there is no map.
    pub(super) fn by_number(&self, endpoint: u64) -> Option<TerminalId> {
        let terminals = u64::from(self.terminals);
        // A number too long to read is `u64::MAX`, and has no remainder.
        let fits = endpoint < if self.fold == Some(true) { u64::MAX } else { terminals };
        fits.then(|| (endpoint % terminals) as TerminalId)
    }

    /// Whether there is room for so many endpoints. A map may still leave one out.
    pub fn hold(&self, count: u64) -> bool {
        self.is_mapped() || self.fold == Some(true) || count <= self.terminals.into()
    }

    pub fn remedy(&self) -> String {
        let fold = if self.fold.is_some() { "; `--fold` wraps higher numbers round" } else { "" };
        format!("the terminals are 0 to {}{fold}", self.terminals - 1)
    }
}
