//! Sorts a sweep's cases into lines along the axis that suits a plot best.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use crate::config::error::shown;
use crate::report::page::figures::Runs;
use crate::report::page::plot::Axis;
use crate::report::sweep::short;
use crate::study::plan::{Parameter, Texts};
use crate::study::row::Verdict;
use crate::study::saturation::sustains;
use crate::study::summary::{self, Summary};
use crate::study::sweep::Finished;

const LOAD: &str = "traffic.load";
/// Of more cases than this, the plots draw only some: each has far fewer pixels across.
const MOST_DRAWN: usize = 20_000;
/// A curve of up to so many cases is still drawn whole.
const SHORT_CURVE: usize = 400;

pub struct Grid<'a> {
    /// What the lines run along, in a word.
    pub noun: String,
    pub axis: Axis,
    pub is_load: bool,
    pub is_numeric: bool,
    pub lines: Vec<Line<'a>>,
    /// Each key that stands for others in names and on the axis, with those that move in step with it.
    pub in_step: Vec<(String, Vec<String>)>,
}

/// The cases that differ only along the axis.
pub struct Line<'a> {
    /// Empty if it is the only one.
    pub name: String,
    /// The start of its name, which its nearest kin share.
    pub family: String,
    pub cells: Vec<Cell<'a>>,
}

/// One valid case.
pub struct Cell<'a> {
    pub name: String,
    /// Its value along the axis, and where that stands.
    pub step: Arc<str>,
    pub x: f64,
    pub runs: Runs<'a>,
    pub finished: &'a Finished<'a>,
    pub summary: &'a summary::Line<'a>,
}

/// A key's value in each case.
struct Column {
    key: String,
    noun: String,
    values: Vec<Arc<str>>,
}

impl Cell<'_> {
    /// Whether the network delivered what it was offered, with every seed.
    pub fn is_sustained(&self) -> bool {
        self.runs.0.iter().copied().all(sustains)
    }

    /// Its value of `netlist`, or of a key that the sweep varies.
    pub fn parameter(&self, key: &str) -> Option<&str> {
        self.finished.case.parameters.iter().find(|it| &*it.0 == key).map(|it| &*it.1)
    }
}

pub fn numeric(value: &str) -> Option<f64> {
    value.replace('_', "").parse().ok().filter(|it: &f64| it.is_finite())
}

/// The end of a key, with the part before it where that alone would say little.
fn noun<'k>(key: &'k str, parameters: &[Parameter]) -> &'k str {
    match short(key, parameters) {
        "cycles" | "kind" | "count" | "file" => {
            key.rmatch_indices('.').nth(1).map_or(key, |it| &key[it.0 + 1..])
        }
        end => end,
    }
}

impl Column {
    fn distinct(&self, cases: &[usize]) -> usize {
        cases.iter().map(|&case| &self.values[case]).unique().count()
    }

    /// Whether each one's value tells the other's.
    fn is_in_step(&self, other: &Self, cases: &[usize]) -> bool {
        let pairs = cases.iter().map(|&it| (&self.values[it], &other.values[it])).unique().count();
        pairs == self.distinct(cases) && pairs == other.distinct(cases)
    }

    /// The load if it makes a curve; else a key of every netlist, of numbers, and of most values.
    fn merit(&self) -> (bool, bool, bool, usize) {
        let values = self.values.iter().unique().collect_vec();
        let numbers = values.iter().filter(|it| numeric(it).is_some()).count();
        let is_shared = values.len() > 1 && values.iter().all(|it| !it.is_empty());
        (self.key == LOAD && numbers > 2, is_shared, numbers > 1, values.len())
    }

    fn label(&self, case: usize) -> String {
        match self.key.as_str() {
            "netlist" => self.values[case].to_string(),
            _ => format!("{} {}", self.noun, self.values[case]),
        }
    }
}

/// Sorts columns into groups that move in step over some cases.
fn groups<'c>(columns: impl Iterator<Item = &'c Column>, cases: &[usize]) -> Vec<Vec<&'c Column>> {
    let mut groups: Vec<Vec<&Column>> = Vec::new();
    for column in columns {
        match groups.iter_mut().find(|group| group[0].is_in_step(column, cases)) {
            Some(group) => group.push(column),
            None => groups.push(vec![column]),
        }
    }
    groups
}

