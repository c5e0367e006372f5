//! Sets up one run, and gathers its results.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::background::Background;
use super::driver::{Driver, Report};
use super::extremes::Extremes;
use super::gauges::Detail;
use super::hops::{HopRequest, Hops};
use super::meter::{Ending, Meter, Scope};
use super::observer::{Observer, Watcher};
use super::record::Record;
use super::results::Results;
use super::settling::Settling;
use super::simulation::Simulation;
use super::sources::Sources;
use super::stimulus::Stimulus;
use super::threads;
use crate::base::error::{Error, Result};
use crate::base::output::refuse_overwriting;
use crate::netlist::{Design, MAX_RUN_CYCLES};
use crate::trace::Reading;
use crate::traffic::message::Message;
use crate::traffic::script::Script;

/// One measured run of a design, on its own traffic or on a trace.
pub struct Run<'a> {
    design: Arc<Design>,
    trace: Option<PathBuf>,
    script: Option<Script>,
    reading: Reading,
    threads: Option<NonZeroUsize>,
    detail: Detail,
    record: Option<PathBuf>,
    hops: Option<HopRequest>,
    progress: Option<Report<'a>>,
    observer: Option<&'a mut dyn Observer>,
}

impl<'a> Run<'a> {
    /// A run on the netlist's `[traffic]`.
    pub fn new(design: impl Into<Arc<Design>>) -> Self {
        Self {
            design: design.into(),
            trace: None,
            script: None,
            reading: Reading::default(),
            threads: Some(NonZeroUsize::MIN),
            detail: Detail::default(),
            record: None,
            hops: None,
            progress: None,
            observer: None,
        }
    }

    /// Replays a trace, whole and with no warm-up, in place of the netlist's traffic.
    pub fn trace(self, path: impl Into<PathBuf>) -> Self {
        Self { trace: Some(path.into()), script: None, ..self }
    }

    /// Sends only some messages, each created in the cycle beside it.
    pub fn messages(self, messages: impl IntoIterator<Item = (u64, Message)>) -> Self {
        Self { script: Some(Script::new(messages.into_iter().collect())), trace: None, ..self }
    }

    pub(crate) fn reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    /// Splits the network among some threads or, with `None`, as many as its size makes worthwhile.
    /// The results are those of one thread, which is the default.
    pub fn threads(self, threads: Option<NonZeroUsize>) -> Self {
        Self { threads, ..self }
    }

    pub(crate) fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    pub(crate) fn record(self, record: Option<PathBuf>) -> Self {
        Self { record, ..self }
    }

    pub(crate) fn hops(self, hops: Option<HopRequest>) -> Self {
        Self { hops, ..self }
    }

    pub(crate) fn on_progress(self, report: Report<'a>) -> Self {
        Self { progress: Some(report), ..self }
    }

    pub(crate) fn observer(self, observer: &'a mut dyn Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Simulates to the end. A deadlock or saturation is a result, not an error.
    pub fn simulate(mut self) -> Result<Results> {
        let observer = self.observer.take();
        self.simulate_for(observer.map(|it| it as _))
    }

    /// Simulates for an observer that need not outlive the call.
    pub(crate) fn simulate_for(self, observer: Option<&mut dyn Observer>) -> Result<Results> {
        let Self { mut design, trace, script, reading, threads, detail, record, progress, .. } =
            self;
        let layout = threads::layout(&design, observer.is_some(), threads);
        let classes = if trace.is_none() && script.is_none() { design.classes() } else { 0 };
        if let Some(record) = &record {
            let traces = trace.iter().flat_map(|it| crate::trace::files(it));
            refuse_overwriting(record, design.files.iter().cloned().chain(traces))?;
        }
        let record = record.as_deref().map(Record::create).transpose()?;
        let mut stimulus = match (&trace, script) {
            (Some(path), _) => Stimulus::of_trace(path, &reading, &mut design)?,
            (None, Some(script)) if script.last_cycle() > MAX_RUN_CYCLES => {
                return Err(Error::new(format!("a message's cycle is at most {MAX_RUN_CYCLES}")));
            }
            (None, Some(script)) => Stimulus::Script(script),
            (None, None) => Stimulus::of_netlist(&design)?,
        };
        let traffic: &[_] = match stimulus {
            Stimulus::Sources => &design.traffic,
            Stimulus::Script(_) => &[],
            _ => &design.background,
        };
        let sources = Sources::of(&design, traffic);
        if record.is_some() {
            Record::check_sizes(&design, traffic)?;
        }
        let background =
            stimulus.beside_background().and_then(|bits| Background::of(&design, bits));
        let is_program = matches!(stimulus, Stimulus::Program(_));
        let scope = if background.is_some() || is_program { Scope::Offered } else { Scope::All };
        let mut driver = Driver {
            watcher: observer.map(|it| Watcher::new(it, &design)).transpose()?,
            meter: Meter::new(design.terminals(), classes, detail).of(scope),
            background,
            settling: design.run.settle.or(design.run.warmup_settle).map(|_| Settling::default()),
            simulation: Simulation::with_sources(design, sources, layout),
            record,
            hops: self.hops.map(Hops::create).transpose()?,
            progress: progress.map(|it| it as _),
            next_report: 0,
        };
        let has_background = driver.background.is_some();
        driver.meter.extremes =
            detail.extremes.then(|| Extremes::new(&mut driver.simulation, has_background));
        if driver.hops.is_some() {
            driver.simulation.log_flits();
        }
        driver.watcher.iter_mut().try_for_each(|it| it.begin(&driver.simulation))?;
        let ending = driver.drive(&mut stimulus)?;
        let Driver { mut simulation, meter, background, record, hops, .. } = driver;
        let ending = simulation.find_deadlock().map_or(ending, Ending::Deadlocked);
        let mut results = meter.results(&mut simulation, ending);
        stimulus.add_to(&mut results);
        results.background = background.map(|background| background.results(&mut simulation));
        record.map_or(Ok(()), |record| record.finish(&simulation))?;
        hops.map_or(Ok(()), Hops::finish)?;
        results.operations.iter_mut().for_each(|operations| simulation.verify(operations));
        if results.saturated
            && let Some(deadlock) = simulation.hidden_deadlock()
        {
            results.set_deadlocked(deadlock);
        }
        Ok(match simulation.design.cost.clock_ghz {
            Some(ghz) => results.at_clock(ghz, simulation.design.terminals()),
            None => results,
        })
    }
}
