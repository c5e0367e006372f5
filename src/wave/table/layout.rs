//! Sheets set as text.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::CycleTable;
use super::sheet::{Sheet, Subject};
use crate::base::Cycle;
use crate::netlist::Design;
use crate::sim::Results;
use crate::traffic::message::Message;
use crate::wave::reading::{Notation, Reading, Sighting};

/// A row that stands for more cycles than this is written once, with a `:` below it.
const MOST_REPEATS: Cycle = 8;
const WIDEST_LINE: usize = 200;

/// Some columns of a sheet.
pub struct Table<'a> {
    pub subject: &'a Subject,
    pub sheet: &'a Sheet,
    pub columns: Vec<usize>,
}

/// What the tables of one output share.
#[derive(Default)]
pub struct Page {
    notation: Notation,
    /// The message that is `A`, whichever entered before it.
    pub first_message: Option<u64>,
    pub notes: Vec<String>,
}

impl Page {
    pub fn of(design: &Design) -> Self {
        Self { notation: Notation::of(design), ..Self::default() }
    }

    pub fn note_cut(&mut self, last: Cycle) {
        self.notes.push(format!("The tables are full, and stop at cycle {last}."));
    }

    pub fn write(&self, tables: &[Table], results: &Results, interrupted: bool) -> CycleTable {
        let order = |message| (Some(message) != self.first_message, message);
        let flits = tables.iter().flat_map(Table::readings).flat_map(Reading::flits);
        let messages: BTreeMap<_, _> = flits.map(|flit| (order(flit.message), flit)).collect();
        let messages: Vec<&Sighting> = messages.into_values().collect();
        let name =
            |message| letters(messages.partition_point(|it| order(it.message) < order(message)));

        let mut lines = Vec::new();
        for table in tables {
            table.set(&|reading| self.notation.write(reading, name), &mut lines);
        }
        lines.extend(messages.iter().map(|&&Sighting { message, sent, .. }| {
            let to = match sent.destination {
                Message::EVERYONE => "everyone".into(),
                group if sent.is_multicast() => format!("group {}", Message::group(0) - group),
                terminal => terminal.to_string(),
            };
            let (way, created) = (format!("terminal {} to {to}", sent.source), sent.created);
            format!("{}: message {message}, {way}, created in cycle {created}", name(message))
        }));
        if !tables.is_empty() {
            let channel = if self.notation.channels { "  /1 channel 1" } else { "" };
            lines.push(format!("[A0 head  A3] tail  >2 output 2  + credit{channel}  . nothing"));
        }
        lines.extend(self.notes.iter().cloned());
        if results.deadlock {
            lines.push("The network is deadlocked; `flitwise run` names the channels.".into());
        }
        CycleTable { text: lines.join("\n") + "\n", deadlocked: results.deadlock, interrupted }
    }
}

/// `A` to `Z`, then `AA`.
fn letters(index: usize) -> String {
    let before = (index / 26).checked_sub(1).map_or(String::new(), letters);
    format!("{before}{}", char::from(b'A' + (index % 26) as u8))
}

