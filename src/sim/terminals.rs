//! The terminals: each takes messages from its sources, cuts them into packets and sends them, and
//! takes whatever arrives.

use super::agenda::Agenda;
use super::interface::Interface;
use super::journeys::Journeys;
use super::network::Network;
use super::retries::Retries;
use super::sources::Sources;
use crate::base::flit::{Flit, PacketId};
use crate::base::mask::Mask;
use crate::base::packet::{Header, Packet, Packets};
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId};
use crate::component::link::{FlowControl, Sink};
use crate::netlist::{Design, InterfaceDesign};
use crate::routing::Routing;
use crate::switch::design::Switching;
use crate::topology::End;
use crate::traffic::message::Message;
use crate::traffic::synthetic::NEVER;

#[derive(Debug)]
pub struct Terminals {
    pub senders: Vec<Sender>,
    pub sources: Sources,
    pub journeys: Journeys,
    pub retries: Option<Retries>,
    pub reassembly: Option<Reassembly>,
    /// The terminals that have something to send. The others rest until the agenda wakes them.
    sending: Mask,
    agenda: Agenda,
    /// The packets that ended in this cycle, which keep their names to its end for those who watch.
    ended: Vec<PacketId>,
    /// Since reset, less probes.
    pub flits_arrived: u64,
    design: InterfaceDesign,
    /// How a terminal answers what it receives.
    flow: FlowControl,
    /// The highest class that the header's wires can carry.
    last_class: u8,
    /// By class, or empty if all may take any.
    entry_channels: Vec<u64>,
    /// By terminal, or empty if the routing draws nothing.
    via_streams: Vec<Stream>,
    first_link: usize,
    first_receiver: usize,
}

#[derive(Debug)]
pub struct Sender {
    pub interface: Interface,
    /// The message that is being cut into packets, and its flits that are in none yet.
    journey: u32,
    flits_left: u64,
    /// The messages begun so far.
    pub messages: u64,
}

/// The flits that wait at their destinations for the rest of their messages.
#[derive(Debug)]
pub struct Reassembly {
    held: Vec<u64>,
    pub peak: u64,
}

impl Terminals {
    pub fn new(design: &Design, sources: Sources) -> Self {
        let (count, graph, interface) = (design.terminals(), &design.graph, design.interface);
        let sender = |terminal| {
            let plan = design.link_plan(graph.leaving(End::Terminal(terminal)));
            Sender {
                interface: Interface::new(design, terminal, &plan),
                journey: 0,
                flits_left: 0,
                messages: 0,
            }
        };
        // Each terminal finds out for itself when its first message is due.
        let mut sending = Mask::new(count as usize);
        (0..count as usize).for_each(|terminal| sending.insert(terminal));
        let deflects = design.bufferless() == Some(Switching::Deflection);
        Self {
            senders: (0..count).map(sender).collect(),
            sources,
            journeys: Journeys::default(),
            retries: interface.retry.map(|it| Retries::new(it, interface.backoff_cycles, count)),
            reassembly: deflects.then(|| Reassembly { held: vec![0; count as usize], peak: 0 }),
            sending,
            agenda: Agenda::new(),
            ended: Vec::new(),
            flits_arrived: 0,
            design: interface,
            flow: design.link_plan(graph.reaching(End::Terminal(0))).link.flow,
            last_class: design.last_class(),
            entry_channels: design.routes.entry_channels(),
            via_streams: (0..if design.routing.vias() > 1 { count } else { 0 })
                .map(|terminal| Stream::new(design.run.seed, Purpose::Routes, terminal))
                .collect(),
            first_link: graph.leaving(End::Terminal(0)),
            first_receiver: graph.receiver(End::Terminal(0)),
        }
    }

    pub fn offer(&mut self, message: Message, now: Cycle) {
        if self.sources.offer(Message { created: now, ..message }) {
            self.agenda.book(now, now + self.design.setup_cycles, message.source);
        }
    }

    /// The first cycle from `now` in which one has something to do, if any will.
    #[inline]
    pub fn next_due(&self, now: Cycle) -> Option<Cycle> {
        if self.sending.is_empty() { self.agenda.next_due(now) } else { Some(now) }
    }

    /// The start of a cycle: each takes what its links deliver.
    #[inline]
    pub fn receive(&mut self, Network { links, packets, .. }: &mut Network, now: Cycle) {
        self.ended.drain(..).for_each(|packet| packets.remove(packet));
        self.journeys.begin_cycle();
        for credit in links.credits.arrivals(now, Sink::Terminal) {
            self.senders[credit.node as usize].interface.receive_credit(credit.channel, now);
        }
        for arrival in links.flits.arrivals(now, Sink::Terminal) {
            let (flit, back) =
                (arrival.item, links.backward[self.first_receiver + arrival.node as usize]);
            match self.flow {
                FlowControl::Credits => links.credits.send(now, back, arrival.channel, ()),
                FlowControl::Handshake if flit.is_head() => {
                    links.credits.send(now, back, FlowControl::ACKNOWLEDGE, ());
                    continue;
                }
                _ => {}
            }
            self.flits_arrived += 1;
            if flit.is_tail() {
                self.arrived(flit, &packets[flit], now);
            }
        }
    }

