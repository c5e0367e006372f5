//! The oldest-first arbiter. RTL: `flitwise_oldest_first`.

use std::cmp::Reverse;

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::component::cost::logic::*;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "oldest-first",
    build: |_, _| Box::new(OldestFirst),
    has_rtl: true,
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

    fn cost(&self, size: ArbiterSize) -> Option<ArbiterCost> {
        let ArbiterSize { requesters: n, age_bits, peers } = size;
        if age_bits == 0.0 {
            return super::fixed_priority::FixedPriority.cost(size);
        }
        let (tree, first_round) =
            (comparator_tree(n, age_bits), (n / 2.0).floor() * comparator(age_bits));
        Some(ArbiterCost { pick: tree.pick - first_round + first_round / peers, ..tree })
    }
}

/// Each comparison but the last passes on the greater age.
pub(super) fn comparator_tree(n: f64, age_bits: f64) -> ArbiterCost {
    let round = carry_depth(age_bits) + mux_depth(2.0, age_bits);
    let comparisons = (n - 1.0) * comparator(age_bits) + (n - 2.0) * age_bits * MUX2;
    let depth = log2(n) * round - mux_depth(2.0, age_bits);
    ArbiterCost { pick: comparisons + decoder(n), update: 0.0, depth }
}
