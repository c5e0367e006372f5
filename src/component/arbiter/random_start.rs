//! The arbiter that searches from a random place. RTL: `flitwise_random_start`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;
use crate::component::lfsr::Lfsr;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "random-start",
    build: |requesters, seed| Box::new(RandomStart { lfsr: Lfsr::new(seed), requesters }),
    has_rtl: true,
    model_bytes: |_| 48,
};

/// The first requester at or after a drawn place wins, so one that follows idle ones is favoured.
///
/// State: a 16-bit linear-feedback shift register, which steps at each grant. Timing:
/// combinational. Cost: the register, its product with a constant, and two priority encoders.
#[derive(Debug, Clone)]
struct RandomStart {
    lfsr: Lfsr,
    requesters: usize,
}

impl Arbiter for RandomStart {
    fn pick(&self, bids: &[Bid]) -> usize {
        let start = self.lfsr.below(self.requesters);
        bids.iter().find(|bid| bid.requester >= start).unwrap_or(&bids[0]).requester
    }

    fn granted(&mut self, _winner: usize) {
        self.lfsr.step();
    }

    fn describe(&self, reader: &mut dyn Reader, _requesters: usize) {
        self.lfsr.describe_state(reader);
    }

    /// The LFSR times a constant stands in for a pointer, and is ready before the requests.
    fn cost(&self, ArbiterSize { requesters: n, .. }: ArbiterSize) -> Option<ArbiterCost> {
        let search = super::RoundRobin::logic(n);
        let sums = f64::from((n as u32).count_ones().saturating_sub(1));
        let pick = search.pick + sums * Lfsr::BITS * FULL_ADDER;
        Some(ArbiterCost { pick, update: Lfsr::STEP_AREA, ..search })
    }

    fn reads_age(&self) -> bool {
        false
    }
}
