//! The whole `flitwise` command line, with one more kind of switch: MinBD.
//!
//! `cargo run --release --example minbd -- run examples/minbd/mesh.toml`

mod router;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use flitwise::{Error, Extensions};

fn extensions() -> Result<Extensions, Error> {
    let mut extensions = Extensions::default();
    extensions.architecture::<router::MinBd>("minbd")?;
    Ok(extensions)
}

fn main() -> Result<ExitCode, Error> {
    Ok(extensions()?.main())
}
