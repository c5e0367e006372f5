//! Nearest-common-ancestor routing: up until the destination is beneath, then down. No packet
//! climbs after descending, so no dependency cycle closes.

use super::destination_tag::Spread;
use super::{Position, Route, RouteLogic, Routing};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::Graph;
use crate::topology::fat_tree::FatTree;

/// In a fat tree. Level `l` takes its port down from the destination's digit `l`. If the port up
/// comes from that digit too, each link down serves one terminal.
#[derive(Debug)]
pub struct CommonAncestor(pub FatTree, pub Spread);

impl Routing for CommonAncestor {
    fn logic(&self) -> RouteLogic {
        match self.0.radix.is_power_of_two() {
            true => RouteLogic::Comparisons { fields: 1 },
            false => RouteLogic::Table,
        }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let ([level, number], radix) = (self.0.place(at.switch), self.0.radix);
        let weight = radix.pow(level);
        let port = match header.destination / weight {
            high_digits if high_digits / radix == number / weight => high_digits % radix,
            _ => radix + self.1.tag(header) / weight % radix,
        };
        Route::on_any_channel(port as Port)
    }

    fn vias(&self) -> u32 {
        self.1.vias(self.0.width())
    }
}

/// In a binary tree. Counted from 1 at the root, a switch's number begins those of all beneath it.
#[derive(Debug)]
pub struct BinaryAncestor {
    terminal_ports: u32,
}

impl BinaryAncestor {
    pub fn new(graph: &Graph) -> Self {
        Self { terminal_ports: graph.terminals() / graph.switches() }
    }
}

impl Routing for BinaryAncestor {
    fn route(&self, at: Position, header: &Header) -> Route {
        let (here, goal) = (at.switch + 1, header.destination / self.terminal_ports + 1);
        // The terminals' ports are followed by the parent's, which the root lacks, and the children's.
        let (parent, children) = (self.terminal_ports, self.terminal_ports + u32::from(here > 1));
        let port = match goal.ilog2().saturating_sub(here.ilog2()) {
            depth if goal >> depth != here => parent,
            0 => header.destination % self.terminal_ports,
            depth => children + (goal >> (depth - 1) & 1),
        };
        Route::on_any_channel(port as Port)
    }
}
