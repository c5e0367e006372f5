//! The few figures of a row that a sweep holds in memory. The whole row stays in the store.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::plan::Plan;
use super::row::Row;
use super::units::Units;

/// What the summary and the report read of every point, besides the figures that a plan names.
const ALWAYS: [&str; 22] = [
    "terminals",
    "link_width",
    "measured_cycles",
    "throughput.offered",
    "throughput.accepted",
    "throughput.accepted_bytes",
    "throughput_bound",
    "latency.mean",
    "latency.ci95",
    "zero_load_latency",
    "messages.created",
    "messages.dropped",
    "saturation.load",
    "saturation.below",
    "kernel.cycles",
    "replay.cycles",
    "clock.ghz",
    "clock.estimated_ghz",
    "real_time.clock_ghz",
    "bill.weighted",
    "bill.with_terminals.weighted",
    "bill.with_terminals.area_mm2",
];

/// The keys of the numbers that are kept.
#[derive(Debug, Clone, PartialEq)]
pub struct Kept(Arc<Vec<String>>);

#[derive(Debug, Clone, PartialEq)]
pub struct Brief {
    kept: Kept,
    /// NaN, which JSON does not have, stands for none.
    numbers: Box<[f64]>,
    pub seed: Option<u64>,
    pub is_clock_stated: bool,
    pub is_clock_beyond_estimate: bool,
}

impl Kept {
    pub fn of(plan: &Plan) -> Self {
        let plotted = plan.plot.iter().flat_map(|plot| [&plot.x.column, &plot.y.column]);
        Self(Arc::new(ALWAYS.map(String::from).into()))
            .and(plan.metrics.iter().chain(plotted).cloned())
    }

    /// With the parts of a row's latency, area and power.
    pub fn and_parts_of(&self, row: &Row) -> Self {
        let parts = row.get("latency.parts").and_then(Value::as_object).into_iter().flatten();
        let lines = |list: &'static str, figure: &'static str| {
            let components = row.get(&format!("{list}.components")).and_then(Value::as_array);
            let lines = (0..components.map_or(0, Vec::len)).map(|it| format!("components.{it}"));
            lines.chain(["terminals".into()]).map(move |line| format!("{list}.{line}.{figure}"))
        };
        let parts = parts.map(|part| format!("latency.parts.{}", part.0));
        self.and(parts.chain(lines("bill", "area_mm2")).chain(lines("energy", "watts")))
    }

    fn and(&self, keys: impl Iterator<Item = String>) -> Self {
        let keys = keys.flat_map(|key| Units::reads_beside(&key).into_iter().chain([key]));
        Self(Arc::new(self.0.iter().cloned().chain(keys).unique().collect()))
    }

    pub fn abridge(&self, row: Row) -> Row {
        let brief = Brief {
            kept: self.clone(),
            numbers: self.0.iter().map(|key| row.number(key).unwrap_or(f64::NAN)).collect(),
            seed: row.seed(),
            is_clock_stated: row.is_clock_stated(),
            is_clock_beyond_estimate: row.clock_beyond_estimate().is_some(),
        };
        Row { brief: Some(brief.into()), error: row.error, ..Row::of(row.verdict, Value::Null) }
    }
}

impl Brief {
    pub fn number(&self, key: &str) -> Option<f64> {
        let place = self.kept.0.iter().position(|it| it == key);
        debug_assert!(place.is_some(), "`{key}` is read, and so must be kept");
        Some(self.numbers[place?]).filter(|it| !it.is_nan())
    }
}
