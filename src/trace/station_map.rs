//! `--station-map`: the terminal of each of a trace's endpoints.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::input::Input;
use super::label::Label;
use super::reading::Endpoints;
use super::sheet::header::Schema;
use super::sheet::{Column, Sheet};
use crate::base::TerminalId;
use crate::base::error::{Error, Result};

const SCHEMA: Schema = Schema { names: &["station", "terminal"], required: 2, synonyms: &[] };
const STATION: Column = 0;
const TERMINAL: Column = 1;
const OTHERS: &[u8] = b"*";
const MAX_ROWS: usize = 1 << 22;

/// Reads a cell as a station of one format.
pub type Spelling = fn(&Sheet, Column) -> Result<Label>;

#[derive(Debug)]
pub struct StationMap {
    path: PathBuf,
    /// `None` is all the other stations.
    terminals: HashMap<Option<Label>, TerminalId>,
}

impl StationMap {
    pub fn read(path: &Path, spelling: Spelling, network: &Endpoints) -> Result<Self> {
        let mut sheet = Sheet::open(&Input::open(path)?, &SCHEMA)?;
        let mut terminals = HashMap::new();
        let entry = |row: &Sheet| {
            let station = (row.cell(STATION) != OTHERS).then(|| spelling(row, STATION));
            Ok((station.transpose()?, row.terminal(TERMINAL, network)?))
        };
        while let Some((station, terminal)) = sheet.next(entry)? {
            if let Some(other) = terminals.insert(station, terminal).filter(|&it| it != terminal) {
                let error = sheet.bad_cell(STATION, &format!("already has terminal {other}"));
                return Err(sheet.rows.locate(error));
            }
            if terminals.len() > MAX_ROWS {
                return Err(Error::new(format!("there are more than {MAX_ROWS} stations"))
                    .in_file(path)
                    .remedy("give the rest one row with the station `*`"));
            }
        }
        Ok(Self { path: path.into(), terminals })
    }

    pub fn stations(&self) -> impl Iterator<Item = &Label> {
        self.terminals.keys().flatten()
    }

    pub fn listed(&self, station: &Label) -> Option<TerminalId> {
        self.terminals.get(&Some(station.clone())).copied()
    }

    pub fn terminal(&self, station: &Label) -> Result<TerminalId> {
        self.listed(station).or_else(|| self.terminals.get(&None).copied()).ok_or_else(|| {
            Error::new(format!("the station {station} is not in {}", self.path.display()))
                .remedy("add it, or a row with the station `*` for all the others")
        })
    }
}
