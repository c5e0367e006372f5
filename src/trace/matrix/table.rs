//! Parts a matrix's cells from its labels and its totals.

use std::path::Path;

use itertools::Itertools;

use super::labels::{Placement, leave_no_gap, ranks};
use super::lines::Line;
use super::not_square;
use crate::base::error::{Error, Result};
use crate::trace::label::Label;
use crate::trace::reading::Endpoints;
use crate::trace::sheet::shown;
use crate::trace::sheet::totals::is_sum;

/// In the first cell, this settles that the first line holds labels.
const CORNER: &str = "source";

pub struct Table<'a> {
    path: &'a Path,
    /// Without their labels, and all of one length.
    pub lines: Vec<Line>,
    columns: usize,
    /// The labels of the columns, and of the rows.
    top: Option<Vec<Label>>,
    side: Option<Vec<Label>>,
}

impl<'a> Table<'a> {
    pub fn new(path: &'a Path, heading: Option<Vec<String>>, mut lines: Vec<Line>) -> Result<Self> {
        let numbered_top = numbered_top(&lines).map_err(|it| it.at_line(path, lines[0].number))?;
        lines.drain(..usize::from(numbered_top.is_some()));
        let filled = lines.iter().map(|line| line.values.len()).max().unwrap_or(0);
        let (top, has_side) = numbered_top
            .or_else(|| named_top(heading?, &lines, filled))
            .map_or_else(|| (None, has_side(&lines, filled)), |(top, side)| (Some(top), side));
        let skipped = usize::from(has_side);
        // pandas may give the name of the rows' labels a line of its own.
        let is_caption = |line: &Line| {
            line.starts_with_text
                && line.values.len() == 1
                && top.as_ref().is_some_and(|top| !top.contains(&Label::of(&line.first)))
        };
        lines.drain(..usize::from(lines.len() > 1 && is_caption(&lines[0])));
        let columns = match &top {
            Some(top) => top.len(),
            None => lines.len().min(lines[0].width - skipped).max(filled - skipped),
        };
        let side = has_side.then(|| lines.iter().map(|line| Label::of(&line.first)).collect());
        for line in &mut lines {
            let error = if line.values.len() > columns + skipped || line.width < columns + skipped {
                let cells = line.width - skipped;
                let found = format!("this row has {cells} numbers");
                not_square(format!("{found}, and the matrix has {columns} columns"))
            } else if line.starts_with_text && !has_side {
                Error::new(format!("`{}` in cell 1 is not a number", shown(line.first.as_bytes())))
                    .remedy("label every row or none")
            } else {
                line.values.resize(columns + skipped, 0.0);
                line.values.drain(..skipped);
                continue;
            };
            return Err(error.at_line(path, line.number));
        }
        Ok(Self { path, lines, columns, top, side })
    }

    /// Whether it cannot be a trace that has lost its header.
    pub fn is_labelled(&self) -> bool {
        let is_numbered = |top: &Vec<Label>| top.iter().all(|label| label.number().is_some());
        self.side.is_some() || self.top.as_ref().is_some_and(is_numbered)
    }

    /// Leaves out a row and a column that hold the sums of the others, and says whether any did.
    pub fn drop_totals(&mut self) -> Result<bool> {
        let (rows, columns) = (self.lines.len(), self.columns);
        let cell = |row: usize, column: usize| self.lines[row].values[column];
        let row = totals(self.side.as_deref(), [rows, columns], cell);
        let column = totals(self.top.as_deref(), [columns, rows], |column, row| cell(row, column));
        if let (Some(row), Some(_), None, None) = (row, column, &self.side, &self.top)
            && rows > 2
        {
            return Err(Error::new("this looks like a row of totals: it holds the columns' sums")
                .at_line(self.path, self.lines[row].number)
                .remedy("delete the totals, or number the rows and columns if they are traffic"));
        }
        let are_both = row.is_some() && column.is_some() && rows.min(columns) > 2;
        let row = row.filter(|&it| are_both || is_apart(it, &self.side, &self.top, rows > columns));
        let column =
            column.filter(|&it| are_both || is_apart(it, &self.top, &self.side, columns > rows));
        if let Some(row) = row {
            self.lines.remove(row);
            self.side.iter_mut().for_each(|side| _ = side.remove(row));
        }
        if let Some(column) = column {
            self.lines.iter_mut().for_each(|line| _ = line.values.remove(column));
            self.top.iter_mut().for_each(|top| _ = top.remove(column));
            self.columns -= 1;
        }
        Ok(row.or(column).is_some())
    }

