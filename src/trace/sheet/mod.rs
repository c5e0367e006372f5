//! A CSV with named columns, as people and spreadsheets save it.

pub mod header;
mod lines;
pub mod number;
pub mod rows;
pub mod totals;

use super::input::Input;
use super::label::Label;
use super::reading::Endpoints;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::traffic::message::Message;
use header::{Schema, trim};
pub use lines::LineFeeds;
use number::Flaw;
use rows::Rows;

/// How a sheet spells the destination of a multicast to every other terminal.
pub const EVERYONE: &str = "all";

/// A place among a schema's names.
pub type Column = usize;

/// One reading, row by row.
pub struct Sheet {
    pub rows: Rows,
    schema: &'static Schema,
    columns: Vec<Option<usize>>,
    width: usize,
}

impl Sheet {
    pub fn open(input: &Input, schema: &'static Schema) -> Result<Self> {
        let found = schema.find(&rows::head(input)?);
        let (start, _) = found.ok_or_else(|| schema.no_header().in_file(&input.path))?;
        let mut rows = Rows::open(input, start)?;
        rows.advance()?;
        let columns = schema.columns(&rows.row).map_err(|error| rows.locate(error))?;
        Ok(Self { width: rows.row.len(), rows, schema, columns })
    }

    /// What `read` makes of the next row that is not blank, a comment or the header again. That
    /// row is then the current one.
    pub fn next<T>(&mut self, read: impl Fn(&Self) -> Result<T>) -> Result<Option<T>> {
        while self.rows.advance()? {
            if let Some(item) = self.interpret(&read).map_err(|error| self.rows.locate(error))? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    fn interpret<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Option<T>> {
        let item = || self.refuse_surplus().and_then(|()| read(self));
        if let Some(first) = self.rows.comment()? {
            if first.starts_with(b"# ") || item().is_err() {
                return Ok(None);
            }
            let message = format!("`{}` may start a comment or a message", shown(first));
            return Err(Error::new(message)
                .remedy("put a space after the `#` for a comment, or remove it for a message"));
        }
        if self.rows.is_blank() {
            return Ok(None);
        }
        match item() {
            Err(_) if self.schema.columns(&self.rows.row).as_ref() == Ok(&self.columns) => Ok(None),
            item => item.map(Some),
        }
    }

    fn refuse_surplus(&self) -> Result<()> {
        let (row, width) = (&self.rows.row, self.width);
        if row.iter().skip(width).all(|cell| trim(cell).is_empty()) {
            return Ok(());
        }
        Err(Error::new(format!("the row has {} cells, but the header has {width}", row.len()))
            .remedy("write numbers without separators, and lists with spaces"))
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns[column].is_some()
    }

    /// A cell of the current row, empty if the row or the file lacks it.
    pub fn cell(&self, column: Column) -> &[u8] {
        self.columns[column].and_then(|place| self.rows.row.get(place)).map_or(&[], trim)
    }

    /// An endpoint's number, or a name that is no failed formula.
    pub fn station(&self, column: Column) -> Result<Label> {
        let cell = self.cell(column);
        match number::whole(cell) {
            Err(Flaw::NotANumber) if cell[0] != b'#' => {
                Ok(Label::of(&String::from_utf8_lossy(cell)))
            }
            _ => self.at_most(column, u64::MAX - 1).map(Label::Number),
        }
    }

    /// What an endpoint adds to its column's sum.
    pub fn addend(&self, column: Column, terminal: TerminalId, endpoints: &Endpoints) -> f64 {
        let written = || number::whole(self.cell(column)).unwrap_or(0) as f64;
        if endpoints.is_mapped() { written() } else { terminal.into() }
    }

    pub fn terminal(&self, column: Column, endpoints: &Endpoints) -> Result<TerminalId> {
        if let Some(map) = &endpoints.map {
            return map.terminal(&self.station(column)?);
        }
        endpoints.by_number(self.whole(column)?).ok_or_else(|| {
            self.bad_cell(column, "is a terminal that does not exist").remedy(endpoints.remedy())
        })
    }

    /// A terminal, or everyone.
    pub fn destination(&self, column: Column, endpoints: &Endpoints) -> Result<TerminalId> {
        if self.cell(column).eq_ignore_ascii_case(EVERYONE.as_bytes()) {
            return Ok(Message::EVERYONE);
        }
        self.terminal(column, endpoints)
    }

    pub fn at_most(&self, column: Column, limit: u64) -> Result<u64> {
        match self.whole(column)? {
            value if value <= limit => Ok(value),
            _ => Err(self.bad_cell(column, "is too large").remedy(format!("the limit is {limit}"))),
        }
    }

    fn whole(&self, column: Column) -> Result<u64> {
        number::whole(self.cell(column)).map_err(|flaw| self.flawed(column, flaw.explain()))
    }

    pub fn real(&self, column: Column) -> Result<f64> {
        number::real(self.cell(column), self.rows.separator())
            .map_err(|flaw| self.flawed(column, flaw.explain_real()))
    }

    fn flawed(&self, column: Column, (complaint, remedy): (&str, &str)) -> Error {
        self.bad_cell(column, complaint).remedy(remedy)
    }

    pub fn bad_cell(&self, column: Column, complaint: &str) -> Error {
        let name = self.schema.names[column];
        Error::new(match self.cell(column) {
            [] => format!("column `{name}` {complaint}"),
            cell => format!("`{}` in column `{name}` {complaint}", shown(cell)),
        })
    }
}

/// A user's text as an error quotes it: short, and without control characters.
pub fn shown(cell: &[u8]) -> String {
    const LONGEST: usize = 80;
    let text = String::from_utf8_lossy(&cell[..cell.len().min(LONGEST)]);
    text.replace(char::is_control, " ") + if cell.len() > LONGEST { "..." } else { "" }
}
