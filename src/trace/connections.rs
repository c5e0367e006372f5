//! A connection assignment: a CSV that needs only the columns `source` and `destination`.

use std::path::Path;

use super::input::Input;
use super::sheet::Sheet;
use super::sheet::header::Schema;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::routing::settings::Connection;

const SCHEMA: Schema = Schema { names: &["source", "destination"], required: 2, synonyms: &[] };

pub fn read_connections(path: &Path, terminals: u32, most: usize) -> Result<Vec<Connection>> {
    let mut sheet = Sheet::open(&Input::open(path)?, &SCHEMA)?;
    let last = u64::from(terminals - 1);
    let terminal = |row: &Sheet, column| row.at_most(column, last).map(|it| it as TerminalId);
    let mut connections = Vec::new();
    while let Some(connection) = sheet.next(|row| Ok((terminal(row, 0)?, terminal(row, 1)?)))? {
        if connections.len() == most {
            let error = Error::new(format!("there are more connections than the limit of {most}"));
            return Err(sheet.rows.locate(error.remedy("split the file")));
        }
        connections.push(connection);
    }
    if connections.is_empty() {
        let error = Error::new("the file lists no connections").in_file(path);
        return Err(error.remedy("give a source and a destination on each line below the header"));
    }
    Ok(connections)
}
