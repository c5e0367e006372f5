//! The ranks of arbiters that the built-in allocators are made of.

use std::ops::Range;

use super::{AllocatorCost, AllocatorDesign, Block, Family, Request, Size};
use crate::component::arbiter::{ArbiterBank, Duty, Entry, RoundRobin, Scratch};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;

/// An arbiter for each output, and one or two for each input.
#[derive(Debug, Clone)]
pub struct Ranks {
    pub size: Size,
    pub spans_outputs: bool,
    pub per_packet: bool,
    /// For each output, over the inputs.
    pub grant_arbiters: ArbiterBank,
    /// For each input, over the outputs. Without them, an input picks an output by its choice.
    pub accept_arbiters: ArbiterBank,
    /// For each input, over its choices.
    pub choice_arbiters: ArbiterBank,
}

#[inline(always)]
pub fn at_grant_arbiter(request: &Request) -> Entry {
    Entry { arbiter: request.output.into(), requester: request.input }
}

#[inline(always)]
fn at_accept_arbiter(request: &Request) -> Entry {
    Entry { arbiter: request.input.into(), requester: request.output }
}

#[inline(always)]
fn at_choice_arbiter(request: &Request) -> Entry {
    Entry { arbiter: request.input.into(), requester: request.choice }
}

impl Ranks {
    pub fn new(design: &AllocatorDesign, blocks: &[Block]) -> Self {
        let AllocatorDesign { spans_outputs, per_packet, kind, arbiter, .. } = *design;
        let size = Block::sum(blocks);
        // `shape` gives the offsets of a block's seeds, and its arbiters' requesters.
        let rank = |is_there: bool, shape: &dyn Fn(Size, [u32; 2]) -> [Range<u32>; 2]| {
            let of_block = |(Block { size, seed }, firsts)| {
                let [seeds, requesters] = shape(size, firsts);
                seeds.map(move |offset| (requesters.clone(), seed.wrapping_add(offset)))
            };
            ArbiterBank::of(arbiter, Block::placed(blocks).filter(|_| is_there).flat_map(of_block))
        };
        // The inputs' first arbiters have the first seeds, and their second ones the last.
        let of_inputs = |Size { inputs, outputs, .. }, are_first| match are_first {
            true => 0..inputs,
            false => inputs + outputs..2 * inputs + outputs,
        };
        let accepts = spans_outputs || (kind.family == Family::Iterative && size.overlapping);
        Self {
            size,
            spans_outputs,
            per_packet,
            grant_arbiters: rank(true, &|it, [first, _]| {
                [it.inputs..it.inputs + it.outputs, first..first + it.inputs]
            }),
            accept_arbiters: rank(accepts, &|it, [_, first]| {
                [of_inputs(it, spans_outputs), first..first + it.outputs]
            }),
            choice_arbiters: rank(!spans_outputs || size.overlapping, &|it, _| {
                [of_inputs(it, !spans_outputs), 0..it.choices]
            }),
        }
    }

    /// Keeps the requests that win at a rank's arbiters. If an input `may_tie` with itself, by two
    /// choices for one output, says whether [choosing](Self::choose) among those is done too.
    #[inline(always)]
    fn arbitrate(
        &self,
        (rank, entry): (&ArbiterBank, impl Fn(&Request) -> Entry),
        may_tie: bool,
        requests: &mut Vec<Request>,
        scratch: &mut Scratch,
    ) -> bool {
        let (Some(arbiters), Some(choice_arbiters)) =
            (rank.round_robins(), self.choice_arbiters.round_robins())
        else {
            rank.arbitrate(requests, scratch, entry, |request| request.age);
            return !may_tie;
        };
        let turn = |all: &[RoundRobin], it: Entry| u32::from(all[it.arbiter].rank(it.requester));
        let (group, score) = (|it: &Request| entry(it).arbiter, |it: &_| turn(arbiters, entry(it)));
        if may_tie {
            let score =
                |it: &_| score(it) << u16::BITS | turn(choice_arbiters, at_choice_arbiter(it));
            scratch.keep_winners(requests, arbiters.len(), (group, score));
        } else {
            scratch.keep_winners(requests, arbiters.len(), (group, score));
        }
        true
    }

