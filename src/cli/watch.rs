//! `flitwise watch`.

use clap::Args;

use super::netlist::NetlistArguments;
use super::print::print;
use super::replay::TraceArguments;
use super::{Status, progress};
use crate::base::error::Result;
use crate::wave::Span;

/// Show what switches do, a line a cycle, or follow one message hop by hop
#[derive(Debug, Args)]
#[command(after_help = "Examples: flitwise watch hw/mesh8x8.toml s3_3.in0 --cycles 100:120
          flitwise watch hw/mesh8x8.toml --message 500")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// Switches or terminals, or parts of them, as in s1_1 or 's*.in0' [default: the first switch]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,

    /// Both ends included; with no TO, 40 cycles from the first in which anything happens
    #[arg(long, value_name = "FROM:TO")]
    cycles: Option<Span>,

    /// Follow one message; they count from 0 in the order in which they enter the network
    #[arg(long, value_name = "N", conflicts_with_all = ["paths", "cycles"])]
    message: Option<u64>,

    #[command(flatten)]
    trace: TraceArguments,
}

pub fn main(mut arguments: Arguments) -> Result<Status> {
    let design = arguments.trace.check(arguments.netlist.load()?)?;
    if arguments.paths.is_empty() {
        arguments.paths.push(design.graph.switch_name(0));
    }
    let paths: Vec<_> = arguments.paths.iter().map(String::as_str).collect();
    let mut reporter = progress::reporter();
    let run = arguments.trace.run(design).on_progress(&mut reporter);
    let table = match arguments.message {
        Some(message) => run.follow(message),
        None => run.cycle_table(&paths, arguments.cycles.unwrap_or_default()),
    };
    drop(reporter);
    let table = table?;
    print(&table)?;
    Ok(Status::of_run(table.deadlocked, table.interrupted))
}
