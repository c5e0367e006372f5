//! A matrix's lines, as they stand in the file.

use bitvec::vec::BitVec;

use super::{MAX_SIDE, not_square};
use crate::base::error::{Error, Result};
use crate::trace::input::Input;
use crate::trace::sheet::header::{Start, trim};
use crate::trace::sheet::number::{self, Flaw};
use crate::trace::sheet::rows::{self, Rows};
use crate::trace::sheet::shown;

/// A comma comes late, since with the others it may be a decimal mark.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// The rows or columns that are no terminal's: one of labels and one of totals.
const MARGINS: usize = 2;

/// The first line of `head` that holds numbers, after a label or none.
pub fn find(head: &[u8]) -> Option<Start> {
    // A title such as `Run 3` is no labelled row, but a sparse table may have no fuller one.
    let is_sparse_row = |cells: &[&[u8]], separator| {
        separator != b' ' && cells.len() > 2 && holds_numbers(cells, 1)
    };
    first_line(head, |cells, _| holds_numbers(cells, 2)).or_else(|| first_line(head, is_sparse_row))
}

fn first_line(head: &[u8], is_row: impl Fn(&[&[u8]], u8) -> bool) -> Option<Start> {
    let mut offset = 0;
    for (lines_above, line) in (0..).zip(head.split(|&byte| byte == b'\n')) {
        let parts_a_row = |&separator: &u8| {
            let mut quoted = false;
            let row = line.split(|&byte| {
                quoted ^= byte == b'"';
                byte == separator && !quoted
            });
            is_row(&cells(row, separator), separator)
        };
        if !line.trim_ascii_start().starts_with(b"#")
            && let Some(separator) = SEPARATORS.into_iter().find(parts_a_row)
        {
            return Some(Start { offset, lines_above, separator });
        }
        offset += line.len() + 1;
    }
    None
}

/// A label needs `fewest` numbers after it. A row of numbers with one bad cell is still a row.
fn holds_numbers(cells: &[&[u8]], fewest: usize) -> bool {
    let is_number = |cell: &&&[u8]| number::whole(cell) != Err(Flaw::NotANumber);
    let filled = || cells.iter().skip(1).filter(|cell| !cell.is_empty());
    let (numbers, filled) = (filled().filter(is_number).count(), filled().count());
    match cells.first().is_some_and(|first| is_number(&first)) {
        true => 2 * numbers > filled,
        false => numbers == filled && numbers >= fewest,
    }
}

/// Several spaces part two cells as one does.
fn cells<'a>(row: impl Iterator<Item = &'a [u8]>, separator: u8) -> Vec<&'a [u8]> {
    row.map(trim).filter(|cell| separator != b' ' || !cell.is_empty()).collect()
}

/// A row of numbers, less the empty cells at its end.
pub struct Line {
    pub number: u64,
    /// The first cell as it is written. If that is no number, its value is 0.
    pub first: String,
    pub starts_with_text: bool,
    pub values: Vec<f64>,
    /// The places of the empty cells among `values`, which are 0.
    pub blanks: BitVec,
    /// With the empty cells.
    pub width: usize,
}

/// The cells of the line with text that stands above the rows, less the empty ones at its end.
type Heading = Vec<String>;

/// The rows of numbers, and what may be a title or the columns' labels.
pub fn read(input: &Input) -> Result<(Option<Heading>, Vec<Line>)> {
    let head = rows::head(input)?;
    let no_numbers = || Error::new("no row of numbers starts a matrix").in_file(&input.path);
    let (heading, start) = look_above(&head, find(&head).ok_or_else(no_numbers)?);
    let (mut rows, mut lines) = (Rows::open(input, start)?, Vec::<Line>::new());
    while rows.advance()? {
        if rows.comment()?.is_some() || rows.is_blank() {
            continue;
        }
        let line = Line::read(&rows)?;
        if line.values.len().max(lines.len() + 1) > MAX_SIDE + MARGINS {
            let message = format!("the matrix has more than {MAX_SIDE} rows or columns");
            return Err(rows.locate(not_square(message)));
        }
        lines.push(line);
    }
    Ok((heading, lines))
}

/// The heading above `start`, and where the rows under it start. Those with a name and fewer than
/// two numbers have looked like titles to [`find`].
fn look_above(head: &[u8], mut start: Start) -> (Option<Heading>, Start) {
    let (separator, mut below, mut earliest) = (start.separator, start, start);
    let first_row = head[start.offset..].iter().take_while(|&&byte| byte != b'\n');
    let has_one_column = first_row.filter(|&&byte| byte == separator).count() == 1;
    let mut parser = csv::ReaderBuilder::new();
    parser.delimiter(separator).has_headers(false);
    for line in head[..start.offset].split_inclusive(|&byte| byte == b'\n').rev() {
        let (offset, lines_above) = (below.offset - line.len(), below.lines_above - 1);
        let here = Start { offset, lines_above, separator };
        below = here;
        let row = parser.from_reader(line).into_byte_records().next().and_then(|it| it.ok());
        let row = row.unwrap_or_default();
        let cells = without_blank_end(cells(row.iter(), separator));
        let is_text = |cell: &&[u8]| number::whole(cell) == Err(Flaw::NotANumber);
        if cells.first().is_none_or(|first| first.starts_with(b"#")) {
            continue;
        }
        if cells[1..].iter().any(is_text) {
            let cells = cells.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect();
            return (Some(cells), earliest);
        }
        if separator == b' ' || row.len() < 2 {
            break;
        }
        // With one destination, no line that starts with text has two numbers.
        if cells.len() == 2 && row.len() == 2 && has_one_column {
            start = here;
        }
        earliest = here;
    }
    (None, start)
}

fn without_blank_end(mut cells: Vec<&[u8]>) -> Vec<&[u8]> {
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

impl Line {
    fn read(rows: &Rows) -> Result<Self> {
        let cells = cells(rows.row.iter(), rows.separator());
        let (width, cells, mut starts_with_text) = (cells.len(), without_blank_end(cells), false);
        let value = |(place, cell): (usize, &&[u8])| match number::real(cell, rows.separator()) {
            Err(Flaw::Empty) => Ok(0.0),
            Err(Flaw::NotANumber) if place == 0 => {
                starts_with_text = true;
                Ok(0.0)
            }
            value => value.map_err(|flaw| {
                let (complaint, remedy) = flaw.explain_real();
                let message = format!("`{}` in cell {} {complaint}", shown(cell), place + 1);
                rows.locate(Error::new(message).remedy(remedy))
            }),
        };
        let values = cells.iter().enumerate().map(value).collect::<Result<_>>()?;
        Ok(Self {
            number: rows.line(),
            first: String::from_utf8_lossy(cells[0]).into(),
            starts_with_text,
            values,
            blanks: cells.iter().map(|cell| cell.is_empty()).collect(),
            width,
        })
    }

    pub fn is_blank_at(&self, place: usize) -> bool {
        self.blanks.get(place).is_none_or(|it| *it)
    }
}
