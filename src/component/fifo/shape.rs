//! What sizes a FIFO, and what it then costs.

use smallvec::SmallVec;

use crate::base::bits_for;
use crate::component::cost::logic::*;
use crate::component::cost::{Carries, Context, Joint, Measure, Price, Step};
use crate::component::describe::{Cell, Class, Name, Reader, Value};

/// What a queue's slots are made of. Only the bill tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    /// Flip-flops, read through a multiplexer.
    #[default]
    FlipFlops,
    /// Banks of two-port SRAM.
    Sram,
}

impl Storage {
    /// As netlists name them.
    pub const NAMED: [(&str, Self); 2] = [("flip-flops", Self::FlipFlops), ("sram", Self::Sram)];
}

/// The depth of a queue that has no bound: more flits than memory holds.
pub const UNBOUNDED: u32 = 1 << 31;

/// All that sizes one FIFO.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FifoShape {
    /// The bits of a slot.
    pub width: u32,
    /// Its slots.
    pub depth: u32,
    /// The stages before a flit is written.
    pub cycles: u8,
    /// What the slots are made of.
    pub storage: Storage,
    /// The flits that it can take in one cycle.
    pub write_ports: u16,
    /// If packets reserve their slots: the cycles from then until a head is written.
    pub reserved_ahead: Option<u32>,
    /// Whether a flit can leave in the cycle in which it is written.
    pub falls_through: bool,
    /// Whether the header at the front is read apart from the flit that leaves.
    pub peeks: bool,
    /// Whether a flit that need not wait goes round it.
    pub is_bypassed: bool,
    /// Where it stands.
    pub placement: Placement,
}

/// Where a FIFO stands, which decides whether it is part of the critical path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Every flit passes through it.
    OnPath,
    /// Only some flits are set aside in it.
    Aside,
    /// It takes what other queues have no room for, in a linked list for each.
    Pool,
}

impl FifoShape {
    /// The slots that are shown of a queue that has no bound.
    const WINDOW: u32 = 8;

    /// Of flip-flops, with one write port and no further stages.
    pub fn new(width: u32, depth: u32) -> Self {
        Self {
            width,
            depth,
            cycles: 0,
            storage: Storage::default(),
            write_ports: 1,
            reserved_ahead: None,
            falls_through: false,
            peeks: false,
            is_bypassed: false,
            placement: Placement::OnPath,
        }
    }

    /// A ring of slots from which `read` flits have been taken. `flit(n)` is the nth oldest.
    pub(crate) fn describe(
        self,
        reader: &mut dyn Reader,
        name: Name,
        (read, count): (u64, u32),
        flit: impl Fn(usize) -> Value,
    ) {
        let (slots, read) = match self.depth {
            UNBOUNDED => (Self::WINDOW as usize, 0),
            depth => (depth as usize, (read % u64::from(depth)) as usize),
        };
        let number = |number: usize| move || Value::Number(number as u64);
        let pointer_bits = if self.depth == UNBOUNDED { 0 } else { bits_for(slots) };
        let price = |context: &Context, _| self.price(context);
        let cell = Cell::new(&price).of_class(Class::Fifo { width: self.width });
        reader.instance(name, cell, |reader| {
            reader.output("front", self.width, || flit(0));
            reader.register("count", bits_for(self.depth as usize + 1), number(count as usize));
            reader.register("read_pointer", pointer_bits, number(read));
            reader.register("write_pointer", pointer_bits, number((read + count as usize) % slots));
            let place = |slot| (slot + slots - read) % slots;
            reader.memory("slot", slots, self.width.into(), &|slot| flit(place(slot)));
        });
    }
}

/// The slots of one queue.
struct Array {
    area: f64,
    read_depth: f64,
    write_depth: f64,
    /// The part of that which a flit's own bits pass.
    data_depth: f64,
    /// To write one flit and read it.
    access_fj: f64,
}

