//! `flitwise run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::common::{NetlistArguments, TraceArguments, print, print_json, tell};
use super::{Status, progress};
use crate::base::error::Result;
use crate::report::energy::WithEnergy;
use crate::report::summary::Summary;

/// Simulate a netlist on its own traffic or on a trace
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise run hw/mesh8x8.toml --set traffic.load=0.2")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    #[command(flatten)]
    trace: TraceArguments,

    /// Write every message to a CSV file that replays as a trace
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Also give each component's energy and power, at the stated or else the estimated clock
    #[arg(long)]
    energy: bool,

    /// The most threads to simulate on; results do not depend on it
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let design = arguments.trace.check(arguments.netlist.load()?)?;
    if arguments.threads.is_some_and(|threads| threads.get() > 1) {
        tell("note: the simulation runs on one thread");
    }
    let mut reporter = progress::reporter();
    let run = arguments.trace.run(design.clone()).record(arguments.record);
    let run = run.counts_activity(arguments.energy);
    let results = run.on_progress(&mut reporter).simulate();
    drop(reporter);
    let results = results?;
    match (WithEnergy::new(&design, &results), arguments.json) {
        (Some(whole), true) => print_json(&whole),
        (Some(whole), false) => print(whole),
        (None, true) => print_json(&results),
        (None, false) => print(Summary(&results)),
    }?;
    Ok(match (results.deadlock, results.interrupted) {
        (true, _) => Status::DesignAtFault,
        (false, true) => Status::Interrupted,
        (false, false) => Status::Done,
    })
}
