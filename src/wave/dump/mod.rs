//! A run's waveforms as a VCD file.
//!
//! The simulation's thread only finds what has changed. Another thread turns that into text.

mod bits;
mod file;

use std::mem;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use crossbeam_channel::Sender;

use super::paths::Paths;
use super::reading::{Notation, Reading};
use super::span::Span;
use super::survey::{Detail, Survey};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::base::flit::FlitFormat;
use crate::base::output::{OutputFile, cannot_write};
use crate::netlist::Design;
use crate::sim::Observer;
use crate::sim::frame::{Frame, Watch};
use file::{Event, VcdFile};

const MAX_SIGNALS: usize = 1_000_000;
const MAX_NODES: usize = 100_000;
const MAX_BITS: u64 = 1 << 30;
/// Events sent to the writer at a time.
const BATCH: usize = 8192;
/// Batches that may wait for the writer before the simulation does.
const BATCHES_AHEAD: usize = 8;

/// Observes a run and writes its waveforms. Unless it is finished, it leaves no file.
pub struct Waves {
    path: PathBuf,
    /// Here until the writer takes it.
    output: Option<OutputFile>,
    writer: Option<Writer>,
    style: (FlitFormat, Notation),
    paths: Paths,
    span: Span,
    surveys: Vec<Survey>,
    /// By signal, what the file shows. Empty before the first frame.
    shown: Vec<Reading>,
    batch: Vec<Event>,
}

struct Writer {
    batches: Sender<Vec<Event>>,
    thread: JoinHandle<std::io::Result<OutputFile>>,
}

impl Waves {
    /// With no `paths`, it has every signal.
    pub fn create(path: &Path, design: &Design, paths: &[String], span: Span) -> Result<Self> {
        if path.extension().is_some_and(|it| ["gz", "bz2", "fst"].iter().any(|other| it == *other))
        {
            let error = Error::new("waveforms are written as plain VCD").in_file(path);
            return Err(error.remedy("end the name in `.vcd`"));
        }
        Ok(Self {
            path: path.into(),
            paths: if paths.is_empty() { Paths::new(&["*"]) } else { Paths::new(paths) }?,
            output: Some(OutputFile::create(path)?),
            writer: None,
            style: (design.flit_format(), Notation::of(design)),
            span,
            surveys: Vec::new(),
            shown: Vec::new(),
            batch: Vec::new(),
        })
    }

    /// Completes the file of a run of `cycles` cycles. Gives a note if it has no values.
    pub fn finish(mut self, cycles: Cycle) -> Result<Option<String>> {
        let missed = self.span.missed_by(cycles);
        if missed.is_none() {
            self.batch.push(Event::Time(self.span.end.map_or(cycles, |end| end.min(cycles))));
        }
        self.send()?;
        self.join()?.map_or(Ok(()), OutputFile::commit)?;
        Ok(missed.map(|missed| format!("the waveforms are empty: {missed}")))
    }

    fn send(&mut self) -> Result<()> {
        let batch = mem::take(&mut self.batch);
        match &self.writer {
            // The writer hangs up only when it has failed.
            Some(writer) if writer.batches.send(batch).is_err() => self.join().map(drop),
            _ => Ok(()),
        }
    }

    fn join(&mut self) -> Result<Option<OutputFile>> {
        let Some(Writer { batches, thread }) = self.writer.take() else { return Ok(None) };
        drop(batches);
        let written = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        written.map(Some).map_err(|cause| cannot_write(&self.path, cause))
    }
}

/// Waits for the writer, so that its draft is gone before the program is.
impl Drop for Waves {
    fn drop(&mut self) {
        _ = self.join();
    }
}

fn too_many(limit: impl std::fmt::Display, things: &str) -> Error {
    Error::new(format!("waveforms are limited to {limit} {things}")).remedy(
        "choose some with --waves-path, as in `NAME` for a switch or `NAME.flit` for its flits",
    )
}

impl Observer for Waves {
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)> {
        let refusal = too_many(MAX_NODES, "switches and terminals");
        let watch = self.paths.watch(design, MAX_NODES, refusal)?;
        Ok((watch, self.span.start..self.span.end.unwrap_or(Cycle::MAX)))
    }

    fn begin(&mut self, reset: &Frame) -> Result<()> {
        let (mut room, mut bits) = (MAX_SIGNALS, 0);
        let mut nodes = Vec::new();
        for (place, name) in reset.names().enumerate() {
            let survey =
                Survey::new((reset, place), self.paths.inside(name), Detail::Signals, room)
                    .ok_or_else(|| too_many(MAX_SIGNALS, "signals"))?;
            room -= survey.probes.len();
            bits += survey.probes.iter().map(|probe| probe.width).sum::<u64>();
            if bits > MAX_BITS {
                return Err(too_many(MAX_BITS, "bits"));
            }
            // What is idle at reset is more than a number, and gets a label.
            let mut labelled = Vec::new();
            survey.read((reset, place), &mut |reading| labelled.push(reading == Reading::Idle));
            nodes.push((name.to_owned(), survey.probes.iter().cloned().zip(labelled).collect()));
            self.surveys.push(survey);
        }
        self.paths.check_all_matched()?;

        let (mut output, style) = (self.output.take().expect("a run begins once"), self.style);
        let (batches, received) = crossbeam_channel::bounded::<Vec<Event>>(BATCHES_AHEAD);
        let write = move || {
            let mut file = VcdFile::begin(&mut output, style, nodes)?;
            received.iter().flatten().try_for_each(|event| file.write(&event))?;
            file.end().map(|()| output)
        };
        let thread = thread::Builder::new().spawn(write);
        let thread = thread.map_err(|cause| cannot_write(&self.path, cause))?;
        self.writer = Some(Writer { batches, thread });
        Ok(())
    }

    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>> {
        let Self { surveys, shown, batch, .. } = self;
        let (mut signal, mut time) = (0, Some(Event::Time(frame.cycle)));
        for (place, survey) in surveys.iter().enumerate() {
            survey.read((frame, place), &mut |reading| {
                if shown.get(signal) != Some(&reading) {
                    batch.extend(time.take());
                    batch.push(Event::Change(signal, reading.clone()));
                    match shown.get_mut(signal) {
                        Some(shown) => *shown = reading,
                        None => shown.push(reading),
                    }
                }
                signal += 1;
            });
        }
        if self.batch.len() >= BATCH {
            self.send()?;
        }
        Ok(ControlFlow::Continue(()))
    }
}
