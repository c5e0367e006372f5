//! The arguments by which a command reads a trace.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::print::tell;
use crate::base::error::{Error, Result};
use crate::netlist::{Design, Netlist};
use crate::program::Method;
use crate::sim::Run;
use crate::study::point::Replayed;
use crate::trace::{self, Factor, Reading, Stations, Window};
use crate::wave::Span;

#[derive(Debug, Args)]
pub struct TraceArguments {
    /// Replay a trace (CSV, netrace, pcap, Tenstorrent, GOAL or Chakra) in place of the netlist's traffic
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,

    #[command(flatten)]
    reading: ReadingArguments,
}

impl TraceArguments {
    /// Checks a netlist, less its `[traffic]` if a trace replaces that.
    pub fn check(&self, mut netlist: Netlist) -> Result<Arc<Design>> {
        netlist.set_replayed(self.trace.is_some());
        let mut design = netlist.check()?;
        design.files.extend(self.reading.station_map().cloned());
        Ok(Arc::new(design))
    }

    /// The trace and its map of stations.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.trace.iter().flat_map(|it| trace::files(it)).chain(self.reading.station_map().cloned())
    }

    pub fn replayed(&self) -> Option<Replayed> {
        self.trace.clone().map(|file| Replayed { file, reading: self.reading.reading() })
    }

    pub fn run<'a>(&self, design: Arc<Design>) -> Run<'a> {
        let run = Run::new(design).reading(self.reading.reading());
        self.trace.iter().fold(run, Run::trace)
    }
}

/// The command that takes these has an argument `trace`.
#[derive(Debug, Args)]
#[group(requires = "trace")]
pub struct ReadingArguments {
    /// Only the trace's messages in these cycles, or times such as 1.5ms:2s; either end may be left out
    #[arg(long, value_name = "FROM:TO")]
    window: Option<Window>,

    /// Replay the trace this many times faster; below 1 is slower
    #[arg(long, value_name = "FACTOR")]
    speed: Option<Factor>,

    /// Wrap the trace's endpoints round onto fewer terminals
    #[arg(long)]
    pub fold: bool,

    /// Create each message of the trace in its own cycle, whatever it waits for
    #[arg(long)]
    ignore_dependencies: bool,

    /// Only these regions of a netrace file, counted from 0
    #[arg(long, alias = "region", value_name = "N|FROM:TO", value_parser = regions)]
    regions: Option<Span>,

    /// The addresses that tell a capture's stations apart [default: link]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    stations: Option<Stations>,

    /// The chip to take from a Tenstorrent trace of several
    #[arg(long, value_name = "ID")]
    chip: Option<u32>,

    /// The algorithm that expands a Chakra trace's collectives [default: ring]
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    collectives: Option<Method>,

    /// A CSV of station,terminal that places the trace's endpoints: numbers, names or addresses
    #[arg(long, value_name = "FILE")]
    station_map: Option<PathBuf>,
}

impl ReadingArguments {
    pub fn reading(&self) -> Reading {
        Reading {
            ignore_dependencies: self.ignore_dependencies,
            window: self.window,
            speed: self.speed,
            fold: self.fold,
            regions: self.regions.map(Span::inclusive),
            stations: self.stations,
            chip: self.chip,
            collectives: self.collectives,
            station_map: self.station_map.clone(),
            warn: Some(|warning| tell(format_args!("warning: {warning}"))),
        }
    }

    /// The file, besides the trace, that no output may replace.
    pub fn station_map(&self) -> Option<&PathBuf> {
        self.station_map.as_ref()
    }
}

fn regions(text: &str) -> Result<Span> {
    text.parse().map_err(|_| Error::new("not a region or a range of them, such as 2, 1:3 or 1:"))
}
