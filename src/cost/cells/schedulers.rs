//! The cells that serve several requesters in a cycle, one after another.

use super::{Contents, Context, Event, Price};
use crate::cost::logic::*;
use crate::cost::stages::Step;

impl Context {
    fn in_turns(&self, area: f64, inputs: f64, depth: f64, cycles: u8) -> Price {
        self.decision(area, inputs, Event::Packet)
            .on_path(Step { feedback: Some(depth + MUX2_DEPTH), ..Step::new(depth, cycles) })
    }

    /// After each pick an output drops the winner's bid, takes its packet's length from the room
    /// that is left, and gives it a write port.
    pub(super) fn scheduler(
        &self,
        [inputs, outputs, picks]: [f64; 3],
        cycles: u8,
        contents: Contents,
    ) -> Price {
        let length = f64::from(self.format.length);
        let each_pick =
            3.0 * GATE * inputs + length * selector(inputs) + (length + 1.0) * FULL_ADDER;
        let ports = if picks < inputs { first_of(picks) + picks * 2.0 * GATE } else { 0.0 };
        let depth = contents.depth + picks + log2(inputs) + carry_depth(length + 1.0);
        self.in_turns(outputs * picks * (each_pick + ports), inputs, depth, cycles)
    }

    /// After each bus's pick, every head that wants the winner's output drops out.
    pub(super) fn bus_scheduler(
        &self,
        [inputs, outputs, buses]: [f64; 3],
        cycles: u8,
        contents: Contents,
    ) -> Price {
        let number = log2(outputs);
        let rivals = number * selector(inputs) + inputs * (number * XOR + GATE);
        let area = buses * 2.0 * GATE * inputs + (buses - 1.0) * rivals;
        let between = 1.0 + log2(inputs) + MUX2_DEPTH + log2(number) + 1.0;
        let depth = log2(outputs) + contents.depth + (buses - 1.0) * between;
        self.in_turns(area, inputs, depth, cycles)
    }

    /// It compares the ages and sources of every two flits from hops, and of every two from
    /// terminals. Then, rank by rank, a flit takes its output or the first that is left.
    pub(super) fn deflector(&self, [inputs, hops, outputs]: [f64; 3], cycles: u8) -> Price {
        let key = f64::from(self.format.stamp + self.format.source);
        let pairs = |rivals: f64| rivals * (rivals - 1.0) / 2.0;
        let order = (pairs(hops) + pairs(inputs - hops)) * comparator(key);
        let area = order + inputs * (first_of(outputs) + outputs * selector(inputs));
        let depth = carry_depth(key) + inputs * first_of_depth(outputs);
        self.decision(area, inputs, Event::Flit).on_path(Step::new(depth, cycles))
    }
}
