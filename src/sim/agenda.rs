//! When each resting terminal must be woken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::mask::Mask;
use crate::base::{Cycle, TerminalId};

/// Most waits are short, and go in a ring of rosters. The rest go in a heap.
#[derive(Debug)]
pub struct Agenda {
    soon: [Mask; RING as usize],
    /// Which of the ring's rosters are in use.
    booked: u64,
    later: BinaryHeap<Reverse<(Cycle, TerminalId)>>,
}

const RING: Cycle = u64::BITS as Cycle;

impl Agenda {
    pub fn new(terminals: u32) -> Self {
        let soon = std::array::from_fn(|_| Mask::new(terminals as usize));
        Self { soon, booked: 0, later: BinaryHeap::new() }
    }

    /// `now` is a cycle whose terminals have not been woken yet, and `due` is no earlier.
    #[inline(always)]
    pub fn book(&mut self, now: Cycle, due: Cycle, terminal: TerminalId) {
        if due - now < RING {
            self.soon[(due % RING) as usize].insert(terminal as usize);
            self.booked |= 1 << (due % RING);
        } else {
            self.book_later(due, terminal);
        }
    }

    #[inline(never)]
    fn book_later(&mut self, due: Cycle, terminal: TerminalId) {
        self.later.push(Reverse((due, terminal)));
    }

    pub fn next_due(&self, now: Cycle) -> Option<Cycle> {
        let ahead = self.booked.rotate_right((now % RING) as u32).trailing_zeros();
        let soon = (self.booked != 0).then(|| now + Cycle::from(ahead));
        soon.into_iter().chain(self.later.peek().map(|entry| entry.0.0)).min()
    }

    #[inline(always)]
    pub fn wake(&mut self, now: Cycle, awake: &mut Mask) {
        if self.booked >> (now % RING) & 1 == 1 {
            self.booked ^= 1 << (now % RING);
            awake.take_over(&mut self.soon[(now % RING) as usize]);
        }
        while let Some(&Reverse((due, terminal))) = self.later.peek()
            && due <= now
        {
            self.later.pop();
            awake.insert(terminal as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminals_wake_on_time_near_and_far() {
        let mut agenda = Agenda::new(100);
        let booked = [(60, 0), (123, 99), (124, 2), (1 << 40, 3)];
        booked.iter().for_each(|&(due, terminal)| agenda.book(60, due, terminal));
        let (mut now, mut woken) = (60, Vec::new());
        while let Some(due) = agenda.next_due(now) {
            let mut awake = Mask::new(100);
            agenda.wake(due, &mut awake);
            woken.extend(awake.ones().map(|terminal| (due, terminal as TerminalId)));
            now = due + 1;
        }
        assert_eq!(woken, booked);
    }
}
