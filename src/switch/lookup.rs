//! What a switch's combinational logic may read besides its own registers.

use super::bank::PortMap;
use super::ports::Side;
use crate::base::flit::Flit;
use crate::base::packet::{Header, Packets};
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::component::clock::Clock;
use crate::routing::{Alternatives, Position, Route, Routing};

/// The time, the routing function and the flits' headers.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// The current cycle of the switch's own clock.
    pub now: Cycle,
    pub(crate) around: &'a Surroundings<'a>,
}

/// The rest of a [`Lookup`], which is then small enough to be passed in registers.
pub(crate) struct Surroundings<'a> {
    /// The current cycle of the global clock, which time stamps count.
    pub now: Cycle,
    /// Of a bank, the first.
    pub switch: SwitchId,
    pub ports: &'a PortMap,
    pub routing: &'a dyn Routing,
    pub packets: &'a Packets,
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub fn on(&'a self, clock: Clock) -> Lookup<'a> {
        Lookup { now: clock.tick_in(self.now), around: self }
    }
}

/// What the routing is asked about a head.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    routing: &'a dyn Routing,
    at: Position,
    header: &'a Header,
    /// The first output of its switch.
    first: Port,
}

impl Query<'_> {
    /// A route as the bank numbers its outputs.
    #[inline(always)]
    pub fn in_bank(&self, route: Route) -> Route {
        Route { output: route.output.saturating_add(self.first), ..route }
    }

    #[inline(always)]
    pub fn route(&self) -> Route {
        self.in_bank(self.routing.route(self.at, self.header))
    }

    /// As the switch numbers its outputs.
    #[inline(always)]
    pub fn alternatives(&self) -> Alternatives {
        self.routing.alternatives(self.at, self.header)
    }
}

impl<'a> Lookup<'a> {
    #[inline(always)]
    pub(crate) fn query(&self, input: Port, channel: Vc, head: Flit) -> Query<'a> {
        let Surroundings { switch, ports, routing, packets, .. } = *self.around;
        let member = ports.owner(Side::Input(input.into()));
        let [inputs, first] = ports.firsts(member);
        let at = Position { switch: switch + member, input: input - inputs, channel };
        Query { routing, at, header: &packets[head].header, first }
    }

    /// The number that an input of a bank has in its own switch.
    #[inline(always)]
    pub fn own_input(&self, input: Port) -> Port {
        let ports = self.around.ports;
        input - ports.firsts(ports.owner(Side::Input(input.into())))[0]
    }

    /// The route of a head that came in by an input, on a virtual channel.
    #[inline(always)]
    pub fn route(&self, input: Port, vc: Vc, head: Flit) -> Route {
        self.query(input, vc, head).route()
    }

    /// The header of a flit's packet.
    #[inline]
    pub fn header(&self, flit: Flit) -> &Header {
        &self.around.packets[flit].header
    }

    /// The cycles since a flit's packet entered the network.
    #[inline]
    pub fn age(&self, flit: Flit) -> u32 {
        self.header(flit).age(self.around.now)
    }
}
