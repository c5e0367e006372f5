//! The random arbiter. RTL: `flitwise_random`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::component::cost::logic::*;
use crate::component::describe::Reader;
use crate::component::lfsr::Lfsr;

/// The most requesters for which `flitwise_random` has no multiplier.
const SCALED_AHEAD: f64 = 8.0;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "random",
    build: |_, seed| Box::new(Random(Lfsr::new(seed))),
    has_rtl: true,
    model_bytes: |_| 48,
};

/// Every requester is equally likely to win.
///
/// State: a 16-bit linear-feedback shift register, which steps at each grant. Timing:
/// combinational. Cost: the register, a count of the requests, and logic that scales the register
/// to that count.
#[derive(Debug, Clone)]
struct Random(Lfsr);

impl Arbiter for Random {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids[self.0.below(bids.len())].requester
    }

    fn granted(&mut self, _winner: usize) {
        self.0.step();
    }

    fn describe(&self, reader: &mut dyn Reader, _requesters: usize) {
        self.0.describe_state(reader);
    }

    /// It counts the requests, scales the LFSR to that count, and finds the request of that rank.
    fn cost(&self, ArbiterSize { requesters: n, .. }: ArbiterSize) -> Option<ArbiterCost> {
        let bits = log2(n + 1.0);
        if n <= SCALED_AHEAD {
            // The LFSR is compared with a constant for each count and rank, before the requests come.
            // Scaling to a power of two takes only its top bits.
            let counts = (2..=n as u32).filter(|it| !it.is_power_of_two());
            let constants = f64::from(counts.map(|it| it - 1).sum::<u32>()) * Lfsr::BITS * GATE;
            let pick = bits * ((n - 2.0) * (FULL_ADDER + HALF_ADDER + XOR) + selector(n));
            let depth = ((n - 2.0) * (2.0 * MUX2_DEPTH + 1.0)).max(1.0 + MUX2_DEPTH);
            return Some(ArbiterCost { pick, update: constants + Lfsr::STEP_AREA, depth });
        }
        // A count of n = 2^k only shifts, and the last sum is needed only for its carry.
        let (rows, sums) = (log2(n), log2(n) - 1.0);
        let adders = sums * FULL_ADDER - sums.min(1.0) * (FULL_ADDER - HALF_ADDER);
        let scale = Lfsr::BITS * (rows * GATE + adders);
        let rank = n * bits * (HALF_ADDER + XOR + GATE);
        let carry = sums.min(1.0) * carry_depth(Lfsr::BITS);
        let depth = 2.0 * MUX2_DEPTH * (rows + sums) + carry + carry_depth(bits);
        Some(ArbiterCost { pick: scale + rank, update: Lfsr::STEP_AREA, depth })
    }

    fn reads_age(&self) -> bool {
        false
    }
}
