//! Which way a packet may go.
//!
//! A routing is a pure function of where a head is and what its header says. It holds no state,
//! so whatever needs to know the routes can ask the very function that the simulation does. What a
//! packet must remember on its way, such as a dateline that it will cross, is in its channel.

mod adaptive;
mod adaptive_up_down;
mod by_input;
pub mod central;
mod channels;
mod common_ancestor;
mod copies;
mod defined;
mod destination_tag;
mod detour;
mod dimension_order;
mod dragonfly;
mod dragonfly_phases;
mod express;
#[cfg(test)]
mod family_tests;
mod fastest;
mod hierarchical;
mod one_way_order;
mod parallel;
pub mod proof;
mod pruned_order;
mod reach;
mod retrace;
mod row_by_row;
mod safe;
mod search;
pub mod settings;
mod table;
mod turn_model;
mod xy_yx;

use std::fmt::Debug;

pub use adaptive::MinimalAdaptive;
pub use adaptive_up_down::AdaptiveUpDown;
pub use by_input::{ByInput, Case};
pub use channels::{Band, ByClass};
pub use common_ancestor::{BinaryAncestor, CommonAncestor};
pub use copies::InCopies;
pub use defined::{Defined, Head, RoutingFunction, Way};
pub use destination_tag::{DestinationTag, Spread};
pub use detour::{Detour, Waypoints};
pub use dimension_order::DimensionOrder;
pub use dragonfly::DragonflyMinimal;
pub use dragonfly_phases::DragonflyPhases;
pub use express::Express;
pub use hierarchical::{Hierarchical, Member, Shortfall, Timing};
pub use one_way_order::OneWayOrder;
pub use parallel::{OverParallelLinks, Share};
pub use pruned_order::PrunedOrder;
pub use reach::Reach;
pub use retrace::Retrace;
pub use row_by_row::RowByRow;
pub use safe::Safe;
pub use search::{Rules, Search};
pub use table::{Table, Unsearched};
pub use turn_model::{TurnModel, Turns};
pub use xy_yx::{AdaptiveXyYx, XyYx};

use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{Port, SwitchId, TerminalId, Vc};
pub use crate::component::cost::RouteLogic;
use crate::topology::{End, Graph, LinkId};

/// The queue at whose front a head waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub switch: SwitchId,
    pub input: Port,
    pub channel: Vc,
}

impl Position {
    /// The input of a packet that another routing hands over. It counts as a terminal's.
    pub const FRESH: Port = Port::MAX;

    pub fn fresh(switch: SwitchId) -> Self {
        Self { switch, input: Self::FRESH, channel: 0 }
    }

    /// Whether the packet has not yet taken a hop.
    pub fn is_start(self, graph: &Graph) -> bool {
        let input = End::Switch(self.switch, self.input);
        self.input == Self::FRESH || graph.links()[graph.reaching(input)].hop().is_none()
    }
}

/// An output, and the virtual channels that the packet may take on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Route {
    /// The output.
    pub output: Port,
    /// A bit for each VC. Bits beyond the link's VCs mean nothing.
    pub channels: u64,
}

impl Route {
    /// The output of a packet whose destination cannot be reached.
    pub const NOWHERE: Port = Port::MAX;

    pub(crate) fn on_any_channel(output: Port) -> Self {
        Self { output, channels: u64::MAX }
    }
}

/// One of the ways among which a switch selects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alternative {
    pub route: Route,
    /// To the destination, where [`Selection::ShortestQueue`] weighs them.
    pub hops: u32,
}

/// Enough for one in each dimension of any grid.
const MAX_ALTERNATIVES: usize = 24;

pub type Alternatives = smallvec::SmallVec<[Alternative; 3]>;

/// How a switch picks among a head's alternatives. Of equals it takes the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    /// There are none.
    Oblivious,
    /// The one with the most free channels or, if none has any, the plain route. That alone uses
    /// the `escape` channels, if there are any.
    MostFree { escape: u64 },
    /// The least hops times flits queued beyond the output. All but the first start at `bias`.
    ShortestQueue { bias: u32 },
}

pub trait Routing: Debug + Send + Sync {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Table
    }

    /// The memory of the tables that were searched for it.
    fn table_bytes(&self) -> usize {
        0
    }

    /// The way that a head takes when it has no alternative.
    fn route(&self, at: Position, header: &Header) -> Route;

    /// Whether a head's route or alternatives can depend on the VC in which it waits. If not, the
    /// proof asks about one VC for all.
    fn reads_channel(&self) -> bool {
        true
    }

    /// The route, and the lowest channel from which up to the head's own all have that route,
    /// though not one below `lowest`. Not to be overridden: it is here so that `route` is inlined.
    fn route_down_to(&self, at: Position, lowest: Vc, header: &Header) -> (Route, Vc) {
        let route = self.route(at, header);
        let differs = |&channel: &Vc| self.route(Position { channel, ..at }, header) != route;
        (route, (lowest..at.channel).rfind(differs).map_or(lowest, |channel| channel + 1))
    }

    fn selection(&self) -> Selection {
        Selection::Oblivious
    }

    fn alternatives(&self, _at: Position, _header: &Header) -> Alternatives {
        Alternatives::new()
    }

    /// How many values a header's `via` can take.
    fn vias(&self) -> u32 {
        1
    }

    /// Whether a source gives its packets to one destination each `via` in turn, and draws none.
    fn takes_turns(&self) -> bool {
        false
    }

    /// The `via` that a source writes into a new packet's header.
    fn draw(&self, _source: TerminalId, _destination: TerminalId, stream: &mut Stream) -> u32 {
        stream.below(self.vias())
    }

    /// What [`draw`](Self::draw) gives, each as often as another.
    fn possible_vias(&self, _source: TerminalId, _destination: TerminalId) -> Vec<u32> {
        (0..self.vias()).collect()
    }
}

/// The links that a packet takes from a position to a terminal, each with its route, if it meets
/// no alternative and takes the lowest channel allowed. Ends early where no route leads on, and
/// never if the routing has a loop.
pub fn walk<'a>(
    graph: &'a Graph,
    routing: &'a dyn Routing,
    from: Position,
    header: Header,
) -> impl Iterator<Item = (LinkId, Route)> + 'a {
    let mut next = Some(from);
    std::iter::from_fn(move || {
        let at = next.take()?;
        let route = routing.route(at, &header);
        let link = graph.outputs(at.switch).nth(route.output.into())?;
        if let End::Switch(switch, input) = graph.links()[link].to {
            next = Some(Position { switch, input, channel: route.channels.trailing_zeros() as u8 });
        }
        Some((link, route))
    })
}

/// Where a terminal's packets start.
pub fn start(graph: &Graph, source: TerminalId) -> Position {
    let (switch, input) = graph.entry(source);
    Position { switch, input, channel: 0 }
}

/// The hops between two terminals: each one's far switch and route.
#[cfg(test)]
fn hops(graph: &Graph, routing: &dyn Routing, source: u32, header: Header) -> Vec<(u32, Route)> {
    let links = walk(graph, routing, start(graph, source), header);
    let links: Vec<_> = links.take(graph.links().len()).collect();
    let last = graph.links()[links.last().unwrap().0];
    assert_eq!(last.to, End::Terminal(header.destination));
    links.iter().filter_map(|&(link, route)| Some((graph.links()[link].hop()?.1, route))).collect()
}
