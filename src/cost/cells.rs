//! The one place that gives each cell its counts, area, depth and energy.

use smallvec::{SmallVec, smallvec};

use super::arbiters;
use super::logic::*;
use super::stages::Step;
use super::tally::Tally;
use crate::base::flit::FlitFormat;
use crate::component::allocator::AllocatorKind;
use crate::component::describe::Cell;
use crate::component::fifo::{FifoShape, Storage};
use crate::netlist::cost::{Measure, Technology};
use crate::routing::RouteLogic;

/// What the formulas need to know of the whole network.
#[derive(Debug, Clone)]
pub struct Context {
    pub technology: Technology,
    pub has_sram: bool,
    pub format: FlitFormat,
    pub routing: RouteLogic,
    pub terminals: f64,
    /// The longest wire between two registers of any hop.
    pub hop_mm_per_cycle: f64,
}

/// What the description put inside and round an instance.
#[derive(Debug, Clone, Copy, Default)]
pub struct Contents {
    /// The depth through its children: those of one name side by side, and the names in a row.
    pub depth: f64,
    /// Whether a child compares ages.
    pub reads_age: bool,
    /// For an arbiter: the instance that it is in, and whether it serves an output of that.
    pub parent: Option<(Cell, bool)>,
    /// For a link: whether it leads to another switch.
    pub is_hop: bool,
}

/// What makes a cell switch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Flit,
    Packet,
}

/// One instance, less its children and its plain registers.
#[derive(Debug, Default)]
pub struct Price {
    pub counts: Tally,
    pub area: f64,
    /// Flip-flops that only tell the time, which a description leaves out.
    pub timing_bits: f64,
    /// A measure that its whole area also counts towards.
    pub billed_as: Option<Measure>,
    /// What it adds to the depth of its parent.
    pub depth: f64,
    /// What it adds to a flit's path.
    pub steps: SmallVec<[Step; 2]>,
    /// What it adds to the loop that grants a flit its way.
    pub check_depth: f64,
    /// Its parent's, if it has none.
    pub event: Option<Event>,
    /// The energy of one event, if that is not simply all of its area switching.
    pub event_fj: Option<f64>,
}

impl Price {
    fn of(area: f64) -> Self {
        Self { area, ..Self::default() }
    }

    fn count(mut self, measure: Measure, count: f64) -> Self {
        self.counts[measure] = count;
        self
    }

