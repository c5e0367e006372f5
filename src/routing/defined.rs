//! Routing by a function that a program defines.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Position, Route, Routing};
use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::{Channel, Port, SwitchId, TerminalId};
use crate::topology::{End, Graph};

/// Picks one of a head's [ways](Head::ways). The same head must always get the same answer.
pub type RoutingFunction = dyn for<'a> Fn(Head<'a>) -> Way<'a> + Send + Sync;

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
    pub fn on_channels(self, channels: Range<Channel>) -> Option<Self> {
        let below = |channel: Channel| low_bits(channel.min(u64::BITS as u8));
        let channels = self.route.channels & below(channels.end) & !below(channels.start);
        (channels != 0).then_some(Self { route: Route { channels, ..self.route }, ..self })
    }
}

pub struct Defined {
    pub graph: Graph,
    pub channels: u8,
    pub function: std::sync::Arc<RoutingFunction>,
}

impl std::fmt::Debug for Defined {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Defined")
    }
}

impl Routing for Defined {
    fn route(&self, at: Position, &Header { destination, .. }: &Header) -> Route {
        let Self { graph, channels, function } = self;
        match graph.exit(destination) {
            (last, exit) if last == at.switch => Route::on_any_channel(exit),
            _ => function(Head { graph, channels: *channels, at, destination }).route,
        }
    }
}
