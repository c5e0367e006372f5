//! A terminal's clock edge: it sends a flit on each of its links.

use std::mem::take;

use super::bandwidth::{Direction, MemoryBandwidth};
use super::{Terminals, of_class};
use crate::base::flit::{Flit, PacketId};
use crate::base::packet::{Packets, PathLength, Verb};
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId, Vc};
use crate::netlist::queue_of;
use crate::routing::Routing;
use crate::sim::engine::Links;
use crate::sim::engine::Network;
use crate::sim::interface::Interface;
use crate::traffic::message::Origin;
use crate::traffic::synthetic::NEVER;

/// What a terminal uses of the network while it ticks.
pub(super) struct NetworkSide<'a> {
    pub now: Cycle,
    pub packets: &'a mut Packets,
    pub routing: &'a dyn Routing,
    pub links: &'a mut Links,
}

/// One of a terminal's links, and the send queue that is being filled.
#[derive(Clone, Copy)]
pub(super) struct Endpoint {
    pub terminal: TerminalId,
    pub number: usize,
    pub queue: u8,
}

impl Endpoint {
    #[inline(always)]
    pub fn of(terminal: TerminalId, number: usize) -> Self {
        Self { terminal, number, queue: 0 }
    }
}

impl Terminals {
    #[inline(always)]
    pub fn tick(&mut self, network: &mut Network, now: Cycle) {
        self.agenda.wake(now, &mut self.sending);
        if !self.sending.is_empty() {
            let Network { regions, packets, routing, .. } = network;
            let links = &mut regions[0].links;
            self.tick_sending(NetworkSide { now, packets, routing: &**routing, links });
        }
    }

    #[inline(never)]
    fn tick_sending(&mut self, mut network: NetworkSide) {
        let (mut sending, mut senders) = (take(&mut self.sending), take(&mut self.senders));
        sending.retain(|terminal| self.tick_terminal(terminal as u32, &mut senders, &mut network));
        (self.sending, self.senders) = (sending, senders);
    }

    /// Says whether the terminal stays awake. If not, the agenda wakes it for its next message.
    #[inline(always)]
    fn tick_terminal(
        &mut self,
        terminal: TerminalId,
        senders: &mut [Interface],
        network: &mut NetworkSide,
    ) -> bool {
        let (now, number) = (network.now, terminal as usize);
        let is_busy = if self.send_queues.is_some() {
            self.tick_send_queues(terminal, senders, network)
        } else if self.links_each == 1 {
            self.tick_endpoint(Endpoint::of(terminal, number), &mut senders[number], network)
        } else {
            self.tick_links(terminal, 0, senders, network, Self::tick_endpoint)
        };
        if is_busy {
            return true;
        }
        let due = self.sources.next_created(terminal).saturating_add(self.design.setup_cycles);
        if due < NEVER {
            self.agenda.book(now + 1, due.max(now + 1), terminal);
        }
        self.packets_return && self.has_returned(terminal, now)
    }

    /// A terminal's links take its messages in turn.
    #[cold]
    pub(super) fn tick_links(
        &mut self,
        terminal: TerminalId,
        queue: u8,
        senders: &mut [Interface],
        network: &mut NetworkSide,
        tick: fn(&mut Self, Endpoint, &mut Interface, &mut NetworkSide) -> bool,
    ) -> bool {
        let (terminals, first) = (self.begun.len(), self.begun[terminal as usize] as usize);
        let (links, one_at_a_time) = (self.links_each, self.design.one_at_a_time);
        let reply =
            self.replies_preempt.then(|| self.reply_endpoint(terminal, senders, network.now));
        if let Some(number) = reply.flatten() {
            tick(self, Endpoint { terminal, number, queue }, &mut senders[number], network);
            // The message that the reply interrupted may still have flits to send.
            return true;
        }
        let only = one_at_a_time
            .then(|| self.only_endpoint((terminal, queue), senders, network.now))
            .flatten();
        let in_turn = (first..first + links).map(|it| it % links * terminals + terminal as usize);
        let mut is_busy = false;
        for number in in_turn.filter(|&it| only.is_none_or(|only| only == it)) {
            is_busy |=
                tick(self, Endpoint { terminal, number, queue }, &mut senders[number], network);
            if one_at_a_time && (is_busy || self.begun[terminal as usize] as usize > first) {
                break;
            }
        }
        is_busy
    }

    /// The endpoint that is sending a reply, or else the one that a reply is due on.
    fn reply_endpoint(
        &self,
        terminal: TerminalId,
        senders: &[Interface],
        now: Cycle,
    ) -> Option<usize> {
        let mut endpoints = (terminal as usize..senders.len()).step_by(self.begun.len());
        let sends_reply = |&endpoint: &usize| {
            let outgoing = &senders[endpoint].outgoing;
            outgoing.is_busy()
                && matches!(
                    self.message_records.get(outgoing.message_record).message.origin,
                    Origin::Reply { .. }
                )
        };
        endpoints.clone().find(sends_reply).or_else(|| {
            let class = self.sources.due_reply(terminal, self.noticed(now))?.class;
            endpoints.find(|&it| self.carries(it, class))
        })
    }

