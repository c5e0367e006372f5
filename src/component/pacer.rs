//! The pacer. RTL: `flitwise_pacer`.

use super::describe::{Reader, Value};
use crate::base::{Cycle, bits_for};

/// Keeps an output or a bus idle while it takes the rest of a flit, and between packets.
///
/// State: a down counter. Timing: the next flit may go `beats` cycles after a flit, and
/// `turnaround` more after a tail. Cost: the counter.
///
/// The model keeps the cycle in which the counter runs out, so it needs no tick to count.
#[derive(Debug, Clone, Copy)]
pub struct Pacer {
    beats: u16,
    turnaround: u16,
    ready: Cycle,
}

impl Pacer {
    /// For flits that take `beats` cycles each, with `turnaround` idle cycles after a tail.
    pub fn new(beats: u16, turnaround: u16) -> Self {
        Self { beats, turnaround, ready: 0 }
    }

    /// Whether a flit may go in cycle `now`.
    #[inline]
    pub fn is_ready(&self, now: Cycle) -> bool {
        self.ready <= now
    }

    fn rest(&self, is_tail: bool) -> u32 {
        u32::from(self.beats - 1) + u32::from(is_tail) * u32::from(self.turnaround)
    }

    /// The clock edge at which a flit is granted its way.
    #[inline(always)]
    pub fn send(&mut self, now: Cycle, is_tail: bool) {
        if self.rest(is_tail) > 0 {
            self.ready = now + 1 + Cycle::from(self.rest(is_tail));
        }
    }

    /// Describes its counter as the register `rest`.
    pub fn describe(&self, reader: &mut dyn Reader, now: Cycle) {
        let rest = || Value::Number(self.ready.saturating_sub(now));
        reader.register("rest", bits_for(self.rest(true) as usize + 1), rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_rests_for_all_beats_but_the_first() {
        let mut pacer = Pacer::new(3, 1);
        pacer.send(10, false);
        assert_eq!([11, 12, 13].map(|now| pacer.is_ready(now)), [false, false, true]);
        assert_eq!(registers(|reader| pacer.describe(reader, 11)), ["rest[2]=Number(2)"]);
        pacer.send(13, true);
        assert_eq!([16, 17].map(|now| pacer.is_ready(now)), [false, true]);
    }
}