impl Table<'_> {
    fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.columns.iter().flat_map(|&probe| self.sheet.column(probe))
    }

    /// Adds its lines. One that is too wide is cut in two between its top-level instances.
    fn set(&self, write: &impl Fn(&Reading) -> String, page: &mut Vec<String>) {
        let lines = self.lines(write);
        let instances: Vec<_> =
            self.columns.chunk_by(|&a, &b| self.instance(a) == self.instance(b)).collect();
        if instances.len() > 1 && lines.iter().any(|line| line.len() > WIDEST_LINE) {
            let (left, right) = instances.split_at(instances.len() / 2);
            return [left, right]
                .iter()
                .for_each(|half| Table { columns: half.concat(), ..*self }.set(write, page));
        }
        page.push(self.subject.name.clone());
        page.extend(lines);
        page.extend(self.outputs_elsewhere());
        page.push(String::new());
    }

    fn instance(&self, probe: usize) -> &str {
        self.subject.survey.probes[probe].path.split('.').next().unwrap_or_default()
    }

    /// Names the neighbours of the outputs that cells mention, and no heading does.
    fn outputs_elsewhere(&self) -> Option<String> {
        let mentioned = self.readings().filter_map(|reading| match *reading {
            Reading::Target(port, _) => Some(port),
            _ => None,
        });
        let headed: BTreeSet<_> = self.columns.iter().map(|&it| self.instance(it)).collect();
        let others = mentioned.unique().filter(|it| !headed.contains(&*format!("out{it}")));
        let name =
            |port| Some(format!(">{port} to {}", self.subject.receivers.get(usize::from(port))?));
        Some(others.sorted().filter_map(name).join("  ")).filter(|it| !it.is_empty())
    }

    /// The heading, then the cycles.
    fn lines(&self, write: impl Fn(&Reading) -> String) -> Vec<String> {
        let cells = |row: &[Reading]| self.columns.iter().map(|&it| write(&row[it])).collect();
        let mut rows: Vec<(Cycle, Vec<String>)> =
            self.sheet.rows.iter().map(|(cycle, row)| (*cycle, cells(row))).collect();
        rows.dedup_by(|later, earlier| later.1 == earlier.1);

        let headings =
            self.columns.iter().map(|&it| self.subject.heading(self.instance(it))).collect_vec();
        let paths = self.columns.iter().zip(&headings).map(|(&probe, heading)| {
            let inner = self.subject.survey.probes[probe].path.split('.').skip(1);
            std::iter::once(heading.as_str()).chain(inner).collect()
        });
        let widest = |column| rows.iter().map(|(_, row)| String::len(&row[column])).max();
        let widths = (0..self.columns.len()).map(|column| widest(column).unwrap_or(0));
        let grid = Grid::new(paths.collect(), widths.collect());

        let margin = self.sheet.end.to_string().len().max("cycle".len());
        let line = |label: &str, body: &str| format!("{label:>margin$}{body}").trim_end().into();
        let mut lines: Vec<String> = Vec::new();
        for level in 0..grid.levels() {
            let label = if level + 1 == grid.levels() { "cycle" } else { "" };
            lines.push(line(label, &grid.heading(level)));
        }
        let ends = rows.iter().skip(1).map(|(cycle, _)| *cycle).chain([self.sheet.end]);
        for ((start, row), end) in rows.iter().zip(ends) {
            let body = grid.row(row);
            if end - start > MOST_REPEATS {
                let last = (end - 1).to_string();
                lines.extend([line(&start.to_string(), &body), line(":", ""), line(&last, &body)]);
            } else {
                lines.extend((*start..end).map(|cycle| line(&cycle.to_string(), &body)));
            }
        }
        lines
    }
}

/// Columns under a heading that has a line for each level of their paths.
struct Grid<'a> {
    paths: Vec<Vec<&'a str>>,
    widths: Vec<usize>,
}

impl<'a> Grid<'a> {
    fn new(paths: Vec<Vec<&'a str>>, widths: Vec<usize>) -> Self {
        let mut grid = Self { paths, widths };
        for level in (0..grid.levels()).rev() {
            for (word, first, last) in grid.words(level) {
                grid.widths[last] += word.chars().count().saturating_sub(grid.width(first, last));
            }
        }
        grid
    }

    fn levels(&self) -> usize {
        self.paths.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The words of one line of the heading, each with the first and last column under it.
    fn words(&self, level: usize) -> Vec<(&'a str, usize, usize)> {
        let shared = |a: &Vec<_>, b: &Vec<_>| a.len() > level && a.get(..=level) == b.get(..=level);
        let mut next = 0;
        let word = |paths: &[Vec<&'a str>]| {
            next += paths.len();
            (paths[0].get(level).copied().unwrap_or(""), next - paths.len(), next - 1)
        };
        self.paths.chunk_by(shared).map(word).collect()
    }

    /// What stands before a column: a bar where a new top-level instance starts.
    fn gap(&self, column: usize) -> &'static str {
        let continues = column > 0 && self.paths[column - 1][0] == self.paths[column][0];
        if continues { "  " } else { " | " }
    }

    fn width(&self, first: usize, last: usize) -> usize {
        let gaps: usize = (first + 1..=last).map(|column| self.gap(column).len()).sum();
        gaps + self.widths[first..=last].iter().sum::<usize>()
    }

    fn cell(&self, (text, first, last): (&str, usize, usize)) -> String {
        let padding = " ".repeat(self.width(first, last) - text.chars().count());
        [self.gap(first), text, &padding].concat()
    }

    fn heading(&self, level: usize) -> String {
        self.words(level).into_iter().map(|word| self.cell(word)).collect()
    }

    fn row(&self, cells: &[String]) -> String {
        cells.iter().enumerate().map(|(column, text)| self.cell((text, column, column))).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_go_on_past_the_alphabet() {
        assert_eq!([0, 25, 26, 701, 702].map(super::letters), ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
