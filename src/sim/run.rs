//! Drives a simulation from reset to its results.

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;

use super::background::Background;
use super::backlog::Backlog;
use super::extremes::Extremes;
use super::frame::{Frame, Watch};
use super::gauges::Detail;
use super::meter::{Ending, Meter, Scope};
use super::record::Record;
use super::results::Results;
use super::settling::Settling;
use super::simulation::Simulation;
use super::sources::Sources;
use super::threads;
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::base::output::refuse_overwriting;
use crate::netlist::{Design, MAX_RUN_CYCLES, Settle};
use crate::trace::{Reading, Replay, Target};
use crate::traffic::message::{Message, Origin};
use crate::traffic::script::Script;
use crate::traffic::synthetic::NEVER;
use crate::traffic::workload::Workload;

/// Cycles between two searches for a deadlock. Not ticks, of which a watched run has more.
pub(super) const DEADLOCK_PERIOD: u64 = 1024;
/// Switch ticks between two reports of progress: a few milliseconds.
const PROGRESS_PERIOD: u64 = 1 << 16;
/// Sources that never let up are drained for at most this long, or the window's length.
const SATURATED_DRAIN: Cycle = 10_000;
/// The least cycles of a drain between two tests of `run.latency_limit`.
const LIMIT_PERIOD: Cycle = 1_000;

/// One measured run of a design, on its own traffic or on a trace.
pub struct Run<'a> {
    design: Arc<Design>,
    trace: Option<PathBuf>,
    script: Option<Script>,
    reading: Reading,
    threads: Option<NonZeroUsize>,
    detail: Detail,
    record: Option<PathBuf>,
    progress: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
    observer: Option<&'a mut dyn Observer>,
}

/// How far a run has come through one of its phases.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub phase: &'static str,
    pub done: u64,
    pub total: u64,
}

/// Reads a run frame by frame. Cycles in which no watched value can change are left out.
pub trait Observer {
    /// What to describe, and in which cycles. Asked once.
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)>;

    /// Shows what is watched as it is at reset, before anything is simulated.
    fn begin(&mut self, _reset: &Frame) -> Result<()> {
        Ok(())
    }

    /// `Break` ends the run as an interruption does.
    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>>;
}

