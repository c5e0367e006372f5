//! Round-robin arbiters that stand side by side in one word, and all pick at once.

use super::RoundRobin;
use crate::base::mask::Fields;

/// Each has one field of the word. They pick as a [`RoundRobin`] does.
#[derive(Debug, Clone, Copy, Default)]
pub struct RoundRobinWord {
    /// The requesters from each arbiter's pointer up.
    ahead: u64,
}

impl RoundRobinWord {
    /// The winner of each arbiter that has a request.
    #[inline(always)]
    pub fn pick(self, fields: Fields, requests: u64) -> u64 {
        let ahead = requests & self.ahead;
        fields.lowest_of_each(ahead | requests & !fields.that_hold_any(ahead))
    }

    #[inline(always)]
    pub fn granted(&mut self, fields: Fields, winner: usize) {
        self.ahead ^= (self.ahead ^ !1 << winner) & fields.around(winner);
    }

    pub fn arbiter(self, fields: Fields, index: usize) -> RoundRobin {
        let (mut arbiter, ahead) = (<RoundRobin>::default(), fields.get(self.ahead, index));
        if ahead != 0 {
            arbiter.pass(ahead.trailing_zeros() as usize - 1);
        }
        arbiter
    }
}
