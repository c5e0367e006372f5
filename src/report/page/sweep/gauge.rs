//! A column of results.csv as a page names it and judges by it.

use super::grid::Cell;
use crate::analysis::estimate::Estimate;
use crate::report::numbers::number;
use crate::study::row::{Row, Verdict};
use crate::study::units::Units;

pub const LATENCY: &str = "latency.mean";
pub const THROUGHPUT: &str = "throughput.accepted";
pub const AREA: &str = "bill.with_terminals.area_mm2";
pub const WEIGHTED: &str = "bill.with_terminals.weighted";
const OFFERED: &str = "throughput.offered";

#[derive(Debug, Clone, Copy)]
pub struct Gauge<'a> {
    pub key: &'a str,
    pub units: Units,
}

impl Gauge<'_> {
    pub fn noun(&self) -> &str {
        match self.key {
            LATENCY => "latency",
            THROUGHPUT | "throughput.accepted_bytes" | "real_time.accepted_gbps" => "throughput",
            OFFERED => "offered load",
            "messages.loss" => "share of messages dropped",
            "saturation.load" => "saturation load",
            "kernel.cycles" | "replay.cycles" => "time to finish",
            "last_delivery" => "time of the last delivery",
            "bill.area_mm2" => "area",
            "bill.weighted" => "weighted cost",
            AREA => "area with terminals",
            WEIGHTED => "weighted cost with terminals",
            "bill.peak_watts" => "peak power",
            "energy.total.watts" => "power",
            "energy.pj_per_bit" => "energy",
            key => key.strip_prefix("bill.").unwrap_or(key),
        }
    }

    fn unit(&self) -> String {
        let key = self.key;
        let ends = |ends: &[&str]| ends.iter().any(|end| key.ends_with(end));
        let unit = match key {
            LATENCY => self.units.of_time(),
            THROUGHPUT | OFFERED => return format!("{} per terminal", self.units.of_rate()),
            _ if key.contains("_ns") => "ns",
            _ if self.is_latency() || ends(&["cycles", "last_delivery"]) => "cycles",
            _ if ends(&["load", "accepted", "offered", "goodput", "bound"]) => {
                "flits/cycle per terminal"
            }
            _ if ends(&["accepted_bytes"]) => "bytes/cycle per terminal",
            _ if ends(&["gbps"]) => "Gb/s",
            _ if ends(&["ghz"]) => "GHz",
            _ if ends(&["mm2"]) => "mm²",
            _ if ends(&["watts"]) => "W",
            _ if ends(&["pj_per_bit"]) => "pJ/bit",
            _ => "",
        };
        unit.into()
    }

    pub fn title(&self) -> String {
        match self.unit() {
            unit if unit.is_empty() => self.noun().into(),
            unit => format!("{} ({unit})", self.noun()),
        }
    }

    pub fn amount(&self, value: f64) -> String {
        format!("{} {}", number(value), self.unit()).trim_end().into()
    }

    pub fn more_is_better(&self) -> bool {
        let gains = [
            "accepted",
            "saturation",
            "throughput",
            "gbps",
            "ghz",
            ".rate",
            "delivered",
            "completed",
        ];
        gains.iter().any(|it| self.key.contains(it))
    }

    pub fn is_cost(&self) -> bool {
        self.key.starts_with("bill.") || self.key.starts_with("energy.")
    }

    pub fn is_latency(&self) -> bool {
        let last = self.key.rsplit('.').next().unwrap_or_default();
        self.key.contains("latency") || ["min", "p50", "p90", "p99", "p999", "max"].contains(&last)
    }

    pub fn of(&self, cell: &Cell) -> Option<Estimate> {
        let own = cell.runs.estimate(|row| row.number(self.key))?;
        match self.key {
            LATENCY => cell.runs.latency(self.units),
            THROUGHPUT | OFFERED => cell.runs.rate(self.units, self.key),
            _ if self.at_one_clock(cell.runs.0[0]).is_some() => {
                cell.runs.estimate(|row| self.at_one_clock(row))
            }
            key => Some(cell.summary.estimates.get(key).copied().unwrap_or(own)),
        }
    }

    /// A row's figure of power or energy, if the cases' clocks differ and must not count.
    pub fn at_one_clock(&self, row: &Row) -> Option<f64> {
        let units = Some(self.units).filter(|it| it.power_ghz.is_some())?;
        match self.key.rsplit_once('.')? {
            (line @ ("energy.total" | "energy.terminals"), "watts") => units.watts(row, line),
            (bill, "peak_watts") => units.peak_watts(row, bill),
            ("energy", "pj_per_bit") => units.pj_per_bit(row, units.watts(row, "energy.total")?),
            _ => None,
        }
    }

    /// The latency of a saturated run says only how long the run was.
    pub fn sound(&self, cell: &Cell) -> Option<Estimate> {
        self.of(cell).filter(|_| !self.is_latency() || cell.runs.verdict() < Verdict::Saturated)
    }

    /// Those that have a sound value, the best first.
    pub fn ranked<'c, 'r, T>(
        &self,
        cells: impl Iterator<Item = (T, &'c Cell<'r>)>,
    ) -> Vec<(T, Estimate)>
    where
        'r: 'c,
    {
        let mut ranked: Vec<_> =
            cells.filter_map(|(tag, cell)| Some((tag, self.sound(cell)?))).collect();
        let sign = if self.more_is_better() { -1.0 } else { 1.0 };
        ranked.sort_by(|a, b| (sign * a.1.mean).total_cmp(&(sign * b.1.mean)));
        ranked
    }

    /// The best of those whose load the network sustained.
    pub fn best_sustained<'c, 'r>(&self, cells: &'c [Cell<'r>]) -> Option<&'c Cell<'r>> {
        let sustained = cells.iter().filter(|it| it.is_sustained());
        self.ranked(sustained.map(|it| (it, it))).first().map(|it| it.0)
    }

    pub fn best<'c, 'r>(&self, cells: &'c [Cell<'r>]) -> Option<&'c Cell<'r>> {
        self.ranked(cells.iter().map(|it| (it, it))).first().map(|it| it.0)
    }
}
