//! How full each shared buffer is, and how long it pauses its senders.

use serde::Serialize;

use super::simulation::Simulation;
use crate::base::{Cycle, SwitchId};
use crate::netlist::Design;
use crate::switch::queue::Queue;

/// One switch's shared buffer in the measured window.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SharedBufferUse {
    /// The switch's name.
    pub switch: String,
    /// The slots that it has.
    pub flits: u32,
    /// The slots that packets held at the end of a cycle, on average.
    pub mean_flits: f64,
    /// The most that they held.
    pub peak_flits: u32,
    /// The cycles in which it paused at least one sender.
    pub paused_cycles: u64,
    /// For each class, the share of the time for which an input was paused, on average.
    pub paused: Vec<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct SharedBufferGauge(Vec<Tally>);

#[derive(Debug, Clone, Default)]
struct Tally {
    switch: SwitchId,
    flit_cycles: u128,
    peak: u32,
    paused_cycles: u64,
    /// By VC, summed over the inputs.
    paused_inputs: Vec<u64>,
}

impl SharedBufferGauge {
    pub fn new(design: &Design) -> Self {
        let tally = |switch| {
            let paused_inputs = vec![0; design.switch_design(switch).memory?.classes.into()];
            Some(Tally { switch, paused_inputs, ..Tally::default() })
        };
        let has_any = design.switch_designs.iter().any(|it| it.memory.is_some());
        Self((0..if has_any { design.graph.switches() } else { 0 }).filter_map(tally).collect())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A cycle that is skipped has nothing in any buffer. A flit that stays in its input's headroom
    /// pauses its sender.
    pub fn sample(&mut self, simulation: &Simulation) {
        for tally in &mut self.0 {
            let (mut flits, mut is_pausing) = (0, false);
            simulation.network.bank_of(tally.switch).circuit.queues(
                &mut |queue, held| match queue {
                    Queue::Input(_, vc) => {
                        tally.paused_inputs[usize::from(vc)] += 1;
                        is_pausing = true;
                    }
                    Queue::Pair(..) | Queue::Output(..) => flits += held,
                },
            );
            tally.flit_cycles += u128::from(flits);
            tally.peak = tally.peak.max(flits);
            tally.paused_cycles += u64::from(is_pausing);
        }
    }

    pub fn results(&self, design: &Design, cycles: Cycle) -> Vec<SharedBufferUse> {
        let cycles = cycles.max(1) as f64;
        let row = |it: &Tally| {
            let input_cycles = cycles * design.graph.inputs(it.switch).len() as f64;
            SharedBufferUse {
                switch: design.graph.switch_name(it.switch),
                flits: design.switch_design(it.switch).memory.map_or(0, |memory| memory.flits),
                mean_flits: it.flit_cycles as f64 / cycles,
                peak_flits: it.peak,
                paused_cycles: it.paused_cycles,
                paused: it.paused_inputs.iter().map(|&it| it as f64 / input_cycles).collect(),
            }
        };
        self.0.iter().map(row).collect()
    }
}
