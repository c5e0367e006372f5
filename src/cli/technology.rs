//! `flitwise technology`.

use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::print::print;
use crate::base::error::Result;
use crate::base::output_set::OutputSet;
use crate::cost::Liberty;

/// Turn a standard-cell library into a technology file for the cost model
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise technology cells.lib --out process.toml")]
pub struct Arguments {
    /// The library, in Liberty format; it may be gzipped, and split over several files
    #[arg(value_name = "LIBERTY", required = true)]
    liberty: Vec<PathBuf>,

    /// The file to write, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Replace that file even if you have made or edited it
    #[arg(long, requires = "out")]
    force: bool,
}

pub fn main(Arguments { liberty: paths, out, force }: Arguments) -> Result<Status> {
    let liberty = Liberty::open(&paths[0], &paths[1..])?;
    liberty.technology().map_err(|error| error.in_file(&paths[0]))?;
    let text = liberty.technology_file();
    match out {
        Some(out) => OutputSet::write_alone(&out, text.into(), paths, force)?,
        None => print(&text)?,
    }
    Ok(Status::Done)
}
