//! The one place that gives each cell its counts, area, depth and energy.

mod allocators;
mod arbiters;
mod buffers;
mod cascades;
mod computing;
mod control;
mod data_path;
mod schedulers;
mod supervision;

use smallvec::SmallVec;

pub use supervision::ControllerShape;

use super::logic::FLIP_FLOP;
use super::stages::Step;
use super::tally::Tally;
use crate::base::flit::FlitFormat;
use crate::component::describe::Cell;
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
    /// Whether each class is kept to some channels.
    pub has_class_channels: bool,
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
    pub seat: Seat,
    /// For a link: whether it leads to another switch.
    pub is_hop: bool,
}

/// Where an arbiter is: the cell that it is in, and the side of that which it serves.
#[derive(Debug, Clone, Copy, Default)]
pub enum Seat {
    #[default]
    Alone,
    Input(Cell),
    /// Among the outputs that are offered to an input.
    Accept(Cell),
    Output(Cell),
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
    /// Flip-flops that a description leaves out, such as those that only tell the time.
    pub hidden_bits: f64,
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

    /// Its counts and area, with some flip-flops that are in no bank.
    pub fn tally(&self, register_bits: f64, technology: &Technology) -> Tally {
        let mut tally = self.counts;
        let gates = (self.area + register_bits * FLIP_FLOP).round();
        for measure in self.billed_as.into_iter().chain([Measure::Gates]) {
            tally[measure] = gates;
        }
        tally[Measure::AreaMm2] = gates * technology.gate_um2 / 1e6;
        tally[Measure::StorageBits] += register_bits;
        tally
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

    /// Logic that decides who goes, of which an event works one of `shares` equal parts.
    fn decision(&self, area: f64, shares: f64, event: Event) -> Price {
        Price {
            billed_as: Some(Measure::ArbiterGates),
            event: Some(event),
            event_fj: Some(self.switching_fj(area / shares, 0.0)),
            ..Price::of(area)
        }
    }

    pub fn price(&self, cell: Cell, contents: Contents) -> Price {
        match cell {
            Cell::Group => Price::default(),
            Cell::Switch { .. } => Price::default().count(Measure::Switches, 1.0),

            Cell::Fifo(shape) if shape.is_pool => self.pool(shape),
            Cell::Fifo(shape) => self.fifo(shape),
            Cell::Store(shape) => self.store(shape),
            Cell::ReadPort { queues, slots, width } => buffers::read_port(queues, slots, width),
            Cell::Bypass { queues, width, cycles } => {
                self.bypass(queues.into(), width.into(), cycles.into())
            }
            Cell::Steering { queues, depth } => self.steering(queues as f64, depth),
            Cell::Gate => self.gate(),

            Cell::Interface { channels } => self.interface(channels.into()),
            Cell::SendQueue { channels } => self.send_queue(channels.into()),
            Cell::LaneControl { outputs, channels } => self.lane(outputs as f64, channels.into()),
            Cell::Ages { queues } => self.ages(queues as f64),
            Cell::RouteLookup { outputs, cycles } => self.route_lookup(outputs as f64, cycles),
            Cell::Selector { outputs, channels } => self.selector(outputs as f64, channels.into()),
            Cell::Weigher { outputs, flits } => self.weigher(outputs as f64, flits.into()),
            Cell::CreditCounter { credits } => control::credit_counter(credits),
            Cell::Counter { limit } => control::slot_counter(limit),

            Cell::Lfsr => Price { event: Some(Event::Packet), ..Price::of(arbiters::LFSR_STEP) },
            Cell::Arbiter { kind, requesters } => self.arbiter(kind, requesters, contents.seat),
            Cell::Allocator(shape) => self.allocator(shape, contents),
            Cell::Precedence { size, tier_bits, holds } => self.precedence(size, tier_bits, holds),
            Cell::Scheduler { inputs, outputs, picks, cycles } => {
                self.scheduler([inputs, outputs, picks].map(|it| it as f64), cycles, contents)
            }
            Cell::BusScheduler { inputs, outputs, buses, cycles } => {
                self.bus_scheduler([inputs, outputs, buses].map(|it| it as f64), cycles, contents)
            }
            Cell::Deflector { inputs, hops, outputs, cycles } => {
                self.deflector([inputs, hops, outputs].map(|it| it as f64), cycles)
            }

            Cell::Copier { outputs, pointer_bits } => {
                self.copier(outputs as f64, pointer_bits.into())
            }
            Cell::Combiner { inputs, slots } => self.matcher(inputs as f64, slots.into()),
            Cell::Splitter { inputs, entries } => self.matcher(inputs as f64, entries.into()),
            Cell::Reducer { inputs } => self.reducer(inputs as f64),

            Cell::InputLatch { cycles, .. } => Price::default().on_path(Step::new(0.0, cycles)),
            Cell::Crossbar { inputs, outputs, width, cycles } => {
                self.crossbar(inputs as f64, outputs as f64, width.into(), cycles)
            }
            Cell::Bus { inputs, outputs, buses, width, cycles } => {
                self.bus([inputs, outputs, buses].map(|it| it as f64), width.into(), cycles)
            }
            Cell::Cascade(shape) => cascades::cascade(shape),
            Cell::CascadeLine(shape) => cascades::line(shape),
            Cell::Turns { lines } => cascades::turns(lines as f64),
            Cell::Serializer { width, beats } => data_path::serializer(width.into(), beats.into()),
            Cell::Link { cycles, .. } => self.link(cycles, contents.is_hop),
        }
    }
}
