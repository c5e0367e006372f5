//! Tells a backlog that keeps growing from one that only fluctuates.

use super::simulation::Simulation;

/// Each terminal's messages at one moment.
#[derive(Debug)]
pub struct Backlog(Vec<Tally>);

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    created: u64,
    /// Those that are set up and have not entered. Messages in flight are no backlog.
    queued: u64,
}

impl Tally {
    /// While n messages come to a queue that can just keep up, it wanders by about the square root
    /// of n. One that cannot keep up grows in proportion to n.
    fn outgrew(self, earlier: Self, deviations: u64) -> bool {
        let growth = self.queued.saturating_sub(earlier.queued);
        growth > deviations * (self.created - earlier.created).isqrt()
    }
}

impl Backlog {
    /// Deviations that chance does not reach, for the whole network and for its worst terminal.
    const WHOLE: u64 = 4;
    const WORST: u64 = 8;

    pub fn of(simulation: &Simulation) -> Self {
        let set_up = simulation.now.saturating_sub(simulation.design.interface.setup_cycles);
        let tally = |terminal| {
            let queued = simulation.sources.queued(terminal, set_up).count() as u64;
            Tally { created: simulation.interfaces[terminal as usize].messages + queued, queued }
        };
        Self((0..simulation.design.terminals()).map(tally).collect())
    }

    /// Whether it has grown beyond chance since an earlier moment, or since reset.
    pub fn outgrew(&self, earlier: &Self) -> bool {
        let (whole, count, reset) = (self.whole(), self.0.len() as u64, Tally::default());
        let mean = Tally { created: whole.created / count, queued: whole.queued / count };
        let mut terminals = self.0.iter().zip(&earlier.0);
        whole.outgrew(earlier.whole(), Self::WHOLE)
            || mean.outgrew(reset, Self::WHOLE)
            || terminals.any(|(now, &then)| {
                now.outgrew(then, Self::WORST) || now.outgrew(reset, Self::WORST)
            })
    }

    fn whole(&self) -> Tally {
        self.0.iter().fold(Tally::default(), |sum, tally| Tally {
            created: sum.created + tally.created,
            queued: sum.queued + tally.queued,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backlog(created: u64, queued: impl Fn(usize) -> u64) -> Backlog {
        Backlog((0..1000).map(|terminal| Tally { created, queued: queued(terminal) }).collect())
    }

    #[test]
    fn growth_counts_if_it_is_general_or_one_terminal_starves() {
        let earlier = backlog(400, |_| 2);
        assert!(!backlog(800, |terminal| terminal as u64 % 7).outgrew(&earlier));
        assert!(backlog(800, |_| 10).outgrew(&earlier));
        assert!(backlog(800, |terminal| if terminal == 5 { 300 } else { 2 }).outgrew(&earlier));
    }
}
