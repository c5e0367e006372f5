//! Tells a backlog that keeps growing from one that only fluctuates.

use super::message_records::MessageRecords;
use super::simulation::Simulation;
use crate::traffic::arrivals::Arrivals;
use crate::traffic::synthetic::Traffic;

/// Each terminal's messages at one moment.
#[derive(Debug)]
pub struct Backlog {
    terminals: Vec<Tally>,
    /// The flits that wait behind another message in a switch, as messages of the mean length, and
    /// the replies to operations that are ready and cannot leave.
    buffered: u64,
    /// The fullest queue of any switch, as if its link had always been busy.
    fullest: Tally,
    clumps: Clumps,
}

/// The messages that come at once besides the first: at even intervals, and by chance.
#[derive(Debug, Clone, Copy, Default)]
struct Clumps {
    periodic: u64,
    random: u64,
}

impl Clumps {
    fn of(traffic: &[Traffic]) -> Self {
        traffic.iter().fold(Self::default(), |sum, it| match it.arrivals {
            Arrivals::Periodic => Self { periodic: sum.periodic + it.clump() - 1, ..sum },
            _ => Self { random: sum.random.max(it.clump() - 1), ..sum },
        })
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    created: u64,
    /// Those that are set up and have not entered. Messages in flight are no backlog.
    queued: u64,
}

impl Tally {
    /// While n messages come to a queue that can just keep up, it wanders by about the square root
    /// of n. One that cannot keep up grows in proportion to n. Clumps add to the wandering.
    fn outgrew(self, earlier: Self, deviations: u64, clumps: Clumps) -> bool {
        let growth = self.queued.saturating_sub(earlier.queued);
        let variance = (self.created - earlier.created).saturating_mul(1 + clumps.random);
        growth > deviations * variance.isqrt() + clumps.periodic
    }
}

impl Backlog {
    /// Deviations that chance does not reach, for the whole network and for its worst terminal.
    const WHOLE: u64 = 4;
    const WORST: u64 = 8;

    pub fn of(simulation: &Simulation) -> Self {
        let set_up = simulation.now.saturating_sub(simulation.design.interface.setup_cycles);
        let tally = |terminal| {
            let queued = simulation.terminals.sources.queued(terminal, set_up).count() as u64;
            Tally { created: simulation.terminals.begun[terminal as usize] + queued, queued }
        };
        let MessageRecords { entered, flits_entered, .. } = simulation.terminals.message_records;
        let messages = |flits| {
            (u128::from(flits) * u128::from(entered) / u128::from(flits_entered.max(1))) as u64
        };
        let message_flits = flits_entered.div_ceil(entered.max(1));
        let (mut flits, mut most) = (0, 0);
        simulation.queues(|_, _, held, _| {
            let behind = u64::from(held).saturating_sub(message_flits);
            (flits, most) = (flits + behind, most.max(behind));
        });
        let at_memories = simulation.terminals.memories.iter().map(|it| it.ready(simulation.now));
        let split = simulation.network.wait_buffers.iter().map(|it| u64::from(it.answered));
        Self {
            terminals: (0..simulation.design.terminals()).map(tally).collect(),
            buffered: messages(flits) + at_memories.chain(split).sum::<u64>(),
            fullest: Tally { created: messages(simulation.now), queued: messages(most) },
            clumps: Clumps::of(&simulation.design.traffic),
        }
    }

    /// Whether it has grown beyond chance since an earlier moment, or since reset.
    pub fn outgrew(&self, earlier: &Self) -> bool {
        let (whole, count, reset) = (self.whole(), self.terminals.len() as u64, Tally::default());
        let mean = Tally { created: whole.created / count, queued: whole.queued / count };
        let mut terminals = self.terminals.iter().zip(&earlier.terminals);
        let is_starved = |now: &Tally, then| now.outgrew(then, Self::WORST, self.clumps);
        whole.outgrew(earlier.whole(), Self::WHOLE, self.clumps)
            || mean.outgrew(reset, Self::WHOLE, self.clumps)
            || self.fullest.outgrew(reset, Self::WORST, self.clumps)
            || terminals.any(|(now, &then)| is_starved(now, then) || is_starved(now, reset))
    }

    fn whole(&self) -> Tally {
        self.terminals.iter().fold(Tally { created: 0, queued: self.buffered }, |sum, tally| {
            Tally { created: sum.created + tally.created, queued: sum.queued + tally.queued }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backlog(created: u64, queued: impl Fn(usize) -> u64) -> Backlog {
        let terminals = (0..1000).map(|terminal| Tally { created, queued: queued(terminal) });
        Backlog {
            terminals: terminals.collect(),
            buffered: 0,
            fullest: Tally::default(),
            clumps: Clumps::default(),
        }
    }

    #[test]
    fn growth_counts_if_it_is_general_or_one_terminal_starves() {
        let earlier = backlog(400, |_| 2);
        assert!(!backlog(800, |terminal| terminal as u64 % 7).outgrew(&earlier));
        assert!(backlog(800, |_| 10).outgrew(&earlier));
        assert!(backlog(800, |terminal| if terminal == 5 { 300 } else { 2 }).outgrew(&earlier));
    }
}
