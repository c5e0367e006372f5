//! The arbiters of one allocator, worked from a list of requests.
//!
//! A list costs time for the requests that are made, not for the ports that could make them.

use std::ops::Range;

use smallvec::SmallVec;

use super::round_robin::RoundRobin;
use super::scratch::keep;
use super::{Arbiter, ArbiterKind, Bid, Duty, ROUND_ROBIN, Scratch};
use crate::base::mask::ones;
use crate::component::describe::{Name, Reader};

/// Which arbiter a request goes to, and which of its requesters it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The arbiter's place in its bank.
    pub arbiter: usize,
    /// The requester's number at that arbiter.
    pub requester: u16,
}

/// Some arbiters of one kind.
#[derive(Debug, Clone)]
pub struct ArbiterBank(Arbiters);

/// The usual kind is held unboxed.
#[derive(Debug, Clone)]
enum Arbiters {
    RoundRobin(Box<[RoundRobin]>),
    Other(Box<[Boxed]>),
}

/// It knows its first requester as 0.
#[derive(Debug, Clone)]
struct Boxed {
    arbiter: Box<dyn Arbiter>,
    first: u16,
}

impl Boxed {
    #[inline(never)]
    fn first_of(&self, first: u16, requests: u64, age: u32) -> usize {
        if requests.is_power_of_two() {
            return requests.trailing_zeros() as usize;
        }
        let (first, mut bids) = (usize::from(first - self.first), SmallVec::<[Bid; 16]>::new());
        ones(requests).for_each(|place| bids.push(Bid::new(first + place, age)));
        bids[place_of_winner(&*self.arbiter, &bids)].requester - first
    }
}

impl ArbiterBank {
    /// One arbiter for each of `sizes`, with seeds that count up from `seed`.
    pub fn new(kind: ArbiterKind, sizes: impl Iterator<Item = usize>, seed: u32) -> Self {
        let each = |(index, size)| (0..size as u32, seed.wrapping_add(index as u32));
        Self::of(kind, sizes.enumerate().map(each))
    }

    /// Each with its requesters' numbers and its seed.
    pub(crate) fn of(kind: ArbiterKind, arbiters: impl Iterator<Item = (Range<u32>, u32)>) -> Self {
        if kind.name == ROUND_ROBIN.name {
            return Self(Arbiters::RoundRobin(
                vec![RoundRobin::default(); arbiters.count()].into(),
            ));
        }
        let build = |(requesters, seed): (Range<u32>, u32)| Boxed {
            arbiter: (kind.build)(requesters.len(), seed),
            first: requesters.start as u16,
        };
        Self(Arbiters::Other(arbiters.map(build).collect()))
    }

    /// Keeps the requests that win at their arbiters. Several that are one requester to their
    /// arbiter win or lose together, at the age of the oldest.
    #[inline(always)]
    pub fn arbitrate<R: Copy>(
        &self,
        requests: &mut Vec<R>,
        scratch: &mut Scratch,
        entry: impl Fn(&R) -> Entry,
        age: impl Fn(&R) -> u32,
    ) {
        match &self.0 {
            _ if requests.len() < 2 => {}
            Arbiters::RoundRobin(arbiters) => {
                scratch.keep_best(requests, arbiters.len(), |request| {
                    let Entry { arbiter, requester } = entry(request);
                    (arbiter, arbiters[arbiter].rank(requester).into())
                });
            }
            Arbiters::Other(arbiters) => Self::consult(arbiters, requests, scratch, entry, age),
        }
    }

    #[inline(always)]
    pub(crate) fn round_robins(&self) -> Option<&[RoundRobin]> {
        if let Arbiters::RoundRobin(arbiters) = &self.0 { Some(arbiters) } else { None }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        match &self.0 {
            Arbiters::RoundRobin(arbiters) => arbiters.is_empty(),
            Arbiters::Other(arbiters) => arbiters.is_empty(),
        }
    }

    #[inline(never)]
    fn consult<R: Copy>(
        arbiters: &[Boxed],
        requests: &mut Vec<R>,
        scratch: &mut Scratch,
        entry: impl Fn(&R) -> Entry,
        age: impl Fn(&R) -> u32,
    ) {
        let round = scratch.begin(arbiters.len());
        let Scratch { best, next, contested, bids, .. } = scratch;
        // Each arbiter is marked with its first request, and each request leads to the next.
        const END: u32 = u32::MAX;
        next.resize(requests.len(), END);
        let (marks, next) = (&mut best[..arbiters.len()], &mut next[..]);
        contested.clear();
        for (place, request) in requests.iter().enumerate().rev() {
            let arbiter = entry(request).arbiter;
            let after = std::mem::replace(&mut marks[arbiter], round + place as u64);
            next[place] = if after < round { END } else { after as u32 };
            if next.get(next[place] as usize) == Some(&END) {
                contested.push(arbiter);
            }
        }
        // A requester that has no rival wins unasked.
        if contested.is_empty() {
            return;
        }
        let picked = round + (1 << u32::BITS);
        for &place in &*contested {
            let (Boxed { arbiter, first }, mut at) = (&arbiters[place], marks[place] as u32);
            bids.clear();
            while let Some(request) = requests.get(at as usize) {
                add(bids, Bid::new((entry(request).requester - first).into(), age(request)));
                at = next[at as usize];
            }
            let winner = bids[if bids.len() > 1 { place_of_winner(&**arbiter, bids) } else { 0 }];
            marks[place] = picked + winner.requester as u64 + u64::from(*first);
        }
        keep(requests, |_, request| {
            let Entry { arbiter, requester } = entry(request);
            (marks[arbiter] < picked) | (marks[arbiter] == picked + u64::from(requester))
        });
    }

