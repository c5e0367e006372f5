//! The round-robin arbiter. RTL: `flitwise_round_robin`.

use super::{Arbiter, ArbiterCost, ArbiterKind, ArbiterSize, Bid};
use crate::base::bits_for;
use crate::component::cost::logic::*;
use crate::component::describe::{Reader, Value};

pub const KIND: ArbiterKind = ArbiterKind {
    name: "round-robin",
    build: |_, _| Box::new(RoundRobin::default()),
    has_rtl: true,
    model_bytes: |_| size_of::<RoundRobin>() as u64,
};

/// The first requester at or after a pointer wins, and the pointer moves past it.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoundRobin {
    /// One past the last requester ranks them as 0 does, so it need not wrap.
    pointer: u16,
}

impl RoundRobin {
    /// Highest for the requester at the pointer, and falling round the ring from there.
    #[inline]
    pub(crate) fn rank(&self, requester: u16) -> u16 {
        !requester.wrapping_sub(self.pointer)
    }

    /// Whether a requester is before the pointer, and so comes after all that are not.
    #[inline]
    pub fn has_passed(&self, requester: usize) -> bool {
        requester < self.pointer.into()
    }

    /// As it ranks the 64 requesters from `first` on.
    #[inline]
    pub(super) fn seen_from(self, first: u16) -> Self {
        Self { pointer: self.pointer.saturating_sub(first).min(u64::BITS as u16) }
    }

    /// The winner among up to 64 requesters, given as a mask that is not empty.
    #[inline]
    pub fn first_of(&self, requests: u64) -> usize {
        let pointer = u32::from(self.pointer);
        ((requests.rotate_right(pointer).trailing_zeros() + pointer) % u64::BITS) as usize
    }

    /// The clock edge at which a winner keeps the highest priority.
    pub fn keep(&mut self, winner: usize) {
        self.pointer = winner as u16;
    }

    /// Two priority encoders: for the first request from the pointer on, and for the first of all.
    pub(crate) fn logic(n: f64) -> ArbiterCost {
        ArbiterCost {
            pick: 2.0 * GATE * n + 2.0 * first_of(n) + MUX2 * n,
            update: encoder(n) + log2(n) * (MUX2 + GATE),
            depth: 1.0 + first_of_depth(n) + MUX2_DEPTH,
        }
    }
}

impl Arbiter for RoundRobin {
    fn pick(&self, bids: &[Bid]) -> usize {
        let requesters = bids.iter().map(|bid| bid.requester);
        requesters.max_by_key(|&requester| self.rank(requester as u16)).unwrap_or_default()
    }

    #[inline]
    fn granted(&mut self, winner: usize) {
        self.pointer = (winner + 1) as u16;
    }

    fn describe(&self, reader: &mut dyn Reader, requesters: usize) {
        let pointer = u64::from(self.pointer) % requesters as u64;
        reader.register("pointer", bits_for(requesters), || Value::Number(pointer));
    }

    fn cost(&self, size: ArbiterSize) -> Option<ArbiterCost> {
        Some(Self::logic(size.requesters))
    }

    fn reads_age(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::super::winners;
    use super::*;

    #[test]
    fn requesters_take_turns_from_the_last_winner() {
        let mut arbiter = <RoundRobin>::default();
        assert_eq!(winners(&mut arbiter, &[0, 2, 3], 5), [0, 2, 3, 0, 2]);
        assert_eq!(winners(&mut arbiter, &[1, 2, 65535], 3), [65535, 1, 2]);
    }
}
