//! Arbiters: each picks one of the requesters that want the same thing.
//!
//! Picking a winner is apart from moving the priority, because in an allocator the winner of one
//! arbiter may still lose at the next. A new arbiter is one file and one line in [`KINDS`].

mod bank;
mod duty;
mod fixed_priority;
mod matrix;
mod oldest_first;
mod oldest_in_turn;
mod random;
mod random_start;
mod round_robin;
mod scratch;

use std::fmt::Debug;

pub use bank::{ArbiterBank, Entry};
pub use duty::Duty;
pub use round_robin::RoundRobin;
pub use scratch::Scratch;
pub(crate) use scratch::next_round;

use super::describe::Reader;

/// One requester's request at an [`Arbiter`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bid {
    /// Its number at this arbiter, from 0.
    pub requester: usize,
    /// The cycles since its packet entered the network.
    pub age: u32,
}

impl Bid {
    /// The request of a packet of some age.
    pub fn new(requester: usize, age: u32) -> Self {
        Self { requester, age }
    }
}

/// Picks one of the requesters that want the same thing. Any type that is `Clone` can be one.
pub trait Arbiter: Debug + Send + Sync + dyn_clone::DynClone {
    /// The winning requester. There is at least one request, and they are in the requesters' order.
    ///
    /// The simulation panics at a winner that made no request.
    fn pick(&self, bids: &[Bid]) -> usize;

    /// The clock edge of a cycle in which `winner` used its grant.
    fn granted(&mut self, _winner: usize) {}

    /// Gives its registers to the bill and the waveforms.
    fn describe(&self, _reader: &mut dyn Reader, _requesters: usize) {}

    /// The cost of its logic. A design has no bill if one of its arbiters gives none.
    fn cost(&self, _size: ArbiterSize) -> Option<ArbiterCost> {
        None
    }

    /// Whether it looks at [`Bid::age`], for which every flit must then carry a stamp.
    fn reads_age(&self) -> bool {
        true
    }
}

/// What an arbiter's cost depends on.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ArbiterSize {
    /// How many requesters it has.
    pub requesters: f64,
    /// The width of an age, or 0 if all of its requests are of one age.
    pub age_bits: f64,
    /// How many arbiters see the same ages, and so can share their first comparisons.
    pub peers: f64,
}

impl ArbiterSize {
    pub(crate) fn of(requesters: f64) -> Self {
        Self { requesters, age_bits: 0.0, peers: 1.0 }
    }
}

/// The cost of an arbiter's logic, without its registers.
#[derive(Debug, Clone, Copy)]
pub struct ArbiterCost {
    /// The gate equivalents that pick a winner.
    pub pick: f64,
    /// Those that then move the priority.
    pub update: f64,
    /// The logic depth from the requests to the grant.
    pub depth: f64,
}

impl ArbiterCost {
    pub(crate) fn area(self) -> f64 {
        self.pick + self.update
    }
}

dyn_clone::clone_trait_object!(Arbiter);

/// One kind of arbiter, as a netlist names it.
#[derive(Debug, Clone, Copy)]
pub struct ArbiterKind {
    pub(crate) name: &'static str,
    /// Makes one for a number of requesters. The seed tells it from the others in the network.
    pub(crate) build: fn(requesters: usize, seed: u32) -> Box<dyn Arbiter>,
    /// Whether `flitwise_arbiter` has a branch for it.
    pub(crate) has_rtl: bool,
    /// The memory that the model of one takes, for refusing a netlist before it is built.
    pub(crate) model_bytes: fn(requesters: u64) -> u64,
}

impl ArbiterKind {
    /// The built-in kinds, each with its name.
    pub fn built_in() -> Vec<(&'static str, Self)> {
        KINDS.map(|kind| (kind.name, kind)).into()
    }

    /// Whether requesters take turns in the order of their numbers.
    pub fn is_round_robin(&self) -> bool {
        self.name == ROUND_ROBIN.name
    }