    /// Asks one arbiter again and again, each time without its earlier winners. `bids` start in
    /// the requesters' order, and the call for each `place` in turn puts the next winner there.
    #[inline]
    pub fn rank(&self, arbiter: usize, bids: &mut [Bid], place: usize) {
        match &self.0 {
            Arbiters::RoundRobin(arbiters) if place == 0 => {
                let first = bids.partition_point(|bid| arbiters[arbiter].has_passed(bid.requester));
                bids.rotate_left(first);
            }
            Arbiters::RoundRobin(_) => {}
            Arbiters::Other(arbiters) => {
                let rest = &mut bids[place..];
                let at = place_of_winner(&*arbiters[arbiter].arbiter, rest);
                rest[..=at].rotate_right(1);
            }
        }
    }

    /// The place of the winner in a mask of requesters of one age, which starts at `first`.
    #[inline(always)]
    pub(crate) fn first_of(&self, first: Entry, requests: u64, age: u32) -> usize {
        match &self.0 {
            Arbiters::RoundRobin(arbiters) => {
                arbiters[first.arbiter].seen_from(first.requester).first_of(requests)
            }
            Arbiters::Other(arbiters) => {
                arbiters[first.arbiter].first_of(first.requester, requests, age)
            }
        }
    }

    /// The clock edge of the arbiters at which some requests won and used their grants.
    #[inline(always)]
    pub fn commit<R: Copy>(&mut self, grants: &[R], entry: impl Fn(&R) -> Entry) {
        let entries = grants.iter().map(entry);
        match &mut self.0 {
            Arbiters::RoundRobin(all) => {
                entries.for_each(|it| all[it.arbiter].granted(it.requester.into()));
            }
            Arbiters::Other(_) => entries.for_each(|entry| self.granted(entry)),
        }
    }

    /// The clock edge of an arbiter whose winner used its grant.
    #[inline]
    pub fn granted(&mut self, Entry { arbiter, requester }: Entry) {
        match &mut self.0 {
            Arbiters::RoundRobin(arbiters) => arbiters[arbiter].granted(requester.into()),
            Arbiters::Other(arbiters) => {
                let Boxed { arbiter, first } = &mut arbiters[arbiter];
                arbiter.granted((requester - *first).into());
            }
        }
    }

    /// Describes the arbiter at `index`. One with a single requester is a wire, and is left out.
    pub fn describe(&self, reader: &mut dyn Reader, name: Name, index: usize, duty: Duty) {
        let arbiter: &dyn Arbiter = match &self.0 {
            Arbiters::RoundRobin(arbiters) => &arbiters[index],
            Arbiters::Other(arbiters) => &*arbiters[index].arbiter,
        };
        duty.describe(reader, name, arbiter);
    }
}

/// Keeps some bids in the requesters' order, each requester once.
#[inline(always)]
fn add(bids: &mut Vec<Bid>, bid: Bid) {
    match bids.iter().rposition(|it| it.requester <= bid.requester) {
        Some(own) if bids[own].requester == bid.requester => {
            bids[own].age = bids[own].age.max(bid.age)
        }
        before => bids.insert(before.map_or(0, |it| it + 1), bid),
    }
}

#[inline(always)]
fn place_of_winner(arbiter: &dyn Arbiter, bids: &[Bid]) -> usize {
    let winner = arbiter.pick(bids);
    let place = bids.iter().position(|bid| bid.requester == winner);
    place.unwrap_or_else(|| panic!("{arbiter:?} picked {winner}, which made no request"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Stream};

    #[test]
    fn unboxed_round_robin_agrees_with_the_general_path() {
        let boxed = ArbiterKind { name: "boxed", ..ROUND_ROBIN };
        let mut banks =
            [ROUND_ROBIN, boxed].map(|kind| ArbiterBank::new(kind, [5; 3].into_iter(), 0));
        let mut random = Stream::new(1, Purpose::Arrivals, 0);
        let mut scratch = Scratch::default();
        let entry = |&(arbiter, requester): &_| Entry { arbiter, requester };
        for _ in 0..500 {
            let mut draw = |_| (random.below(3) as usize, random.below(5) as u16);
            let requests: Vec<_> = (0..6).map(&mut draw).collect();
            let [fast, general] = banks.each_mut().map(|bank| {
                let mut winners = requests.clone();
                bank.arbitrate(&mut winners, &mut scratch, entry, |_| 0);
                winners.iter().for_each(|winner| bank.granted(entry(winner)));
                winners
            });
            assert!(!fast.is_empty());
            assert_eq!(fast, general);
            let [fast, general] = banks.each_ref().map(|bank| {
                let mut bids = [0, 2, 3].map(|requester| Bid { requester, age: 0 });
                (0..3).for_each(|place| bank.rank(0, &mut bids, place));
                bids
            });
            assert_eq!(fast, general);
        }
    }
}
