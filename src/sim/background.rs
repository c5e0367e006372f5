//! Synthetic traffic beside a trace or a kernel, with a meter of its own.

use super::gauges::Detail;
use super::meter::{Ending, Meter, Scope};
use super::results::{self, Results};
use super::simulation::Simulation;
use super::starvation::starvation_timeout;
use crate::base::Cycle;
use crate::netlist::Design;
use crate::traffic::synthetic::Traffic;

pub struct Background {
    pub meter: Meter,
    /// The longest of the workload's messages that the timeout allows for.
    longest_bits: u64,
    starvation_timeout: Cycle,
    /// When one of the workload's messages last ended, or one was created with none under way.
    waiting_since: Cycle,
}

impl Background {
    /// `None` if the netlist has none. `longest_bits` is the longest known message of the workload.
    pub fn of(design: &Design, longest_bits: u64) -> Option<Self> {
        let forms = design.background.iter().flat_map(Traffic::forms);
        let classes = usize::from(forms.map(|form| form.class).max()?) + 1;
        Some(Self {
            meter: Meter::new(design.terminals(), classes, Detail::default()).of(Scope::Drawn),
            starvation_timeout: starvation_timeout(design, &design.background, longest_bits),
            longest_bits,
            waiting_since: 0,
        })
    }

    /// A kernel's messages are not known until it sends them.
    pub fn allow_for(&mut self, design: &Design, bits: u64) {
        if bits > self.longest_bits {
            self.longest_bits = bits;
            self.starvation_timeout = starvation_timeout(design, &design.background, bits);
        }
    }

    pub fn starves_the_workload(&mut self, now: Cycle, workload_waits: bool) -> bool {
        if !workload_waits {
            self.waiting_since = now;
        }
        now - self.waiting_since > self.starvation_timeout
    }

    pub fn results(self, simulation: &mut Simulation) -> Box<results::Background> {
        let Results { messages, latency, hops, throughput, classes, .. } =
            self.meter.results(simulation, Ending::Replayed);
        Box::new(results::Background { messages, latency, hops, throughput, classes })
    }
}
