//! What a comparison found. The fields are the keys of its JSON; `docs/compare.md` defines them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::scale::Fit;
use super::score::{self, Criterion, Scores, Tipping};
use super::tree::{self, Difference};
use super::trials::{Loads, Trials};
use super::{Budget, Knob, Lineup, Metric};
use crate::analysis::estimate::Estimate;
use crate::study::row::Verdict;

/// The name of the ranking by performance over cost.
pub const PER_COST: &str = "performance_per_cost";

#[derive(Debug, Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub budget: Option<Budget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Knob>,
    pub time_unit: &'static str,
    pub load: Loads,
    pub seeds: Vec<u64>,
    pub performance: Metric,
    pub cost: Metric,
    pub designs: Vec<Standing>,
    pub differences: Vec<Difference>,
    pub rankings: BTreeMap<&'static str, Ranking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Choice>,
    #[serde(skip)]
    pub scores: Option<Scores>,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    pub name: String,
    pub link_width: u32,
    pub terminals: u32,
    /// If time is in nanoseconds.
    pub clock_ghz: Option<f64>,
    #[serde(flatten)]
    pub fit: Option<Fit>,
    pub assignments: Vec<String>,
    /// At the common load, unless any of its runs failed.
    pub verdict: Verdict,
    pub over_limit: bool,
    /// The share of its messages that it drops for good at the common load.
    pub lost: f64,
    pub metrics: BTreeMap<&'static str, Estimate>,
    pub performance_per_cost: Option<f64>,
    pub pareto: bool,
    pub score: Option<f64>,
}

/// Designs are given by their places.
#[derive(Debug, Serialize)]
pub struct Ranking {
    /// From the best to the worst of those that have a value.
    pub order: Vec<usize>,
    /// The pairs whose difference chance could explain. One seed cannot tell.
    pub within_noise: Option<Vec<[usize; 2]>>,
}

#[derive(Debug, Serialize)]
pub struct Choice {
    pub winner: usize,
    /// The designs whose scores differ from the winner's by no more than chance could explain.
    pub within_noise: Option<Vec<usize>>,
    pub weights: Vec<Weight>,
}

#[derive(Debug, Serialize)]
pub struct Weight {
    pub metric: Metric,
    pub weight: f64,
    pub below: Option<Tipping>,
    pub above: Option<Tipping>,
}

/// For each design, a metric's value with each seed.
struct Samples(Vec<Option<Vec<f64>>>);

impl Samples {
    fn of(metric: Metric, lineup: &Lineup, trials: &[Trials]) -> Self {
        let values = |it: &Trials| {
            let trial = if metric.is_throughput() { it.saturated.as_ref()? } else { &it.common };
            let is_sound = metric.is_billed() || trial.verdict() <= Verdict::Saturated;
            let values = trial.rows.iter().map(|row| metric.of(row, lineup.units));
            values.collect::<Option<_>>().filter(|_| is_sound)
        };
        Self(trials.iter().map(values).collect())
    }

    fn estimate(&self, design: usize) -> Option<Estimate> {
        Estimate::of(self.0[design].as_ref()?)
    }

    fn means(&self) -> Vec<Option<f64>> {
        (0..self.0.len()).map(|it| Some(self.estimate(it)?.mean)).collect()
    }

    /// Their merits, each over a cost.
    fn per(&self, metric: Metric, costs: &Self) -> Self {
        let ratios = |(values, costs): (&Option<Vec<f64>>, &Option<Vec<f64>>)| {
            let ratios = values
                .as_ref()?
                .iter()
                .zip(costs.as_ref()?)
                .map(|(&it, cost)| metric.merit(it) / cost);
            ratios.map(|it| it.is_finite().then_some(it)).collect()
        };
        Self(self.0.iter().zip(&costs.0).map(ratios).collect())
    }

    fn ranking(&self, merit: impl Fn(f64) -> f64) -> Ranking {
        let merits: Vec<_> = self.means().iter().map(|it| it.map(&merit)).collect();
        let mut order: Vec<_> = (0..merits.len()).filter(|&it| merits[it].is_some()).collect();
        order.sort_by(|&a, &b| merits[b].unwrap_or(0.0).total_cmp(&merits[a].unwrap_or(0.0)));
        let mut within_noise = Some(Vec::new());
        for pair in order.iter().copied().tuple_combinations().map(|(a, b)| [a, b]) {
            let [a, b] = pair.map(|it| self.0[it].as_deref().unwrap_or_default());
            match (Estimate::of_difference(a, b).and_then(Estimate::may_be_zero), &mut within_noise)
            {
                (Some(true), Some(pairs)) => pairs.push(pair),
                (None, _) => within_noise = None,
                _ => {}
            }
        }
        Ranking { order, within_noise }
    }
}

