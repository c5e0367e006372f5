//! The filter that lets only the most urgent requests reach an allocator.

use itertools::Itertools;

use super::allocator::{Allocate, Allocator, Matching, Request, Size};
use super::describe::{Cell, Reader, Value};
use super::register::Register;
use crate::base::bits_for;

/// What makes one request outrank another. Of those that apply, the first decides.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Ranking {
    /// A packet that has begun to cross keeps the first claim on its output until its tail.
    pub hold_for_packet: bool,
    /// It loses that claim when it has no flit or no credit, and the latter costs a cycle.
    pub releases_at_gap: bool,
    /// A head that has no channel yet gives way to flits that have one.
    pub speculative: bool,
    /// It does so in each arbiter of the allocator, and not in the filter before that.
    pub guesses_reach_arbiters: bool,
    /// It guesses only if a channel that it may take has a credit.
    pub guesses_need_credit: bool,
    /// A higher class goes first, up to this one.
    pub top_class: u8,
    /// A flit that follows a head goes before a head.
    pub body_first: bool,
}

impl Ranking {
    /// The bits of a tier that come from a [`Claim`].
    pub fn claim_bits(self) -> u32 {
        let flags = u32::from(self.speculative) + u32::from(self.body_first);
        flags + bits_for(usize::from(self.top_class) + 1)
    }
}

/// Where an allocator lets the higher tier go first. A holder always does so before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sifting {
    /// At each input and then at each output.
    Before,
    /// In each arbiter of a separable allocator.
    InArbiters,
    /// Only among an input's requests for one output, so that the matching is blind to tiers.
    InPairs,
    /// A wavefront makes a wave for each tier and, if its arbiters read ages, for each age.
    InWaves,
}

impl Sifting {
    pub const NAMED: [(&str, Self); 4] = [
        ("before", Self::Before),
        ("in-arbiters", Self::InArbiters),
        ("in-pairs", Self::InPairs),
        ("in-waves", Self::InWaves),
    ];
}

/// What a request says of its flit.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub class: u8,
    pub is_head: bool,
    pub is_speculative: bool,
}

/// Keeps the requests of the highest tier at each input and, of those, at each output.
///
/// State: if packets hold the switch, the queue that holds each output. Timing: combinational.
/// Cost: for each bit of a tier, an or over each input's and each output's requests.
#[derive(Debug, Clone)]
pub struct Precedence {
    ranking: Ranking,
    sifting: Sifting,
    size: Size,
    holders: Box<[Register<Option<u32>>]>,
}

/// The bits of a tier, below which are the class and whether the flit follows a head.
const HOLDS: u16 = 1 << 10;
const IS_SURE: u16 = 1 << 9;

impl Precedence {
    pub fn new(ranking: Ranking, size: Size) -> Self {
        let holders = if ranking.hold_for_packet { size.outputs } else { 0 };
        Self {
            ranking,
            sifting: Sifting::Before,
            size,
            holders: vec![Register::default(); holders].into(),
        }
    }

    pub fn sifting(self, sifting: Sifting) -> Self {
        Self { sifting, ..self }
    }

    #[inline]
    pub fn is_holder(&self, request: Request) -> bool {
        self.holders.get(usize::from(request.output)).and_then(Register::q) == Some(request.queue)
    }

    fn tier(&self, request: Request, claim: Claim) -> u16 {
        (u16::from(self.is_holder(request)) * HOLDS)
            | (u16::from(!claim.is_speculative) * IS_SURE)
            | u16::from(claim.class.min(self.ranking.top_class)) << 1
            | u16::from(self.ranking.body_first && !claim.is_head)
    }

    /// The bits of a tier that are left to the allocator's arbiters.
    fn for_arbiters(&self) -> u16 {
        match self.sifting {
            Sifting::InArbiters | Sifting::InWaves => !HOLDS,
            _ => u16::from(self.ranking.guesses_reach_arbiters) * IS_SURE,
        }
    }

    /// Cuts the requests down to the grants.
    #[inline(always)]
    pub fn allocate(
        &self,
        (allocator, matching): (&Allocator, &mut Matching),
        claim: impl Fn(Request) -> Claim,
        age: impl Fn(Request) -> u32,
    ) {
        let has_rivals = matching.requests.len() > 1;
        if has_rivals {
            self.sift(matching, &claim);
        }
        match self.for_arbiters() * u16::from(has_rivals) {
            0 => allocator.allocate(matching, age),
            bits => allocator.allocate_by_tier(matching, age, |it| self.tier(it, claim(it)) & bits),
        }
    }

    #[inline]
    pub fn sift(&self, matching: &mut Matching, claim: impl Fn(Request) -> Claim) {
        if self.ranking == Ranking::default() || matching.requests.len() < 2 {
            return;
        }
        let tier = |request| self.tier(request, claim(request)) & !self.for_arbiters();
        if matching.requests.iter().map(|&it| tier(it)).all_equal() {
            return;
        }
        let at_ports = if self.sifting == Sifting::InPairs { HOLDS } else { u16::MAX };
        if self.size.choices > 1 {
            matching.keep_best(self.size.inputs, |it| (it.input.into(), tier(it) & at_ports));
        }
        matching.keep_best(self.size.outputs, |it| (it.output.into(), tier(it) & at_ports));
        if self.sifting == Sifting::InPairs && self.size.overlapping {
            matching.keep_best_of_each_pair(tier);
        }
    }

    /// The clock edge at which a flit crosses. Its queue holds the output unless it `lets_go`.
    #[inline]
    pub fn crossed(&mut self, grant: Request, lets_go: bool) {
        if let Some(holder) = self.holders.get_mut(usize::from(grant.output))
            && holder.q().is_none_or(|queue| queue == grant.queue)
        {
            holder.clock((!lets_go).then_some(grant.queue));
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, name: &str, queues: usize) {
        let holds = self.ranking.hold_for_packet;
        let tier_bits = u32::from(holds) + self.ranking.claim_bits();
        if tier_bits == 0 {
            return;
        }
        let cell = Cell::Precedence { size: self.size, tier_bits, holds };
        reader.instance(name, cell, |reader| {
            for (output, holder) in self.holders.iter().enumerate() {
                reader.register(("held", output), 1u32, || holder.q().is_some().into());
                let queue = || holder.q().map_or(Value::Idle, |it| Value::Number(it.into()));
                reader.register(("holder", output), bits_for(queues), queue);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { inputs: 3, choices: 1, outputs: 1, overlapping: false };

    fn request(input: u16) -> Request {
        Request { input, choice: 0, output: 0, port: 0, queue: input.into() }
    }

    /// Of three heads of classes 0, 1 and 2.
    fn survivors(precedence: &Precedence) -> Vec<u16> {
        let mut matching = Matching::default();
        matching.requests.extend([0, 1, 2].map(request));
        let claim =
            |it: Request| Claim { class: it.input as u8, is_head: true, is_speculative: false };
        precedence.sift(&mut matching, claim);
        matching.requests.iter().map(|it| it.input).collect()
    }

    #[test]
    fn a_holder_outranks_any_class_until_its_tail() {
        let ranking = Ranking { hold_for_packet: true, top_class: 1, ..Ranking::default() };
        let mut precedence = Precedence::new(ranking, SIZE);
        assert_eq!(survivors(&precedence), [1, 2]);
        precedence.crossed(request(0), false);
        precedence.crossed(request(1), true);
        assert_eq!(survivors(&precedence), [0]);
        precedence.crossed(request(0), true);
        assert_eq!(survivors(&precedence), [1, 2]);
    }
}
