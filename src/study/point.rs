//! One run of a study.

use std::path::PathBuf;
use std::sync::Arc;

use super::row::Row;
use crate::analysis::ideal;
use crate::base::error::Result;
use crate::netlist::{Design, Netlist};
use crate::sim::{Detail, Run};
use crate::trace::Reading;

#[derive(Debug, Clone)]
pub struct Point {
    pub netlist: Arc<Netlist>,
    /// Each as `--set` takes it.
    pub assignments: Vec<Arc<str>>,
    /// In place of the netlist's own.
    pub seed: Option<u64>,
    pub trace: Option<Box<Replayed>>,
}

/// A trace that takes the place of the netlist's traffic.
#[derive(Debug, Clone)]
pub struct Replayed {
    pub file: PathBuf,
    pub reading: Reading,
}

impl Point {
    /// The netlist as it is simulated.
    pub fn resolved(&self) -> Result<Netlist> {
        let mut netlist = Netlist::clone(&self.netlist);
        self.assignments.iter().try_for_each(|assignment| netlist.set(assignment))?;
        if let Some(seed) = self.seed {
            netlist.set(&format!("run.seed={seed}"))?;
        }
        netlist.set_replayed(self.trace.is_some());
        Ok(netlist)
    }

    pub fn design(&self) -> Result<Design> {
        self.resolved()?.check()
    }

    /// Simulates and bills it. Bad input gives a row too.
    pub fn evaluate(&self) -> Row {
        self.simulate().unwrap_or_else(|error| Row::invalid(&error))
    }

    fn simulate(&self) -> Result<Row> {
        let design = Arc::new(self.design()?);
        let mut run =
            Run::new(design.clone()).detail(Detail { activity: true, ..Detail::default() });
        if let Some(Replayed { file, reading }) = self.trace.as_deref() {
            run = run.trace(file).reading(reading.clone());
        }
        let mut results = run.simulate()?;
        results.ideal = ideal::beside_run(&design, results.flit_hops);
        Ok(Row::new(&design, results))
    }
}
