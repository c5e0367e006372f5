//! The network interface: the sending half of a terminal.

mod cost;
mod send_queues;

use send_queues::SendQueues;

use crate::base::flit::{Flit, PacketId};
use crate::base::{Cycle, TerminalId, Vc, bits_for};
use crate::component::describe::{Cell, Component, Reader, Shown, Value};
use crate::component::fifo::FifoShape;
use crate::component::lfsr::Lfsr;
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::switch::ports::{InFlight, LinkPlan, PortConfig, Side};
use crate::switch::unit::{NextRoute, OutputUnits};

/// Sends one packet at a time from each queue, a flit a cycle while its channel has room. Each
/// packet takes the first channel with room after the one that the last packet took.
#[derive(Debug, Clone)]
pub struct Interface {
    link: OutputUnits,
    channels: u8,
    pub outgoing: Outgoing,
    /// The channels of which the outgoing head waits for any, or 0 if it has one.
    awaited: u64,
    setup: Option<Box<CircuitSetup>>,
    send_queues: Option<Box<SendQueues>>,
}

/// The packet that is being sent, or else the last one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outgoing {
    pub channel: Vc,
    packet: PacketId,
    length: u32,
    sent: u32,
    /// The message that it was cut from, and that message's flits that are in no packet yet.
    pub message_record: u32,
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

    fn describe(&self, reader: &mut dyn Reader, channels: u8) {
        reader
            .register("channel", bits_for(channels.into()), || Value::Number(self.channel.into()));
        reader.register("sending", 1u32, || self.has_begun().into());
    }
}

/// Under circuit switching a probe goes before each packet, which waits for the answer.
#[derive(Debug, Clone)]
struct CircuitSetup {
    is_connected: bool,
    /// When a probe that was refused may go again.
    next_probe: Cycle,
    lfsr: Lfsr,
    backoff_cycles: u16,
    /// What the probe and its answer spend on this link, for measuring.
    round_trip: u32,
}

impl Interface {
    pub fn new(design: &Design, terminal: TerminalId, plan: &LinkPlan) -> Self {
        let (channels, backoff_cycles) = (plan.link.channels, design.interface.backoff_cycles);
        let setup = || CircuitSetup {
            is_connected: false,
            next_probe: 0,
            lfsr: Lfsr::new(terminal),
            backoff_cycles,
            round_trip: plan.round_trip(),
        };
        let outgoing = Outgoing { channel: channels - 1, ..Outgoing::default() };
        let send_queues = |it| SendQueues::new(it, design.top_class(), outgoing).into();
        Self {
            link: OutputUnits::of_links(&[*plan], channels),
            channels,
            outgoing,
            awaited: 0,
            send_queues: design.send_queues.as_ref().map(send_queues),
            setup: (plan.link.flow == FlowControl::Handshake).then(|| setup().into()),
        }
    }

    /// What setting up a circuit adds to a packet's time on this link.
    #[inline]
    pub fn circuit_setup_cycles(&self) -> Cycle {
        self.setup.as_ref().map_or(0, |setup| setup.round_trip.into())
    }

    #[inline(always)]
    fn takes_a_head(&self, channel: Vc, now: Cycle) -> bool {
        self.link.can_send(0, channel, now) && self.link.with_room(0, 1 << channel, || 1) != 0
    }

