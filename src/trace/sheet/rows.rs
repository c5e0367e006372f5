//! The rows of a CSV, with the line on which each starts.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use csv::ByteRecord;

use super::header::{Start, trim};
use super::lines::{LineFeeds, Rationed};
use crate::base::error::{Error, Result};
use crate::base::foreign::{Role, START_BYTES, refuse_binary};
use crate::trace::input::{Input, cannot_read, peek};

const MAX_ROW_BYTES: usize = 1 << 20;
/// What a spreadsheet shows for a failed formula, which must not pass for a comment.
const FAILED_FORMULAS: [&[u8]; 7] =
    [b"#N/A", b"#REF!", b"#VALUE!", b"#DIV/0!", b"#NAME?", b"#NUM!", b"#NULL!"];

/// The start of a text, in which to look for its first row. Every line ends in LF.
pub fn head(input: &Input) -> Result<Vec<u8>> {
    refuse_binary(&input.head(START_BYTES)?, Role::Traffic)
        .map_err(|it| it.in_file(&input.path))?;
    let text = Box::new(LineFeeds::new(input.text()?));
    let (head, _) = peek(text, MAX_ROW_BYTES).map_err(|cause| input.failed(cause))?;
    if head.contains(&0) {
        let message = "this is a binary file of no known format, or UTF-16 with no byte-order mark";
        return Err(Error::new(message)
            .in_file(&input.path)
            .remedy("save a sheet as \"CSV UTF-8\"; docs/traces.md lists the formats"));
    }
    Ok(head)
}

/// The lines of a text that is no CSV.
pub fn lines(input: &Input) -> Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
    let mut text = BufReader::new(LineFeeds::new(input.text()?));
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        match text.by_ref().take(MAX_ROW_BYTES as u64).read_until(b'\n', &mut line) {
            Ok(0) => None,
            Ok(MAX_ROW_BYTES) => Some(Err(io::Error::other(Error::new(too_long())))),
            read => Some(read.map(|_| line)),
        }
    }))
}

fn too_long() -> String {
    format!("the row is longer than the limit of {MAX_ROW_BYTES} bytes")
}

pub struct Rows {
    path: PathBuf,
    csv: csv::Reader<Rationed>,
    start: Start,
    pub row: ByteRecord,
}

impl Rows {
    pub fn open(input: &Input, start: Start) -> Result<Self> {
        let mut text = Box::new(LineFeeds::new(input.text()?));
        io::copy(&mut text.by_ref().take(start.offset as u64), &mut io::sink())
            .map_err(|cause| input.failed(cause))?;
        let mut parser = csv::ReaderBuilder::new();
        parser.delimiter(start.separator).has_headers(false).flexible(true);
        let csv = parser.from_reader(Rationed { bytes: text, ration: 0, ran_out: false });
        Ok(Self { path: input.path.clone(), csv, start, row: ByteRecord::new() })
    }

    /// Moves to the next row, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.csv.get_mut().ration = MAX_ROW_BYTES;
        let found = self.csv.read_byte_record(&mut self.row).map_err(|error| {
            let cause = match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            };
            let line = self.start.lines_above + self.csv.position().line();
            cannot_read(cause).at_line(&self.path, line)
        })?;
        let text = self.csv.get_ref();
        let message = match (text.ran_out, text.ration) {
            (true, 0) => too_long(),
            // Every line ends in LF, so only an open quote makes a row meet the end of the file.
            (true, _) if found => "a quote is never closed".into(),
            _ => return Ok(found),
        };
        Err(Error::new(message)
            .at_line(&self.path, self.line() + 1)
            .remedy("close every quote, and give each row a line of its own"))
    }

    pub fn separator(&self) -> u8 {
        self.start.separator
    }

    pub fn is_blank(&self) -> bool {
        self.row.iter().all(|cell| trim(cell).is_empty())
    }

    /// The row's first cell, if that makes it a comment.
    pub fn comment(&self) -> Result<Option<&[u8]>> {
        let first = self.row.get(0).map_or(&[][..], trim);
        if !first.starts_with(b"#") || FAILED_FORMULAS.contains(&first) {
            return Ok(None);
        }
        if self.row.as_slice().contains(&b'\n') {
            let error = Error::new("a quote in this comment takes in the lines below it");
            return Err(self.locate(error.remedy("remove the quote")));
        }
        Ok(Some(first))
    }

    /// The line on which the current row starts.
    pub fn line(&self) -> u64 {
        let inside = self.row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.start.lines_above + self.csv.position().line() - inside - 1
    }

    /// Places an error in the current row.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(&self.path, self.line())
    }
}
