//! A terminal's next packet: one that has come back to it, or the next piece of a message.

use std::ops::ControlFlow;

use super::processors::Processor;
use super::sending::{Endpoint, NetworkSide};
use super::{Terminals, carries, of_class};
use crate::base::flit::{Flit, PacketId};
use crate::base::packet::{Header, Packet, Verb};
use crate::base::{Cycle, TerminalId};
use crate::netlist::queue_of;
use crate::sim::interface::{Interface, Outgoing};
use crate::sim::message_records::MessageRecord;
use crate::traffic::message::Message;
use crate::traffic::synthetic::NEVER;

impl Terminals {
    #[inline(always)]
    pub(super) fn next_packet(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) -> Option<PacketId> {
        let now = network.now;
        if self.packets_return
            && let ControlFlow::Break(packet) = self.take_returned(at, now)
        {
            return packet;
        }
        if network.packets.len() == Flit::PACKETS {
            return None;
        }
        if sender.outgoing.flits_left == 0 {
            self.begin_next_message(at, sender, now);
        }
        if sender.outgoing.flits_left == 0 {
            return None;
        }
        self.cut(at, &mut sender.outgoing, network)
    }

    /// The next packet of the outgoing message.
    #[inline(always)]
    fn cut(
        &mut self,
        at @ Endpoint { terminal: source, .. }: Endpoint,
        outgoing: &mut Outgoing,
        &mut NetworkSide { now, ref mut packets, routing, .. }: &mut NetworkSide,
    ) -> Option<PacketId> {
        let MessageRecord { ref message, flits, receivers, .. } =
            *self.message_records.get(outgoing.message_record);
        let (mut left, mut receiver) = (outgoing.flits_left, 0);
        if receivers > 1 && !self.switches_copy {
            receiver = ((flits * u64::from(receivers) - left) / flits) as u32;
            left = (left - 1) % flits + 1;
        }
        let length = self.design.packing.packet(left);
        if self.retries.as_mut().is_some_and(|it| !it.keep(source, length, now)) {
            return None;
        }
        outgoing.flits_left -= u64::from(length);
        let destination = self.groups.receiver(message, receiver);
        let is_copied = receivers > 1 && self.switches_copy;
        let header = Header {
            destination,
            source,
            via: self.vias.next(routing, at, destination),
            length,
            stamp: message.created as u32,
            class: message.class.min(self.last_class),
            verb: if is_copied { Verb::Multicast } else { message.verb },
            address: message.address,
            value: message.value.unwrap_or(0),
        };
        let (message_record, is_last) = (outgoing.message_record, left == u64::from(length));
        let offset = (flits - left) as u32;
        let id =
            packets.insert(Packet { header, message_record, goal: destination, offset, is_last });
        if is_copied {
            packets.list(id).extend(self.groups.receivers(message));
        }
        Some(id)
    }

    /// Whether a packet that has come back waits to go.
    #[cold]
    pub(super) fn has_returned(&self, terminal: TerminalId, now: Cycle) -> bool {
        self.retries.as_ref().is_some_and(|it| it.next_due(terminal) <= now)
            || self.reassembly.as_ref().is_some_and(|it| it.next_due(terminal) <= now)
            || self.detours.as_ref().is_some_and(|it| !it.waiting[terminal as usize].is_empty())
            || self.memories.as_ref().is_some_and(|it| it.has_reply(terminal, now))
    }

    /// Whether a packet that has come back must wait for a later cycle, however quiet the network is.
    pub fn awaits_resend(&self, now: Cycle) -> bool {
        let detours = self.detours.iter().flat_map(|it| it.waiting.iter().flatten()).map(|it| it.0);
        let terminals = 0..self.begun.len() as TerminalId;
        let refused =
            self.reassembly.iter().flat_map(|it| terminals.clone().map(|at| it.next_due(at)));
        detours.chain(refused).any(|due| (now..NEVER).contains(&due))
    }

