//! Prices, screens and simulates the designs of a search. Each round of runs is a sweep.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::bounds;
use super::candidate::{Candidate, Confirmation, Flaw};
use super::goal::{Column, Goal};
use super::search::{Examiner, FRESH_SEEDS};
use super::space::Place;
use crate::analysis::estimate::Estimate;
use crate::base::digest;
use crate::base::error::Result;
use crate::base::output::OutputFile;
use crate::netlist::Design;
use crate::sim::safety::Safety;
use crate::study::plan::{Case, Parameter, Plan};
use crate::study::row::{Row, Verdict};
use crate::study::sweep::Sweep;
use crate::study::table::Columns;

/// Brings the points of a round into the store.
pub type Runner<'a> = &'a (dyn Fn(&Sweep) -> Result<()> + Sync);

pub struct Simulator<'a> {
    pub plan: &'a Plan,
    goal: &'a Goal,
    pub out: &'a Path,
    run: Runner<'a>,
    /// Each with one seed, in the order in which they ran.
    pub points: Vec<Case>,
    /// The simulations that they took, whether or not the store had them.
    pub runs: usize,
    pub remarks: BTreeMap<Place, Remarks>,
    are_columns_checked: bool,
}

/// What a design's first run showed besides the goal's figures.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    digest: String,
    pub error: Option<String>,
    pub lost: f64,
    pub clock_beyond_estimate: Option<[f64; 2]>,
}

impl<'a> Simulator<'a> {
    pub fn new(plan: &'a Plan, goal: &'a Goal, out: &'a Path, run: Runner<'a>) -> Self {
        let (points, remarks) = Default::default();
        Self { plan, goal, out, run, points, runs: 0, remarks, are_columns_checked: false }
    }

    fn design(&self, place: &Place) -> Result<(Case, Design)> {
        let case = self.plan.case_at(place)?;
        let design = self.plan.first_run(&case.point).design()?;
        Ok((case, design))
    }

    /// Why a design is invalid.
    pub fn error(&self, place: &Place) -> Option<String> {
        match self.remarks.get(place) {
            Some(remarks) => remarks.error.clone(),
            None => {
                self.design(place).and_then(|it| Safety::of(&it.1)).err().map(|it| it.to_string())
            }
        }
    }

    /// Of each place in turn, on some seeds counted from its netlist's.
    fn rows(&mut self, places: &[&Place], seeds: Range<u32>) -> Result<Vec<Row>> {
        let mut points = Vec::new();
        for (place, seed) in places.iter().cartesian_product(seeds) {
            let case = self.plan.case_at(place)?;
            points.push((&place[..], Case { point: case.seeded(seed), ..case }));
        }
        let plan = self.plan.of_points(points.iter().map(|(place, case)| (*place, case)));
        let cases = plan.cases()?;
        let sweep = Sweep::within(&plan, &cases, self.out);
        (self.run)(&sweep)?;
        let (rows, runs): (Vec<_>, Vec<_>) = sweep.first_rows()?.into_iter().unzip();
        self.runs += runs.iter().sum::<usize>();
        self.points.extend(points.into_iter().map(|it| it.1));
        self.check_columns(&rows)?;
        Ok(rows)
    }

    /// Refuses a misspelt column as soon as some runs show which there are.
    fn check_columns(&mut self, rows: &[Row]) -> Result<()> {
        if self.are_columns_checked || rows.iter().all(|it| it.verdict > Verdict::Saturated) {
            return Ok(());
        }
        self.are_columns_checked = true;
        let mut columns = Columns::default();
        rows.iter().for_each(|row| columns.add(row));
        let mut simulated = self.goal.columns.iter().filter(|it| !it.is_priced);
        simulated.try_for_each(|it| columns.require(rows.iter(), &it.name))
    }

    fn estimates(&self, design: &Candidate, rows: &[Row]) -> Vec<Option<Estimate>> {
        let estimate = |(column, known): (&Column, &Option<f64>)| match column.is_priced {
            true => Estimate::of(&[(*known)?]),
            false => Estimate::of(
                &rows.iter().map(|it| it.number(&column.name)).collect::<Option<Vec<_>>>()?,
            ),
        };
        self.goal.columns.iter().zip(&design.figures).map(estimate).collect()
    }

