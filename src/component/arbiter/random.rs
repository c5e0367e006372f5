//! The random arbiter.

use super::{Arbiter, ArbiterKind, Bid};
use crate::component::describe::Reader;
use crate::component::lfsr::Lfsr;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "random",
    build: |_, seed| Box::new(Random(Lfsr::new(seed))),
    reads_age: false,
    model_bytes: |_| 48,
};

/// Every requester is equally likely to win.
///
/// State: a 16-bit linear-feedback shift register, which steps at each grant. Timing:
/// combinational. Cost: the register, a count of the requests, and a small multiplier that scales
/// the register to that count.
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
        self.0.describe(reader);
    }
}

#[cfg(test)]
mod tests {
    use super::super::winners;
    use super::*;

    #[test]
    fn one_period_shares_the_grants_equally_among_uneven_requesters() {
        let mut arbiter = Random(Lfsr::new(3));
        let winners = winners(&mut arbiter, &[0, 1, 15], 65_535);
        assert_eq!(arbiter.0, Lfsr::new(3));
        for requester in [0, 1, 15] {
            assert_eq!(winners.iter().filter(|&&winner| winner == requester).count(), 21_845);
        }
    }
}
