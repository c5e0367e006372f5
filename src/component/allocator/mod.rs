//! Allocators: each matches inputs to outputs, at most one of either to the other.
//!
//! An input asks through one of its *choices*: at a switch allocator a choice is one of the port's
//! virtual channels, and at a channel allocator it is one of the channels that a head could take.

mod compact;
mod iterative;
mod maximum;
mod pairs;
mod separable;
mod wavefront;

use std::fmt::Debug;
use std::iter::repeat_n;

pub use compact::Compact;
use compact::Leaders;
use pairs::Pairs;

use super::arbiter::{ArbiterBank, ArbiterKind, Contest, Entry, ROUND_ROBIN};
use super::describe::{Cell, Reader, Value};
use super::register::Register;
use crate::base::capacity::{Any, Capacity};
use crate::base::mask::ones;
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
}

impl AllocatorKind {
    pub const NAMED: [(&str, Self); 7] = [
        ("separable-input-first", Self::SeparableInputFirst),
        ("separable-output-first", Self::SeparableOutputFirst),
        ("islip", Self::Islip),
        ("pim", Self::Pim),
        ("wavefront", Self::Wavefront),
        ("stepping-wavefront", Self::SteppingWavefront),
        ("maximum", Self::Maximum),
    ];

    #[inline(always)]
    pub fn is_separable(self) -> bool {
        matches!(self, Self::SeparableInputFirst | Self::SeparableOutputFirst)
    }

    pub fn iterates(self) -> bool {
        matches!(self, Self::Islip | Self::Pim)
    }
}

/// An allocator as a netlist gives it.
#[derive(Debug, Clone, Copy)]
pub struct AllocatorDesign {
    pub kind: AllocatorKind,
    pub arbiter: ArbiterKind,
    pub iterations: u8,
    pub cycles: u8,
    /// Whether a separable one's input arbiters are over all outputs, and not over the choices.
    pub spans_outputs: bool,
}

