//! The cells that carry flits.

use super::{Context, Price};
use crate::cost::logic::*;
use crate::cost::stages::Step;
use crate::netlist::cost::Measure;

impl Context {
    /// A flit's wires run past every input and every output.
    fn span_mm(&self, inputs: f64, outputs: f64, width: f64) -> f64 {
        (inputs + outputs) * width * self.technology.wire_pitch_um / 1e3
    }

    pub(super) fn crossbar(&self, inputs: f64, outputs: f64, width: f64, cycles: u8) -> Price {
        let each_output = width * selector(inputs) + encoder(inputs) + decoder(inputs);
        let wire_mm = self.span_mm(inputs, outputs, width);
        let depth = fan_out(outputs) + 1.0 + log2(inputs);
        Price {
            event_fj: Some(self.switching_fj(each_output, width * wire_mm)),
            ..Price::of(outputs * each_output)
        }
        .count(Measure::Crosspoints, inputs * outputs)
        .on_path(Step { wire_mm, ..Step::new(depth, cycles) })
    }

    /// One of `buses`. It is an and-or tree over the inputs, and every output listens to it.
    pub(super) fn bus(&self, [inputs, outputs, buses]: [f64; 3], width: f64, cycles: u16) -> Price {
        let owner = encoder(inputs) + decoder(inputs) + (1.0 + log2(inputs)) * (MUX2 + GATE);
        let driver = (width + log2(outputs)) * selector(inputs) + 2.0 * GATE * inputs;
        let listeners = decoder(outputs) + outputs * width * selector(buses) / buses;
        let area = owner + driver + listeners;
        let wire_mm = self.span_mm(inputs, outputs, width);
        let depth = 1.0 + log2(inputs) + fan_out(outputs) + log2(buses);
        let step = Step { wire_mm, pieces: cycles.max(1), edges: cycles, ..Step::new(depth, 0) };
        Price { event_fj: Some(self.switching_fj(area, width * wire_mm)), ..Price::of(area) }
            .count(Measure::Crosspoints, inputs + outputs)
            .on_path(step)
    }

    pub(super) fn link(&self, cycles: u16, is_hop: bool) -> Price {
        let reach = if is_hop { self.hop_mm_per_cycle } else { 0.0 };
        let wire_mm = reach * f64::from(cycles);
        // Its last edge is the receiver's.
        let step = Step { wire_mm, pieces: cycles, edges: cycles - 1, ..Step::new(0.0, 0) };
        Price::default().on_path(step)
    }
}

/// Each bit loads or shifts at the near end, and only shifts at the far one.
pub fn serializer(width: f64, beats: f64) -> Price {
    Price::of(width * MUX2 + 2.0 * counter(log2(beats)))
}
