//! Nearest-common-ancestor routing: up until the destination is beneath, then down. No packet
//! climbs after descending, so no dependency cycle closes.

use super::destination_tag::Spread;
use super::{Position, Route, RouteLogic, Routing};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::Graph;
use crate::topology::fat_tree::{FatTree, Level};

/// In a fat tree. Level `l` takes its port down from the destination's digit `l`. If the port up
/// comes from the destination too (D-mod-k), each link down serves as few terminals as it can.
#[derive(Debug)]
pub struct CommonAncestor(pub FatTree, pub Spread);

impl Routing for CommonAncestor {
    fn logic(&self) -> RouteLogic {
        let is_binary =
            |it: &Level| it.up == 0 || it.down.is_power_of_two() && it.up.is_power_of_two();
        match self.0.levels.iter().all(is_binary) {
            true => RouteLogic::Comparisons { fields: 1 },
            false => RouteLogic::Table,
        }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let [level, number] = self.0.place(at.switch);
        let Level { down, up, below, peers, .. } = self.0.levels[level as usize];
        let port = match header.destination / below {
            high_digits if high_digits / down == number / peers => high_digits % down,
            _ => down + self.1.tag(header) / peers % up,
        };
        Route::on_any_channel(port as Port)
    }

    fn vias(&self) -> u32 {
        self.1.vias(self.0.top().peers)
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
