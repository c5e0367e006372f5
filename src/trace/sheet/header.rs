//! Finds the header among a file's first lines, and with it the separator and the columns.

use super::{number, shown};
use crate::base::error::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The columns that mean something in one kind of file.
pub struct Schema {
    pub names: &'static [&'static str],
    /// This many of the first names must be there.
    pub required: usize,
    /// Optional columns that change the traffic, each with other words that people have for it.
    pub synonyms: &'static [(&'static str, &'static str)],
}

/// Where the header is.
#[derive(Clone, Copy)]
pub struct Start {
    pub offset: usize,
    pub lines_above: u64,
    pub separator: u8,
}

impl Schema {
    /// The line of `head` above the first row of numbers that names the most required columns,
    /// and how many it names.
    pub fn find(&self, head: &[u8]) -> Option<(Start, usize)> {
        let mut best = None;
        let mut best_score = (0, true);
        let mut offset = 0;
        for (lines_above, line) in (0..).zip(head.split(|&byte| byte == b'\n')) {
            let comment = line.trim_ascii_start().starts_with(b"#");
            let mut numbers = false;
            for separator in SEPARATORS {
                let cells = || line.split(|&byte| byte == separator).map(trim);
                let named = self.needed().iter().filter(|name| cells().any(|cell| is(cell, name)));
                // A header may be a comment, as NumPy writes it, but a plain one wins.
                let score = (named.count(), !comment);
                if score > best_score {
                    (best, best_score) = (Some(Start { offset, lines_above, separator }), score);
                }
                numbers |=
                    cells().filter(|cell| number::whole(cell).is_ok()).count() >= self.required;
            }
            if best_score == (self.required, true) || numbers && !comment {
                break;
            }
            offset += line.len() + 1;
        }
        best.map(|start| (start, best_score.0))
    }

    /// The place of each name among the header's cells.
    pub fn columns(&self, header: &csv::ByteRecord) -> Result<Vec<Option<usize>>> {
        let mut columns = vec![None; self.names.len()];
        let mut others = Vec::new();
        for (place, cell) in header.iter().map(trim).enumerate() {
            let Some(column) = self.names.iter().position(|name| is(cell, name)) else {
                others.push(shown(cell));
                continue;
            };
            if columns[column].replace(place).is_some() {
                let message = format!("the header names the column `{}` twice", self.names[column]);
                return Err(Error::new(message).remedy("remove or rename one of them"));
            }
        }
        match columns[..self.required].iter().position(Option::is_none) {
            Some(column) => Err(self.missing(self.names[column], &others)),
            None => others.iter().try_for_each(|it| self.refuse_look_alike(it)).map(|()| columns),
        }
    }

    /// A required column that is misnamed is missed, but an optional one would just be dropped.
    fn refuse_look_alike(&self, other: &str) -> Result<()> {
        // Shorter synonyms are one letter away from too many unrelated words.
        const MISSPELT_FROM: usize = 7;
        let lower = other.to_lowercase();
        let words: Vec<_> = lower.split(|c: char| !c.is_alphabetic()).collect();
        let joined = words.concat();
        let holds = |word: &str| joined == word || words.contains(&word);
        let misspells = |word: &str| strsim::osa_distance(&joined, word) < 2;
        let is_like = |word: &str| holds(word) || word.len() >= MISSPELT_FROM && misspells(word);
        let resembles = |name: &str| holds(name) || joined.starts_with(name) || misspells(name);
        let meant = self.synonyms.iter().find(|it| resembles(it.0) || it.1.split(' ').any(is_like));
        let Some((name, _)) = meant else { return Ok(()) };
        Err(Error::new(format!("the column `{other}` would be ignored, and may mean `{name}`"))
            .remedy(format!("name it `{name}`, or something unlike that if it is to be ignored")))
    }

    /// The error for a file in which [`find`](Self::find) finds nothing.
    pub fn no_header(&self) -> Error {
        Error::new(format!("no header names the columns `{}`", self.needed().join("`, `")))
            .remedy(self.example())
    }

    /// The shortest header.
    pub fn header(&self) -> String {
        self.needed().join(",")
    }

    fn needed(&self) -> &[&str] {
        &self.names[..self.required]
    }

    fn example(&self) -> String {
        let header = self.header();
        format!("start with the header `{header}`, separated by commas, semicolons or tabs")
    }

    fn missing(&self, name: &str, others: &[String]) -> Error {
        let likeness = |other: &String| strsim::jaro_winkler(&other.to_lowercase(), name);
        let nearest = others.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let remedy = match nearest.filter(|other| likeness(other) > 0.65) {
            Some(other) => format!("it has `{other}`: did you mean `{name}`?"),
            None => self.example(),
        };
        Error::new(format!("the header has no column `{name}`")).remedy(remedy)
    }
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
