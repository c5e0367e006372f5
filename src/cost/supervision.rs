//! The logic that detects deadlocks, and that of centralised control.

use crate::component::cost::Measure;
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Event, Price};
use crate::component::fifo::FifoShape;

/// What sizes a central controller.
#[derive(Debug, Clone, Copy)]
pub struct ControllerShape {
    /// One-way links, terminals' too.
    pub links: f64,
    /// The bits that name an output of each switch for each destination.
    pub table_bits: f64,
    /// The steps of the search for paths that it takes in a cycle.
    pub steps: f64,
}

impl Context {
    /// For each of some queues, a counter of the cycles for which its front has not moved.
    pub(super) fn deadlock_timers(&self, queues: f64, period: f64) -> Price {
        let bits = log2(period + 1.0);
        let timer = counter(bits) + GATE * bits;
        Price {
            hidden_bits: queues * bits,
            event_fj: Some(self.switching_fj(timer + bits * FLIP_FLOP, 0.0)),
            ..Price::of(queues * timer + first_of(queues))
        }
    }

    /// The output that a controller has given each input of one switch. A packet that passes has
    /// also cost the controller one step.
    pub(super) fn switch_settings(&self, inputs: f64, outputs: f64, links: f64) -> Price {
        let bits = log2(outputs);
        Price {
            hidden_bits: inputs * bits,
            event: Some(Event::Packet),
            event_fj: Some(self.switching_fj(bits * (MUX2 + FLIP_FLOP) + step(links), 0.0)),
            ..Price::of(inputs * bits * MUX2 + decoder(inputs))
        }
    }

    /// A queue with a request from each terminal, a mark on each link that is taken, and for each
    /// step of a cycle a table of routes and a port to the marks.
    pub(super) fn controller(
        &self,
        ControllerShape { links, table_bits, steps }: ControllerShape,
    ) -> Price {
        let request = (2.0 * log2(self.terminals)).max(1.0);
        let queue = FifoShape::new(request as u32, self.terminals as u32).price_as_store(self);
        let area = queue.area + links * MUX2 + steps * (table_bits * GATE / 2.0 + step(links));
        Price { hidden_bits: queue.hidden_bits + links, event_fj: Some(0.0), ..Price::of(area) }
            .count(Measure::StorageBits, request * self.terminals)
            .count(Measure::RoutingTableBits, steps * table_bits)
    }
}

/// Reads one link's mark, and sets it.
fn step(links: f64) -> f64 {
    mux(links) + decoder(links)
}
