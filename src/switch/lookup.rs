//! What a switch's combinational logic may read besides its own registers.

use crate::base::flit::Flit;
use crate::base::packet::{Header, Packets};
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::routing::{Alternatives, Position, Route, Routing};

/// The time, the routing function and the flits' headers.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// The current cycle.
    pub now: Cycle,
    pub(crate) switch: SwitchId,
    pub(crate) routing: &'a dyn Routing,
    pub(crate) packets: &'a Packets,
}

impl Lookup<'_> {
    /// The route of a head that came in by an input, on a virtual channel.
    #[inline]
    pub fn route(&self, input: Port, vc: Vc, head: Flit) -> Route {
        self.routing.route(Position { switch: self.switch, input, channel: vc }, self.header(head))
    }

    pub(crate) fn alternatives(&self, input: Port, vc: Vc, head: Flit) -> Alternatives {
        let at = Position { switch: self.switch, input, channel: vc };
        self.routing.alternatives(at, self.header(head))
    }

    /// The header of a flit's packet.
    #[inline]
    pub fn header(&self, flit: Flit) -> &Header {
        &self.packets[flit].header
    }

    /// The cycles since a flit's packet entered the network.
    #[inline]
    pub fn age(&self, flit: Flit) -> u32 {
        self.header(flit).age(self.now)
    }
}
