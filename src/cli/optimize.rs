//! `flitwise optimize`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{ArgGroup, ArgMatches, Args};
use itertools::Itertools;

use super::print::{print_answer, tell};
use super::study::{REPORT, RESULTS, outputs, replace};
use super::sweep::{Machines, Question};
use super::{Status, progress};
use crate::base::error::Result;
use crate::report::page::{self, Recipe};
use crate::study::optimize::answer::{BEST, NEAREST_MISS};
use crate::study::optimize::{Limit, Objective, Problem};
use crate::study::sweep::Sweep;

/// Find the best design of a grid that meets some limits, without running most of it
#[derive(Debug, Args)]
#[command(
    group = ArgGroup::new("objective").required(true).multiple(true),
    after_help = "Example: flitwise optimize hw/mesh8x8.toml --trace traces/hot-spot.csv \
        --vary link.width=32:256:32 --vary switch.router.input_buffer.depth=1:8:1 \
        --minimize bill.area_mm2 --require 'latency.p99<=70' --out least"
)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,

    /// A column of results.csv to make least; several objectives give a Pareto front
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', group = "objective")]
    #[arg(help_heading = "Goal")]
    minimize: Vec<String>,

    /// A column to make greatest
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', group = "objective")]
    #[arg(help_heading = "Goal")]
    maximize: Vec<String>,

    /// A limit on a column, as in 'latency.p99<=40' or 'clock.ghz>=1.5'; may be repeated
    #[arg(long, value_name = "LIMIT", help_heading = "Goal")]
    require: Vec<Limit>,

    /// The most points to run [default: a tenth of the designs, from 30 to 400, times the seeds]
    #[arg(long, value_name = "N", help_heading = "Goal")]
    max_runs: Option<usize>,

    /// The folder for the results; points that it already holds are not run again
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: PathBuf,

    /// Replace files of these names that you have made or edited
    #[arg(long, help_heading = "Output")]
    force: bool,

    /// Print the answer as one JSON document
    #[arg(long, help_heading = "Output")]
    json: bool,

    #[command(flatten)]
    machines: Machines,
}

pub fn main(arguments: Arguments, written: &ArgMatches) -> Result<Status> {
    let (out, force) = (&arguments.out, arguments.force);
    let plan = arguments.question.plan(written)?;
    let objectives = arguments.objectives(written);
    let problem = Problem::new(&plan, objectives, arguments.require.clone(), arguments.max_runs)?;
    arguments.machines.use_threads()?;
    let (bar, simulated) = (progress::counter("searching", problem.budget), AtomicUsize::new(0));
    let (array, named) = (arguments.machines.array(), &arguments.question.files);
    let run = |sweep: &Sweep| {
        match &array {
            Some(array) => array.run(sweep, out, named.clone(), force)?,
            None => sweep.run(&sweep.jobs(), &|| bar.inc(1))?,
        }
        simulated.fetch_add(sweep.simulated(), Ordering::Relaxed);
        Ok(())
    };
    let mut optimizer = problem.open(out, &run)?;
    let outputs = outputs(out, [&named[..], &optimizer.inputs].concat(), force);
    outputs.check(&[RESULTS, REPORT, BEST, NEAREST_MISS])?;
    let mut answer = optimizer.solve()?;
    bar.finish_and_clear();
    if array.is_none() {
        tell(format_args!("runs simulated: {}", simulated.load(Ordering::Relaxed)));
    }

    let results = optimizer.write_results(outputs.create(RESULTS)?)?;
    let sources = [&named[..], &answer.sources].concat();
    let mut files =
        page::optimum::page(&answer, Recipe::new(answer.seeds.clone(), &sources)).files(REPORT);
    files.append(&mut answer.netlists);
    replace(&outputs, vec![results], files)?;
    print_answer(&answer, arguments.json)?;
    Ok(if answer.best.is_some() { Status::Done } else { Status::DesignAtFault })
}

impl Arguments {
    /// In the order in which they were written.
    fn objectives(&self, written: &ArgMatches) -> Vec<Objective> {
        let placed = |name, columns: &[String], maximize| {
            let objective = |column: &String| Objective { column: column.trim().into(), maximize };
            written
                .indices_of(name)
                .into_iter()
                .flatten()
                .zip(columns.iter().map(objective))
                .collect_vec()
        };
        let all =
            [placed("minimize", &self.minimize, false), placed("maximize", &self.maximize, true)];
        all.concat().into_iter().sorted_by_key(|it| it.0).map(|it| it.1).collect()
    }
}
