//! The runs of a comparison: at saturation, at one load for all, and along each design's curve.

use itertools::{Itertools, izip};
use serde::Serialize;

use super::traffic::Demand;
use super::{Contender, Evaluate, Lineup};
use crate::base::error::{Error, Result};
use crate::study::point::Point;
use crate::study::row::{Row, Verdict};

/// The loads of a curve, as shares of what the design carries at saturation.
const CURVE: [f64; 10] = [0.25, 0.45, 0.6, 0.72, 0.82, 0.9, 0.96, 1.03, 1.12, 1.3];
/// The load of a curve's first point, as a share of a terminal's link.
const LIGHT: f64 = 0.02;
/// What is tried if the stated load saturates a design, as shares of the weakest one's throughput.
const FALLBACKS: [f64; 4] = [0.7, 0.35, 0.15, 0.05];

/// One design at one load, with a row for each seed.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The assignments that set the load.
    pub loads: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Trials {
    /// At the load at which all are compared.
    pub common: Trial,
    pub saturated: Option<Trial>,
    /// At the netlist's load, if that is not the common one.
    pub stated: Option<Trial>,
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

    fn mean(&self, key: &str) -> f64 {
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
        single.chain(self.curve.iter().map(|trial| ("curve", trial)))
    }
}

struct Bench<'a> {
    lineup: &'a Lineup,
    evaluate: Evaluate<'a>,
    demand: Demand,
}

impl Bench<'_> {
    /// A trial for each contender at its level of load, or at its netlist's if there is none.
    fn run(&self, levels: &[(&Contender, Option<f64>)], seeds: &[u64]) -> Result<Vec<Trial>> {
        let (mut trials, mut points) = (Vec::new(), Vec::new());
        for &(it, level) in levels {
            let loads = level.map(|level| self.demand.assignments((&it.design, it.clock), level));
            let loads = loads.unwrap_or_default();
            points.extend(seeds.iter().map(|&seed| Point {
                netlist: it.netlist.clone(),
                assignments: loads.clone(),
                seed: Some(seed),
                trace: self.lineup.question.trace.clone(),
            }));
            trials.push(Trial { loads, rows: Vec::new() });
        }
        for (place, row) in (self.evaluate)(&points).into_iter().enumerate() {
            if let Some(error) = &row.error {
                return Err(Error::new(error).within(&levels[place / seeds.len()].0.name));
            }
            trials[place / seeds.len()].rows.push(row);
        }
        Ok(trials)
    }

    fn run_each(
        &self,
        level: impl Fn(&Contender) -> Option<f64>,
        seeds: &[u64],
    ) -> Result<Vec<Trial>> {
        self.run(
            &self.lineup.contenders.iter().map(|it| (it, level(it))).collect::<Vec<_>>(),
            seeds,
        )
    }

    fn ceiling(&self, it: &Contender) -> f64 {
        self.demand.ceiling((&it.design, it.clock))
    }

    /// The stated level of load and then lower ones, until one saturates no design.
    fn seek_common(&self, weakest: f64) -> Result<Vec<(f64, Vec<Trial>)>> {
        let (stated, mut tried) = (self.demand.stated, Vec::new());
        let fallbacks = FALLBACKS.map(|share| two_digits(share * weakest)).into_iter();
        for level in
            stated.into_iter().chain(fallbacks.filter(|&it| stated.is_none_or(|own| it < own)))
        {
            let trials = self.run_each(|_| Some(level), &self.lineup.seeds)?;
            let all_carry_it = trials.iter().all(|it| it.verdict() != Verdict::Saturated);
            tried.push((level, trials));
            if all_carry_it {
                break;
            }
        }
        Ok(tried)
    }

    /// It stops short of filling a terminal's link.
    fn curve(&self, it: &Contender, capacity: Option<f64>) -> Result<Vec<Trial>> {
        let most = 0.999 * self.ceiling(it);
        let levels = CURVE.iter().map(|share| most.min(share * capacity.unwrap_or(most / 2.0)));
        self.run(
            &levels.dedup().map(|level| (it, Some(level))).collect_vec(),
            &self.lineup.seeds[..1],
        )
    }
}

pub fn run(lineup: &Lineup, evaluate: Evaluate) -> Result<(Vec<Trials>, Loads)> {
    let (contenders, seeds) = (&lineup.contenders, &lineup.seeds[..]);
    let demand = Demand::of((&contenders[0].design, contenders[0].clock));
    let (stated, bench) = (demand.stated, Bench { lineup, evaluate, demand });
    if lineup.is_a_job() {
        let alone = |common| Trials { common, saturated: None, stated: None, curve: Vec::new() };
        let trials = bench.run_each(|_| stated, seeds)?.into_iter().map(alone).collect();
        return Ok((trials, Loads { stated, common: stated }));
    }

    let saturated = bench.run_each(|it| Some(bench.ceiling(it)), seeds)?;
    let light = bench.run_each(|it| Some(LIGHT * bench.ceiling(it)), &seeds[..1])?;
    let capacities = izip!(contenders, &saturated, &light)
        .map(|(it, saturated, light)| Some(share_carried(saturated, light)? * bench.ceiling(it)))
        .collect_vec();
    let weakest = capacities.iter().flatten().copied().reduce(f64::min);
    let mut tried = bench.seek_common(weakest.unwrap_or(bench.ceiling(&contenders[0])))?;
    let (level, common) = tried.pop().expect("a load is stated, or else every fallback is tried");
    let mut at_stated = tried.into_iter().filter(|it| Some(it.0) == stated).flat_map(|it| it.1);

    let mut trials = Vec::new();
    for (it, capacity, common, saturated, light) in
        izip!(contenders, capacities, common, saturated, light)
    {
        let curve = [vec![light], bench.curve(it, capacity)?].concat();
        trials.push(Trials { common, saturated: Some(saturated), stated: at_stated.next(), curve });
    }
    Ok((trials, Loads { stated, common: Some(level) }))
}

/// Of the load that fills a terminal's link. The light run tells how many flits a load brings,
/// replies included.
fn share_carried(saturated: &Trial, light: &Trial) -> Option<f64> {
    let share = LIGHT * saturated.mean("throughput.accepted") / light.mean("throughput.offered");
    (share > 0.0 && saturated.verdict() <= Verdict::Saturated).then_some(share.min(1.0))
}

fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
