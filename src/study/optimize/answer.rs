//! What a search found. The fields are the keys of `optimize --json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use super::candidate::{Candidate, Flaw, Stage};
use super::examiner::{Remarks, Simulator};
use super::goal::{Figures, Goal, Limit};
use super::search::Search;
use super::space::Place;
use crate::analysis::estimate::Estimate;
use crate::base::error::Result;
use crate::base::output_set::Contents;
use crate::study::plan::{Parameter, seen_from};
use crate::study::summary::by_name;

pub const BEST: &str = "best.toml";
pub const NEAREST_MISS: &str = "nearest-miss.toml";
const RUNNERS_UP: usize = 4;

#[derive(Debug, Serialize)]
pub struct Answer<'a> {
    pub best: Option<Entry>,
    /// Whether no design of the space is better or, if there is no best, meets the limits.
    pub proved: bool,
    pub runs: usize,
    pub designs: Census,
    /// With several objectives. It starts with the best.
    pub front: Vec<Entry>,
    pub runners_up: Vec<Entry>,
    /// Only if there is no best.
    pub nearest_miss: Option<Entry>,
    pub limits: Vec<Margin>,
    /// The designs one step from the best.
    pub neighbours: Vec<Entry>,
    #[serde(skip)]
    pub goal: &'a Goal,
    #[serde(skip)]
    pub has_several_netlists: bool,
    /// Each simulated design, and whether it meets the limits.
    #[serde(skip)]
    pub tried: Vec<(Figures, bool)>,
    #[serde(skip)]
    pub seeds: Vec<u64>,
    /// The netlists of the best designs, or of the nearest miss.
    #[serde(skip)]
    pub netlists: Vec<Contents>,
    /// Those that the first of them was made from.
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
}

/// How many designs there are of each kind.
#[derive(Debug, Serialize)]
pub struct Census {
    pub all: u128,
    pub priced: usize,
    pub simulated: usize,
    /// Priced, and neither simulated nor ruled out.
    pub open: usize,
    /// Better than the best and within the limits, in runs that did not converge.
    pub unsettled: usize,
    pub flaws: BTreeMap<Flaw, usize>,
}

/// One design.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// The first objective's figure.
    pub objective: Option<f64>,
    /// As `--set`s, they make it from its netlist.
    pub assignments: Vec<String>,
    #[serde(serialize_with = "by_name")]
    pub parameters: Vec<Parameter>,
    pub figures: BTreeMap<String, f64>,
    pub simulated: bool,
    pub flaw: Option<Flaw>,
    pub error: Option<String>,
    /// The limits that it breaks.
    pub misses: Vec<String>,
    /// Whether it holds on seeds that the search did not use.
    pub confirmed: bool,
    /// There are none if it was not run on any, or no seed makes a difference.
    pub fresh_seeds: Option<FreshSeeds>,
    /// The name of its netlist in the folder, if that was written.
    pub file: Option<String>,
    #[serde(skip)]
    pub remarks: Remarks,
}

#[derive(Debug, Clone, Serialize)]
pub struct FreshSeeds {
    pub seeds: usize,
    pub estimates: BTreeMap<String, Estimate>,
}

/// How the best design stands to a limit.
#[derive(Debug, Serialize)]
pub struct Margin {
    pub limit: String,
    pub figure: Option<f64>,
    /// Whether it alone stops a better design that was simulated.
    pub binds: bool,
    /// The one of those that misses it by least.
    pub stops: Option<Entry>,
}