    pub fn placement(&self, network: &Endpoints) -> Result<Placement> {
        if let (Some(side), Some(top)) = (&self.side, &self.top)
            && let Some(placement) = Placement::by_labels(side, top, network)?
        {
            return Ok(placement);
        }
        let (rows, columns) = (self.lines.len(), self.columns);
        if rows != columns {
            let line = self.lines.get(columns).unwrap_or(&self.lines[0]).number;
            let message = format!("the matrix has {rows} rows and {columns} columns");
            return Err(not_square(message).at_line(self.path, line));
        }
        let mut placement = Placement::by_place(rows);
        if let Some(side) = &self.side {
            placement.rows = ranks(side, "row")?;
        }
        if let Some(top) = &self.top {
            placement.columns = ranks(top, "column")?;
        }
        // Of a side of names and a side of numbers, a map goes by the names.
        let sides = [(&self.side, &placement.rows), (&self.top, &placement.columns)];
        let labelled =
            sides.into_iter().filter_map(|(labels, places)| Some((labels.as_ref()?, places)));
        if let Some((labels, places)) = labelled.max_by_key(|it| it.0.first()) {
            placement.labels = places.iter().zip(labels).sorted().map(|it| it.1.clone()).collect();
        }
        Ok(placement)
    }
}

/// The columns' labels, and whether the rows have labels too.
type Top = (Vec<Label>, bool);

/// Whether the first column labels the rows, where no labels above the columns settle that.
fn has_side(lines: &[Line], filled: usize) -> bool {
    let labels: Vec<_> = lines.iter().map(|line| Label::of(&line.first)).collect();
    lines.iter().all(|line| line.starts_with_text)
        || filled > lines.len() && labels.iter().all_unique() && leave_no_gap(&labels)
}

/// The first line as labels, if it is that and no row.
fn numbered_top(lines: &[Line]) -> Result<Option<Top>> {
    let [first, rest @ ..] = lines else { return Ok(None) };
    let has_corner = first.starts_with_text || first.is_blank_at(0);
    let label = |place: usize| {
        let value = first.values[place];
        (value.fract() == 0.0 && !first.is_blank_at(place)).then_some(Label::Number(value as u64))
    };
    let top: Option<Vec<_>> = (usize::from(has_corner)..first.values.len()).map(label).collect();
    let Some(top) = top.filter(|_| !rest.is_empty()) else { return Ok(None) };
    // The row of totals, or pandas's line for the name of these labels, has text.
    let numbered = rest.iter().filter(|line| !line.starts_with_text);
    let side: Vec<_> = numbered.map(|line| Label::of(&line.first)).collect();
    let filled = rest.iter().map(|line| line.values.len()).max().unwrap_or(0);
    let names_rows = side.is_empty() && !first.starts_with_text && has_corner;
    let are_distinct = top.iter().all_unique() && side.iter().all_unique();
    let are_numbers = side.iter().all(|label| label.number().is_some());
    let may_be_labels = are_distinct && are_numbers && !side.is_empty();
    let are_alike = top.iter().sorted().eq(side.iter().sorted());
    let leave_no_gap_together = leave_no_gap(top.iter().chain(&side));
    let is_square = filled.max(first.values.len()) <= lines.len() && first.width >= lines.len();
    let both_rise = are_distinct && top.is_sorted() && side.is_sorted();
    if first.starts_with_text && !side.is_empty() && side.len() + 2 >= rest.len() {
        // Or else the text is a failed number, such as `NaN`, in a matrix without labels.
        let is_plain = !is_square || both_rise || are_alike || leave_no_gap_together;
        let is_said = first.first.eq_ignore_ascii_case(CORNER);
        return if is_plain || is_said { Ok(Some((top, true))) } else { Err(labels_or_row()) };
    }
    let lacks_its_corner = !has_corner && rest.iter().all(|line| line.width == first.width + 1);
    if top.len() == rest.len() && top.is_sorted() && top.iter().all_unique() && leave_no_gap(&top) {
        let has_side = has_side(rest, filled.max(if has_corner { top.len() + 1 } else { 0 }));
        if has_side || !has_corner && !lacks_its_corner {
            return Ok(Some((top, has_side)));
        }
    }
    if names_rows || may_be_labels && lacks_its_corner && (are_alike || leave_no_gap_together) {
        return Ok(Some((top, true)));
    }
    if !may_be_labels || !first.is_blank_at(0) {
        return Ok(None);
    }
    // A matrix without labels has an empty first cell too, if it leaves its diagonal or its zeros out.
    let has_no_diagonal = lines.iter().enumerate().all(|(place, line)| line.is_blank_at(place));
    if !is_square || leave_no_gap_together || are_alike && !has_no_diagonal {
        Ok(Some((top, true)))
    } else if has_no_diagonal && !both_rise {
        Ok(None)
    } else {
        Err(labels_or_row())
    }
}

