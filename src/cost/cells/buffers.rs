//! Queues, and the cells that lead flits into them and out.

use smallvec::SmallVec;

use super::{Context, Event, Price};
use crate::component::fifo::{FifoShape, Storage};
use crate::cost::logic::*;
use crate::cost::stages::{Part, Step};
use crate::netlist::cost::Measure;

/// The slots of one queue.
struct Array {
    area: f64,
    read_depth: f64,
    /// To write one flit and read it.
    access_fj: f64,
}

impl Context {
    fn flip_flops(&self, shape: FifoShape) -> Array {
        let [width, slots, ports] =
            [shape.width, shape.depth, shape.write_ports.into()].map(f64::from);
        let (bits, read) = (width * slots, width * mux(slots));
        let front = if shape.peeks { f64::from(self.format.header()) * mux(slots) } else { 0.0 };
        let write_ports = bits * selector(ports) + ports * decoder(slots);
        // A write drives every slot's input, and changes one slot.
        let write = bits * GATE + width * (selector(ports) + FLIP_FLOP + MUX2);
        Array {
            area: bits * (FLIP_FLOP + MUX2) + write_ports + read + front,
            read_depth: mux_depth(slots, width),
            access_fj: self.switching_fj(write + read, 0.0),
        }
    }

    fn sram(&self, shape: FifoShape) -> Array {
        let [width, slots, ports] =
            [shape.width, shape.depth, shape.write_ports.into()].map(f64::from);
        let (bits, technology) = (width * slots, &self.technology);
        let two_ports = bits * technology.sram_bit_gates
            + width * technology.sram_column_gates
            + slots * technology.sram_row_gates;
        Array {
            area: two_ports * (ports + 1.0) / 2.0,
            read_depth: decoder_depth(slots)
                + fan_out(width)
                + technology.sram_depth
                + fan_out(slots),
            access_fj: 2.0 * (width * technology.sram_column_fj + bits * technology.sram_bit_fj),
        }
    }

    pub(super) fn fifo(&self, shape: FifoShape) -> Price {
        let [width, slots, ports] =
            [shape.width, shape.depth, shape.write_ports.into()].map(f64::from);
        let (bits, is_sram) = (width * slots, self.has_sram && shape.storage == Storage::Sram);
        let array = if is_sram { self.sram(shape) } else { self.flip_flops(shape) };
        let pointers = (ports + 1.0) * counter(log2(slots)) + up_down_counter(log2(slots + 1.0));
        // The way round the slots is one more choice of the flit that leaves.
        let ways_round = if shape.falls_through { ports } else { 0.0 };
        let (reserving, hidden_bits) = self.reserving(shape);
        let control = pointers + ways_round * width * MUX2 + reserving;

        let edges = u16::from(shape.cycles) + u16::from(!shape.falls_through);
        let write_depth = decoder_depth(slots) + fan_out(bits) + log2(ports);
        let write = Step { action: " write", pieces: edges, edges, ..Step::new(write_depth, 0) };
        let read = Step {
            action: " read",
            part: Part::Read { from_slots: array.read_depth },
            ..Step::new(mux_depth(ways_round + 1.0, width), 0)
        };
        Price {
            steps: (edges > 0).then_some(write).into_iter().chain([read]).collect(),
            event_fj: Some(array.access_fj + self.switching_fj(control, 0.0)),
            hidden_bits,
            ..Price::of(array.area + control)
        }
        .count(Measure::BufferSlots, slots)
        .count(Measure::BufferBits, bits)
        .count(Measure::SramBits, if is_sram { bits } else { 0.0 })
    }

    /// The area and flip-flops that let packets fill a queue side by side. A mark on each written
    /// slot takes the place of the count, and each head brings the offset of its first slot.
    fn reserving(&self, shape: FifoShape) -> (f64, f64) {
        let Some(cycles) = shape.reserved_ahead else { return (0.0, 0.0) };
        let [slots, ports, cycles] = [shape.depth, shape.write_ports.into(), cycles].map(f64::from);
        let pointer = log2(slots);
        // A sum wraps by itself only at a power of two.
        let adder = FULL_ADDER + if shape.depth.is_power_of_two() { 0.0 } else { FULL_ADDER };
        let target = pointer * (2.0 * adder + MUX2 + XOR + selector(ports));
        let marks = slots * (ports + 2.0) * GATE + 2.0 * mux(slots);
        let area = ports * target + marks;
        (area, slots - log2(slots + 1.0) + ports * cycles * pointer)
    }

    /// Each slot also points to the next of its list. A flit waits here in place of its own queue,
    /// so the pool adds no step to its path.
    pub(super) fn pool(&self, shape: FifoShape) -> Price {
        let (queue, slots) = (self.fifo(shape), f64::from(shape.depth));
        let area = queue.area + log2(slots) * (slots * MUX2 + mux(slots));
        Price { area, hidden_bits: slots * log2(slots), steps: SmallVec::new(), ..queue }
    }

    /// A queue whose slots and pointers the description leaves out.
    pub(super) fn store(&self, shape: FifoShape) -> Price {
        let slots = f64::from(shape.depth);
        let hidden_bits = 2.0 * log2(slots) + log2(slots + 1.0);
        // No flit passes through it on its way.
        Price { hidden_bits, steps: Default::default(), ..self.fifo(shape) }
            .count(Measure::StorageBits, f64::from(shape.width) * slots)
    }

    /// It tests each queue for room, and pushes the flit into the one of its output.
    pub(super) fn steering(&self, queues: f64, depth: u32) -> Price {
        let count = log2(f64::from(depth) + 1.0);
        let area = queues * (count * GATE + 2.0 * GATE) + selector(queues);
        let wires = GATE * queues * f64::from(self.format.stored());
        // The flit's wires reach a gate at every queue.
        Price { event_fj: Some(self.switching_fj(area + wires, 0.0)), ..Price::of(area) }
            .on_path(Step::new(2.0 + fan_out(queues), 0))
    }

    /// Each queue is written from the link or from the last stage. A grant that empties a queue
    /// lets the next flit skip, so the choice follows the grant. A flit works one queue's share.
    pub(super) fn bypass(&self, queues: f64, width: f64, cycles: f64) -> Price {
        let area = queues * (width * MUX2 + 2.0 * GATE) + cycles * decoder(queues);
        let event_fj = Some(self.switching_fj(area / queues, 0.0));
        Price { check_depth: mux_depth(2.0, width), event_fj, ..Price::of(area) }
    }

    /// It compares its queue's count with the length in the head.
    pub(super) fn gate(&self) -> Price {
        let length = f64::from(self.format.length);
        Price { event: Some(Event::Packet), ..Price::of(comparator(length) + MUX2) }
            .on_path(Step::new(carry_depth(length), 0))
    }
}

pub fn read_port(queues: u16, slots: u32, width: u32) -> Price {
    let (queues, width) = (f64::from(queues), f64::from(width));
    let depth = mux_depth(queues * f64::from(slots), width);
    Price::of(width * selector(queues) + decoder(queues)).on_path(Step::new(depth, 0))
}
