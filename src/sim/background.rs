//! Synthetic traffic beside a trace, with a meter of its own.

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
    starvation_timeout: Cycle,
    /// When one of the trace's messages last ended, or one was created with none under way.
    waiting_since: Cycle,
}

impl Background {
    /// `None` if the netlist has none. No message of the trace has more than `longest_bits`.
    pub fn of(design: &Design, longest_bits: u64) -> Option<Self> {
        let forms = design.background.iter().flat_map(Traffic::forms);
        let classes = usize::from(forms.map(|form| form.class).max()?) + 1;
        Some(Self {
            meter: Meter::new(design.terminals(), classes, Detail::default()).of(Scope::Drawn),
            starvation_timeout: starvation_timeout(design, &design.background, longest_bits),
            waiting_since: 0,
        })
    }

    pub fn starves_the_trace(&mut self, now: Cycle, trace_waits: bool) -> bool {
        if !trace_waits {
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
