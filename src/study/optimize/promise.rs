//! What a run of a design is expected to gain: its expected improvement on the front, times its
//! chance of meeting every limit.

use itertools::Itertools;
use rayon::prelude::*;

use super::candidate::{Candidate, Flaw, Stage};
use super::goal::{Figures, Goal, Limit, Objective};
use super::model::{Guess, Model, Sample, distance};

/// A guess takes the square of this in time.
const MOST_SAMPLES: usize = 160;

/// A design that has been screened or simulated, and its position.
pub type Seen<'a> = (Vec<f64>, &'a Candidate);

pub struct Promise<'a> {
    goal: &'a Goal,
    /// Each is below 0 where a design passes: one for its verdict, and one for each simulated limit.
    hurdles: Vec<Model>,
    /// For each objective. One that is priced needs no model.
    objectives: Vec<(Scale, Option<Model>)>,
    /// The scaled objectives of each design on the front.
    front: Vec<Vec<f64>>,
}

/// Linear near its centre and logarithmic far off, so that the latency of an overloaded design does
/// not drown the differences between good ones.
#[derive(Debug, Clone, Copy)]
struct Scale {
    centre: f64,
    unit: f64,
}

impl Scale {
    fn around(centre: f64, values: impl Iterator<Item = f64>) -> Self {
        let gaps = values.map(|it| (it - centre).abs()).filter(|&it| it > 0.0);
        let gaps = gaps.sorted_by(f64::total_cmp).collect_vec();
        Self { centre, unit: gaps.get(gaps.len() / 4).copied().unwrap_or(1.0) }
    }

    fn of(self, value: f64) -> f64 {
        libm::asinh((value - self.centre) / self.unit)
    }
}

impl<'a> Promise<'a> {
    /// The models are most exact near `focus`.
    pub fn new(goal: &'a Goal, seen: &[Seen], front: &[&Figures], focus: &[f64]) -> Self {
        let fit =
            |samples| (!Vec::is_empty(&samples)).then(|| Model::fit(&thinned(samples, focus)));
        let limits = goal.limits.iter().filter(|it| !goal.is_priced(&it.column));
        let hurdles =
            limits.map(|it| margins(goal, it, seen)).chain([verdicts(seen)]).collect_vec();
        let objective = |objective: &Objective| {
            let losses = samples(seen, |it| goal.loss(objective, it));
            let on_front = front.iter().filter_map(|it| goal.loss(objective, it));
            let scale =
                Scale::around(on_front.fold(f64::MAX, f64::min), losses.iter().map(|it| it.1));
            let scaled = losses.into_iter().map(|(position, it)| (position, scale.of(it)));
            let is_modelled = !goal.is_priced(&objective.column) && !front.is_empty();
            (scale, is_modelled.then(|| fit(scaled.collect())).flatten())
        };
        let objectives: Vec<_> = goal.objectives.par_iter().map(objective).collect();
        let scaled = |figures: &&Figures| {
            let both = goal.objectives.iter().zip(&objectives);
            both.filter_map(|(it, (scale, _))| Some(scale.of(goal.loss(it, figures)?))).collect()
        };
        let front = front.iter().map(scaled).collect();
        Self { goal, hurdles: hurdles.into_par_iter().filter_map(fit).collect(), objectives, front }
    }

    /// Of a design that has only been priced.
    pub fn of(&self, position: &[f64], figures: &Figures) -> f64 {
        let chance: f64 =
            self.hurdles.iter().map(|it| it.guess(position).chance_below(0.0)).product();
        let guess = |(objective, (scale, model)): (_, &(Scale, Option<Model>))| match model {
            Some(model) => model.guess(position),
            None => {
                let mean = self.goal.loss(objective, figures).map_or(0.0, |it| scale.of(it));
                Guess { mean, deviation: 0.0 }
            }
        };
        let guesses = self.goal.objectives.iter().zip(&self.objectives).map(guess).collect_vec();
        // To join the front it must lead each design there in some objective.
        let lead = |rival: &Vec<f64>| {
            guesses
                .iter()
                .zip(rival)
                .map(|(it, &level)| it.expected_gain(level))
                .fold(0.0, f64::max)
        };
        chance * self.front.iter().map(lead).reduce(f64::min).unwrap_or(1.0)
    }
}

fn samples(seen: &[Seen], value: impl Fn(&Figures) -> Option<f64>) -> Vec<Sample> {
    let simulated = seen.iter().filter(|it| it.1.stage == Stage::Simulated);
    simulated.filter_map(|(position, it)| Some((position.clone(), value(&it.figures)?))).collect()
}

/// By how much each design misses a limit.
fn margins(goal: &Goal, limit: &Limit, seen: &[Seen]) -> Vec<Sample> {
    let found = samples(seen, |it| goal.figure(it, &limit.column));
    let excesses = |is_met| {
        let side = found.iter().filter(move |it| limit.admits(it.1) == is_met);
        side.map(|it| limit.excess(it.1))
    };
    // A percentile is a whole number and a loss is often 0, so many designs sit right on a limit.
    let edges = excesses(true).reduce(f64::max).zip(excesses(false).reduce(f64::min));
    let centre = edges.map_or(0.0, |(met, missed)| met.midpoint(missed));
    let scale = Scale::around(centre, found.iter().map(|it| limit.excess(it.1)));
    found.into_iter().map(|(position, it)| (position, scale.of(limit.excess(it)))).collect()
}

/// There are none while no design has a flaw.
fn verdicts(seen: &[Seen]) -> Vec<Sample> {
    let value = |it: &Candidate| match it.flaw {
        None => (it.stage == Stage::Simulated).then_some(-1.0),
        Some(Flaw::FailsOnFreshSeeds) => Some(-1.0),
        Some(Flaw::NotConverged) => Some(0.5),
        Some(_) => Some(1.0),
    };
    let found = seen.iter().filter_map(|(position, it)| Some((position.clone(), value(it)?)));
    let found = found.collect_vec();
    if found.iter().any(|it| it.1 > 0.0) { found } else { Vec::new() }
}

/// The samples nearest to a position, and an even share of the rest.
fn thinned(mut samples: Vec<Sample>, focus: &[f64]) -> Vec<Sample> {
    if samples.len() > MOST_SAMPLES {
        samples.sort_by(|a, b| distance(&a.0, focus).total_cmp(&distance(&b.0, focus)));
        let rest = samples.split_off(MOST_SAMPLES / 2);
        let share = MOST_SAMPLES / 2;
        samples.extend((0..share).map(|it| rest[it * rest.len() / share].clone()));
    }
    samples
}
