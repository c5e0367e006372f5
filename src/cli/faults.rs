//! `flitwise faults`.

use std::num::{NonZeroU32, NonZeroU64};

use clap::{ArgGroup, Args};

use super::netlist::NetlistArguments;
use super::print::print_answer;
use super::{Status, progress};
use crate::analysis::faults::{Criterion, Loss, Sets, Tolerance};
use crate::base::error::Result;

/// Count the sets of failed links or switches that a network tolerates
#[derive(Debug, Args)]
#[command(group = ArgGroup::new("what").required(true).multiple(true))]
#[command(after_help = "Example: flitwise faults hw/mesh8x8.toml --links 2")]
pub struct Arguments {
    #[command(flatten)]
    netlist: NetlistArguments,

    /// How many links between switches fail together
    #[arg(long, value_name = "K", group = "what")]
    links: Option<usize>,

    /// How many switches fail together
    #[arg(long, value_name = "K", group = "what")]
    switches: Option<usize>,

    /// What must hold for a set to be tolerated
    #[arg(long, value_enum, ignore_case = true, default_value = "connected")]
    criterion: Criterion,

    /// Draw this many sets if there are more [default: as many as a few seconds allow]
    #[arg(long, value_name = "N")]
    samples: Option<NonZeroU64>,

    /// Also simulate up to this many sets at saturation, for the throughput that they cost
    #[arg(long, value_name = "RUNS", num_args = 0..=1, default_missing_value = "8")]
    throughput: Option<NonZeroU32>,

    /// Print the count as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let Arguments { criterion, throughput, .. } = arguments;
    let (links, switches) = (arguments.links.unwrap_or(0), arguments.switches.unwrap_or(0));
    let (netlist, most) = (arguments.netlist.load()?, arguments.samples.map(NonZeroU64::get));
    let tolerance = if criterion == Criterion::Connected && throughput.is_none() {
        let outline = netlist.outline()?;
        Tolerance::of_wiring(&Sets::new(&outline.graph, links, switches, outline.seed)?, most)
    } else {
        let design =
            if throughput.is_some() { netlist.check() } else { netlist.check_for_analysis() }?;
        let sets = Sets::new(design.graph.original(), links, switches, design.run.seed)?;
        let mut tolerance = Tolerance::of(&design, criterion, &sets, most)?;
        if let Some(runs) = throughput {
            tolerance.throughput =
                Loss::measure(&design, &sets, runs.get().into(), &mut progress::reporter())?;
        }
        tolerance
    };
    print_answer(&tolerance, arguments.json)?;
    let loss = tolerance.throughput.as_ref();
    Ok(Status::of_run(loss.is_some_and(|it| it.deadlock), throughput.is_some() && loss.is_none()))
}
