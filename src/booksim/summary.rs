//! Results under the labels that scripts written for BookSim look for.

use std::fmt::{self, Display, Formatter};
use std::ops::ControlFlow;

use super::Translation;
use super::sampling::Mode;
use crate::sim::Results;
use crate::sim::results::{ClassExtremes, Spread};

/// The figures that have a mean, a minimum and a maximum, and then those that have only a mean.
const SPREADS: [&str; 8] = [
    "Packet latency",
    "Network latency",
    "Flit latency",
    "Fragmentation",
    "Injected packet rate",
    "Accepted packet rate",
    "Injected flit rate",
    "Accepted flit rate",
];
const MEANS: [&str; 3] = ["Injected packet size", "Accepted packet size", "Hops"];
/// The first of the rates.
const RATES: usize = 4;

/// Of all repeats of a run.
pub struct Summary<'a> {
    translation: &'a Translation,
    /// By traffic class, the sums over the repeats.
    classes: Vec<Figures>,
    /// The cycles of each repeat.
    durations: Vec<f64>,
    last: Option<Results>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Figures {
    /// Each as its minimum, mean and maximum.
    spreads: [[f64; 3]; 8],
    means: [f64; 3],
}

impl Figures {
    /// BookSim's hops are the routers that a packet passes.
    fn of(it: &ClassExtremes) -> Self {
        let values = |it: Option<Spread>| it.map_or([f64::NAN; 3], |it| [it.min, it.mean, it.max]);
        let mean = |spread| values(spread)[1];
        let spreads = [
            it.latency,
            it.network_latency,
            it.flit_latency,
            it.fragmentation,
            it.sent_packets,
            it.received_packets,
            it.sent_flits,
            it.received_flits,
        ];
        let sent_size = mean(it.sent_flits) / mean(it.sent_packets);
        let received_size = mean(it.received_flits) / mean(it.received_packets);
        let means = [sent_size, received_size, mean(it.hops) + 1.0];
        Self { spreads: spreads.map(values), means }
    }

    fn values(&mut self) -> impl Iterator<Item = &mut f64> {
        self.spreads.iter_mut().flatten().chain(&mut self.means)
    }
}

fn is_given_up(results: &Results) -> bool {
    results.deadlock || results.over_latency_limit == Some(true)
}

impl<'a> Summary<'a> {
    pub fn new(translation: &'a Translation) -> Self {
        let classes = vec![Figures::default(); translation.sources.len().max(1)];
        Self { translation, classes, durations: Vec::new(), last: None }
    }

    /// `Break` if there is no point in a further repeat.
    pub fn add(&mut self, results: Results) -> ControlFlow<()> {
        for (sums, class) in self.classes.iter_mut().zip(results.extremes.iter().flatten()) {
            sums.values().zip(Figures::of(class).values()).for_each(|(sum, value)| *sum += *value);
        }
        self.durations.push(results.cycles as f64);
        let results = self.last.insert(results);
        let is_over = is_given_up(results) || results.interrupted;
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn last(&self) -> &Results {
        self.last.as_ref().expect("every plan has a run")
    }

    /// What a reader should know that BookSim's form has no place for.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> {
        let last = self.last();
        let remarks = [
            (last.deadlock, "the network deadlocked; `flitwise run` on the import shows where"),
            (last.interrupted, "the run was interrupted, so its figures are of a part"),
            (
                last.saturated && !is_given_up(last),
                "the network is saturated: the sources' queues are unstable, so only the rates and the times in the network hold for a longer run",
            ),
        ];
        remarks.into_iter().filter(|remark| remark.0).map(|remark| remark.1)
    }

    /// The reported classes, each with its means over the repeats.
    fn classes(&self) -> impl Iterator<Item = (usize, Figures)> {
        let sources = &self.translation.sources;
        let is_reported = |class: usize| sources.get(class).is_none_or(|it| it.is_reported);
        let classes = self.classes.iter().copied().enumerate();
        classes.filter(move |(class, _)| is_reported(*class)).map(|(class, mut figures)| {
            figures.values().for_each(|sum| *sum /= self.durations.len() as f64);
            (class, figures)
        })
    }