impl AllocatorDesign {
    /// With round-robin arbiters and one iteration, in no time.
    pub fn new(kind: AllocatorKind) -> Self {
        Self { kind, arbiter: ROUND_ROBIN, iterations: 1, cycles: 0, spans_outputs: false }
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
    pub iterations: u8,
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

    /// Keeps the requests that win at a bank of arbiters that read no ages.
    pub fn arbitrate(&mut self, arbiters: &ArbiterBank, entry: impl Fn(Request) -> Entry) {
        arbiters.arbitrate(&mut self.requests, &mut self.contest, entry, |_| 0);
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
}

/// What an allocator is sized by, the cycles that it takes, and whether it grants whole packets.
pub type Shaping<Cycles> = (Size, Cycles, bool);

/// What a switch asks of an allocator in each cycle, in this order.
pub trait Allocate: Debug + Clone + Send + Sync + 'static {
    /// How many queues and outputs it serves. If they fit a word, it grants a lone request whatever
    /// its state.
    type Capacity: Capacity;

    fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self;

    /// Brings its arbiters into the host's cache.
    fn warm(&self) {}

    fn begin(matching: &mut Matching);

    /// An input asks through each choice in a mask for which `wants` gives a request.
    fn request(
        &self,
        matching: &mut Matching,
        input: u16,
        choices: u64,
        wants: impl Fn(u16) -> Option<Request>,
    );

    /// Cuts the requests down to the grants.
    fn allocate(&self, matching: &mut Matching, age: impl Fn(Request) -> u16);

    fn grants(matching: &Matching) -> impl Iterator<Item = Request>;

    /// The granted queues as a mask, where there are at most 64.
    #[inline(always)]
    fn queues(matching: &Matching) -> u64 {
        Self::grants(matching).fold(0, |queues, grant| queues | 1 << (grant.queue % 64))
    }

    /// The clock edge, but for the part that goes with each grant.
    fn matched(&mut self, matching: &Matching);

    /// That part, for a switch that walks the grants anyway.
    fn granted(&mut self, grant: Request);

    /// The whole clock edge.
    #[inline(always)]
    fn clock(&mut self, matching: &Matching) {
        self.matched(matching);
        Self::grants(matching).for_each(|grant| self.granted(grant));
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

/// An arbiter for each input, over its choices, and one for each output, over the inputs.
///
/// State: the arbiters'. Only those on the path of a grant move their priority. Timing:
/// combinational; the switch delays the use of a grant by the allocator's `cycles`.
/// Cost: the arbiters, and the gates that steer requests to them.
#[derive(Debug, Clone)]
pub struct Allocator {
    kind: AllocatorKind,
    overlapping: bool,
    spans_outputs: bool,
    iterations: u8,
    inputs: u32,
    outputs: u32,
    /// The diagonal with which a wavefront starts, or the input with which a maximum matching does.
    start: Register<u16>,
    /// The inputs' arbiters, then the outputs', then any with which inputs accept outputs.
    arbiters: ArbiterBank,
}

impl Allocate for Allocator {
    type Capacity = Any;

    fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        let AllocatorDesign { kind, iterations, spans_outputs, .. } = *design;
        let Size { inputs, choices, outputs, overlapping } = size;
        let acceptors = if kind.iterates() && overlapping { inputs } else { 0 };
        let sizes = repeat_n(if spans_outputs { outputs } else { choices }, inputs)
            .chain(repeat_n(inputs, outputs))
            .chain(repeat_n(outputs, acceptors));
        let arbiters = ArbiterBank::new(design.arbiter, sizes, seed);
        let (inputs, outputs, start) = (inputs as u32, outputs as u32, Register::default());
        Self { kind, overlapping, spans_outputs, iterations, inputs, outputs, start, arbiters }
    }

    #[inline(always)]
    fn begin(matching: &mut Matching) {
        matching.begin();
    }

    #[inline(always)]
    fn request(
        &self,
        matching: &mut Matching,
        _input: u16,
        choices: u64,
        wants: impl Fn(u16) -> Option<Request>,
    ) {
        for choice in ones(choices) {
            if let Some(request) = wants(choice as u16) {
                matching.requests.push(request);
            }
        }
    }

    #[inline(always)]
    fn allocate(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        // A separable allocator has nothing to decide about a lone request.
        if matching.requests.len() > usize::from(self.kind.is_separable()) {
            self.match_listed(matching, age);
        }
    }

    #[inline(always)]
    fn grants(matching: &Matching) -> impl Iterator<Item = Request> {
        matching.grants().iter().copied()
    }

    #[inline(always)]
    fn matched(&mut self, matching: &Matching) {
        if !self.kind.is_separable() {
            self.clock_matcher(matching);
        }
    }

    #[inline(always)]
    fn granted(&mut self, grant: Request) {
        if self.kind.is_separable() {
            self.arbiters.granted(self.at_input(grant));
            self.arbiters.granted(self.at_output(grant));
        }
    }

    fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        (size, cycles, per_packet): Shaping<impl Into<Option<u8>>>,
        matching: &Matching,
    ) {
        let (Size { inputs, choices, outputs, overlapping }, cycles) = (size, cycles.into());
        let grant = |input| {
            let grant = matching.grants().iter().find(|it| usize::from(it.input) == input);
            // A choice that is an output says nothing more.
            let channel =
                |it: &Request| if overlapping || per_packet { it.choice as u8 } else { 0 };
            grant.map_or(Value::Idle, |it| Value::Lane(it.port, channel(it)))
        };
        let Self { kind, iterations, .. } = *self;
        let cell = Cell::Allocator(AllocatorShape { kind, size, iterations, cycles, per_packet });
        let ranked = kind.is_separable() || kind.iterates();
        reader.instance(name, cell, |reader| {
            for input in 0..inputs {
                let width = 1 + bits_for(outputs) + bits_for(choices);
                reader.output(("grant", input), width, || grant(input));
                if ranked || overlapping {
                    let among = if self.spans_outputs { outputs } else { choices };
                    self.arbiters.describe(reader, ("input_arbiter", input).into(), input, among);
                }
                if kind.iterates() && overlapping {
                    let name = ("accept_arbiter", input).into();
                    self.arbiters.describe(reader, name, inputs + outputs + input, outputs);
                }
            }
            if !ranked {
                return self.start.describe(reader, "start", bits_for(inputs.max(outputs)));
            }
            for output in 0..outputs {
                let name = ("output_arbiter", output).into();
                self.arbiters.describe(reader, name, inputs + output, inputs);
            }
        });
    }
}

impl Allocator {
    #[inline(always)]
    fn at_input(&self, request: Request) -> Entry {
        let requester = if self.spans_outputs { request.output } else { request.choice };
        Entry { arbiter: request.input.into(), requester }
    }

    #[inline(always)]
    fn at_output(&self, request: Request) -> Entry {
        let arbiter = self.inputs as usize + usize::from(request.output);
        Entry { arbiter, requester: request.input }
    }

    #[inline(never)]
    fn match_listed(&self, matching: &mut Matching, age: impl Fn(Request) -> u16) {
        let Matching { requests, contest, .. } = matching;
        match self.kind {
            AllocatorKind::SeparableInputFirst => self.input_first(requests, contest, age),
            AllocatorKind::SeparableOutputFirst => self.output_first(requests, contest, age),
            AllocatorKind::Islip | AllocatorKind::Pim => self.iterate(matching, age),
            AllocatorKind::Wavefront | AllocatorKind::SteppingWavefront => {
                self.sweep(matching, age)
            }
            AllocatorKind::Maximum => self.augment(matching, age),
        }
    }

    /// Of the choices that asked for the output that an input was matched with, keeps one.
    fn choose(
        &self,
        grants: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u16,
    ) {
        if self.overlapping {
            self.arbiters.arbitrate(grants, contest, |it| self.at_input(it), age);
        }
    }

