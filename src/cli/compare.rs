//! `flitwise compare`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use rayon::prelude::*;

use super::netlist::{load_netlist, name_of};
use super::print::print_either;
use super::replay::TraceArguments;
use super::study::{REPORT, RESULTS, outputs, replace, use_threads};
use super::{Status, progress};
use crate::base::error::{Error, Result};
use crate::base::output::make_folder;
use crate::report::page::{self, MOST_LINES, Recipe};
use crate::study::compare::{Budget, Knob, Lineup, Metric, Question, Resource};
use crate::study::point::Point;
use crate::study::row::Row;

const MOST_WEIGHT: f64 = 1e12;

/// Compare designs at equal cost, under the same traffic in bytes
#[derive(Debug, Args)]
#[command(
    after_help = "Example: flitwise compare hw/mesh8x8.toml hw/hypercube64.toml --equal pins"
)]
pub struct Arguments {
    /// Two to 40 netlists; the first gives the budget and the traffic
    #[arg(required = true, num_args = 1.., value_name = "NETLIST")]
    netlists: Vec<PathBuf>,

    /// Scale the other designs to what the first spends of this
    #[arg(long, value_enum, ignore_case = true, value_name = "BUDGET")]
    equal: Option<Resource>,

    /// What to scale [default: depth for buffer-bits, else width]
    #[arg(long, value_enum, ignore_case = true, requires = "equal")]
    by: Option<Knob>,

    /// Count no header or flow-control bits in the budget, as textbooks do
    #[arg(long, requires = "equal")]
    payload_only: bool,

    /// Change one key of every netlist, as in traffic.load=0.2; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// How many seeds to run each design with
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: u64,

    /// Give results in nanoseconds, at the bill's clock where a netlist states none
    #[arg(long)]
    estimate_clocks: bool,

    /// The metric that stands for performance [default: throughput, or time]
    #[arg(long, value_name = "METRIC")]
    performance: Option<String>,

    /// The metric that stands for cost [default: area_mm2, or weighted]
    #[arg(long, value_name = "METRIC")]
    cost: Option<String>,

    /// Score the designs, as in throughput=2,area=1; may be repeated
    #[arg(long, value_name = "METRIC=WEIGHT", value_delimiter = ',')]
    weight: Vec<String>,

    /// The folder for results.csv, report.html and its plots
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace files in that folder that you have made or edited
    #[arg(long, requires = "out")]
    force: bool,

    /// The most runs at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Print the findings as one JSON document
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    trace: TraceArguments,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let lineup = Lineup::new(arguments.question()?)?;
    let files: Vec<_> = lineup.contenders.iter().flat_map(|it| it.design.files.clone()).collect();
    let recipe = Recipe::new(lineup.seeds.clone(), &files);
    let inputs: Vec<_> = files.into_iter().chain(arguments.trace.files()).collect();
    arguments.out.as_deref().map(make_folder).transpose()?;
    let outputs = arguments.out.as_deref().map(|folder| outputs(folder, inputs, arguments.force));
    outputs.iter().try_for_each(|outputs| outputs.check(&[RESULTS, REPORT]))?;
    use_threads(arguments.threads)?;
    let comparison = lineup.simulate(&evaluate)?;
    if let Some(outputs) = outputs {
        let results = comparison.write_results(outputs.create(RESULTS)?)?;
        replace(
            &outputs,
            vec![results],
            page::comparison::page(&comparison, recipe).files(REPORT),
        )?;
    }
    print_either(&comparison, &comparison.findings, arguments.json)?;
    Ok(Status::of_run(comparison.findings.shows_a_fault(), false))
}

fn evaluate(points: &[Point]) -> Vec<Row> {
    let bar = progress::counter("comparing", points.len());
    let rows = points.par_iter().with_max_len(1).map(Point::evaluate);
    rows.inspect(|_| bar.inc(1)).collect()
}

impl Arguments {
    fn question(&self) -> Result<Question> {
        if !(2..=MOST_LINES).contains(&self.netlists.len()) {
            let message = format!("cannot compare {} netlist(s)", self.netlists.len());
            let remedy = format!("name 2 to {MOST_LINES}, or vary one with `flitwise sweep`");
            return Err(Error::new(message).remedy(remedy));
        }
        if let Some(file) = self.trace.files().find(|it| it.exists() && !it.is_file()) {
            let error = Error::new("each run reads this anew, so it must be a plain file");
            return Err(error.in_file(&file));
        }
        let netlists = self.netlists.iter().map(|path| load_netlist(path, &self.set));
        let metric = |word: &Option<String>| word.as_deref().map(Metric::named).transpose();
        let budget = |resource| {
            let knob = self.by.unwrap_or(Knob::usual_for(resource));
            (Budget { resource, payload_only: self.payload_only }, knob)
        };
        Ok(Question {
            netlists: names(&self.netlists)
                .into_iter()
                .zip(netlists.collect::<Result<Vec<_>>>()?)
                .collect(),
            budget: self.equal.map(budget),
            trace: self.trace.replayed(),
            seeds: self.seeds,
            estimates_clocks: self.estimate_clocks,
            performance: metric(&self.performance)?,
            cost: metric(&self.cost)?,
            weights: self.weight.iter().map(|it| weight(it)).collect::<Result<_>>()?,
        })
    }
}

/// Files of one name are told apart by their places in the list.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let names: Vec<_> = paths.iter().map(|path| name_of(path)).collect();
    let counts = names.iter().counts();
    let name = |(place, name)| {
        if counts[name] > 1 { format!("{name} #{place}") } else { String::clone(name) }
    };
    (1..).zip(&names).map(name).collect()
}

fn weight(text: &str) -> Result<(Metric, f64)> {
    let parts =
        text.split_once('=').and_then(|(name, weight)| Some((name, weight.trim().parse().ok()?)));
    match parts {
        Some((name, weight @ 0.0..=MOST_WEIGHT)) => Ok((Metric::named(name)?, weight)),
        _ => Err(Error::new(format!("`{}` is no weight", text.escape_debug()))
            .remedy("write a metric, `=` and a number from 0 to 1e12, as in `latency=0.5`")),
    }
}
