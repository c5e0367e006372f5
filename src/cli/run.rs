//! `flitwise run`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;

use super::netlist::{NetlistArguments, warn_of_unread_keys};
use super::print::{print_answer, tell};
use super::replay::TraceArguments;
use super::{Status, progress};
use crate::analysis::ideal;
use crate::base::error::Result;
use crate::base::output::{is_device, refuse_overwriting, refuse_sharing};
use crate::base::output_set::OutputSet;
use crate::netlist::Design;
use crate::report::energy::WithEnergy;
use crate::report::page::{self, Recipe};
use crate::sim::results::Ideal;
use crate::sim::safety::Safety;
use crate::sim::{Detail, Results, threads};
use crate::wave::{Span, Waves};

/// The steps of a proof that takes a few milliseconds.
const CHEAP_PROOF: u64 = 1 << 18;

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

    /// Write an HTML page of conclusions and plots, and each plot as SVG beside it
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Also give each component's energy and power, at the stated or else the estimated clock
    #[arg(long)]
    energy: bool,

    /// Also give each queue's mean and peak occupancy, and the time that it spent full
    #[arg(long)]
    queues: bool,
    /// Also give the least, mean and greatest of each class's latencies and terminals' rates
    #[arg(long)]
    extremes: bool,
    /// Also give latency and throughput over time, in steps of this many cycles
    #[arg(long, value_name = "CYCLES")]
    series: Option<NonZeroU64>,
    /// Write every register and port to a VCD file
    #[arg(long, value_name = "FILE")]
    waves: Option<PathBuf>,

    /// Only the signals under this path, as in s1_1 or 's*.in0.flit'; may be repeated
    #[arg(long, value_name = "PATH", requires = "waves")]
    waves_path: Vec<String>,

    /// Only these cycles, both ends included; either may be left out
    #[arg(long, value_name = "FROM:TO", requires = "waves")]
    waves_cycles: Option<Span>,

    /// The most threads to simulate on; results do not depend on it [default: by the network's size]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Print the results as one JSON document
    #[arg(long)]
    json: bool,
}

pub fn warn_of_deadlock(design: &Design) {
    if let Some(Ok(Safety { deadlock_free: false, recovers: false, routing, .. })) =
        Safety::within(design, CHEAP_PROOF)
    {
        tell(format_args!("warning: `{routing}` can deadlock here; `flitwise check` shows how"));
    }
}

/// An interrupted run has time only for the figures that have a closed form.
pub fn ideal_beside(design: &Design, results: &Results) -> Option<Ideal> {
    ideal::beside_run(design, if results.interrupted { 0 } else { results.flit_hops })
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let design = arguments.trace.check(arguments.netlist.load()?)?;
    if arguments.threads.is_some_and(|threads| threads.get() > 1)
        && let Some(obstacle) = threads::obstacle(&design, arguments.waves.is_some())
    {
        tell(format_args!("note: {obstacle} takes one thread"));
    }
    warn_of_unread_keys(&design);
    warn_of_deadlock(&design);
    if arguments.energy {
        design.refuse_unbounded("bill, and so no energy")?;
    }
    let mut waves = None;
    if let Some(file) = &arguments.waves {
        let others = design.files.iter().chain(&arguments.trace.trace);
        refuse_overwriting(file, others)?;
        refuse_sharing(file, arguments.record.as_deref())?;
        let span = arguments.waves_cycles.unwrap_or_default();
        waves = Some(Waves::create(file, &design, &arguments.waves_path, span)?);
    }
    let mut report = None;
    if let Some(file) = &arguments.report {
        [&arguments.record, &arguments.waves]
            .iter()
            .try_for_each(|it| refuse_sharing(file, it.as_deref()))?;
        let inputs = design.files.iter().cloned().chain(arguments.trace.files()).collect();
        // Like a record or waves, it replaces whatever has its name.
        report = Some((
            OutputSet::around(file, inputs, true)?,
            Recipe::new(vec![design.run.seed], &design.files),
        ));
    }
    let mut reporter = progress::reporter();
    let mut run = arguments.trace.run(design.clone()).record(arguments.record);
    let Arguments { energy, queues, extremes, series, .. } = arguments;
    let plotted = report.as_ref().and_then(|_| page::run::step(&design));
    run = run.detail(Detail {
        activity: energy || report.is_some(),
        queues,
        extremes,
        series: series.or(plotted),
    });
    run = run.threads(arguments.threads);
    if let Some(waves) = &mut waves {
        run = run.observer(waves);
    }
    let results = run.on_progress(&mut reporter).simulate();
    drop(reporter);
    let mut results = results?;
    results.ideal = ideal_beside(&design, &results);
    if let Some(note) = waves.map(|waves| waves.finish(results.cycles)).transpose()?.flatten() {
        tell(format_args!("note: {note}"));
    }
    if let Some(((outputs, name), recipe)) = report {
        let page = page::run::page(&arguments.netlist.name(), &design, &results, recipe);
        let mut files = page.files(&name);
        if is_device(&outputs.path(&name)) {
            files.truncate(1);
        }
        outputs.replace(files)?;
        // What only the page needed is not printed.
        results.activity.take_if(|_| !energy);
        results.series.take_if(|_| series.is_none());
    }
    match WithEnergy::new(&design, &results) {
        Some(whole) => print_answer(&whole, arguments.json),
        None => print_answer(&results, arguments.json),
    }?;
    Ok(Status::of_run(results.shows_a_fault(), results.interrupted))
}