    /// Each output picks an input. Says whether no pair is left with two choices.
    #[inline(never)]
    pub fn grant(&self, may_tie: bool, requests: &mut Vec<Request>, scratch: &mut Scratch) -> bool {
        self.arbitrate((&self.grant_arbiters, at_grant_arbiter), may_tie, requests, scratch)
    }

    /// Each input picks an output. Says whether that leaves it with one request.
    #[inline(never)]
    pub fn accept(
        &self,
        may_tie: bool,
        requests: &mut Vec<Request>,
        scratch: &mut Scratch,
    ) -> bool {
        if self.accept_arbiters.is_empty() {
            self.choose(requests, scratch);
            return true;
        }
        self.arbitrate((&self.accept_arbiters, at_accept_arbiter), may_tie, requests, scratch)
    }

    /// Each input picks one of its choices.
    #[inline(never)]
    pub fn choose(&self, requests: &mut Vec<Request>, scratch: &mut Scratch) {
        self.arbitrate((&self.choice_arbiters, at_choice_arbiter), false, requests, scratch);
    }

    /// The one of a head's choices that its input's arbiter picks.
    #[inline(always)]
    pub fn first_choice(&self, first: &Request, choices: u64) -> u64 {
        1 << match self.spans_outputs {
            true => self.accept_arbiters.first_of(at_accept_arbiter(first), choices, first.age),
            false => self.choice_arbiters.first_of(at_choice_arbiter(first), choices, first.age),
        }
    }

    /// The clock edge of the arbiters that picked an output for their input.
    #[inline(always)]
    pub fn commit_accepts(&mut self, grants: &[Request]) {
        match self.accept_arbiters.is_empty() {
            true => self.choice_arbiters.commit(grants, at_choice_arbiter),
            false => self.accept_arbiters.commit(grants, at_accept_arbiter),
        }
    }

    /// The clock edge of those that then chose among the choices for that output, if any did.
    #[inline(always)]
    pub fn commit_choices(&mut self, grants: &[Request]) {
        if self.size.overlapping {
            self.choice_arbiters.commit(grants, at_choice_arbiter);
        }
    }

    /// An input's first arbiter, in an allocator whose logic is laid out for some `rounds`.
    pub fn describe_input(&self, reader: &mut dyn Reader, input: usize, rounds: usize) {
        let Size { choices, outputs, overlapping, .. } = self.size;
        let (arbiters, requesters) = if self.spans_outputs {
            (&self.accept_arbiters, outputs)
        } else {
            (&self.choice_arbiters, choices)
        };
        let duty = Duty {
            rank: Some(0),
            // Where choices overlap, it only keeps one of those that want the matched output.
            picks: if overlapping { 1 } else { rounds },
            // One head's choices are all of one age.
            has_ages: !self.per_packet,
            ..Duty::alone(requesters as usize)
        };
        arbiters.describe(reader, ("input_arbiter", input).into(), input, duty);
    }

    /// The outputs' arbiters. They share their first comparisons of ages if an input shows one age
    /// to all of them, as it does once it `has_picked` a choice.
    pub fn describe_outputs(&self, reader: &mut dyn Reader, picks: usize, has_picked: bool) {
        let inputs = self.size.inputs as usize;
        let has_one_age = has_picked || self.per_packet || self.size.choices == 1;
        let peers = if has_one_age { self.size.outputs as usize } else { 1 };
        let duty = Duty { rank: Some(1), picks, peers, ..Duty::alone(inputs) };
        for output in 0..self.size.outputs as usize {
            self.grant_arbiters.describe(reader, ("output_arbiter", output).into(), output, duty);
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
