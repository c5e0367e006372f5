//! The oldest-first arbiter whose equals take turns. RTL: `flitwise_oldest_in_turn`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid, RoundRobin};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "oldest-in-turn",
    build: |_, _| Box::new(OldestInTurn::default()),
    has_rtl: true,
    model_bytes: |_| 32,
};

/// The oldest packet wins; of equals, the first at or after a pointer, which moves past each winner.
///
/// State: the pointer. Timing: combinational. Cost: a tree of comparators one bit wider than an age.
#[derive(Debug, Clone, Default)]
struct OldestInTurn {
    turns: RoundRobin,
}

impl Arbiter for OldestInTurn {
    fn pick(&self, bids: &[Bid]) -> usize {
        let rank = |bid: &&Bid| (bid.age, self.turns.rank(bid.requester as u16));
        bids.iter().max_by_key(rank).map_or(0, |bid| bid.requester)
    }

    fn granted(&mut self, winner: usize) {
        self.turns.granted(winner);
    }

    fn describe(&self, reader: &mut dyn Reader, requesters: usize) {
        self.turns.describe(reader, requesters);
    }

    /// The side of the pointer on which a requester stands is one more bit of its age.
    fn cost(&self, size: ArbiterSize) -> Option<ArbiterCost> {
        let (n, turns) = (size.requesters, RoundRobin::logic(size.requesters));
        let tree = super::oldest_first::comparator_tree(n, size.age_bits + 1.0);
        let by_age = ArbiterCost { pick: tree.pick + GATE * n, depth: tree.depth, ..turns };
        Some(if size.age_bits == 0.0 { turns } else { by_age })
    }
}