    pub(crate) fn reads_age(&self) -> bool {
        (self.build)(2, 0).reads_age()
    }

    pub(crate) fn has_cost(&self) -> bool {
        (self.build)(2, 0).cost(ArbiterSize::of(2.0)).is_some()
    }
}

pub const ROUND_ROBIN: ArbiterKind = round_robin::KIND;
pub const RANDOM: ArbiterKind = random::KIND;
pub const RANDOM_START: ArbiterKind = random_start::KIND;

pub const KINDS: [ArbiterKind; 7] = [
    ROUND_ROBIN,
    fixed_priority::KIND,
    matrix::KIND,
    RANDOM,
    oldest_first::KIND,
    RANDOM_START,
    oldest_in_turn::KIND,
];

/// The winners of `rounds` arbitrations among the same requesters.
#[cfg(test)]
fn winners(arbiter: &mut dyn Arbiter, requesters: &[usize], rounds: usize) -> Vec<usize> {
    let bids: Vec<Bid> = requesters.iter().map(|&requester| Bid { requester, age: 0 }).collect();
    let round = |_| {
        let winner = arbiter.pick(&bids);
        arbiter.granted(winner);
        winner
    };
    (0..rounds).map(round).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::mask::ones;

    #[test]
    fn every_kinds_cost_grows_with_its_requesters() {
        for kind in KINDS {
            let size = |requesters| ArbiterSize { age_bits: 16.0, ..ArbiterSize::of(requesters) };
            let [small, large] = [2.0, 9.0].map(|it| (kind.build)(2, 0).cost(size(it)).unwrap());
            assert!(0.0 < small.area() && small.area() < large.area(), "{}", kind.name);
            assert!(small.depth < large.depth, "{}", kind.name);
        }
    }

    #[test]
    fn each_kind_serves_in_its_own_order() {
        // The requesters that were served before, and the next winners among 0 to 3.
        for (kind, served, expected) in [
            (fixed_priority::KIND, [0, 1, 0], [0, 0, 0, 0, 0]),
            (matrix::KIND, [2, 0, 1], [3, 2, 0, 1, 3]),
            (oldest_in_turn::KIND, [2, 0, 1], [2, 3, 0, 1, 2]),
        ] {
            let mut arbiter = (kind.build)(4, 0);
            served.into_iter().for_each(|winner| arbiter.granted(winner));
            assert_eq!(winners(&mut *arbiter, &[0, 1, 2, 3], 5), expected, "{}", kind.name);
        }
    }

    #[test]
    fn age_decides_before_position_or_turn() {
        let bids = [(0, 3), (2, 9), (5, 9)].map(|(requester, age)| Bid { requester, age });
        for kind in [oldest_first::KIND, oldest_in_turn::KIND] {
            assert_eq!((kind.build)(6, 0).pick(&bids), 2, "{}", kind.name);
        }
    }

    #[test]
    fn only_a_random_start_gives_a_requester_the_turns_of_the_idle_ones_before_it() {
        const PERIOD: usize = 65_535;
        for (kind, fifteenths) in [(RANDOM, [5, 5, 5]), (RANDOM_START, [3, 3, 9])] {
            let winners = winners(&mut *(kind.build)(5, 3), &[0, 1, 4], PERIOD);
            let wins = [0, 1, 4].map(|it| winners.iter().filter(|&&winner| winner == it).count());
            assert_eq!(wins, fifteenths.map(|share| share * PERIOD / 15), "{}", kind.name);
        }
    }

    #[test]
    fn every_kind_picks_a_requester_for_every_set_of_requests() {
        for kind in KINDS {
            let mut arbiter = (kind.build)(6, 1);
            for requests in 1..1 << 6 {
                let requesters: Vec<usize> = ones(requests).collect();
                for winner in winners(&mut *arbiter, &requesters, 3) {
                    assert!(requesters.contains(&winner), "{}: {requests:b}", kind.name);
                }
            }
        }
    }
}