impl<'a> Answer<'a> {
    pub(super) fn new(search: &Search<'a>, simulator: &Simulator) -> Result<Self> {
        let (goal, known) = (search.goal, &search.known);
        let entry = |place: &Place| Entry::new(place, &known[place], goal, simulator);
        let (mut netlists, mut sources) = (Vec::new(), Vec::new());
        let mut written = |place: &Place, name: String| -> Result<Entry> {
            let netlist = simulator.plan.case_at(place)?.point.resolved()?;
            let text = netlist.text(&|file| seen_from(simulator.out, file))?;
            if netlists.is_empty() {
                sources = simulator.plan.case_at(place)?.point.netlist.files();
            }
            netlists.push((name.clone(), text.into_bytes()));
            Ok(Entry { file: Some(name), ..entry(place)? })
        };
        let places = search.front();
        let name = |rank| if rank == 1 { BEST.into() } else { format!("front-{rank}.toml") };
        let mut front: Vec<_> =
            places.iter().zip(1..).map(|(it, rank)| written(it, name(rank))).try_collect()?;
        let others = search.ranking().into_iter().filter(|it| !places.contains(it));
        let others = others.zip(1..=RUNNERS_UP);
        let runners_up = others.map(|(it, rank)| written(it, format!("runner-up-{rank}.toml")));
        let runners_up = runners_up.try_collect()?;
        let (winner, best) = (places.first().copied(), front.first().cloned());
        let nearest_miss = match search.nearest().first().filter(|_| winner.is_none()) {
            Some(&it) if known[it].flaw == Some(Flaw::Invalid) => Some(entry(it)?),
            nearest => nearest.map(|it| written(it, NEAREST_MISS.into())).transpose()?,
        };
        if goal.objectives.len() == 1 {
            front.clear();
        }
        let margin = |winner, limit: &Limit| -> Result<Margin> {
            let stops = stopped_by(search, winner, limit).map(entry).transpose()?;
            let figure = goal.figure(&known[winner].figures, &limit.column);
            Ok(Margin { limit: limit.to_string(), figure, binds: stops.is_some(), stops })
        };
        let limits =
            winner.into_iter().cartesian_product(&goal.limits).map(|it| margin(it.0, it.1));
        let near = winner.into_iter().flat_map(|it| search.space.neighbours(it));
        let near = near.filter(|it| known.contains_key(it));
        let designs = Census::of(search);
        let simulated = known.values().filter(|it| it.stage == Stage::Simulated);
        Ok(Self {
            best,
            proved: search.is_proved()
                && designs.unsettled == 0
                && !designs.flaws.contains_key(&Flaw::Unconfirmed),
            runs: simulator.runs,
            designs,
            front,
            runners_up,
            nearest_miss,
            limits: limits.try_collect()?,
            neighbours: near.map(|it| entry(&it)).try_collect()?,
            goal,
            has_several_netlists: search.space.free().contains(&0),
            tried: simulated.map(|it| (it.figures.clone(), it.meets(goal))).collect(),
            seeds: simulator
                .points
                .iter()
                .filter_map(|it| it.point.seed)
                .sorted()
                .dedup()
                .collect(),
            netlists,
            sources,
        })
    }
}

/// Of the designs better than the winner that fail only by one limit, the nearest to it.
fn stopped_by<'a>(search: &'a Search, winner: &Place, limit: &Limit) -> Option<&'a Place> {
    let (goal, best) = (search.goal, &search.known[winner].figures);
    let is_stopped = |it: &Candidate| {
        it.stage == Stage::Simulated
            && it.flaw <= Some(Flaw::FailsOnFreshSeeds)
            && goal.missed(&it.figures).eq([limit])
            && goal.order(&it.figures, best).is_lt()
    };
    let stopped = search.known.iter().filter(|it| is_stopped(it.1));
    let nearest = stopped.min_by(|(_, a), (_, b)| {
        let [a, b] = [&a.figures, &b.figures];
        goal.shortfall(a).total_cmp(&goal.shortfall(b)).then(goal.order(a, b))
    });
    nearest.map(|it| it.0)
}

impl Census {
    fn of(search: &Search) -> Self {
        let (designs, front) = (|| search.known.values(), search.front());
        let is_unsettled = |it: &&Candidate| {
            it.flaw == Some(Flaw::NotConverged)
                && search.goal.admits(&it.figures)
                && !search.is_covered(&front, it)
        };
        Self {
            all: search.space.size() as u128,
            priced: search.known.len(),
            simulated: designs().filter(|it| it.stage == Stage::Simulated).count(),
            open: search.open().len(),
            unsettled: designs().filter(is_unsettled).count(),
            flaws: designs().filter_map(|it| it.flaw).counts().into_iter().collect(),
        }
    }
}

impl Entry {
    fn new(place: &Place, design: &Candidate, goal: &Goal, simulator: &Simulator) -> Result<Self> {
        let case = simulator.plan.case_at(place)?;
        let random = design.confirmation.as_ref().filter(|it| it.is_random);
        let is_invalid = design.flaw == Some(Flaw::Invalid);
        Ok(Self {
            objective: goal.figure(&design.figures, &goal.objectives[0].column),
            assignments: case.point.assignments.iter().map(|it| it.to_string()).collect(),
            parameters: case.parameters,
            figures: by_column(goal, &design.figures),
            simulated: design.stage == Stage::Simulated,
            flaw: design.flaw,
            error: is_invalid.then(|| simulator.error(place)).flatten(),
            misses: goal.missed(&design.figures).map(Limit::to_string).collect(),
            confirmed: design.confirmation.as_ref().is_some_and(|it| it.holds),
            fresh_seeds: random.map(|it| FreshSeeds {
                seeds: it.seeds,
                estimates: by_column(goal, &it.estimates),
            }),
            file: None,
            remarks: simulator.remarks.get(place).cloned().unwrap_or_default(),
        })
    }
}

fn by_column<T: Copy>(goal: &Goal, values: &[Option<T>]) -> BTreeMap<String, T> {
    let both = goal.columns.iter().zip(values);
    both.filter_map(|(column, value)| Some((column.name.clone(), (*value)?))).collect()
}
