//! The pacer. RTL: `flitwise_pacer`.

use num_integer::Integer;

use super::describe::{Reader, Value};
use crate::base::{Cycle, bits_for};

/// So many flits in so many cycles, in lowest terms, and at most one in each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rate {
    pub(crate) flits: u32,
    pub(crate) cycles: u32,
}

impl Rate {
    /// A flit in every cycle.
    pub const FULL: Self = Self { flits: 1, cycles: 1 };

    /// A greater rate than [`Self::FULL`] counts as that.
    #[inline]
    pub fn new(flits: u32, cycles: u32) -> Self {
        if flits >= cycles {
            return Self::FULL;
        }
        let common = flits.gcd(&cycles);
        Self { flits: flits / common, cycles: cycles / common }
    }

    /// The mean cycles from one flit to the next.
    pub fn cycles_per_flit(self) -> f64 {
        f64::from(self.cycles) / f64::from(self.flits)
    }

    #[inline]
    pub(crate) fn min(self, other: Self) -> Self {
        let flits_in_both = |a: Self, b: Self| u64::from(a.flits) * u64::from(b.cycles);
        if flits_in_both(self, other) <= flits_in_both(other, self) { self } else { other }
    }

    /// On a narrow link, the most phits that one flit has bits in.
    #[inline]
    pub(crate) fn most_phits(self) -> u32 {
        (self.cycles + self.flits - 1).div_ceil(self.flits)
    }
}

/// Holds an output or a bus to its rate, and keeps it idle between packets.
///
/// State: a down counter, which a flit raises by the rate's `cycles` and each cycle lowers by its
/// `flits`. Timing: a flit may go in the cycle in which the counter runs out, and a tail adds
/// `turnaround` cycles. Cost: the counter.
///
/// The model keeps the cycle in which the counter runs out, so it needs no tick to count.
#[derive(Debug, Clone, Copy)]
pub struct Pacer {
    rate: Rate,
    turnaround: u16,
    ready: Cycle,
    /// What the counter holds in that cycle.
    left: u32,
}

impl Pacer {
    /// With `turnaround` idle cycles after a tail.
    pub fn new(rate: Rate, turnaround: u16) -> Self {
        Self { rate, turnaround, ready: 0, left: 0 }
    }

    /// Whether a flit may go in cycle `now`.
    #[inline]
    pub fn is_ready(&self, now: Cycle) -> bool {
        self.ready <= now
    }

    /// The first cycle in which one may.
    pub(crate) fn ready(&self) -> Cycle {
        self.ready
    }

    /// The clock edge at which a flit is granted its way.
    #[inline(always)]
    pub fn send(&mut self, now: Cycle, is_tail: bool) {
        let (Rate { flits, cycles }, rest) = (self.rate, u16::from(is_tail) * self.turnaround);
        if cycles > 1 || rest > 0 {
            let count = cycles + if self.ready == now { self.left } else { 0 };
            self.ready = now + Cycle::from(count / flits) + Cycle::from(rest);
            self.left = count % flits;
        }
    }

    /// Describes its counter as the register `rest`.
    pub fn describe(&self, reader: &mut dyn Reader, now: Cycle) {
        let Rate { flits, cycles } = self.rate;
        let count = |cycles_left| cycles_left * u64::from(flits) + u64::from(self.left);
        let rest = || Value::Number(self.ready.checked_sub(now).map_or(0, count));
        let values = cycles + u32::from(self.turnaround) * flits;
        reader.register("rest", bits_for(values as usize), rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::describe::registers;

    #[test]
    fn it_rests_for_all_phits_but_the_first() {
        let mut pacer = Pacer::new(Rate::new(1, 3), 1);
        pacer.send(10, false);
        assert_eq!([11, 12, 13].map(|now| pacer.is_ready(now)), [false, false, true]);
        assert_eq!(registers(|reader| pacer.describe(reader, 11)), ["rest[2]=Number(2)"]);
        pacer.send(13, true);
        assert_eq!([16, 17].map(|now| pacer.is_ready(now)), [false, true]);
    }

    #[test]
    fn a_flit_starts_in_the_phit_in_which_the_last_one_ends() {
        let mut pacer = Pacer::new(Rate::new(48, 64), 0);
        let sends = |&now: &Cycle| pacer.is_ready(now).then(|| pacer.send(now, false)).is_some();
        assert_eq!(Vec::from_iter((0..9).filter(sends)), [0, 1, 2, 4, 5, 6, 8]);
    }
}
