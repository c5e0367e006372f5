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
    fn cost(
        &self,
        ArbiterSize { requesters: n, age_bits, .. }: ArbiterSize,
    ) -> Option<ArbiterCost> {
        let turns = RoundRobin::logic(n);
        let ArbiterCost { pick, depth, .. } =
            super::oldest_first::comparator_tree(n, age_bits + 1.0);
        Some(if age_bits == 0.0 {
            turns
        } else {
            ArbiterCost { pick: pick + GATE * n, depth, ..turns }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::winners;
    use super::*;

    #[test]
    fn age_decides_and_equals_take_turns() {
        let mut arbiter = OldestInTurn::default();
        assert_eq!(winners(&mut arbiter, &[0, 2, 5], 4), [0, 2, 5, 0]);
        let bids = [(0, 9), (2, 3), (5, 3)].map(|(requester, age)| Bid { requester, age });
        assert_eq!(arbiter.pick(&bids), 0);
    }
}
