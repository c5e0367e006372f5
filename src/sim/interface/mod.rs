//! The sending half of a terminal.

mod send_queues;

use send_queues::SendQueues;

use crate::base::flit::{Flit, PacketId};
use crate::base::{Channel, Cycle, TerminalId, bits_for, rarely};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::FifoShape;
use crate::component::lfsr::Lfsr;
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::switch::output_channels::OutputChannels;
use crate::switch::site::{InFlight, LinkPlan, Side, Site};

/// Sends one packet at a time from each queue, a flit a cycle while its channel has room. Each
/// packet takes the first channel with room after the one that the last packet took.
#[derive(Debug, Clone)]
pub struct Interface {
    link: OutputChannels,
    channels: u8,
    pub outgoing: Outgoing,
    /// The channels of which the outgoing head waits for any, or 0 if it has one.
    awaited: u64,
    /// Whether a credit is all that any flit needs.
    is_plain: bool,
    caller: Option<Box<Caller>>,
    send_queues: Option<Box<SendQueues>>,
}

/// The packet that is being sent, or else the last one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outgoing {
    pub channel: Channel,
    packet: PacketId,
    length: u32,
    sent: u32,
    /// The message that it was cut from, and that message's flits that are in no packet yet.
    pub journey: u32,
    pub flits_left: u64,
}

impl Outgoing {
    #[inline(always)]
    pub fn is_sending(&self) -> bool {
        self.sent < self.length
    }

    /// Whether it is part-way through a message.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.is_sending() || self.flits_left > 0
    }

    pub fn unsent(&self) -> u32 {
        self.length - self.sent
    }

    /// The flits of its message that have not left, in this packet and in those to come.
    pub fn unsent_of_message(&self) -> u64 {
        self.flits_left + u64::from(self.unsent())
    }

    /// Whether its head has left, and its tail has not.
    pub fn has_begun(&self) -> bool {
        self.sent > 0 && self.is_sending()
    }

    /// The packet of the last flit sent, and whether that was its head.
    pub fn last_sent(&self) -> (PacketId, bool) {
        (self.packet, self.sent == 1)
    }

    fn describe(&self, reader: &mut dyn Reader, channels: u8) {
        reader
            .register("channel", bits_for(channels.into()), || Value::Number(self.channel.into()));
        reader.register("sending", 1u32, || self.has_begun().into());
    }
}

/// Under circuit switching a probe goes before each packet, which waits for the answer.
#[derive(Debug, Clone)]
struct Caller {
    is_connected: bool,
    /// When a probe that was refused may go again.
    redial: Cycle,
    lfsr: Lfsr,
    backoff_cycles: u16,
    /// What the probe and its answer spend on this link, for measuring.
    round_trip: u32,
}

impl Interface {
    pub fn new(design: &Design, terminal: TerminalId, plan: &LinkPlan) -> Self {
        let (channels, backoff_cycles) = (plan.link.channels, design.interface.backoff_cycles);
        let caller = || Caller {
            is_connected: false,
            redial: 0,
            lfsr: Lfsr::new(terminal),
            backoff_cycles,
            round_trip: plan.round_trip(),
        };
        let outgoing = Outgoing { channel: channels - 1, ..Outgoing::default() };
        let send_queues = |it| SendQueues::new(it, design.top_class(), outgoing).into();
        Self {
            link: OutputChannels::new(&[*plan], channels),
            channels,
            outgoing,
            awaited: 0,
            send_queues: design.send_queues.as_ref().map(send_queues),
            is_plain: !<OutputChannels>::need_rules(&[*plan]),
            caller: (plan.link.flow == FlowControl::Handshake).then(|| caller().into()),
        }
    }

    /// What setting up a circuit adds to a packet's time on this link.
    #[inline]
    pub fn call_cycles(&self) -> Cycle {
        self.caller.as_ref().map_or(0, |caller| caller.round_trip.into())
    }

    #[inline(always)]
    fn takes_a_head(&self, channel: Channel, now: Cycle) -> bool {
        if self.is_plain {
            return self.link.counter(channel).has_credit();
        }
        rarely();
        self.link.can_send(0, channel, now) && self.link.cleared(0, 1 << channel, || 1) != 0
    }

    /// The channel that a new packet would take.
    #[inline(always)]
    pub fn next_channel(&self, now: Cycle) -> Option<Channel> {
        let mut channel = self.outgoing.channel;
        for _ in 0..self.channels {
            channel = if channel + 1 == self.channels { 0 } else { channel + 1 };
            if self.takes_a_head(channel, now) {
                return Some(channel);
            }
        }
        None
    }

    /// The same among some channels. If none of them has room, this is the last packet's channel,
    /// and the head waits for [one of them](Self::has_channel).
    #[cold]
    pub fn channel_among(&mut self, allowed: u64, now: Cycle) -> Channel {
        let open = self.open_channel_after(self.outgoing.channel, allowed, now);
        self.awaited = if open.is_some() { 0 } else { allowed };
        open.unwrap_or(self.outgoing.channel)
    }

    /// Whether the outgoing packet has a channel. A head that waits takes the first to have room.
    #[inline(always)]
    pub fn has_channel(&mut self, now: Cycle) -> bool {
        if self.awaited != 0 {
            self.outgoing.channel = self.channel_among(self.awaited, now);
        }
        self.awaited == 0
    }

