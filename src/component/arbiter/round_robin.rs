//! The round-robin arbiter.

use super::{Arbiter, ArbiterKind, Bid};
use crate::base::bits_for;
use crate::base::capacity::Number;
use crate::component::describe::{Reader, Value};
use crate::component::register::Register;

pub const KIND: ArbiterKind = ArbiterKind {
    name: "round-robin",
    build: |_, _| Box::new(<RoundRobin>::default()),
    reads_age: false,
    model_bytes: |_| size_of::<RoundRobin>() as u64,
};

/// The first requester at or after a pointer wins, and the pointer moves past it.
///
/// State: the pointer, 0 at reset. Timing: combinational. Cost: two priority encoders.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoundRobin<N = u16> {
    pointer: Register<N>,
}

impl<N: Number> RoundRobin<N> {
    #[inline(always)]
    fn pointer(&self) -> u16 {
        self.pointer.q().into() as u16
    }

    /// A pointer one past the last requester ranks them as 0 does, so it need not wrap.
    #[inline(always)]
    pub fn pass(&mut self, winner: usize) {
        self.pointer.clock(N::of(winner as u64 + 1));
    }

    /// Highest for the requester at the pointer, and falling round the ring from there.
    #[inline(always)]
    pub fn rank(&self, requester: u16) -> u16 {
        !requester.wrapping_sub(self.pointer())
    }

    /// Whether a requester is before the pointer, and so comes after all that are not.
    #[inline(always)]
    pub fn has_passed(&self, requester: usize) -> bool {
        requester < self.pointer().into()
    }

    /// The same where the requesters have other numbers, in the same order.
    #[inline(always)]
    pub fn renumbered(self, number: impl Fn(usize) -> usize) -> RoundRobin {
        RoundRobin { pointer: Register::reset_to(number(self.pointer().into()) as u16) }
    }

    /// The winner among up to 64 requesters, given as a mask that is not empty.
    #[inline(always)]
    pub fn first_of(&self, requests: u64) -> u16 {
        let pointer = u32::from(self.pointer());
        ((requests.rotate_right(pointer).trailing_zeros() + pointer) % u64::BITS) as u16
    }
}

impl Arbiter for RoundRobin {
    fn pick(&self, bids: &[Bid]) -> usize {
        let requesters = bids.iter().map(|bid| bid.requester);
        requesters.max_by_key(|&requester| self.rank(requester as u16)).unwrap_or_default()
    }

    #[inline(always)]
    fn granted(&mut self, winner: usize) {
        self.pass(winner);
    }

    fn describe(&self, reader: &mut dyn Reader, requesters: usize) {
        let pointer = u64::from(self.pointer.q()) % requesters as u64;
        reader.register("pointer", bits_for(requesters), || Value::Number(pointer));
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