    #[inline(never)]
    fn clock_matcher(&mut self, matching: &Matching) {
        let Some(&first) = matching.grants().first() else { return };
        for &grant in matching.grants().iter().filter(|_| self.overlapping) {
            self.arbiters.granted(self.at_input(grant));
        }
        match self.kind {
            AllocatorKind::Wavefront => {
                self.start.clock(self.wrap(self.diagonal(first) + 1) as u16)
            }
            AllocatorKind::SteppingWavefront => {
                self.start.clock(self.wrap(u32::from(self.start.q()) + 1) as u16)
            }
            AllocatorKind::Maximum => {
                self.start.clock(self.wrap(u32::from(first.input) + 1) as u16)
            }
            _ => matching.moves.iter().for_each(|&entry| self.arbiters.granted(entry)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::{Purpose, Stream};
    use crate::component::arbiter::KINDS;

    const SIZE: Size = Size { inputs: 5, choices: 3, outputs: 4, overlapping: true };

    fn designs() -> impl Iterator<Item = AllocatorDesign> {
        let with = |(_, kind)| {
            KINDS.map(|arbiter| AllocatorDesign {
                arbiter,
                iterations: 2,
                ..AllocatorDesign::new(kind)
            })
        };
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
    pub fn cycle<A: Allocate>(
        allocator: &mut A,
        wires: &mut Matching,
        all: &[Request],
    ) -> Vec<Request> {
        A::begin(wires);
        for input in all.iter().map(|request| request.input).collect::<BTreeSet<_>>() {
            let wants = |choice| all.iter().find(|it| (it.input, it.choice) == (input, choice));
            allocator.request(wires, input, u64::MAX, |choice| wants(choice).copied());
        }
        allocator.allocate(wires, |request| request.queue as u16 * 7 % 5);
        let mut grants: Vec<_> = A::grants(wires).collect();
        assert_eq!(A::queues(wires), grants.iter().fold(0, |all, it| all | 1 << it.queue));
        grants.sort_by_key(|grant| grant.input);
        allocator.clock(wires);
        grants
    }

    /// The (input, output) pairs granted in each of some cycles, when a choice is an output.
    pub fn grants<const CYCLES: usize>(
        design: AllocatorDesign,
        wanted: &[(u16, u16)],
    ) -> [Vec<(u16, u16)>; CYCLES] {
        let ports = wanted.iter().map(|pair| usize::from(pair.0.max(pair.1)) + 1).max().unwrap();
        let size = Size { inputs: ports, choices: ports, outputs: ports, overlapping: false };
        let mut allocator = Allocator::new(&design, size, 0);
        let request =
            |&(input, output)| Request { input, choice: output, output, port: output, queue: 0 };
        let requests: Vec<_> = wanted.iter().map(request).collect();
        [(); CYCLES].map(|()| {
            let grants = cycle(&mut allocator, &mut Matching::default(), &requests);
            grants.iter().map(|grant| (grant.input, grant.output)).collect()
        })
    }

    #[test]
    fn wavefronts_and_many_iterations_leave_no_pair_out_and_nothing_beats_the_maximum() {
        use AllocatorKind::*;
        let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
        let mut allocators = [Islip, Pim, Wavefront, Maximum].map(|kind| {
            Allocator::new(
                &AllocatorDesign { iterations: 4, ..AllocatorDesign::new(kind) },
                SIZE,
                0,
            )
        });
        /// The largest matching, by trying every one.
        fn most(requests: &[Request]) -> usize {
            let Some((first, rest)) = requests.split_first() else { return 0 };
            let apart = |it: &&Request| it.input != first.input && it.output != first.output;
            most(rest).max(1 + most(&rest.iter().filter(apart).copied().collect::<Vec<_>>()))
        }
        for _ in 0..300 {
            let requests = random_requests(&mut random);
            let all = allocators.each_mut().map(|it| cycle(it, &mut wires, &requests));
            for (grants, asked) in all.iter().flat_map(|it| std::iter::repeat(it).zip(&requests)) {
                assert!(
                    grants.iter().any(|it| it.input == asked.input || it.output == asked.output)
                );
            }
            assert_eq!(all[3].len(), most(&requests));
        }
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
    fn the_compact_form_gives_the_same_grants() {
        let (mut random, mut wires) = (Stream::new(1, Purpose::Arrivals, 0), Matching::default());
        let suited: Vec<_> = designs().filter(|design| design.can_be_compact(SIZE)).collect();
        assert_eq!(suited.len(), 1);
        for design in suited {
            let mut listed = Allocator::new(&design, SIZE, 0);
            let mut compact = Compact::<16>::new(&design, SIZE, 0);
            for _ in 0..200 {
                let requests = random_requests(&mut random);
                let expected = cycle(&mut listed, &mut wires, &requests);
                assert_eq!(cycle(&mut compact, &mut wires, &requests), expected);
            }
        }
    }
}
