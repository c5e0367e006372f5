//! The distribution of latency, and how sure its mean is.

use hdrhistogram::Histogram;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::results::Percentiles;
use crate::base::Cycle;

/// A sum of cycles over some messages.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    pub messages: u64,
    pub cycles: u128,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, cycles: Cycle) {
        self.messages += 1;
        self.cycles += u128::from(cycles);
    }

    pub fn mean(self) -> Option<f64> {
        (self.messages > 0).then(|| self.cycles as f64 / self.messages as f64)
    }
}

const BATCHES: usize = 32;
/// Latencies below this are counted one by one; longer ones, to three digits.
const EXACT: usize = 2048;

/// How many messages took each time.
#[derive(Debug, Clone)]
pub struct Distribution {
    short: Box<[u64; EXACT]>,
    long: Histogram<u64>,
    min: Cycle,
    max: Cycle,
    pub messages: u64,
}

impl Default for Distribution {
    fn default() -> Self {
        Self {
            short: Box::new([0; EXACT]),
            long: Histogram::new(3).expect("three digits are within the histogram's range"),
            min: Cycle::MAX,
            max: 0,
            messages: 0,
        }
    }
}

impl Distribution {
    #[inline]
    pub fn add(&mut self, latency: Cycle) {
        self.messages += 1;
        match self.short.get_mut(latency as usize) {
            Some(count) => *count += 1,
            None => self.long += latency,
        }
        (self.min, self.max) = (self.min.min(latency), self.max.max(latency));
    }

    pub fn percentiles(&self) -> Percentiles {
        let [p50, p90, p99, p999] = [500, 900, 990, 999].map(|it| self.percentile(it));
        let [min, max] = [self.min, self.max].map(|it| (self.messages > 0).then_some(it));
        Percentiles { min, p50, p90, p99, p999, max }
    }

    /// The least latency that this many messages in a thousand do not exceed.
    fn percentile(&self, per_mille: u64) -> Option<Cycle> {
        let rank = (u128::from(self.messages) * u128::from(per_mille)).div_ceil(1000).max(1);
        let long =
            self.long.iter_recorded().map(|it| (it.value_iterated_to(), it.count_at_value()));
        let mut seen = 0;
        let reached = (0..).zip(self.short.iter().copied()).chain(long).find(|&(_, count)| {
            seen += u128::from(count);
            seen >= rank
        });
        reached.map(|(latency, _)| latency.clamp(self.min, self.max))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Latencies {
    pub distribution: Distribution,
    /// Messages by when they were created. Neighbours are far from independent, but long stretches
    /// nearly are. The stretches double in length whenever time outgrows them.
    batches: [Sum; BATCHES],
    batch_shift: u32,
}

impl Latencies {
    /// A message created `offset` cycles into the window.
    #[inline]
    pub fn add(&mut self, offset: Cycle, latency: Cycle) {
        self.distribution.add(latency);
        while offset >> self.batch_shift >= BATCHES as Cycle {
            self.merge_batches();
        }
        self.batches[(offset >> self.batch_shift) as usize].add(latency);
    }

    #[cold]
    fn merge_batches(&mut self) {
        let pairs = std::mem::take(&mut self.batches);
        for (index, batch) in pairs.into_iter().enumerate() {
            self.batches[index / 2].messages += batch.messages;
            self.batches[index / 2].cycles += batch.cycles;
        }
        self.batch_shift += 1;
    }

    /// The cycles that one batch covers.
    pub fn stretch(&self) -> Cycle {
        1 << self.batch_shift
    }

    pub fn total(&self) -> Sum {
        let cycles = self.batches.iter().map(|batch| batch.cycles).sum();
        Sum { messages: self.distribution.messages, cycles }
    }

    /// Half the width of the mean's 95% confidence interval, by the method of batch means. Batches
    /// that are too short to be independent give too narrow an interval, so it is the widest of
    /// those from the batches, their pairs and their fours.
    pub fn ci95(&self) -> Option<f64> {
        const FEWEST_MERGED: usize = 4;
        let merged = [2, 4].into_iter().filter_map(|size| self.interval(size, FEWEST_MERGED));
        Some(merged.fold(self.finest_interval()?, f64::max))
    }

    /// The interval from the shortest batches, which varies least from run to run.
    pub fn finest_interval(&self) -> Option<f64> {
        self.interval(1, 2)
    }

    /// Student's interval from groups of `size` batches, if at least `fewest` have a message.
    fn interval(&self, size: usize, fewest: usize) -> Option<f64> {
        let (total, mean) = (self.total(), self.total().mean()?);
        let error = |batch: &Sum| batch.cycles as f64 - mean * batch.messages as f64;
        let used = self.batches.chunks(size).filter(|it| it.iter().any(|it| it.messages > 0));
        let errors: Vec<f64> = used.map(|group| group.iter().map(error).sum()).collect();
        let count = Some(errors.len()).filter(|&count| count >= fewest)? as f64;
        let t = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975);
        let squares: f64 = errors.iter().map(|error| error * error).sum();
        Some(t * (squares * count / (count - 1.0)).sqrt() / total.messages as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(latencies: impl IntoIterator<Item = Cycle>) -> Latencies {
        let mut all = Latencies::default();
        (0..).zip(latencies).for_each(|(offset, latency)| all.add(offset, latency));
        all
    }

    #[test]
    fn percentiles_are_exact_when_short_and_close_when_long() {
        let all = of(1..=4000);
        assert_eq!(all.total().mean(), Some(2000.5));
        let Percentiles { p50, p99, max, .. } = all.distribution.percentiles();
        assert_eq!((p50, max), (Some(2000), Some(4000)));
        assert!((3960..=3964).contains(&p99.unwrap()));
        assert_eq!(of([]).distribution.percentiles(), Percentiles::default());
    }

    #[test]
    fn the_interval_is_students_when_each_batch_has_one_message() {
        // The standard error is the square root of 2, and t for four degrees of freedom is 2.776.
        let interval = of([2, 4, 6, 8, 10]).ci95().unwrap();
        assert!((interval - 2.776 * 2f64.sqrt()).abs() < 0.001, "{interval}");
        assert_eq!(of([7]).ci95(), None);
    }
}
