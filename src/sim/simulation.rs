//! The machine: a network and its terminals on one clock.

use std::sync::Arc;

use super::agenda::Agenda;
use super::interface::Interface;
use super::network::Network;
use super::sources::Sources;
use crate::base::error::{Error, Result};
use crate::base::flit::{Flit, PacketId};
use crate::base::mask::Mask;
use crate::base::packet::{Header, Packet};
use crate::base::{Cycle, MAX_MESSAGE_BYTES, TerminalId};
use crate::component::link::Sink;
use crate::netlist::Design;
use crate::topology::End;
use crate::traffic::message::Message;
use crate::traffic::synthetic::{Generator, NEVER};

/// A network that its owner drives cycle by cycle.
#[derive(Debug)]
pub struct Simulation {
    pub(super) design: Arc<Design>,
    pub(super) now: Cycle,
    pub(super) network: Network,
    pub(super) interfaces: Vec<Interface>,
    pub(super) sources: Sources,
    /// The terminals that have a message ready. The others rest until the agenda wakes them.
    sending: Mask,
    agenda: Agenda,
    /// By packet.
    pub(super) journeys: Vec<Option<Journey>>,
    deliveries: Vec<Delivery>,
    pub(super) totals: Totals,
}

/// A message that has entered the network.
#[derive(Debug, Clone, Copy)]
pub(super) struct Journey {
    pub message: Message,
    pub flits: u32,
    pub entered: Cycle,
    /// How many messages entered before it.
    pub number: u64,
}

/// A message whose last flit has arrived.
#[derive(Debug, Clone, Copy)]
pub struct Delivery {
    packet: PacketId,
    pub(super) journey: Journey,
    pub(super) arrived: Cycle,
    pub(super) hops: u32,
    pub(super) propagation: Cycle,
}

impl Delivery {
    /// The message as it was offered.
    pub fn message(&self) -> Message {
        self.journey.message
    }

    /// The cycles from its creation until its last flit arrived.
    pub fn latency(&self) -> u64 {
        self.arrived - self.journey.message.created
    }
}

/// Counts since reset.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Totals {
    pub messages_entered: u64,
    pub flits_arrived: u64,
    /// Switches ticked, as a measure of the time spent.
    pub effort: u64,
}

impl Simulation {
    /// A network at reset, which carries only what is [offered](Self::offer).
    pub fn new(design: impl Into<Arc<Design>>) -> Self {
        Self::with_generator(design.into(), None)
    }

    pub(super) fn with_generator(design: Arc<Design>, generator: Option<Generator>) -> Self {
        let terminals = 0..design.terminals();
        let uplink = |terminal| design.link_plan(design.graph.leaving(End::Terminal(terminal)));
        let mut simulation = Self {
            now: 0,
            network: Network::new(&design),
            interfaces: terminals
                .clone()
                .map(|terminal| Interface::new(&uplink(terminal)))
                .collect(),
            sources: Sources::new(generator),
            sending: Mask::new(terminals.len()),
            agenda: Agenda::new(),
            journeys: Vec::new(),
            deliveries: Vec::new(),
            totals: Totals::default(),
            design,
        };
        // Each terminal finds out for itself when its first message is due.
        terminals.for_each(|terminal| simulation.sending.insert(terminal as usize));
        simulation
    }

    /// The cycle that the next [`tick`](Self::tick) simulates.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Creates a message in the current cycle. It queues at its source for as long as it must.
    pub fn offer(&mut self, message: Message) -> Result<()> {
        let (highest, terminals) =
            (message.source.max(message.destination), self.design.terminals());
        if highest >= terminals {
            let remedy = format!("the terminals are 0 to {}", terminals - 1);
            return Err(Error::new(format!("there is no terminal {highest}")).remedy(remedy));
        }
        if message.bits > 8 * MAX_MESSAGE_BYTES {
            return Err(Error::new(format!("a message holds at most {MAX_MESSAGE_BYTES} bytes")));
        }
        if self.sources.offer(Message { created: self.now, ..message }) {
            self.agenda.book(
                self.now,
                self.now + self.design.interface.setup_cycles,
                message.source,
            );
        }
        Ok(())
    }

    /// Simulates one cycle, and gives the messages whose last flits arrived in it.
    pub fn tick(&mut self) -> &[Delivery] {
        self.receive();
        self.advance();
        &self.deliveries
    }

    pub(super) fn deliveries(&self) -> &[Delivery] {
        &self.deliveries
    }

