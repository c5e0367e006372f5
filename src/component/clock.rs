//! Clock domains, and the synchronising FIFO between two.

use super::cost::logic::*;
use super::cost::{Context, Price};
use super::describe::{Cell, Reader, Value};
use super::fifo::FifoShape;
use super::pacer::Rate;
use crate::base::Cycle;

/// A clock that has an edge in some of the global clock's cycles, spread as evenly as they can be.
///
/// Its own cycles are called ticks here. Each spans the global cycles up to and with an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Clock {
    /// Two domains need a synchroniser even if they are equally fast.
    pub domain: u8,
    /// In [`Self::CYCLES`] global cycles.
    pub ticks: u16,
}

impl Clock {
    pub const CYCLES: u16 = 1000;
    pub const GLOBAL: Self = Self { domain: 0, ticks: Self::CYCLES };

    pub fn ratio(self) -> f64 {
        f64::from(self.ticks) / f64::from(Self::CYCLES)
    }

    #[inline(always)]
    pub fn is_slow(self) -> bool {
        self.ticks < Self::CYCLES
    }

    /// The tick that a global cycle is part of.
    #[inline]
    pub fn tick_in(self, cycle: Cycle) -> Cycle {
        let [ticks, cycles] = [self.ticks, Self::CYCLES].map(Cycle::from);
        cycle / cycles * ticks + cycle % cycles * ticks / cycles
    }

    /// A tick's first global cycle.
    pub fn start(self, tick: Cycle) -> Cycle {
        let [ticks, cycles] = [self.ticks, Self::CYCLES].map(Cycle::from);
        tick / ticks * cycles + (tick % ticks * cycles).div_ceil(ticks)
    }

    pub fn has_edge(self, cycle: Cycle) -> bool {
        self.tick_in(cycle + 1) > self.tick_in(cycle)
    }

    /// The global cycles before `now` that the present tick and some earlier ones have taken.
    pub fn span(self, ticks: u32, now: Cycle) -> Cycle {
        now - self.start(self.tick_in(now).saturating_sub(ticks.into()))
    }

    /// What a sender on this clock may give a receiver, in its own ticks.
    #[inline]
    pub fn rate_into(self, receiver: Self) -> Rate {
        Rate::new(receiver.ticks.into(), self.ticks.into())
    }
}

/// Pipeline stages of which the first are on a sender's clock, and the rest on a receiver's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Passage {
    pub from: Clock,
    pub before: u32,
    pub to: Clock,
    pub after: u32,
}

impl Passage {
    /// The global cycle from which an item that was sent in another stands in its receiver.
    pub fn arrival(self, sent: Cycle) -> Cycle {
        let handed_over = self.from.start(self.from.tick_in(sent) + Cycle::from(self.before));
        self.to.start(self.to.tick_in(handed_over) + Cycle::from(self.after))
    }

    /// The stages that an item has passed by cycle `now`.
    pub fn age(self, [sent, arrival]: [Cycle; 2], now: Cycle) -> Cycle {
        let [before, after] = [self.before, self.after].map(Cycle::from);
        match self.from.tick_in(now) - self.from.tick_in(sent) {
            age if age < before => age,
            _ => before + (after + self.to.tick_in(now)).saturating_sub(self.to.tick_in(arrival)),
        }
    }

    /// In global cycles, without the wait for an edge.
    pub fn cycles(self) -> f64 {
        f64::from(self.before) / self.from.ratio() + f64::from(self.after) / self.to.ratio()
    }
}

/// The dual-clock FIFO at the end of a link between two clock domains.
///
/// State: enough slots for the slower clock's full rate, and the Gray-coded counts of the flits
/// written and of each VC's credits, each with `cycles` flip-flops in the other domain. Timing:
/// `cycles` edges of the receiving clock, either way. Cost: all of those.
#[derive(Debug, Clone, Copy)]
pub struct Synchronizer {
    pub cycles: u8,
    pub channels: u8,
    /// Of each VC.
    pub credits: u32,
}

impl Synchronizer {
    /// `flit(n)` is the flit whose write has passed `n` of the flip-flops.
    pub fn describe(self, reader: &mut dyn Reader, width: u32, flit: impl Fn(usize) -> Value) {
        let price = |context: &Context, _| self.price(context, width);
        reader.instance("synchronizer", Cell::new(&price), |reader| {
            for stage in 0..usize::from(self.cycles) {
                reader.output(("stage", stage + 1), width, || flit(stage));
            }
        });
    }

    fn price(self, context: &Context, width: u32) -> Price {
        // A slot is reused once the write's count has crossed one way, and the read's the other.
        let slots = (2 * (u32::from(self.cycles) + 1)).next_power_of_two();
        let fifo = FifoShape::new(width, slots).price_as_store(context);
        let credit_bits = f64::from(self.channels) * log2(f64::from(self.credits) + 1.0);
        let crossing_bits = 2.0 * (log2(slots.into()) + 1.0) + credit_bits;
        Price {
            area: fifo.area + crossing_bits * 2.0 * XOR + counter(credit_bits),
            hidden_bits: fifo.hidden_bits + crossing_bits * (f64::from(self.cycles) + 1.0),
            ..fifo
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_ends_with_its_edge() {
        let clock = Clock { domain: 1, ticks: 600 };
        assert_eq!(Vec::from_iter((0..10).filter(|&it| clock.has_edge(it))), [1, 3, 4, 6, 8, 9]);
        assert_eq!([0, 1, 2, 3, 600].map(|tick| clock.start(tick)), [0, 2, 4, 5, 1000]);
        let passage = Passage { from: Clock::GLOBAL, before: 1, to: clock, after: 2 };
        assert_eq!([0, 1, 2, 3].map(|sent| passage.arrival(sent)), [4, 5, 5, 7]);
        assert_eq!([1, 2, 3, 4].map(|now| passage.age([0, 4], now)), [1, 2, 2, 3]);
    }
}