    fn on_path(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

impl Context {
    /// The energy of some logic, and a length of wire, taking new values.
    pub fn switching_fj(&self, gates: f64, wire_mm: f64) -> f64 {
        let Technology { toggle_rate, gate_fj, wire_fj_per_mm, .. } = self.technology;
        toggle_rate * (gates * gate_fj + wire_mm * wire_fj_per_mm)
    }

    pub fn price(&self, cell: Cell, contents: Contents) -> Price {
        match cell {
            Cell::Group => Price::default(),
            Cell::Interface { channels } => self.interface(channels.into()),
            Cell::Switch { .. } => Price::default().count(Measure::Switches, 1.0),
            Cell::InputLatch { cycles, .. } => Price::default().on_path(Step::new(0.0, cycles)),
            Cell::Fifo(shape) => self.fifo(shape),
            Cell::Store(shape) => {
                let bits = f64::from(shape.width) * f64::from(shape.depth);
                Price { steps: SmallVec::new(), ..self.fifo(shape) }
                    .count(Measure::StorageBits, bits)
            }
            Cell::Lfsr => Price::of(arbiters::LFSR_TAPS * XOR),
            Cell::Bypass { width } => Price::of(f64::from(width) * MUX2),
            Cell::Gate => Price::of(comparator(self.format.length.into())),
            Cell::Counter { limit } => Price::of(up_down_counter(log2(f64::from(limit) + 1.0))),
            Cell::Steering { queues } => {
                let queues = queues as f64;
                Price::of(decoder(queues) + selector(queues))
                    .on_path(Step::new(decoder_depth(queues), 0))
            }
            Cell::Precedence { requests, outputs, tier_bits } => {
                let (requests, bits) = (requests as f64, f64::from(tier_bits));
                let area = bits * requests * (2.0 + outputs as f64) * 2.0 * GATE;
                Price { billed_as: Some(Measure::ArbiterGates), ..Price::of(area) }
                    .on_path(Step::new(bits * (2.0 + log2(requests)), 0))
            }
            Cell::Scheduler { inputs, outputs, picks, cycles } => {
                let (inputs, picks) = (inputs as f64, picks as f64);
                let area = outputs as f64 * (2.0 * GATE * inputs + picks * first_of(inputs));
                let depth = picks * contents.depth.max(first_of_depth(inputs));
                Price { billed_as: Some(Measure::ArbiterGates), ..Price::of(area) }.on_path(Step {
                    feedback: Some(depth + MUX2_DEPTH),
                    ..Step::new(depth, cycles)
                })
            }
            Cell::Deflector { inputs, outputs, cycles } => {
                let (inputs, outputs) = (inputs as f64, outputs as f64);
                let key = f64::from(self.format.stamp + self.format.source);
                let area = inputs * (inputs - 1.0) / 2.0 * comparator(key)
                    + inputs * (first_of(outputs) + outputs * selector(inputs));
                let depth = carry_depth(key) + inputs * first_of_depth(outputs);
                Price { billed_as: Some(Measure::ArbiterGates), ..Price::of(area) }
                    .on_path(Step::new(depth, cycles))
            }
            Cell::Bus { inputs, outputs, width, cycles } => {
                let (inputs, outputs, width) = (inputs as f64, outputs as f64, f64::from(width));
                let wire_mm = (inputs + outputs) * width * self.technology.wire_pitch_um / 1e3;
                let depth = 1.0 + log2(inputs) + fan_out(outputs);
                let step =
                    Step { wire_mm, pieces: cycles.max(1), edges: cycles, ..Step::new(depth, 0) };
                Price::of(width * (selector(inputs) + GATE * outputs))
                    .count(Measure::Crosspoints, inputs + outputs)
                    .on_path(step)
            }
            Cell::ReadPort { queues, slots, width } => {
                let (queues, width) = (f64::from(queues), f64::from(width));
                let depth = mux_depth(queues * f64::from(slots), width);
                Price::of(width * selector(queues) + decoder(queues)).on_path(Step::new(depth, 0))
            }
            Cell::LaneControl { outputs, channels } => {
                let (outputs, channels) = (outputs as f64, f64::from(channels));
                let held = (1.0 + log2(outputs) + log2(channels)) * (MUX2 + GATE);
                let bids = 2.0 * GATE * outputs * channels + decoder(outputs) + encoder(outputs);
                let has_credit =
                    outputs * selector(channels) + decoder(channels) + encoder(channels);
                // It picks its channel's credit before the grant, and names that channel after.
                let picks = 2.0 + log2(channels) + log2(outputs) + decoder_depth(channels);
                let check_depth = if channels > 1.0 { picks } else { 0.0 };
                Price { check_depth, ..Price::of(held + bids + has_credit) }
            }
            Cell::Ages { queues } => {
                let bits = f64::from(self.format.stamp);
                let area = counter(bits) + queues as f64 * bits * FULL_ADDER;
                Price { timing_bits: bits, ..Price::of(area) }
            }
            Cell::RouteLookup { outputs, cycles } => self.route_lookup(outputs as f64, cycles),
            Cell::CreditCounter { credits } => {
                let bits = log2(f64::from(credits) + 1.0);
                // The test for zero comes before the grant, and the choice of the new count after.
                Price { check_depth: log2(bits) + MUX2_DEPTH, ..Price::of(up_down_counter(bits)) }
            }
            Cell::Arbiter { kind, requesters } => {
                let (area, depth) = arbiters::logic_in(contents.parent, kind, requesters);
                Price { depth, billed_as: Some(Measure::ArbiterGates), ..Price::of(area) }
                    .count(Measure::Arbiters, 1.0)
            }
            Cell::Allocator { kind, inputs, choices, outputs, cycles, per_packet, .. } => {
                let size = [inputs, choices, outputs].map(|count| count as f64);
                self.allocator((kind, per_packet), size, cycles, contents)
            }
            Cell::Crossbar { inputs, outputs, width, cycles } => {
                self.crossbar(inputs as f64, outputs as f64, width.into(), cycles)
            }
            // Each bit loads or shifts at the near end, and only shifts at the far one.
            Cell::Serializer { width, beats } => {
                Price::of(f64::from(width) * MUX2 + 2.0 * counter(log2(beats.into())))
            }
            Cell::Link { cycles, .. } => {
                let reach = if contents.is_hop { self.hop_mm_per_cycle } else { 0.0 };
                let wire_mm = reach * f64::from(cycles);
                // Its last edge is the receiver's.
                let step = Step { wire_mm, pieces: cycles, edges: cycles - 1, ..Step::new(0.0, 0) };
                Price::default().on_path(step)
            }
        }
    }

    /// Takes its channels in turn, and stamps each packet with the cycle of its head.
    fn interface(&self, channels: f64) -> Price {
        let stamp = f64::from(self.format.stamp);
        let turns = if channels > 1.0 { arbiters::logic("round-robin", channels).0 } else { 0.0 };
        // The held channel or the next one, with its credit checked, spent and refunded.
        let steering =
            channels * (MUX2 + 2.0 * GATE) + 2.0 * decoder(channels) + selector(channels);
        let area = turns + steering + MUX2 + GATE + counter(stamp) + stamp * MUX2;
        Price { timing_bits: 2.0 * stamp, ..Price::of(area) }
    }

    fn fifo(&self, FifoShape { width, depth, cycles, storage, .. }: FifoShape) -> Price {
        let (width, slots, technology) = (f64::from(width), f64::from(depth), &self.technology);
        let (bits, storage) =
            (width * slots, if self.has_sram { storage } else { Storage::FlipFlops });
        let pointers = 2.0 * counter(log2(slots)) + up_down_counter(log2(slots + 1.0));
        let (array, read_depth, access_fj, sram_bits) = match storage {
            Storage::FlipFlops => {
                let read = width * mux(slots);
                // The header at the front is read apart from the flit that leaves.
                let front = f64::from(self.format.header()) * mux(slots);
                // A write drives every slot's input, and changes one slot.
                let write = bits * GATE + width * (FLIP_FLOP + MUX2);
                let area = bits * (FLIP_FLOP + MUX2) + decoder(slots) + read + front;
                (area, mux_depth(slots, width), self.switching_fj(write + read, 0.0), 0.0)
            }
            Storage::Sram => {
                let area = bits * technology.sram_bit_gates
                    + width * technology.sram_column_gates
                    + slots * technology.sram_row_gates;
                let depth = decoder_depth(slots) + fan_out(width) + technology.sram_depth;
                let access = width * technology.sram_column_fj + bits * technology.sram_bit_fj;
                (area, depth + fan_out(slots), 2.0 * access, bits)
            }
        };
        let (write_depth, edges) = (decoder_depth(slots) + fan_out(bits), u16::from(cycles) + 1);
        Price {
            steps: smallvec![
                Step { action: " write", pieces: edges, edges, ..Step::new(write_depth, 0) },
                Step { action: " read", ..Step::new(read_depth, 0) },
            ],
            event_fj: Some(access_fj + self.switching_fj(pointers, 0.0)),
            ..Price::of(array + pointers)
        }
        .count(Measure::BufferSlots, slots)
        .count(Measure::BufferBits, bits)
        .count(Measure::SramBits, sram_bits)
    }

    fn route_lookup(&self, outputs: f64, cycles: u8) -> Price {
        let address = f64::from(self.format.destination);
        let (table_bits, area, depth) = match self.routing {
            // A table is constant, so it is gates and not storage.
            RouteLogic::Table => {
                let bits = self.terminals * log2(outputs);
                (bits, bits * GATE / 2.0, decoder_depth(self.terminals) + address)
            }
            // Tests each field for "less" and "greater" against a constant.
            RouteLogic::Comparisons { fields } => {
                let fields = f64::from(fields);
                let area = 2.0 * GATE * address + first_of(fields + 1.0) + encoder(outputs);
                let depth = 1.0 + log2(address / fields) + first_of_depth(fields) + log2(outputs);
                (0.0, area, depth)
            }
        };
        let billed_as = Some(Measure::RoutingGates);
        Price { billed_as, event: Some(Event::Packet), ..Price::of(area) }
            .count(Measure::RoutingTableBits, table_bits)
            .on_path(Step::new(depth, cycles))
    }

    /// What steers requests to its arbiters and grants back.
    fn allocator(
        &self,
        (kind, per_packet): (AllocatorKind, bool),
        size: [f64; 3],
        cycles: u8,
        contents: Contents,
    ) -> Price {
        let [inputs, choices, outputs] = size;
        // An output channel is only one of a head's choices, but any queue may ask for any port.
        let (ways, event) = if per_packet { (1.0, Event::Packet) } else { (choices, Event::Flit) };
        let age = if contents.reads_age { f64::from(self.format.stamp) } else { 0.0 };
        // An age is a subtraction away from its stamp.
        let (ages, age_depth) = match kind {
            _ if age == 0.0 => (0.0, 0.0),
            AllocatorKind::SeparableInputFirst => (age * selector(ways), carry_depth(age)),
            // For each output, an input finds its oldest choice by one comparison after another.
            _ => {
                let chain = (ways - 1.0) * (carry_depth(age) + mux_depth(2.0, age));
                (outputs * (ways - 1.0) * (comparator(age) + age * MUX2), carry_depth(age) + chain)
            }
        };
        let requests = if choices > 1.0 { outputs * ways * 2.0 * GATE } else { 0.0 };
        let grants = outputs * 2.0 * GATE + encoder(choices);
        // An output learns that it is taken, and the channel and tail mark of the flit that took it.
        let marks = if per_packet { 0.0 } else { GATE + 2.0 * GATE * (1.0 + log2(choices)) };
        let each_input = requests + grants + outputs * marks + ages;
        let steering = 2.0 * log2(outputs) + log2(ways);
        let depth = contents.depth + steering + age_depth;
        Price {
            billed_as: Some(Measure::ArbiterGates),
            event: Some(event),
            event_fj: Some(self.switching_fj(each_input, 0.0)),
            ..Price::of(inputs * each_input)
        }
        // The priorities must have moved before the next cycle's requests.
        .on_path(Step { feedback: Some(depth + MUX2_DEPTH), ..Step::new(depth, cycles) })
    }

    fn crossbar(&self, inputs: f64, outputs: f64, width: f64, cycles: u8) -> Price {
        let each_output = width * selector(inputs) + encoder(inputs) + decoder(inputs);
        // A flit runs along its input's wires past every output, then along its output's.
        let wire_mm = (inputs + outputs) * width * self.technology.wire_pitch_um / 1e3;
        let depth = fan_out(outputs) + 1.0 + log2(inputs);
        Price {
            event_fj: Some(self.switching_fj(each_output, width * wire_mm)),
            ..Price::of(outputs * each_output)
        }
        .count(Measure::Crosspoints, inputs * outputs)
        .on_path(Step { wire_mm, ..Step::new(depth, cycles) })
    }
}