impl Findings {
    pub fn of(lineup: &Lineup, trials: &[Trials], load: Loads) -> Self {
        let Lineup { question, contenders, units, seeds } = lineup;
        let samples = |metric| Samples::of(metric, lineup, trials);
        let metrics = Metric::all().filter(|&it| lineup.measures(it));
        let metrics: Vec<_> = metrics.map(|it| (it, samples(it))).collect();

        let (performance, cost) = (performance_metric(lineup), cost_metric(lineup));
        let points = samples(cost).means().into_iter().zip(samples(performance).means());
        let points: Vec<_> =
            points.map(|(cost, it)| cost.zip(it.map(|it| performance.merit(it)))).collect();
        let front = score::pareto(&points);
        let ratios = samples(performance).per(performance, &samples(cost));
        let weigh = |values: &dyn Fn(Samples) -> Vec<Option<f64>>| {
            let criterion =
                |&(metric, weight)| Criterion::new(metric, weight, &values(samples(metric)));
            Scores(question.weights.iter().map(criterion).collect())
        };
        let scores = (!question.weights.is_empty()).then(|| weigh(&|it| it.means()));
        let with_seed =
            |seed: usize| weigh(&|it| it.0.iter().map(|it| Some(it.as_ref()?[seed])).collect());
        let by_seed: Vec<_> = (0..seeds.len()).map(with_seed).collect();

        let standing = |(place, it): (usize, &super::Contender)| {
            let worst = trials[place].all().map(|it| it.1.verdict()).max();
            let estimate = |(metric, samples): &(Metric, Samples)| {
                Some((metric.name, samples.estimate(place)?))
            };
            Standing {
                name: it.name.clone(),
                link_width: it.design.link.width,
                terminals: it.design.terminals(),
                clock_ghz: units.in_ns.then_some(it.clock),
                fit: it.fit.clone(),
                assignments: [&it.assignments[..], &trials[place].common.loads].concat(),
                verdict: worst
                    .filter(|&it| it > Verdict::Saturated)
                    .unwrap_or(trials[place].common.verdict()),
                over_limit: trials[place].common.rows[0].number("bill.over_limit") > Some(0.0),
                lost: trials[place].common.lost(),
                metrics: metrics.iter().filter_map(estimate).collect(),
                performance_per_cost: ratios.estimate(place).map(|it| it.mean),
                pareto: front[place],
                score: scores.as_ref().map(|it| it.of(place, None)),
            }
        };
        let measured = metrics.iter().filter(|it| !it.0.is_billed());
        let rankings =
            measured.map(|(metric, it)| (metric.name, it.ranking(|it| metric.merit(it))));
        Self {
            budget: question.budget.map(|it| it.0),
            by: question.budget.map(|it| it.1),
            time_unit: units.of_time(),
            load,
            seeds: seeds.clone(),
            performance,
            cost,
            designs: contenders.iter().enumerate().map(standing).collect(),
            differences: tree::differences(contenders.iter().map(|it| it.tree.clone()).collect()),
            rankings: rankings.chain([(PER_COST, ratios.ranking(|it| it))]).collect(),
            score: scores.as_ref().map(|it| Choice::of(it, &by_seed, contenders.len())),
            scores,
        }
    }

    pub fn shows_a_fault(&self) -> bool {
        self.designs.iter().any(|it| it.verdict > Verdict::Saturated || it.over_limit)
    }
}

impl Choice {
    fn of(scores: &Scores, by_seed: &[Scores], designs: usize) -> Self {
        let winner = scores.winner();
        let samples = |design| by_seed.iter().map(|it| it.of(design, None)).collect::<Vec<_>>();
        let is_close = |&it: &usize| {
            let lead = Estimate::of_difference(&samples(winner), &samples(it));
            it != winner && lead.and_then(Estimate::may_be_zero) == Some(true)
        };
        let weight = |(place, it): (usize, &Criterion)| {
            let [below, above] = scores.tippings(place);
            Weight { metric: it.metric, weight: it.weight, below, above }
        };
        Self {
            winner,
            within_noise: (by_seed.len() > 1).then(|| (0..designs).filter(is_close).collect()),
            weights: scores.0.iter().enumerate().map(weight).collect(),
        }
    }
}

fn performance_metric(lineup: &Lineup) -> Metric {
    let are_of_one_size = lineup.contenders.iter().map(|it| it.design.terminals()).all_equal();
    lineup.question.performance.unwrap_or(match (lineup.is_a_job(), are_of_one_size) {
        (true, _) => Metric::TIME,
        (false, true) => Metric::THROUGHPUT,
        (false, false) => Metric::TOTAL_THROUGHPUT,
    })
}

fn cost_metric(lineup: &Lineup) -> Metric {
    let are_weighted = lineup.contenders.iter().all(|it| !it.design.cost.weights.is_empty());
    lineup.question.cost.unwrap_or(if are_weighted { Metric::WEIGHTED } else { Metric::AREA })
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name)
    }
}
