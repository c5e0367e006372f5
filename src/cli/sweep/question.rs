//! The arguments that say what a sweep runs: all that a sweep file can hold.

use std::path::PathBuf;

use clap::{ArgMatches, Args, value_parser};
use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::cli::replay::TraceArguments;
use crate::study::plan::{Axis, Plan, READING_KEYS, Share, Varied};

#[derive(Debug, Args)]
pub struct Question {
    /// One or more netlists, or one sweep file
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Change one key of every netlist, as in run.cycles=4000; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// An axis of the grid: KEY=a,b,c or KEY=from:to:step; may be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<Varied>,

    /// A key that goes in step with the --vary before it; may be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    with: Vec<Varied>,

    /// Run each case on this many seeds, from run.seed up [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    seeds: Option<u32>,

    /// Search for the highest load that each case keeps up with
    #[arg(long)]
    saturation: bool,

    /// The load that the search changes [default: traffic.load]
    #[arg(long, value_name = "KEY")]
    load_key: Option<String>,

    /// How closely the search finds the load [default: 1%]
    #[arg(long, value_name = "SHARE")]
    resolution: Option<Share>,

    #[command(flatten, next_help_heading = "Trace")]
    trace: TraceArguments,
}

/// What a sweep's summary holds, and how sure it is.
#[derive(Debug, Args)]
#[command(next_help_heading = "Summary")]
pub struct Metrics {
    /// Add seeds until the 95% interval is within this share of the mean, as in 2%
    #[arg(long, value_name = "SHARE")]
    confidence: Option<Share>,

    /// Give up on the confidence at this many seeds [default: 30]
    #[arg(long, value_name = "N")]
    max_seeds: Option<u32>,

    /// A column of results.csv to summarise; may be repeated. The confidence is of the first
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    metric: Vec<String>,
}

impl Metrics {
    pub fn change(&self, plan: &mut Plan) {
        plan.confidence = self.confidence.or(plan.confidence);
        plan.max_seeds = self.max_seeds.or(plan.max_seeds);
        if !self.metric.is_empty() {
            plan.metrics.clone_from(&self.metric);
        }
    }
}

impl Question {
    /// `written` tells the order of the arguments, and their text.
    pub fn plan(&self, written: &ArgMatches) -> Result<Plan> {
        let mut plan = Plan::load(&self.files)?;
        let set = self.trace_assignments(written).chain(self.set.iter().cloned());
        plan.change(set.collect(), self.axes(written)?);
        plan.seeds = self.seeds.or(plan.seeds);
        plan.saturation |= self.saturation;
        plan.load_key = self.load_key.clone().or(plan.load_key);
        plan.resolution = self.resolution.or(plan.resolution);
        Ok(plan)
    }

    fn axes(&self, written: &ArgMatches) -> Result<Vec<Axis>> {
        let places = |name| written.indices_of(name).into_iter().flatten().collect_vec();
        let mut axes: Vec<_> = self.vary.iter().map(|varied| vec![varied.clone()]).collect();
        let starts = places("vary");
        for (varied, place) in self.with.iter().zip(places("with")) {
            let axis = starts.iter().rposition(|&start| start < place);
            let axis = axis.ok_or_else(|| Error::new("`--with` needs a `--vary` before it"))?;
            axes[axis].push(varied.clone());
        }
        axes.into_iter().map(Axis::new).collect()
    }

    /// The options of a trace as the keys that a plan has for them.
    fn trace_assignments(&self, written: &ArgMatches) -> impl Iterator<Item = String> {
        let options = READING_KEYS.into_iter().filter_map(|key| {
            let value = written.get_raw(key)?.next()?.to_string_lossy();
            let is_given = written.value_source(key)? == clap::parser::ValueSource::CommandLine;
            is_given.then(|| format!("trace.{key}={}", toml::Value::from(&*value)))
        });
        self.trace.trace.iter().map(|file| Plan::trace_assignment(file)).chain(options)
    }
}
