//! `flitwise rtl`.

use std::fmt::{self, Display};
use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Status;
use super::common::{NetlistArguments, TraceArguments, print, print_json};
use crate::base::error::Result;
use crate::cost::{Figure, Size};
use crate::report::table::{significant, table};
use crate::rtl::synthesis::{self, Sizes, Synthesis};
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

    /// Synthesize the twin in Yosys, and set its storage, area and depth beside the bill's
    #[arg(long)]
    synthesize: bool,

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
    #[serde(skip_serializing_if = "Option::is_none")]
    synthesis: Option<Synthesis>,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let mut netlist = arguments.netlist.load()?;
    // Only a run needs the traffic, which may not fit a resized network.
    if !arguments.verify {
        netlist.drop_traffic();
    }
    let design = arguments.trace.check(netlist)?;
    if arguments.synthesize {
        synthesis::require_tools()?;
    }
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
    let report = Report {
        files: &twin.files,
        verify: arguments.verify.then(verify).transpose()?,
        synthesis: arguments.synthesize.then(|| twin.synthesize()).transpose()?,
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

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(verification) = &self.verify {
            write_verification(out, verification)?;
        }
        self.synthesis.iter().try_for_each(|synthesis| write_synthesis(out, synthesis))
    }
}

fn write_synthesis(out: &mut fmt::Formatter, found: &Synthesis) -> fmt::Result {
    let row = |name: &str, count: String, Sizes { bill, yosys }: Sizes| {
        let figures = |it: Size| [Some(it.storage_bits), Some(it.gates), it.depth];
        let pairs = figures(bill).into_iter().zip(figures(yosys)).flat_map(<[_; 2]>::from);
        let cells = pairs.map(|it: Option<Figure>| it.map(significant).unwrap_or_default());
        [name.to_owned(), count].into_iter().chain(cells).collect()
    };
    let header = ["part", "count", "storage_bits", "yosys", "gates", "yosys", "depth", "yosys"];
    let parts = found.parts.iter().map(|part| row(&part.name, part.count.to_string(), part.each));
    writeln!(
        out,
        "\n{}\n",
        table(&header, parts.chain([row("total", String::new(), found.total)]))
    )?;
    let Synthesis { storage_ratio, area_ratio, depth_ratio, .. } = found;
    writeln!(
        out,
        "the bill over Yosys: storage {storage_ratio:.3}, area {area_ratio:.3}, depth {depth_ratio:.3}"
    )
}

fn write_verification(out: &mut fmt::Formatter, found: &Verification) -> fmt::Result {
    let Verification { cycles, flits, credits, .. } = found;
    found.warnings.iter().try_for_each(|warning| writeln!(out, "{warning}"))?;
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