impl FifoShape {
    /// The most cells on an SRAM's bit line.
    const BANK_ROWS: f64 = 256.0;

    fn sizes(self) -> [f64; 3] {
        [self.width, self.depth, self.write_ports.into()].map(f64::from)
    }

    fn flip_flops(self, context: &Context) -> Array {
        let [width, slots, ports] = self.sizes();
        let (bits, read) = (width * slots, width * mux(slots));
        let front = if self.peeks { f64::from(context.format.header()) * mux(slots) } else { 0.0 };
        // A slot takes a port's flit, or keeps its own.
        let enable = if ports > 1.0 { selector(ports + 1.0) } else { MUX2 };
        // A write drives every slot's input, and changes one slot.
        let write = bits * GATE + width * (selector(ports) + FLIP_FLOP + MUX2);
        Array {
            area: bits * (FLIP_FLOP + enable) + ports * decoder(slots) + read + front,
            read_depth: mux_depth(slots, width),
            write_depth: decoder_depth(slots) + fan_out(bits) + log2(ports),
            data_depth: fan_out(slots) + log2(ports),
            access_fj: context.switching_fj(write + read, 0.0),
        }
    }

    /// Two-port banks: one for each write port, or more if bit lines would be too long. Writes reach
    /// them through a butterfly of two-way multiplexers, and an access works one bank.
    fn sram(self, context @ Context { technology, .. }: &Context) -> Array {
        let [width, slots, ports] = self.sizes();
        let banks = ports.min(slots).max((slots / Self::BANK_ROWS).ceil());
        let (rows, stages) = ((slots / banks).ceil(), log2(ports));
        let arrays = width
            * (slots * technology.sram_bit_gates + banks * technology.sram_column_gates)
            + slots * technology.sram_row_gates;
        let each_write = (width + log2(slots)) * stages * MUX2;
        let read = width * selector(banks) + decoder(banks);
        let word_line = decoder_depth(slots) + fan_out(width);
        let bank_fj = width * (technology.sram_column_fj + rows * technology.sram_bit_fj);
        Array {
            area: arrays + ports * each_write + read,
            read_depth: word_line + technology.sram_depth + fan_out(rows) + log2(banks),
            write_depth: stages * MUX2_DEPTH + decoder_depth(slots) + fan_out(width * rows),
            data_depth: stages * MUX2_DEPTH + fan_out(rows),
            access_fj: 2.0 * bank_fj + context.switching_fj(each_write + width * log2(banks), 0.0),
        }
    }

    /// Whether its slots are billed as SRAM.
    pub fn is_sram(self, context: &Context) -> bool {
        context.has_sram && self.storage == Storage::Sram
    }

    fn array(self, context: &Context) -> Array {
        if self.is_sram(context) { self.sram(context) } else { self.flip_flops(context) }
    }

    /// The gate equivalents of its slots, with their ports.
    pub fn array_area(self, context: &Context) -> f64 {
        self.array(context).area
    }

