//! A run's results with the bill's clock, and the energy that it took.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::numbers::significant;
use super::table::{row, section, table};
use crate::cost::{Bill, Clock, Energy};
use crate::netlist::Design;
use crate::sim::Results;

/// What `flitwise run` prints with `--energy` or a stated clock.
#[derive(Debug, Serialize)]
pub struct WithEnergy {
    #[serde(flatten)]
    results: Results,
    clock: Clock,
    #[serde(skip_serializing_if = "Option::is_none")]
    energy: Option<Energy>,
}

impl WithEnergy {
    /// There is none unless the design has a bill, and a clock is stated or the run counted its
    /// activity.
    pub fn new(design: &Design, results: &Results) -> Option<Self> {
        let is_wanted = results.activity.is_some() || design.cost.clock_ghz.is_some();
        let bill =
            (is_wanted && design.refuse_unbounded("bill").is_ok()).then(|| Bill::new(design))?;
        let energy = results.activity.as_ref().map(|carried| bill.energy(results, carried));
        let clock = bill.clock();
        let results = results.clone().at_clock(clock.ghz.0, design.terminals());
        Some(Self { results, clock, energy })
    }
}

impl Display for WithEnergy {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", self.results)?;
        section(out, "clock", [self.clock.to_string()])?;
        let Some(Energy { components, total, terminals, pj_per_bit }) = &self.energy else {
            return Ok(());
        };
        let per_bit = pj_per_bit.map(significant);
        section(out, "energy", per_bit.map(|pj| format!("{pj} pJ for each bit delivered")))?;
        let rows = components.iter().chain([total, terminals]).map(|it| {
            let figures = [it.switching_nj, it.clock_nj, it.leakage_nj, it.nj, it.watts];
            row(&it.name, figures.map(significant))
        });
        let header = ["component", "switching_nj", "clock_nj", "leakage_nj", "nj", "watts"];
        writeln!(out, "\n{}", table(&header, rows))
    }
}
