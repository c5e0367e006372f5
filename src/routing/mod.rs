//! Which way a packet may go.
//!
//! A routing is a pure function of where a head is and what its header says. It holds no state,
//! so whatever needs to know the routes can ask the very function that the simulation does.

mod dimension_order;
#[allow(dead_code)]
pub mod settings;
mod shortest_path;

use std::fmt::Debug;

pub use dimension_order::DimensionOrder;
pub use shortest_path::ShortestPath;

use crate::base::packet::Header;
use crate::base::{Channel, Port, SwitchId};

/// The queue at whose front a head waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub switch: SwitchId,
    pub input: Port,
    pub channel: Channel,
}

/// An output, and the virtual channels that the packet may take on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Route {
    pub output: Port,
    /// A mask. Bits beyond the link's channels mean nothing.
    pub channels: u64,
}

impl Route {
    pub fn on_any_channel(output: Port) -> Self {
        Self { output, channels: u64::MAX }
    }
}

/// The hardware that finds a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RouteLogic {
    /// An entry for each destination.
    Table,
    /// The destination's fields, each compared with the switch's own.
    Comparisons { fields: u32 },
}

pub trait Routing: Debug + Send + Sync {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Table
    }

    fn route(&self, at: Position, header: &Header) -> Route;
}

/// The hops of a packet that takes the lowest channel allowed: each one's far switch and route.
#[cfg(test)]
fn walk(
    graph: &crate::topology::Graph,
    routing: &dyn Routing,
    source: u32,
    destination: u32,
) -> Vec<(SwitchId, Route)> {
    use crate::topology::End;
    let (switch, input) = graph.entry(source);
    let mut at = Position { switch, input, channel: 0 };
    let mut hops = Vec::new();
    loop {
        let route = routing.route(at, &Header { destination, ..Header::default() });
        match graph.links()[graph.leaving(End::Switch(at.switch, route.output))].to {
            End::Switch(switch, input) => {
                at = Position { switch, input, channel: route.channels.trailing_zeros() as u8 };
                hops.push((switch, route));
                assert!(hops.len() < graph.switches() as usize, "the route goes round in a circle");
            }
            End::Terminal(terminal) => {
                assert_eq!(terminal, destination);
                return hops;
            }
        }
    }
}
