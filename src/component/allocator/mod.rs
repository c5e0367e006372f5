//! Allocators: each matches inputs to outputs, at most one of either to the other.
//!
//! An input asks through one of its *choices*: at a switch allocator a choice is one of the port's
//! virtual channels, and at a channel allocator it is one of the channels that a head could take.

mod separable;

use super::arbiter::{ArbiterBank, ArbiterKind, Contest, Entry};
use super::describe::{Cell, Reader, Value};
use crate::base::bits_for;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AllocatorKind {
    SeparableInputFirst,
    SeparableOutputFirst,
}

impl AllocatorKind {
    pub const NAMED: [(&str, Self); 2] = [
        ("separable-input-first", Self::SeparableInputFirst),
        ("separable-output-first", Self::SeparableOutputFirst),
    ];
}

/// An allocator as a netlist gives it.
#[derive(Debug, Clone, Copy)]
pub struct AllocatorDesign {
    pub kind: AllocatorKind,
    pub arbiter: ArbiterKind,
    pub cycles: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub inputs: usize,
    pub choices: usize,
    pub outputs: usize,
}

/// One input's request for one output; after allocation, a grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(8))]
pub struct Request {
    pub input: u16,
    pub choice: u16,
    pub output: u16,
    /// For the requester's own use.
    pub tag: u16,
}

/// An arbiter for each input, over its choices, and one for each output, over the inputs.
///
/// State: the arbiters'. Only those on the path of a grant move their priority. Timing:
/// combinational; the switch delays the use of a grant by the allocator's `cycles`.
/// Cost: the arbiters, and the gates that steer requests to them.
#[derive(Debug, Clone)]
pub struct Allocator {
    kind: AllocatorKind,
    inputs: u32,
    /// The inputs' arbiters, then the outputs'.
    arbiters: ArbiterBank,
}

impl Allocator {
    pub fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        let sizes = std::iter::repeat_n(size.choices, size.inputs)
            .chain(std::iter::repeat_n(size.inputs, size.outputs));
        let arbiters = ArbiterBank::new(design.arbiter, sizes, seed);
        Self { kind: design.kind, inputs: size.inputs as u32, arbiters }
    }

    #[inline(always)]
    fn at_input(request: Request) -> Entry {
        Entry { arbiter: request.input.into(), requester: request.choice }
    }

    #[inline(always)]
    fn at_output(&self, request: Request) -> Entry {
        let arbiter = self.inputs as usize + usize::from(request.output);
        Entry { arbiter, requester: request.input }
    }

    /// Cuts `requests` down to the grants.
    #[inline(always)]
    pub fn allocate(
        &self,
        requests: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u16,
    ) {
        if requests.len() > 1 {
            match self.kind {
                AllocatorKind::SeparableInputFirst => self.input_first(requests, contest, age),
                AllocatorKind::SeparableOutputFirst => self.output_first(requests, contest, age),
            }
        }
    }

    /// The clock edge, for one grant.
    #[inline(always)]
    pub fn granted(&mut self, grant: Request) {
        self.arbiters.granted(Self::at_input(grant));
        self.arbiters.granted(self.at_output(grant));
    }

    /// `grant(input)` is what the input is given in this cycle.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        (Size { inputs, choices, outputs }, cycles, per_packet): (Size, u8, bool),
        grant: impl Fn(usize) -> Value,
    ) {
        let cell =
            Cell::Allocator { kind: self.kind, inputs, choices, outputs, cycles, per_packet };
        reader.instance(name, cell, |reader| {
            for input in 0..inputs {
                let width = 1 + bits_for(outputs) + bits_for(choices);
                reader.output(("grant", input), width, || grant(input));
                self.arbiters.describe(reader, ("input_arbiter", input).into(), input, choices);
            }
            for output in 0..outputs {
                let name = ("output_arbiter", output).into();
                self.arbiters.describe(reader, name, inputs + output, inputs);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::{Purpose, Stream};
    use crate::component::arbiter::KINDS;

    #[test]
    fn every_kind_gives_a_matching_of_what_was_asked_and_never_nothing() {
        let size = Size { inputs: 5, choices: 3, outputs: 4 };
        let mut random = Stream::new(1, Purpose::Arrivals, 0);
        let mut contest = Contest::default();
        for (_, kind) in AllocatorKind::NAMED {
            for arbiter in KINDS {
                let mut allocator =
                    Allocator::new(&AllocatorDesign { kind, arbiter, cycles: 0 }, size, 0);
                for _ in 0..200 {
                    let mut requests = Vec::new();
                    for tag in 0..15 {
                        if let output @ 0..4 = random.below(9) as u16 {
                            requests.push(Request { input: tag / 3, choice: tag % 3, output, tag });
                        }
                    }
                    let mut grants = requests.clone();
                    allocator.allocate(&mut grants, &mut contest, |request| request.tag * 7 % 5);
                    let distinct = |side: fn(&Request) -> u16| {
                        grants.iter().map(side).collect::<BTreeSet<_>>().len() == grants.len()
                    };
                    assert!(distinct(|grant| grant.input) && distinct(|grant| grant.output));
                    assert!(grants.iter().all(|grant| requests.contains(grant)));
                    assert_eq!(grants.is_empty(), requests.is_empty());
                    grants.iter().for_each(|&grant| allocator.granted(grant));
                }
            }
        }
    }
}
