//! What is measured only on request: each queue's occupancy, and figures over time.

use std::collections::HashMap;
use std::num::NonZeroU64;

use super::latency::Sum;
use super::results::{Interval, QueueUse};
use super::simulation::Simulation;
use crate::base::flit::Flit;
use crate::base::{Cycle, SwitchId, Vc};
use crate::component::fifo::UNBOUNDED;
use crate::switch::queue::Queue;
use crate::topology::{End, LinkId};

/// What a run is asked to measure besides its usual results.
#[derive(Debug, Clone, Copy, Default)]
pub struct Detail {
    /// What each link carried, from which energy follows.
    pub activity: bool,
    pub queues: bool,
    pub extremes: bool,
    /// Leaves out why flits waited, for a summary that has no place for it.
    pub omits_stalls: bool,
    /// The cycles of each step of a series.
    pub series: Option<NonZeroU64>,
    /// Every link's figures, with its peak rate over this many cycles.
    pub links: Option<Cycle>,
}

impl Simulation {
    /// Makes [`sent`](Self::sent) tell of the cycles from now on.
    pub(super) fn log_flits(&mut self) {
        self.terminals.log.get_or_insert_default();
        self.network.regions.iter_mut().for_each(|region| _ = region.sent.get_or_insert_default());
    }

    /// The flits that were granted a link in the last cycle.
    pub(super) fn sent(&self) -> impl Iterator<Item = (LinkId, Vc, Flit)> {
        let first = self.design.graph.leaving(End::Terminal(0));
        let by_terminals = self.terminals.log.iter().flat_map(|log| &log.sent);
        let by_switches = self.network.regions.iter().flat_map(|it| it.sent.iter().flatten());
        let by_terminals = by_terminals.map(move |&(it, vc, flit)| (first + it as usize, vc, flit));
        by_switches.copied().chain(by_terminals)
    }

    /// Gives each queue that holds a flit, how many it holds, and how many it can.
    pub(super) fn queues(&self, mut visit: impl FnMut(SwitchId, Queue, u32, u32)) {
        let design = &self.design;
        self.network.queues(|switch, queue, held| {
            let built_as = design.switch_design(switch);
            let depth = match queue {
                Queue::Input(port, _) => {
                    design
                        .link_plan(design.graph.reaching(End::Switch(switch, port)))
                        .at_receiver()
                        .credits
                }
                Queue::Pair(..) => built_as.pair_queues().map_or(0, |buffer| buffer.depth),
                Queue::Output(..) => (built_as.output_buffer.map(|buffer| buffer.depth))
                    .or(built_as.memory.map(|it| it.flits))
                    .unwrap_or(0),
            };
            visit(switch, queue, held, depth);
        });
    }
}

/// What each queue holds at the end of each cycle, when the flits that won have left.
#[derive(Debug, Clone, Default)]
pub struct Occupancy(HashMap<(SwitchId, Queue), QueueTally>);

#[derive(Debug, Clone, Default)]
struct QueueTally {
    depth: u32,
    flit_cycles: u128,
    peak: u32,
    full_cycles: u64,
}

impl Occupancy {
    /// A cycle that is skipped has nothing in any queue.
    pub fn sample(&mut self, simulation: &Simulation) {
        simulation.queues(|switch, queue, held, depth| {
            let tally = self.0.entry((switch, queue)).or_default();
            (tally.depth, tally.peak) = (depth, tally.peak.max(held));
            tally.flit_cycles += u128::from(held);
            tally.full_cycles += u64::from(held == depth);
        });
    }

    pub fn results(self, simulation: &Simulation, cycles: Cycle) -> Vec<QueueUse> {
        let mut queues: Vec<_> = self.0.into_iter().collect();
        queues.sort_unstable_by_key(|(name, _)| *name);
        let row = |((switch, queue), tally): ((SwitchId, Queue), QueueTally)| QueueUse {
            switch: simulation.design.graph.switch_name(switch),
            queue: queue.to_string(),
            depth: (tally.depth != UNBOUNDED).then_some(tally.depth),
            mean: tally.flit_cycles as f64 / cycles as f64,
            peak: tally.peak,
            full: tally.full_cycles as f64 / cycles as f64,
        };
        queues.into_iter().map(row).collect()
    }
}

/// Arrivals in each step of the whole run, from reset. A step without any is left out.
#[derive(Debug, Clone)]
pub struct Series {
    step: Cycle,
    /// Each step's first cycle, flits, and latencies.
    steps: Vec<(Cycle, u64, Sum)>,
    flits_before: u64,
}

impl Series {
    pub fn new(step: NonZeroU64) -> Self {
        Self { step: step.get(), steps: Vec::new(), flits_before: 0 }
    }

    pub fn sample(&mut self, simulation: &Simulation) {
        let arrived = simulation.terminals.flits_arrived;
        let flits = arrived - std::mem::replace(&mut self.flits_before, arrived);
        let start = (simulation.now - 1) / self.step * self.step;
        if flits > 0 && self.steps.last().is_none_or(|step| step.0 != start) {
            self.steps.push((start, 0, Sum::default()));
        }
        if let Some((_, sum, latencies)) = self.steps.last_mut() {
            *sum += flits;
            simulation.delivered().for_each(|it| latencies.add(it.latency()));
        }
    }

    pub fn results(self, simulation: &Simulation) -> Vec<Interval> {
        let interval = |(cycle, flits, latencies): (Cycle, u64, Sum)| {
            let cycles = self.step.min(simulation.now - cycle);
            let accepted = flits as f64 / cycles as f64 / f64::from(simulation.design.terminals());
            Interval { cycle, delivered: latencies.messages, latency: latencies.mean(), accepted }
        };
        self.steps.iter().copied().map(interval).collect()
    }
}
