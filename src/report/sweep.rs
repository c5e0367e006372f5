//! A sweep's cases as a table.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::numbers::{number, with_interval};
use super::table::table_of;
use super::words::beyond_estimate;
use crate::config::error::shown;
use crate::study::plan::Parameter;
use crate::study::summary::{Line, Summary};

/// Longer tables are for the files.
const MAX_LINES: usize = 100;

/// The figures that grow with the clock.
const POWERS: [&str; 4] = [
    "energy.total.watts",
    "energy.terminals.watts",
    "bill.peak_watts",
    "bill.with_terminals.peak_watts",
];

impl Summary<'_> {
    fn power_clocks(&self) -> Option<String> {
        let clocks = self.cases.iter().filter_map(|it| it.clock_ghz);
        let (least, most) = clocks.minmax().into_option()?;
        (least < most && self.metrics.iter().any(|it| POWERS.contains(it))).then(|| {
            let [least, most] = [least, most].map(number);
            format!("power is at each case's own clock, {least} to {most} GHz; set cost.clock_ghz for one")
        })
    }

    /// A clause on the cases whose stated clock is faster than their estimate.
    pub fn clock_beyond_estimate(&self) -> Option<String> {
        let clocks = self.cases.iter().filter_map(|it| it.clock_beyond_estimate).collect_vec();
        let worst = clocks.iter().max_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])))?;
        let (count, all, worst) = (clocks.len(), self.cases.len(), beyond_estimate(*worst));
        Some(format!("in {count} of {all} cases the clock is too fast; at worst, {worst}"))
    }

    /// The places of the parameters, in groups whose keys end alike and always have one value, as the
    /// widths of several links may. The first of each stands for the rest.
    fn parameter_groups(&self) -> Vec<Vec<usize>> {
        let (keys, mut groups) = (self.cases[0].parameters, Vec::<Vec<usize>>::new());
        let are_alike = |a: usize, b: usize| {
            last(&keys[a].0) == last(&keys[b].0)
                && self.cases.iter().all(|it| it.parameters[a].1 == it.parameters[b].1)
        };
        for place in 0..keys.len() {
            match groups.iter_mut().find(|group| are_alike(group[0], place)) {
                Some(group) => group.push(place),
                None => groups.push(vec![place]),
            }
        }
        groups
    }

    /// The parameters that a reader must tell apart.
    pub fn distinct_parameters(&self) -> Vec<Parameter> {
        self.parameter_groups()
            .iter()
            .map(|group| self.cases[0].parameters[group[0]].clone())
            .collect()
    }

    /// A header, and the first cases.
    pub fn rows(&self, most: usize) -> Vec<Vec<String>> {
        let first = &self.cases[0];
        // A lone netlist's name tells no line from another.
        let is_lone = self.cases.iter().map(|line| &line.parameters[0]).all_equal();
        let skipped = usize::from(is_lone && first.parameters.len() > 1);
        let (groups, distinct) = (self.parameter_groups(), self.distinct_parameters());
        let names = distinct.iter().zip(&groups).map(|((key, _), group)| match group.len() {
            1 => shown(short(key, &distinct)),
            count => format!("{} ({count} keys)", shown(short(key, &distinct))),
        });
        let others = ["seeds", "verdict"].iter().chain(&self.metrics).map(|it| it.to_string());
        let header = names.skip(skipped).chain(others).collect();
        let cells = |line: &Line| {
            let values =
                groups.iter().skip(skipped).map(|group| shown(&line.parameters[group[0]].1));
            let doubt = if line.confident == Some(false) { "*" } else { "" };
            let figures =
                self.metrics.iter().map(|it| line.estimates.get(it).copied().map(with_interval));
            let state = [format!("{doubt}{}", line.seeds), line.verdict.to_string()];
            values.chain(state).chain(figures.map(Option::unwrap_or_default)).collect()
        };
        std::iter::once(header).chain(self.cases.iter().take(most).map(cells)).collect()
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}", table_of(&self.rows(MAX_LINES)))?;
        if self.cases.len() > MAX_LINES {
            writeln!(out, "and {} more in summary.csv", self.cases.len() - MAX_LINES)?;
        }
        if self.cases.iter().any(|line| line.confident == Some(false)) {
            writeln!(out, "* the confidence was not reached")?;
        }
        let notes = [self.power_clocks(), self.clock_beyond_estimate()];
        notes.iter().flatten().try_for_each(|it| writeln!(out, "{it}"))?;
        let counts = self.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        writeln!(out, "points: {}", counts.format(", "))
    }
}

fn last(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or_default()
}

/// The last part of a key, unless that could be another's.
pub fn short<'a>(key: &'a str, parameters: &[Parameter]) -> &'a str {
    let is_shared = parameters.iter().filter(|it| last(&it.0) == last(key)).count() > 1;
    if is_shared { key } else { last(key) }
}
