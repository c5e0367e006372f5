//! The oldest-first arbiter whose equals take turns.

use super::{Arbiter, ArbiterKind, Bid, RoundRobin};
use crate::component::describe::Reader;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "oldest-in-turn",
    build: |_, _| Box::new(OldestInTurn::default()),
    reads_age: true,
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
