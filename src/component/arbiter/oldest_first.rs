//! The oldest-first arbiter.

use std::cmp::Reverse;

use super::{Arbiter, ArbiterKind, Bid};

pub const KIND: ArbiterKind = ArbiterKind {
    name: "oldest-first",
    build: |_, _| Box::new(OldestFirst),
    reads_age: true,
    model_bytes: |_| 16,
};

/// The packet that has been longest in the network wins; of equals, the lowest-numbered.
///
/// State: none. Timing: combinational. Cost: a tree of comparators, and a stamp in every flit.
#[derive(Debug, Clone)]
struct OldestFirst;

impl Arbiter for OldestFirst {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids.iter().min_by_key(|bid| Reverse(bid.age)).map_or(0, |bid| bid.requester)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn age_decides_and_then_position() {
        let bids = [(0, 3), (2, 9), (5, 9)].map(|(requester, age)| Bid { requester, age });
        assert_eq!(OldestFirst.pick(&bids), 2);
    }
}
