//! `flitwise booksim` and `flitwise import`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::print::{print, print_json, tell};
use super::run::{ideal_beside, warn_of_deadlock};
use super::{Status, progress};
use crate::base::error::Result;
use crate::base::output_set::OutputSet;
use crate::booksim::{Summary, Translation};
use crate::sim::{Detail, Run};

/// Run a BookSim 2 config file, and print BookSim's summary
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise booksim hw/booksim/mesh.cfg injection_rate=0.05")]
pub struct Arguments {
    #[command(flatten)]
    config: ConfigArguments,

    /// Print the results as `run --json` does
    #[arg(long)]
    json: bool,
}

/// Translate a BookSim 2 config file into a netlist
#[derive(Debug, Args)]
#[command(after_help = "Example: flitwise import hw/booksim/mesh.cfg k=4 --out mesh.toml")]
pub struct ImportArguments {
    #[command(flatten)]
    config: ConfigArguments,

    /// The netlist to write, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Replace that file even if you have made or edited it
    #[arg(long, requires = "out")]
    force: bool,
}

#[derive(Debug, Args)]
struct ConfigArguments {
    /// Config files and assignments, which apply from left to right
    #[arg(required = true, value_name = "FILE | NAME=VALUE")]
    words: Vec<String>,
}

impl ConfigArguments {
    fn translate(&self, prints_summary: bool) -> Result<Translation> {
        let translation = Translation::of(&self.words, prints_summary)?;
        translation.unused.iter().for_each(|names| tell(format_args!("warning: {names}")));
        translation.notes.iter().for_each(|note| tell(format_args!("note: {note}")));
        Ok(translation)
    }
}

pub fn main(arguments: Arguments) -> Result<Status> {
    let started = Instant::now();
    let translation = arguments.config.translate(!arguments.json)?;
    warn_of_deadlock(&translation.design);
    let repeats = if arguments.json { 1 } else { translation.plan.repeats() };
    if repeats < translation.plan.repeats() {
        tell("note: the JSON is that of the first run or batch alone");
    }
    let mut reporter = progress::reporter();
    let mut summary = Summary::new(&translation);
    for repeat in 0..repeats {
        let run = Run::new(translation.design_of(repeat)?);
        let run = translation.plan.trace.iter().fold(run, Run::trace);
        let (extremes, omits_stalls) = (!arguments.json, !arguments.json);
        let run = run.detail(Detail { extremes, omits_stalls, ..Detail::default() });
        let mut results = run.on_progress(&mut reporter).simulate()?;
        if arguments.json {
            results.ideal = ideal_beside(&translation.design, &results);
        }
        if summary.add(results).is_break() {
            break;
        }
    }
    drop(reporter);
    summary.remarks().for_each(|remark| tell(format_args!("note: {remark}")));
    let last = summary.last();
    if arguments.json {
        print_json(last)?;
    } else {
        print(format_args!("{summary}Total run time {:.3}\n", started.elapsed().as_secs_f64()))?;
    }
    Ok(Status::of_run(last.shows_a_fault(), last.interrupted))
}

pub fn import(arguments: ImportArguments) -> Result<Status> {
    let translation = arguments.config.translate(false)?;
    if let Some(trace) = &translation.plan.trace {
        tell(format_args!("note: run the netlist with `--trace {}`", trace.display()));
    }
    if translation.plan.repeats() > 1 {
        tell("note: the netlist is one run or batch; for the others, raise `run.seed`");
    }
    let Some(path) = &arguments.out else { return print(&translation.text).map(|()| Status::Done) };
    OutputSet::write_alone(path, translation.text.into(), translation.files, arguments.force)?;
    Ok(Status::Done)
}
