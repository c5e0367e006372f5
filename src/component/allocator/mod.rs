//! Allocators: each matches inputs to outputs, at most one of either to the other.
//!
//! An input asks through one of its *choices*: at a switch allocator a choice is one of the port's
//! virtual channels, and at a channel allocator it is one of the channels that a head could take.

mod compact;
mod general;
mod iterative;
mod maximum;
mod pairs;
mod separable;
#[cfg(test)]
mod tests;
mod wavefront;

use std::fmt::Debug;

pub use compact::Compact;
use compact::Leaders;
pub use general::Allocator;
use pairs::Pairs;

use super::arbiter::{ArbiterKind, Contest, Entry, ROUND_ROBIN};
use super::describe::{Reader, Value};
use super::precedence::Sifting;
use crate::base::capacity::Capacity;
use crate::base::{Port, bits_for};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AllocatorKind {
    SeparableInputFirst,
    SeparableOutputFirst,
    Islip,
    Pim,
    Wavefront,
    SteppingWavefront,
    Maximum,
    SteppingMaximum,
}

impl AllocatorKind {
    pub const NAMED: [(&str, Self); 8] = [
        ("separable-input-first", Self::SeparableInputFirst),
        ("separable-output-first", Self::SeparableOutputFirst),
        ("islip", Self::Islip),
        ("pim", Self::Pim),
        ("wavefront", Self::Wavefront),
        ("stepping-wavefront", Self::SteppingWavefront),
        ("maximum", Self::Maximum),
        ("stepping-maximum", Self::SteppingMaximum),
    ];

    #[inline(always)]
    pub fn is_separable(self) -> bool {
        matches!(self, Self::SeparableInputFirst | Self::SeparableOutputFirst)
    }

    pub fn iterates(self) -> bool {
        matches!(self, Self::Islip | Self::Pim)
    }

    pub fn is_wavefront(self) -> bool {
        matches!(self, Self::Wavefront | Self::SteppingWavefront)
    }
}

/// An allocator as a netlist gives it.
#[derive(Debug, Clone, Copy)]
pub struct AllocatorDesign {
    pub kind: AllocatorKind,
    pub arbiter: ArbiterKind,
    pub iterations: u8,
    pub cycles: u8,
    /// Whether its inputs' arbiters are over all outputs, and not over the choices.
    pub spans_outputs: bool,
    pub precedence: Sifting,
    /// The bits of the tiers that reach it.
    pub tier_bits: u32,
}

impl AllocatorDesign {
    /// With round-robin arbiters and one iteration, in no time.
    pub fn new(kind: AllocatorKind) -> Self {
        Self {
            kind,
            arbiter: ROUND_ROBIN,
            iterations: 1,
            cycles: 0,
            spans_outputs: false,
            precedence: Sifting::Before,
            tier_bits: 0,
        }
    }

    /// How often its logic is laid out: for each iteration, or for each wave that can add a pair.
    fn rounds(&self, size: Size) -> u16 {
        let pairs = size.inputs.min(size.outputs) as u16;
        match self.precedence {
            Sifting::InWaves if self.arbiter.reads_age => pairs,
            Sifting::InWaves => pairs.min(1 << self.tier_bits),
            _ => self.iterations.into(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub inputs: usize,
    pub choices: usize,
    pub outputs: usize,
    /// Whether two choices of one input can want the same output.
    pub overlapping: bool,
}

impl Size {
    /// For inputs that each ask for one output.
    pub fn of_ports((inputs, outputs): (usize, usize)) -> Self {
        Self { inputs, choices: 1, outputs, overlapping: false }
    }
}

/// All that sizes one allocator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AllocatorShape {
    pub kind: AllocatorKind,
    pub size: Size,
    /// Or, in a wavefront, the waves.
    pub iterations: u16,
    /// The bits by which each wave picks its requests, less those of an age.
    pub wave_bits: Option<u32>,
    /// None if it works beside the next allocator, in that one's cycle.
    pub cycles: Option<u8>,
    /// Whether a grant is for a whole packet, and not for one flit.
    pub per_packet: bool,
}

/// One input's request for one output; after allocation, a grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub input: u16,
    pub choice: u16,
    pub output: u16,
    /// The switch's output that is behind `output`.
    pub port: Port,
    /// The queue that is behind `input` and `choice`.
    pub queue: u32,
}

/// An allocator's wires in one cycle: first the requests, then the grants.
#[derive(Debug, Default)]
pub struct Matching {
    pub requests: Vec<Request>,
    contest: Contest,
    leaders: Leaders,
    pairs: Pairs,
    /// The arbiters that an iterative allocator moves at the clock edge, with their winners.
    moves: Vec<Entry>,
}

impl Matching {
    #[inline(always)]
    pub fn begin(&mut self) {
        self.requests.clear();
    }

