//! Ends a phase of a run once its running figures have stopped moving.

use super::latency::Sum;
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::netlist::Settle;

/// The figures are those of all that arrived since the phase began.
#[derive(Debug, Default)]
pub struct Settling {
    latency: Sum,
    start: Cycle,
    flits_before: u64,
    /// The mean latency and the rate of flits at the end of the last period, or phase.
    last: Option<[f64; 2]>,
    calm_periods: u64,
}

impl Settling {
    pub fn sample(&mut self, simulation: &Simulation) {
        simulation.delivered().for_each(|it| self.latency.add(it.latency()));
    }

    fn figures(&self, simulation: &Simulation) -> Option<[f64; 2]> {
        let flits = simulation.terminals.flits_arrived.saturating_sub(self.flits_before);
        Some([self.latency.mean()?, flits as f64 / (simulation.now - self.start) as f64])
    }

    /// The new phase's first period is held against the whole of the last phase.
    pub fn begin_phase(&mut self, simulation: &Simulation) {
        *self = Self {
            last: self.figures(simulation),
            start: simulation.now,
            flits_before: simulation.terminals.flits_arrived,
            ..Self::default()
        };
    }

    /// Says whether the phase has settled.
    pub fn end_period(&mut self, rule: Settle, simulation: &Simulation) -> bool {
        let figures = self.figures(simulation);
        let is_calm = figures.zip(self.last).is_some_and(|(now, then)| {
            let mut moves = now.into_iter().zip(then).zip([rule.latency, rule.accepted]);
            moves.all(|((now, then), share)| share.is_none_or(|it| (now - then).abs() <= it * now))
        });
        self.last = figures;
        self.calm_periods = if is_calm { self.calm_periods + 1 } else { 0 };
        self.calm_periods >= rule.times
    }
}
