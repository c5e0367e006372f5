//! The arbiters of one allocator, worked from a list of requests.
//!
//! A list costs time for the requests that are made, not for the ports that could make them.

use std::ops::Range;

use super::round_robin::RoundRobin;
use super::scratch::keep;
use super::{Arbiter, ArbiterKind, Bid, Duty, ROUND_ROBIN, Scratch};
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

impl Default for ArbiterBank {
    fn default() -> Self {
        Self(Arbiters::RoundRobin(Box::default()))
    }
}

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

    /// The same, and among those that win together at the arbiters that `then` gives. `false`, and
    /// nothing is done, if that would lose an age that a later rank must see.
    #[inline(always)]
    pub(crate) fn arbitrate_twice<R: Copy>(
        &self,
        requests: &mut Vec<R>,
        scratch: &mut Scratch,
        (first, then): (impl Fn(&R) -> Entry, impl Fn(&R) -> Entry),
    ) -> bool {
        let Arbiters::RoundRobin(arbiters) = &self.0 else { return false };
        let rank = |it: Entry| u32::from(arbiters[it.arbiter].rank(it.requester));
        scratch.keep_best(requests, arbiters.len(), |request| {
            (first(request).arbiter, rank(first(request)) << u16::BITS | rank(then(request)))
        });
        true
    }

    #[inline(never)]
    fn consult<R: Copy>(
        arbiters: &[Boxed],
        requests: &mut Vec<R>,
        scratch: &mut Scratch,
        entry: impl Fn(&R) -> Entry,
        age: impl Fn(&R) -> u32,
    ) {
        let round = scratch.begin(arbiters.len()) + 1;
        let Scratch { best, sorted, bids, .. } = scratch;
        // A requester that has no rival wins unasked, so only the others are sorted.
        let (contested, wins) = (round - 1, |entry: Entry| round + u64::from(entry.requester));
        for entry in requests.iter().map(&entry) {
            let best = &mut best[entry.arbiter];
            *best = if *best < contested || *best == wins(entry) { wins(entry) } else { contested };
        }
        let rivals = requests.iter().filter(|it| best[entry(it).arbiter] == contested);
        sorted.clear();
        sorted.extend(rivals.map(|it| (entry(it).arbiter, entry(it).requester, !age(it))));
        if sorted.is_empty() {
            return;
        }
        sorted.sort_unstable();
        sorted.dedup_by_key(|&mut (arbiter, requester, _)| (arbiter, requester));
        for rivals in sorted.chunk_by(|a, b| a.0 == b.0) {
            let Boxed { arbiter, first } = &arbiters[rivals[0].0];
            bids.clear();
            bids.extend(rivals.iter().map(|rival| Bid::new((rival.1 - first).into(), !rival.2)));
            best[rivals[0].0] = round + u64::from(rivals[place_of_winner(&**arbiter, bids)].1);
        }
        keep(requests, |r| best[entry(r).arbiter] == wins(entry(r)));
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

    /// The place of the winner in a mask of requesters that starts at `first`, if the arbiters can
    /// tell it without their ages.
    #[inline]
    pub(crate) fn first_of(&self, first: Entry, requests: u64) -> Option<usize> {
        match &self.0 {
            Arbiters::RoundRobin(arbiters) => {
                Some(arbiters[first.arbiter].seen_from(first.requester).first_of(requests))
            }
            Arbiters::Other(_) => None,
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

fn place_of_winner(arbiter: &dyn Arbiter, bids: &[Bid]) -> usize {
    let winner = arbiter.pick(bids);
    let place = bids.binary_search_by_key(&winner, |bid| bid.requester);
    place.unwrap_or_else(|_| panic!("{arbiter:?} picked {winner}, which made no request"))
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
