//! What a switch can reach while it ticks.

use super::stalls::Stalls;
use crate::base::flit::Flit;
use crate::base::packet::{Header, Packets, Trail};
use crate::base::{Channel, Cycle, Port, SwitchId};
use crate::component::link::{Calendar, Pipe};
use crate::routing::{Position, Route, Routing};
use crate::topology::LinkId;

/// The links that some switches and terminals drive, with what is in flight on it.
#[derive(Debug)]
pub struct Links {
    /// By link.
    pub forward: Vec<Forward>,
    /// The credits' way back, by the end at which a link's flits arrive.
    pub backward: Vec<Pipe>,
    pub flits: Calendar<Flit>,
    pub credits: Calendar<()>,
    /// The tails of the packets that were dropped in this cycle.
    pub discarded: Vec<Flit>,
    /// The packets that take new headers at the end of this cycle.
    pub rewritten: Vec<(Flit, Header)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Forward {
    pub pipe: Pipe,
    /// The flits sent so far.
    pub carried: u64,
    /// The packets that have been routed onto it.
    pub packets: u64,
}

impl Links {
    /// Brings a switch's first links into the host's cache.
    #[inline(always)]
    pub fn warm(&self, socket: &Socket) {
        let forward = self.forward.get(socket.first_output as usize + 2).map(|it| it.pipe.delay());
        let backward = self.backward.get(socket.first_input as usize + 2).map(|it| it.delay());
        std::hint::black_box(forward.unwrap_or(0) ^ backward.unwrap_or(0));
    }

    #[inline(always)]
    pub fn send(&mut self, now: Cycle, link: LinkId, channel: Channel, flit: Flit) {
        let link = &mut self.forward[link];
        link.carried += 1;
        self.flits.send(now, link.pipe, channel, flit);
    }

    #[inline(always)]
    pub fn return_credit(&mut self, now: Cycle, receiver: usize, channel: Channel) {
        self.credits.send(now, self.backward[receiver], channel, ());
    }
}

/// Where one switch's ports are among the [`Links`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Socket {
    pub switch: SwitchId,
    /// Its place among the switches that have these links.
    pub place: u32,
    pub first_input: u32,
    pub first_output: u32,
}

/// What combinational logic may read: the time, the routing and the packets' headers.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub now: Cycle,
    pub switch: SwitchId,
    pub routing: &'a dyn Routing,
    pub packets: &'a Packets,
}

impl Lookup<'_> {
    #[inline(always)]
    pub fn route(&self, input: Port, channel: Channel, head: Flit) -> Route {
        let at = Position { switch: self.switch, input, channel };
        self.routing.route(at, &self.packets[head].header)
    }

    #[inline(always)]
    pub fn header(&self, flit: Flit) -> &Header {
        &self.packets[flit].header
    }

    #[inline(always)]
    pub fn age(&self, flit: Flit) -> u32 {
        self.packets[flit].header.age(self.now)
    }
}

/// What a switch's core can reach while it ticks.
pub trait Pins {
    fn lookup(&self) -> Lookup<'_>;

    /// Sends a flit that has won the switch through the crossbar.
    fn send(&mut self, output: Port, channel: Channel, flit: Flit);

    /// Sends it through one of the several ports that an output has with speed-up.
    #[inline(always)]
    fn send_by(&mut self, _write_port: u16, output: Port, channel: Channel, flit: Flit) {
        self.send(output, channel, flit);
    }

    fn return_credit(&mut self, input: Port, channel: Channel);

    /// Drops a packet, whose tail this is.
    fn discard(&mut self, _tail: Flit) {}

    fn rewrite(&mut self, _flit: Flit, _change: &dyn Fn(&mut Header)) {}

    /// Adds this switch to a packet's measured path. A lone head spends `head_cycles` here before
    /// it wins the switch.
    fn log_hop(&mut self, _head: Flit, _output: Port, _head_cycles: Cycle) {}

    /// The switch's count, while stalls are measured.
    fn stalls(&mut self) -> Option<&mut Stalls> {
        None
    }

    fn log_stalls(&mut self, more: Stalls) {
        self.stalls().into_iter().for_each(|stalls| *stalls += more);
    }
}

/// A switch's pins in a network, for one cycle.
pub struct Io<'a> {
    pub now: Cycle,
    pub socket: &'a Socket,
    pub routing: &'a dyn Routing,
    pub packets: &'a Packets,
    pub links: &'a mut Links,
    /// By place, or empty while they are not measured.
    pub stalls: &'a mut [Stalls],
}

impl Io<'_> {
    #[inline(always)]
    fn link(&self, output: Port) -> LinkId {
        self.socket.first_output as usize + usize::from(output)
    }
}

impl Pins for Io<'_> {
    #[inline(always)]
    fn lookup(&self) -> Lookup<'_> {
        let Self { now, routing, .. } = *self;
        Lookup { now, switch: self.socket.switch, routing, packets: self.packets }
    }

    #[inline(always)]
    fn send(&mut self, output: Port, channel: Channel, flit: Flit) {
        self.links.send(self.now, self.link(output), channel, flit);
    }

    #[inline(always)]
    fn return_credit(&mut self, input: Port, channel: Channel) {
        let receiver = self.socket.first_input as usize + usize::from(input);
        self.links.return_credit(self.now, receiver, channel);
    }

    fn discard(&mut self, tail: Flit) {
        self.links.discarded.push(tail);
    }

    fn rewrite(&mut self, flit: Flit, change: &dyn Fn(&mut Header)) {
        let mut header = self.packets[flit].header;
        change(&mut header);
        self.links.rewritten.push((flit, header));
    }

    #[inline(always)]
    fn log_hop(&mut self, head: Flit, output: Port, head_cycles: Cycle) {
        let link = self.link(output);
        let Forward { pipe, packets, .. } = &mut self.links.forward[link];
        *packets += 1;
        let step =
            Trail { hops: pipe.ends_at_switch().into(), propagation: head_cycles + pipe.delay() };
        self.packets.extend_trail(head.packet(), step);
    }

    #[inline(always)]
    fn stalls(&mut self) -> Option<&mut Stalls> {
        self.stalls.get_mut(self.socket.place as usize)
    }
}

/// Pins that lead nowhere. A copy of a switch ticks against them to show what it is about to do.
pub struct Rehearsal<'a> {
    lookup: Lookup<'a>,
    /// Each flit with its write port, output and channel.
    pub sent: Vec<(u16, Port, Channel, Flit)>,
}

impl<'a> Rehearsal<'a> {
    pub fn new(lookup: Lookup<'a>) -> Self {
        Self { lookup, sent: Vec::new() }
    }
}

impl Pins for Rehearsal<'_> {
    fn lookup(&self) -> Lookup<'_> {
        self.lookup
    }

    fn send(&mut self, output: Port, channel: Channel, flit: Flit) {
        self.send_by(0, output, channel, flit);
    }

    fn send_by(&mut self, write_port: u16, output: Port, channel: Channel, flit: Flit) {
        self.sent.push((write_port, output, channel, flit));
    }

    fn return_credit(&mut self, _: Port, _: Channel) {}
}
