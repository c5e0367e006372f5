//! `flitwise run`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::netlist::{NetlistArguments, warn_of_unread_keys};
use super::print::{print_answer, tell};
use super::replay::TraceArguments;
use super::{Status, progress};
use crate::analysis::ideal;
use crate::base::error::Result;
use crate::base::output::{OutputFile, is_device, refuse_overwriting, refuse_sharing};
use crate::base::output_set::OutputSet;
use crate::netlist::Design;
use crate::report::energy::WithEnergy;
use crate::report::page::{self, Recipe};
use crate::sim::results::Ideal;
use crate::sim::safety::Safety;
use crate::sim::{Detail, HopRequest, Results, threads};
use crate::study::table::write_csv;
use crate::wave::{Span, Waves};

/// The steps of a proof that takes a few milliseconds.
const CHEAP_PROOF: u64 = 1 << 18;

/// Every flit of a window is held in memory.
const MAX_PEAK_WINDOW: u64 = 10_000;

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
    /// Also give every link's flits, utilisation and peak rate, and write them to a CSV file if one is named
    #[arg(long, value_name = "FILE")]
    links: Option<Option<PathBuf>>,

    /// The cycles over which a link's peak rate is taken
    #[arg(long, value_name = "CYCLES", requires = "links", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_PEAK_WINDOW))]
    links_window: u64,

    /// Write a CSV row for each link that each packet crosses, with its times and its wait
    #[arg(long, value_name = "FILE")]
    hops: Option<PathBuf>,

    /// Only the messages with these ids, as in 7,100:120; they count from 0 as they enter the network
    #[arg(long, value_name = "IDS", requires = "hops", value_delimiter = ',')]
    hops_messages: Vec<Span>,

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
    let links = arguments.links.clone().flatten();
    let outputs = [&arguments.record, &arguments.waves, &arguments.report, &links, &arguments.hops];
    let inputs = design.files.iter().cloned().chain(arguments.trace.files()).collect_vec();
    for (file, other) in outputs.into_iter().flatten().tuple_combinations() {
        refuse_sharing(file, Some(other))?;
    }
    for file in [&arguments.waves, &links, &arguments.hops].into_iter().flatten() {
        refuse_overwriting(file, &inputs)?;
    }
    let links = links.as_deref().map(OutputFile::create).transpose()?;
    let mut waves = None;
    if let Some(file) = &arguments.waves {
        let span = arguments.waves_cycles.unwrap_or_default();
        waves = Some(Waves::create(file, &design, &arguments.waves_path, span)?);
    }
    let mut report = None;
    if let Some(file) = &arguments.report {
        // Like a record or waves, it replaces whatever has its name.
        report = Some((
            OutputSet::around(file, inputs, true)?,
            Recipe::new(vec![design.run.seed], &design.files),
        ));
    }
    let mut reporter = progress::reporter();
    let messages = arguments.hops_messages.iter().map(|it| it.inclusive()).collect();
    let hops = arguments.hops.map(|file| HopRequest { file, messages });
    let mut run = arguments.trace.run(design.clone()).record(arguments.record).hops(hops);
    let Arguments { energy, queues, extremes, series, .. } = arguments;
    let plotted = report.as_ref().and_then(|_| page::run::step(&design));
    run = run.detail(Detail {
        omits_stalls: false,
        activity: energy || report.is_some(),
        queues,
        extremes,
        series: series.or(plotted),
        links: arguments.links.is_some().then_some(arguments.links_window),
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
    if let Some(Span { start, .. }) =
        arguments.hops_messages.iter().find(|it| it.start >= results.entered)
    {
        let entered = results.entered;
        tell(format_args!(
            "note: message {start} has no hops, as only {entered} entered the network"
        ));
    }
    if let Some((file, every_link)) = links.zip(results.every_link.as_ref()) {
        write_csv(file, every_link.cells().map(Ok))?.commit()?;
        results.every_link.take_if(|_| !arguments.json);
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