    /// The channel that a new packet would take.
    #[inline(always)]
    pub fn next_channel(&self, now: Cycle) -> Option<Vc> {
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
    pub fn channel_among(&mut self, allowed: u64, now: Cycle) -> Vc {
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

    fn open_channel_after(&self, last: Vc, allowed: u64, now: Cycle) -> Option<Vc> {
        let mut in_turn = (1..=self.channels).map(|step| (last + step) % self.channels);
        in_turn.find(|&it| allowed >> it & 1 == 1 && self.takes_a_head(it, now))
    }

    /// Those of some channels that can take a packet's head now, and some flits without a stall.
    pub fn channels_with_room(&self, allowed: u64, flits: u32, now: Cycle) -> u64 {
        let has_room = |&it: &Vc| self.link.own_room(0, it) >= flits && self.takes_a_head(it, now);
        let roomy = (0..self.channels).filter(has_room);
        roomy.fold(0, |mask, channel| mask | 1 << channel) & allowed
    }

    /// The channels of which one must move before it can send again.
    pub fn awaited_channels(&self) -> impl Iterator<Item = Vc> {
        let awaited = match self.awaited {
            0 if self.outgoing.is_sending() => 1 << self.outgoing.channel,
            0 => u64::MAX,
            awaited => awaited,
        };
        (0..self.channels).filter(move |channel| awaited >> channel & 1 == 1)
    }

    #[inline(always)]
    pub fn begin(&mut self, channel: Vc, packet: PacketId, length: u32) {
        self.outgoing = Outgoing { channel, packet, length, sent: 0, ..self.outgoing };
        if let Some(setup) = &mut self.setup {
            setup.is_connected = false;
            self.outgoing.length += 1;
        }
    }

    /// The clock edge of a cycle in which it is sending. Gives the flit that leaves, if one can.
    #[inline(always)]
    pub fn send(&mut self, now: Cycle) -> Option<(Vc, Flit)> {
        let Outgoing { channel, packet, sent, length, .. } = self.outgoing;
        self.may_go(now).then(|| self.link.spend(0, channel, false, now))?;
        self.outgoing.sent += 1;
        Some((channel, Flit::new(packet, sent, length)))
    }

    #[inline(always)]
    pub fn may_go(&self, now: Cycle) -> bool {
        let Outgoing { channel, sent, .. } = self.outgoing;
        match &self.setup {
            None if sent == 0 => self.takes_a_head(channel, now),
            None => self.link.can_send(0, channel, now),
            Some(setup) => setup.is_connected || (sent == 0 && setup.next_probe <= now),
        }
    }

    #[inline(always)]
    pub fn receive_credit(&mut self, channel: Vc, now: Cycle) {
        match &mut self.setup {
            None => self.link.receive(0, channel, now),
            Some(setup) if channel == FlowControl::ACKNOWLEDGE => setup.is_connected = true,
            Some(setup) => {
                setup.next_probe = now + setup.lfsr.below(setup.backoff_cycles.into()) as Cycle;
                setup.lfsr.step();
                self.outgoing.sent = 0;
            }
        }
    }

    /// A terminal's instance, with the link that it drives.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        placed: (&Design, &PortConfig),
        now: Cycle,
        in_flight: &dyn InFlight,
    ) {
        let price = |context: &_, _| cost::interface(context, self.channels.into());
        reader.instance(name, Cell::new(&price).showing(Shown::Unnumbered), |reader| {
            self.describe_contents(reader, placed, now, in_flight);
        });
    }

    fn describe_contents(
        &self,
        reader: &mut dyn Reader,
        (design, port_config): (&Design, &PortConfig),
        now: Cycle,
        in_flight: &dyn InFlight,
    ) {
        let (plan, stored) = (&port_config.outputs[0], port_config.format.stored());
        // The model counts the flits in these buffers, and does not place them.
        let buffer = |reader: &mut dyn Reader, name, depth| {
            FifoShape::new(stored, depth).describe_store(reader, name);
        };
        reader.instance("out", Cell::GROUP, |reader| {
            self.describe_queues(reader, stored);
            if let Some(CircuitSetup { is_connected, next_probe, lfsr, backoff_cycles, .. }) =
                self.setup.as_deref()
            {
                reader.register("connected", 1u32, || {
                    (*is_connected && self.outgoing.is_sending()).into()
                });
                let rest = || Value::Number(next_probe.saturating_sub(now));
                reader.register("backoff", bits_for((*backoff_cycles).into()), rest);
                lfsr.describe(reader, "draw".into());
            }
            design
                .interface
                .retry
                .iter()
                .for_each(|retry| buffer(reader, "retry_buffer", retry.flits));
            self.link.describe_link(reader, 0, plan, now);
            for channel in 0..self.channels {
                reader.instance(("vc", usize::from(channel)), Cell::GROUP, |reader| {
                    self.link.describe_room(reader, (0, channel), plan, now);
                });
            }
            if let Some(cycles) = design.switch_designs[0].lookahead {
                let (width, sent) =
                    (port_config.format.route, || in_flight.flit(Side::Output(0), 0));
                NextRoute { output: 0, width, cycles, grant_cycles: 0 }.describe(
                    reader,
                    "next_route".into(),
                    in_flight,
                    sent,
                );
            }
            let (stages, width) =
                (plan.exit_cycles as usize, port_config.format.on_link(self.channels));
            reader.stages("send_stage", stages, width, |age| in_flight.flit(Side::Output(0), age));
            port_config.describe_output(reader, in_flight, 0);
        });
        reader.instance("in", Cell::GROUP, |reader| {
            port_config.describe_input(reader, in_flight, 0);
            let width = port_config.format.on_link(port_config.inputs[0].link.channels);
            reader.register("received", width, || port_config.received(in_flight, 0, 1));
            if let Some(flits) = design.interface.reassembly_flits {
                buffer(reader, "reassembly_buffer", flits);
            }
            if let Some(requests) = design.interface.reply_queue {
                buffer(reader, "reply_queue", requests);
            }
        });
    }
}
