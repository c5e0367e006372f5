//! The ranks of arbiters that the built-in allocators are made of.

use super::{AllocatorCost, AllocatorDesign, Block, Family, Request, Size};
use crate::component::arbiter::{ArbiterBank, Duty, Entry, Scratch};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;

/// An arbiter for each input, and one for each output, over the inputs. Where two choices of an
/// input can want one output, some allocators have a second arbiter for each input.
#[derive(Debug, Clone)]
pub struct Ranks {
    pub size: Size,
    /// Whether an input's first arbiter is over the outputs, and its second over the choices.
    pub spans_outputs: bool,
    pub per_packet: bool,
    /// The inputs' first arbiters, then the outputs', then the inputs' second ones.
    pub arbiters: ArbiterBank,
}

impl Ranks {
    pub fn new(design: &AllocatorDesign, blocks: &[Block]) -> Self {
        let (AllocatorDesign { spans_outputs, per_packet, .. }, size) =
            (*design, Block::sum(blocks));
        let has_seconds =
            (design.kind.family == Family::Iterative || spans_outputs) && size.overlapping;
        let rank = |rank| {
            Block::placed(blocks).flat_map(
                move |(Block { size, seed }, [first_input, first_output])| {
                    let Size { inputs, choices, outputs, .. } = size;
                    let (of_choices, of_outputs) =
                        (0..choices, first_output..first_output + outputs);
                    let (seeds, requesters) = match rank {
                        0 => (0..inputs, if spans_outputs { of_outputs } else { of_choices }),
                        1 => (inputs..inputs + outputs, first_input..first_input + inputs),
                        _ => (
                            inputs + outputs..2 * inputs + outputs,
                            if spans_outputs { of_choices } else { of_outputs },
                        ),
                    };
                    seeds.map(move |offset| (requesters.clone(), seed.wrapping_add(offset)))
                },
            )
        };
        let arbiters = (0..if has_seconds { 3 } else { 2 }).flat_map(rank);
        Self {
            size,
            spans_outputs,
            per_packet,
            arbiters: ArbiterBank::of(design.arbiter, arbiters),
        }
    }

    #[inline]
    pub fn at_input(&self, request: &Request) -> Entry {
        let requester = if self.spans_outputs { request.output } else { request.choice };
        Entry { arbiter: request.input.into(), requester }
    }

    #[inline]
    pub fn at_output(&self, request: &Request) -> Entry {
        let arbiter = self.size.inputs as usize + usize::from(request.output);
        Entry { arbiter, requester: request.input }
    }

    /// The place of an input's second arbiter.
    #[inline]
    pub fn second(&self, input: usize) -> usize {
        (self.size.inputs + self.size.outputs) as usize + input
    }

    /// The arbiter that picks among an input's choices for one output.
    #[inline]
    pub fn at_chooser(&self, request: &Request) -> Entry {
        let input = usize::from(request.input);
        let arbiter = if self.spans_outputs { self.second(input) } else { input };
        Entry { arbiter, requester: request.choice }
    }

    /// Keeps the requests that win at the arbiters that `entry` sends them to.
    #[inline(never)]
    pub fn arbitrate(
        &self,
        requests: &mut Vec<Request>,
        scratch: &mut Scratch,
        entry: impl Fn(&Request) -> Entry,
    ) {
        self.arbiters.arbitrate(requests, scratch, entry, |request| request.age);
    }

    /// Where inputs pick among outputs: that and their [choice](Self::choose) at once, if it can.
    #[inline(never)]
    pub fn pick_and_choose(&self, requests: &mut Vec<Request>, scratch: &mut Scratch) -> bool {
        let output = |it: &Request| Entry { arbiter: it.input.into(), requester: it.output };
        let choice =
            |it: &Request| Entry { arbiter: self.second(it.input.into()), requester: it.choice };
        self.arbiters.arbitrate_twice(requests, scratch, (output, choice))
    }

    /// The one of a head's choices that its input's arbiter picks, or all if that takes their ages.
    #[inline]
    pub fn first_choice(&self, first: &Request, choices: u64) -> u64 {
        self.arbiters.first_of(self.at_input(first), choices).map_or(choices, |choice| 1 << choice)
    }

    /// Of the choices that asked for the output that an input was matched with, keeps one.
    pub fn choose(&self, grants: &mut Vec<Request>, scratch: &mut Scratch) {
        if self.size.overlapping {
            self.arbitrate(grants, scratch, |it| self.at_chooser(it));
        }
    }

    /// The clock edge of the arbiters that [chose](Self::choose).
    pub fn commit_choices(&mut self, grants: &[Request]) {
        if self.size.overlapping {
            self.commit(grants, Self::at_input);
        }
    }

    /// The clock edge of one rank.
    #[inline(always)]
    pub fn commit(&mut self, grants: &[Request], entry: impl Fn(&Self, &Request) -> Entry) {
        let mut arbiters = std::mem::take(&mut self.arbiters);
        arbiters.commit(grants, |grant| entry(self, grant));
        self.arbiters = arbiters;
    }

    /// Where no two choices want one output, the arbiter over the choices also accepts a grant.
    #[inline]
    pub fn at_acceptor(&self, request: &Request) -> Entry {
        if !self.size.overlapping {
            return self.at_input(request);
        }
        Entry { arbiter: self.second(request.input.into()), requester: request.output }
    }

    /// An input's first arbiter, in an allocator whose logic is laid out for some `rounds`.
    pub fn describe_input(&self, reader: &mut dyn Reader, input: usize, rounds: usize) {
        let Size { choices, outputs, overlapping, .. } = self.size;
        let duty = Duty {
            rank: Some(0),
            // Where choices overlap, it only keeps one of those that want the matched output.
            picks: if overlapping { 1 } else { rounds },
            // One head's choices are all of one age.
            has_ages: !self.per_packet,
            ..Duty::alone(if self.spans_outputs { outputs } else { choices } as usize)
        };
        self.arbiters.describe(reader, ("input_arbiter", input).into(), input, duty);
    }

    /// The outputs' arbiters. They share their first comparisons of ages if an input shows one age
    /// to all of them, as it does once it `has_picked` a choice.
    pub fn describe_outputs(&self, reader: &mut dyn Reader, picks: usize, has_picked: bool) {
        let inputs = self.size.inputs as usize;
        let has_one_age = has_picked || self.per_packet || self.size.choices == 1;
        let peers = if has_one_age { self.size.outputs as usize } else { 1 };
        let duty = Duty { rank: Some(1), picks, peers, ..Duty::alone(inputs) };
        for output in 0..self.size.outputs as usize {
            self.arbiters.describe(
                reader,
                ("output_arbiter", output).into(),
                inputs + output,
                duty,
            );
        }
    }

    /// For each output, an input finds its oldest choice by one comparison after another. An age
    /// is a subtraction away from its stamp.
    pub fn cost_of_oldest_choices(&self, age_bits: f64) -> AllocatorCost {
        if age_bits == 0.0 {
            return AllocatorCost::default();
        }
        let Size { inputs, choices, outputs, overlapping } = self.size;
        let comparisons = if overlapping { f64::from(choices - 1) } else { 0.0 };
        // The first is the same for every output.
        let shared = comparisons.min(1.0) * f64::from(outputs - 1) * comparator(age_bits);
        let each_input =
            f64::from(outputs) * comparisons * (comparator(age_bits) + age_bits * MUX2) - shared;
        let chain = comparisons * (carry_depth(age_bits) + mux_depth(2.0, age_bits));
        AllocatorCost { area: f64::from(inputs) * each_input, depth: carry_depth(age_bits) + chain }
    }
}
