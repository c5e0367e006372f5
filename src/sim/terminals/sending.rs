//! A terminal's clock edge: it cuts messages into packets, and sends a flit on each of its links.

use super::{Sender, Terminals, carries, of_class};
use crate::base::flit::{Flit, PacketId};
use crate::base::packet::{Header, Packet, Packets, Trail, Verb};
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId};
use crate::routing::Routing;
use crate::sim::network::Network;
use crate::traffic::synthetic::NEVER;

impl Terminals {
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
        let is_busy = if self.senders.len() == self.begun.len() {
            self.tick_endpoint((terminal, terminal as usize), network, now)
        } else {
            self.tick_endpoints(terminal, network, now)
        };
        if is_busy {
            return true;
        }
        let due = self.sources.next_created(terminal).saturating_add(self.design.setup_cycles);
        if (now + 2..NEVER).contains(&due) {
            self.agenda.book(now + 1, due, terminal);
        }
        due <= now + 1
            || self.retries.as_ref().is_some_and(|it| it.next_due(terminal) <= now)
            || self.detours.as_ref().is_some_and(|it| !it.waiting[terminal as usize].is_empty())
            || self.next_reply(terminal).is_some_and(|ready| ready <= now)
    }

    /// The cycle from which its memory's next reply may leave.
    #[inline(always)]
    fn next_reply(&self, terminal: TerminalId) -> Option<Cycle> {
        Some(self.memories.as_ref()?.replies[terminal as usize].front()?.0)
    }

    /// A terminal's links take its messages in turn.
    #[inline(never)]
    fn tick_endpoints(&mut self, terminal: TerminalId, network: &mut Network, now: Cycle) -> bool {
        let (terminals, first) = (self.begun.len(), self.begun[terminal as usize] as usize);
        let links = self.senders.len() / terminals;
        let in_turn = (first..first + links).map(|it| it % links * terminals + terminal as usize);
        if !self.design.one_at_a_time {
            let tick = |is_busy, endpoint| {
                self.tick_endpoint((terminal, endpoint), network, now) | is_busy
            };
            return in_turn.fold(false, tick);
        }
        let only = self.only_endpoint(terminal, now);
        for endpoint in in_turn.filter(|&it| only.is_none_or(|only| only == it)) {
            let is_busy = self.tick_endpoint((terminal, endpoint), network, now);
            if is_busy || self.begun[terminal as usize] as usize > first {
                return is_busy;
            }
        }
        false
    }

    /// Where a terminal sends one message at a time: the endpoint of the one under way, of a reply
    /// that is due, or else one that is drawn for the next, unless its class will pick.
    fn only_endpoint(&self, terminal: TerminalId, now: Cycle) -> Option<usize> {
        let mut endpoints = (terminal as usize..self.senders.len()).step_by(self.begun.len());
        let is_under_way = |it: &Sender| it.interface.is_sending() || it.flits_left > 0;
        endpoints.clone().find(|&it| is_under_way(&self.senders[it])).or_else(|| {
            if self.class_copies.is_empty() {
                let seed = self.seed ^ self.begun[terminal as usize].rotate_right(32);
                let link =
                    Stream::new(seed, Purpose::Links, terminal).below(endpoints.len() as u32);
                return endpoints.nth(link as usize);
            }
            let class = self.sources.due_reply(terminal, self.noticed(now))?.class;
            endpoints.find(|&it| self.carries(it, class))
        })
    }

    /// Replies that were created before this cycle may leave.
    #[inline(always)]
    fn noticed(&self, now: Cycle) -> Cycle {
        (now + 1).saturating_sub(self.design.setup_cycles + self.design.notice_cycles)
    }

    /// Says whether it is part-way through a message.
    #[inline(always)]
    fn tick_endpoint(
        &mut self,
        (terminal, endpoint): (TerminalId, usize),
        Network { regions, packets, routing, .. }: &mut Network,
        now: Cycle,
    ) -> bool {
        let links = &mut regions[0].links;
        if !self.senders[endpoint].interface.is_sending()
            && !self.gate.is_shut
            && let Some(channel) = self.senders[endpoint].interface.next_channel(now)
            && let Some(packet) = self.next_packet((terminal, endpoint), packets, &**routing, now)
        {
            let (interface, header) =
                (&mut self.senders[endpoint].interface, &packets.get(packet).header);
            let channel = of_class(&self.entry_channels, header.class).map_or(channel, |allowed| {
                let roomy = interface.channels_with_room(allowed, self.request_room);
                interface.channel_among(if roomy == 0 { allowed } else { roomy }, now)
            });
            interface.begin(channel, packet, header.length);
            self.gate.ask(terminal, || header.destination);
        }
        let has_one_link = self.senders.len() == self.begun.len()
            || self.design.one_at_a_time
            || (self.memories.is_some() && endpoint < self.begun.len());
        let (Sender { interface, flits_left, journey }, link) =
            (&mut self.senders[endpoint], self.first_link + endpoint);
        if self.gate.holds(terminal) {
            self.journeys.hold(*journey, *flits_left + u64::from(interface.unsent()), now);
        } else if interface.is_sending() {
            if let Some((channel, flit)) = interface.send(now) {
                if flit.is_head() {
                    let propagation = links.forward[link].pipe.delay() + interface.call_cycles();
                    let header = &mut packets[flit].header;
                    header.stamp = now as u16;
                    if self.detours.is_none() && header.verb != Verb::Reply {
                        packets.set_trail(flit.packet(), Trail::default());
                    }
                    packets.extend_trail(flit.packet(), Trail { hops: 0, propagation });
                    links.forward[link].packets += 1;
                }
                links.send(now, link, channel, flit);
            }
            if !interface.is_sending() && *flits_left == 0 && has_one_link {
                self.sources.entered(terminal, now);
            }
        }
        interface.is_sending() || *flits_left > 0
    }

    /// A packet that must go again, or else the next of the message at hand, or of a new one.
    #[inline(always)]
    fn next_packet(
        &mut self,
        (source, endpoint): (TerminalId, usize),
        packets: &mut Packets,
        routing: &dyn Routing,
        now: Cycle,
    ) -> Option<PacketId> {
        if endpoint >= self.begun.len() && self.memories.is_some() {
            return self.take_reply(source, now);
        }
        if let Some(detours) = &mut self.detours
            && let waiting = &mut detours.waiting[source as usize]
            && let Some(&(due, _)) = waiting.front()
        {
            return if due <= now { waiting.pop_front().map(|it| it.1) } else { None };
        }
        let again = self.retries.as_mut().and_then(|it| it.take_due(source, now));
        if again.is_some() || packets.len() == Flit::PACKETS {
            return again;
        }
        if self.senders[endpoint].flits_left == 0 {
            self.next_message((source, endpoint), now)?;
        }
        let sender = &mut self.senders[endpoint];
        let journey = self.journeys.get(sender.journey);
        let (message, mut left, mut receiver) = (&journey.message, sender.flits_left, 0);
        if journey.receivers > 1 && !self.switches_copy {
            receiver = ((journey.all_flits() - left) / journey.flits) as u32;
            left = (left - 1) % journey.flits + 1;
        }
        let length = self.design.packing.packet(left);
        if self.retries.as_mut().is_some_and(|it| !it.keep(source, length, now)) {
            return None;
        }
        sender.flits_left -= u64::from(length);
        let destination = self.groups.receiver(message, receiver);
        let is_copied = journey.receivers > 1 && self.switches_copy;
        let draw = |stream| routing.draw(source, destination, stream);
        let header = Header {
            destination,
            source,
            via: self.via_streams.get_mut(source as usize).map_or(0, draw),
            length,
            stamp: 0,
            class: message.class.min(self.last_class),
            verb: if is_copied { Verb::Multicast } else { message.verb },
            address: message.address,
            value: message.value.unwrap_or(0),
        };
        let (journey, is_last) = (sender.journey, left == u64::from(length));
        let id = packets.insert(Packet { header, journey, goal: destination, is_last });
        if is_copied {
            packets.list(id).extend(self.groups.receivers(message));
        }
        Some(id)
    }

    /// The second link of a terminal with a memory carries only its replies.
    #[inline(never)]
    fn take_reply(&mut self, terminal: TerminalId, now: Cycle) -> Option<PacketId> {
        self.next_reply(terminal).filter(|&ready| ready <= now)?;
        self.intakes.iter_mut().for_each(|intakes| intakes.replied(terminal));
        Some(self.memories.as_mut()?.replies[terminal as usize].pop_front()?.1)
    }

    #[inline(always)]
    fn next_message(&mut self, (source, endpoint): (TerminalId, usize), now: Cycle) -> Option<()> {
        let (copy, interface) = (self.copy_of(endpoint), &self.senders[endpoint].interface);
        let is_carried = |class| carries(&self.class_copies, copy, class);
        let has_room = |class| {
            let allowed = of_class(&self.entry_channels, class).filter(|_| self.request_room > 0);
            allowed.is_none_or(|it| interface.channels_with_room(it, self.request_room) != 0)
        };
        let set_up = (now + 1).saturating_sub(self.design.setup_cycles);
        let noticed = self.noticed(now);
        let message = match self.sources.take_reply(source, noticed, is_carried) {
            Some(reply) => {
                self.intakes.iter_mut().for_each(|intakes| intakes.replied(source));
                reply
            }
            None => self.sources.take(source, set_up, |it| is_carried(it) && has_room(it))?,
        };
        let (flits, receivers) =
            (self.design.packing.flits(message.bits), self.groups.count(&message));
        let sender = &mut self.senders[endpoint];
        sender.journey = self.journeys.begin(message, (flits, receivers), now);
        sender.flits_left = flits * u64::from(if self.switches_copy { 1 } else { receivers });
        self.begun[source as usize] += 1;
        // A saturating source must keep all of its links busy.
        if self.senders.len() > self.begun.len()
            && self.memories.is_none()
            && !self.design.one_at_a_time
        {
            self.sources.entered(source, now.saturating_sub(1));
        }
        Some(())
    }
}
