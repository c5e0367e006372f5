//! `flitwise rtl`.

use std::fmt::{self, Display};
use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Status;
use super::common::{NetlistArguments, TraceArguments, print, print_json};
use crate::base::error::Result;
use crate::rtl::verify::{self, Mismatch, Verification};
use crate::rtl::{Sources, Twin};

/// Write a netlist as synthesizable SystemVerilog, and check that against the model and the bill
#[derive(Debug, Args)]
#[command(
    after_help = "Example: flitwise rtl hw/clusters.toml --out twin --verify",
    mut_arg("trace", |trace| trace.requires("verify"))
)]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// The folder to write into; it is created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Run the twin in Verilator, and compare every link with the model's on every cycle
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    trace: TraceArguments,

    /// The most cycles to compare
    #[arg(long, value_name = "N", default_value = "1000000", requires = "verify")]
    max_cycles: NonZeroU64,

    /// A folder of your own cells, such as flitwise_fifo.sv, that replace the built-in ones
    #[arg(long, value_name = "DIR")]
    cells: Option<PathBuf>,

    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Serialize)]
struct Report<'a> {
    files: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    verify: Option<Verification>,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let design = arguments.trace.check(arguments.netlist.load()?)?;
    if arguments.verify {
        verify::require_tools()?;
    }
    let sources =
        Sources { cells: arguments.cells.as_deref(), trace: arguments.trace.trace.as_deref() };
    let twin = Twin::write(&design, sources, &arguments.out)?;
    let verify = || {
        twin.verify(arguments.max_cycles.get(), |observer| {
            arguments.trace.run(design.clone()).observer(observer).simulate()
        })
    };
    let report = Report { files: &twin.files, verify: arguments.verify.then(verify).transpose()? };
    if arguments.json {
        print_json(&report)?;
    } else {
        let (files, folder) = (report.files.len(), arguments.out.display());
        print(format_args!("wrote {files} files into {folder}\n{report}"))?;
    }
    let at_fault = report.verify.is_some_and(|it| it.mismatches > 0 || it.deadlock);
    Ok(if at_fault { Status::DesignAtFault } else { Status::Done })
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(verification) = &self.verify {
            write_verification(out, verification)?;
        }
        Ok(())
    }
}

fn write_verification(out: &mut fmt::Formatter, found: &Verification) -> fmt::Result {
    let Verification { cycles, flits, credits, .. } = found;
    if let Some(Mismatch { cycle, signal, model, twin }) = &found.first_mismatch {
        return writeln!(
            out,
            "MISMATCH in cycle {cycle}: {signal} is {model} in the model and {twin} in the twin"
        );
    }
    writeln!(out, "the twin matches the model: {cycles} cycles, {flits} flits, {credits} credits")?;
    if found.cut_short {
        writeln!(out, "the run goes on beyond that; --max-cycles compares more of it")?;
    }
    if found.deadlock {
        writeln!(out, "DEADLOCK in both; `flitwise run` names its channels")?;
    }
    Ok(())
}