    fn open_channel_after(&self, last: Channel, allowed: u64, now: Cycle) -> Option<Channel> {
        let mut in_turn = (1..=self.channels).map(|step| (last + step) % self.channels);
        in_turn.find(|&it| allowed >> it & 1 == 1 && self.takes_a_head(it, now))
    }

    /// Those of some channels that can take a packet's head now, and some flits without a stall.
    pub fn channels_with_room(&self, allowed: u64, flits: u32, now: Cycle) -> u64 {
        let has_room =
            |&it: &Channel| self.link.own_room(0, it) >= flits && self.takes_a_head(it, now);
        let roomy = (0..self.channels).filter(has_room);
        roomy.fold(0, |mask, channel| mask | 1 << channel) & allowed
    }

    /// The channels of which one must move before it can send again.
    pub fn awaited_channels(&self) -> impl Iterator<Item = Channel> {
        let awaited = match self.awaited {
            0 if self.outgoing.is_sending() => 1 << self.outgoing.channel,
            0 => u64::MAX,
            awaited => awaited,
        };
        (0..self.channels).filter(move |channel| awaited >> channel & 1 == 1)
    }

    #[inline(always)]
    pub fn begin(&mut self, channel: Channel, packet: PacketId, length: u32) {
        self.outgoing = Outgoing { channel, packet, length, sent: 0, ..self.outgoing };
        if let Some(caller) = &mut self.caller {
            rarely();
            caller.is_connected = false;
            self.outgoing.length += 1;
        }
    }

    /// The clock edge of a cycle in which it is sending. Gives the flit that leaves, if one can.
    #[inline(always)]
    pub fn send(&mut self, now: Cycle) -> Option<(Channel, Flit)> {
        let Outgoing { channel, packet, sent, length, .. } = self.outgoing;
        if self.is_plain {
            let credits = self.link.counter_mut(channel);
            credits.has_credit().then(|| credits.spend())?;
        } else {
            self.may_go(now).then(|| self.link.spend(0, channel, false, now))?;
        }
        self.outgoing.sent += 1;
        Some((channel, Flit::new(packet, sent, length)))
    }

    #[cold]
    fn may_go(&self, now: Cycle) -> bool {
        let Outgoing { channel, sent, .. } = self.outgoing;
        match &self.caller {
            None if sent == 0 => self.takes_a_head(channel, now),
            None => self.link.can_send(0, channel, now),
            Some(caller) => caller.is_connected || (sent == 0 && caller.redial <= now),
        }
    }

    #[inline(always)]
    pub fn receive_credit(&mut self, channel: Channel, now: Cycle) {
        if self.is_plain {
            return self.link.counter_mut(channel).refund();
        }
        rarely();
        match &mut self.caller {
            None => self.link.receive(0, channel, now),
            Some(caller) if channel == FlowControl::ACKNOWLEDGE => caller.is_connected = true,
            Some(caller) => {
                caller.redial = now + caller.lfsr.below(caller.backoff_cycles.into()) as Cycle;
                caller.lfsr.step();
                self.outgoing.sent = 0;
            }
        }
    }

    /// The contents of a terminal's instance, with the link that it drives.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        (design, site): (&Design, &Site),
        now: Cycle,
        in_flight: &dyn InFlight,
    ) {
        let (plan, stored) = (&site.outputs[0], site.format.stored());
        // The model counts the flits in these buffers, and does not place them.
        let buffer = |reader: &mut dyn Reader, name, depth| {
            reader.instance(name, Cell::Store(FifoShape::new(stored, depth)), |_| ());
        };
        reader.instance("out", Cell::Group, |reader| {
            self.describe_queues(reader, stored);
            if let Some(Caller { is_connected, redial, lfsr, backoff_cycles, .. }) =
                self.caller.as_deref()
            {
                reader.register("connected", 1u32, || {
                    (*is_connected && self.outgoing.is_sending()).into()
                });
                let rest = || Value::Number(redial.saturating_sub(now));
                reader.register("backoff", bits_for((*backoff_cycles).into()), rest);
                reader.instance("draw", Cell::Lfsr, |reader| lfsr.describe(reader));
            }
            design
                .interface
                .retry
                .iter()
                .for_each(|retry| buffer(reader, "retry_buffer", retry.flits));
            self.link.describe_link(reader, 0, plan, now);
            for channel in 0..self.channels {
                reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                    self.link.describe_room(reader, (0, channel), plan, now);
                });
            }
            let (stages, width) = (plan.exit_cycles as usize, site.format.on_link(self.channels));
            reader.stages("send_stage", stages, width, |age| in_flight.flit(Side::Output(0), age));
            site.describe_output(reader, in_flight, 0);
        });
        reader.instance("in", Cell::Group, |reader| {
            site.describe_input(reader, in_flight, 0);
            let width = site.format.on_link(site.inputs[0].link.channels);
            reader.register("received", width, || site.received(in_flight, 0, 1));
            if let Some(flits) = design.interface.reassembly_flits {
                buffer(reader, "reassembly_buffer", flits);
            }
            if let Some(requests) = design.interface.reply_queue {
                buffer(reader, "reply_queue", requests);
            }
        });
    }
}
