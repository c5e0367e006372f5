//! An edge list's text, as scripts, spreadsheets and people write it.

use std::num::NonZeroU16;
use std::path::Path;

use super::{Row, counts};
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::topology::limits::MAX_LINK_CYCLES;

pub const FORM: &str = "give two switches on each line, and the link's cycles if it has its own";
const BLANK: char = ' ';
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', BLANK];
/// The words that a header may have for each end, and for the delay.
const COLUMNS: [&[&str]; 3] = [
    &["from", "source", "src", "node1", "switch1"],
    &["to", "target", "destination", "dst", "dest", "node2", "switch2"],
    DELAYS,
];
pub const DELAYS: &[&str] = &["cycles", "latency", "delay", "weight"];
/// How far down a header is looked for.
const MAX_TITLE_LINES: usize = 10;

struct Layout {
    separator: char,
    /// The places of the two ends.
    ends: [usize; 2],
    cycles: Option<usize>,
    /// The cells of the header, if there is one.
    header: Vec<String>,
}

pub fn read(path: &Path, text: &str) -> Result<Vec<Row>> {
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(without_comment));
    let has_text = |line: &str| line.contains(|c: char| !c.is_whitespace() && !",;|\"".contains(c));
    let lines: Vec<(u64, &str)> = lines.filter(|line| has_text(line.1)).collect();
    let mut top = lines.iter().take(MAX_TITLE_LINES).enumerate();
    let (titles, layout) = match top.find_map(|(at, line)| Some((at, Layout::of_header(line.1)?))) {
        Some((at, layout)) => (at, layout.map_err(|error| error.at_line(path, lines[at].0))?),
        None => return read_without_header(path, &lines),
    };
    let rows = layout.rows(path, &lines[titles..])?;
    for &(line, text) in &lines[..titles] {
        let cells = cells(text, layout.separator);
        let is_switch = |cell: &String| rows.iter().any(|row| row.ends.contains(cell));
        if cells.len() > 1 && cells[..2].iter().any(is_switch) {
            return Err(Error::new("this line above the header may be a title or a link")
                .at_line(path, line)
                .remedy("start a title with `#`, or move a link below the header"));
        }
    }
    Ok(rows)
}

fn read_without_header(path: &Path, lines: &[(u64, &str)]) -> Result<Vec<Row>> {
    if let [first @ (line, text), below @ ..] = lines {
        let cells = cells(text, Layout::plain(&[*first]).separator);
        let numbers = cells.iter().filter(|cell| !cell.is_empty()).map(|cell| whole(cell));
        if let Some(numbers) = numbers.collect::<Option<Vec<_>>>() {
            let rows = Layout::plain(below).rows(path, below)?;
            if counts::are_of(&numbers, &rows).map_err(|error| error.at_line(path, *line))? {
                return Ok(rows);
            }
        }
    }
    Layout::plain(lines).rows(path, lines)
}

/// A number as a script may print it: `7`, `7.0` or `7.000e+00`.
pub fn whole(cell: &str) -> Option<u32> {
    let number: f64 = cell.parse().ok()?;
    (number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(&number)).then_some(number as u32)
}

/// A comment starts a line, or follows a blank and has one after its mark. `#N/A` and its like are
/// a spreadsheet's failed formulas, and so no comments.
fn without_comment(line: &str) -> &str {
    let start = line.trim_start().trim_start_matches('"');
    let first = start.split(SEPARATORS).next().unwrap_or_default().trim_end_matches('"');
    let is_failed_formula = |cell: &str| cell == "#N/A" || cell.ends_with(['!', '?']);
    if ["#", "%", "//"].iter().any(|mark| start.starts_with(mark)) && !is_failed_formula(first) {
        return "";
    }
    let marks = [" # ", "\t# ", " // ", "\t// "];
    &line[..marks.iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len())]
}

/// A separator in quotes is part of its cell. A line never goes on in the next, whatever its quotes.
fn cells(line: &str, separator: char) -> Vec<String> {
    let mut quoted = false;
    let separates = |c: char| {
        quoted ^= c == '"';
        !quoted && (c == separator || separator == BLANK && c.is_whitespace())
    };
    let cells = line.split(separates).filter(|cell| separator != BLANK || !cell.is_empty());
    cells.map(|cell| cell.trim().trim_matches('"').trim().to_string()).collect()
}

/// Which of [`COLUMNS`] a header's cell names.
fn column(cell: &str) -> Option<usize> {
    let word = cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    COLUMNS.iter().position(|words| words.contains(&word.as_str()))
}

/// Splits off the attributes that networkx writes, as in `{'weight': 3}`, and finds the delay there.
fn without_attributes(line: &str) -> (&str, Option<&str>) {
    let split = line.trim_end().strip_suffix('}').and_then(|it| it.split_once('{'));
    let Some((ends, list)) = split else { return (line, None) };
    let mut pairs = list.split(',').filter_map(|pair| pair.split_once(':'));
    (ends, pairs.find(|(key, _)| column(key) == Some(2)).map(|(_, value)| value.trim()))
}

