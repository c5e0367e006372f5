//! Allocators: each matches inputs to outputs, at most one of either to the other.
//! RTL: `flitwise_allocator`.
//!
//! An input asks through one of its *choices*. At a switch allocator a choice is one of the port's
//! virtual channels, and at a VC allocator it is one of the output VCs that a head could take.
//!
//! A new allocator is one file and one line in [`KINDS`].

mod iterative;
mod maximum;
mod pairs;
mod ranks;
mod separable;
#[cfg(test)]
mod tests;
mod wavefront;

use std::fmt::Debug;

use pairs::Pairs;

use super::arbiter::{ArbiterKind, Entry, ROUND_ROBIN, Scratch};
use super::describe::{Reader, Value};
use super::priority_mask::Masking;
use crate::base::{Port, Vc, bits_for};

/// The first is the default.
pub const KINDS: [AllocatorKind; 8] = [
    separable::INPUT_FIRST,
    separable::OUTPUT_FIRST,
    iterative::ISLIP,
    iterative::PIM,
    wavefront::WAVEFRONT,
    wavefront::STEPPING,
    maximum::MAXIMUM,
    maximum::STEPPING,
];

/// Matches inputs to outputs. Any type that is `Clone` can be one.
pub trait Allocator: Debug + Send + Sync + dyn_clone::DynClone {
    /// Cuts [`Matching::requests`], of which there is at least one, down to the grants: at most one
    /// for each input and one for each output.
    fn allocate(&self, matching: &mut Matching);

    /// The clock edge of a cycle in which it made grants.
    fn commit(&mut self, matching: &Matching);

    /// What it costs beyond the wires that carry requests and grants, and beyond the registers and
    /// arbiters that it describes. `age_bits` is 0 unless one of those arbiters reads ages.
    fn cost(&self, age_bits: f64) -> AllocatorCost;

    /// Gives the registers and arbiters that belong to one input to the bill and the waveforms.
    fn describe_input(&self, _reader: &mut dyn Reader, _input: usize) {}

    /// Gives its other registers and arbiters.
    fn describe(&self, _reader: &mut dyn Reader) {}

    /// Those of a head's choices that it needs to see. `first` is the request for choice 0, and
    /// each later choice is for the next output. An allocator that can tell which one it will
    /// pick, as most can if the head has no rivals, spares the requests for the rest.
    fn shortlist(&self, _first: Request, choices: u64, _has_rivals: bool) -> u64 {
        choices
    }
}

dyn_clone::clone_trait_object!(Allocator);

/// The cost of an allocator's own logic.
#[derive(Debug, Clone, Copy, Default)]
pub struct AllocatorCost {
    /// In gate equivalents.
    pub area: f64,
    /// The gates that a signal passes, beyond those of the arbiters.
    pub depth: f64,
}

/// One kind of allocator, as a netlist names it.
#[derive(Debug, Clone, Copy)]
pub struct AllocatorKind {
    pub(crate) name: &'static str,
    /// Its arbiters take their seeds from `seed` upwards.
    pub(crate) build: fn(design: &AllocatorDesign, size: Size, seed: u32) -> Box<dyn Allocator>,
    pub(crate) family: Family,
    /// Whether its arbiters are random by definition.
    pub(crate) is_random: bool,
    /// Whether `flitwise_allocator` has a branch for it.
    pub(crate) has_rtl: bool,
}

/// Decides which of an allocator's keys mean something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Separable,
    Iterative,
    Wavefront,
    Other,
    /// From outside the crate.
    Defined,
}

impl AllocatorKind {
    /// A rank of arbiters at the inputs, and then one at the outputs.
    pub const INPUT_FIRST: Self = separable::INPUT_FIRST;
    /// A rank of arbiters at the outputs, and then one at the inputs.
    pub const OUTPUT_FIRST: Self = separable::OUTPUT_FIRST;

    /// Whether a lone request is sure to be granted, with no state but the grant's to commit.
    pub(crate) fn grants_a_lone_request(&self) -> bool {
        self.family != Family::Defined && !self.is_random
    }

    /// Whether the same holds for any requests that share no input and no output.
    pub(crate) fn grants_unopposed_requests(&self) -> bool {
        self.grants_a_lone_request() && matches!(self.family, Family::Separable | Family::Iterative)
    }

    /// Whether it is two ranks of arbiters, and nothing more.
    pub fn is_separable(&self) -> bool {
        self.family == Family::Separable
    }
}

/// An allocator as a netlist gives it.
#[derive(Debug, Clone, Copy)]
pub struct AllocatorDesign {
    /// Its algorithm.
    pub kind: AllocatorKind,
    /// The kind of its arbiters.
    pub arbiter: ArbiterKind,
    /// How often an iterative one adds to its matching.
    pub iterations: u8,
    /// The clock edges from a request until its grant takes effect.
    pub cycles: u8,
    /// Whether its inputs' arbiters are over all outputs, and not over the choices.
    pub spans_outputs: bool,
    /// Where requests of a higher priority go first.
    pub masking: Masking,
    /// The bits of the priorities that reach it.
    pub(crate) priority_bits: u32,
    /// Whether a grant is for a whole packet, and not for one flit.
    pub per_packet: bool,
}