    #[inline]
    fn arrived(&mut self, tail: Flit, packet: &Packet, now: Cycle) {
        let Header { source, destination, length, .. } = packet.header;
        let (before, is_partial) = self.journeys.end_packet(packet, false, now);
        self.ended.push(tail.packet());
        if let Some(retries) = &mut self.retries {
            retries.arrived(source, length, now);
        }
        if let Some(Reassembly { held, peak }) = &mut self.reassembly {
            let held = &mut held[destination as usize];
            *held = if is_partial { *held + u64::from(length) } else { *held - before };
            *peak = (*peak).max(*held);
        }
    }

    /// The end of a cycle in which switches dropped packets.
    #[cold]
    pub fn take_losses(&mut self, Network { links, packets, .. }: &mut Network, now: Cycle) {
        // Not the order in which the switches were ticked.
        links.discarded.sort_unstable_by_key(|&tail| {
            (packets[tail].header.source, packets[tail].header.stamp)
        });
        for tail in links.discarded.drain(..) {
            let source = packets[tail].header.source;
            if let Some(retries) = &mut self.retries {
                self.agenda.book(now + 1, retries.dropped(source, tail.packet(), now), source);
            } else {
                self.journeys.end_packet(&packets[tail], true, now);
                self.ended.push(tail.packet());
            }
        }
    }

    #[inline(never)]
    pub fn tick(&mut self, network: &mut Network, now: Cycle) {
        let mut sending = std::mem::take(&mut self.sending);
        self.agenda.wake(now, |terminal| sending.insert(terminal as usize));
        sending.retain(|terminal| self.tick_terminal(terminal as TerminalId, network, now));
        self.sending = sending;
    }

    /// Says whether the terminal has something to send in the next cycle too.
    #[inline(always)]
    fn tick_terminal(&mut self, terminal: TerminalId, network: &mut Network, now: Cycle) -> bool {
        let (Network { links, packets, routing, .. }, place) = (network, terminal as usize);
        if !self.senders[place].interface.is_sending()
            && let Some(channel) = self.senders[place].interface.next_channel(now)
            && let Some((packet, length)) = self.next_packet(terminal, packets, &**routing, now)
        {
            let interface = &mut self.senders[place].interface;
            let channel = self.entry_channels.last().map_or(channel, |last| {
                let class = packets[Flit::new(packet, 0, 1)].header.class;
                interface.channel_among(
                    *self.entry_channels.get(usize::from(class)).unwrap_or(last),
                    now,
                )
            });
            interface.begin(channel, packet, length);
        }
        let (Sender { interface, flits_left, .. }, link) =
            (&mut self.senders[place], self.first_link + place);
        if interface.is_sending() {
            if let Some((channel, flit)) = interface.send(now) {
                if flit.is_head() {
                    let propagation = links.forward[link].pipe.delay() + interface.call_cycles();
                    let packet = &mut packets[flit];
                    (packet.header.stamp, packet.hops, packet.propagation) =
                        (now as u16, 0, propagation);
                    links.forward[link].packets += 1;
                }
                links.send(now, link, channel, flit);
            }
            if !interface.is_sending() && *flits_left == 0 {
                self.sources.entered(terminal, now);
            }
        }
        if interface.is_sending() || *flits_left > 0 {
            return true;
        }
        let due = self.sources.next_created(terminal).saturating_add(self.design.setup_cycles);
        if (now + 2..NEVER).contains(&due) {
            self.agenda.book(now + 1, due, terminal);
        }
        due <= now + 1 || self.retries.as_ref().is_some_and(|it| it.next_due(terminal) <= now)
    }

    /// A packet that was dropped, or else the next of the message at hand, or of a new one.
    #[inline(always)]
    fn next_packet(
        &mut self,
        source: TerminalId,
        packets: &mut Packets,
        routing: &dyn Routing,
        now: Cycle,
    ) -> Option<(PacketId, u32)> {
        if let Some(packet) = self.retries.as_mut().and_then(|it| it.take_due(source, now)) {
            return Some((packet, packets[Flit::new(packet, 0, 1)].header.length));
        }
        let (sender, packing) = (&mut self.senders[source as usize], self.design.packing);
        if packets.len() == Flit::PACKETS {
            return None;
        }
        if sender.flits_left == 0 {
            let message =
                self.sources.take(source, (now + 1).saturating_sub(self.design.setup_cycles))?;
            sender.flits_left = packing.flits(message.bits);
            sender.journey = self.journeys.begin(message, sender.flits_left, now);
            sender.messages += 1;
        }
        let length = packing.packet(sender.flits_left);
        if self.retries.as_mut().is_some_and(|it| !it.keep(source, length, now)) {
            return None;
        }
        sender.flits_left -= u64::from(length);
        let Message { destination, class, value, .. } = self.journeys.get(sender.journey).message;
        let (class, value) = (class.min(self.last_class), value.unwrap_or(0));
        let draw = |stream| routing.draw(source, destination, stream);
        let via = self.via_streams.get_mut(source as usize).map_or(0, draw);
        let header = Header { destination, source, via, length, stamp: 0, class, value };
        let (journey, is_last) = (sender.journey, sender.flits_left == 0);
        Some((packets.insert(Packet { header, journey, is_last, hops: 0, propagation: 0 }), length))
    }
}
