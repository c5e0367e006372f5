//! Finds the header among a file's first lines, and with it the separator and the columns.

use std::path::Path;

use super::number;
use crate::base::error::{Error, Result};

/// The columns that mean something; the first [`REQUIRED`] must be there.
pub const NAMES: [&str; 6] = ["cycle", "source", "destination", "bytes", "id", "after"];
const REQUIRED: usize = 4;
const SEPARATORS: [u8; 4] = *b",;\t|";
const EXAMPLE: &str = "start with the header `cycle,source,destination,bytes`, \
                       separated by commas, semicolons or tabs";

/// One of [`NAMES`].
#[derive(Clone, Copy)]
pub enum Column {
    Cycle,
    Source,
    Destination,
    Bytes,
    Id,
    After,
}

/// Where the header is.
#[derive(Clone, Copy)]
pub struct Start {
    pub offset: usize,
    pub lines_above: u64,
    pub separator: u8,
}

/// The line of `head` above the first row of numbers that names the most required columns.
pub fn find(head: &[u8], path: &Path) -> Result<Start> {
    if head.contains(&0) {
        return Err(Error::new("this is a binary or UTF-16 file, not a CSV in UTF-8 or a netrace")
            .in_file(path)
            .remedy("save a workbook as \"CSV UTF-8\"; unpack a zip, tar, xz or zstd file"));
    }
    let mut best = None;
    let mut best_score = (0, true);
    let mut offset = 0;
    for (lines_above, line) in (0..).zip(head.split(|&byte| byte == b'\n')) {
        let comment = line.trim_ascii_start().starts_with(b"#");
        let mut numbers = false;
        for separator in SEPARATORS {
            let cells = || line.split(|&byte| byte == separator).map(trim);
            let named = NAMES[..REQUIRED].iter().filter(|name| cells().any(|cell| is(cell, name)));
            // A header may be a comment, as NumPy writes it, but a plain one wins.
            let score = (named.count(), !comment);
            if score > best_score {
                (best, best_score) = (Some(Start { offset, lines_above, separator }), score);
            }
            numbers |= cells().filter(|cell| number::whole(cell).is_ok()).count() >= REQUIRED;
        }
        if best_score == (REQUIRED, true) || numbers && !comment {
            break;
        }
        offset += line.len() + 1;
    }
    best.ok_or_else(|| {
        let message = "no header names the columns `cycle`, `source`, `destination` and `bytes`";
        Error::new(message).in_file(path).remedy(EXAMPLE)
    })
}

/// The place of each of [`NAMES`] among the header's cells.
pub fn columns(header: &csv::ByteRecord) -> Result<[Option<usize>; NAMES.len()]> {
    let mut columns = [None; NAMES.len()];
    let mut others = Vec::new();
    for (place, cell) in header.iter().map(trim).enumerate() {
        let Some(column) = NAMES.iter().position(|name| is(cell, name)) else {
            others.push(super::shown(cell));
            continue;
        };
        if columns[column].replace(place).is_some() {
            return Err(Error::new(format!(
                "the header names the column `{}` twice",
                NAMES[column]
            ))
            .remedy("remove or rename one of them"));
        }
    }
    match columns[..REQUIRED].iter().position(Option::is_none) {
        Some(column) => Err(missing(NAMES[column], &others)),
        None => Ok(columns),
    }
}

fn missing(name: &str, others: &[String]) -> Error {
    let likeness = |other: &String| strsim::jaro_winkler(&other.to_lowercase(), name);
    let nearest = others.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let remedy = match nearest.filter(|other| likeness(other) > 0.65) {
        Some(other) => format!("it has `{other}`: did you mean `{name}`?"),
        None => EXAMPLE.into(),
    };
    Error::new(format!("the header has no column `{name}`")).remedy(remedy)
}

/// A cell without its spaces, or the quotes that a space in front of them has left in place.
pub fn trim(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inside @ .., b'"'] => inside.trim_ascii(),
        cell => cell,
    }
}

/// Whether a header's cell is this name, in any case and whatever a comment or a second file's
/// byte-order mark puts in front.
pub fn is(cell: &[u8], name: &str) -> bool {
    let text = String::from_utf8_lossy(cell);
    text.trim_start_matches(['#', '\u{feff}']).trim().eq_ignore_ascii_case(name)
}
