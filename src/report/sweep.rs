//! A sweep's cases as a table.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::table::{significant, table};
use crate::cost::Figure;
use crate::netlist::shown;
use crate::study::estimate::Estimate;
use crate::study::summary::{Line, Summary};

/// Longer tables are for the files.
const MAX_LINES: usize = 100;

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let first = &self.cases[0];
        // A lone netlist's name tells no line from another.
        let is_lone = self.cases.iter().map(|line| &line.parameters[0]).all_equal();
        let skipped = usize::from(is_lone && first.parameters.len() > 1);
        let names = first.parameters.iter().map(|it| shown(short(&it.0, first.parameters)));
        let names: Vec<_> = names.skip(skipped).collect();
        let header = names.iter().map(String::as_str).chain(["seeds", "verdict"]);
        let header: Vec<_> = header.chain(self.metrics.iter().copied()).collect();
        let cells = |line: &Line| {
            let values = line.parameters.iter().skip(skipped).map(|it| shown(&it.1));
            let doubt = if line.confident == Some(false) { "*" } else { "" };
            let figures = self.metrics.iter().map(|it| line.estimates.get(it).map(interval));
            let state = [format!("{doubt}{}", line.seeds), line.verdict.to_string()];
            values.chain(state).chain(figures.map(Option::unwrap_or_default)).collect()
        };
        writeln!(out, "{}", table(&header, self.cases.iter().take(MAX_LINES).map(cells)))?;
        if self.cases.len() > MAX_LINES {
            writeln!(out, "and {} more in summary.csv", self.cases.len() - MAX_LINES)?;
        }
        if self.cases.iter().any(|line| line.confident == Some(false)) {
            writeln!(out, "* the confidence was not reached")?;
        }
        let counts = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        writeln!(out, "points: {}", counts.format(", "))
    }
}

/// The last part of a key, unless that could be another's.
fn short<'a>(key: &'a str, parameters: &[(String, String)]) -> &'a str {
    let last = |key: &'_ str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let is_shared = parameters.iter().filter(|it| last(&it.0) == last(key)).count() > 1;
    key.rsplit('.').next().filter(|_| !is_shared).unwrap_or(key)
}

/// The interval to as many places as the mean.
fn interval(&Estimate { mean, ci95 }: &Estimate) -> String {
    let places = (3.0 - mean.abs().log10().floor()).clamp(0.0, 8.0) as usize;
    match ci95.filter(|&ci95| ci95 > 0.0) {
        Some(ci95) => format!("{mean:.places$} ± {ci95:.places$}"),
        None => significant(Figure(mean)),
    }
}
