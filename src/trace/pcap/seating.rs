//! Gives each station a terminal: in order of appearance, or by the user's map.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::link::Ends;
use super::station::Station;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::trace::input::Input;
use crate::trace::reading::Endpoints;
use crate::trace::sheet::header::Schema;
use crate::trace::sheet::{Column, Sheet};
use crate::traffic::message::Message;

const MAX_STATIONS: usize = 1 << 20;
const SCHEMA: Schema = Schema { names: &["station", "terminal"], required: 2, synonyms: &[] };
const STATION: Column = 0;
const TERMINAL: Column = 1;

/// A station and its terminal.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Seat {
    pub station: Station,
    pub terminal: TerminalId,
}

pub struct Seating {
    endpoints: Endpoints,
    map: Option<Map>,
    /// In order of appearance.
    seats: Vec<Seat>,
    terminals: HashMap<Station, TerminalId>,
}

impl Seating {
    pub fn new(endpoints: Endpoints, map: Option<&Path>) -> Result<Self> {
        let map = map.map(|path| Map::read(path, endpoints)).transpose()?;
        Ok(Self { endpoints, map, seats: Vec::new(), terminals: HashMap::new() })
    }

    /// Whether there is a map that names IP addresses and no link address.
    pub fn maps_only_ip(&self) -> bool {
        let named = || self.map.iter().flat_map(|map| map.terminals.keys().flatten());
        named().any(|it| matches!(it, Station::Ip(_)))
            && !named().any(|it| matches!(it, Station::Link(_)))
    }

    /// A group is every other terminal, unless the map names it.
    pub fn terminals(&mut self, ends: Ends) -> Result<[TerminalId; 2]> {
        let Ends { source, destination, multicast, .. } = ends;
        let source = self.terminal(source)?;
        let is_named = |map: &Map| map.terminals.contains_key(&Some(destination));
        if multicast && !(destination.is_group() && self.map.as_ref().is_some_and(is_named)) {
            return Ok([source, Message::EVERYONE]);
        }
        Ok([source, self.terminal(destination)?])
    }

    fn terminal(&mut self, station: Station) -> Result<TerminalId> {
        if let Some(&terminal) = self.terminals.get(&station) {
            return Ok(terminal);
        }
        if self.seats.len() == MAX_STATIONS {
            return Err(Error::new(format!("there are more than {MAX_STATIONS} stations"))
                .remedy("filter the capture, or try the other kind of `--stations`"));
        }
        let terminal = match &self.map {
            Some(map) => map.terminal(station)?,
            None => self.seats.len() as TerminalId % self.endpoints.terminals,
        };
        self.seats.push(Seat { station, terminal });
        self.terminals.insert(station, terminal);
        Ok(terminal)
    }

    /// Too many stations are refused only here, so that the error can count them.
    pub fn finish(self) -> Result<Vec<Seat>> {
        let (stations, terminals) = (self.seats.len(), self.endpoints.terminals);
        if self.map.is_some() || self.endpoints.hold(stations as u64) {
            return Ok(self.seats);
        }
        Err(Error::new(format!(
            "the capture has {stations} stations, but the netlist has {terminals} terminals"
        ))
        .remedy("add terminals, or let stations share them by `--fold` or `--station-map`"))
    }
}

struct Map {
    path: PathBuf,
    /// `None` is all the other stations.
    terminals: HashMap<Option<Station>, TerminalId>,
}

impl Map {
    fn read(path: &Path, endpoints: Endpoints) -> Result<Self> {
        let mut sheet = Sheet::open(&Input::open(path)?, &SCHEMA)?;
        let mut terminals = HashMap::new();
        let seat = |row: &Sheet| Ok((station_in(row)?, row.terminal(TERMINAL, endpoints)?));
        while let Some((station, terminal)) = sheet.next(seat)? {
            if let Some(other) = terminals.insert(station, terminal).filter(|&it| it != terminal) {
                let error = sheet.bad_cell(STATION, &format!("already has terminal {other}"));
                return Err(sheet.rows.locate(error));
            }
        }
        Ok(Self { path: path.into(), terminals })
    }

    fn terminal(&self, station: Station) -> Result<TerminalId> {
        let terminal = self.terminals.get(&Some(station)).or_else(|| self.terminals.get(&None));
        terminal.copied().ok_or_else(|| {
            Error::new(format!("the station {station} is not in {}", self.path.display()))
                .remedy("add it, or a row with the station `*` for all the others")
        })
    }
}

fn station_in(row: &Sheet) -> Result<Option<Station>> {
    match String::from_utf8_lossy(row.cell(STATION)).trim() {
        "*" => Ok(None),
        text => Station::parse(text).map(Some).ok_or_else(|| {
            row.bad_cell(STATION, "is not an address")
                .remedy("write one like 02:00:5e:10:00:01, 192.0.2.1 or 2001:db8::1, or `*`")
        }),
    }
}
