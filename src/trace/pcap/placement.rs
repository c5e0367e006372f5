//! Gives each station a terminal: in order of appearance, or by the user's map.

use std::collections::HashMap;

use serde::Serialize;

use super::link::Ends;
use super::station::Station;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::trace::label::Label;
use crate::trace::reading::Endpoints;
use crate::trace::sheet::{Column, Sheet};
use crate::traffic::message::Message;

const MAX_STATIONS: usize = 1 << 20;

/// A station and its terminal.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Placed {
    pub station: Station,
    pub terminal: TerminalId,
}

pub struct Placement {
    endpoints: Endpoints,
    /// In order of appearance.
    placed: Vec<Placed>,
    terminals: HashMap<Station, TerminalId>,
}

impl Placement {
    pub fn new(endpoints: Endpoints) -> Self {
        Self { endpoints, placed: Vec::new(), terminals: HashMap::new() }
    }

    /// Whether there is a map that names IP addresses and no link address.
    pub fn maps_only_ip(&self) -> bool {
        let labels = || self.endpoints.map.iter().flat_map(|map| map.stations());
        let named = || labels().filter_map(|it| Station::parse(&it.to_string()));
        named().any(|it| matches!(it, Station::Ip(_)))
            && !named().any(|it| matches!(it, Station::Link(_)))
    }

    /// A group is every other terminal, unless the map names it.
    pub fn terminals(&mut self, ends: Ends) -> Result<[TerminalId; 2]> {
        let Ends { source, destination, multicast, .. } = ends;
        let source = self.terminal(source)?;
        let is_named =
            || self.endpoints.map.iter().any(|it| it.listed(&label(destination)).is_some());
        if multicast && !(destination.is_group() && is_named()) {
            return Ok([source, Message::EVERYONE]);
        }
        Ok([source, self.terminal(destination)?])
    }

    fn terminal(&mut self, station: Station) -> Result<TerminalId> {
        if let Some(&terminal) = self.terminals.get(&station) {
            return Ok(terminal);
        }
        if self.placed.len() == MAX_STATIONS {
            return Err(Error::new(format!("there are more than {MAX_STATIONS} stations"))
                .remedy("filter the capture, or try the other kind of `--stations`"));
        }
        let terminal = match &self.endpoints.map {
            Some(map) => map.terminal(&label(station))?,
            None => self.placed.len() as TerminalId % self.endpoints.terminals,
        };
        self.placed.push(Placed { station, terminal });
        self.terminals.insert(station, terminal);
        Ok(terminal)
    }

    /// Too many stations are refused only here, so that the error can count them.
    pub fn finish(self) -> Result<Vec<Placed>> {
        let (stations, terminals) = (self.placed.len(), self.endpoints.terminals);
        if self.endpoints.hold(stations as u64) {
            return Ok(self.placed);
        }
        Err(Error::new(format!(
            "the capture has {stations} stations, but the netlist has {terminals} terminals"
        ))
        .remedy("add terminals, or let stations share them by `--fold` or `--station-map`"))
    }
}

fn label(station: Station) -> Label {
    Label::Name(station.to_string())
}

/// A map's station, in one spelling of the several that an address has.
pub fn address(row: &Sheet, column: Column) -> Result<Label> {
    Station::parse(String::from_utf8_lossy(row.cell(column)).trim()).map(label).ok_or_else(|| {
        row.bad_cell(column, "is not an address")
            .remedy("write one like 02:00:5e:10:00:01, 192.0.2.1 or 2001:db8::1, or `*`")
    })
}
