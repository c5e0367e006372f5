//! What a comparison found. The fields are the keys of its JSON; `docs/sweeps.md` defines them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::padding::{self, Padding};
use super::samples::{Ranking, Samples};
use super::scale::Fit;
use super::score::{self, Criterion, Scores, Tipping};
use super::tree::{self, Difference};
use super::trials::{Loads, Trials};
use super::{Budget, Contender, Knob, Lineup, Metric};
use crate::analysis::estimate::Estimate;
use crate::cost::Figure;
use crate::study::row::Verdict;

/// The name of the ranking by performance over cost.
pub const PER_COST: &str = "performance_per_cost";

#[derive(Debug, Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub budget: Option<Budget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Knob>,
    pub time_unit: &'static str,
    /// If time is in cycles: the one clock at which all power is given.
    pub power_clock_ghz: Option<Figure>,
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
    pub estimated_ghz: Option<f64>,
    /// Whether its netlist states a faster clock than that.
    pub clock_beyond_estimate: bool,
    #[serde(flatten)]
    pub fit: Option<Fit>,
    pub assignments: Vec<String>,
    /// At the common load, unless any of its runs failed.
    pub verdict: Verdict,
    pub over_limit: bool,
    /// The share of its messages that it drops for good at the common load.
    pub lost: f64,
    /// The share of its flits' bits that only fills the last flit of a message.
    pub padding: f64,
    pub metrics: BTreeMap<&'static str, Estimate>,
    pub performance_per_cost: Option<f64>,
    pub pareto: bool,
    pub score: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Choice {
    pub winner: usize,
    /// The designs whose scores differ from the winner's by no more than chance could explain.
    pub within_noise: Option<Vec<usize>>,
    /// Those, and the designs that the winner clearly leads in no weighted metric.
    pub ties: Vec<usize>,
    pub weights: Vec<Weight>,
}

#[derive(Debug, Serialize)]
pub struct Weight {
    pub metric: Metric,
    pub weight: f64,
    pub below: Option<Tipping>,
    pub above: Option<Tipping>,
}

impl Findings {
    pub fn of(lineup: &Lineup, trials: &[Trials], load: Loads) -> Self {
        let Lineup { question, contenders, units, seeds } = lineup;
        let samples = |metric| Samples::of(metric, lineup, trials);
        let metrics = Metric::all().filter(|&it| lineup.measures(it));
        let metrics: Vec<_> = metrics.map(|it| (it, samples(it))).collect();

        let (performance, cost) = (performance_metric(lineup), cost_metric(lineup));
        let (gains, costs) = (samples(performance), samples(cost));
        let has_both = |&it: &usize| gains.estimate(it).and(costs.estimate(it)).is_some();
        let rivals = (0..contenders.len()).filter(has_both).collect_vec();
        let front = score::pareto(&rivals, [&|it| gains.leads(it), &|it| costs.leads(it)]);
        let ratios = gains.per(&costs);

        let weighed = question.weights.iter().map(|it| samples(it.0)).collect_vec();
        let weigh = |values: &dyn Fn(&Samples) -> Vec<Option<f64>>| {
            let criteria = question.weights.iter().zip(&weighed);
            Scores(
                criteria
                    .map(|(it, samples)| Criterion::new(it.0, it.1, &values(samples)))
                    .collect(),
            )
        };
        let scores = (!question.weights.is_empty()).then(|| weigh(&Samples::means));
        let by_seed = (0..seeds.len()).map(|seed| weigh(&|it| it.with_seed(seed))).collect_vec();

        let standing = |(place, it): (usize, &Contender)| {
            let (common, row) = (&trials[place].common, &trials[place].common.rows[0]);
            let estimate = |(metric, samples): &(Metric, Samples)| {
                Some((metric.name, samples.estimate(place)?))
            };
            Standing {
                name: it.name.clone(),
                link_width: it.design.link.width,
                terminals: it.design.terminals(),
                clock_ghz: units.in_ns.then_some(it.clock),
                estimated_ghz: row.number("clock.estimated_ghz"),
                clock_beyond_estimate: row.clock_beyond_estimate().is_some(),
                fit: it.fit.clone(),
                assignments: [&it.assignments[..], &common.loads].concat(),
                verdict: trials[place].fault().unwrap_or(common.verdict()),
                over_limit: row.number("bill.over_limit") > Some(0.0),
                lost: common.lost(),
                padding: Padding::of(it, common).share,
                metrics: metrics.iter().filter_map(estimate).collect(),
                performance_per_cost: ratios.estimate(place).map(|it| it.mean),
                pareto: front.contains(&place),
                score: scores.as_ref().map(|it| it.of(place, None)),
            }
        };
        let ranking = |(metric, samples): &(Metric, Samples)| {
            let mut ranking = samples.ranking();
            if let [best, next, ..] = ranking.order[..] {
                let side = |it: usize| {
                    let mean = samples.estimate(it).map_or(0.0, |it| it.mean);
                    (Padding::of(&contenders[it], &trials[it].common), mean)
                };
                ranking.decided_by_padding = samples.leads([best, next])
                    && padding::decides(*metric, side(best), side(next));
            }
            (metric.name, ranking)
        };
        let ranked = metrics.iter().filter(|it| !it.0.is_billed() || it.0 == performance);
        Self {
            budget: question.budget.map(|it| it.0),
            counted: question.budget.map(|it| it.0.counted()),
            by: question.budget.map(|it| it.1),
            time_unit: units.of_time(),
            power_clock_ghz: units.power_ghz.map(Figure),
            load,
            seeds: seeds.clone(),
            performance,
            cost,
            designs: contenders.iter().enumerate().map(standing).collect(),
            differences: tree::differences(contenders.iter().map(|it| it.tree.clone()).collect()),
            rankings: ranked.map(ranking).chain([(PER_COST, ratios.ranking())]).collect(),
            score: scores.as_ref().map(|it| Choice::of(it, &by_seed, &weighed, contenders.len())),
            scores,
        }
    }

    pub fn shows_a_fault(&self) -> bool {
        self.designs.iter().any(|it| it.verdict > Verdict::Saturated || it.over_limit)
    }
}

impl Choice {
    fn of(scores: &Scores, by_seed: &[Scores], weighed: &[Samples], designs: usize) -> Self {
        let winner = scores.winner();
        let samples = |design| by_seed.iter().map(|it| it.of(design, None)).collect::<Vec<_>>();
        let is_close = |&it: &usize| {
            let lead = Estimate::of_difference(&samples(winner), &samples(it));
            it != winner && lead.and_then(Estimate::may_be_zero) == Some(true)
        };
        let trails = |design: usize| {
            let mut counted = weighed.iter().zip(&scores.0).filter(|it| it.1.weight > 0.0);
            counted.any(|(it, _)| it.leads([winner, design]) || it.estimate(design).is_none())
        };
        let is_tied = |&it: &usize| is_close(&it) || (it != winner && !trails(it));
        let weight = |(place, it): (usize, &Criterion)| {
            let [below, above] = scores.tippings(place);
            Weight { metric: it.metric, weight: it.weight, below, above }
        };
        Self {
            winner,
            ties: (0..designs).filter(is_tied).collect(),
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
