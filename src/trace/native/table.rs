//! One reading of a CSV, row by row, with every cell checked.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use super::header::{self, Column, NAMES, trim};
use super::lines::{LineFeeds, Rationed};
use super::{number, shown};
use crate::base::error::{Error, Result};
use crate::base::{LAST_CYCLE, MAX_MESSAGE_BYTES, TerminalId};
use crate::trace::feed::{Entry, Position};
use crate::trace::input::{Bytes, cannot_read, peek};

const MAX_ROW_BYTES: usize = 1 << 20;
/// What a spreadsheet shows for a failed formula, which must not pass for a comment.
const FAILED_FORMULAS: [&[u8]; 7] =
    [b"#N/A", b"#REF!", b"#VALUE!", b"#DIV/0!", b"#NAME?", b"#NUM!", b"#NULL!"];

pub struct Table {
    path: PathBuf,
    terminals: u32,
    csv: csv::Reader<Rationed>,
    lines_above: u64,
    columns: [Option<usize>; NAMES.len()],
    width: usize,
    row: ByteRecord,
    position: Position,
    /// The sum of each required column so far.
    sums: [u64; 4],
}

impl Table {
    pub fn open(bytes: Bytes, path: &Path, terminals: u32) -> Result<Self> {
        let failed = |cause| cannot_read(cause).in_file(path);
        let (head, mut text) =
            peek(Box::new(LineFeeds::new(bytes)), MAX_ROW_BYTES).map_err(failed)?;
        let start = header::find(&head, path)?;
        io::copy(&mut text.by_ref().take(start.offset as u64), &mut io::sink()).map_err(failed)?;
        let csv = csv::ReaderBuilder::new()
            .delimiter(start.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(Rationed { bytes: text, ration: 0, ran_out: false });
        let mut table = Self {
            path: path.into(),
            terminals,
            csv,
            lines_above: start.lines_above,
            columns: Default::default(),
            width: 0,
            row: ByteRecord::new(),
            position: 0,
            sums: [0; 4],
        };
        table.read_row()?;
        table.columns = header::columns(&table.row).map_err(|error| table.locate(error))?;
        table.width = table.row.len();
        Ok(table)
    }

    /// The next message. Its row is then the current one.
    pub fn next_entry(&mut self) -> Result<Option<Entry>> {
        while self.read_row()? {
            if let Some(entry) = self.interpret().map_err(|error| self.locate(error))? {
                self.refuse_totals(entry)?;
                self.position += 1;
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns[column as usize].is_some()
    }

    /// A cell of the current row, empty if the row or the file lacks it.
    pub fn cell(&self, column: Column) -> &[u8] {
        self.columns[column as usize].and_then(|place| self.row.get(place)).map_or(&[], trim)
    }

    /// The line on which the current row starts.
    pub fn line(&self) -> u64 {
        let inside = self.row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.lines_above + self.csv.position().line() - inside - 1
    }

    /// Places an error in the current row.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(&self.path, self.line())
    }

    fn read_row(&mut self) -> Result<bool> {
        self.csv.get_mut().ration = MAX_ROW_BYTES;
        let found = self.csv.read_byte_record(&mut self.row).map_err(|error| {
            let cause = match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            };
            cannot_read(cause).at_line(&self.path, self.lines_above + self.csv.position().line())
        })?;
        let text = self.csv.get_ref();
        let message = match (text.ran_out, text.ration) {
            (true, 0) => format!("the row is longer than the limit of {MAX_ROW_BYTES} bytes"),
            // Every line ends in LF, so only an open quote makes a row meet the end of the file.
            (true, _) if found => "a quote is never closed".into(),
            _ => return Ok(found),
        };
        Err(Error::new(message)
            .at_line(&self.path, self.line() + 1)
            .remedy("close every quote, and give each message a line of its own"))
    }

    /// The current row's message, or `None` if it is blank, a comment or the header again.
    fn interpret(&self) -> Result<Option<Entry>> {
        let first = self.row.get(0).map_or(&[][..], trim);
        if first.starts_with(b"#") && !FAILED_FORMULAS.contains(&first) {
            return self.check_comment(first).map(|()| None);
        }
        if self.row.iter().all(|cell| trim(cell).is_empty()) {
            return Ok(None);
        }
        match self.entry() {
            Err(_) if header::columns(&self.row) == Ok(self.columns) => Ok(None),
            entry => entry.map(Some),
        }
    }

    /// Refuses a comment that may hide a message.
    fn check_comment(&self, first: &[u8]) -> Result<()> {
        if self.row.as_slice().contains(&b'\n') {
            return Err(Error::new("a quote in this comment takes in the lines below it")
                .remedy("remove the quote"));
        }
        if !first.starts_with(b"# ") && self.entry().is_ok() {
            let message = format!("`{}` may start a comment or a message", shown(first));
            return Err(Error::new(message)
                .remedy("put a space after the `#` for a comment, or remove it for a message"));
        }
        Ok(())
    }

    /// A spreadsheet's row of totals can pass for a message: it has the label and all four sums.
    fn refuse_totals(&mut self, entry: Entry) -> Result<()> {
        let values =
            [entry.cycle, entry.source.into(), entry.destination.into(), entry.bytes.into()];
        let label = |cell| ["total", "sum"].iter().any(|label| header::is(cell, label));
        if self.position > 1 && values == self.sums && self.row.iter().any(label) {
            let error = Error::new("this looks like a row of totals, not a message");
            return Err(self.locate(error.remedy("delete the row, or give it another name")));
        }
        self.sums = std::array::from_fn(|column| self.sums[column].saturating_add(values[column]));
        Ok(())
    }

    fn entry(&self) -> Result<Entry> {
        let mut surplus = self.row.iter().skip(self.width).map(trim);
        if surplus.any(|cell| !cell.is_empty()) {
            let (cells, width) = (self.row.len(), self.width);
            return Err(Error::new(format!(
                "the row has {cells} cells, but the header has {width}"
            ))
            .remedy("write numbers without separators, and put spaces between ids in `after`"));
        }
        Ok(Entry {
            cycle: self.at_most(Column::Cycle, LAST_CYCLE)?,
            position: self.position,
            source: self.terminal(Column::Source)?,
            destination: self.terminal(Column::Destination)?,
            bytes: self.at_most(Column::Bytes, MAX_MESSAGE_BYTES)? as u32,
        })
    }

    fn terminal(&self, column: Column) -> Result<TerminalId> {
        let terminal = TerminalId::try_from(self.number(column)?).ok();
        terminal.filter(|&terminal| terminal < self.terminals).ok_or_else(|| {
            let last = self.terminals.saturating_sub(1);
            self.bad_cell(column, "is a terminal that does not exist")
                .remedy(format!("the netlist has terminals 0 to {last}"))
        })
    }

    fn at_most(&self, column: Column, limit: u64) -> Result<u64> {
        match self.number(column)? {
            value if value <= limit => Ok(value),
            _ => Err(self.bad_cell(column, "is too large").remedy(format!("the limit is {limit}"))),
        }
    }

    fn number(&self, column: Column) -> Result<u64> {
        number::whole(self.cell(column)).map_err(|flaw| {
            let (complaint, remedy) = flaw.explain();
            self.bad_cell(column, complaint).remedy(remedy)
        })
    }

    fn bad_cell(&self, column: Column, complaint: &str) -> Error {
        let name = NAMES[column as usize];
        Error::new(match self.cell(column) {
            [] => format!("column `{name}` {complaint}"),
            cell => format!("`{}` in column `{name}` {complaint}", shown(cell)),
        })
    }
}
