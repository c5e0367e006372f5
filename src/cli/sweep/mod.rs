//! `flitwise sweep`.

mod folder;
mod machines;
mod question;

use std::path::PathBuf;

use clap::{ArgMatches, Args};

use super::print::{print_answer, print_json, tell};
use super::study::{REPORT, RESULTS};
use super::{Status, progress};
use crate::base::error::Result;
use crate::base::output_set::OutputSet;
use crate::report::page;
use crate::study::summary::Summary;
use crate::study::sweep::{self, Job, Merged, Shard, Sweep};
use folder::{Folder, PLAN};
pub use machines::Machines;
use question::Metrics;
pub use question::Question;

/// Run netlists over a grid of values and seeds, and tabulate performance and cost
#[derive(Debug, Args)]
#[command(
    after_help = "Example: flitwise sweep hw/mesh8x8.toml --vary traffic.load=0.1:0.4:0.1 --out load"
)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,

    #[command(flatten)]
    metrics: Metrics,

    /// The folder for the results; points that it already holds are not run again
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: PathBuf,

    /// Also write the sweep as a file that reruns it
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save: Option<PathBuf>,

    /// Replace files of these names that you have made or edited
    #[arg(long, help_heading = "Output")]
    force: bool,

    /// Print the summary as one JSON document
    #[arg(long, help_heading = "Output")]
    json: bool,

    #[command(flatten)]
    machines: Machines,

    /// Run only share I of N, counted from 1, and write no tables
    #[arg(long, value_name = "I/N", group = "way", help_heading = "Where to run")]
    shard: Option<Shard>,

    /// Run nothing: write the tables from the shards' points, or name those that are missing
    #[arg(long, group = "way", help_heading = "Where to run")]
    merge: bool,
}

pub fn main(arguments: Arguments, written: &ArgMatches) -> Result<Status> {
    let mut plan = arguments.question.plan(written)?;
    arguments.metrics.change(&mut plan);
    let cases = plan.cases()?;
    let inputs = [arguments.question.files.clone(), sweep::inputs(&cases)].concat();
    let sweep = Sweep::open(&plan, &cases, &arguments.out)?;
    arguments.machines.use_threads()?;
    if let Some(file) = &arguments.save {
        OutputSet::write_alone(file, plan.text(file)?.into(), inputs.clone(), arguments.force)?;
    }
    if let Some(shard) = arguments.shard {
        let mut jobs = sweep.jobs();
        jobs.retain(|job| job.shard(shard.count) == shard);
        run(&sweep, &jobs)?;
        tell(format_args!("shard {shard} is done; once all are, add --merge in place of --shard"));
        if arguments.json {
            print_json(&serde_json::json!({ "shard": shard.index, "shards": shard.count }))?;
        }
        return Ok(Status::Done);
    }
    let folder = Folder::open(&arguments.out, &plan, inputs.clone(), arguments.force)?;
    match arguments.machines.array() {
        Some(array) => array.run(&sweep, &arguments.out, inputs, arguments.force)?,
        None if arguments.merge => {}
        None => run(&sweep, &sweep.jobs())?,
    }
    arguments.conclude(&sweep.merge()?, folder)?;
    Ok(Status::Done)
}

fn run(sweep: &Sweep, jobs: &[Job]) -> Result<()> {
    let bar = progress::counter("sweeping", jobs.len());
    sweep.run(jobs, &|| bar.inc(1))?;
    drop(bar);
    tell(format_args!("runs simulated: {}", sweep.simulated()));
    Ok(())
}

impl Arguments {
    fn conclude(&self, merged: &Merged, folder: Folder) -> Result<()> {
        let summary = Summary::new(merged)?;
        let warn = |note: &str| tell(format_args!("warning: {note}"));
        let files = page::sweep::page(merged, &summary, &self.out.join(PLAN), warn)?.files(REPORT);
        folder.write(merged, &summary, files)?;
        let mut errors = merged.cases.iter().filter_map(|it| {
            it.rows.iter().find_map(|row| row.error.as_ref()).map(|error| (it.case.name(), error))
        });
        if let Some((case, error)) = errors.next() {
            tell(format_args!("warning: {case} is invalid: {error}"));
        }
        if errors.next().is_some() {
            tell(format_args!("warning: {RESULTS} says why others are"));
        }
        print_answer(&summary, self.json)
    }
}
