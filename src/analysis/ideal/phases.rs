//! A lone message's time under clock domains or a fractional `clock_speedup`.
//!
//! Such a switch ticks more often in some cycles than in others, so a flit's time in it depends on
//! the cycle in which it arrives, and that depends on the switches before. No mean delay for each
//! hop can stand for this: a message is followed along its path, from each phase of the clocks.

use super::timing::{Leg, behind_head};
use crate::component::clock::Passage;
use crate::component::pacer::{Pacer, Rate};
use crate::switch::design::Speedup;

/// Later flits are taken to follow at the path's slowest pace.
const MOST_FLITS: f64 = 32.0;

/// One switch and the link after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Crossing {
    /// What a head, and a later flit, take on the switch's clock.
    pub ticks: [u32; 2],
    /// That clock's ticks in [`Speedup::CYCLES`] cycles of the switch's links.
    pub clock: u32,
    /// What each flit takes besides.
    pub passage: Passage,
    pub rate: Rate,
    /// The flits that arrive before the first of them may go on.
    pub stored_flits: u32,
}

/// The flits of a message on their way, once for each phase in which it may have started.
#[derive(Debug, Clone)]
pub struct LoneMessage {
    flits: usize,
    /// For each phase, the cycle in which each flit reached the present point.
    arrivals: Vec<u64>,
    pace: f64,
}

impl LoneMessage {
    /// There is none if the `clocks` have only one phase.
    pub fn new(clocks: impl Iterator<Item = u32> + Clone, flits: f64) -> Option<Self> {
        let repeats =
            |cycles: &u32| clocks.clone().all(|it| (cycles * it).is_multiple_of(Speedup::CYCLES));
        let phases = (1..=Speedup::CYCLES).find(repeats).filter(|&it| it > 1)?;
        let flits = flits.round().clamp(1.0, MOST_FLITS) as u64;
        let arrivals = (0..u64::from(phases)).flat_map(|phase| phase..phase + flits).collect();
        Some(Self { flits: flits as usize, arrivals, pace: 1.0 })
    }

    pub fn pass(mut self, crossing: Crossing) -> Self {
        let [clock, period] = [crossing.clock, Speedup::CYCLES].map(u64::from);
        let (passage @ Passage { from, to, .. }, stored) =
            (crossing.passage, crossing.stored_flits);
        let pace = self.pace.max(crossing.rate.cycles_per_flit() / from.ratio());
        let beyond = behind_head((stored as usize).saturating_sub(self.flits) as f64 + 1.0, pace);
        for message in self.arrivals.chunks_mut(self.flits) {
            let (mut pacer, mut next_tick, mut next_arrival) = (Pacer::new(crossing.rate, 0), 0, 0);
            for (place, cycle) in message.iter_mut().enumerate() {
                let here = from.tick_in(*cycle);
                let done = here * clock / period + u64::from(crossing.ticks[place.min(1)]);
                // It leaves in the first cycle that starts after its last tick.
                let leaves = (done * period).div_ceil(clock).max(here).max(next_tick);
                pacer.send(leaves, false);
                next_tick = pacer.ready().max(leaves + 1);
                *cycle = passage.arrival(from.start(leaves)).max(next_arrival);
                next_arrival = to.start(to.tick_in(*cycle) + 1);
            }
            for packet in message.chunks_mut(stored.max(1) as usize) {
                packet.fill(packet[packet.len() - 1] + beyond as u64);
            }
        }
        Self { pace: if stored > 1 { 1.0 } else { pace }, ..self }
    }

    /// The leg that gives the same mean latency as its path so far.
    pub fn as_leg(&self) -> Leg {
        let messages = (0..).zip(self.arrivals.chunks(self.flits));
        let total: u64 = messages.map(|(start, flits)| flits[self.flits - 1] - start).sum();
        let (phases, pace) = ((self.arrivals.len() / self.flits) as f64, self.pace);
        Leg { cycles: total as f64 / phases - behind_head(self.flits as f64, pace), pace }
    }

    /// The work of one [`pass`](Self::pass), in look-ups of a route.
    pub fn steps(&self) -> usize {
        self.arrivals.len().div_ceil(16)
    }
}
