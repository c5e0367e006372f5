//! What a switch's combinational logic may read besides its own registers.

use super::bank::PortMap;
use super::ports::Side;
use crate::base::flit::Flit;
use crate::base::packet::{Header, Packets};
use crate::base::{Cycle, Port, SwitchId, Vc};
use crate::routing::{Alternatives, Position, Route, Routing};

/// The time, the routing function and the flits' headers.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// The current cycle of the switch's own clock.
    pub now: Cycle,
    /// The same of the global clock, which time stamps count.
    pub(crate) global_now: Cycle,
    /// Of a bank, the first.
    pub(crate) switch: SwitchId,
    pub(crate) ports: &'a PortMap,
    pub(crate) routing: &'a dyn Routing,
    pub(crate) packets: &'a Packets,
}

impl Lookup<'_> {
    /// A queue as the routing knows it, and the first output of its switch.
    #[inline(always)]
    fn position(&self, input: Port, channel: Vc) -> (Position, Port) {
        let member = self.ports.owner(Side::Input(input.into()));
        let [inputs, outputs] = self.ports.firsts(member);
        (Position { switch: self.switch + member, input: input - inputs, channel }, outputs)
    }

    /// The route of a head that came in by an input, on a virtual channel.
    #[inline(always)]
    pub fn route(&self, input: Port, vc: Vc, head: Flit) -> Route {
        let (at, first) = self.position(input, vc);
        let route = self.routing.route(at, self.header(head));
        Route { output: route.output.saturating_add(first), ..route }
    }

    #[inline(always)]
    pub(crate) fn alternatives(&self, input: Port, vc: Vc, head: Flit) -> Alternatives {
        let (at, first) = self.position(input, vc);
        let mut alternatives = self.routing.alternatives(at, self.header(head));
        alternatives
            .iter_mut()
            .for_each(|it| it.route.output = it.route.output.saturating_add(first));
        alternatives
    }

    /// The header of a flit's packet.
    #[inline]
    pub fn header(&self, flit: Flit) -> &Header {
        &self.packets[flit].header
    }

    /// The cycles since a flit's packet entered the network.
    #[inline]
    pub fn age(&self, flit: Flit) -> u32 {
        self.header(flit).age(self.global_now)
    }
}