impl Layout {
    fn plain(lines: &[(u64, &str)]) -> Self {
        let first = lines.first().map_or("", |line| without_attributes(line.1).0.trim());
        let separator = SEPARATORS.into_iter().find(|&it| cells(first, it).len() > 1);
        let separator = match separator {
            // Tabs that are mixed with spaces only line the cells up.
            Some('\t') if lines.iter().any(|line| !line.1.trim().contains('\t')) => BLANK,
            other => other.unwrap_or(BLANK),
        };
        Self { separator, ends: [0, 1], cycles: Some(2), header: Vec::new() }
    }

    fn of_header(line: &str) -> Option<Result<Self>> {
        SEPARATORS.into_iter().find_map(|separator| {
            let header = cells(line, separator);
            let place = |wanted| header.iter().position(|cell| column(cell) == Some(wanted));
            let (ends, cycles) = ([place(0)?, place(1)?], place(2));
            // Prose, such as "links from chip to chip", is no header.
            let is_prose = separator == BLANK && ends[0].abs_diff(ends[1]) > 1;
            (!is_prose).then(|| Self { separator, ends, cycles, header }.checked())
        })
    }

    /// Refuses a further column that may be meant as one of those that are read.
    fn checked(self) -> Result<Self> {
        let is_read = |place| self.ends.contains(&place) || self.cycles == Some(place);
        let is_like_delay = |cell: &str| {
            let cell = cell.to_lowercase();
            DELAYS.iter().any(|it| cell.contains(it) || strsim::osa_distance(&cell, it) < 2)
        };
        let is_doubtful = |cell: &str| column(cell).is_some() || is_like_delay(cell);
        let mut unread = self.header.iter().enumerate().filter(|(at, _)| !is_read(*at));
        let Some((_, cell)) = unread.find(|it| is_doubtful(it.1)) else { return Ok(self) };
        Err(Error::new(format!("the column `{}` would be ignored", shown(cell)))
            .remedy("have one column each of `from`, `to` and `cycles`; rename any other"))
    }

    fn rows(&self, path: &Path, lines: &[(u64, &str)]) -> Result<Vec<Row>> {
        let row = |&(line, text)| self.row(line, text).map_err(|error| error.at_line(path, line));
        lines.iter().map(row).filter_map(Result::transpose).collect()
    }

    /// The link on a line, unless that is the header.
    fn row(&self, line: u64, text: &str) -> Result<Option<Row>> {
        if text.matches('"').count() % 2 == 1 {
            return Err(Error::new("a quote is never closed").remedy("close it on the same line"));
        }
        let (text, attribute) = without_attributes(text);
        let mut cells = cells(text, self.separator);
        if cells == self.header {
            return Ok(None);
        }
        if self.header.is_empty() && self.separator == '\t' {
            cells.retain(|cell| !cell.is_empty());
        }
        let width = if self.header.is_empty() { COLUMNS.len() } else { self.header.len() };
        if let Some(cell) = cells.iter().skip(width).find(|cell| !cell.is_empty()) {
            let error = Error::new(format!("`{}` is beyond the {width} columns", shown(cell)));
            return Err(error.remedy(format!("{FORM}, or name the columns in a header")));
        }
        let cell = |place: usize| cells.get(place).map_or("", String::as_str);
        let ends = self.ends.map(|place| cell(place).to_string());
        if ends.iter().any(|end| end.is_empty() || end.starts_with('#')) {
            let mark = format!("`{}`", shown(&self.separator.to_string()));
            let between = if self.separator == BLANK { "blanks" } else { &mark };
            let message = format!("the line does not name two switches with {between} between");
            return Err(Error::new(message).remedy(FORM));
        }
        let delay = attribute.or(self.cycles.map(cell)).filter(|cell| !cell.is_empty());
        Ok(Some(Row { ends, cycles: delay.map(cycles).transpose()?, line }))
    }
}

pub fn cycles(cell: &str) -> Result<NonZeroU16> {
    // `1.000` is a thousand to some readers.
    let is_grouped = cell.split_once('.').is_some_and(|(_, decimals)| decimals == "000");
    let cycles = whole(cell).filter(|&cycles| !is_grouped && u64::from(cycles) <= MAX_LINK_CYCLES);
    cycles.and_then(|cycles| NonZeroU16::new(cycles as u16)).ok_or_else(|| {
        Error::new(format!("a link's cycles cannot be `{}`", shown(cell)))
            .remedy(format!("give a whole number from 1 to {MAX_LINK_CYCLES}, in digits alone"))
    })
}
