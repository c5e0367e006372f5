//! What a terminal does with the flits that reach it, and with the news of lost packets.

use super::Terminals;
use super::bandwidth::MemoryBandwidth;
use super::ejection::RequestPacket;
use crate::base::flit::{Flit, PacketId};
use crate::base::packet::{Header, Packet, Packets, Verb};
use crate::base::{Cycle, Vc};
use crate::component::link::FlowControl;
use crate::netlist::Resend;
use crate::sim::engine::Links;
use crate::sim::engine::Network;
use crate::sim::engine::calendar::{Calendar, Pipe, Sink};
use crate::sim::supervision::Detours;

impl Terminals {
    /// Each takes what its links deliver.
    #[inline]
    pub fn receive(&mut self, Network { regions, packets, .. }: &mut Network, now: Cycle) {
        let Links { flits, credits, backward, .. } = &mut regions[0].links;
        let backward = &backward[self.first_receiver..];
        for credit in credits.arrivals(now, Sink::Terminal) {
            self.senders[credit.node as usize].receive_credit(credit.vc, now);
        }
        if let Some(log) = &mut self.log {
            log.arrived
                .extend(flits.arriving(now, Sink::Terminal).iter().map(|it| (it.node, it.item)));
        }
        let arriving = flits.arriving(now, Sink::Terminal).iter().map(|it| it.item);
        self.message_records.prefetch(arriving.map(|flit| packets[flit].message_record));
        let Some(mut ejection) = self.ejection.take() else {
            for it in flits.arrivals(now, Sink::Terminal) {
                self.accept((it.vc, it.item), (credits, backward[it.node as usize]), packets, now);
            }
            return;
        };
        for it in flits.arrivals(now, Sink::Terminal) {
            let packet = &packets[it.item];
            let (message_record, flits) =
                (self.message_records.get(packet.message_record), packet.header.length);
            let request = RequestPacket {
                message: packet.message_record,
                message_flits: message_record.flits,
                flits,
            };
            let request = match packet.header.verb {
                // A memory answers each packet.
                Verb::Request => Some(RequestPacket { message_flits: flits.into(), ..request }),
                _ => self.sources.is_answered(&message_record.message).then_some(request),
            };
            let costs_overhead = packet.is_last && packet.header.verb != Verb::Request;
            let payload =
                |memory: &MemoryBandwidth| memory.payload_bits(message_record, it.item.is_head());
            let bits = self.bandwidth.as_deref().map_or(0.0, payload);
            ejection.receive(it.node as usize, it.vc, it.item, request, costs_overhead, bits);
        }
        let mut bandwidth = self.bandwidth.take();
        ejection.take(now, bandwidth.as_deref_mut(), |endpoint, channel, flit| {
            self.accept((channel, flit), (credits, backward[endpoint]), packets, now);
        });
        (self.ejection, self.bandwidth) = (Some(ejection), bandwidth);
    }

    #[inline(always)]
    fn accept(
        &mut self,
        (channel, flit): (Vc, Flit),
        (credits, back): (&mut Calendar<()>, Pipe),
        packets: &mut Packets,
        now: Cycle,
    ) {
        match self.flow {
            FlowControl::Credits => credits.send(now, back, channel, ()),
            FlowControl::Handshake if flit.is_head() => {
                return credits.send(now, back, FlowControl::ACKNOWLEDGE, ());
            }
            _ => {}
        }
        self.flits_arrived += 1;
        if flit.is_tail() {
            self.arrived(flit.packet(), packets, now);
        }
    }

    #[inline(always)]
    fn arrived(&mut self, id: PacketId, packets: &mut Packets, now: Cycle) {
        let is_plain = packets.get(id).header.verb == Verb::Deliver && !self.packets_return;
        if is_plain || self.attend_to(id, packets, now) {
            self.end_packet(id, packets, false, now);
        }
    }

