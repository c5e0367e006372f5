//! The gate that keeps a packet in its queue until enough of it has arrived.
//! RTL: `flitwise_gate`.

use super::cost::logic::*;
use super::cost::{Context, Event, Price, Step};
use super::describe::{Cell, Reader};
use crate::base::mask::Mask;

/// How much of a packet must have arrived before its head may leave.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Threshold {
    /// Wormhole and partial cut-through.
    Head,
    /// Virtual cut-through: all of it, once the head has found its way blocked.
    WholeIfBlocked,
    /// Store-and-forward.
    Whole,
}

/// The gates of some queues.
///
/// State: under virtual cut-through, a bit for each queue that says its front packet was blocked.
/// Timing: combinational. Cost: a comparison of the queue's count with the packet's length.
#[derive(Debug, Clone)]
pub struct Gate {
    threshold: Threshold,
    /// Only under virtual cut-through.
    blocked: Option<Box<Mask>>,
}

impl Gate {
    /// The gates of `queues` queues.
    pub fn new(threshold: Threshold, queues: usize) -> Self {
        let remembers = threshold == Threshold::WholeIfBlocked;
        Self { threshold, blocked: remembers.then(|| Mask::new(queues).into()) }
    }

    #[inline(always)]
    fn is_blocked(&self, queue: usize) -> bool {
        self.blocked.as_ref().is_some_and(|it| it.contains(queue))
    }

    /// Whether it must be [told](Self::note) of heads that are blocked.
    #[inline(always)]
    pub fn remembers(&self) -> bool {
        self.blocked.is_some()
    }

    /// Whether it never holds a packet back.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.threshold == Threshold::Head
    }

    /// Whether the head at the front of a queue may make requests.
    #[inline]
    pub fn admits(&self, queue: usize, is_whole: impl FnOnce() -> bool) -> bool {
        match self.threshold {
            Threshold::Head => true,
            Threshold::WholeIfBlocked => !self.is_blocked(queue) || is_whole(),
            Threshold::Whole => is_whole(),
        }
    }

    /// The clock edge of a cycle in which a head asked for its way, and was or was not blocked.
    #[inline]
    pub fn note(&mut self, queue: usize, blocked: bool) {
        if let Some(all) = &mut self.blocked {
            all.set(queue, blocked);
        }
    }

    /// Describes the gate of one queue, unless it is always open.
    pub fn describe(&self, reader: &mut dyn Reader, queue: usize) {
        self.describe_after(reader, queue, 0.0);
    }

    /// The same for a fall-through queue, whose count must first take in the arriving flit.
    pub fn describe_falling_through(&self, reader: &mut dyn Reader, queue: usize) {
        self.describe_after(reader, queue, 1.0);
    }

    fn describe_after(&self, reader: &mut dyn Reader, queue: usize, sums: f64) {
        if self.threshold != Threshold::Head {
            reader.instance("gate", Cell::new(&|context, _| price(context, sums)), |reader| {
                let width = u32::from(self.threshold == Threshold::WholeIfBlocked);
                reader.register("blocked", width, || self.is_blocked(queue).into());
            });
        }
    }
}

/// It compares its queue's count with the length in the head, after some `sums` on that count.
fn price(context: &Context, sums: f64) -> Price {
    let length = f64::from(context.format.length);
    Price::of(comparator(length) + MUX2)
        .switching_on(Event::Packet)
        .on_path(Step::new((sums + 1.0) * carry_depth(length), 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_virtual_cut_through_minds_having_been_blocked() {
        let admits_part = |threshold| {
            let mut gate = Gate::new(threshold, 1);
            let before = gate.admits(0, || false);
            gate.note(0, true);
            assert!(gate.admits(0, || true));
            (before, gate.admits(0, || false))
        };
        assert_eq!(admits_part(Threshold::Head), (true, true));
        assert_eq!(admits_part(Threshold::WholeIfBlocked), (true, false));
        assert_eq!(admits_part(Threshold::Whole), (false, false));
    }
}
