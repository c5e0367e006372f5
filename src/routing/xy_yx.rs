//! Dimension order, forwards or backwards by the toss of a coin or by the shorter queue.

use super::{Alternative, Alternatives, Band, Position, Route, RouteLogic, Routing, Selection};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::Graph;

/// The header's `via` picks one of two orders, each with its own half of the channels.
#[derive(Debug)]
pub struct XyYx {
    pub orders: [Band; 2],
    /// For each terminal, the switch and output that reach it.
    pub exits: Vec<(SwitchId, Port)>,
}

impl Routing for XyYx {
    fn logic(&self) -> RouteLogic {
        self.orders[0].routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        match self.exits[header.destination as usize] {
            (last, exit) if last == at.switch => Route::on_any_channel(exit),
            _ => self.orders[header.via as usize].route(at, header),
        }
    }

    fn vias(&self) -> u32 {
        2
    }
}

/// The first switch picks the order whose output has fewer flits queued, and `via` breaks a tie.
/// From there on, a packet's channel tells its order.
#[derive(Debug)]
pub struct AdaptiveXyYx {
    pub graph: Graph,
    pub oblivious: XyYx,
}

impl Routing for AdaptiveXyYx {
    fn logic(&self) -> RouteLogic {
        self.oblivious.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let is_backwards = !self.oblivious.orders[0].channels.contains(&at.channel);
        let via = if at.is_start(&self.graph) { header.via } else { is_backwards.into() };
        self.oblivious.route(at, &Header { via, ..*header })
    }

    fn selection(&self) -> Selection {
        Selection::ShortestQueue { bias: 0 }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        if !at.is_start(&self.graph) || at.switch == self.graph.exit(header.destination).0 {
            return Alternatives::new();
        }
        // Both ways are as long, so only their queues count.
        let way = |via| Alternative {
            route: self.oblivious.route(at, &Header { via, ..*header }),
            hops: 1,
        };
        [header.via, header.via ^ 1].into_iter().map(way).collect()
    }

    fn vias(&self) -> u32 {
        self.oblivious.vias()
    }
}
