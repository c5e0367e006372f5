//! The whole `flitwise` command line, with a switch that brings its own SystemVerilog cell.
//!
//! `cargo run --example own_cell -- rtl examples/own_cell/mesh.toml --out twin --verify`

mod switch;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use flitwise::{Error, Extensions};

fn extensions() -> Result<Extensions, Error> {
    let mut extensions = Extensions::default();
    extensions.architecture::<switch::PriorityDrop>("priority-drop")?;
    Ok(extensions)
}

fn main() -> Result<ExitCode, Error> {
    Ok(extensions()?.main())
}
