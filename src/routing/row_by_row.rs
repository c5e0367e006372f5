//! Dimension-order routing on a generalized hypercube.

use super::{Position, Route, RouteLogic, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::{Graph, digits};

/// Corrects each wrong coordinate in one hop, the lowest first or the highest first.
#[derive(Debug)]
pub struct RowByRow {
    dims: Vec<u32>,
    /// The ports of each switch that come before its hops.
    terminal_ports: u32,
    exits: Vec<(SwitchId, Port)>,
    is_backwards: bool,
}

impl RowByRow {
    pub fn new(graph: &Graph, dims: &[u32]) -> Self {
        let terminal_ports = graph.terminals() / graph.switches();
        Self { dims: dims.to_vec(), terminal_ports, exits: graph.exits(), is_backwards: false }
    }

    pub fn backwards(graph: &Graph, dims: &[u32]) -> Self {
        Self { is_backwards: true, ..Self::new(graph, dims) }
    }
}

impl Routing for RowByRow {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: self.dims.len() as u32 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (goal, exit) = self.exits[header.destination as usize];
        let (mut first_port, mut output) = (self.terminal_ports, exit);
        let coordinates = digits(at.switch, &self.dims).zip(digits(goal, &self.dims));
        for ((here, there), size) in coordinates.zip(&self.dims) {
            if here != there {
                output = (first_port + there - u32::from(there > here)) as Port;
                if !self.is_backwards {
                    break;
                }
            }
            first_port += size - 1;
        }
        Route::on_any_channel(output)
    }
}
