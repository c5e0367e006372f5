//! The fixed-priority arbiter. RTL: `flitwise_fixed_priority`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::component::cost::logic::*;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "fixed-priority",
    build: |_, _| Box::new(FixedPriority),
    has_rtl: true,
    model_bytes: |_| 16,
};

/// The lowest-numbered requester wins, and may starve the rest.
///
/// State: none. Timing: combinational. Cost: one priority encoder.
#[derive(Debug, Clone)]
pub struct FixedPriority;

impl Arbiter for FixedPriority {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids[0].requester
    }

    fn cost(&self, ArbiterSize { requesters: n, .. }: ArbiterSize) -> Option<ArbiterCost> {
        Some(ArbiterCost { pick: first_of(n), update: 0.0, depth: first_of_depth(n) })
    }

    fn reads_age(&self) -> bool {
        false
    }
}
