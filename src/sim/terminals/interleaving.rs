//! The clock edge of a terminal that has several send queues.

use super::sending::{Endpoint, NetworkSide};
use super::{Terminals, of_class};
use crate::base::TerminalId;
use crate::sim::interface::Interface;

impl Terminals {
    /// Each queue that is idle takes its next packet, and each link then sends one queue's flit.
    /// Says whether any queue is part-way through a message.
    #[cold]
    pub(super) fn tick_send_queues(
        &mut self,
        terminal: TerminalId,
        senders: &mut [Interface],
        network: &mut NetworkSide,
    ) -> bool {
        let endpoints = (terminal as usize..senders.len()).step_by(self.begun.len());
        for queue in 0..self.send_queues.as_ref().map_or(0, |it| it.count()) {
            endpoints.clone().for_each(|number| senders[number].turn_to(queue));
            self.tick_links(terminal, queue as u8, senders, network, Self::fill_queue);
        }
        let mut is_busy = false;
        for number in endpoints {
            is_busy |=
                self.send_in_turn(Endpoint::of(terminal, number), &mut senders[number], network);
        }
        is_busy
    }

    fn fill_queue(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) -> bool {
        if !sender.outgoing.is_sending()
            && let Some(packet) = self.next_packet(at, sender, network)
        {
            sender.begin(
                sender.outgoing.channel,
                packet,
                network.packets.get(packet).header.length,
            );
        }
        sender.outgoing.is_busy()
    }

    fn send_in_turn(
        &mut self,
        at: Endpoint,
        sender: &mut Interface,
        network: &mut NetworkSide,
    ) -> bool {
        let now = network.now;
        let terms = |packet| {
            let class = network.packets.get(packet).header.class;
            (class, of_class(&self.entry_channels, class).unwrap_or(u64::MAX))
        };
        if sender.take_turn(now, terms) && self.send_flit(at, sender, network) {
            let message = &self.message_records.get(sender.outgoing.message_record).message;
            self.sources.one_entered(message, now);
        }
        for waiting in sender.queues().filter(|it| it.is_sending()) {
            self.message_records.hold(waiting.message_record, waiting.unsent_of_message(), now);
        }
        sender.queues().any(|it| it.is_busy())
    }
}
