//! A comparison in words and tables, for the terminal and the page alike.

pub mod sentences;
pub mod tables;
pub mod terms;

use std::fmt::{self, Display, Formatter};

use super::table::table_of;
use super::words::listed;
use crate::study::compare::findings::Standing;
use crate::study::compare::{Comparison, Metric};

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        sentences::conclusion(self).iter().try_for_each(|it| writeln!(out, "{it}"))?;
        let tables = [tables::results(self), tables::differences(self)];
        let mut filled = tables.iter().filter(|rows| rows.len() > 1);
        filled.try_for_each(|rows| writeln!(out, "\n{}", table_of(rows)))?;
        writeln!(out)?;
        terms::terms(self).iter().try_for_each(|it| writeln!(out, "{it}"))
    }
}

fn names_where(it: &Comparison, is: impl Fn(usize, &Standing) -> bool) -> Option<String> {
    let designs = it.findings.designs.iter().enumerate().filter(|&(place, it)| is(place, it));
    listed(designs.map(|(_, it)| it.name.as_str()))
}

/// A metric's name in a sentence.
pub fn noun(metric: Metric) -> String {
    match metric.name {
        "area_mm2" => "area".into(),
        "watts" => "power".into(),
        "peak_watts" => "peak power".into(),
        "pj_per_bit" => "energy".into(),
        "p99" => "p99 latency".into(),
        "time" => "time to finish".into(),
        "weighted" => "weighted cost".into(),
        name => name.replace('_', " "),
    }
}

/// The same with its unit, for a row or an axis.
pub fn title(metric: Metric, comparison: &Comparison) -> String {
    match metric.unit(comparison.lineup.units) {
        unit if unit.is_empty() => noun(metric),
        unit => format!("{} ({unit})", noun(metric)),
    }
}
