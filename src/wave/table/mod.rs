//! Cycle tables: a line of text for each cycle, and a column for each signal that does something.

mod follow;
mod layout;
mod sheet;
mod window;

use std::fmt;
use std::ops::RangeBounds;

use super::paths::Paths;
use super::span::Span;
use crate::base::error::{Error, Result};
use crate::sim::Run;
use follow::Follower;
use window::Window;

/// The most signals that tables are made from.
const MAX_COLUMNS: usize = 50_000;
/// The tables end when they hold this many readings.
const MAX_CELLS: usize = 2_000_000;

/// Text tables of what some switches did, a line a cycle, with their legend.
///
/// It prints as `flitwise watch` does, and suits a snapshot test.
///
/// ```
/// let design = flitwise::Netlist::load("hw/mesh8x8.toml")?.check()?;
/// let table = flitwise::Run::new(design).cycle_table(&["s3_3.in0"], 100..120)?;
/// assert!(table.to_string().starts_with("s3_3\n"));
/// # Ok::<(), flitwise::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CycleTable {
    text: String,
    pub(crate) deadlocked: bool,
    /// Whether the run was stopped from outside before the tables were complete.
    pub(crate) interrupted: bool,
}

impl fmt::Display for CycleTable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Run<'_> {
    /// Simulates as far as needed for a table of each switch or terminal that `paths` name.
    ///
    /// If `cycles` has no end, the tables show 40 cycles from the first in which anything happens.
    pub fn cycle_table(self, paths: &[&str], cycles: impl RangeBounds<u64>) -> Result<CycleTable> {
        let mut window = Window::new(Paths::new(paths)?, Span::of(cycles));
        let results = self.simulate_for(Some(&mut window))?;
        window.finish(&results)
    }

    /// Simulates as far as needed for a table of each switch that one message passes.
    ///
    /// Messages count from 0 in the order in which they enter the network.
    pub fn follow(self, message: u64) -> Result<CycleTable> {
        let mut follower = Follower::new(message);
        let results = self.simulate_for(Some(&mut follower))?;
        follower.finish(&results)
    }
}

fn too_many_columns() -> Error {
    Error::new(format!("tables are limited to {MAX_COLUMNS} signals"))
        .remedy("name fewer switches, or a part of one, as in `NAME.in0`")
}