impl<'a> Run<'a> {
    /// A run on the netlist's `[traffic]`.
    pub fn new(design: impl Into<Arc<Design>>) -> Self {
        let design = design.into();
        Self {
            design,
            trace: None,
            script: None,
            reading: Reading::default(),
            threads: Some(NonZeroUsize::MIN),
            detail: Detail::default(),
            record: None,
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

    /// `Break` ends the run with what has been measured.
    pub(crate) fn on_progress(
        self,
        report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Self {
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
        let Self { design, trace, mut script, reading, threads, detail, record, progress, .. } =
            self;
        let regions = threads::regions(&design, observer.is_some(), threads);
        let is_own = trace.is_none() && script.is_none();
        if script.as_ref().is_some_and(|it| it.last_cycle() > MAX_RUN_CYCLES) {
            return Err(Error::new(format!("a message's cycle is at most {MAX_RUN_CYCLES}")));
        }
        if is_own && design.traffic.is_empty() && design.kernel.is_none() {
            let error = Error::new("there is nothing to send");
            return Err(error.remedy("add a [traffic] table to the netlist, or give a trace"));
        }
        let traffic: &[_] = match trace {
            Some(_) => &design.background,
            None if is_own => &design.traffic,
            None => &[],
        };
        let sources = Sources::of(&design, traffic);
        if let Some(record) = &record {
            refuse_overwriting(record, design.files.iter().chain(&trace))?;
            Record::check_sizes(&design, traffic)?;
        }
        let record = record.as_deref().map(Record::create).transpose()?;
        let target =
            Target { dims: Some(design.terminal_dims.clone()), clock_ghz: design.cost.clock_ghz };
        let replay = trace.map(|path| Replay::open(&path, &reading, &target)).transpose()?;
        let longest_bits = replay.as_ref().map(|replay| 8 * u64::from(replay.longest_bytes()));
        longest_bits.map_or(Ok(()), |bits| design.check_fits(bits))?;
        let background = longest_bits.and_then(|bits| Background::of(&design, bits));
        let watcher = observer.map(|observer| {
            let (watch, cycles) = observer.watch(&design)?;
            Ok(Watcher { observer, watch, cycles, settled: false })
        });
        let mut driver = Driver {
            watcher: watcher.transpose()?,
            meter: Meter::new(
                design.terminals(),
                if is_own { design.classes() } else { 0 },
                detail,
            )
            .of(if background.is_some() { Scope::Offered } else { Scope::All }),
            background,
            settling: design.run.settle.or(design.run.warmup_settle).map(|_| Settling::default()),
            simulation: Simulation::with_sources(design, sources, regions),
            record,
            progress: progress.map(|it| it as _),
            next_report: 0,
        };
        driver.meter.extremes = detail.extremes.then(|| Extremes::new(&mut driver.simulation));
        if let Some(Watcher { observer, watch, .. }) = &mut driver.watcher {
            observer.begin(&driver.simulation.reset_frame(watch))?;
        }
        let design = driver.simulation.design.clone();
        let plan = design.kernel.as_ref().filter(|_| is_own);
        let mut kernel = plan.map(|plan| plan.start(&design.graph, design.run.seed));
        let workload = kernel.as_deref_mut().map(|it| it as &mut dyn Workload);
        let workload = workload.or(script.as_mut().map(|it| it as _));
        let outcome = match (replay, workload) {
            (Some(replay), _) => driver.replay(replay),
            (None, Some(workload)) => {
                driver.work_through(workload, "running").map(|()| Ending::Replayed)
            }
            _ if driver.simulation.terminals.sources.unfinished() > 0 => driver.batch(),
            _ => driver.measure(),
        };
        let ending = match outcome {
            Ok(ending) | Err(Stop::Early(ending)) => ending,
            Err(Stop::Failed(error)) => return Err(error),
        };
        let Driver { mut simulation, meter, background, record, .. } = driver;
        let ending = simulation.find_deadlock().map_or(ending, Ending::Deadlocked);
        let mut results = meter.results(&mut simulation, ending);
        results.kernel = kernel.zip(plan).map(|(it, plan)| it.outcome(plan.name, results.cycles));
        results.background = background.map(|background| background.results(&mut simulation));
        record.map_or(Ok(()), |record| record.finish(&simulation))?;
        results.operations.iter_mut().for_each(|operations| simulation.verify(operations));
        Ok(match simulation.design.cost.clock_ghz {
            Some(ghz) => results.at_clock(ghz, simulation.design.terminals()),
            None => results,
        })
    }
}

struct Watcher<'a> {
    observer: &'a mut dyn Observer,
    watch: Watch,
    cycles: Range<Cycle>,
    /// Whether the last frame had nothing in flight, so that silence after it can be skipped.
    settled: bool,
}

impl Watcher<'_> {
    fn tick(&mut self, simulation: &mut Simulation) -> Result<ControlFlow<()>> {
        if !self.watch.is_due(simulation) {
            self.settled = true;
            simulation.step();
            return Ok(ControlFlow::Continue(()));
        }
        let frame = simulation.tick_framed(&mut self.watch);
        self.settled = frame.links_are_quiet();
        self.observer.observe(&frame)
    }
}

enum Stop {
    Early(Ending),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Flow<T = ()> = std::result::Result<T, Stop>;

struct Driver<'a> {
    simulation: Simulation,
    meter: Meter,
    background: Option<Background>,
    settling: Option<Settling>,
    record: Option<Record>,
    progress: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
    watcher: Option<Watcher<'a>>,
    next_report: u64,
}

impl Driver<'_> {
    /// Warms up, measures the window, and drains the messages that were created in it.
    fn measure(&mut self) -> Flow<Ending> {
        let plan = self.simulation.design.run;
        self.run_periods(plan.warmup, plan.warmup_settle, "warming up", 0..plan.warmup)?;
        let start = self.simulation.now;
        let window = start..start + plan.cycles;
        self.meter.open(&mut self.simulation);
        self.settling.iter_mut().for_each(|settling| settling.begin_phase(&self.simulation));
        // The first half is left out of the test for saturation, in case the queues were still filling.
        let shortest = plan.settle.map_or(plan.cycles, |it| plan.cycles.min(it.period * it.times));
        self.run_periods(start + shortest / 2, plan.settle, "measuring", window.clone())?;
        let mut backlog = Backlog::of(&self.simulation);
        self.run_periods(window.end, plan.settle, "measuring", window)?;
        self.meter.close(&mut self.simulation);

        if self.simulation.terminals.sources.are_saturating() {
            self.drain_for_a_while()?;
            return Ok(plan.latency_limit.map_or(Ending::Saturated, |_| Ending::OverLimit));
        }
        if plan.latency_limit.is_some() {
            let has_grown = Backlog::of(&self.simulation).outgrew(&backlog);
            self.drain_within_limit()?;
            return Ok(if has_grown { Ending::Saturated } else { Ending::Drained });
        }
        loop {
            let earlier = std::mem::replace(&mut backlog, Backlog::of(&self.simulation));
            if backlog.outgrew(&earlier) {
                // The parts that keep up are measured as if the others did too.
                if self.simulation.design.partition.is_some() {
                    self.drain_for_a_while()?;
                }
                return Ok(Ending::Saturated);
            }
            if self.drain_until(start + 2 * (self.simulation.now - start))? {
                return Ok(Ending::Drained);
            }
        }
    }

