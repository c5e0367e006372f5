//! Arbiters: each picks one of the requesters that want the same thing.
//!
//! Picking a winner is apart from moving the priority, because in an allocator the winner of one
//! arbiter may still lose at the next. A new arbiter is one file and one line in [`KINDS`].

mod bank;
mod fixed_priority;
mod matrix;
mod oldest_first;
mod oldest_in_turn;
mod random;
mod random_start;
mod round_robin;
mod round_robin_word;

use std::fmt::Debug;

pub use bank::{ArbiterBank, Contest, Entry};
pub use round_robin::RoundRobin;
pub use round_robin_word::RoundRobinWord;

use super::describe::Reader;

/// One requester's claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bid {
    /// Its number at this arbiter, from 0.
    pub requester: usize,
    /// The cycles since its packet entered the network.
    pub age: u32,
}

/// Picks one of the requesters that want the same thing. Any type that is `Clone` can be one.
pub trait Arbiter: Debug + Send + Sync + dyn_clone::DynClone {
    /// The winning requester. There is at least one bid, and they are in the requesters' order.
    ///
    /// The simulation panics at a winner that made no bid.
    fn pick(&self, bids: &[Bid]) -> usize;

    /// The clock edge of a cycle in which `winner` used its grant.
    fn granted(&mut self, _winner: usize) {}

    #[doc(hidden)]
    fn describe(&self, _reader: &mut dyn Reader, _requesters: usize) {}
}

dyn_clone::clone_trait_object!(Arbiter);

/// One kind of arbiter, as a netlist names it.
#[derive(Debug, Clone, Copy)]
pub struct ArbiterKind {
    pub name: &'static str,
    /// Makes one for a number of requesters. The seed tells it from the others in the network.
    pub build: fn(requesters: usize, seed: u32) -> Box<dyn Arbiter>,
    /// Whether flits must carry a stamp for it.
    pub reads_age: bool,
    /// The memory that the model of one takes, for refusing a netlist before it is built.
    pub model_bytes: fn(requesters: u64) -> u64,
}

pub const ROUND_ROBIN: ArbiterKind = round_robin::KIND;
pub const RANDOM: ArbiterKind = random::KIND;
pub const RANDOM_START: ArbiterKind = random_start::KIND;
pub const OLDEST_FIRST: ArbiterKind = oldest_first::KIND;

pub const KINDS: [ArbiterKind; 7] = [
    ROUND_ROBIN,
    fixed_priority::KIND,
    matrix::KIND,
    RANDOM,
    OLDEST_FIRST,
    RANDOM_START,
    oldest_in_turn::KIND,
];

/// The winners of `rounds` contests among the same requesters.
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
