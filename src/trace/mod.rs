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
mod facts;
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

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use connections::read_connections;
pub use facts::Facts;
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
use crate::base::error::Result;
use chakra::Files;
use feed::Decoder;
use format::Format;
use input::Input;
use retime::{Accelerated, Windowed};
use sheet::Sheet;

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

/// The files that are read for a trace: itself, or some of those in its folder.
pub fn files(path: &Path) -> Vec<PathBuf> {
    // A folder that cannot be listed is refused when it is opened.
    if path.is_dir() { chakra::in_folder(path).unwrap_or_default() } else { vec![path.into()] }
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
                None => Ok(Self::Program(program, facts.results())),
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
        let trace = Self::decode(path, reading, target, as_recorded);
        let mut trace = trace.map_err(|error| error.in_file(path))?;
        trace.facts.warn_of_left_out();
        if let Some(warn) = reading.warn {
            trace.facts.warnings.iter().for_each(|it| warn(&format!("{}: {it}", path.display())));
        }
        Ok(trace)
    }

    fn decode(path: &Path, reading: &Reading, target: &Target, as_recorded: bool) -> Result<Self> {
        // A folder has a file for each rank.
        let input = (!path.is_dir()).then(|| Input::open(path)).transpose()?;
        let format = input.as_ref().map_or(Ok(Format::Chakra), Format::of)?;
        format.check(reading)?;
        let spelling = if format == Format::Capture { pcap::address } else { Sheet::station };
        let endpoints = target.endpoints(reading.fold);
        let endpoints = endpoints.mapped(reading.station_map.as_deref(), spelling)?;
        let clock_ghz = target.clock_ghz();
        let clock = Factor::new(clock_ghz);
        let window = reading.window.map(|window| window.cycles(clock)).transpose()?;

        let mut facts = Facts::default();
        let program = |program: TracedProgram| Body::Program(program.into());
        let body = match (format, input) {
            (Format::Chakra, input) | (_, input @ None) => {
                let files =
                    input.as_ref().map_or_else(|| Files::of_folder(path), Files::of_file)?;
                let (graph, obstacle) = chakra::read(files, clock, &mut facts)?;
                facts.cannot_run = obstacle.as_ref().map(|error| error.parts().1.into());
                program(TracedProgram {
                    obstacle,
                    ..TracedProgram::placed(graph, &endpoints, reading)?
                })
            }
            (Format::Goal, Some(input)) => {
                let graph = goal::read(&input, clock, &mut facts)?;
                program(TracedProgram::placed(graph, &endpoints, reading)?)
            }
            (Format::Tenstorrent, Some(input)) => {
                let reading = Reading { ignore_dependencies: as_recorded, ..reading.clone() };
                let (network, window) = ((target, endpoints), window.clone());
                program(tenstorrent::open(&input, network, &reading, window, &mut facts)?)
            }
            (Format::Native, Some(input)) => {
                Body::Messages(native::open(input, endpoints, !reading.ignore_dependencies)?)
            }
            (Format::Netrace, Some(input)) => {
                let reader = netrace::Reader::open(input, endpoints, reading)?;
                facts.regions = reader.regions();
                Body::Messages(Box::new(reader))
            }
            (Format::Capture, Some(input)) => {
                Body::Messages(pcap::open(&input, endpoints, clock, reading, &mut facts)?)
            }
            (Format::Matrix, Some(input)) => {
                Body::Messages(matrix::open(&input, endpoints, &mut facts)?)
            }
            (Format::Flows | Format::Noxim, Some(input)) => {
                let end = window.as_ref().map(|it| it.end).filter(|&end| end < Cycle::MAX);
                Body::Messages(flows::open(&input, endpoints, end, &mut facts)?)
            }
        };
        let body = body.retimed(window, reading.speed)?;
        Ok(Self { path: path.into(), format, body, facts, clock_ghz })
    }
}

impl Body {
    /// A program's reader has applied both already.
    fn retimed(self, window: Option<Range<Cycle>>, speed: Option<Factor>) -> Result<Self> {
        let Self::Messages(mut decoder) = self else { return Ok(self) };
        if let Some(cycles) = window {
            decoder = Box::new(Windowed::new(decoder, cycles)?);
        }
        if let Some(speed) = speed {
            decoder = Box::new(Accelerated(decoder, speed));
        }
        Ok(Self::Messages(decoder))
    }
}