    pub fn write_results(&self, file: OutputFile) -> Result<OutputFile> {
        if self.points.is_empty() {
            return Columns::default().write::<&[Parameter]>(file, std::iter::empty());
        }
        let plan = self.plan.of_points(std::iter::empty());
        Sweep::within(&plan, &self.points, self.out).merge()?.write_results(file)
    }
}

impl Examiner for Simulator<'_> {
    fn price(&self, place: &Place) -> Candidate {
        let columns = &self.goal.columns;
        let Ok((case, design)) = self.design(place) else {
            let figures = vec![None; columns.len()];
            return Candidate { figures, flaw: Some(Flaw::Invalid), ..Candidate::default() };
        };
        let row = Row::priced(&design);
        let figure = |Column { name, .. }: &Column| match case.parameters[1..]
            .iter()
            .find(|it| *it.0 == **name)
        {
            Some((_, value)) => value.replace('_', "").parse().ok(),
            None => row.number(name),
        };
        let figures = columns.iter().map(figure).collect_vec();
        let flaw = if row.number("bill.over_limit") > Some(0.0) {
            Some(Flaw::OverPackageLimit)
        } else {
            let lacks = columns.iter().zip(&figures).any(|it| it.0.is_priced && it.1.is_none());
            lacks.then_some(Flaw::LacksAFigure)
        };
        Candidate { figures, flaw, ..Candidate::default() }
    }

    fn screen(&self, place: &Place, candidate: &mut Candidate) {
        let proved = self.design(place).and_then(|(case, it)| Ok((case, Safety::of(&it)?, it)));
        candidate.flaw = match proved {
            Err(_) => Some(Flaw::Invalid),
            Ok((_, safety, _)) if !safety.deadlock_free && !safety.recovers => {
                Some(Flaw::CanDeadlock)
            }
            Ok((case, ..)) if case.point.trace.is_some() => None,
            Ok((.., design)) => {
                candidate.beyond_bound =
                    bounds::shortfall(&design, self.goal, self.plan.search().is_some());
                (candidate.beyond_bound > 0.0).then_some(Flaw::BeyondBound)
            }
        };
    }

    fn simulate(&mut self, designs: &mut [(Place, Candidate)]) -> Result<()> {
        let seeds = self.plan.seed_counts().0;
        let rows = self.rows(&designs.iter().map(|it| &it.0).collect_vec(), 0..seeds)?;
        for ((place, design), rows) in designs.iter_mut().zip(rows.chunks(seeds as usize)) {
            design.figures =
                self.estimates(design, rows).iter().map(|it| it.map(|it| it.mean)).collect();
            let is_sustained = || rows.iter().all(|it| it.number("saturation.load") > Some(0.0));
            design.flaw = match Verdict::worst(rows) {
                Verdict::Invalid => Some(Flaw::Invalid),
                Verdict::Deadlocked => Some(Flaw::CanDeadlock),
                Verdict::WrongResult => Some(Flaw::WrongResult),
                Verdict::Saturated => Some(Flaw::Saturated),
                // A search for saturation ends so near it that latency seldom settles.
                Verdict::NotConverged if !is_sustained() => Some(Flaw::NotConverged),
                _ => design.figures.contains(&None).then_some(Flaw::LacksAFigure),
            };
            let remarks = Remarks {
                digest: digest_of(&rows[0]),
                error: rows.iter().find_map(|it| it.error.clone()),
                lost: rows[0].lost(),
                clock_beyond_estimate: rows[0].clock_beyond_estimate(),
            };
            self.remarks.insert(place.clone(), remarks);
        }
        Ok(())
    }

    fn confirm(&mut self, place: &Place, design: &Candidate) -> Result<Confirmation> {
        let first = self.plan.seed_counts().0;
        let mut rows = self.rows(&[place], first..first + 1)?;
        let is_random = digest_of(&rows[0]) != self.remarks[place].digest;
        if is_random {
            rows.extend(self.rows(&[place], first + 1..first + FRESH_SEEDS as u32)?);
        }
        let estimates = self.estimates(design, &rows);
        let means = estimates.iter().map(|it| it.map(|it| it.mean)).collect_vec();
        let holds = Verdict::worst(&rows) <= Verdict::NotConverged
            && !means.contains(&None)
            && self.goal.admits(&means);
        Ok(Confirmation { seeds: rows.len(), is_random, estimates, holds })
    }
}

/// Of all that a run measured.
fn digest_of(row: &Row) -> String {
    let mut figures = row.figures.clone();
    figures["seed"].take();
    digest::of_bytes(figures.to_string().as_bytes())
}
