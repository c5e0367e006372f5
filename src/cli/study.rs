//! What `sweep`, `compare` and `optimize` do before their runs.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::output::OutputFile;
use crate::base::output_set::{Contents, OutputSet};

pub const RESULTS: &str = "results.csv";
pub const REPORT: &str = "report.html";

/// The three have one set, since each replaces the others' tables and plots.
pub fn outputs(folder: &Path, inputs: Vec<PathBuf>, force: bool) -> OutputSet {
    OutputSet::new(folder, "study", inputs, force)
}

/// Makes some tables, which were too large to be held, and some other files the whole set.
pub fn replace(outputs: &OutputSet, tables: Vec<OutputFile>, others: Vec<Contents>) -> Result<()> {
    let others = others.iter().map(|(name, bytes)| outputs.create(name)?.fill(bytes));
    outputs.replace_by(tables.into_iter().map(Ok).chain(others).collect::<Result<_>>()?)
}

/// How many runs of a study go on at once. More than the cores would only hold memory.
pub fn use_threads(most: Option<NonZeroUsize>) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = most.map_or(cores, |most| cores.min(most.get()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    pool.map_err(|cause| Error::new(format!("cannot start {threads} threads: {cause}")))
}