    /// Runs until `limit`, or until the phase has settled, if it has a rule for that.
    fn run_periods(
        &mut self,
        limit: Cycle,
        rule: Option<Settle>,
        phase: &'static str,
        span: Range<Cycle>,
    ) -> Flow {
        let Some(rule) = rule else { return self.run_until(limit, phase, span) };
        loop {
            let end =
                span.start + (self.simulation.now - span.start + 1).next_multiple_of(rule.period);
            self.run_until(end.min(limit), phase, span.clone())?;
            if end > limit {
                return Ok(());
            }
            self.hold_to_limit()?;
            if self.settling.as_mut().is_some_and(|it| it.end_period(rule, &self.simulation)) {
                return Ok(());
            }
        }
    }

    fn hold_to_limit(&self) -> Flow {
        let is_over = |limit| self.meter.least_latency(&self.simulation) > Some(limit);
        match self.simulation.design.run.latency_limit {
            Some(limit) if is_over(limit) => Err(Stop::Early(Ending::OverLimit)),
            _ => Ok(()),
        }
    }

    fn drain_for_a_while(&mut self) -> Flow<bool> {
        let cycles = self.simulation.design.run.cycles.max(SATURATED_DRAIN);
        self.drain_until(self.simulation.now + cycles)
    }

    /// A test takes time in proportion to the backlog, so a long drain has them further apart.
    fn drain_within_limit(&mut self) -> Flow {
        let (start, mut is_drained) = (self.simulation.now, false);
        while !is_drained {
            self.hold_to_limit()?;
            let now = self.simulation.now;
            is_drained = self.drain_until(now + LIMIT_PERIOD.max(now - start))?;
        }
        self.hold_to_limit()
    }

    fn run_until(&mut self, limit: Cycle, phase: &'static str, span: Range<Cycle>) -> Flow {
        while self.skip_silence(limit) {
            self.tick()?;
            let done = self.simulation.now - span.start;
            self.report(|| Progress { phase, done, total: span.end - span.start })?;
        }
        Ok(())
    }

    /// Says whether the window's messages had all arrived by `limit`.
    fn drain_until(&mut self, limit: Cycle) -> Flow<bool> {
        loop {
            let (done, total) = (self.meter.ended(), self.meter.created());
            if done == total || !self.skip_silence(limit) {
                return Ok(done == total);
            }
            self.tick()?;
            self.report(|| Progress { phase: "draining", done, total })?;
        }
    }

    /// Measures until every message of a batch has been delivered, or answered.
    fn batch(&mut self) -> Flow<Ending> {
        self.meter.open(&mut self.simulation);
        let total = self.simulation.terminals.sources.unfinished();
        while let left @ 1.. = self.simulation.terminals.sources.unfinished()
            && self.skip_silence(NEVER)
        {
            self.tick()?;
            self.report(|| Progress { phase: "sending", done: total - left, total })?;
        }
        Ok(Ending::Replayed)
    }

