//! The best design of a plan that meets some limits, found in a small share of a sweep's runs.
//!
//! The `search` moves through a `space` towards a `goal`. It keeps each design as a `candidate`, and
//! tries next those with the most `promise`, which a `model` of each figure guesses. The `examiner`
//! prices them, holds them against the analytic `bounds`, and simulates each round as a sweep.
//! The `answer` is what was found, and how sure that is.

pub mod answer;
mod bounds;
mod candidate;
mod examiner;
mod goal;
mod model;
mod promise;
mod search;
mod space;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::plan::{Case, MAX_POINTS, Plan};
use super::row::Row;
use super::sweep::{self, Sweep};
use super::table::Columns;
use crate::base::error::{Error, Result};
use crate::base::output::OutputFile;
use crate::config::error::shown;
use answer::Answer;
pub use candidate::Flaw;
use examiner::{Runner, Simulator};
use goal::Goal;
pub use goal::{Limit, Objective};
use search::{FRESH_SEEDS, Search};
use space::{Dimension, Space};

/// A plan's designs, and what is wanted of them.
pub struct Problem<'a> {
    plan: &'a Plan,
    space: Space,
    goal: Goal,
    seeds: usize,
    /// The most points that may be run.
    pub budget: usize,
}

/// A search that has priced its first designs.
pub struct Optimizer<'a> {
    search: Search<'a>,
    simulator: Simulator<'a>,
    /// Every file that those designs read.
    pub inputs: Vec<PathBuf>,
}

impl<'a> Problem<'a> {
    pub fn new(
        plan: &'a Plan,
        objectives: Vec<Objective>,
        limits: Vec<Limit>,
        budget: Option<usize>,
    ) -> Result<Self> {
        if plan.confidence.is_some() {
            return Err(Error::new("a search takes no `confidence`").remedy("give `seeds` instead"));
        }
        let dimensions = plan.dimensions()?;
        let space = Space::new(dimensions.iter().map(|it| Dimension::new(&it.0, it.1)).collect());
        let varied = plan.varied_keys();
        let goal = Goal::new(objectives, limits, |it| Row::is_priced(it) || varied.contains(&it))?;
        let of_saturation = goal.columns.iter().find(|it| it.name.starts_with("saturation."));
        if let Some(column) = of_saturation.filter(|_| plan.search().is_none()) {
            return Err(Error::new(format!("nothing measures `{}`", shown(&column.name)))
                .remedy("add --saturation"));
        }
        let seeds = plan.seed_counts().0 as usize;
        let budget = budget.unwrap_or(search::usual_budget(&space, seeds));
        let fewest = seeds + FRESH_SEEDS;
        if !(fewest..=MAX_POINTS).contains(&budget) {
            return Err(Error::new(format!("a search cannot have a budget of {budget} runs"))
                .remedy(format!(
                    "give --max-runs from {fewest}, to try and confirm one design, to {MAX_POINTS}"
                )));
        }
        Ok(Self { plan, space, goal, seeds, budget })
    }

    /// Refuses what a sweep would, and a misspelt column of the bill, before it makes the folder.
    pub fn open(&'a self, out: &'a Path, run: Runner<'a>) -> Result<Optimizer<'a>> {
        let simulator = Simulator::new(self.plan, &self.goal, out, run);
        let search = Search::new(&self.space, &self.goal, [self.budget, self.seeds], &simulator);
        let cases: Vec<Case> = search.known.keys().map(|it| self.plan.case_at(it)).try_collect()?;
        for (index, column) in self.goal.columns.iter().enumerate().filter(|it| it.1.is_priced) {
            let mut designs =
                cases.iter().filter_map(|it| self.plan.first_run(&it.point).design().ok());
            if search.known.values().all(|it| it.figures[index].is_none())
                && let Some(design) = designs.next()
            {
                let (row, mut columns) = (Row::priced(&design), Columns::default());
                columns.add(&row);
                columns.require([&row].into_iter(), &column.name)?;
            }
        }
        Sweep::open(self.plan, &cases, out)?;
        Ok(Optimizer { search, simulator, inputs: sweep::inputs(&cases) })
    }
}

impl<'a> Optimizer<'a> {
    pub fn solve(&mut self) -> Result<Answer<'a>> {
        self.search.run(&mut self.simulator)?;
        Answer::new(&self.search, &self.simulator)
    }

    /// A line for each point that was run, in the order of the search.
    pub fn write_results(&self, file: OutputFile) -> Result<OutputFile> {
        self.simulator.write_results(file)
    }
}
