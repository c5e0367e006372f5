//! The arbiters of one allocator, worked from a list of requests.
//!
//! A list costs time for the requests that are made, not for the ports that could make them.

use std::ops::Range;

use super::round_robin::RoundRobin;
use super::{Arbiter, ArbiterKind, ArbiterSize, Bid, ROUND_ROBIN};
use crate::component::cost::{Context, Measure, Price, Step};
use crate::component::describe::{Cell, Name, Reader, Shown};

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

/// Working space for [`ArbiterBank::arbitrate`]. It carries nothing from one call to the next.
#[derive(Debug, Clone, Default)]
pub struct Scratch {
    /// The best score at each arbiter. Scores rise with `round`, so none needs clearing.
    best: Vec<u64>,
    round: u64,
    sorted: Vec<(usize, u16, u32)>,
    bids: Vec<Bid>,
}

/// Makes room for some values of 32 bits, each kept above the round in which it was written. Gives
/// a new round, above all of those.
#[inline]
pub(crate) fn next_round(round: u64, values: &mut Vec<u64>, count: usize) -> u64 {
    const STEP: u64 = 2 << u32::BITS;
    let next = round.checked_add(STEP).unwrap_or_else(|| {
        values.fill(0);
        STEP
    });
    if values.len() < count {
        values.resize(count, 0);
    }
    next
}

impl Scratch {
    #[inline]
    fn begin(&mut self, arbiters: usize) -> u64 {
        self.round = next_round(self.round, &mut self.best, arbiters);
        self.round
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    #[inline(always)]
    pub fn keep_best<R: Copy>(
        &mut self,
        requests: &mut Vec<R>,
        groups: usize,
        score: impl Fn(&R) -> (usize, u32),
    ) {
        let round = self.begin(groups);
        let best = &mut self.best[..groups];
        let mut has_rivals = false;
        for request in &*requests {
            let (group, score) = score(request);
            has_rivals |= best[group] >= round;
            best[group] = best[group].max(round + u64::from(score));
        }
        if !has_rivals {
            return;
        }
        keep(requests, |request| {
            let (group, score) = score(request);
            best[group] == round + u64::from(score)
        });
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

/// How an arbiter is used, which its cost depends on.
#[derive(Debug, Clone, Copy)]
pub struct Duty {
    /// How many requesters it has.
    pub requesters: usize,
    /// Its rank within the allocator or scheduler round it. `None` if it stands alone.
    pub rank: Option<u8>,
    /// How often it picks in a cycle, one pick after another.
    pub picks: usize,
    /// How many of those picks move its priority.
    pub updates: usize,
    /// Whether its requests can differ in age.
    pub has_ages: bool,
    /// How many arbiters see the same ages.
    pub peers: usize,
}

impl Duty {
    /// An arbiter that stands alone, and picks once in a cycle.
    pub fn alone(requesters: usize) -> Self {
        Self { requesters, rank: None, picks: 1, updates: 1, has_ages: true, peers: 1 }
    }

    /// The only rank of a scheduler, which picks several winners in a cycle.
    pub fn repeated(requesters: usize, picks: usize) -> Self {
        Self { rank: Some(0), picks, updates: picks, ..Self::alone(requesters) }
    }

    /// Describes an arbiter with this duty, unless it has a single requester.
    pub fn describe(self, reader: &mut dyn Reader, name: Name, arbiter: &dyn Arbiter) {
        if self.requesters > 1 {
            let price = |context: &Context, _| self.price(context, arbiter);
            let cell = Cell::new(&price).showing(Shown::Nothing);
            reader.instance(name, cell, |reader| arbiter.describe(reader, self.requesters));
        }
    }

    fn price(self, context: &Context, arbiter: &dyn Arbiter) -> Price {
        let age_bits = if self.has_ages { context.format.stamp.into() } else { 0.0 };
        let size =
            ArbiterSize { requesters: self.requesters as f64, age_bits, peers: self.peers as f64 };
        let Some(cost) = arbiter.cost(size) else { return Price::default() };
        let (picks, updates) = (self.picks as f64, self.updates as f64);
        // Of several winners in a cycle, each is an event of its own.
        let worked = picks * cost.pick / updates + cost.update;
        let price = Price {
            depth: picks * cost.depth,
            rank: self.rank.unwrap_or(0),
            reads_age: arbiter.reads_age(),
            billed_as: Some(Measure::ArbiterGates),
            ..Price::of(picks * cost.pick + updates * cost.update)
        };
        let price = price.spending(context.switching_fj(worked, 0.0)).count(Measure::Arbiters, 1.0);
        if self.rank.is_none() { price.on_path(Step::new(cost.depth, 0)) } else { price }
    }
}

fn place_of_winner(arbiter: &dyn Arbiter, bids: &[Bid]) -> usize {
    let winner = arbiter.pick(bids);
    let place = bids.binary_search_by_key(&winner, |bid| bid.requester);
    place.unwrap_or_else(|_| panic!("{arbiter:?} picked {winner}, which made no request"))
}

/// `Vec::retain` without its branch, which the outcome of an arbitration would defeat.
#[inline(always)]
fn keep<R: Copy>(requests: &mut Vec<R>, won: impl Fn(&R) -> bool) {
    let mut kept = 0;
    let list = &mut requests[..];
    for index in 0..list.len() {
        let has_won = won(&list[index]);
        list[kept] = list[index];
        kept += usize::from(has_won);
    }
    requests.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Stream};

    #[test]
    fn old_scores_are_forgotten_when_the_rounds_run_out() {
        let mut scratch =
            Scratch { round: (4u64 << u32::BITS).wrapping_neg(), ..Scratch::default() };
        for (scores, best) in [([9, u32::MAX], u32::MAX), ([2, 1], 2), ([0, 1], 1)] {
            let mut requests = scores.to_vec();
            scratch.keep_best(&mut requests, 1, |&score| (0, score));
            assert_eq!(requests, [best]);
        }
    }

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
