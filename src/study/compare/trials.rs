//! The runs of a comparison: the search for the highest load that each design sustains, overload,
//! one load for all, and each design's curve.

use itertools::{Itertools, izip};
use serde::Serialize;

use super::traffic::Demand;
use super::{Contender, Evaluate, Lineup};
use crate::base::error::{Error, Result};
use crate::study::plan::Share;
use crate::study::point::Point;
use crate::study::row::{Row, Verdict};
use crate::study::saturation::Interval;

/// How closely the highest sustained load is found.
const RESOLUTION: Share = Share { percent: 1.0 };
/// The loads of a curve, as shares of the highest that the design sustains.
const CURVE: [f64; 11] = [0.05, 0.25, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96, 1.03, 1.12, 1.3];
/// From one load to the next, where a curve must go on to reach saturation.
const FURTHER: f64 = 1.5;
/// What is tried if the stated load overloads a design, as shares of the least that any sustains.
const FALLBACKS: [f64; 4] = [0.7, 0.35, 0.15, 0.05];

/// One design at one load, with a row for each seed.
#[derive(Debug, Clone, Default)]
pub struct Trial {
    /// The assignments that set the load.
    pub loads: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Default)]
pub struct Trials {
    /// At the load at which all are compared.
    pub common: Trial,
    /// For each seed, at the highest load that the design sustains.
    pub sustained: Vec<Trial>,
    /// With sources that never let up.
    pub saturated: Option<Trial>,
    /// At the netlist's load, if that is not the common one.
    pub stated: Option<Trial>,
    /// Whether the netlist's load is more than this design sustains.
    pub is_overloaded_as_stated: bool,
    pub curve: Vec<Trial>,
}

/// In bytes per terminal and unit of time, without replies.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Loads {
    pub stated: Option<f64>,
    pub common: Option<f64>,
}

impl Trial {
    pub fn verdict(&self) -> Verdict {
        Verdict::worst(&self.rows)
    }

    /// The share of the messages that were dropped for good.
    pub fn lost(&self) -> f64 {
        self.rows.iter().map(Row::lost).sum::<f64>() / self.rows.len() as f64
    }

    pub fn mean(&self, key: &str) -> f64 {
        self.rows.iter().filter_map(|row| row.number(key)).sum::<f64>() / self.rows.len() as f64
    }
}

impl Trials {
    /// Each with its purpose.
    pub fn all(&self) -> impl Iterator<Item = (&'static str, &Trial)> {
        let single = [
            ("compared", Some(&self.common)),
            ("saturation", self.saturated.as_ref()),
            ("stated", self.stated.as_ref()),
        ];
        let single = single.into_iter().filter_map(|(purpose, trial)| Some((purpose, trial?)));
        let sustained = self.sustained.iter().map(|trial| ("sustained", trial));
        single.chain(sustained).chain(self.curve.iter().map(|trial| ("curve", trial)))
    }

    /// The worst verdict of any run, if that is a fault of the design.
    pub fn fault(&self) -> Option<Verdict> {
        self.all().map(|it| it.1.verdict()).max().filter(|&it| it > Verdict::Saturated)
    }
}

struct Bench<'a> {
    lineup: &'a Lineup,
    evaluate: Evaluate<'a>,
    demand: Demand,
}

/// A contender at a level of load, or at its netlist's if there is none, with some seeds.
struct Order<'a> {
    contender: &'a Contender,
    level: Option<f64>,
    seeds: &'a [u64],
}

/// What the search found of one design.
struct Sustained {
    trials: Vec<Trial>,
    /// The mean over the seeds, unless the design sustains nothing.
    level: Option<f64>,
}

impl Sustained {
    fn is_exceeded(&self, level: f64, trial: &Trial) -> bool {
        trial.verdict() == Verdict::Saturated || self.level.is_some_and(|most| level > most)
    }
}

impl<'a> Bench<'a> {
    fn loads(&self, it: &Contender, level: Option<f64>) -> Vec<String> {
        level.map_or(Vec::new(), |level| self.demand.assignments((&it.design, it.clock), level))
    }

