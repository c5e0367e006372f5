//! How many sets of faults a network tolerates.

mod batch;
mod connected;
mod routable;
mod sets;
#[cfg(test)]
mod tests;
mod throughput;

use clap::ValueEnum;
use itertools::Itertools;
use serde::Serialize;

use super::Budget;
use super::graph::theory::Between;
use crate::base::error::Result;
use crate::netlist::Design;
use batch::{Batch, Cases};
use connected::Connected;
use routable::Routable;
pub use sets::{Named, Sets};
pub use throughput::Loss;

/// Some seconds' work.
const STEPS: u64 = 1 << 30;
/// Unless a number is asked for: the most sets that are all tried, and the largest sample of more.
const FEW: u64 = 1 << 22;
const SAMPLE: u64 = 100_000;
/// The standard deviations that hold 95% of a normal distribution.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// Some path joins every pair of terminals
    Connected,
    /// One of the paths that the netlist's routing allows does
    Routable,
    /// Likewise, or two such paths do, by way of a third terminal
    TwoPass,
}

trait Judge {
    fn tolerated(&self, batch: &Batch, budget: &mut Budget) -> Cases;
}

/// The fields are keys of `faults`' JSON; `docs/analysis.md` defines them.
#[derive(Debug, Clone, Serialize)]
pub struct Tolerance {
    pub criterion: Criterion,
    pub failed_links: usize,
    pub failed_switches: usize,
    /// How many there are, if that can be counted in 64 bits.
    pub sets: Option<u64>,
    pub exhaustive: bool,
    pub cases: u64,
    pub tolerated: u64,
    pub share: f64,
    pub interval: Option<Between>,
    /// The first set that was not tolerated.
    pub counterexample: Option<Vec<Named>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throughput: Option<Loss>,
}

impl Tolerance {
    /// By the wiring alone. Tries at `most` so many sets, or else as many as a few seconds allow.
    pub fn of_wiring(sets: &Sets, most: Option<u64>) -> Self {
        Self::count(Criterion::Connected, &Connected::new(sets.graph), sets, most)
    }

    /// Likewise, by any criterion.
    pub fn of(
        design: &Design,
        criterion: Criterion,
        sets: &Sets,
        most: Option<u64>,
    ) -> Result<Self> {
        if criterion == Criterion::Connected {
            return Ok(Self::of_wiring(sets, most));
        }
        let judge = Routable::new(design.original(), criterion == Criterion::TwoPass)?;
        Ok(Self::count(criterion, &judge, sets, most))
    }

    fn count(criterion: Criterion, judge: &dyn Judge, sets: &Sets, most: Option<u64>) -> Self {
        let most = most.unwrap_or_else(|| affordable(judge, sets));
        let (mut cases, mut tolerated, mut counterexample) = (0, 0, None);
        for chunk in &sets.at_most(most).chunks(Batch::MOST) {
            let chunk = chunk.collect_vec();
            let passed = judge.tolerated(&Batch::new(sets.graph, &chunk), &mut Budget(0));
            cases += chunk.len() as u64;
            tolerated += u64::from(passed.count_ones());
            let failed = chunk.get(passed.trailing_ones() as usize);
            counterexample = counterexample.or_else(|| failed.map(|set| set.named(sets.graph)));
        }
        let exhaustive = sets.are_at_most(most);
        Self {
            criterion,
            failed_links: sets.links,
            failed_switches: sets.switches,
            sets: sets.count(),
            exhaustive,
            cases,
            tolerated,
            share: tolerated as f64 / cases as f64,
            interval: (!exhaustive).then(|| wilson(tolerated, cases)),
            counterexample,
            throughput: None,
        }
    }
}

/// How many sets to try, from the steps that one batch takes.
fn affordable(judge: &dyn Judge, sets: &Sets) -> u64 {
    let (trial, mut budget) = (sets.at_most(Batch::MOST as u64).collect_vec(), Budget(STEPS));
    let batch = Batch::new(sets.graph, &trial);
    budget.spend(batch.steps);
    judge.tolerated(&batch, &mut budget);
    let most = (STEPS / (STEPS - budget.0) * Batch::MOST as u64).min(FEW);
    if sets.are_at_most(most) { most } else { most.min(SAMPLE) }
}

/// Wilson's 95% interval of a share, which unlike the plain one holds near none and all.
fn wilson(hits: u64, trials: u64) -> Between {
    let lower = |hits: u64| {
        let (hits, trials) = (hits as f64, trials as f64);
        let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
        ((hits + Z * Z / 2.0 - spread) / (trials + Z * Z)).max(0.0)
    };
    Between { lower: lower(hits), upper: 1.0 - lower(trials - hits) }
}
