//! Drives the clock through the phases of a run.

use std::ops::{ControlFlow, Range};

use super::background::Background;
use super::backlog::Backlog;
use super::hops::Hops;
use super::meter::{Ending, Meter};
use super::observer::Watcher;
use super::record::Record;
use super::settling::Settling;
use super::simulation::Simulation;
use super::starvation::starvation_timeout;
use super::stimulus::{ProgramRun, Stimulus};
use super::watchdog::DEADLOCK_PERIOD;
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::netlist::Settle;
use crate::trace::Replay;
use crate::traffic::message::Message;
use crate::traffic::synthetic::NEVER;
use crate::traffic::workload::Workload;

/// Switch ticks between two reports of progress: a few milliseconds.
const PROGRESS_PERIOD: u64 = 1 << 16;
/// Sources that never let up are drained for at most this long, or the window's length.
const SATURATED_DRAIN: Cycle = 10_000;
/// The least cycles of a drain between two tests of `run.latency_limit`.
const LIMIT_PERIOD: Cycle = 1_000;

/// How far a run has come through one of its phases.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub phase: &'static str,
    pub done: u64,
    pub total: u64,
}

/// Hears of a run's progress. `Break` ends the run with what has been measured.
pub type Report<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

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

pub(super) struct Driver<'a> {
    pub simulation: Simulation,
    pub meter: Meter,
    pub background: Option<Background>,
    pub settling: Option<Settling>,
    pub record: Option<Record>,
    pub hops: Option<Hops>,
    pub progress: Option<Report<'a>>,
    pub watcher: Option<Watcher<'a>>,
    pub next_report: u64,
}

impl Driver<'_> {
    pub fn drive(&mut self, stimulus: &mut Stimulus) -> Result<Ending> {
        let outcome = match stimulus {
            Stimulus::Sources if self.simulation.terminals.sources.unfinished() > 0 => self.batch(),
            Stimulus::Sources => self.measure(),
            Stimulus::Script(script) => self.work_through(script as &mut dyn Workload, "running"),
            Stimulus::Kernel(kernel, _) => {
                self.work_through(&mut **kernel as &mut dyn Workload, "running")
            }
            Stimulus::Messages(replay) => self.replay(replay),
            Stimulus::Program(run) => self.run_program(run),
        };
        match outcome {
            Ok(ending) | Err(Stop::Early(ending)) => Ok(ending),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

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

    /// Measures until every message of a batch has been delivered, or answered, unless endless
    /// sources starve it.
    fn batch(&mut self) -> Flow<Ending> {
        self.meter.open(&mut self.simulation);
        let Simulation { design, terminals, .. } = &self.simulation;
        let total = terminals.sources.unfinished();
        let has_rival = design.traffic.iter().any(|traffic| traffic.batch.is_none());
        let period = if has_rival { starvation_timeout(design, &design.traffic, 0) } else { NEVER };
        let (mut next_look, mut left_waiting) = (period, None);
        while let left @ 1.. = self.simulation.terminals.sources.unfinished()
            && self.skip_silence(NEVER)
        {
            let now = self.simulation.now;
            if now >= next_look {
                if left_waiting == Some(left) {
                    return Ok(Ending::Saturated);
                }
                left_waiting = self.simulation.terminals.sources.batch_waits(now).then_some(left);
                next_look = now.saturating_add(period);
            }
            self.tick()?;
            self.report(|| Progress { phase: "sending", done: total - left, total })?;
        }
        Ok(if has_rival && self.meter.fell_behind() { Ending::Saturated } else { Ending::Replayed })
    }

    fn replay(&mut self, replay: &mut Replay) -> Flow<Ending> {
        let ending = self.work_through(replay, "replaying")?;
        replay.finish()?;
        Ok(if self.meter.fell_behind() { Ending::Saturated } else { ending })
    }

    fn run_program(&mut self, run: &mut ProgramRun) -> Flow<Ending> {
        let ending = self.work_through(&mut run.engine as &mut dyn Workload, "replaying")?;
        run.engine.finish().map_err(|error| error.in_file(&run.path))?;
        Ok(if run.is_open_loop && self.meter.fell_behind() { Ending::Saturated } else { ending })
    }

    /// Measures a whole workload, with no warm-up.
    fn work_through(
        &mut self,
        workload: &mut (impl Workload + ?Sized),
        phase: &'static str,
    ) -> Flow<Ending> {
        self.meter.open(&mut self.simulation);
        self.background.iter_mut().for_each(|it| it.meter.open(&mut self.simulation));
        let mut under_way = 0u64;
        while under_way > 0 || workload.next_due().is_some() {
            self.skip_silence(workload.next_due().unwrap_or(NEVER));
            let now = self.simulation.now;
            let (was_idle, ended) = (under_way == 0, self.meter.ended());
            while let Some(message) = workload.pop_due(now)? {
                self.simulation.create(message)?;
                self.background
                    .iter_mut()
                    .for_each(|it| it.allow_for(&self.simulation.design, message.bits));
                under_way += 1;
            }
            if under_way == 0 && workload.next_due().is_none() {
                break;
            }
            self.tick()?;
            let is_own = |message: &Message| message.origin.is_offered();
            let deliveries = self.simulation.terminals.message_records.deliveries();
            for delivery in deliveries.filter(|it| is_own(&it.message())) {
                let (destination, value) = (delivery.receiver(), delivery.value());
                workload.delivered(Message { destination, value, ..delivery.message() }, now);
                under_way -= 1;
            }
            for message in self.simulation.lost().filter(is_own) {
                workload.lost(message, now);
                under_way -= 1;
            }
            if let Some(background) = &mut self.background
                && background.starves_the_workload(now, !was_idle && self.meter.ended() == ended)
            {
                return Err(Stop::Early(Ending::Saturated));
            }
            self.report(|| {
                let (done, total) = workload.progress(under_way);
                Progress { phase, done, total }
            })?;
        }
        let fell_behind = self.background.iter().any(|it| it.meter.fell_behind());
        Ok(if fell_behind { Ending::Saturated } else { Ending::Replayed })
    }

    /// Says whether the clock is still short of `limit`.
    #[inline(always)]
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
        self.simulation.violation()?;
        self.sample()?;
        if self.simulation.now.is_multiple_of(DEADLOCK_PERIOD)
            && let Some(deadlock) = self.simulation.find_deadlock()
        {
            return Err(Stop::Early(Ending::Deadlocked(deadlock)));
        }
        Self::obey(flow)
    }

    #[inline(always)]
    fn sample(&mut self) -> Flow {
        self.meter.sample(&self.simulation);
        self.background.iter_mut().for_each(|it| it.meter.sample(&self.simulation));
        self.settling.iter_mut().for_each(|settling| settling.sample(&self.simulation));
        if let Some(record) = &mut self.record {
            self.simulation.ended().try_for_each(|it| record.add(it))?;
        }
        if let Some(hops) = &mut self.hops {
            hops.sample(&self.simulation)?;
        }
        Ok(())
    }

    #[inline]
    fn report(&mut self, progress: impl FnOnce() -> Progress) -> Flow {
        let effort = self.simulation.effort;
        match &mut self.progress {
            // A cycle that is watched takes far longer than its effort says.
            Some(report) if effort >= self.next_report || self.watcher.is_some() => {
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
