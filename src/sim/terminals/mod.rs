//! The terminals: each takes messages from its sources, cuts them into packets and sends them, and
//! takes whatever arrives.

mod sending;

use std::collections::VecDeque;

use super::agenda::Agenda;
use super::gate::Gate;
use super::interface::Interface;
use super::journeys::Journeys;
use super::network::Network;
use super::retries::Retries;
use super::sources::Sources;
use super::supervision::Detours;
use crate::base::Cycle;
use crate::base::flit::{Flit, PacketId};
use crate::base::mask::Mask;
use crate::base::packet::{Header, Packet, Packets};
use crate::base::random::{Purpose, Stream};
use crate::component::link::{FlowControl, Sink};
use crate::netlist::{Design, InterfaceDesign, RecoveryPlan, Resend};
use crate::switch::design::Switching;
use crate::topology::End;
use crate::traffic::message::Message;

#[derive(Debug)]
pub struct Terminals {
    /// By endpoint: each of a terminal's links has its own.
    pub senders: Vec<Sender>,
    /// By terminal, the messages begun so far.
    pub begun: Vec<u64>,
    pub gate: Gate,
    detours: Option<Detours>,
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
    /// By class, the copy of the network that it takes, or empty if all may take any.
    class_copies: Vec<u32>,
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
            Sender { interface: Interface::new(design, terminal, &plan), journey: 0, flits_left: 0 }
        };
        // Each terminal finds out for itself when its first message is due.
        let mut sending = Mask::new(count as usize);
        (0..count as usize).for_each(|terminal| sending.insert(terminal));
        let deflects = design.bufferless() == Some(Switching::Deflection);
        Self {
            senders: (0..graph.terminals()).map(sender).collect(),
            begun: vec![0; count as usize],
            gate: Gate::new(count, design.routes.central.is_some()),
            detours: design.routes.recovery.map(|RecoveryPlan { resend, .. }| Detours {
                resend,
                waiting: vec![VecDeque::new(); count as usize],
            }),
            class_copies: design.routes.class_copies.clone(),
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

    /// Forgets what ended in the last cycle.
    #[inline]
    pub fn begin_cycle(&mut self, packets: &mut Packets) {
        self.ended.drain(..).for_each(|packet| packets.remove(packet));
        self.journeys.begin_cycle();
    }

    /// Each takes what its links deliver.
    #[inline]
    pub fn receive(&mut self, Network { links, packets, .. }: &mut Network, now: Cycle) {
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
                self.arrived(flit, &mut packets[flit], now);
            }
        }
    }

    #[inline]
    fn arrived(&mut self, tail: Flit, packet: &mut Packet, now: Cycle) {
        let Header { source, destination, length, .. } = packet.header;
        if let Some(Detours { resend, waiting }) = &mut self.detours
            && let goal = self.journeys.get(packet.journey).message.destination
            && goal != destination
        {
            let sender = if *resend == Resend::FromThere { destination } else { source };
            packet.header.destination = goal;
            waiting[sender as usize].push_back(tail.packet());
            self.agenda.book(now, now, sender);
            self.flits_arrived -= u64::from(length);
            return;
        }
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

    /// A fault has swallowed a packet, which is not sent again.
    pub fn lose(&mut self, tail: Flit, packets: &Packets, now: Cycle) {
        let Header { source, length, .. } = packets[tail].header;
        self.retries.iter_mut().for_each(|retries| retries.arrived(source, length, now));
        self.journeys.end_packet(&packets[tail], true, now);
        self.ended.push(tail.packet());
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
}
