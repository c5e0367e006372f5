//! The pacer.

use super::describe::{Reader, Value};
use crate::base::{Cycle, bits_for};

/// Keeps an output idle while a narrow link takes the rest of a flit.
///
/// State: a down counter. Timing: after a flit, the next may go `beats` cycles later.
/// Cost: the counter.
///
/// The model keeps the cycle in which the counter runs out, so it needs no tick to count.
#[derive(Debug, Clone, Copy)]
pub struct Pacer {
    beats: u32,
    ready: Cycle,
}

impl Pacer {
    pub fn new(beats: u16) -> Self {
        Self { beats: beats.into(), ready: 0 }
    }

    #[inline(always)]
    pub fn is_ready(&self, now: Cycle) -> bool {
        self.ready <= now
    }

    /// The clock edge at which a flit is granted the output.
    #[inline(always)]
    pub fn send(&mut self, now: Cycle) {
        self.ready = now + Cycle::from(self.beats);
    }

    pub fn describe(&self, reader: &mut dyn Reader, now: Cycle) {
        let rest = || Value::Number(self.ready.saturating_sub(now));
        reader.register("rest", bits_for(self.beats as usize), rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_rests_for_all_beats_but_the_first() {
        let mut pacer = Pacer::new(3);
        pacer.send(10);
        assert_eq!([11, 12, 13].map(|now| pacer.is_ready(now)), [false, false, true]);
        assert_eq!(registers(|reader| pacer.describe(reader, 11)), ["rest[2]=Number(2)"]);
    }
}