impl<'a> Grid<'a> {
    pub fn new(finished: &'a [Finished], summary: &'a Summary) -> Self {
        let valid =
            finished.iter().zip(&summary.cases).filter(|it| it.1.verdict != Verdict::Invalid);
        let (cases, parameters) = (valid.collect_vec(), &finished[0].case.parameters);
        let (mut texts, distinct) = (Texts::default(), summary.distinct_parameters());
        let column = |(place, (key, _)): (usize, &Parameter)| Column {
            key: key.to_string(),
            noun: shown(noun(key, &distinct)),
            values: cases
                .iter()
                .map(|it| texts.shared(&shown(&it.0.case.parameters[place].1)))
                .collect(),
        };
        let columns = parameters.iter().enumerate().map(column).collect_vec();
        let by_netlist = (0..cases.len()).chunk_by(|&case| &columns[0].values[case]);
        let netlists = by_netlist.into_iter().map(|it| it.1.collect_vec()).collect_vec();

        // Each topology has its own keys for its size, but all have terminals.
        let sizes = cases.iter().map(|it| it.0.rows[0].number("terminals").unwrap_or(0.0));
        let sizes = sizes.map(|it| texts.shared(&it.to_string())).collect();
        let terminals = Column { key: String::new(), noun: "terminals".into(), values: sizes };
        let is_varied = netlists.iter().any(|own| terminals.distinct(own) > 1)
            && netlists.iter().all(|own| columns.iter().any(|it| it.is_in_step(&terminals, own)));
        let candidates = is_varied.then_some(&terminals).into_iter().chain(&columns);
        let across = candidates.min_by_key(|it| Reverse(it.merit())).unwrap_or(&columns[0]);

        let steps = across.values.iter().unique().collect_vec();
        let numbers: Option<Vec<f64>> = steps.iter().map(|it| numeric(it)).collect();
        let is_load = across.key == LOAD && across.merit().2;
        let place = |step: &Arc<str>| match numbers.is_some() || is_load {
            true => numeric(step).unwrap_or(f64::INFINITY),
            false => steps.iter().position(|&it| it == step).unwrap_or(0) as f64,
        };

        let (mut lines, mut places) = (Vec::new(), HashMap::new());
        let mut in_step: Vec<(String, Vec<String>)> = Vec::new();
        for own in &netlists {
            let varies =
                |it: &&Column| it.distinct(own) > 1 || (it.key == "netlist" && netlists.len() > 1);
            let mut named = Vec::new();
            for group in groups(columns.iter().filter(varies), own) {
                let leader = *group.iter().find(|it| it.key == across.key).unwrap_or(&group[0]);
                let others = group.iter().filter(|it| it.key != leader.key).map(|it| {
                    if it.noun == leader.noun { shown(&it.key) } else { it.noun.clone() }
                });
                in_step.extend((group.len() > 1).then(|| (leader.noun.clone(), others.collect())));
                named.push(leader);
            }
            let is_along = |it: &&Column| {
                it.key == across.key || (it.distinct(own) > 1 && it.is_in_step(across, own))
            };
            let apart = named.iter().copied().filter(|it| !is_along(it)).collect_vec();
            let name =
                |columns: &[&Column], case| columns.iter().map(|it| it.label(case)).join(", ");
            for &case in own {
                let (line, step) = (name(&apart, case), across.values[case].clone());
                let place_of_line = *places.entry(line.clone()).or_insert_with(|| {
                    let family = name(&apart[..apart.len().min(1)], case);
                    lines.push(Line { name: line, family, cells: Vec::with_capacity(1) });
                    lines.len() - 1
                });
                let (finished, summary) = cases[case];
                let name =
                    if named.is_empty() { columns[0].label(case) } else { name(&named, case) };
                let (x, runs) = (place(&step), Runs(finished.rows.iter().collect()));
                lines[place_of_line].cells.push(Cell { name, step, x, runs, finished, summary });
            }
        }
        lines.iter_mut().for_each(|line| line.cells.sort_by(|a, b| a.x.total_cmp(&b.x)));

        let title = match in_step.iter().any(|it| it.0 == across.noun) {
            _ if across.key.is_empty() => across.noun.clone(),
            true => format!("{} (other keys in step)", across.noun),
            false => shown(&across.key),
        };
        let axis = match &numbers {
            Some(numbers) => Axis::through(title, numbers),
            None => Axis::of_names(title, steps.iter().map(|it| it.to_string()).collect()),
        };
        let (is_numeric, in_step) = (numbers.is_some(), in_step.into_iter().unique().collect());
        Self { noun: across.noun.clone(), axis, is_load, is_numeric, lines, in_step }
    }

    /// Of a long curve's cases, one in so many is drawn.
    pub fn thinning(&self) -> usize {
        self.lines.iter().map(|line| line.cells.len()).sum::<usize>().div_ceil(MOST_DRAWN).max(1)
    }

    /// Both ends are among them.
    pub fn drawn<'c, T>(&self, curve: &'c [T]) -> impl Iterator<Item = &'c T> + use<'c, T> {
        let step = if curve.len() > SHORT_CURVE { self.thinning() } else { 1 };
        curve[..curve.len().saturating_sub(1)].iter().step_by(step).chain(curve.last())
    }

    /// The most that any case leaves of its budget, as a share of what it spends.
    pub fn rounding(&self) -> f64 {
        self.cells().map(|it| it.finished.case.rounding).fold(0.0, f64::max)
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.lines.iter().flat_map(|line| &line.cells)
    }
}