impl AllocatorDesign {
    /// Whether its requests need their ages. An allocator from outside the crate always gets them.
    pub(crate) fn reads_age(&self) -> bool {
        self.arbiter.reads_age() || self.kind.family == Family::Defined
    }

    /// With round-robin arbiters and one iteration, in no time.
    pub(crate) fn new(kind: AllocatorKind) -> Self {
        Self {
            kind,
            arbiter: ROUND_ROBIN,
            iterations: 1,
            cycles: 0,
            spans_outputs: false,
            masking: Masking::Before,
            priority_bits: 0,
            per_packet: false,
        }
    }
}

/// The size of an allocator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// How many inputs it has.
    pub inputs: u32,
    /// How many choices each input has.
    pub choices: u32,
    /// How many outputs it has.
    pub outputs: u32,
    /// Whether two choices of one input can want the same output.
    pub overlapping: bool,
}

impl Size {
    /// For inputs that each ask for one output.
    pub fn of_ports(inputs: usize, outputs: usize) -> Self {
        Self { inputs: inputs as u32, choices: 1, outputs: outputs as u32, overlapping: false }
    }
}

/// One input's request for one output; after allocation, a grant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Request {
    /// The allocator's input.
    pub input: u16,
    /// Which of that input's choices asks.
    pub choice: u16,
    /// The allocator's output.
    pub output: u16,
    /// The switch's output port that is behind `output`.
    pub port: Port,
    /// The queue that is behind `input` and `choice`.
    pub queue: u32,
    /// The cycles since its packet entered the network, if the allocator's arbiters read ages.
    pub age: u32,
    /// A higher one goes first, if the design leaves priorities to the allocator.
    pub priority: u16,
    /// Whether it is made for a head that has no output VC yet.
    pub is_speculative: bool,
    /// The output VC that the packet of any other holds.
    pub vc: Vc,
}

impl Request {
    /// The request of an input that has one queue, for an output that has one port.
    #[inline]
    pub fn new(input: usize, output: Port) -> Self {
        Self { input: input as u16, output, port: output, queue: input as u32, ..Self::default() }
    }
}

/// An allocator's wires in one cycle: first the requests, then the grants.
#[derive(Debug, Clone, Default)]
pub struct Matching {
    /// The requests, which allocation cuts down to the grants.
    pub requests: Vec<Request>,
    /// While heads each request several choices at once: a mask of them for each request.
    pub(crate) choices: Vec<u64>,
    /// Whether it is known that no two requests are of one input, and that none are for one output.
    pub(crate) inputs_differ: bool,
    pub(crate) outputs_differ: bool,
    /// Whether the requests' priorities can differ.
    pub(crate) has_priorities: bool,
    /// The grants whose packets keep their outputs, or give them up, at the clock edge.
    pub(crate) holds: Vec<(Request, bool)>,
    pub(crate) scratch: Scratch,
    pairs: Pairs,
    /// How many grants, the last ones, come from an iterative allocator's later iterations.
    late: u16,
    /// The outputs' arbiters that PIM's first iteration has drawn from, with their winners.
    drawn: Vec<Entry>,
}

impl Matching {
    #[inline]
    pub(crate) fn begin(&mut self) {
        self.requests.clear();
        self.holds.clear();
        (self.has_priorities, self.late) = (false, 0);
    }

    /// Requests any one of some choices. `first` is for choice 0, and each later choice is for the
    /// next output. It stands for all of them until [`allocate_any`](crate::kit::AllocationUnit::allocate_any).
    #[inline]
    pub fn request_any(&mut self, first: Request, choices: u64) {
        if choices != 0 {
            self.requests.push(first);
            self.choices.push(choices);
        }
    }

    /// A bit for each number, modulo 64, that several requests have.
    #[inline]
    pub(crate) fn shared(&self, number: impl Fn(&Request) -> u16) -> u64 {
        let bits = self.requests.iter().map(|request| 1 << (number(request) % 64));
        bits.fold((0, 0), |(once, again), bit| (once | bit, again | once & bit)).1
    }

    /// The requests that are left after allocation.
    #[inline]
    pub fn grants(&self) -> &[Request] {
        &self.requests
    }

    /// Describes the output that each of some inputs is granted.
    pub fn describe_grants(&self, reader: &mut dyn Reader, inputs: usize, outputs: usize) {
        for input in 0..inputs {
            reader.output(("grant", input), 1 + bits_for(outputs), || {
                let grant = self.requests.iter().find(|it| usize::from(it.input) == input);
                grant.map_or(Value::Idle, |it| Value::Target(it.port, 0))
            });
        }
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    #[inline]
    pub(crate) fn keep_best(&mut self, groups: u32, score: impl Fn(Request) -> (usize, u16)) {
        self.scratch.keep_best(&mut self.requests, groups as usize, score);
    }
}