    /// The start of a cycle: whatever the links deliver stands in its receiver's registers.
    #[inline]
    pub(super) fn receive(&mut self) {
        let now = self.now;
        // A delivered packet keeps its name to the end of its cycle, for those who watch.
        for delivery in self.deliveries.drain(..) {
            self.network.packets.remove(delivery.packet);
            self.journeys[delivery.packet as usize] = None;
        }
        self.network.receive(now);

        let Network { links, packets, .. } = &mut self.network;
        for credit in links.credits.arrivals(now, Sink::Terminal) {
            self.interfaces[credit.node as usize].receive_credit(credit.channel);
        }
        let first_terminal = self.design.graph.receiver(End::Terminal(0));
        for arrival in links.flits.arrivals(now, Sink::Terminal) {
            let flit = arrival.item;
            self.totals.flits_arrived += 1;
            links.credits.send(
                now,
                links.backward[first_terminal + arrival.node as usize],
                arrival.channel,
                (),
            );
            if flit.is_tail()
                && let Some(journey) = self.journeys[flit.packet() as usize]
            {
                let Packet { hops, propagation, .. } = packets[flit];
                self.deliveries.push(Delivery {
                    packet: flit.packet(),
                    journey,
                    arrived: now,
                    hops,
                    propagation,
                });
            }
        }
    }

    /// The rest of a cycle: terminals and switches decide, and the clock edge follows.
    #[inline]
    pub(super) fn advance(&mut self) {
        self.tick_terminals();
        self.tick_switches();
    }

    #[inline]
    pub(super) fn tick_switches(&mut self) {
        self.totals.effort += 1 + self.network.tick(self.now);
        self.now += 1;
    }

    #[inline(never)]
    pub(super) fn tick_terminals(&mut self) {
        let mut sending = std::mem::take(&mut self.sending);
        self.agenda.wake(self.now, |terminal| sending.insert(terminal as usize));
        sending.retain(|terminal| self.tick_terminal(terminal as TerminalId));
        self.sending = sending;
    }

    /// Says whether the terminal has something to send in the next cycle too.
    #[inline(always)]
    fn tick_terminal(&mut self, terminal: TerminalId) -> bool {
        let (now, setup) = (self.now, self.design.interface.setup_cycles);
        let link = self.design.graph.leaving(End::Terminal(terminal));
        let interface = &mut self.interfaces[terminal as usize];
        let Network { links, packets, .. } = &mut self.network;

        if !interface.is_sending()
            && packets.len() < Flit::PACKETS
            && let Some(channel) = interface.next_channel()
            && let Some(message) = self.sources.take(terminal, (now + 1).saturating_sub(setup))
        {
            let Message { destination, class, value, .. } = message;
            let header = Header { destination, stamp: now as u16, class, value };
            let propagation = links.forward[link].pipe.delay();
            links.forward[link].packets += 1;
            let packet = packets.insert(Packet { header, hops: 0, propagation });
            let flits = Message::flits_in(message.bits, self.design.link.width);
            if self.journeys.len() <= packet as usize {
                self.journeys.push(None);
            }
            let number = self.totals.messages_entered;
            self.journeys[packet as usize] = Some(Journey { message, flits, entered: now, number });
            self.totals.messages_entered += 1;
            interface.begin(channel, packet, flits);
        }
        if interface.is_sending() {
            if let Some((channel, flit)) = interface.send() {
                links.send(now, link, channel, flit);
            }
            if interface.is_sending() {
                return true;
            }
            if let Some(generator) = &mut self.sources.generator {
                generator.entered(terminal, now);
            }
        }

        let due = self.sources.next_created(terminal).saturating_add(setup);
        if (now + 2..NEVER).contains(&due) {
            self.agenda.book(now + 1, due, terminal);
        }
        due <= now + 1
    }

    /// Moves the clock over cycles in which nothing would happen, but not past `limit`.
    #[inline]
    pub(super) fn skip_silence(&mut self, limit: Cycle) {
        if self.network.awake.is_empty() && self.sending.is_empty() {
            let due = self.agenda.next_due(self.now).map_or(limit, |due| due.min(limit));
            self.now = self.network.next_arrival(self.now, due).max(self.now);
        }
    }

    /// The messages in the network after the last tick.
    pub(super) fn under_way(&self) -> impl Iterator<Item = &Journey> {
        let mut delivered: Vec<_> =
            self.deliveries.iter().map(|delivery| delivery.journey.number).collect();
        delivered.sort_unstable();
        self.journeys
            .iter()
            .flatten()
            .filter(move |it| delivered.binary_search(&it.number).is_err())
    }
}