    /// Says whether the packet ends here.
    #[cold]
    fn attend_to(&mut self, id: PacketId, packets: &mut Packets, now: Cycle) -> bool {
        let Packet { header: Header { source, destination, length, verb, .. }, goal, .. } =
            *packets.get(id);
        if let Some(Detours { resend, waiting }) = &mut self.detours
            && goal != destination
        {
            let (sender, pause) = match resend {
                Resend::FromThere => (destination, 0),
                // Longer with each try. Sent at once, it could close the same dependency cycle forever.
                Resend::FromSource => (source, packets.path_length(id).propagation),
            };
            packets.get_mut(id).header.destination = goal;
            waiting[sender as usize].push_back((now + pause, id));
            self.agenda.book(now, now, sender);
            self.flits_arrived -= u64::from(length);
            return false;
        }
        if verb != Verb::Deliver && !self.obey(id, packets, now) {
            return false;
        }
        if let Some(retries) = &mut self.retries {
            retries.arrived(source, length, now);
        }
        if let Some(reassembly) = &mut self.reassembly
            && let packet = packets.get(id)
            && !reassembly.accept(packet, self.message_records.get(packet.message_record).flits)
        {
            // The refusal takes as long to reach the sender as the flit took to come.
            let due = now + packets.path_length(id).propagation;
            reassembly.resend(source, id, due);
            self.agenda.book(now, due, source);
            self.flits_arrived -= 1;
            return false;
        }
        true
    }

    /// Does what a packet's verb asks of its destination. Says whether the packet ends here.
    fn obey(&mut self, id: PacketId, packets: &mut Packets, now: Cycle) -> bool {
        let packet = packets.get_mut(id);
        let Header { destination, length, verb, value, .. } = packet.header;
        match (verb, &mut self.memories) {
            (Verb::Request, Some(memories)) => {
                let reply_cycles = self.reply_cycles[destination as usize];
                let ready = now + reply_cycles;
                memories.serve(&mut packet.header);
                memories.replies[destination as usize].push_back((ready, id));
                packets.add_propagation(id, reply_cycles);
                self.agenda.book(now, ready, destination);
                self.flits_arrived -= u64::from(length);
                return false;
            }
            (Verb::Reply, Some(memories)) => {
                memories.check(
                    &self.message_records.get(packet.message_record).message,
                    &packet.header,
                );
            }
            (Verb::Contribute, _) => {
                for absorbed in std::mem::take(packets.list(id)) {
                    packets.get_mut(absorbed).header.value = value;
                    self.flits_arrived += 1;
                    self.end_packet(absorbed, packets, false, now);
                }
            }
            _ => packets.list(id).clear(),
        }
        true
    }

    #[inline(always)]
    fn end_packet(&mut self, id: PacketId, packets: &Packets, is_lost: bool, now: Cycle) {
        self.ended.push(id);
        let Some(message_record) = self.message_records.end_packet(
            (packets.get(id), packets.path_length(id)),
            is_lost,
            now,
        ) else {
            return;
        };
        if self.hears_of_ends
            && let delay = self.reply_cycles.get(message_record.message.destination as usize)
            && let reply_cycle = (!message_record.has_lost).then(|| now + delay.unwrap_or(&0))
            && let Some(terminal) = self.sources.ended(
                &message_record.message,
                now + self.design.notice_cycles,
                reply_cycle,
            )
        {
            self.sending.insert(terminal as usize);
        }
    }

    /// A fault has swallowed a packet, which is not sent again.
    pub fn lose(&mut self, tail: Flit, packets: &Packets, now: Cycle) {
        let Header { source, length, .. } = packets[tail].header;
        self.retries.iter_mut().for_each(|retries| retries.arrived(source, length, now));
        self.end_packet(tail.packet(), packets, true, now);
    }

    /// The end of a cycle in which switches dropped packets.
    #[cold]
    pub fn take_losses(&mut self, Network { regions, packets, .. }: &mut Network, now: Cycle) {
        let links = &mut regions[0].links;
        // Not the order in which the switches were ticked.
        links.discarded.sort_unstable_by_key(|&tail| {
            (packets[tail].header.source, packets[tail].header.stamp)
        });
        for tail in links.discarded.drain(..) {
            let source = packets[tail].header.source;
            if let Some(retries) = &mut self.retries {
                self.agenda.book(now + 1, retries.dropped(source, tail.packet(), now), source);
            } else {
                self.end_packet(tail.packet(), packets, true, now);
            }
        }
    }
}
