//! The credit counter.

use super::describe::{Cell, Reader};
use super::register::Register;
use crate::base::bits_for;
use crate::base::capacity::Number;

/// Counts the free slots of one queue at the far end of a link.
///
/// State: the count, which resets to the queue's depth. Timing: the counter is the last register
/// of the credit's way back, so a credit can be spent in the cycle in which it arrives.
/// Cost: an up-down counter and a test for zero.
#[derive(Debug, Clone, Copy, Default)]
pub struct CreditCounter<N = u32> {
    count: Register<N>,
}

impl<N: Number> CreditCounter<N> {
    pub fn new(credits: u32) -> Self {
        Self { count: Register::reset_to(N::of(credits.into())) }
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count.q().into() as u32
    }

    #[inline(always)]
    fn clock(&mut self, count: u32) {
        self.count.clock(N::of(count.into()));
    }

    #[inline(always)]
    pub fn has_credit(&self) -> bool {
        self.count() > 0
    }

    /// The clock edge at which a flit claims a slot.
    #[inline(always)]
    pub fn spend(&mut self) {
        self.clock(self.count() - 1);
    }

    /// The clock edge at which a head claims the slots of its whole packet.
    pub fn spend_many(&mut self, slots: u32) {
        self.clock(self.count() - slots);
    }

    /// The clock edge at which a credit comes back.
    #[inline(always)]
    pub fn refund(&mut self) {
        self.clock(self.count() + 1);
    }

    pub fn describe(&self, reader: &mut dyn Reader, credits: u32) {
        reader.instance("credits", Cell::CreditCounter { credits }, |reader| {
            self.count.describe(reader, "count", bits_for(credits as usize + 1));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_runs_dry_and_recovers() {
        let mut counter = <CreditCounter>::new(2);
        counter.spend();
        assert!(counter.has_credit());
        counter.spend();
        assert!(!counter.has_credit());
        counter.refund();
        assert_eq!(registers(|reader| counter.describe(reader, 2)), ["credits.count[2]=Number(1)"]);
    }
}
