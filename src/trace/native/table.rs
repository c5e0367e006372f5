//! One reading of a native trace, row by row, with every cell checked.

use crate::base::error::Result;
use crate::base::{LAST_CYCLE, MAX_TRANSFER_BYTES};
use crate::trace::feed::{Entry, Position};
use crate::trace::input::Input;
use crate::trace::reading::Endpoints;
use crate::trace::sheet::header::Schema;
use crate::trace::sheet::totals::Totals;
use crate::trace::sheet::{Column, Sheet};
use crate::traffic::message::Message;

pub const SCHEMA: Schema = Schema {
    names: &["cycle", "source", "destination", "bytes", "id", "after"],
    required: 4,
    synonyms: &[("after", OTHER_WORDS_FOR_AFTER)],
};
const OTHER_WORDS_FOR_AFTER: &str = "dep deps depend depends dependson dependency dependencies \
    waitfor waitsfor waiton waitson pred preds predecessor parent parents prereq prerequisite \
    requires follows blockedby";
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
    totals: Totals,
}

impl Table {
    pub fn open(input: &Input, endpoints: Endpoints) -> Result<Self> {
        let sheet = Sheet::open(input, &SCHEMA)?;
        Ok(Self { sheet, endpoints, position: 0, totals: Totals::default() })
    }

    /// The next message. Its row is then the sheet's current one.
    pub fn next_entry(&mut self) -> Result<Option<Entry>> {
        let entry = self.sheet.next(|row| {
            Ok(Entry {
                cycle: row.at_most(CYCLE, LAST_CYCLE)?,
                position: self.position,
                source: row.terminal(SOURCE, &self.endpoints)?,
                destination: group(row.cell(DESTINATION))
                    .map_or_else(|| row.destination(DESTINATION, &self.endpoints), Ok)?,
                bytes: row.at_most(BYTES, MAX_TRANSFER_BYTES)?,
            })
        })?;
        match entry {
            Some(Entry { cycle, source, destination, bytes, .. }) => {
                let end = |column, terminal| self.sheet.addend(column, terminal, &self.endpoints);
                let values = [
                    cycle as f64,
                    end(SOURCE, source),
                    end(DESTINATION, destination),
                    bytes as f64,
                ];
                self.totals.add(values, &self.sheet);
                self.position += 1;
            }
            None => self.totals.finish()?,
        }
        Ok(entry)
    }
}