    fn price(self, context: &Context) -> Price {
        let [width, slots, ports] = self.sizes();
        let (bits, is_sram, array) = (width * slots, self.is_sram(context), self.array(context));
        let pointers = (ports + 1.0) * counter(log2(slots)) + up_down_counter(log2(slots + 1.0));
        // The way round the slots is one more input of the and-or tree that picks the flit that leaves.
        let ways_round = if self.falls_through { ports } else { 0.0 };
        let (reserving, hidden_bits) = self.reserving();
        let control = pointers + ways_round * width * 2.0 * GATE + reserving;

        let edges = u16::from(self.cycles) + u16::from(!self.falls_through);
        // A slot is picked and enabled while the flit's bits are on their way.
        let joint = Joint::Overlapped { ahead: array.write_depth - array.data_depth };
        let write = Step::new(array.write_depth, 0);
        let write = Step { action: " write", pieces: edges, edges, joint, ..write };
        // With one way round, the count alone selects it, and has fanned out by then.
        let is_selected_ahead = ways_round == 1.0 && self.reserved_ahead.is_none();
        let ahead = if is_selected_ahead { fan_out(width) } else { 0.0 };
        let read = Step {
            action: " read",
            joint: Joint::Read { from_slots: array.read_depth.max(ahead) },
            ..Step::new(mux_depth(ways_round + 1.0, width) - ahead, 0)
        };
        let steps = (edges > 0).then_some(write).into_iter().chain([read]).collect();
        let carries = if self.is_bypassed { Carries::WaitingFlits } else { Carries::Events };
        let price = Price { steps, hidden_bits, carries, ..Price::of(array.area + control) }
            .spending(array.access_fj + context.switching_fj(control, 0.0))
            .count(Measure::BufferSlots, slots)
            .count(Measure::BufferBits, bits)
            .count(Measure::SramBits, if is_sram { bits } else { 0.0 });
        match self.placement {
            Placement::OnPath => price,
            Placement::Aside => Price { steps: SmallVec::new(), ..price },
            // Each slot also points to the next of its list.
            Placement::Pool => Price {
                area: price.area + log2(slots) * (slots * MUX2 + mux(slots)),
                hidden_bits: slots * log2(slots),
                steps: SmallVec::new(),
                ..price
            },
        }
    }

    /// The area and flip-flops that let packets fill a queue side by side. A mark on each written
    /// slot takes the place of the count, and each head brings the offset of its first slot.
    fn reserving(self) -> (f64, f64) {
        let Some(cycles) = self.reserved_ahead else { return (0.0, 0.0) };
        let ([_, slots, ports], cycles) = (self.sizes(), f64::from(cycles));
        let pointer = log2(slots);
        // A sum wraps by itself only at a power of two.
        let adder = FULL_ADDER + if self.depth.is_power_of_two() { 0.0 } else { FULL_ADDER };
        let target = pointer * (2.0 * adder + MUX2 + XOR + selector(ports));
        let marks = slots * (ports + 2.0) * GATE + 2.0 * mux(slots);
        (ports * target + marks, slots - log2(slots + 1.0) + ports * cycles * pointer)
    }

    /// The price of a buffer whose flits the model only counts, and so describes no registers for.
    pub(crate) fn price_as_store(self, context: &Context) -> Price {
        let [width, slots, _] = self.sizes();
        let price = Self { placement: Placement::Aside, ..self }.price(context);
        let pointers = 2.0 * log2(slots) + log2(slots + 1.0);
        price.with_flip_flops(pointers).count(Measure::StorageBits, width * slots)
    }

    /// Bills a buffer whose slots the model does not place, and so shows no registers of.
    pub fn describe_store<'a>(self, reader: &mut dyn Reader, name: impl Into<Name<'a>>) {
        reader.instance(name, Cell::new(&|context, _| self.price_as_store(context)), |_| ());
    }
}

/// Describes the multiplexer that reads a flit of `width` bits from among `slots` of each of `queues`.
pub fn describe_read_port<'a>(
    reader: &mut dyn Reader,
    name: impl Into<Name<'a>>,
    ReadPort { queues, slots, width }: ReadPort,
) {
    let (queues, width) = (f64::from(queues), f64::from(width));
    let price = |_: &_, _| {
        let depth = mux_depth(queues * f64::from(slots), width);
        Price::of(width * selector(queues) + decoder(queues)).on_path(Step::new(depth, 0))
    };
    reader.instance(name, Cell::new(&price), |_| ());
}

/// The multiplexer that reads a flit out of one of several queues.
#[derive(Debug, Clone, Copy)]
pub struct ReadPort {
    /// How many queues it serves.
    pub queues: u32,
    /// Among how many slots of each it selects.
    pub slots: u32,
    /// The bits of a flit.
    pub width: u32,
}
