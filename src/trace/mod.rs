//! Captured traffic: replaying it, and recording a run.
//!
//! `input` unpacks a file, and one reader for each format turns the bytes into the batches of
//! `feed`. What `retime`s a trace, counts it or converts it knows only those batches, as does
//! [`Replay`], which sorts the messages and holds back those that wait for others. A new format is
//! one more [`feed::Decoder`], or a loop that fills a `sorter`, and one more [`Format`]. The trace of
//! a program is read whole into a [`TracedProgram`] instead.

mod chakra;
mod connections;
mod convert;
mod feed;
mod flows;
mod format;
mod goal;
mod info;
mod input;
mod label;
mod matrix;
mod native;
mod netrace;
mod noxim;
mod pcap;
mod program;
mod ranks;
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

use itertools::Itertools;
use serde::Serialize;

pub use connections::read_connections;
pub use flows::Flow;
pub use info::Info;
pub use matrix::Matrix;
pub use pcap::Stations;
pub use program::{ProgramResults, ProgramSize, TracedProgram};
pub use reading::{Reading, Target};
pub use record::{Destination, Recorder};
pub use replay::Replay;
pub use time::{Factor, Window};

use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::program::ExecutionGraph;
use feed::Decoder;
use format::Format;
use input::Input;
use program::LeftOut;
use retime::{Accelerated, Windowed};
use sheet::Sheet;

/// Of the events that are left out, further kinds are counted together.
const KINDS_NAMED: usize = 20;

/// An open trace, with the user's window, speed and terminals applied.
pub struct Trace {
    path: PathBuf,
    format: Format,
    body: Body,
    facts: Facts,
    clock_ghz: f64,
}

enum Body {
    Messages(Box<dyn Decoder>),
    Program(Box<TracedProgram>),
}

/// A trace that is ready to run.
pub enum Playback {
    /// `are_totals` if each stands for all that its source sends to its destination.
    Messages { replay: Box<Replay>, are_totals: bool },
    /// With what was left out of it.
    Program(Box<TracedProgram>, ProgramResults),
}

/// What a reader has learnt besides the messages.
#[derive(Debug, Default, Serialize)]
pub struct Facts {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stations: Vec<pcap::Placed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<netrace::Region>,
    /// How many events of each type were left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored: BTreeMap<String, u64>,
    /// The data that they moved.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored_bytes: BTreeMap<String, u64>,
    /// A Chakra trace's nodes, by what they do.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub operations: BTreeMap<&'static str, chakra::Tally>,
    /// Why a program cannot be replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cannot_run: Option<String>,
    #[serde(skip)]
    warnings: Vec<String>,
}

/// The files that are read for a trace: itself, or some of those in its folder.
pub fn files(path: &Path) -> Vec<PathBuf> {
    // A folder that cannot be listed is refused when it is opened.
    if path.is_dir() { chakra::in_folder(path).unwrap_or_default() } else { vec![path.into()] }
}

impl Facts {
    /// Counts an event that is not replayed.
    fn leave_out(&mut self, kind: &str, bytes: u64) {
        let is_named = self.ignored.len() < KINDS_NAMED || self.ignored.contains_key(kind);
        let kind = if is_named { kind } else { "other" };
        *self.ignored.entry(kind.into()).or_default() += 1;
        let total = self.ignored_bytes.entry(kind.into()).or_default();
        *total = total.saturating_add(bytes);
    }

    fn left_out(&self) -> ProgramResults {
        let both = self.ignored.iter().zip(self.ignored_bytes.values());
        ProgramResults {
            left_out_bytes: self.ignored_bytes.values().copied().fold(0, u64::saturating_add),
            left_out: both
                .map(|((kind, &count), &bytes)| (kind.clone(), LeftOut { count, bytes }))
                .collect(),
            ..ProgramResults::default()
        }
    }

    fn warn_of_left_out(&mut self) {
        if !self.ignored.is_empty() {
            let named =
                self.ignored.iter().map(|(kind, count)| format!("{count} {kind}")).join(", ");
            let bytes = self.left_out().left_out_bytes;
            self.warnings.push(format!("events are left out, with {bytes} bytes: {named}"));
        }
    }
}

