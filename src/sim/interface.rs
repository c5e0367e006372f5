//! The sending half of a terminal.

use smallvec::SmallVec;

use crate::base::flit::{Flit, PacketId};
use crate::base::{Channel, bits_for};
use crate::component::credit_counter::CreditCounter;
use crate::component::describe::{Cell, Reader, Value};
use crate::switch::site::{InFlight, LinkPlan, Site};

/// Sends one packet at a time, a flit a cycle while its channel has credit. Each packet takes the
/// first channel with a credit after the one that the last packet took.
#[derive(Debug, Clone)]
pub struct Interface {
    credits: SmallVec<[CreditCounter; 4]>,
    channel: Channel,
    packet: PacketId,
    length: u32,
    sent: u32,
    /// The messages begun so far.
    pub messages: u64,
}

impl Interface {
    pub fn new(plan: &LinkPlan) -> Self {
        let channels = plan.link.channels;
        let credits = smallvec::smallvec![CreditCounter::new(plan.credits); channels.into()];
        Self { credits, channel: channels - 1, packet: 0, length: 0, sent: 0, messages: 0 }
    }

    #[inline]
    pub fn is_sending(&self) -> bool {
        self.sent < self.length
    }

    /// The channel that a new packet would take.
    #[inline]
    pub fn next_channel(&self) -> Option<Channel> {
        let mut channel = self.channel;
        for _ in 0..self.credits.len() {
            channel = if usize::from(channel) + 1 == self.credits.len() { 0 } else { channel + 1 };
            if self.credits[usize::from(channel)].has_credit() {
                return Some(channel);
            }
        }
        None
    }

    #[inline]
    pub fn begin(&mut self, channel: Channel, packet: PacketId, length: u32) {
        (self.channel, self.packet, self.length, self.sent) = (channel, packet, length, 0);
        self.messages += 1;
    }

    /// The clock edge of a cycle in which it is sending. Gives the flit that leaves, if one can.
    #[inline]
    pub fn send(&mut self) -> Option<(Channel, Flit)> {
        let credits = &mut self.credits[usize::from(self.channel)];
        if !credits.has_credit() {
            return None;
        }
        credits.spend();
        self.sent += 1;
        Some((self.channel, Flit::new(self.packet, self.sent - 1, self.length)))
    }

    #[inline]
    pub fn receive_credit(&mut self, channel: Channel) {
        self.credits[usize::from(channel)].refund();
    }

    /// The contents of a terminal's instance, with the link that it drives.
    pub fn describe(&self, reader: &mut dyn Reader, site: &Site, in_flight: &dyn InFlight) {
        reader.instance("out", Cell::Group, |reader| {
            let width = bits_for(self.credits.len());
            reader.register("channel", width, || Value::Number(self.channel.into()));
            let sending = self.sent > 0 && self.is_sending();
            reader.register("sending", 1u32, || Value::Number(sending.into()));
            for (channel, credits) in self.credits.iter().enumerate() {
                reader.instance(("vc", channel), Cell::Group, |reader| {
                    credits.describe(reader, site.outputs[0].credits);
                });
            }
            site.describe_output(reader, in_flight, 0);
        });
        reader.instance("in", Cell::Group, |reader| {
            site.describe_input(reader, in_flight, 0);
            let width = site.format.on_link(site.inputs[0].link.channels);
            reader.register("received", width, || site.received(in_flight, 0, 1));
        });
    }
}
