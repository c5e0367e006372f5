//! The random arbiter.

use super::{Arbiter, ArbiterKind, Bid};
use crate::component::describe::Reader;
use crate::component::register::Register;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "random",
    build: |_, seed| Box::new(Random::new(seed)),
    reads_age: false,
    model_bytes: |_| 48,
};

/// Every requester is equally likely to win.
///
/// State: a 16-bit linear-feedback shift register, which steps at each grant. Timing:
/// combinational. Cost: the register, a count of the requests, and a small multiplier that scales
/// the register to that count.
#[derive(Debug, Clone)]
struct Random {
    lfsr: Register<u16>,
}

impl Random {
    /// An odd stride that sets neighbouring arbiters' reset values far apart.
    const STRIDE: u64 = 40_507;

    fn new(seed: u32) -> Self {
        let nonzero = u64::from(seed) * Self::STRIDE % u64::from(u16::MAX) + 1;
        Self { lfsr: Register::reset_to(nonzero as u16) }
    }
}

impl Arbiter for Random {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids[(usize::from(self.lfsr.q()) * bids.len()) >> u16::BITS].requester
    }

    /// A xorshift step renews every bit, where a one-bit shift would tie each draw to the last.
    fn granted(&mut self, _winner: usize) {
        let mut state = self.lfsr.q();
        state ^= state << 7;
        state ^= state >> 9;
        state ^= state << 8;
        self.lfsr.clock(state);
    }

    fn describe(&self, reader: &mut dyn Reader, _requesters: usize) {
        self.lfsr.describe(reader, "lfsr", u16::BITS);
    }
}

#[cfg(test)]
mod tests {
    use super::super::winners;
    use super::*;

    #[test]
    fn one_period_shares_the_grants_equally_among_uneven_requesters() {
        let mut arbiter = Random::new(3);
        let start = arbiter.lfsr.q();
        let winners = winners(&mut arbiter, &[0, 1, 15], 65_535);
        assert_eq!(arbiter.lfsr.q(), start);
        for requester in [0, 1, 15] {
            assert_eq!(winners.iter().filter(|&&winner| winner == requester).count(), 21_845);
        }
    }
}
