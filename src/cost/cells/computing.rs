//! The cells that copy packets, and merge them.

use super::{Context, Event, Price};
use crate::cost::logic::*;
use crate::cost::stages::{Part, Step};

/// The bits of a payload that name a word of memory.
const ADDRESS_BITS: f64 = u16::BITS as f64;

/// These cells work while a flit is written into its queue.
fn beside(area: f64, depth: f64) -> Price {
    let step = Step { part: Part::Beside, ..Step::new(depth, 0) };
    Price { event: Some(Event::Packet), ..Price::of(area) }.on_path(step)
}

impl Context {
    fn word_bits(&self) -> f64 {
        self.format.payload.min(u64::BITS).into()
    }

    /// Gathers each output's receivers, masks the header for one output at a time, and remembers
    /// which outputs are done and where the packet starts.
    pub(super) fn copier(&self, outputs: f64, pointer_bits: f64) -> Price {
        let area =
            2.0 * GATE * self.terminals + first_of(outputs) + (outputs + pointer_bits) * MUX2;
        let depth = log2(self.terminals) + first_of_depth(outputs);
        Price { hidden_bits: outputs + pointer_bits, ..beside(area, depth) }
    }

    /// Each input compares a terminal and an address with some slots', and adds to a match's word.
    pub(super) fn matcher(&self, inputs: f64, slots: f64) -> Price {
        let (key, word) = (f64::from(self.format.destination) + ADDRESS_BITS, self.word_bits());
        let search = slots * key * (XOR + GATE) + first_of(slots);
        let sum = word * (selector(slots) + FULL_ADDER);
        let depth =
            MUX2_DEPTH + log2(key) + first_of_depth(slots) + log2(slots) + carry_depth(word);
        beside(inputs * (search + sum), depth)
    }

    /// An adder for each input, and the count of those that take part.
    pub(super) fn reducer(&self, inputs: f64) -> Price {
        let (word, count) = (self.word_bits(), log2(inputs + 1.0));
        let area = inputs * (word * (FULL_ADDER + GATE) + counter(count)) + comparator(count);
        let depth = 2.0 * MUX2_DEPTH * log2(inputs) + carry_depth(word);
        Price { hidden_bits: count, ..beside(area, depth) }
    }
}
