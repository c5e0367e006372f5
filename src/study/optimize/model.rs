//! Gaussian-process regression, which guesses a figure of a design from those that were simulated.
//!
//! The kernel is Matérn 3/2, with a length for each dimension. A guess only orders the runs: it
//! never rules a design out, and is never reported.

use std::f64::consts::{SQRT_2, TAU};

use itertools::Itertools;

/// The samples to which the lengths are fitted, since each try takes the cube of their number.
const FITTED_SAMPLES: usize = 80;
/// The share of the variance that is first taken to be noise, or steps too fine to follow.
const USUAL_NOISE: f64 = 0.01;

/// A position, and the value there.
pub type Sample = (Vec<f64>, f64);

#[derive(Debug)]
pub struct Model {
    positions: Vec<Vec<f64>>,
    /// One over each dimension's length.
    rates: Vec<f64>,
    noise: f64,
    /// The rows of the Cholesky factor of the samples' correlations.
    factor: Vec<Vec<f64>>,
    /// The values less their mean, divided by that factor.
    residuals: Vec<f64>,
    mean: f64,
    variance: f64,
}

/// A normal distribution.
#[derive(Debug, Clone, Copy)]
pub struct Guess {
    pub mean: f64,
    pub deviation: f64,
}

impl Model {
    /// With the most probable lengths and noise, found by a coordinate search. There must be a sample.
    pub fn fit(samples: &[Sample]) -> Self {
        let few = samples.iter().step_by(samples.len().div_ceil(FITTED_SAMPLES)).cloned();
        let few = few.collect_vec();
        let surprise = |logs: &[f64]| {
            Self::new(&few, logs).surprise() + logs.iter().map(|it| it * it / 2.0).sum::<f64>()
        };
        let mut logs = vec![0.0; samples[0].0.len() + 1];
        let mut least = surprise(&logs);
        for (step, index) in [1.0, 1.0, 0.5].into_iter().cartesian_product(0..logs.len()) {
            for step in [step, -step] {
                let mut tried = logs.clone();
                tried[index] += step;
                let found = surprise(&tried);
                if found < least {
                    (logs, least) = (tried, found);
                    break;
                }
            }
        }
        Self::new(samples, &logs)
    }

    /// `logs` scale the noise, and then each length.
    fn new(samples: &[Sample], logs: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mut model = Self {
            positions: Vec::new(),
            rates: logs[1..].iter().map(|it| libm::exp(-it)).collect(),
            noise: USUAL_NOISE * libm::exp(2.0 * logs[0]),
            factor: Vec::new(),
            residuals: Vec::new(),
            mean: samples.iter().map(|it| it.1).sum::<f64>() / count,
            variance: 0.0,
        };
        for (position, value) in samples {
            let mut row = model.projection(position);
            let pivot = model.unexplained(&row).sqrt();
            model.residuals.push((value - model.mean - dot(&row, &model.residuals)) / pivot);
            row.push(pivot);
            model.factor.push(row);
            model.positions.push(position.clone());
        }
        // Samples that all agree do not make the rest certain.
        model.variance = (dot(&model.residuals, &model.residuals) + 0.1) / count;
        model
    }

    /// The negative logarithm of the samples' likelihood, but for a constant.
    fn surprise(&self) -> f64 {
        let pivots = self.factor.iter().map(|row| libm::log(row[row.len() - 1]));
        pivots.sum::<f64>() + self.factor.len() as f64 / 2.0 * libm::log(self.variance)
    }

    fn correlation(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut squares = 0.0;
        for (index, rate) in self.rates.iter().enumerate() {
            let gap = gap(a[index], b[index]) * rate;
            squares += gap * gap;
        }
        let distance = (3.0 * squares).sqrt();
        (1.0 + distance) * libm::exp(-distance)
    }

    /// A position's correlations with the samples, divided by the factor.
    fn projection(&self, position: &[f64]) -> Vec<f64> {
        let mut solved = Vec::with_capacity(self.factor.len() + 1);
        for (row, sample) in self.factor.iter().zip(&self.positions) {
            let rest = self.correlation(position, sample) - dot(&solved, row);
            solved.push(rest / row[solved.len()]);
        }
        solved
    }

    fn unexplained(&self, projection: &[f64]) -> f64 {
        (1.0 - dot(projection, projection)).max(0.0) + self.noise
    }

    pub fn guess(&self, position: &[f64]) -> Guess {
        let projection = self.projection(position);
        Guess {
            mean: self.mean + dot(&projection, &self.residuals),
            deviation: (self.variance * self.unexplained(&projection)).sqrt(),
        }
    }
}

impl Guess {
    pub fn chance_below(self, level: f64) -> f64 {
        libm::erfc((self.mean - level) / self.deviation / SQRT_2) / 2.0
    }

    /// The mean of how far it falls below a level, counting 0 where it does not.
    pub fn expected_gain(self, level: f64) -> f64 {
        let lead = level - self.mean;
        if self.deviation == 0.0 {
            return lead.max(0.0);
        }
        let density = libm::exp(-(lead / self.deviation).powi(2) / 2.0) / TAU.sqrt();
        (lead * self.chance_below(level) + self.deviation * density).max(0.0)
    }
}

/// Values that are not numbers are all equally far apart.
fn gap(a: f64, b: f64) -> f64 {
    (a - b).abs().min(1.0)
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| gap(a, b).powi(2)).sum::<f64>().sqrt()
}

/// Over the length of `a`.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_which_dimension_matters_and_knows_where_it_has_not_looked() {
        let at = |step: u32| vec![f64::from(step) / 40.0, f64::from(step * 7 % 20) / 20.0];
        let samples = (0..20).map(at).map(|it| (it.clone(), libm::sin(9.0 * it[0]))).collect_vec();
        let model = Model::fit(&samples);
        let [inside, outside] = [[0.21, 0.9], [1.0, 0.9]].map(|it| model.guess(&it));
        assert!((inside.mean - libm::sin(9.0 * 0.21)).abs() < 0.05, "{inside:?}");
        assert!(outside.deviation > 5.0 * inside.deviation);
        assert!(model.rates[0] > 5.0 * model.rates[1]);
    }
}
