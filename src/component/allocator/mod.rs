//! Allocators: each matches inputs to outputs, at most one of either to the other.
//! RTL: `flitwise_allocator`.
//!
//! An input asks through one of its *choices*. At a switch allocator a choice is one of the port's
//! virtual channels, and at a VC allocator it is one of the output VCs that a head could take.
//!
//! A new allocator is one file and one line in [`KINDS`].

mod iterative;
mod matching;
mod maximum;
mod pairs;
mod ranks;
mod separable;
#[cfg(test)]
mod tests;
mod wavefront;

use std::fmt::Debug;
use std::iter::repeat_n;

pub use matching::{Matching, Request};

use super::arbiter::{ArbiterKind, ROUND_ROBIN};
use super::describe::Reader;
use super::priority_mask::Masking;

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

    /// Makes the requests of heads that would take [any](Matching::request_any) of several outputs.
    /// An allocator that can tell which one a head will get gives [`Matching::expand`] that one alone.
    fn expand(&self, heads: &mut Matching) {
        heads.expand(false, |_, choices| choices);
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
    pub(crate) builder: Builder,
    pub(crate) family: Family,
    /// Whether its arbiters are random by definition.
    pub(crate) is_random: bool,
    /// Whether `flitwise_allocator` has a branch for it.
    pub(crate) has_rtl: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Builder {
    /// For one switch. Its arbiters take their seeds from `seed` upwards.
    Switch(fn(design: &AllocatorDesign, size: Size, seed: u32) -> Box<dyn Allocator>),
    /// For that, or for several side by side.
    Bank(fn(design: &AllocatorDesign, blocks: &[Block]) -> Box<dyn Allocator>),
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

    pub(crate) fn serves_banks(&self) -> bool {
        matches!(self.builder, Builder::Bank(_))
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
    pub(crate) fn build(&self, blocks: &[Block]) -> Box<dyn Allocator> {
        match self.kind.builder {
            Builder::Switch(build) => build(self, blocks[0].size, blocks[0].seed),
            Builder::Bank(build) => build(self, blocks),
        }
    }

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
    /// For inputs that each make at most one request in a cycle.
    pub fn of_ports(inputs: usize, outputs: usize) -> Self {
        Self { inputs: inputs as u32, choices: 1, outputs: outputs as u32, overlapping: false }
    }
}

/// One switch's share of an allocator: a block on the diagonal of its matrix of requests.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    /// Its inputs and outputs follow those of the block before.
    pub size: Size,
    /// Its arbiters take their seeds from this one upwards.
    pub seed: u32,
}

impl Block {
    /// The size of all of some blocks.
    pub(crate) fn sum(blocks: &[Self]) -> Size {
        let sum = |count: fn(Size) -> u32| blocks.iter().map(|block| count(block.size)).sum();
        Size { inputs: sum(|it| it.inputs), outputs: sum(|it| it.outputs), ..blocks[0].size }
    }

    /// Each with its first input and its first output.
    fn placed(blocks: &[Self]) -> impl Iterator<Item = (Self, [u32; 2])> {
        blocks.iter().scan([0, 0], |next, &block| {
            let after = [next[0] + block.size.inputs, next[1] + block.size.outputs];
            Some((block, std::mem::replace(next, after)))
        })
    }
}

/// Something of each block, which any of its inputs finds.
#[derive(Debug, Clone)]
struct PerBlock<T> {
    of_blocks: Box<[T]>,
    blocks: Box<[u16]>,
}

impl<T> PerBlock<T> {
    /// `build` is given a block's size, and its first input and first output.
    fn new(blocks: &[Block], build: impl Fn(Size, [u32; 2]) -> T) -> Self {
        let inputs = |(number, block): (u16, &Block)| repeat_n(number, block.size.inputs as usize);
        Self {
            of_blocks: Block::placed(blocks).map(|(it, firsts)| build(it.size, firsts)).collect(),
            blocks: (0..).zip(blocks).flat_map(inputs).collect(),
        }
    }

    #[inline(always)]
    fn block(&self, input: u16) -> usize {
        self.blocks[usize::from(input)].into()
    }

    #[inline(always)]
    fn of(&self, input: u16) -> &T {
        &self.of_blocks[self.block(input)]
    }

    #[inline(always)]
    fn of_mut(&mut self, input: u16) -> &mut T {
        &mut self.of_blocks[self.block(input)]
    }
}
