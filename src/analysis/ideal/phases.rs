//! A lone message's time under a fractional `clock_speedup`.
//!
//! Such a switch ticks more often in some cycles than in others, so a flit's time in it depends on
//! the cycle in which it arrives, and that depends on the switches before. No mean delay for each
//! hop can stand for this: a message is followed along its path, from each phase of the clocks.

use super::timing::Leg;
use crate::switch::design::Speedup;

/// Later flits are taken to follow at the path's slowest pace.
const MOST_FLITS: f64 = 32.0;

/// One switch and the link after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Crossing {
    /// What a head, and a later flit, take on the switch's clock.
    pub ticks: [u32; 2],
    /// That clock's ticks in [`Speedup::CYCLES`] cycles.
    pub clock: u32,
    /// What each flit takes besides, on the clock of the links.
    pub cycles: u32,
    /// The least cycles from one flit to the next.
    pub pace: u32,
}

/// The flits of a message on their way, once for each phase in which it may have started.
#[derive(Debug, Clone)]
pub struct Train {
    flits: usize,
    /// For each phase, the cycle in which each flit reached the present point.
    arrivals: Vec<u64>,
    pace: u32,
}

impl Train {
    /// There is none if the `clocks` have only one phase.
    pub fn new(clocks: impl Iterator<Item = u32> + Clone, flits: f64) -> Option<Self> {
        let repeats =
            |cycles: &u32| clocks.clone().all(|it| (cycles * it).is_multiple_of(Speedup::CYCLES));
        let phases = (1..=Speedup::CYCLES).find(repeats).filter(|&it| it > 1)?;
        let flits = flits.round().clamp(1.0, MOST_FLITS) as u64;
        let arrivals = (0..u64::from(phases)).flat_map(|phase| phase..phase + flits).collect();
        Some(Self { flits: flits as usize, arrivals, pace: 1 })
    }

    pub fn pass(mut self, crossing: Crossing) -> Self {
        let [clock, period, cycles, pace] =
            [crossing.clock, Speedup::CYCLES, crossing.cycles, crossing.pace].map(u64::from);
        for message in self.arrivals.chunks_mut(self.flits) {
            let mut earliest = 0;
            for (place, cycle) in message.iter_mut().enumerate() {
                let done = *cycle * clock / period + u64::from(crossing.ticks[place.min(1)]);
                // It leaves in the first cycle that starts after its last tick.
                let leaves = (done * period).div_ceil(clock).max(*cycle).max(earliest);
                (*cycle, earliest) = (leaves + cycles, leaves + pace);
            }
        }
        Self { pace: self.pace.max(crossing.pace), ..self }
    }

    /// The leg that gives the same mean latency as its path so far.
    pub fn as_leg(&self) -> Leg {
        let messages = (0..).zip(self.arrivals.chunks(self.flits));
        let total: u64 = messages.map(|(start, flits)| flits[self.flits - 1] - start).sum();
        let (phases, pace) = ((self.arrivals.len() / self.flits) as f64, f64::from(self.pace));
        Leg { cycles: total as f64 / phases - (self.flits - 1) as f64 * pace, pace }
    }

    /// The work of one [`pass`](Self::pass), in look-ups of a route.
    pub fn steps(&self) -> usize {
        self.arrivals.len().div_ceil(16)
    }
}