    fn run(&self, orders: impl Iterator<Item = Order<'a>>) -> Result<Vec<Trial>> {
        let (mut trials, mut points, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for Order { contender, level, seeds } in orders {
            let loads = self.loads(contender, level);
            points.extend(seeds.iter().map(|&seed| Point {
                netlist: contender.netlist.clone(),
                assignments: loads.iter().map(|it| it.as_str().into()).collect(),
                seed: Some(seed),
                trace: self.lineup.question.trace.clone().map(Box::new),
            }));
            owners.resize(points.len(), (trials.len(), &contender.name));
            trials.push(Trial { loads, rows: Vec::new() });
        }
        for (row, (trial, name)) in (self.evaluate)(&points).into_iter().zip(owners) {
            if let Some(error) = &row.error {
                return Err(Error::new(error).within(name));
            }
            trials[trial].rows.push(row);
        }
        Ok(trials)
    }

    fn run_each(&self, level: impl Fn(&Contender) -> Option<f64>) -> Result<Vec<Trial>> {
        let Lineup { contenders, seeds, .. } = self.lineup;
        self.run(contenders.iter().map(|it| Order { contender: it, level: level(it), seeds }))
    }

    fn ceiling(&self, it: &Contender) -> f64 {
        self.demand.ceiling((&it.design, it.clock))
    }

    /// The level at which each terminal offers some flits a cycle.
    fn level(&self, it: &Contender, flits: f64) -> f64 {
        flits * self.ceiling(it) / f64::from(it.design.links_at_once())
    }

    /// A search for each design and seed. They take their steps together, to keep all cores busy.
    fn seek_sustained(&self) -> Result<Vec<Sustained>> {
        let Lineup { contenders, seeds, .. } = self.lineup;
        let whole = |it: &Contender| Interval::new(it.design.links_at_once().into(), RESOLUTION);
        let searches = contenders.iter().cartesian_product(seeds.chunks(1));
        let mut searches = searches.map(|(it, seeds)| (it, seeds, whole(it))).collect_vec();
        loop {
            let open = searches.iter_mut().filter_map(|it| Some((it.2.next_load()?, it)));
            let open = open.collect_vec();
            if open.is_empty() {
                break;
            }
            let trials = self.run(open.iter().map(|&(load, &mut (contender, seeds, _))| {
                Order { contender, level: Some(self.level(contender, load)), seeds }
            }))?;
            for ((load, (.., interval)), mut trial) in open.into_iter().zip(trials) {
                interval.narrow(load, trial.rows.remove(0));
            }
        }
        let mut outcomes = searches.into_iter().filter_map(|(.., interval)| interval.outcome());
        let found = |it| self.sustained(it, outcomes.by_ref().take(seeds.len()).collect());
        Ok(contenders.iter().map(found).collect())
    }

    fn sustained(&self, it: &Contender, outcomes: Vec<Row>) -> Sustained {
        let level = |row: &Row, key| row.number(key).map(|flits| self.level(it, flits));
        let held = |row: &Row| level(row, "saturation.load").filter(|&it| it > 0.0);
        // A load so light that nothing was sent shows nothing.
        let shown = outcomes.iter().filter(|row| row.number("throughput.accepted") > Some(0.0));
        let mean = shown.filter_map(held).sum::<f64>() / outcomes.len() as f64;
        let trial = |row: Row| {
            let loads = self.loads(it, held(&row).or(level(&row, "saturation.below")));
            Trial { loads, rows: vec![row] }
        };
        Sustained {
            trials: outcomes.into_iter().map(trial).collect(),
            level: (mean > 0.0).then_some(mean),
        }
    }

    /// The stated level of load and then lower ones, until one overloads no design.
    fn seek_common(&self, sustained: &[Sustained]) -> Result<Vec<(f64, Vec<Trial>)>> {
        let (stated, mut tried) = (self.demand.stated, Vec::new());
        let weakest = sustained.iter().filter_map(|it| it.level).reduce(f64::min);
        let weakest = weakest.unwrap_or(self.ceiling(&self.lineup.contenders[0]));
        let fallbacks = FALLBACKS.map(|share| two_digits(share * weakest)).into_iter();
        for level in
            stated.into_iter().chain(fallbacks.filter(|&it| stated.is_none_or(|own| it < own)))
        {
            let trials = self.run_each(|_| Some(level))?;
            let overloads = izip!(sustained, &trials).any(|(it, run)| it.is_exceeded(level, run));
            tried.push((level, trials));
            if !overloads {
                break;
            }
        }
        Ok(tried)
    }

    /// It goes on until the design saturates, or a terminal's links are all but full.
    fn curve(&self, contender: &'a Contender, sustained: Option<f64>) -> Result<Vec<Trial>> {
        let (most, seeds) = (0.999 * self.ceiling(contender), &self.lineup.seeds[..1]);
        let order = |level| Order { contender, level: Some(level), seeds };
        let levels = CURVE.map(|share| most.min(share * sustained.unwrap_or(most / 2.0)));
        let mut curve = self.run(levels.into_iter().dedup().map(order))?;
        let mut level = levels[CURVE.len() - 1];
        while level < most && curve.iter().all(|it| it.verdict() < Verdict::Saturated) {
            level = most.min(FURTHER * level);
            curve.extend(self.run(std::iter::once(order(level)))?);
        }
        Ok(curve)
    }
}

pub fn run(lineup: &Lineup, evaluate: Evaluate) -> Result<(Vec<Trials>, Loads)> {
    let contenders = &lineup.contenders;
    let demand = Demand::of((&contenders[0].design, contenders[0].clock));
    let (stated, bench) = (demand.stated, Bench { lineup, evaluate, demand });
    if lineup.is_a_job() {
        let alone = |common| Trials { common, ..Trials::default() };
        let trials = bench.run_each(|_| stated)?.into_iter().map(alone).collect();
        return Ok((trials, Loads { stated, common: stated }));
    }

    let saturated = bench.run_each(|it| Some(bench.ceiling(it)))?;
    let sustained = bench.seek_sustained()?;
    let mut tried = bench.seek_common(&sustained)?;
    let (level, common) = tried.pop().expect("a load is stated, or else every fallback is tried");
    let mut at_stated = tried.into_iter().filter(|it| Some(it.0) == stated).flat_map(|it| it.1);

    let mut trials = Vec::new();
    for (it, sustained, common, saturated) in izip!(contenders, sustained, common, saturated) {
        let at_stated = at_stated.next();
        trials.push(Trials {
            common,
            saturated: Some(saturated),
            is_overloaded_as_stated: stated
                .zip(at_stated.as_ref())
                .is_some_and(|(level, trial)| sustained.is_exceeded(level, trial)),
            stated: at_stated,
            curve: bench.curve(it, sustained.level)?,
            sustained: sustained.trials,
        });
    }
    Ok((trials, Loads { stated, common: Some(level) }))
}

fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
