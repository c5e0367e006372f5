//! `flitwise rtl`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::netlist::NetlistArguments;
use super::print::{print, print_json};
use super::replay::TraceArguments;
use crate::base::error::Result;
use crate::cost::Liberty;
use crate::report::twin::{Report, Synthesized};
use crate::rtl::{Sources, Twin, mapping, synthesis, verify};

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

    /// Replace files in that folder that you have made or edited
    #[arg(long)]
    force: bool,

    /// Run the twin in Verilator, and compare every link with the model's on every cycle
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    trace: TraceArguments,

    /// The most cycles to compare
    #[arg(long, value_name = "N", default_value = "1000000", requires = "verify")]
    max_cycles: NonZeroU64,

    /// Synthesize the twin in Yosys, and set its storage, area and depth beside the bill's
    #[arg(long)]
    synthesize: bool,

    /// Map onto this standard-cell library instead, and time the result in OpenSTA; repeat it for a
    /// library of several files
    #[arg(long, value_name = "FILE", requires = "synthesize")]
    liberty: Vec<PathBuf>,

    /// A folder of your own cells, such as flitwise_fifo.sv, that replace the built-in ones
    #[arg(long, value_name = "DIR")]
    cells: Option<PathBuf>,

    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let mut netlist = arguments.netlist.load()?;
    // Only a run needs the traffic, which may not fit a resized network.
    if !arguments.verify {
        netlist.drop_traffic();
    }
    let design = arguments.trace.check(netlist)?;
    let liberty = arguments.liberty.split_first();
    let liberty = liberty.map(|(first, others)| Liberty::open(first, others)).transpose()?;
    if liberty.is_some() {
        mapping::require_tools()?;
    }
    if arguments.synthesize {
        synthesis::require_tools()?;
    }
    if arguments.verify {
        verify::require_tools()?;
    }
    let sources =
        Sources { cells: arguments.cells.as_deref(), trace: arguments.trace.trace.as_deref() };
    let twin = Twin::write(&design, sources, &arguments.out, arguments.force)?;
    let verify = || {
        twin.verify(arguments.max_cycles.get(), |observer| {
            arguments.trace.run(design.clone()).observer(observer).simulate()
        })
    };
    let synthesize = || match &liberty {
        Some(liberty) => twin.map(liberty).map(|it| Synthesized::Cells(it.into())),
        None => twin.synthesize().map(Synthesized::Gates),
    };
    let report = Report {
        files: &twin.files,
        verify: arguments.verify.then(verify).transpose()?,
        synthesis: arguments.synthesize.then(synthesize).transpose()?,
    };
    if arguments.json {
        print_json(&report)?;
    } else {
        let (files, folder) = (report.files.len(), arguments.out.display());
        print(format_args!("wrote {files} files into {folder}\n{report}"))?;
    }
    let at_fault = report.verify.is_some_and(|it| it.mismatches > 0 || it.deadlock);
    Ok(if at_fault { Status::DesignAtFault } else { Status::Done })
}