    /// Where a terminal sends one message at a time: the endpoint of the one under way, of a reply
    /// that is due, or else one that is drawn for the next, unless its class or the message
    /// itself may name a copy.
    fn only_endpoint(
        &self,
        (terminal, queue): (TerminalId, u8),
        senders: &[Interface],
        now: Cycle,
    ) -> Option<usize> {
        let mut endpoints = (terminal as usize..senders.len()).step_by(self.begun.len());
        endpoints.clone().find(|&it| senders[it].outgoing.is_busy()).or_else(|| {
            if self.class_copies.is_empty() && !self.sources.names_copies() {
                let seed = self.seed ^ self.begun[terminal as usize].rotate_right(32);
                let link =
                    Stream::new(seed, Purpose::Links, terminal).below(endpoints.len() as u32);
                return endpoints.nth(link as usize);
            }
            let class = self.sources.due_reply(terminal, self.noticed(now))?.class;
            endpoints
                .find(|&it| self.carries(it, class) && queue_of(&self.send_queues, class) == queue)
        })
    }

    /// Says whether it is part-way through a message.
    #[inline(always)]
    fn tick_endpoint(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) -> bool {
        let now = network.now;
        if !sender.outgoing.is_sending() {
            self.begin_next_packet(at, sender, network);
        }
        if self.gate.holds(at.terminal) {
            self.message_records.hold(
                sender.outgoing.message_record,
                sender.outgoing.unsent_of_message(),
                now,
            );
        } else if sender.outgoing.is_sending()
            && sender.has_channel(now)
            && self.send_flit(at, sender, network)
        {
            self.sources.entered(at.terminal, now);
        }
        sender.outgoing.is_busy()
    }

    #[inline(never)]
    fn begin_next_packet(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) {
        if !self.gate.is_shut
            && let Some(channel) = sender.next_channel(network.now)
            && let Some(packet) = self.next_packet(at, sender, network)
        {
            self.begin_packet(at, sender, (channel, packet), network);
        }
    }

    /// Sends the next flit, if it has room. Says whether that lets a saturating source go on.
    #[inline(always)]
    pub(super) fn send_flit(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) -> bool {
        if self.bandwidth.is_some() && !self.memory_admits(at, sender, network.now) {
            return false;
        }
        let Some((channel, flit)) = sender.send(network.now) else { return false };
        let link = self.first_link + at.number;
        if flit.is_head() {
            self.log_entry(flit, link, sender, network);
        }
        network.links.send(network.now, link, channel, flit);
        self.log.iter_mut().for_each(|log| log.sent.push((at.number as u32, channel, flit)));
        self.sources.are_saturating() && !sender.outgoing.is_busy() && self.takes_turns(at)
    }

    /// Only a flit that has room asks its terminal's memory for a turn.
    #[cold]
    fn memory_admits(&mut self, at: Endpoint, sender: &Interface, now: Cycle) -> bool {
        let record = self.message_records.get(sender.outgoing.message_record);
        let admits = |it: &mut MemoryBandwidth| {
            let bits = it.payload_bits(record, !sender.outgoing.has_begun());
            it.admits(at.number, Direction::Injection, bits, now)
        };
        sender.may_go(now) && self.bandwidth.as_deref_mut().is_none_or(admits)
    }

    /// Whether the terminal's next message waits until this endpoint has sent its own.
    pub(super) fn takes_turns(&self, at: Endpoint) -> bool {
        self.links_each == 1
            || self.design.one_at_a_time
            || (self.memories.is_some() && at.number < self.begun.len())
    }

    #[inline(always)]
    fn begin_packet(
        &mut self,
        at: Endpoint,
        interface: &mut Interface,
        (channel, packet): (Vc, PacketId),
        network: &NetworkSide,
    ) {
        let header = &network.packets.get(packet).header;
        let channel = of_class(&self.entry_channels, header.class).map_or(channel, |allowed| {
            // The later packets of a message need room only for the rest of it.
            let rest = interface.outgoing.flits_left + u64::from(header.length);
            let is_first = network.packets.get(packet).offset == 0;
            let room = if is_first {
                self.request_room
            } else {
                rest.min(self.request_room.into()) as u32
            };
            let roomy = interface.channels_with_room(allowed, room, network.now);
            interface.channel_among(if roomy == 0 { allowed } else { roomy }, network.now)
        });
        interface.begin(channel, packet, header.length);
        self.gate.ask(at.terminal, || header.destination);
    }

    /// A head enters the network. A packet that was turned round keeps its path length.
    #[inline(always)]
    fn log_entry(&self, head: Flit, link: usize, sender: &Interface, network: &mut NetworkSide) {
        let (link, header) = (&mut network.links.forward[link], &mut network.packets[head].header);
        link.packets += 1;
        header.stamp = if self.design.stamps_creation { header.stamp } else { network.now as u32 };
        let step =
            PathLength { hops: 0, propagation: link.pipe.delay() + sender.circuit_setup_cycles() };
        if self.detours.is_some() || header.verb == Verb::Reply {
            network.packets.extend_path_length(head.packet(), step);
        } else {
            network.packets.set_path_length(head.packet(), step);
        }
    }
}
