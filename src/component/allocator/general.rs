//! The allocator of any kind and size.

use std::iter::repeat_n;

use super::wavefront::Waves;
use super::{
    Allocate, AllocatorDesign, AllocatorKind, AllocatorShape, Matching, Request, Shaping, Size,
};
use crate::base::bits_for;
use crate::base::capacity::Any;
use crate::base::mask::ones;
use crate::component::arbiter::{ArbiterBank, Contest, Entry};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::register::Register;

/// An arbiter for each input, over its choices, and one for each output, over the inputs.
///
/// State: the arbiters'. Only those on the path of a grant move their priority. Timing:
/// combinational; the switch delays the use of a grant by the allocator's `cycles`.
/// Cost: the arbiters, and the gates that steer requests to them.
#[derive(Debug, Clone)]
pub struct Allocator {
    pub(super) kind: AllocatorKind,
    pub(super) overlapping: bool,
    pub(super) spans_outputs: bool,
    pub(super) iterations: u16,
    pub(super) waves: Option<Waves>,
    pub(super) inputs: u32,
    pub(super) outputs: u32,
    /// The diagonal with which a wavefront starts, or the input with which a maximum matching does.
    pub(super) start: Register<u16>,
    /// The inputs' arbiters, then the outputs', then any with which inputs accept outputs or, if
    /// their first arbiters span those, pick a choice.
    pub(super) arbiters: ArbiterBank,
}

impl Allocate for Allocator {
    type Capacity = Any;
    type ForChannels = Self;

    fn new(design: &AllocatorDesign, size: Size, seed: u32) -> Self {
        let AllocatorDesign { kind, spans_outputs, .. } = *design;
        let (iterations, waves) = (design.rounds(size), Waves::of(design));
        let Size { inputs, choices, outputs, overlapping } = size;
        let seconds = if (kind.iterates() || spans_outputs) && overlapping { inputs } else { 0 };
        let sizes = repeat_n(if spans_outputs { outputs } else { choices }, inputs)
            .chain(repeat_n(inputs, outputs))
            .chain(repeat_n(if spans_outputs { choices } else { outputs }, seconds));
        let arbiters = ArbiterBank::new(design.arbiter, sizes, seed);
        let (inputs, outputs, start) = (inputs as u32, outputs as u32, Register::default());
        Self {
            kind,
            overlapping,
            spans_outputs,
            iterations,
            waves,
            inputs,
            outputs,
            start,
            arbiters,
        }
    }

    #[inline(always)]
    fn is_separable(&self) -> bool {
        self.kind.is_separable()
    }

    #[inline(always)]
    fn begin(matching: &mut Matching) {
        matching.begin();
    }

    #[inline(always)]
    fn request(
        &self,
        matching: &mut Matching,
        _lane: usize,
        bits: u64,
        wants: impl Fn(usize) -> Option<Request>,
    ) {
        for bit in ones(bits) {
            if let Some(request) = wants(bit) {
                matching.requests.push(request);
            }
        }
    }

    #[inline(always)]
    fn allocate(&self, matching: &mut Matching, age: impl Fn(Request) -> u32) {
        // A separable allocator has nothing to decide about a lone request.
        if matching.requests.len() > usize::from(self.kind.is_separable()) {
            self.match_listed(matching, age);
        }
    }

    #[inline(always)]
    fn grants<'m>(&self, matching: &'m Matching) -> impl Iterator<Item = Request> + use<'m> {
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
            if self.matches_ports_first() {
                self.arbiters.granted(self.at_chooser(grant));
            }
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
        let wave_bits = self.waves.map(|it| it.tier_bits.into());
        let cell = Cell::Allocator(AllocatorShape {
            kind,
            size,
            iterations,
            wave_bits,
            cycles,
            per_packet,
        });
        let ranked = kind.is_separable() || kind.iterates();
        reader.instance(name, cell, |reader| {
            for input in 0..inputs {
                let width = 1 + bits_for(outputs) + bits_for(choices);
                reader.output(("grant", input), width, || grant(input));
                if ranked || overlapping {
                    let among = if self.spans_outputs { outputs } else { choices };
                    self.arbiters.describe(reader, ("input_arbiter", input).into(), input, among);
                }
                if self.matches_ports_first() {
                    let name = ("channel_arbiter", input).into();
                    self.arbiters.describe(reader, name, inputs + outputs + input, choices);
                } else if kind.iterates() && overlapping {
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
    pub(super) fn at_input(&self, request: Request) -> Entry {
        let requester = if self.spans_outputs { request.output } else { request.choice };
        Entry { arbiter: request.input.into(), requester }
    }

    #[inline(always)]
    pub(super) fn at_output(&self, request: Request) -> Entry {
        let arbiter = self.inputs as usize + usize::from(request.output);
        Entry { arbiter, requester: request.input }
    }

    /// Whether it is separable, and picks among an input's choices only once that has an output.
    #[inline(always)]
    pub(super) fn matches_ports_first(&self) -> bool {
        self.spans_outputs && self.overlapping
    }

    #[inline(always)]
    fn at_chooser(&self, request: Request) -> Entry {
        let first = if self.spans_outputs { self.inputs + self.outputs } else { 0 };
        Entry { arbiter: first as usize + usize::from(request.input), requester: request.choice }
    }

    /// As [`allocate`](Allocate::allocate), where a separable one or a wavefront heeds tiers itself.
    pub fn allocate_by_tier(
        &self,
        matching: &mut Matching,
        age: impl Fn(Request) -> u32,
        tier: impl Fn(Request) -> u16,
    ) {
        match self.kind.is_separable() {
            true => self.rank_by_rank(matching, age, tier),
            false => self.sweep(matching, age, tier),
        }
    }

    #[inline(never)]
    fn match_listed(&self, matching: &mut Matching, age: impl Fn(Request) -> u32) {
        let Matching { requests, contest, .. } = matching;
        match self.kind {
            _ if self.matches_ports_first() => self.rank_by_rank(matching, age, |_| 0),
            AllocatorKind::SeparableInputFirst => self.input_first(requests, contest, age),
            AllocatorKind::SeparableOutputFirst => self.output_first(requests, contest, age),
            AllocatorKind::Islip | AllocatorKind::Pim => self.iterate(matching, age),
            AllocatorKind::Wavefront | AllocatorKind::SteppingWavefront => {
                self.sweep(matching, age, |_| 0)
            }
            AllocatorKind::Maximum | AllocatorKind::SteppingMaximum => self.augment(matching, age),
        }
    }

    /// Of the choices that asked for the output that an input was matched with, keeps one.
    pub(super) fn choose(
        &self,
        grants: &mut Vec<Request>,
        contest: &mut Contest,
        age: impl Fn(Request) -> u32,
    ) {
        if self.overlapping {
            self.arbiters.arbitrate(grants, contest, |it| self.at_chooser(it), age);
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
            AllocatorKind::SteppingMaximum => {
                self.start.clock(((u32::from(self.start.q()) + 1) % self.inputs) as u16)
            }
            _ => matching.moves.iter().for_each(|&entry| self.arbiters.granted(entry)),
        }
    }
}
