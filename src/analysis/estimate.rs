//! A mean over runs, and how sure it is.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// Half the width of the 95% interval. One sample has none.
    pub ci95: Option<f64>,
}

impl Estimate {
    pub fn of(samples: &[f64]) -> Option<Self> {
        Self::at_quantile(samples, 0.975)
    }

    /// For samples that were drawn until their interval was narrow enough. That favours those which
    /// happen to agree, so Student's 95% interval would cover the mean in only 88 to 92% of cases.
    /// His 98% interval covers it in 94% or more.
    pub fn of_sequential(samples: &[f64]) -> Option<Self> {
        Self::at_quantile(samples, 0.99)
    }

    fn at_quantile(samples: &[f64], quantile: f64) -> Option<Self> {
        let (count, first) = (samples.len() as f64, samples.first()?);
        // Summed from the first, so that equal samples give exactly their value and no interval.
        let mean = first + samples.iter().map(|it| it - first).sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|it| (it - mean) * (it - mean)).sum();
        let t = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(|it| it.inverse_cdf(quantile));
        Some(Self { mean, ci95: t.map(|t| t * (squares / (count - 1.0) / count).sqrt()) })
    }

    /// Of `a` less `b`, seed by seed: equal seeds draw like traffic, so much of the noise cancels.
    pub fn of_difference(a: &[f64], b: &[f64]) -> Option<Self> {
        Self::of(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
    }

    /// Whether chance could explain it, if that can be told.
    pub fn may_be_zero(self) -> Option<bool> {
        self.ci95.map(|ci95| self.mean.abs() <= ci95)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Stream};

    #[test]
    fn the_interval_is_students() {
        // The deviation is the root of 2.5, and t is 2.776 for four degrees of freedom.
        let Estimate { mean, ci95 } = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert!(mean == 3.0 && (ci95.unwrap() - 1.963).abs() < 1e-3);
        assert_eq!(Estimate::of(&[0.1; 3]), Some(Estimate { mean: 0.1, ci95: Some(0.0) }));
        assert_eq!(Estimate::of(&[7.0]), Some(Estimate { mean: 7.0, ci95: None }));
    }

    #[test]
    fn sampling_until_the_interval_is_narrow_still_covers_the_mean() {
        let mut stream = Stream::new(1, Purpose::Arrivals, 0);
        // Skewed, as latencies are, with a mean of 3 and a deviation of 1.5.
        let mut draw = || (0..4).map(|_| -0.75 * stream.fraction().ln()).sum::<f64>();
        let mut covers = |estimate: fn(&[f64]) -> Option<Estimate>| {
            let samples: Vec<_> = (0..30).map(|_| draw()).collect();
            let looks = [3, 5, 8, 12, 18, 27, 30].map(|count| estimate(&samples[..count]).unwrap());
            let last = looks.into_iter().find(|it| it.ci95 <= Some(1.0)).unwrap_or(looks[6]);
            Some((last.mean - 3.0).abs()) <= last.ci95
        };
        assert!((0..1000).filter(|_| covers(Estimate::of)).count() < 910);
        assert!((0..1000).filter(|_| covers(Estimate::of_sequential)).count() > 920);
    }

    #[test]
    fn noise_that_two_share_hides_no_difference() {
        let differs = |b| Estimate::of_difference(&[10.0, 20.0, 30.0], b)?.may_be_zero();
        assert_eq!(differs(&[11.0, 21.1, 30.9]), Some(false));
        assert_eq!(differs(&[21.1, 30.9, 11.0]), Some(true));
    }
}
