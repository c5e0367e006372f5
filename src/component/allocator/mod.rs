//! Allocators: each matches inputs to outputs, at most one of either to the other.
//!
//! An input asks through one of its *choices*: at a switch allocator a choice is one of the port's
//! virtual channels, and at a channel allocator it is one of the channels that a head could take.

mod separable;

use separable::Leaders;

use super::arbiter::{ArbiterBank, ArbiterKind, Contest, Entry};
use super::describe::{Cell, Reader, Value};
use crate::base::mask::ones;
use crate::base::{Port, bits_for};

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
}

impl Matching {
    #[inline(always)]
    pub fn begin(&mut self) {
        self.leaders.forget(self.requests.len());
        self.requests.clear();
    }

    #[inline(always)]
    pub fn grants(&self) -> &[Request] {
        &self.requests
    }
}

/// An arbiter for each input, over its choices, and one for each output, over the inputs.
///
/// State: the arbiters'. Only those on the path of a grant move their priority. Timing:
/// combinational; the switch delays the use of a grant by the allocator's `cycles`.
/// Cost: the arbiters, and the gates that steer requests to them.
#[derive(Debug, Clone)]
pub struct Allocator {
    kind: AllocatorKind,
    /// Whether each request can be settled as it is made.
    eager: bool,
    inputs: u32,
    /// The inputs' arbiters, then the outputs'.
    arbiters: ArbiterBank,
}

impl Allocator {
    pub fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        let sizes = std::iter::repeat_n(size.choices, size.inputs)
            .chain(std::iter::repeat_n(size.inputs, size.outputs));
        let arbiters = ArbiterBank::new(design.arbiter, sizes, seed);
        Self { kind: design.kind, eager: false, inputs: size.inputs as u32, arbiters }
    }

    /// As [`new`](Self::new), for a switch that makes all of an input's requests in one call and
    /// takes none back. The grants are the same, and the usual allocator finds them sooner.
    pub fn for_whole_inputs(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        let allocator = Self::new(design, size, seed);
        // With one choice, the order of the two ranks makes no difference.
        let input_first = design.kind == AllocatorKind::SeparableInputFirst || size.choices == 1;
        let eager = input_first && matches!(allocator.arbiters, ArbiterBank::RoundRobin(_));
        Self { eager, ..allocator }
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

    /// An input asks through each choice in a mask for which `wants` gives a request.
    #[inline(always)]
    pub fn request(
        &self,
        matching: &mut Matching,
        input: u16,
        choices: u64,
        wants: impl Fn(u16) -> Option<Request>,
    ) {
        match &self.arbiters {
            ArbiterBank::RoundRobin(arbiters) if self.eager => {
                self.settle(arbiters, matching, input, choices, wants);
            }
            _ => Self::list(matching, choices, wants),
        }
    }

    #[inline(always)]
    fn list(matching: &mut Matching, choices: u64, wants: impl Fn(u16) -> Option<Request>) {
        for choice in ones(choices) {
            if let Some(request) = wants(choice as u16) {
                matching.requests.push(request);
            }
        }
    }

    /// Cuts the requests down to the grants.
    #[inline(always)]
    pub fn allocate(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        if !self.eager && matching.requests.len() > 1 {
            self.match_listed(matching, age);
        }
    }

    #[inline(never)]
    fn match_listed(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        let Matching { requests, contest, .. } = matching;
        match self.kind {
            AllocatorKind::SeparableInputFirst => self.input_first(requests, contest, age),
            AllocatorKind::SeparableOutputFirst => self.output_first(requests, contest, age),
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

    const SIZE: Size = Size { inputs: 5, choices: 3, outputs: 4 };

    fn designs() -> impl Iterator<Item = AllocatorDesign> {
        let with = |(_, kind)| KINDS.map(|arbiter| AllocatorDesign { kind, arbiter, cycles: 0 });
        AllocatorKind::NAMED.into_iter().flat_map(with)
    }

    fn random_requests(random: &mut Stream) -> Vec<Request> {
        let request = |queue: u16| {
            let (input, choice, output) = (queue / 3, queue % 3, random.below(9) as u16);
            let request = Request { input, choice, output, port: output, queue: queue.into() };
            (output < 4).then_some(request)
        };
        (0..15).filter_map(request).collect()
    }

    /// One cycle of an allocator. Gives the grants in the order of their inputs.
    pub fn cycle(allocator: &mut Allocator, wires: &mut Matching, all: &[Request]) -> Vec<Request> {
        wires.begin();
        for input in all.iter().map(|request| request.input).collect::<BTreeSet<_>>() {
            let wants = |choice| all.iter().find(|it| (it.input, it.choice) == (input, choice));
            allocator.request(wires, input, u64::MAX, |choice| wants(choice).copied());
        }
        allocator.allocate(wires, |request| request.queue as u16 * 7 % 5);
        let mut grants = wires.grants().to_vec();
        grants.sort_by_key(|grant| grant.input);
        grants.iter().for_each(|&grant| allocator.granted(grant));
        grants
    }

    #[test]
    fn every_kind_gives_a_matching_of_what_was_asked_and_never_nothing() {
        let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
        for design in designs() {
            let mut allocator = Allocator::new(&design, SIZE, 0);
            for _ in 0..200 {
                let requests = random_requests(&mut random);
                let grants = cycle(&mut allocator, &mut wires, &requests);
                let distinct = |side: fn(&Request) -> u16| {
                    grants.iter().map(side).collect::<BTreeSet<_>>().len() == grants.len()
                };
                assert!(distinct(|grant| grant.input) && distinct(|grant| grant.output));
                assert!(grants.iter().all(|grant| requests.contains(grant)));
                assert_eq!(grants.is_empty(), requests.is_empty());
            }
        }
    }

    #[test]
    fn settling_requests_as_they_come_gives_the_same_grants() {
        let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
        for design in designs() {
            let mut listed = Allocator::new(&design, SIZE, 0);
            let mut eager = Allocator::for_whole_inputs(&design, SIZE, 0);
            for _ in 0..200 {
                let requests = random_requests(&mut random);
                let expected = cycle(&mut listed, &mut wires, &requests);
                assert_eq!(cycle(&mut eager, &mut wires, &requests), expected);
            }
        }
    }
}
