//! One reading of a native trace, row by row, with every cell checked.

use crate::base::error::{Error, Result};
use crate::base::{LAST_CYCLE, MAX_MESSAGE_BYTES};
use crate::trace::feed::{Entry, Position};
use crate::trace::input::Input;
use crate::trace::reading::Endpoints;
use crate::trace::sheet::header::{self, Schema};
use crate::trace::sheet::{Column, Sheet};
use crate::traffic::message::Message;

pub const SCHEMA: Schema =
    Schema { names: &["cycle", "source", "destination", "bytes", "id", "after"], required: 4 };
const CYCLE: Column = 0;
const SOURCE: Column = 1;
const DESTINATION: Column = 2;
const BYTES: Column = 3;
pub const ID: Column = 4;
pub const AFTER: Column = 5;

/// With a number after it, one of the netlist's multicast groups.
pub const GROUP: &str = "group";

fn group(cell: &[u8]) -> Option<u32> {
    let (_, index) = (cell.split_at_checked(GROUP.len()))
        .filter(|(word, _)| word.eq_ignore_ascii_case(GROUP.as_bytes()))?;
    str::from_utf8(index).ok()?.trim().parse().ok().map(Message::group)
}

pub struct Table {
    pub sheet: Sheet,
    endpoints: Endpoints,
    position: Position,
    /// The sum of each required column so far.
    sums: [u64; 4],
}

impl Table {
    pub fn open(input: &Input, endpoints: Endpoints) -> Result<Self> {
        Ok(Self { sheet: Sheet::open(input, &SCHEMA)?, endpoints, position: 0, sums: [0; 4] })
    }

    /// The next message. Its row is then the sheet's current one.
    pub fn next_entry(&mut self) -> Result<Option<Entry>> {
        let entry = self.sheet.next(|row| {
            Ok(Entry {
                cycle: row.at_most(CYCLE, LAST_CYCLE)?,
                position: self.position,
                source: row.terminal(SOURCE, self.endpoints)?,
                destination: group(row.cell(DESTINATION))
                    .map_or_else(|| row.destination(DESTINATION, self.endpoints), Ok)?,
                bytes: row.at_most(BYTES, MAX_MESSAGE_BYTES)? as u32,
            })
        })?;
        if let Some(entry) = entry {
            self.refuse_totals(entry)?;
            self.position += 1;
        }
        Ok(entry)
    }

    /// A spreadsheet's row of totals can pass for a message: it has the label and all four sums.
    fn refuse_totals(&mut self, entry: Entry) -> Result<()> {
        let values =
            [entry.cycle, entry.source.into(), entry.destination.into(), entry.bytes.into()];
        let label = |cell| ["total", "sum"].iter().any(|label| header::is(cell, label));
        let rows = &self.sheet.rows;
        if self.position > 1 && values == self.sums && rows.row.iter().any(label) {
            let error = Error::new("this looks like a row of totals, not a message");
            return Err(rows.locate(error.remedy("delete the row, or give it another name")));
        }
        self.sums = std::array::from_fn(|column| self.sums[column].saturating_add(values[column]));
        Ok(())
    }
}