    #[inline(always)]
    pub fn grants(&self) -> &[Request] {
        &self.requests
    }

    /// The output that each of some inputs is granted.
    pub fn describe_grants(&self, reader: &mut dyn Reader, inputs: usize, outputs: usize) {
        for input in 0..inputs {
            reader.output(("grant", input), 1 + bits_for(outputs), || {
                let grant = self.requests.iter().find(|it| usize::from(it.input) == input);
                grant.map_or(Value::Idle, |it| Value::Lane(it.port, 0))
            });
        }
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    pub fn keep_best(&mut self, groups: usize, score: impl Fn(Request) -> (usize, u16)) {
        self.contest.keep_best(&mut self.requests, groups, score);
    }

    /// The same where a group is an input's requests for one output.
    pub fn keep_best_of_each_pair(&mut self, score: impl Fn(Request) -> u16) {
        self.requests.sort_unstable_by_key(|&it| (it.input, it.output, !score(it), it.choice));
        let pair = |it: &Request| (it.input, it.output);
        self.requests
            .dedup_by(|next, kept| pair(next) == pair(kept) && score(*next) < score(*kept));
    }
}

/// What an allocator is sized by, the cycles that it takes, and whether it grants whole packets.
pub type Shaping<Cycles> = (Size, Cycles, bool);

/// What a switch asks of an allocator in each cycle, in this order.
pub trait Allocate: Debug + Clone + Send + Sync + 'static {
    /// How many queues and outputs it serves.
    type Capacity: Capacity;
    /// The channel allocator that goes with it.
    type ForChannels: Allocate<Capacity = Self::Capacity>;

    fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self;

    /// Brings its arbiters into the host's cache.
    fn warm(&self) {}

    /// Whether the whole clock edge for a lone request is to [grant](Self::granted) it.
    #[inline(always)]
    fn is_separable(&self) -> bool {
        true
    }

    fn begin(matching: &mut Matching);

    /// Asks for each bit of a mask for which `wants` gives a request. At a switch allocator the bits
    /// are the lanes from `lane` up, and at a channel allocator that lane's choices.
    fn request(
        &self,
        matching: &mut Matching,
        lane: usize,
        bits: u64,
        wants: impl Fn(usize) -> Option<Request>,
    );

    /// Cuts the requests down to the grants.
    fn allocate(&self, matching: &mut Matching, age: impl Fn(Request) -> u32);

    fn grants<'m>(&self, matching: &'m Matching) -> impl Iterator<Item = Request> + use<'m, Self>;

    /// The granted queues as a mask, where there are at most 64.
    #[inline(always)]
    fn queues(matching: &Matching) -> u64 {
        matching.grants().iter().fold(0, |queues, grant| queues | 1 << (grant.queue % 64))
    }

    /// The clock edge, but for the part that goes with each grant.
    fn matched(&mut self, matching: &Matching);

    /// That part, for a switch that walks the grants anyway.
    fn granted(&mut self, grant: Request);

    /// The whole clock edge.
    #[inline(always)]
    fn clock(&mut self, matching: &Matching) {
        self.matched(matching);
        self.grants(matching).for_each(|grant| self.granted(grant));
    }

    /// `matching` holds this cycle's grants.
    fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        shaping: Shaping<impl Into<Option<u8>>>,
        matching: &Matching,
    );
}
