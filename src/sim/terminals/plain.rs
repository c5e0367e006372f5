//! The clock edge of plain terminals: the steps of `sending` and `cutting`, less all that they never need.
//!
//! Each has one link and one queue, and sends one plain generator's messages as one packet each. Most
//! runs have such terminals, and on a single switch they are most of the work.

use super::Terminals;
use super::sending::Reach;
use crate::base::TerminalId;
use crate::base::flit::Flit;
use crate::base::packet::{Header, Packet, Trail};
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::sim::sources::Sources;
use crate::traffic::synthetic::NEVER;

/// If a design's terminals are plain, the flits of each message.
pub fn flits(design: &Design, flow: FlowControl, sources: &mut Sources) -> Option<u32> {
    let interface = &design.interface;
    let flits = interface.packing.flits(sources.sole_generator()?.plain_bits()?);
    let is_plain = design.graph.terminals() == design.terminals()
        && design.send_queues.is_none()
        && flow != FlowControl::Handshake
        && (interface.retry.is_none()
            && interface.overhead.is_none()
            && !interface.stamps_creation)
        && design.routes.entry_channels().is_empty()
        && !design.is_supervised();
    Some(interface.packing.packet(flits)).filter(|&packet| is_plain && flits == u64::from(packet))
}

impl Terminals {
    #[inline(never)]
    pub(super) fn tick_plain(&mut self, flits: u32, Reach { now, packets, routing, links }: Reach) {
        let Self { sending, senders, sources, journeys, agenda, vias, .. } = self;
        let Some(generator) = sources.sole_generator() else { return };
        let setup_cycles = self.design.setup_cycles;
        let set_up = (now + 1).saturating_sub(setup_cycles);
        sending.retain(
            #[inline(always)]
            |number| {
                let (source, sender) = (number as TerminalId, &mut senders[number]);
                let link = self.first_link + number;
                if !sender.outgoing.is_sending()
                    && let Some(channel) = sender.next_channel(now)
                    && packets.len() < Flit::PACKETS
                    && let Some(message) = generator.take_plain(source, set_up)
                {
                    let (destination, class) =
                        (message.destination, message.class.min(self.last_class));
                    let journey = journeys.begin(message, (flits.into(), 1), now);
                    let via = vias.next(routing, number, destination);
                    let header = Header {
                        destination,
                        source,
                        via,
                        length: flits,
                        class,
                        stamp: now as u32,
                        ..Header::default()
                    };
                    let packet = packets.insert(Packet {
                        header,
                        journey,
                        goal: destination,
                        offset: 0,
                        is_last: true,
                    });
                    // Its head leaves in this cycle.
                    let link = &mut links.forward[link];
                    link.packets += 1;
                    packets.set_trail(packet, Trail { hops: 0, propagation: link.pipe.delay() });
                    self.begun[number] += 1;
                    sender.outgoing.journey = journey;
                    sender.begin(channel, packet, flits);
                }
                if sender.outgoing.is_sending()
                    && let Some((channel, flit)) = sender.send(now)
                {
                    links.send(now, link, channel, flit);
                }
                if !sender.outgoing.is_sending()
                    && let due @ ..NEVER = generator.next_created(source)
                {
                    agenda.book(now + 1, (due + setup_cycles).max(now + 1), source);
                }
                sender.outgoing.is_sending()
            },
        );
    }
}
