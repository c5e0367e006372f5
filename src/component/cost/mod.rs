//! What a component states of its cost: area, logic depth and energy.

pub mod logic;
mod measure;
mod tally;
mod technology;

use smallvec::SmallVec;

use crate::base::flit::FlitFormat;
use logic::FLIP_FLOP;
pub use measure::Measure;
pub use tally::{Figure, Tally};
pub use technology::Technology;

/// What a cost formula may know of the whole network.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) technology: Technology,
    pub(crate) has_sram: bool,
    /// The width of each field of a flit.
    pub format: FlitFormat,
    pub(crate) routing: RouteLogic,
    /// How many terminals the network has.
    pub terminals: f64,
    /// Of any one switch.
    pub(crate) most_outputs: f64,
    /// Whether each class is kept to some virtual channels.
    pub(crate) has_class_channels: bool,
    /// The longest wire between two registers of any hop.
    pub(crate) hop_mm_per_cycle: f64,
}

/// The hardware that computes a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RouteLogic {
    /// An entry for each destination.
    Table,
    /// The destination's fields, each compared with the switch's own.
    Comparisons { fields: u32 },
    /// Some bits of the header, as they are.
    Tag,
}

/// What a cost formula may know of the instances inside its own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Contents {
    /// The logic depth through the arbiters: those of one rank side by side, and the ranks in series.
    pub depth: f64,
    /// Whether one of the arbiters compares ages.
    pub reads_age: bool,
    /// For a link: whether it leads to another switch.
    pub(crate) is_hop: bool,
}

/// What makes a cell switch, and so spend energy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// Each flit that passes.
    Flit,
    /// Each packet.
    Packet,
}

/// The cost of one instance, without its children and without the registers that it describes.
#[derive(Debug, Default)]
pub struct Price {
    pub(crate) counts: Tally,
    /// In gate equivalents.
    pub(crate) area: f64,
    /// The grid of wires that it needs, which may run above any of its switch's cells.
    pub(crate) wiring_mm2: f64,
    /// Flip-flops that a description leaves out, such as those that only tell the time.
    pub(crate) hidden_bits: f64,
    /// A measure that its whole area also counts towards.
    pub(crate) billed_as: Option<Measure>,
    /// Of an arbiter: what it adds to the depth of its parent, and in which rank.
    pub(crate) depth: f64,
    pub(crate) rank: u8,
    pub(crate) reads_age: bool,
    /// What it adds to a flit's path.
    pub(crate) steps: SmallVec<[Step; 2]>,
    /// What it adds to the loop that grants a flit its way.
    pub(crate) check_depth: f64,
    /// Its parent's, if it has none.
    pub(crate) event: Option<Event>,
    /// The energy of one event, if that is not simply all of its area switching.
    pub(crate) event_fj: Option<f64>,
    pub(crate) carries: Carries,
}

/// Which of a run's measured counts a cell's energy follows, besides its events.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Carries {
    #[default]
    Events,
    /// Each flit drives its link's wires too.
    Wires,
    /// Each bit on a link costs what the link's type says.
    Bits,
    /// The flits that bypass their buffers pass pipeline registers here.
    BypassingFlits,
    /// Those flits do not enter it.
    WaitingFlits,
}

impl Price {
    /// Logic of some gate equivalents, all of which switches for each event.
    pub fn of(area: f64) -> Self {
        Self { area, ..Self::default() }
    }

    /// Also counts it in one column of the bill.
    pub fn count(mut self, measure: Measure, count: f64) -> Self {
        self.counts[measure] = count;
        self
    }

    /// Puts it on a flit's path, from which the clock is estimated.
    pub fn on_path(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    /// Says what makes it switch, if that is not what makes its parent do so.
    pub fn switching_on(self, event: Event) -> Self {
        Self { event: Some(event), ..self }
    }

    /// Gives the energy of one event, if not all of its area switches.
    pub fn spending(self, femtojoules: f64) -> Self {
        Self { event_fj: Some(femtojoules), ..self }
    }

    /// Adds flip-flops that the description does not show.
    pub fn with_flip_flops(self, hidden_bits: f64) -> Self {
        Self { hidden_bits, ..self }
    }

    /// Its counts and area, with some flip-flops that are in no bank, and some bits that are.
    pub(crate) fn tally(
        &self,
        register_bits: f64,
        memory_bits: f64,
        technology: &Technology,
    ) -> Tally {
        let mut tally = self.counts;
        let gates = (self.area + register_bits * FLIP_FLOP).round();
        for measure in self.billed_as.into_iter().chain([Measure::Gates]) {
            tally[measure] = gates;
        }
        tally[Measure::StorageBits] += register_bits + memory_bits;
        let flip_flops = tally[Measure::StorageBits] - tally[Measure::SramBits];
        tally[Measure::AreaMm2] += technology.area_um2(gates, flip_flops) / 1e6;
        tally
    }
}

impl Context {
    /// The energy of some gates, and a length of wire, taking new values.
    pub fn switching_fj(&self, gates: f64, wire_mm: f64) -> f64 {
        let Technology { toggle_rate, gate_fj, wire_fj_per_mm, .. } = self.technology;
        toggle_rate * (gates * gate_fj + wire_mm * wire_fj_per_mm)
    }

    /// Arbitration logic, of which an event works one of `shares` equal parts.
    pub fn arbitration(&self, area: f64, shares: f64, event: Event) -> Price {
        let price = Price { billed_as: Some(Measure::ArbiterGates), ..Price::of(area) };
        price.switching_on(event).spending(self.switching_fj(area / shares, 0.0))
    }

    /// The length of a flit's wires that run past every input and every output.
    pub fn span_mm(&self, inputs: f64, outputs: f64, width: f64) -> f64 {
        (inputs + outputs) * width * self.technology.wire_pitch_um / 1e3
    }
}

/// What one component adds to a flit's path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// Follows the component's name, if it has several steps.
    pub action: &'static str,
    /// The logic depth.
    pub gates: f64,
    /// The length of wire.
    pub wire_mm: f64,
    /// It is cut into this many equal pieces.
    pub pieces: u16,
    /// How many of the pieces a clock edge follows.
    pub edges: u16,
    /// The depth of a loop through it, which must close in one cycle however it is cut.
    pub feedback: Option<f64>,
    /// How it joins the steps round it.
    pub joint: Joint,
}

/// How a [`Step`] joins those round it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Joint {
    /// It follows the step before it.
    InLine,
    /// A flit that has waited in a queue starts here.
    Read {
        /// The depth from the clock edge until the slot has been read.
        from_slots: f64,
    },
    /// It follows the step before it, but starts without waiting for it.
    Overlapped {
        /// How many of its gates work beside the steps before it.
        ahead: f64,
    },
    /// It works at the same time as the rest of its stage.
    Beside,
    /// It is inside the loop of the step that follows.
    Filter,
}

impl Step {
    /// Logic of some depth, pipelined over some cycles. With 0 it is chained into the next step.
    pub fn new(gates: f64, cycles: u8) -> Self {
        let edges = u16::from(cycles);
        let (pieces, joint) = (edges.max(1), Joint::InLine);
        Self { action: "", gates, wire_mm: 0.0, pieces, edges, feedback: None, joint }
    }

    /// The same for arbitration, whose priorities must have moved before the next cycle's requests.
    pub fn arbitrating(gates: f64, cycles: u8) -> Self {
        Self { feedback: Some(gates + logic::MUX2_DEPTH), ..Self::new(gates, cycles) }
    }
}
