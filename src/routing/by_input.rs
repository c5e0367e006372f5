//! A table in which some entries depend on where a packet comes from.

use std::ops::Range;

use super::{Position, Route, Routing, Table};
use crate::base::packet::Header;
use crate::base::{Port, TerminalId};

#[derive(Debug)]
pub struct ByInput {
    /// For the packets that meet no case.
    pub table: Table,
    pub cases: Vec<Case>,
    /// By switch and destination: its cases, of which the first that fits holds. Empty if there
    /// are none at all.
    pub entries: Vec<Vec<Range<u32>>>,
}

#[derive(Debug)]
pub struct Case {
    pub inputs: Vec<Port>,
    /// A bit for each VC in which the packet may have arrived.
    pub channels: u64,
    pub route: Route,
}

impl ByInput {
    /// The number of the case that a packet meets.
    pub fn case(&self, at: Position, destination: TerminalId) -> Option<usize> {
        let cases = self.entries.get(at.switch as usize)?[destination as usize].clone();
        let fits =
            |case: &Case| case.channels >> at.channel & 1 == 1 && case.inputs.contains(&at.input);
        cases.map(|it| it as usize).find(|&it| fits(&self.cases[it]))
    }
}

impl Routing for ByInput {
    fn route(&self, at: Position, header: &Header) -> Route {
        match self.case(at, header.destination) {
            Some(case) => self.cases[case].route,
            None => self.table.route(at, header),
        }
    }
}
