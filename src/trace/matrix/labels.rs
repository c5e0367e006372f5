//! The terminal that each row and each column of a matrix stands for.

use std::collections::HashMap;

use itertools::Itertools;

use super::MAX_SIDE;
use crate::base::error::{Error, Result};
use crate::trace::label::Label;
use crate::trace::reading::Endpoints;

/// Whether these are all the numbers from 0 or from 1 up to some other, in any order.
pub fn leave_no_gap<'a>(labels: impl IntoIterator<Item = &'a Label>) -> bool {
    let numbers: Vec<_> = labels.into_iter().map(Label::number).sorted().dedup().collect();
    let from = |first| numbers.iter().zip(first..).all(|(&found, wanted)| found == Some(wanted));
    numbers.len() > 1 && (from(0) || from(1))
}

/// The terminals of the rows and of the columns.
pub struct Placement {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    /// The label of each of those from 0 on, or none if they are known by their numbers.
    pub labels: Vec<Label>,
    /// What the user should know of how the labels were read.
    pub note: Option<String>,
}

impl Placement {
    /// Without labels, or with a kind that says nothing of the other side's, the place counts.
    pub fn by_place(side: usize) -> Self {
        Self {
            rows: (0..side).collect(),
            columns: (0..side).collect(),
            labels: Vec::new(),
            note: None,
        }
    }

    /// Gives `None` if the two sides' labels are of different kinds.
    pub fn by_labels(
        rows: &[Label],
        columns: &[Label],
        network: &Endpoints,
    ) -> Result<Option<Self>> {
        match [is_numbered(rows, "row")?, is_numbered(columns, "column")?] {
            [true, true] if network.is_mapped() => {
                let numbers = rows.iter().chain(columns).sorted().dedup().collect();
                Ok(Some(Self::in_order(numbers, rows, columns)))
            }
            [true, true] => Self::by_numbers(rows, columns, network.terminals).map(Some),
            [false, false] => Self::by_names(rows, columns, network.is_mapped()).map(Some),
            _ => Ok(None),
        }
    }

    fn by_numbers(rows: &[Label], columns: &[Label], terminals: u32) -> Result<Self> {
        let numbers = || rows.iter().chain(columns).filter_map(Label::number);
        let (least, most) = numbers().minmax().into_option().unwrap_or_default();
        // No terminal has that number, so these can only count from 1.
        let first = u64::from(least > 0 && most == u64::from(terminals));
        if most - first >= MAX_SIDE as u64 {
            let message = format!("the label {most} is beyond a matrix's {MAX_SIDE} rows");
            return Err(Error::new(message).remedy("give the traffic as a flow list or a trace"));
        }
        let [rows, columns] = [rows, columns].map(|labels| {
            labels.iter().filter_map(Label::number).map(|it| (it - first) as usize).collect()
        });
        let note = (first == 1).then(|| "the labels count from 1, so label 1 is terminal 0".into());
        Ok(Self { rows, columns, labels: Vec::new(), note })
    }

    fn by_names(rows: &[Label], columns: &[Label], is_mapped: bool) -> Result<Self> {
        const LISTED: usize = 8;
        let (longer, shorter) =
            if rows.len() > columns.len() { (rows, columns) } else { (columns, rows) };
        let mut names: Vec<_> = longer.iter().chain(shorter).unique().collect();
        if !is_mapped && rows.len() == columns.len() && names.len() == 2 * rows.len() {
            let message =
                "no row has the name of a column, so they may be the same terminals or others";
            let remedy =
                "give a terminal one name on both sides, or label them with terminals' numbers";
            return Err(Error::new(message).remedy(remedy));
        }
        let stems: Option<Vec<_>> = names.iter().map(|it| Some(it.stem_and_number()?.0)).collect();
        if stems.is_some_and(|stems| stems.iter().all_equal()) {
            // A pivot table sorts `n10` before `n2`.
            names.sort_by_key(|name| name.stem_and_number());
        } else if rows.is_sorted() && columns.is_sorted() {
            names.sort();
        }
        let listed = names.iter().take(LISTED).join("`, `");
        let more = if names.len() > LISTED { ", ..." } else { "" };
        let note = (!is_mapped).then(|| format!("the terminals from 0 on are `{listed}`{more}"));
        Ok(Self { note, ..Self::in_order(names, rows, columns) })
    }

    fn in_order(labels: Vec<&Label>, rows: &[Label], columns: &[Label]) -> Self {
        let place: HashMap<_, _> = labels.iter().copied().zip(0..).collect();
        let [rows, columns] = [rows, columns].map(|it| it.iter().map(|it| place[it]).collect());
        Self { rows, columns, labels: labels.into_iter().cloned().collect(), note: None }
    }
}

/// The terminals of one side of a square, whose other side has no labels of the same kind.
pub fn ranks(labels: &[Label], what: &str) -> Result<Vec<usize>> {
    if !is_numbered(labels, what)? {
        return Ok((0..labels.len()).collect());
    }
    if !leave_no_gap(labels) {
        return Err(Error::new(format!("the {what}s' labels leave out some terminals"))
            .remedy("label both the rows and the columns with terminals' numbers"));
    }
    let numbers = || labels.iter().filter_map(Label::number);
    let first = numbers().min().unwrap_or(0);
    Ok(numbers().map(|number| (number - first) as usize).collect())
}

/// Whether one side's labels are numbers. Refuses those that tell no terminals apart.
fn is_numbered(labels: &[Label], what: &str) -> Result<bool> {
    if labels.contains(&Label::Name(String::new())) {
        return Err(Error::new(format!("a {what} has no label"))
            .remedy(format!("label every {what} or none")));
    }
    if let Some(label) = labels.iter().duplicates().next() {
        return Err(Error::new(format!("two {what}s have the label `{label}`"))
            .remedy("add them up, or give each its own"));
    }
    let has_numbers = labels.iter().any(|it| it.number().is_some());
    match labels.iter().find(|it| it.number().is_none()) {
        Some(name) if has_numbers => Err(Error::new(format!(
            "the {what} `{name}` stands among numbered ones, and does not hold their totals"
        ))
        .remedy("delete it, or give it its terminal's number")),
        _ => Ok(has_numbers),
    }
}
