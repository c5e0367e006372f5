//! Adds up the contributions to a reduction, and sends one on when all of them have come.

use super::{Admission, Fate, beside, word_bits};
use crate::base::bits_for;
use crate::base::flit::PacketId;
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Price};
use crate::component::describe::{Cell, Reader, Value};
use crate::switch::view::View;

/// State: a sum and a count. The routes to the root form a tree, in which each input brings one
/// contribution or none, and the last to arrive carries the sum on.
#[derive(Debug, Clone, Default)]
pub struct Reducer {
    sum: u64,
    arrived: u16,
    /// Those that the sum stands for. They count as delivered with it.
    absorbed: Vec<PacketId>,
}

impl Reducer {
    pub(super) fn add(&mut self, id: PacketId, admission: &mut Admission) -> Fate {
        let packets = &mut *admission.packets;
        self.sum = self.sum.wrapping_add(packets.get(id).header.value);
        self.arrived += 1;
        if self.arrived < admission.contributors {
            self.absorbed.append(packets.list(id));
            self.absorbed.push(id);
            return Fate::Absorbed;
        }
        let Self { sum, mut absorbed, .. } = std::mem::take(self);
        packets.get_mut(id).header.value = sum;
        packets.list(id).append(&mut absorbed);
        Fate::Passed
    }

    pub(super) fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (inputs, width) = (view.ports.inputs.len(), view.ports.format.payload.min(u64::BITS));
        let price = |context: &Context, _| price(context, inputs as f64);
        reader.instance("reducer", Cell::new(&price), |reader| {
            reader.register("sum", width, || Value::Number(self.sum));
            reader.register("arrived", bits_for(inputs + 1), || Value::Number(self.arrived.into()));
        });
    }
}

/// An adder for each input, and the count of those that take part.
fn price(context: &Context, inputs: f64) -> Price {
    let (word, count) = (word_bits(context), log2(inputs + 1.0));
    let area = inputs * (word * (FULL_ADDER + GATE) + counter(count)) + comparator(count);
    let depth = 2.0 * MUX2_DEPTH * log2(inputs) + carry_depth(word);
    beside(area, depth).with_flip_flops(count)
}
