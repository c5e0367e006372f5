//! The patterns that a file gives: traffic matrices and flow lists.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::config::error::{Checked, ConfigError};
use crate::trace::{Flow, Matrix};
use crate::traffic::packing::Packing;
use crate::traffic::synthetic::Load;
use crate::traffic::weights::{Flows, Weights};

pub type Reader = fn(&Path, terminals: u32, Packing) -> Result<Weights>;

pub fn matrix(path: &Path, terminals: u32, _: Packing) -> Result<Weights> {
    let matrix = Matrix::load(path, terminals)?;
    let side = matrix.rows.len();
    if side > terminals as usize {
        let message = format!("the matrix has {side} rows, but there are {terminals} terminals");
        return Err(Error::new(message).in_file(path));
    }
    Weights::of_matrix(matrix.cells()).ok_or_else(|| nothing_is_sent(path))
}

pub fn flows(path: &Path, terminals: u32, packing: Packing) -> Result<Weights> {
    let flows = Flow::load(path, terminals)?;
    if flows.iter().any(|flow| flow.start > 0 || flow.stop.is_some()) {
        return Err(Error::new("a pattern's flows do not start or stop")
            .in_file(path)
            .remedy("remove those columns, or replay the list with `--trace`"));
    }
    let rates = flows.iter().map(|it| ([it.source, it.destination], it.rate));
    let weights = match flows.iter().map(|it| it.bytes).collect::<Option<Vec<_>>>() {
        Some(sizes) => {
            Weights::of_flows(rates.zip(sizes).map(|(it, bytes)| (it.0, it.1, bytes)), packing)
        }
        None => Weights::of_rates(rates),
    };
    weights.ok_or_else(|| nothing_is_sent(path))
}

fn nothing_is_sent(path: &Path) -> Error {
    Error::new("no weight or rate is above 0, or their sum is too large").in_file(path)
}

/// The load of a source that states none.
pub fn own_load(flows: Option<Flows>) -> Checked<Load> {
    match flows.map(|flows| flows.load) {
        None => Err(ConfigError::new("load", "is missing")
            .remedy("give flits per terminal per cycle, as in `load = 0.3`")),
        Some(load) if load > 1.0 + 1e-9 => Err(too_fast(load)),
        Some(load) => Ok(Load::Flits(load.min(1.0))),
    }
}

pub fn too_fast(load: f64) -> ConfigError {
    ConfigError::new("file", format!("one terminal's flows come to {load:.3} flits a cycle"))
        .remedy("widen the links, or give a `load` to scale the rates to")
}
