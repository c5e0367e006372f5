//! Merges requests for one word on their way in, and splits the reply on its way back.
//!
//! A request that adds `b` meets one in a queue that adds `a`. That one goes on, and adds `a + b`.
//! When it returns with `x`, the one that waited is answered with `x + a`, as if it had come second.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::{Admission, Fate, beside, word_bits};
use crate::base::flit::PacketId;
use crate::base::packet::{Header, Packets};
use crate::base::{TerminalId, bits_for};
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Price};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::FifoShape;
use crate::routing::{Position, Route};
use crate::switch::view::View;

#[derive(Debug, Clone, Default)]
pub struct Combiner {
    /// For each word, the newest request whose head has not left the switch.
    queued: HashMap<(TerminalId, u16), (PacketId, Route)>,
}

#[derive(Debug, Clone, Default)]
pub struct WaitBuffer {
    /// By the request that went on: those that it absorbed, each with what was added before it.
    entries: HashMap<PacketId, SmallVec<[(PacketId, u64); 2]>>,
    in_use: u32,
    /// Of those, the ones that have been answered and wait only for their outputs.
    pub answered: u32,
    /// Since reset.
    pub combined: u64,
}

impl Combiner {
    pub(super) fn merge(
        &mut self,
        at: Position,
        id: PacketId,
        entries: u32,
        Admission { routing, packets, wait_buffer, .. }: &mut Admission,
    ) -> Fate {
        let header = packets.get(id).header;
        let (word, route) = ((header.destination, header.address), routing.route(at, &header));
        match self.queued.get(&word) {
            Some(&(first, its_route)) if its_route == route && wait_buffer.in_use < entries => {
                let sum = &mut packets.get_mut(first).header.value;
                wait_buffer.entries.entry(first).or_default().push((id, *sum));
                *sum += header.value;
                wait_buffer.in_use += 1;
                wait_buffer.combined += 1;
                Fate::Absorbed
            }
            _ => {
                self.queued.insert(word, (id, route));
                Fate::Passed
            }
        }
    }

    /// A packet's head leaves the switch.
    pub(super) fn left(&mut self, id: PacketId, header: &Header) {
        let word = (header.destination, header.address);
        if self.queued.get(&word).is_some_and(|queued| queued.0 == id) {
            self.queued.remove(&word);
        }
    }

    pub(super) fn describe(&self, reader: &mut dyn Reader, view: &View, entries: u32) {
        let View { design, ports, .. } = view;
        let at_inputs =
            ports.inputs.iter().map(|it| f64::from(it.credits) * f64::from(it.link.channels));
        let (inputs, outputs) = ports.counts();
        let pairs = design.pair_queues().map(|it| f64::from(it.depth) * (inputs * outputs) as f64);
        let vcs = (outputs * usize::from(design.channels())) as f64;
        let at_outputs = design.output_buffer.map(|it| f64::from(it.depth) * vcs);
        let slots = at_inputs.chain(pairs).chain(at_outputs).sum::<f64>() as u32;
        let price = |context: &Context, _| matcher_price(context, inputs as f64, slots.into());
        reader.instance("combiner", Cell::new(&price), |reader| {
            let queued = || Value::Number(self.queued.len() as u64);
            reader.output("words_queued", bits_for(slots as usize + 1), queued);
            // The absorbed request's header, whose reply it waits for, and what was added before it.
            let width = ports.format.stored() + ports.format.source;
            FifoShape::new(width, entries).describe_store(reader, "wait_buffer");
        });
    }
}

impl WaitBuffer {
    pub(super) fn split(&mut self, reply: PacketId, packets: &mut Packets) -> Fate {
        let Some(absorbed) = self.entries.remove(&reply) else { return Fate::Passed };
        self.answered += absorbed.len() as u32;
        let fetched = packets.get(reply).header.value;
        let answer = |(id, added_before): (PacketId, u64)| {
            let header = &mut packets.get_mut(id).header;
            *header = header.reply(fetched + added_before);
            id
        };
        Fate::Split(absorbed.into_iter().map(answer).collect())
    }

    pub(super) fn free(&mut self, entries: u32) {
        self.in_use -= entries;
        self.answered -= entries;
    }
}

/// Each input compares a terminal and an address with some slots', and adds to a match's word.
pub(super) fn matcher_price(context: &Context, inputs: f64, slots: f64) -> Price {
    let (key, word) = (f64::from(context.format.destination + u16::BITS), word_bits(context));
    let search = slots * key * (XOR + GATE) + first_of(slots);
    let sum = word * (selector(slots) + FULL_ADDER);
    let depth = MUX2_DEPTH + log2(key) + first_of_depth(slots) + log2(slots) + carry_depth(word);
    beside(inputs * (search + sum), depth)
}
