//! The figures by which designs are judged.

use crate::base::error::{Error, Result};
use crate::netlist::cost::Measure;
use crate::study::row::Row;
use crate::study::units::Units;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metric {
    pub name: &'static str,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Accepted at saturation, by one terminal or by all.
    Throughput {
        total: bool,
    },
    /// The key of some cycles.
    Time(&'static str),
    /// A key, and its unit.
    Measured(&'static str, &'static str),
    Billed,
}

impl Metric {
    pub const THROUGHPUT: Self = Self::new("throughput", Kind::Throughput { total: false });
    pub const TOTAL_THROUGHPUT: Self =
        Self::new("total_throughput", Kind::Throughput { total: true });
    pub const LATENCY: Self = Self::new("latency", Kind::Time("latency.mean"));
    pub const P99: Self = Self::new("p99", Kind::Time("latency.p99"));
    pub const TIME: Self = Self::new("time", Kind::Time("last_delivery"));
    pub const WATTS: Self = Self::new("watts", Kind::Measured("energy.total.watts", "W"));
    pub const AREA: Self = Self::new("area_mm2", Kind::Billed);
    pub const WEIGHTED: Self = Self::new("weighted", Kind::Billed);

    const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, kind }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let measured = [
            Self::THROUGHPUT,
            Self::TOTAL_THROUGHPUT,
            Self::TIME,
            Self::LATENCY,
            Self::P99,
            Self::new("hops", Kind::Measured("hops.mean", "")),
            Self::WATTS,
            Self::new("pj_per_bit", Kind::Measured("energy.pj_per_bit", "pJ/bit")),
        ];
        let billed = Measure::NAMED.iter().map(|it| it.0).chain(["peak_watts", "weighted"]);
        measured.into_iter().chain(billed.map(|name| Self::new(name, Kind::Billed)))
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

    /// Those are taken at saturation, and are the only ones in which more is better.
    pub fn is_throughput(self) -> bool {
        matches!(self.kind, Kind::Throughput { .. })
    }

    /// Those depend on neither the traffic nor the seed.
    pub fn is_billed(self) -> bool {
        self.kind == Kind::Billed
    }

    pub fn unit(self, units: Units) -> String {
        match (self.kind, self.name) {
            (Kind::Throughput { total: false }, _) => format!("{} per terminal", units.of_rate()),
            (Kind::Throughput { total: true }, _) => units.of_rate().into(),
            (Kind::Time(_), _) => units.of_time().into(),
            (Kind::Measured(_, unit), _) => unit.into(),
            (Kind::Billed, "area_mm2") => "mm²".into(),
            (Kind::Billed, "peak_watts") => "W".into(),
            (Kind::Billed, _) => String::new(),
        }
    }

    pub fn of(self, row: &Row, units: Units) -> Option<f64> {
        match self.kind {
            Kind::Throughput { total } => {
                let terminals = if total { row.number("terminals")? } else { 1.0 };
                Some(terminals * units.rate(row, "throughput.accepted")?)
            }
            // A kernel goes on working after its last message.
            _ if self == Self::TIME && row.get("kernel").is_some() => {
                units.time(row, "kernel.cycles")
            }
            Kind::Time(key) => units.time(row, key),
            Kind::Measured(key, _) => row.number(key),
            Kind::Billed => row.number(&format!("bill.{}", self.name)),
        }
    }

    /// A value as a figure of which more is better.
    pub fn merit(self, value: f64) -> f64 {
        if self.is_throughput() { value } else { 1.0 / value }
    }
}