impl Playback {
    pub fn open(path: &Path, reading: &Reading, target: &Target) -> Result<Self> {
        let Trace { body, facts, format, .. } =
            Trace::read(path, reading, target, reading.ignore_dependencies)?;
        match body {
            Body::Messages(decoder) => {
                let replay = Replay::start(path, decoder)?.into();
                Ok(Self::Messages { replay, are_totals: format == Format::Matrix })
            }
            Body::Program(mut program) => match program.obstacle.take() {
                Some(error) => Err(error.in_file(path)),
                None => Ok(Self::Program(program, facts.left_out())),
            },
        }
    }
}

impl Trace {
    /// To be counted or converted, so a program's transfers keep their recorded times.
    pub fn open(path: &Path, reading: &Reading, target: &Target) -> Result<Self> {
        Self::read(path, reading, target, true)
    }

    fn read(path: &Path, reading: &Reading, target: &Target, as_recorded: bool) -> Result<Self> {
        let trace = match path.is_dir() {
            true => Self::of_ranks(path, Format::Chakra, reading, target, |clock, facts| {
                chakra::read(chakra::Files::of_folder(path)?, clock, facts)
            }),
            false => Self::decode(Input::open(path)?, reading, target, as_recorded),
        };
        let mut trace = trace.map_err(|error| error.in_file(path))?;
        trace.facts.warn_of_left_out();
        if let Some(warn) = reading.warn {
            trace.facts.warnings.iter().for_each(|it| warn(&format!("{}: {it}", path.display())));
        }
        Ok(trace)
    }

    /// A program of numbered ranks. `read` gives its graph, and what keeps that from running.
    fn of_ranks(
        path: &Path,
        format: Format,
        reading: &Reading,
        target: &Target,
        read: impl FnOnce(Factor, &mut Facts) -> Result<(ExecutionGraph, Option<Error>)>,
    ) -> Result<Self> {
        format.check(reading)?;
        let endpoints = target.endpoints(reading.fold);
        let endpoints = endpoints.mapped(reading.station_map.as_deref(), Sheet::station)?;
        let (clock_ghz, mut facts) = (target.clock_ghz(), Facts::default());
        let (graph, obstacle) = read(Factor::new(clock_ghz), &mut facts)?;
        facts.cannot_run = obstacle.as_ref().map(|error| error.parts().1.into());
        let program =
            TracedProgram { obstacle, ..TracedProgram::placed(graph, &endpoints, reading)? };
        Ok(Self {
            path: path.into(),
            format,
            body: Body::Program(program.into()),
            facts,
            clock_ghz,
        })
    }

    fn decode(input: Input, reading: &Reading, target: &Target, as_recorded: bool) -> Result<Self> {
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
            Format::Tenstorrent => {
                let reading = Reading { ignore_dependencies: as_recorded, ..reading.clone() };
                let program =
                    tenstorrent::open(&input, (target, endpoints), &reading, window, &mut facts)?;
                return Ok(Self {
                    path,
                    format,
                    body: Body::Program(program.into()),
                    facts,
                    clock_ghz,
                });
            }
            Format::Goal => {
                return Self::of_ranks(&path, format, reading, target, |clock, facts| {
                    Ok((goal::read(&input, clock, facts)?, None))
                });
            }
            Format::Chakra => {
                return Self::of_ranks(&path, format, reading, target, |clock, facts| {
                    chakra::read(chakra::Files::of_file(&input)?, clock, facts)
                });
            }
            Format::Matrix => matrix::open(&input, endpoints, &mut facts)?,
            Format::Flows | Format::Noxim => {
                let end = window.as_ref().map(|it| it.end).filter(|&end| end < Cycle::MAX);
                flows::open(&input, endpoints, end, &mut facts)?
            }
        };
        if let Some(cycles) = window {
            decoder = Box::new(Windowed::new(decoder, cycles)?);
        }
        if let Some(speed) = reading.speed {
            decoder = Box::new(Accelerated(decoder, speed));
        }
        Ok(Self { path, format, body: Body::Messages(decoder), facts, clock_ghz })
    }
}
