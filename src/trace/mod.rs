//! Captured traffic: replaying it, and recording a run.
//!
//! `input` unpacks a file, and one reader for each format turns the bytes into the batches of
//! `feed`. What `retime`s a trace, counts it or converts it knows only those batches, as does
//! [`Replay`], which sorts the messages and holds back those that wait for others. A new format is
//! one more [`feed::Decoder`], or a loop that fills a `sorter`, and one more [`Format`].

mod connections;
mod convert;
mod feed;
mod flows;
mod format;
mod info;
mod input;
mod label;
mod matrix;
mod native;
mod netrace;
mod pcap;
mod reading;
mod record;
mod replay;
mod retime;
mod sheet;
mod sorter;
mod station_map;
mod tenstorrent;
#[cfg(test)]
mod testing;
mod time;
mod waits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub use connections::read_connections;
pub use flows::Flow;
pub use info::Info;
pub use matrix::Matrix;
pub use pcap::Stations;
pub use reading::{Reading, Target};
pub use record::{Destination, Recorder};
pub use replay::Replay;
pub use time::{Factor, Window};

use crate::base::Cycle;
use crate::base::error::Result;
use feed::Decoder;
use format::Format;
use input::Input;
use retime::{Hastened, Windowed};
use sheet::Sheet;

/// An open trace, with the user's window, speed and terminals applied.
pub struct Trace {
    path: PathBuf,
    format: Format,
    decoder: Box<dyn Decoder>,
    facts: Facts,
    clock_ghz: f64,
}

/// What a reader has learnt besides the messages.
#[derive(Debug, Default, Serialize)]
pub struct Facts {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stations: Vec<pcap::Seat>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<netrace::Region>,
    /// How many events of each type were left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored: BTreeMap<String, u64>,
    #[serde(skip)]
    warnings: Vec<String>,
}

impl Trace {
    pub fn open(path: &Path, reading: &Reading, target: &Target) -> Result<Self> {
        let trace = Self::decode(Input::open(path)?, reading, target);
        let trace = trace.map_err(|error| error.in_file(path))?;
        if let Some(warn) = reading.warn {
            trace.facts.warnings.iter().for_each(|it| warn(&format!("{}: {it}", path.display())));
        }
        Ok(trace)
    }

    fn decode(input: Input, reading: &Reading, target: &Target) -> Result<Self> {
        let (path, format) = (input.path.clone(), Format::of(&input)?);
        format.check(reading)?;
        let spelling = if format == Format::Capture { pcap::address } else { Sheet::station };
        let endpoints = target.endpoints(reading.fold);
        let endpoints = endpoints.mapped(reading.station_map.as_deref(), spelling)?;
        let clock_ghz = target.clock_ghz();
        let clock = Factor::new(clock_ghz);
        let window = reading.window.map(|window| window.cycles(clock)).transpose()?;
        let mut facts = Facts::default();
        let mut decoder = match format {
            Format::Native => native::open(input, endpoints, !reading.ignore_dependencies)?,
            Format::Netrace => {
                let reader = netrace::Reader::open(input, endpoints, reading)?;
                facts.regions = reader.regions();
                Box::new(reader)
            }
            Format::Capture => pcap::open(&input, endpoints, clock, reading, &mut facts)?,
            Format::Tenstorrent => tenstorrent::open(&input, target, reading.fold, &mut facts)?,
            Format::Matrix => matrix::open(&input, endpoints, &mut facts)?,
            Format::Flows => {
                let end = window.as_ref().map(|it| it.end).filter(|&end| end < Cycle::MAX);
                flows::open(&input, endpoints, end, &mut facts)?
            }
        };
        if let Some(cycles) = window {
            decoder = Box::new(Windowed::new(decoder, cycles)?);
        }
        if let Some(speed) = reading.speed {
            decoder = Box::new(Hastened(decoder, speed));
        }
        Ok(Self { path, format, decoder, facts, clock_ghz })
    }
}
