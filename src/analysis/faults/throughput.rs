//! The throughput that faults cost, found by simulating the network with them.

use std::ops::ControlFlow;

use serde::Serialize;

use super::sets::{Named, Sets};
use crate::analysis::estimate::Estimate;
use crate::base::error::Result;
use crate::netlist::Design;
use crate::sim::{Progress, Run};
use crate::traffic::synthetic::Load;

/// Throughputs are those accepted from saturating sources.
#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    pub intact: f64,
    /// The mean of the runs, and half the width of its 95% interval if they are a sample.
    pub faulty: f64,
    pub ci95: Option<f64>,
    /// As a share of `intact`, unless that is nothing.
    pub lost: Option<f64>,
    /// Whether any run, the intact one too, ended so.
    pub deadlock: bool,
    /// The worst first.
    pub runs: Vec<Trial>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Trial {
    pub faults: Vec<Named>,
    pub accepted: f64,
    pub dropped: u64,
}

impl Loss {
    /// Simulates at `most` so many sets. `None` if `report` breaks that off.
    pub fn measure(
        design: &Design,
        sets: &Sets,
        most: u64,
        report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Option<Self>> {
        let mut intact = Design::clone(design);
        intact.outages.clear();
        intact.traffic.iter_mut().for_each(|traffic| traffic.load = Load::Saturating);
        let total = 1 + sets.count().map_or(most, |count| count.min(most));
        let mut simulate = |design: Design, done| {
            let mut report = |_| report(Progress { phase: "simulating", done, total });
            Run::new(design).on_progress(&mut report).simulate()
        };
        let (mut runs, mut deadlock) = (Vec::new(), false);
        for (done, set) in (0..).zip(sets.at_most(most)) {
            let results = simulate(intact.with_failed(set.links(sets.graph).collect())?, done)?;
            if results.interrupted {
                return Ok(None);
            }
            deadlock |= results.deadlock;
            let (accepted, dropped) = (results.throughput.accepted, results.messages.dropped);
            runs.push(Trial { faults: set.named(sets.graph), accepted, dropped });
        }
        let results = simulate(intact, total - 1)?;
        runs.sort_by(|a, b| a.accepted.total_cmp(&b.accepted));
        let intact = results.throughput.accepted;
        let accepted: Vec<_> = runs.iter().map(|run| run.accepted).collect();
        let Estimate { mean: faulty, ci95 } = Estimate::of(&accepted).expect("some set is tried");
        Ok((!results.interrupted).then(|| Self {
            intact,
            faulty,
            ci95: ci95.filter(|_| !sets.are_at_most(most)),
            lost: (intact > 0.0).then(|| 1.0 - faulty / intact),
            deadlock: deadlock || results.deadlock,
            runs,
        }))
    }
}