    /// The least, mean and greatest duration of a batch.
    fn batches(&self) -> Option<[f64; 3]> {
        let durations = || self.durations.iter().copied();
        let mean = durations().sum::<f64>() / self.durations.len() as f64;
        let spread = [durations().reduce(f64::min)?, mean, durations().reduce(f64::max)?];
        (self.translation.plan.mode == Mode::Batch).then_some(spread)
    }

    fn line(&self, out: &mut Formatter, label: impl Display, value: f64) -> fmt::Result {
        let samples = (self.durations.len() as u64).div_ceil(self.translation.plan.batches);
        writeln!(out, "{label} = {} ({samples} samples)", six_digits(value))
    }

    fn spreads(&self, out: &mut Formatter, figures: &Figures, from: usize) -> fmt::Result {
        SPREADS.iter().zip(figures.spreads).skip(from).try_for_each(|(label, [min, mean, max])| {
            self.line(out, format_args!("{label} average"), mean)?;
            self.line(out, "\tminimum", min)?;
            self.line(out, "\tmaximum", max)
        })
    }

    fn csv(&self, out: &mut Formatter, class: usize, mut figures: Figures) -> fmt::Result {
        let source = self.translation.sources.get(class);
        let (traffic, is_answered, rate) =
            source.map_or(("netrace", false, 0.0), |it| (&it.traffic, it.is_answered(), it.rate));
        write!(out, "results:{class},{traffic},{},{}", u8::from(is_answered), six_digits(rate))?;
        let mut values =
            figures.values().map(|value| *value).chain(self.batches().into_iter().flatten());
        values.try_for_each(|value| write!(out, ",{}", six_digits(value)))?;
        writeln!(out)
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if is_given_up(self.last()) {
            if self.last().deadlock {
                writeln!(out, "WARNING: Possible network deadlock.")?;
            }
            writeln!(out, "Simulation unstable, ending ...")?;
            return self.classes().try_for_each(|(class, figures)| {
                writeln!(out, "Class {class}:")?;
                self.spreads(out, &figures, RATES)
            });
        }
        for sample in self.durations.chunks(self.translation.plan.batches as usize) {
            writeln!(out, "Time taken is {} cycles", sample.iter().sum::<f64>())?;
        }
        writeln!(out, "====== Overall Traffic Statistics ======")?;
        for (class, figures) in self.classes() {
            writeln!(out, "====== Traffic class {class} ======")?;
            self.spreads(out, &figures, 0)?;
            for (label, mean) in MEANS.iter().zip(figures.means) {
                self.line(out, format_args!("{label} average"), mean)?;
            }
        }
        // BookSim gives the mean and the greatest this label too.
        for duration in self.batches().into_iter().flatten() {
            self.line(out, "Overall min batch duration", duration)?;
        }
        let mut listed = self.classes().filter(|_| self.translation.plan.prints_csv);
        listed.try_for_each(|(class, figures)| self.csv(out, class, figures))
    }
}

/// As C's `%g` writes it.
fn six_digits(value: f64) -> String {
    let scientific = format!("{value:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.to_lowercase();
    };
    let shortest = |text: &str| text.parse().unwrap_or(value).to_string();
    match exponent.parse().unwrap_or(0) {
        -4..6 => shortest(&scientific),
        exponent => format!("{}e{exponent:+03}", shortest(digits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_six_digits_at_most() {
        let values =
            [0.0, 10.0, 23.204_64, 0.000_123_456_7, 0.000_05, 999_999.5, 1_234_567.0, f64::NAN];
        let written = ["0", "10", "23.2046", "0.000123457", "5e-05", "1e+06", "1.23457e+06", "nan"];
        assert_eq!(values.map(six_digits), written);
    }
}
