//! Designs side by side, at equal cost and under the same traffic.
//!
//! Each netlist becomes a `contender`: it takes the first one's `traffic` in bytes, and is `scale`d
//! to its `budget`. The `trials` simulate them, and the `findings` judge them by each `metric`,
//! whose `samples` tell a lead from noise and rounding.
//! The `equalizer` does the same scaling for a sweep.

mod budget;
mod contender;
mod equalizer;
pub mod findings;
mod metric;
mod padding;
mod samples;
mod scale;
pub mod score;
mod traffic;
pub mod tree;
mod trials;

pub use budget::{Budget, Resource};
pub use contender::Contender;
pub use equalizer::Equalizer;
pub use metric::Metric;
pub use samples::Ranking;
pub use scale::Knob;
pub use trials::Trials;

use super::point::{Point, Replayed};
use super::row::Row;
use super::table::Columns;
use super::units::Units;
use crate::base::error::{Error, Result};
use crate::base::output::OutputFile;
use crate::netlist::Netlist;
use findings::Findings;

/// What is asked.
#[derive(Debug)]
pub struct Question {
    /// With their names. The first gives the budget and the traffic.
    pub netlists: Vec<(String, Netlist)>,
    pub budget: Option<(Budget, Knob)>,
    pub trace: Option<Replayed>,
    pub seeds: u64,
    /// Whether to count in nanoseconds although no netlist states a clock.
    pub estimates_clocks: bool,
    pub performance: Option<Metric>,
    pub cost: Option<Metric>,
    pub weights: Vec<(Metric, f64)>,
}

/// The designs, ready to be simulated.
#[derive(Debug)]
pub struct Lineup {
    pub question: Question,
    pub contenders: Vec<Contender>,
    pub units: Units,
    pub seeds: Vec<u64>,
}

#[derive(Debug)]
pub struct Comparison {
    pub lineup: Lineup,
    /// For each contender.
    pub trials: Vec<Trials>,
    pub findings: Findings,
}

/// Gives each point's row.
pub type Evaluate<'a> = &'a dyn Fn(&[Point]) -> Vec<Row>;

impl Lineup {
    /// Finds all bad input but a trace's.
    pub fn new(question: Question) -> Result<Self> {
        question.check()?;
        let (contenders, units) = contender::prepare(&question)?;
        let first_seed = contenders[0].design.run.seed;
        let seeds = (0..question.seeds).map(|it| first_seed.wrapping_add(it)).collect();
        let lineup = Self { question, contenders, units, seeds };
        lineup.check_metrics().map(|()| lineup)
    }

    /// Whether the traffic is a job that ends, and not a load that goes on.
    pub fn is_a_job(&self) -> bool {
        !self.contenders[0].design.has_endless_traffic()
    }

    fn measures(&self, metric: Metric) -> bool {
        if self.is_a_job() { !metric.is_throughput() } else { metric != Metric::TIME }
    }

    /// Whether a design's bill would leave out a reply queue that another design pays for.
    pub fn has_free_reply_queue(&self, design: usize) -> bool {
        let own = &self.contenders[design].design;
        self.contenders.iter().any(|rival| budget::has_free_reply_queue(own, &rival.design))
    }

    fn check_metrics(&self) -> Result<()> {
        let Question { performance, cost, weights, .. } = &self.question;
        let mut asked = weights.iter().map(|it| it.0).chain(*performance).chain(*cost);
        let (traffic, other) = match self.is_a_job() {
            true => ("a trace, a kernel or a batch", "time"),
            false => ("a load that never ends", "throughput"),
        };
        match asked.find(|&it| !self.measures(it)) {
            None => Ok(()),
            Some(metric) => Err(Error::new(format!("{traffic} has no `{}`", metric.name))
                .remedy(format!("use `{other}`"))),
        }
    }

    pub fn simulate(self, evaluate: Evaluate) -> Result<Comparison> {
        let (trials, loads) = trials::run(&self, evaluate)?;
        let findings = Findings::of(&self, &trials, loads);
        Ok(Comparison { lineup: self, trials, findings })
    }
}

impl Question {
    fn check(&self) -> Result<()> {
        let refuse = |message: String, remedy: &str| Err(Error::new(message).remedy(remedy));
        if let Some((budget, knob)) = self.budget {
            budget.check(knob, ["--by", "--payload-only"])?;
        }
        if let Some(cost) = self.cost.filter(|it| it.is_throughput()) {
            return refuse(
                format!("`{}` is no cost", cost.name),
                "name a metric of which less is better",
            );
        }
        for (place, (metric, _)) in self.weights.iter().enumerate() {
            if self.weights[..place].iter().any(|it| it.0 == *metric) {
                return refuse(format!("`{}` has two weights", metric.name), "give it one");
            }
        }
        if !self.weights.is_empty() && self.weights.iter().all(|it| it.1 == 0.0) {
            return refuse("every weight is 0".into(), "raise one");
        }
        Ok(())
    }
}

impl Comparison {
    /// A line for every run.
    pub fn write_results(&self, file: OutputFile) -> Result<OutputFile> {
        let (mut columns, mut entries) = (Columns::default(), Vec::new());
        for (Contender { name, design, .. }, trials) in
            self.lineup.contenders.iter().zip(&self.trials)
        {
            for (purpose, trial) in trials.all() {
                let loads = trial.loads.iter().filter_map(|it| Some(it.split_once('=')?.1));
                let loads = loads.collect::<Vec<_>>().join(" ");
                for row in &trial.rows {
                    let watts = Metric::WATTS.of(row, self.lineup.units);
                    let parameters = [
                        ("design", name.clone()),
                        ("run", purpose.into()),
                        ("link.width", design.link.width.to_string()),
                        ("traffic.load", loads.clone()),
                        ("watts", watts.map_or(String::new(), |it| it.to_string())),
                    ];
                    columns.add(row);
                    entries.push((parameters.map(|it| (it.0.into(), it.1.into())), row));
                }
            }
        }
        columns.write(file, entries.into_iter().map(|it| Ok((it.0, it.1.clone()))))
    }
}