    /// Breaks if no new packet may go before one that has come back, and gives that if it is due.
    #[cold]
    fn take_returned(&mut self, at: Endpoint, now: Cycle) -> ControlFlow<Option<PacketId>> {
        let terminal = at.terminal;
        // The second link of a terminal with a memory carries only its replies.
        if let Some(memories) = &mut self.memories
            && at.number >= self.begun.len()
        {
            let reply = memories.take_reply(terminal, now);
            if let Some(ejection) = self.ejection.as_mut().filter(|_| reply.is_some()) {
                ejection.replied(terminal);
            }
            return ControlFlow::Break(reply);
        }
        if let Some(detours) = &mut self.detours
            && let waiting = &mut detours.waiting[terminal as usize]
            && let Some(&(due, _)) = waiting.front()
        {
            return ControlFlow::Break(
                (due <= now).then(|| waiting.pop_front()).flatten().map(|it| it.1),
            );
        }
        let refused = self.reassembly.as_mut().and_then(|it| it.take_due(terminal, now));
        match refused.or_else(|| self.retries.as_mut()?.take_due(terminal, now)) {
            None => ControlFlow::Continue(()),
            again => ControlFlow::Break(again),
        }
    }

    /// If the endpoint has one that it may take.
    #[inline(always)]
    fn begin_next_message(&mut self, at: Endpoint, sender: &mut Interface, now: Cycle) {
        let set_up = (now + 1).saturating_sub(self.design.setup_cycles);
        if let Some(generator) = self.sources.sole_generator().filter(|_| self.takes_any) {
            if generator.next_created(at.terminal) < set_up {
                let message = generator.take(at.terminal);
                self.begin_message(at, message, sender, now);
            }
        } else if let Some(message) = self.choose_message(at, sender, set_up, now) {
            self.begin_message(at, message, sender, now);
        }
    }

    #[inline(always)]
    fn begin_message(
        &mut self,
        at: Endpoint,
        message: Message,
        sender: &mut Interface,
        now: Cycle,
    ) {
        let (flits, receivers) =
            (self.design.packing.flits(message.bits), self.groups.count(&message));
        sender.outgoing.message_record =
            self.message_records.begin(message, (flits, receivers), now);
        sender.outgoing.flits_left =
            flits * u64::from(if self.switches_copy { 1 } else { receivers });
        self.begun[at.terminal as usize] += 1;
        // A saturating source must keep all of its links busy.
        if self.sources.are_saturating() && !self.takes_turns(at) {
            self.sources.entered(at.terminal, now.saturating_sub(1));
        }
    }

    /// A reply, or else the best message from before `set_up` that this endpoint can take.
    #[cold]
    fn choose_message(
        &mut self,
        Endpoint { terminal, number, queue }: Endpoint,
        interface: &Interface,
        set_up: Cycle,
        now: Cycle,
    ) -> Option<Message> {
        let (copy, noticed) = (self.copy_of(number), self.noticed(now));
        let mut processor = self.ejection.as_mut().and_then(|it| it.processor(terminal));
        if let Some(processor) = &mut processor
            && (self.sources.next_created(terminal) >= set_up || !processor.prepare(now))
        {
            return None;
        }
        let is_queued = |class| queue_of(&self.send_queues, class) == queue;
        let is_carried = |class| carries(&self.class_copies, copy, class) && is_queued(class);
        let has_room = |class| {
            let allowed = of_class(&self.entry_channels, class).filter(|_| self.request_room > 0);
            allowed.is_none_or(|it| interface.channels_with_room(it, self.request_room, now) != 0)
        };
        let reply = self.sources.take_reply(terminal, noticed, is_carried);
        let is_wanted = |class, named: Option<u8>| {
            let is_here =
                named.map_or(is_carried(class), |it| usize::from(it) == copy && is_queued(class));
            is_here && has_room(class)
        };
        let message = reply.or_else(|| self.sources.take(terminal, set_up, is_wanted))?;
        processor.into_iter().for_each(Processor::sent);
        if reply.is_some() {
            self.ejection.iter_mut().for_each(|ejection| ejection.replied(terminal));
        }
        Some(message)
    }

    /// Replies that were created before this cycle may leave.
    pub(super) fn noticed(&self, now: Cycle) -> Cycle {
        (now + 1).saturating_sub(self.design.setup_cycles + self.design.notice_cycles)
    }
}