    fn replay(&mut self, mut replay: Replay) -> Flow<Ending> {
        self.background.iter_mut().for_each(|it| it.meter.open(&mut self.simulation));
        self.work_through(&mut replay, "replaying")?;
        replay.finish()?;
        let mut meters = self.background.iter().map(|it| &it.meter).chain([&self.meter]);
        Ok(if meters.any(Meter::fell_behind) { Ending::Saturated } else { Ending::Replayed })
    }

    /// Measures a whole workload, with no warm-up.
    fn work_through(
        &mut self,
        workload: &mut (impl Workload + ?Sized),
        phase: &'static str,
    ) -> Flow {
        self.meter.open(&mut self.simulation);
        let mut under_way = 0u64;
        while under_way > 0 || workload.next_due().is_some() {
            self.skip_silence(workload.next_due().unwrap_or(NEVER));
            let now = self.simulation.now;
            let (was_idle, ended) = (under_way == 0, self.meter.ended());
            while let Some(message) = workload.pop_due(now)? {
                self.simulation.offer(message)?;
                under_way += 1;
            }
            if under_way == 0 && workload.next_due().is_none() {
                break;
            }
            self.tick()?;
            let is_own = |message: &Message| message.origin == Origin::Offered;
            for delivery in self.simulation.deliveries().iter().filter(|it| is_own(&it.message())) {
                let (destination, value) = (delivery.receiver(), delivery.value());
                workload.delivered(Message { destination, value, ..delivery.message() }, now);
                under_way -= 1;
            }
            for message in self.simulation.dropped().filter(is_own) {
                workload.lost(message, now);
                under_way -= 1;
            }
            if let Some(background) = &mut self.background
                && background.starves_the_trace(now, !was_idle && self.meter.ended() == ended)
            {
                return Err(Stop::Early(Ending::Saturated));
            }
            self.report(|| {
                let (done, total) = workload.progress(under_way);
                Progress { phase, done, total }
            })?;
        }
        Ok(())
    }

    /// Says whether the clock is still short of `limit`.
    #[inline]
    fn skip_silence(&mut self, limit: Cycle) -> bool {
        let now = self.simulation.now;
        self.simulation.skip_silence(match &self.watcher {
            Some(watcher) if !watcher.settled && now < watcher.cycles.end => {
                limit.min(watcher.cycles.start.max(now))
            }
            _ => limit,
        });
        self.simulation.now < limit
    }

    fn tick(&mut self) -> Flow {
        let mut flow = ControlFlow::Continue(());
        match &mut self.watcher {
            Some(watcher) if watcher.cycles.contains(&self.simulation.now) => {
                flow = watcher.tick(&mut self.simulation)?;
            }
            _ => self.simulation.step(),
        }
        self.meter.sample(&self.simulation);
        self.background.iter_mut().for_each(|it| it.meter.sample(&self.simulation));
        self.settling.iter_mut().for_each(|settling| settling.sample(&self.simulation));
        if let Some(record) = &mut self.record {
            let journeys = &self.simulation.terminals.journeys;
            journeys
                .deliveries
                .iter()
                .try_for_each(|it| record.add(&it.journey, Some(it.arrived)))?;
            journeys.losses.iter().try_for_each(|journey| record.add(journey, None))?;
        }
        if self.simulation.now.is_multiple_of(DEADLOCK_PERIOD)
            && let Some(circle) = self.simulation.find_deadlock()
        {
            return Err(Stop::Early(Ending::Deadlocked(circle)));
        }
        Self::obey(flow)
    }

    #[inline]
    fn report(&mut self, progress: impl FnOnce() -> Progress) -> Flow {
        let effort = self.simulation.effort;
        match &mut self.progress {
            Some(report) if effort >= self.next_report => {
                self.next_report = effort + PROGRESS_PERIOD;
                Self::obey(report(progress()))
            }
            _ => Ok(()),
        }
    }

    fn obey(flow: ControlFlow<()>) -> Flow {
        if flow.is_break() { Err(Stop::Early(Ending::Interrupted)) } else { Ok(()) }
    }
}
