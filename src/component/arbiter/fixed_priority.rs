//! The fixed-priority arbiter.

use super::{Arbiter, ArbiterKind, Bid};

pub const KIND: ArbiterKind = ArbiterKind {
    name: "fixed-priority",
    build: |_, _| Box::new(FixedPriority),
    reads_age: false,
    model_bytes: |_| 16,
};

/// The lowest-numbered requester wins, and may starve the rest.
///
/// State: none. Timing: combinational. Cost: one priority encoder.
#[derive(Debug, Clone)]
struct FixedPriority;

impl Arbiter for FixedPriority {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids[0].requester
    }
}

#[cfg(test)]
mod tests {
    use super::super::winners;
    use super::*;

    #[test]
    fn the_lowest_always_wins() {
        assert_eq!(winners(&mut FixedPriority, &[1, 2, 3], 3), [1, 1, 1]);
    }
}
