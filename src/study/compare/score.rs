//! Choosing among designs: the Pareto front, and scores from the user's weights.

use serde::Serialize;

use super::metric::Metric;

/// Whether the first of two designs is clearly the better in some respect.
pub type Leads<'a> = &'a dyn Fn([usize; 2]) -> bool;

/// Those of some designs that no other beats: by leading in one respect, and trailing in neither.
pub fn pareto(designs: &[usize], respects: [Leads; 2]) -> Vec<usize> {
    let leads = |a, b| respects.iter().any(|leads| leads([a, b]));
    let is_unbeaten =
        |&it: &usize| !designs.iter().any(|&other| leads(other, it) && !leads(it, other));
    designs.iter().copied().filter(is_unbeaten).collect()
}

#[derive(Debug, Clone)]
pub struct Scores(pub Vec<Criterion>);

#[derive(Debug, Clone)]
pub struct Criterion {
    pub metric: Metric,
    pub weight: f64,
    /// Each design's merit as a share of the best.
    shares: Vec<f64>,
}

/// A weight at which another design takes the lead, if the other weights stay.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tipping {
    pub weight: f64,
    pub design: usize,
}

impl Criterion {
    /// A design with no value gets nothing.
    pub fn new(metric: Metric, weight: f64, values: &[Option<f64>]) -> Self {
        let merits = values.iter().map(|it| it.map_or(0.0, |value| metric.merit(value)));
        let best = merits.clone().fold(0.0, f64::max);
        let share = |merit: f64| if merit == best { 1.0 } else { merit / best };
        Self { metric, weight, shares: merits.map(share).collect() }
    }
}

impl Scores {
    /// The weighted mean of a design's shares, with one criterion's weight replaced if it is given.
    pub fn of(&self, design: usize, replaced: Option<(usize, f64)>) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        for (place, it) in self.0.iter().enumerate() {
            let weight = replaced.filter(|it| it.0 == place).map_or(it.weight, |it| it.1);
            (sum, weights) = (sum + weight * it.shares[design], weights + weight);
        }
        sum / weights
    }

    fn designs(&self) -> std::ops::Range<usize> {
        0..self.0[0].shares.len()
    }

    /// The first of those that score most.
    pub fn winner(&self) -> usize {
        let is_ahead = |a, b| self.of(a, None) > self.of(b, None);
        self.designs().fold(0, |best, it| if is_ahead(it, best) { it } else { best })
    }

    /// The nearest below a criterion's weight, and the nearest above.
    pub fn tippings(&self, criterion: usize) -> [Option<Tipping>; 2] {
        let (winner, shares) = (self.winner(), &self.0[criterion].shares);
        let others = || self.0.iter().enumerate().filter(|it| it.0 != criterion).map(|it| it.1);
        let rest = |design: usize| others().map(|it| it.weight * it.shares[design]).sum::<f64>();
        // Each sum is a straight line in this weight, so a rival's crosses the winner's once.
        let crossings = |sign: f64| {
            let rivals =
                self.designs().filter(move |&it| sign * (shares[it] - shares[winner]) > 0.0);
            let crossing = move |design| {
                let weight = (rest(winner) - rest(design)) / (shares[design] - shares[winner]);
                Tipping { weight, design }
            };
            rivals.map(crossing)
        };
        let by_weight = |a: &Tipping, b: &Tipping| a.weight.total_cmp(&b.weight);
        let below = crossings(-1.0).filter(|it| it.weight > 0.0).max_by(by_weight);
        [below, crossings(1.0).min_by(by_weight)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_keeps_ties_and_drops_the_beaten() {
        let points = [(1.0, 1.0), (2.0, 3.0), (2.0, 2.0), (3.0, 3.0), (1.0, 1.0), (3.0, 3.4)];
        let front = |noise: f64| {
            let is_cheaper = |[a, b]: [usize; 2]| points[a].0 < points[b].0;
            let is_faster = |[a, b]: [usize; 2]| points[a].1 > points[b].1 + noise;
            pareto(&[0, 1, 2, 3, 4, 5], [&is_cheaper, &is_faster])
        };
        assert_eq!(front(0.0), [0, 1, 4, 5]);
        assert_eq!(front(0.5), [0, 1, 4]);
    }

    #[test]
    fn the_lead_changes_at_the_weights_that_are_named() {
        let scores = Scores(vec![
            Criterion::new(Metric::THROUGHPUT, 1.0, &[2.0, 6.0, 8.0].map(Some)),
            Criterion::new(Metric::AREA, 1.0, &[3.0, 4.0, 12.0].map(Some)),
        ]);
        // The shares are 1/4, 3/4 and 1 in throughput, and the reverse in area.
        assert_eq!([0, 1, 2].map(|it| scores.of(it, None)), [0.625, 0.75, 0.625]);
        let tipping = |weight, design| Some(Tipping { weight, design });
        assert_eq!(scores.tippings(0), [tipping(0.5, 0), tipping(2.0, 2)]);
        assert_eq!(scores.tippings(1), [tipping(0.5, 2), tipping(2.0, 0)]);
    }

    #[test]
    fn none_of_a_cost_is_best_and_no_value_is_worst() {
        let criterion = Criterion::new(Metric::AREA, 1.0, &[Some(0.0), Some(2.0), None]);
        assert_eq!(criterion.shares, [1.0, 0.0, 0.0]);
    }
}