fn labels_or_row() -> Error {
    Error::new("this line may be the columns' labels, or the first row")
        .remedy(format!("write `{CORNER}` in its first cell if it holds labels, or else a number"))
}

/// The heading as labels, if it is that and no title. `filled` is the length of the longest row.
fn named_top(heading: Vec<String>, lines: &[Line], filled: usize) -> Option<Top> {
    let cells: Vec<_> = heading.iter().map(|cell| Label::of(cell)).collect();
    let fits = |length| filled <= length && lines.iter().any(|line| line.width >= length);
    let numbers = cells[1..].iter().filter_map(Label::number).count();
    let ends_in_text = lines.last().is_some_and(|line| line.starts_with_text);
    // All but the column of totals.
    let is_numbered = numbers + 2 == cells.len() && numbers > usize::from(!ends_in_text);
    let names_rows = lines.iter().all(|line| line.starts_with_text);
    let has_side = heading[0].is_empty() || is_numbered || has_side(lines, filled);
    // R, and tables that are lined up with spaces, have no cell above the rows' labels.
    let starts_with_a_row =
        names_rows && lines.iter().any(|line| Label::of(&line.first) == cells[0]);
    let lacks_its_corner = has_side && (filled > cells.len() || starts_with_a_row);
    if !fits(cells.len() + usize::from(lacks_its_corner)) {
        return None;
    }
    let top = cells[usize::from(has_side && !lacks_its_corner)..].to_vec();
    // The words of a title name no row.
    let names_a_row = lines.iter().any(|line| top.contains(&Label::of(&line.first)));
    let is_title = match has_side {
        true => names_rows && !names_a_row && !is_numbered && (lacks_its_corner || top.len() < 2),
        false => numbers > 0 || !top.iter().all_unique(),
    };
    (!is_title).then_some((top, has_side))
}

/// Which of `count` rows, the last or the first, holds the sums of the others' `length` cells.
/// With the cells transposed it finds a column.
fn totals(
    labels: Option<&[Label]>,
    [count, length]: [usize; 2],
    cell: impl Fn(usize, usize) -> f64,
) -> Option<usize> {
    let holds_sums = |&row: &usize| {
        let is_sum_at = |place| {
            let others = (0..count).filter(|&other| other != row).map(|other| cell(other, place));
            let (sum, is_rounded) =
                (others.clone().sum(), others.clone().any(|it| it.fract() != 0.0));
            is_sum(cell(row, place), sum)
                || is_rounded && (cell(row, place) - sum).abs() <= sum / 100.0
        };
        (0..length).all(is_sum_at) && (0..length).any(|place| cell(row, place) > 0.0)
    };
    // A number is a terminal's, and the first row is rarely the totals unless it is labelled.
    let may_be = |&row: &usize| labels.map_or(row > 0, |labels| labels[row].number().is_none());
    [count.checked_sub(1)?, 0].into_iter().filter(may_be).find(holds_sums)
}

/// Whether a row's label sets it apart from the terminals, so that its sums are no accident. With
/// the sides exchanged it tells that of a column.
fn is_apart(
    row: usize,
    own: &Option<Vec<Label>>,
    other: &Option<Vec<Label>>,
    is_surplus: bool,
) -> bool {
    let Some(own) = own else { return false };
    own.iter().any(|label| label.number().is_some())
        || is_surplus && own.len() > 2 && other.as_ref().is_none_or(|it| !it.contains(&own[row]))
}
