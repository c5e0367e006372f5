//! A run's results with the energy that it took.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::numbers::significant;
use super::table::{section, table};
use crate::cost::{Bill, Clock, Energy};
use crate::netlist::Design;
use crate::sim::Results;

/// What `flitwise run --energy` prints.
#[derive(Debug, Serialize)]
pub struct WithEnergy {
    #[serde(flatten)]
    results: Results,
    clock: Clock,
    energy: Energy,
}

impl WithEnergy {
    /// There is none unless the run counted its activity.
    pub fn new(design: &Design, results: &Results) -> Option<Self> {
        let carried = results.activity.as_ref()?;
        let bill = Bill::new(design);
        let (clock, energy) = (bill.clock(), bill.energy(results, carried));
        let results = results.clone().at_clock(clock.ghz.0, design.terminals());
        Some(Self { results, clock, energy })
    }
}

impl Display for WithEnergy {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", self.results)?;
        section(out, "clock", [self.clock.to_string()])?;
        let per_bit = self.energy.pj_per_bit.map(significant);
        section(out, "energy", per_bit.map(|pj| format!("{pj} pJ for each bit delivered")))?;
        let Energy { components, total, terminals, .. } = &self.energy;
        let rows = components.iter().chain([total, terminals]).map(|it| {
            let figures = [it.switching_nj, it.clock_nj, it.leakage_nj, it.nj, it.watts];
            [it.name.clone()].into_iter().chain(figures.map(significant)).collect()
        });
        let header = ["component", "switching_nj", "clock_nj", "leakage_nj", "nj", "watts"];
        writeln!(out, "\n{}", table(&header, rows))
    }
}
