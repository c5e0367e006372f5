//! The credit counter. RTL: `flitwise_credit_counter`.

use super::cost::Price;
use super::cost::logic::*;
use super::describe::{Cell, Class, Reader, Value};
use crate::base::bits_for;

/// Counts the free slots of one queue at the far end of a link.
///
/// It is the last register of a credit's way back, so a credit can be spent in the cycle in which
/// it arrives.
#[derive(Debug, Clone, Copy)]
pub struct CreditCounter {
    count: u32,
}

impl CreditCounter {
    /// At reset it has a credit for each slot.
    pub fn new(slots: u32) -> Self {
        Self { count: slots }
    }

    /// The credits in hand.
    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The clock edge at which some slots are claimed.
    #[inline]
    pub fn spend(&mut self, credits: u32) {
        self.count = self.count.checked_sub(credits).expect("a flit was sent without a credit");
    }

    /// The clock edge at which a credit comes back.
    #[inline]
    pub fn refund(&mut self) {
        self.count += 1;
    }

    /// Describes it as the instance `credits`, for a queue of `slots`.
    pub fn describe(&self, reader: &mut dyn Reader, slots: u32) {
        reader.instance(
            "credits",
            Cell::new(&|_, _| price(slots)).of_class(Class::Counter),
            |reader| {
                let count = || Value::Number(self.count.into());
                reader.register("count", bits_for(slots as usize + 1), count);
            },
        );
    }
}

/// The test for zero comes before the grant, and the choice of the new count after it.
fn price(slots: u32) -> Price {
    let bits = log2(f64::from(slots) + 1.0);
    Price { check_depth: log2(bits) + MUX2_DEPTH, ..Price::of(up_down_counter(bits)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_runs_dry_and_recovers() {
        let mut counter = CreditCounter::new(2);
        counter.spend(1);
        assert_eq!(counter.count(), 1);
        counter.spend(1);
        assert_eq!(counter.count(), 0);
        counter.refund();
        assert_eq!(registers(|reader| counter.describe(reader, 2)), ["credits.count[2]=Number(1)"]);
    }
}
