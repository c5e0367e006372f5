//! When each resting terminal must be woken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::{Cycle, TerminalId};

/// Most waits are short, and go in a ring of lists. The rest go in a heap.
#[derive(Debug)]
pub struct Agenda {
    soon: [Vec<TerminalId>; RING as usize],
    /// Which of the ring's lists are in use.
    booked: u64,
    later: BinaryHeap<Reverse<(Cycle, TerminalId)>>,
}

const RING: Cycle = u64::BITS as Cycle;

impl Agenda {
    pub fn new() -> Self {
        Self { soon: [const { Vec::new() }; RING as usize], booked: 0, later: BinaryHeap::new() }
    }

    /// `now` is a cycle whose terminals have not been woken yet, and `due` is no earlier.
    #[inline]
    pub fn book(&mut self, now: Cycle, due: Cycle, terminal: TerminalId) {
        if due - now < RING {
            self.soon[(due % RING) as usize].push(terminal);
            self.booked |= 1 << (due % RING);
        } else {
            self.later.push(Reverse((due, terminal)));
        }
    }

    pub fn next_due(&self, now: Cycle) -> Option<Cycle> {
        let ahead = self.booked.rotate_right((now % RING) as u32).trailing_zeros();
        let soon = (self.booked != 0).then(|| now + Cycle::from(ahead));
        soon.into_iter().chain(self.later.peek().map(|entry| entry.0.0)).min()
    }

    #[inline]
    pub fn wake(&mut self, now: Cycle, mut wake: impl FnMut(TerminalId)) {
        self.soon[(now % RING) as usize].drain(..).for_each(&mut wake);
        self.booked &= !(1 << (now % RING));
        while let Some(&Reverse((due, terminal))) = self.later.peek()
            && due <= now
        {
            self.later.pop();
            wake(terminal);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminals_wake_on_time_near_and_far() {
        let mut agenda = Agenda::new();
        let booked = [(60, 0), (123, 1), (124, 2), (1 << 40, 3)];
        booked.iter().for_each(|&(due, terminal)| agenda.book(60, due, terminal));
        let (mut now, mut woken) = (60, Vec::new());
        while let Some(due) = agenda.next_due(now) {
            agenda.wake(due, |terminal| woken.push((due, terminal)));
            now = due + 1;
        }
        assert_eq!(woken, booked);
    }
}
