//! One metric's values for each design, and which leads among them are more than noise or rounding.

use itertools::Itertools;
use serde::Serialize;

use super::trials::Trials;
use super::{Lineup, Metric};
use crate::analysis::estimate::Estimate;
use crate::study::row::{Row, Verdict};
use crate::study::saturation::SHORTFALL;

/// Designs are given by their places.
#[derive(Debug, Serialize)]
pub struct Ranking {
    /// From the best to the worst of those that have a value.
    pub order: Vec<usize>,
    /// The pairs whose difference chance could explain. One seed cannot tell them all.
    pub within_noise: Option<Vec<[usize; 2]>>,
    /// The further pairs whose difference the unspent part of a budget could explain.
    pub within_rounding: Vec<[usize; 2]>,
    /// Both kinds of pair, also with one seed.
    #[serde(skip)]
    pub ties: Vec<[usize; 2]>,
    /// Whether the best leads the next only because messages are rounded up to whole flits.
    pub decided_by_padding: bool,
}

pub struct Samples {
    /// Whether more is better.
    rises: bool,
    /// Whether a design that leaves some of its budget unspent looks the better for it.
    is_cost: bool,
    designs: Vec<Option<Sample>>,
}

struct Sample {
    /// With each seed.
    values: Vec<f64>,
    /// The share of their mean that is uncertain, however well they agree.
    uncertainty: f64,
    /// The share by which the design could grow within its budget.
    rounding: f64,
}

impl Sample {
    fn mean(&self) -> f64 {
        Estimate::of(&self.values).map_or(0.0, |it| it.mean)
    }

    fn is_within_noise_of(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|it| it.uncertainty * it.mean());
        let difference = Estimate::of_difference(&self.values, &other.values);
        difference.is_some_and(|it| it.mean.abs() <= it.ci95.unwrap_or(0.0).max(libm::hypot(a, b)))
    }
}

/// The runs that give a design its value, if that value means anything.
fn sound_rows<'a>(
    metric: Metric,
    lineup: &Lineup,
    all: &'a [Trials],
    design: usize,
) -> Option<Vec<&'a Row>> {
    let (trials, common) = (&all[design], &all[design].common);
    let least_lost = all.iter().map(|it| it.common.lost()).fold(1.0, f64::min);
    let is_unsound = match metric {
        _ if metric.is_cost() && lineup.has_free_reply_queue(design) => true,
        _ if metric.is_billed() => false,
        _ if metric.is_throughput() => trials.fault().is_some(),
        // Under overload, latency says only how long the run was.
        _ if metric.is_latency() => common.verdict() >= Verdict::Saturated,
        // A design that drops part of a job has not finished it.
        Metric::TIME if common.lost() > least_lost + SHORTFALL => true,
        _ => common.verdict() > Verdict::Saturated,
    };
    let rows = match metric {
        _ if metric.is_sustained() => trials.sustained.iter().flat_map(|it| &it.rows).collect(),
        Metric::OVERLOAD_THROUGHPUT => trials.saturated.as_ref()?.rows.iter().collect(),
        _ => common.rows.iter().collect(),
    };
    (!is_unsound).then_some(rows)
}

impl Samples {
    pub fn of(metric: Metric, lineup: &Lineup, trials: &[Trials]) -> Self {
        let sample = |design: usize| {
            let rows = sound_rows(metric, lineup, trials, design)?;
            let steps = rows.iter().filter_map(|row| metric.search_step(row));
            let noise = match rows[..] {
                [row] if !lineup.is_a_job() => metric.noise_of_one_run(row),
                _ => None,
            };
            Some(Sample {
                values: rows
                    .iter()
                    .map(|row| metric.of(row, lineup.units))
                    .collect::<Option<_>>()?,
                uncertainty: steps.chain(noise).fold(0.0, f64::max),
                rounding: lineup.contenders[design].fit.as_ref().map_or(0.0, |it| it.rounding),
            })
        };
        let designs = (0..trials.len()).map(sample).collect();
        Self { rises: metric.is_throughput(), is_cost: metric.is_cost(), designs }
    }

    pub fn estimate(&self, design: usize) -> Option<Estimate> {
        Estimate::of(&self.designs[design].as_ref()?.values)
    }

    pub fn means(&self) -> Vec<Option<f64>> {
        self.designs.iter().map(|it| it.as_ref().map(Sample::mean)).collect()
    }

    pub fn with_seed(&self, seed: usize) -> Vec<Option<f64>> {
        self.designs.iter().map(|it| Some(it.as_ref()?.values[seed])).collect()
    }

    /// A value as a figure of which more is better.
    fn merit(&self, value: f64) -> f64 {
        if self.rises { value } else { 1.0 / value }
    }

    /// Their merits, each over a cost.
    pub fn per(&self, costs: &Self) -> Self {
        let ratio = |(own, cost): (&Option<Sample>, &Option<Sample>)| {
            let (own, cost) = (own.as_ref()?, cost.as_ref()?);
            let ratios =
                own.values.iter().zip(&cost.values).map(|(&it, cost)| self.merit(it) / cost);
            let values = ratios.map(|it| it.is_finite().then_some(it)).collect::<Option<_>>()?;
            Some(Sample { values, uncertainty: own.uncertainty.max(cost.uncertainty), ..*own })
        };
        let designs = self.designs.iter().zip(&costs.designs).map(ratio).collect();
        Self { rises: true, is_cost: false, designs }
    }

    fn pair(&self, [a, b]: [usize; 2]) -> Option<(&Sample, &Sample)> {
        self.designs[a].as_ref().zip(self.designs[b].as_ref())
    }

    fn is_within_noise(&self, pair: [usize; 2]) -> bool {
        self.pair(pair).is_some_and(|(a, b)| a.is_within_noise_of(b))
    }

    /// Whether the first is better than the second by more than noise and rounding. The unspent
    /// part of a budget is taken to be worth as much as the rest, in performance and in cost.
    pub fn leads(&self, pair: [usize; 2]) -> bool {
        let is_ahead = |(a, b): (&Sample, &Sample)| {
            let rounding = if self.is_cost { a.rounding } else { b.rounding };
            // A lead that equals the rounding must not turn on its last digits.
            self.merit(a.mean()) > self.merit(b.mean()) * (1.0 + rounding + 1e-8)
        };
        self.pair(pair).is_some_and(is_ahead) && !self.is_within_noise(pair)
    }

    pub fn ranking(&self) -> Ranking {
        let merits = self.means().into_iter().enumerate();
        let merits = merits.filter_map(|(design, mean)| Some((design, self.merit(mean?))));
        let order = merits.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|it| it.0).collect_vec();
        let pairs = order.iter().tuple_combinations().map(|(&a, &b)| [a, b]);
        let ties = pairs.filter(|&pair| !self.leads(pair)).collect_vec();
        let (within_noise, within_rounding) =
            ties.iter().copied().partition(|&pair| self.is_within_noise(pair));
        let has_seeds = self.designs.iter().flatten().all(|it| it.values.len() > 1);
        let within_noise = Some(within_noise).filter(|_| has_seeds);
        Ranking { order, within_noise, within_rounding, ties, decided_by_padding: false }
    }
}
