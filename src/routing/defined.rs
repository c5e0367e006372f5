//! Routing by a function that a program defines.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::{Alternative, Alternatives, MAX_ALTERNATIVES, Position, Route, Routing, Selection};
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId, Vc};
use crate::topology::{End, Graph};

type OneWay = dyn for<'a> Fn(Head<'a>) -> Way<'a> + Send + Sync;
type SomeWays = dyn for<'a> Fn(Head<'a>) -> Vec<Way<'a>> + Send + Sync;

/// Picks among a head's [ways](Head::ways). The same head must always get the same answer.
#[derive(Clone)]
pub enum RoutingFunction {
    Oblivious(Arc<OneWay>),
    Adaptive { ways: Arc<SomeWays>, escape_vcs: u8 },
}

impl RoutingFunction {
    pub fn fewest_vcs(&self) -> u8 {
        match self {
            Self::Oblivious(_) => 1,
            Self::Adaptive { escape_vcs, .. } => escape_vcs.saturating_add(1),
        }
    }
}

impl std::fmt::Debug for RoutingFunction {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("RoutingFunction")
    }
}

/// A packet's first flit, in a switch that is not its last. Switches count from 0 as terminals do.
#[derive(Debug, Clone, Copy)]
pub struct Head<'a> {
    graph: &'a Graph,
    channels: u8,
    at: Position,
    destination: TerminalId,
}

/// A link to another switch, and the virtual channels that a packet may take on it.
#[derive(Debug, Clone, Copy)]
pub struct Way<'a> {
    to: SwitchId,
    route: Route,
    /// So that it is given to no other head.
    head: PhantomData<Head<'a>>,
}

impl<'a> Head<'a> {
    /// The switch that holds it.
    pub fn switch(&self) -> u32 {
        self.at.switch
    }

    /// The switch that it came from, unless it came from a terminal.
    pub fn came_from(&self) -> Option<u32> {
        let link = || self.graph.reaching(End::Switch(self.at.switch, self.at.input));
        (self.at.input != Position::FRESH)
            .then(link)
            .and_then(|it| self.graph.links()[it].hop())
            .map(|it| it.0)
    }

    /// The virtual channel in which it waits.
    pub fn channel(&self) -> u8 {
        self.at.channel
    }

    /// The terminal that it is for.
    pub fn destination(&self) -> u32 {
        self.destination
    }

    /// The switch at which that terminal receives.
    pub fn last_switch(&self) -> u32 {
        self.graph.exit(self.destination).0
    }

    /// Each link that leads on, with all of its channels.
    pub fn ways(&self) -> impl Iterator<Item = Way<'a>> + use<'a> {
        let (links, channels) = (self.graph.outputs(self.at.switch), low_bits(self.channels));
        (0..).zip(&self.graph.links()[links]).filter_map(move |(output, link): (Port, _)| {
            Some(Way { to: link.hop()?.1, route: Route { output, channels }, head: PhantomData })
        })
    }
}

impl Way<'_> {
    /// The switch that it leads to.
    pub fn to(&self) -> u32 {
        self.to
    }

    /// The same link, with only some of those channels. `None` if that leaves none.
    pub fn on_channels(self, channels: Range<Vc>) -> Option<Self> {
        let below = |channel: Vc| low_bits(channel.min(u64::BITS as u8));
        let channels = self.route.channels & below(channels.end) & !below(channels.start);
        (channels != 0).then_some(Self { route: Route { channels, ..self.route }, ..self })
    }
}

#[derive(Debug)]
pub struct Defined {
    pub graph: Graph,
    pub channels: u8,
    pub function: RoutingFunction,
}

impl Defined {
    /// The head that the function is asked about, unless it is at its last switch.
    fn head(&self, at: Position, destination: TerminalId) -> Option<Head<'_>> {
        let Self { graph, channels, .. } = self;
        (graph.exit(destination).0 != at.switch).then_some(Head {
            graph,
            channels: *channels,
            at,
            destination,
        })
    }
}

impl Routing for Defined {
    fn route(&self, at: Position, &Header { destination, .. }: &Header) -> Route {
        match (self.head(at, destination), &self.function) {
            (None, _) => Route::on_any_channel(self.graph.exit(destination).1),
            (Some(head), RoutingFunction::Oblivious(way)) => way(head).route,
            (Some(head), &RoutingFunction::Adaptive { ref ways, escape_vcs }) => {
                let first = ways(head).first().expect("an adaptive routing offers a way").route;
                let allowed = if escape_vcs == 0 { u64::MAX } else { low_bits(escape_vcs) };
                Route { channels: first.channels & allowed, ..first }
            }
        }
    }

    fn selection(&self) -> Selection {
        match self.function {
            RoutingFunction::Oblivious(_) => Selection::Oblivious,
            RoutingFunction::Adaptive { escape_vcs, .. } => {
                Selection::MostFree { escape: low_bits(escape_vcs) }
            }
        }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let (Some(head), RoutingFunction::Adaptive { ways, escape_vcs }) =
            (self.head(at, header.destination), &self.function)
        else {
            return Alternatives::new();
        };
        let adaptive = |Way { route, .. }| Route {
            channels: route.channels & !low_bits(*escape_vcs),
            ..route
        };
        let routes = ways(head).into_iter().map(adaptive).filter(|route| route.channels != 0);
        routes.map(|route| Alternative { route, hops: 0 }).take(MAX_ALTERNATIVES).collect()
    }
}
