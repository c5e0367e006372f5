//! The figures by which designs are judged.

use crate::base::error::{Error, Result};
use crate::component::cost::Measure;
use crate::study::row::Row;
use crate::study::units::Units;

/// Every cost is of all the hardware, with the terminals' interfaces.
const BILL: &str = "bill.with_terminals";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metric {
    pub name: &'static str,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Accepted at the highest load that is sustained, by one terminal or by all.
    Sustained {
        total: bool,
    },
    /// Accepted by one terminal when the sources never let up.
    Overloaded,
    /// The cycles until a job ends.
    Time,
    /// The key of some cycles.
    Latency(&'static str),
    Hops,
    Power,
    Energy,
    PeakPower,
    Billed,
}

impl Metric {
    pub const THROUGHPUT: Self = Self::new("throughput", Kind::Sustained { total: false });
    pub const TOTAL_THROUGHPUT: Self =
        Self::new("total_throughput", Kind::Sustained { total: true });
    pub const OVERLOAD_THROUGHPUT: Self = Self::new("overload_throughput", Kind::Overloaded);
    pub const LATENCY: Self = Self::new("latency", Kind::Latency("latency.mean"));
    pub const P99: Self = Self::new("p99", Kind::Latency("latency.p99"));
    pub const TIME: Self = Self::new("time", Kind::Time);
    pub const WATTS: Self = Self::new("watts", Kind::Power);
    pub const AREA: Self = Self::new("area_mm2", Kind::Billed);
    pub const WEIGHTED: Self = Self::new("weighted", Kind::Billed);

    const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, kind }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let named = [
            Self::THROUGHPUT,
            Self::TOTAL_THROUGHPUT,
            Self::OVERLOAD_THROUGHPUT,
            Self::TIME,
            Self::LATENCY,
            Self::P99,
            Self::new("hops", Kind::Hops),
            Self::WATTS,
            Self::new("pj_per_bit", Kind::Energy),
            Self::new("peak_watts", Kind::PeakPower),
        ];
        let billed = Measure::NAMED.iter().map(|it| it.0).chain(["weighted"]);
        named.into_iter().chain(billed.map(|name| Self::new(name, Kind::Billed)))
    }

    pub fn named(word: &str) -> Result<Self> {
        let name = word.trim().to_lowercase().replace('-', "_");
        let name = match &*name {
            "area" => "area_mm2",
            "power" => "watts",
            name => name,
        };
        Self::all().find(|it| it.name == name).ok_or_else(|| {
            let error = Error::new(format!("there is no metric `{}`", word.escape_debug()));
            error.expected_one_of(name, Self::all().map(|it| it.name))
        })
    }

    /// Those are the only ones in which more is better.
    pub fn is_throughput(self) -> bool {
        self.is_sustained() || self.kind == Kind::Overloaded
    }

    pub fn is_sustained(self) -> bool {
        matches!(self.kind, Kind::Sustained { .. })
    }

    pub fn is_latency(self) -> bool {
        matches!(self.kind, Kind::Latency(_))
    }

    /// Those depend on neither the traffic nor the seed.
    pub fn is_billed(self) -> bool {
        matches!(self.kind, Kind::Billed | Kind::PeakPower)
    }

    /// Those grow with the hardware.
    pub fn is_cost(self) -> bool {
        self.is_billed() || matches!(self.kind, Kind::Power | Kind::Energy)
    }

    pub fn unit(self, units: Units) -> String {
        match self.kind {
            Kind::Sustained { total: true } => units.of_rate().into(),
            Kind::Sustained { .. } | Kind::Overloaded => {
                format!("{} per terminal", units.of_rate())
            }
            Kind::Time | Kind::Latency(_) => units.of_time().into(),
            Kind::Power | Kind::PeakPower => "W".into(),
            Kind::Energy => "pJ/bit".into(),
            Kind::Billed if self == Self::AREA => "mm²".into(),
            Kind::Billed | Kind::Hops => String::new(),
        }
    }

    pub fn of(self, row: &Row, units: Units) -> Option<f64> {
        let accepted = || units.rate(row, "throughput.accepted");
        let watts =
            || Some(units.watts(row, "energy.total")? + units.watts(row, "energy.terminals")?);
        match self.kind {
            Kind::Sustained { .. } if row.number("saturation.load") == Some(0.0) => Some(0.0),
            Kind::Sustained { total: true } => Some(row.number("terminals")? * accepted()?),
            Kind::Sustained { .. } | Kind::Overloaded => accepted(),
            // A program goes on working after its last message.
            Kind::Time if row.get("kernel").is_some() => units.time(row, "kernel.cycles"),
            Kind::Time if row.number("replay.cycles") > row.number("last_delivery") => {
                units.time(row, "replay.cycles")
            }
            Kind::Time => units.time(row, "last_delivery"),
            Kind::Latency(key) => units.time(row, key),
            Kind::Hops => row.number("hops.mean"),
            Kind::Power => watts(),
            Kind::Energy => units.pj_per_bit(row, watts()?),
            Kind::PeakPower => units.peak_watts(row, BILL),
            Kind::Billed => row.number(&format!("{BILL}.{}", self.name)),
        }
    }

    /// The share of its value by which the search for the highest load may have fallen short.
    pub fn search_step(self, row: &Row) -> Option<f64> {
        let [load, below] = ["saturation.load", "saturation.below"].map(|key| row.number(key));
        Some(below? / load.filter(|&it| it > 0.0 && self.is_sustained())? - 1.0)
    }

    /// The 95% interval that a run gives by itself, as a share of its value: that of its mean
    /// latency, or else of a Poisson count of its messages.
    pub fn noise_of_one_run(self, row: &Row) -> Option<f64> {
        match self.kind {
            Kind::Billed | Kind::PeakPower => None,
            Kind::Latency(_) => Some(row.number("latency.ci95")? / row.number("latency.mean")?),
            _ => Some(1.96 / row.number("messages.delivered")?.max(1.0).sqrt()),
        }
    }

    /// A value as a figure of which more is better.
    pub fn merit(self, value: f64) -> f64 {
        if self.is_throughput() { value } else { 1.0 / value }
    }
}
