//! The output buffer. RTL: `flitwise_reserving_fifo`.

use std::collections::VecDeque;

use super::describe::{Reader, Value};
use super::fifo::FifoShape;
use crate::base::flit::Flit;

/// A FIFO whose slots are reserved before they are written, so that packets which arrive side by
/// side still leave one after the other.
///
/// State: the slots, a read pointer, and a pointer to the first slot that is not reserved.
/// Timing: a flit can leave in the cycle in which it is written. Cost: a FIFO with a write port
/// for each flit that can arrive in one cycle.
#[derive(Debug, Clone, Default)]
pub struct OutputBuffer {
    slots: VecDeque<Option<Flit>>,
    read: u64,
}

impl OutputBuffer {
    /// The slots that are reserved, written or not.
    pub fn reserved(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The flit that stands `place` slots behind the front, if it has been written.
    #[inline(always)]
    pub fn flit(&self, place: usize) -> Option<Flit> {
        *self.slots.get(place)?
    }

    /// Gives the position of the first of the slots.
    #[inline]
    pub fn reserve(&mut self, slots: u32) -> u64 {
        let first = self.read + self.slots.len() as u64;
        (0..slots).for_each(|_| self.slots.push_back(None));
        first
    }

    /// The clock edge that writes a reserved slot.
    #[inline]
    pub fn write(&mut self, position: u64, flit: Flit) {
        self.slots[(position - self.read) as usize] = Some(flit);
    }

    /// Reserves one slot and writes it.
    #[inline(always)]
    pub fn push(&mut self, flit: Flit) {
        self.slots.push_back(Some(flit));
    }

    /// The clock edge that takes the front flit, which has been written.
    #[inline(always)]
    pub fn pop(&mut self) -> Flit {
        self.read += 1;
        self.slots.pop_front().flatten().expect("only a written slot is granted the link")
    }

    /// Describes it as the instance `fifo`.
    pub fn describe(&self, reader: &mut dyn Reader, shape: FifoShape) {
        let flit = |place| self.flit(place).map_or(Value::Idle, Value::Stored);
        shape.describe(reader, "fifo".into(), (self.read, self.reserved()), flit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_packet_waits_behind_the_gap_in_an_earlier_one() {
        let mut fifo = OutputBuffer::default();
        let (first, second) = (fifo.reserve(2), fifo.reserve(1));
        fifo.write(second, Flit::new(2, 0, 1));
        fifo.write(first, Flit::new(1, 0, 2));
        fifo.pop();
        assert_eq!([fifo.flit(0), fifo.flit(1)], [None, Some(Flit::new(2, 0, 1))]);
        fifo.write(first + 1, Flit::new(1, 1, 2));
        assert_eq!(fifo.flit(0), Some(Flit::new(1, 1, 2)));
    }
}
