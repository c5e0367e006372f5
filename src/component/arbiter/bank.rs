//! The arbiters of one allocator, worked from a list of requests.
//!
//! A list costs time for the requests that are made, not for the ports that could make them.

use super::round_robin::RoundRobin;
use super::{Arbiter, ArbiterKind, Bid, ROUND_ROBIN};
use crate::component::describe::{Cell, Name, Reader};

/// Which arbiter a request goes to, and which of its requesters it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub arbiter: usize,
    pub requester: u16,
}

/// Arbiters of one kind. The usual kind is held unboxed, and ranks requests without a branch.
#[derive(Debug, Clone)]
pub enum ArbiterBank {
    RoundRobin(Box<[RoundRobin]>),
    Other(&'static str, Box<[Box<dyn Arbiter>]>),
}

/// Working space for [`ArbiterBank::arbitrate`]. It carries nothing from one call to the next.
#[derive(Debug, Default)]
pub struct Contest {
    /// The best score at each arbiter. Scores rise with `round`, so none needs clearing.
    best: Vec<u64>,
    round: u64,
    sorted: Vec<(usize, u16, u32)>,
    bids: Vec<Bid>,
}

impl Contest {
    #[inline(always)]
    fn begin(&mut self, arbiters: usize) -> u64 {
        if self.best.len() < arbiters {
            self.best.resize(arbiters, 0);
        }
        self.round += 2 << u16::BITS;
        self.round
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    #[inline(always)]
    pub fn keep_best<R: Copy>(
        &mut self,
        requests: &mut Vec<R>,
        groups: usize,
        score: impl Fn(R) -> (usize, u16),
    ) {
        let round = self.begin(groups);
        let best = &mut self.best[..groups];
        for &request in &*requests {
            let (group, score) = score(request);
            best[group] = best[group].max(round + u64::from(score));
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
        if kind.name == ROUND_ROBIN.name {
            return Self::RoundRobin(sizes.map(|_| RoundRobin::default()).collect());
        }
        let build = |(index, size)| (kind.build)(size, seed.wrapping_add(index as u32));
        Self::Other(kind.name, sizes.enumerate().map(build).collect())
    }

    /// Keeps the requests that win at their arbiters. Several that are one requester to their
    /// arbiter win or lose together, at the age of the oldest.
    #[inline(always)]
    pub fn arbitrate<R: Copy>(
        &self,
        requests: &mut Vec<R>,
        contest: &mut Contest,
        entry: impl Fn(R) -> Entry,
        age: impl Fn(R) -> u32,
    ) {
        match self {
            _ if requests.len() < 2 => {}
            Self::RoundRobin(arbiters) => {
                contest.keep_best(requests, arbiters.len(), |request| {
                    let Entry { arbiter, requester } = entry(request);
                    (arbiter, arbiters[arbiter].rank(requester))
                });
            }
            Self::Other(_, arbiters) => Self::consult(arbiters, requests, contest, entry, age),
        }
    }

    #[inline(never)]
    fn consult<R: Copy>(
        arbiters: &[Box<dyn Arbiter>],
        requests: &mut Vec<R>,
        contest: &mut Contest,
        entry: impl Fn(R) -> Entry,
        age: impl Fn(R) -> u32,
    ) {
        let round = contest.begin(arbiters.len()) + 1;
        let Contest { best, sorted, bids, .. } = contest;
        let is_first =
            |&it: &R| std::mem::replace(&mut best[entry(it).arbiter], round - 1) != round - 1;
        if requests.iter().all(is_first) {
            return;
        }
        sorted.clear();
        sorted.extend(requests.iter().map(|&r| (entry(r).arbiter, entry(r).requester, !age(r))));
        sorted.sort_unstable();
        sorted.dedup_by_key(|&mut (arbiter, requester, _)| (arbiter, requester));
        for rivals in sorted.chunk_by(|a, b| a.0 == b.0) {
            bids.clear();
            bids.extend(
                rivals.iter().map(|rival| Bid { requester: rival.1.into(), age: !rival.2 }),
            );
            let arbiter = rivals[0].0;
            best[arbiter] =
                round + bids[place_of_winner(&*arbiters[arbiter], bids)].requester as u64;
        }
        keep(requests, |r| best[entry(r).arbiter] == round + u64::from(entry(r).requester));
    }

    /// Asks one arbiter again and again, each time without its earlier winners. `bids` start in
    /// the requesters' order, and the call for each `place` in turn puts the next winner there.
    #[inline]
    pub fn rank(&self, arbiter: usize, bids: &mut [Bid], place: usize) {
        match self {
            Self::RoundRobin(arbiters) if place == 0 => {
                let first = bids.partition_point(|bid| arbiters[arbiter].has_passed(bid.requester));
                bids.rotate_left(first);
            }
            Self::RoundRobin(_) => {}
            Self::Other(_, arbiters) => {
                let rest = &mut bids[place..];
                let at = place_of_winner(&*arbiters[arbiter], rest);
                rest[..=at].rotate_right(1);
            }
        }
    }

    /// The clock edge of an arbiter whose winner used its grant.
    #[inline(always)]
    pub fn granted(&mut self, Entry { arbiter, requester }: Entry) {
        match self {
            Self::RoundRobin(arbiters) => arbiters[arbiter].granted(requester.into()),
            Self::Other(_, arbiters) => arbiters[arbiter].granted(requester.into()),
        }
    }

    /// An arbiter with one requester is a wire, and is left out.
    pub fn describe(&self, reader: &mut dyn Reader, name: Name, index: usize, requesters: usize) {
        let (kind, arbiter): (_, &dyn Arbiter) = match self {
            Self::RoundRobin(arbiters) => (ROUND_ROBIN.name, &arbiters[index]),
            Self::Other(kind, arbiters) => (*kind, &*arbiters[index]),
        };
        if requesters > 1 {
            let cell = Cell::Arbiter { kind, requesters };
            reader.instance(name, cell, |reader| arbiter.describe(reader, requesters));
        }
    }
}

fn place_of_winner(arbiter: &dyn Arbiter, bids: &[Bid]) -> usize {
    let winner = arbiter.pick(bids);
    let place = bids.binary_search_by_key(&winner, |bid| bid.requester);
    place.unwrap_or_else(|_| panic!("{arbiter:?} picked {winner}, which made no bid"))
}

/// `Vec::retain` without its branch, which the outcome of an arbitration would defeat.
#[inline(always)]
fn keep<R: Copy>(requests: &mut Vec<R>, won: impl Fn(R) -> bool) {
    let mut kept = 0;
    let list = &mut requests[..];
    for index in 0..list.len() {
        let request = list[index];
        list[kept] = request;
        kept += usize::from(won(request));
    }
    requests.truncate(kept);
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
        let mut contest = Contest::default();
        let entry = |(arbiter, requester)| Entry { arbiter, requester };
        for _ in 0..500 {
            let mut draw = |_| (random.below(3) as usize, random.below(5) as u16);
            let requests: Vec<_> = (0..6).map(&mut draw).collect();
            let [fast, general] = banks.each_mut().map(|bank| {
                let mut winners = requests.clone();
                bank.arbitrate(&mut winners, &mut contest, entry, |_| 0);
                winners.iter().for_each(|&winner| bank.granted(entry(winner)));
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
