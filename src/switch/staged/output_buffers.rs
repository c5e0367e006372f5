//! The buffers between a crossbar and its links.

use crate::base::flit::Flit;
use crate::base::mask::{Mask, ones};
use crate::base::{Channel, Port, bits_for};
use crate::component::arbiter::{ArbiterBank, RoundRobin};
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::FifoShape;
use crate::component::gate::Gate;
use crate::component::reserving_fifo::ReservingFifo;
use crate::switch::Machine;
use crate::switch::design::{Core, SwitchDesign};
use crate::switch::io::{Lookup, Pins};
use crate::switch::output_channels::OutputChannels;
use crate::switch::queue::{Obstacles, Queue};
use crate::switch::site::{Side, Site};
use crate::switch::stalls::Cause;
use crate::switch::view::View;

/// A FIFO and a gate for each channel of each output, and a round-robin arbiter for each link.
///
/// A flit can leave in the cycle in which it is written, which is how a packet cuts through. Its
/// slot can be claimed again from the core's next tick.
#[derive(Debug, Clone)]
pub struct OutputBuffers {
    /// The flits on their way from a grant, each with its write port, output and channel.
    pub crossing: Delay<(u16, Port, Channel, Flit)>,
    fifos: Box<[ReservingFifo]>,
    /// Where packets arrive side by side: the next position of each write port of each output.
    positions: Box<[u64]>,
    write_ports: usize,
    /// For each output, the channels whose FIFOs are in use.
    in_use: Box<[u64]>,
    /// The outputs that have such a channel.
    active: Mask,
    gate: Gate,
    arbiters: Box<[RoundRobin]>,
    pub links: OutputChannels,
    /// Whether the core gets its credits from the links, and not as flits leave here.
    pub passes_credits: bool,
}

impl OutputBuffers {
    pub fn new(design: &SwitchDesign, site: &Site) -> Self {
        let (outputs, channels) = (site.outputs.len(), usize::from(design.channels()));
        let write_ports = design.write_ports(site);
        let reserves = matches!(design.core(), Core::OutputQueued);
        Self {
            crossing: Delay::new(design.crossing_cycles()),
            fifos: vec![ReservingFifo::default(); outputs * channels].into(),
            positions: vec![0; if reserves { outputs * write_ports } else { 0 }].into(),
            write_ports,
            in_use: vec![0; outputs].into(),
            active: Mask::new(outputs),
            gate: Gate::new(design.switching.threshold(), outputs * channels),
            arbiters: vec![RoundRobin::default(); outputs].into(),
            links: OutputChannels::new(&site.outputs, design.channels()),
            passes_credits: design.counts_link_credits,
        }
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.crossing.is_empty() && self.active.is_empty()
    }

    pub fn reserved(&self, output: Port, channel: Channel) -> u32 {
        self.fifos[self.links.index(output, channel)].len()
    }

    fn channels_in_use(&self) -> impl Iterator<Item = (Port, Channel)> {
        let of_output = |output: usize| {
            ones(self.in_use[output]).map(move |it| (output as Port, it as Channel))
        };
        self.active.ones().flat_map(of_output)
    }

    /// An edge of the core's clock, which writes the flits that have crossed.
    #[inline(always)]
    pub fn clock(&mut self, lookup: Lookup) {
        while let Some((write_port, output, channel, flit)) = self.crossing.leave() {
            let fifo = &mut self.fifos[self.links.index(output, channel)];
            let port = usize::from(output) * self.write_ports + usize::from(write_port);
            match self.positions.get_mut(port) {
                Some(next) => {
                    *next = if flit.is_head() {
                        fifo.reserve(lookup.header(flit).length)
                    } else {
                        *next + 1
                    };
                    fifo.write(*next, flit);
                }
                None => fifo.push(flit),
            }
            self.in_use[usize::from(output)] |= 1 << channel;
            self.active.insert(output.into());
        }
        self.crossing.clock();
    }

    /// The front flit of a FIFO, if it has been written and is past its gate.
    #[inline(always)]
    fn front(&self, output: Port, channel: Channel, lookup: Lookup) -> Option<Flit> {
        let queue = self.links.index(output, channel);
        let (fifo, front) = (&self.fifos[queue], self.fifos[queue].flit(0)?);
        let is_whole = || fifo.flit(lookup.header(front).length as usize - 1).is_some();
        (!front.is_head() || self.gate.admits(queue, is_whole)).then_some(front)
    }

    #[inline(always)]
    fn is_cleared(&self, output: Port, channel: Channel, flit: Flit, lookup: Lookup) -> bool {
        !flit.is_head()
            || self.links.cleared(output, 1 << channel, || lookup.header(flit).length) != 0
    }

    /// One cycle of the links: each takes a flit from one of its FIFOs.
    #[inline]
    pub fn send(&mut self, pins: &mut (impl Pins + ?Sized), core: &mut dyn Machine) {
        for word in 0..self.active.words() {
            for output in ones(self.active.word(word)).map(|bit| (64 * word + bit) as Port) {
                let bids = self.bids(output, pins);
                if bids == 0 {
                    continue;
                }
                if !bids.is_power_of_two()
                    && let Some(stalls) = pins.stalls()
                {
                    stalls.lost_arbitration += u64::from(bids.count_ones() - 1);
                }
                let arbiter = &mut self.arbiters[usize::from(output)];
                let channel = arbiter.first_of(bids) as Channel;
                arbiter.pass(channel.into());
                let (flit, now) = (self.pop(output, channel), pins.lookup().now);
                self.links.spend(output, channel, flit.is_tail(), now);
                pins.send(output, channel, flit);
                if !self.passes_credits {
                    core.receive_credit(output, channel, now);
                }
            }
        }
    }

    /// The channels of an output whose front flits can go. A head counts as blocked until it does.
    #[inline(always)]
    fn bids(&mut self, output: Port, pins: &mut (impl Pins + ?Sized)) -> u64 {
        let mut bids = 0;
        for channel in ones(self.in_use[usize::from(output)]).map(|it| it as Channel) {
            let lookup = pins.lookup();
            let Some(flit) = self.front(output, channel, lookup) else { continue };
            if flit.is_head() {
                self.gate.note(self.links.index(output, channel), true);
            }
            let cause = if !self.is_cleared(output, channel, flit, lookup) {
                Cause::NoCredit
            } else if !self.links.can_send(output, channel, lookup.now) {
                self.links.why_not_sent(output, channel, lookup.now)
            } else {
                bids |= 1 << channel;
                continue;
            };
            pins.stalls().into_iter().for_each(|stalls| stalls.count(cause, false));
        }
        bids
    }

    #[inline(always)]
    fn pop(&mut self, output: Port, channel: Channel) -> Flit {
        let queue = self.links.index(output, channel);
        let fifo = &mut self.fifos[queue];
        let flit = fifo.pop();
        // A packet that came while another was still here has found its channel taken.
        self.gate.note(queue, flit.is_tail() && fifo.flit(0).is_some());
        let in_use = &mut self.in_use[usize::from(output)];
        *in_use ^= u64::from(fifo.len() == 0) << channel;
        self.active.flip_if(output.into(), *in_use == 0);
        flit
    }

    pub fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        for (output, channel) in self.channels_in_use() {
            visit(Queue::Output(output, channel), self.reserved(output, channel));
        }
    }

    pub fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        for (output, channel) in self.channels_in_use() {
            let Some(flit) = self.front(output, channel, view.lookup) else { continue };
            let plan = &view.site.outputs[usize::from(output)];
            let obstacles = if self.is_cleared(output, channel, flit, view.lookup) {
                self.links.beyond_if_full(output, channel, plan)
            } else {
                Some(self.links.beyond(output, channel, plan))
            };
            obstacles.into_iter().for_each(|it| stalled(Queue::Output(output, channel), it));
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let View { design, site, lookup, .. } = *view;
        let Some(buffer) = design.output_buffer else { return };
        let (width, ports) = (site.format.stored(), self.write_ports);
        let write_ports = if self.positions.is_empty() { 1 } else { ports as u16 };
        let reserved_ahead = (!self.positions.is_empty()).then(|| design.crossing_cycles());
        let shape =
            FifoShape { write_ports, reserved_ahead, falls_through: true, ..buffer.shape(width) };
        let crossed = (design.crossing_cycles() - u32::from(buffer.cycles)) as usize;
        for (output, plan) in site.outputs.iter().enumerate() {
            reader.instance(("out", output), Cell::Group, |reader| {
                for port in output * ports..(output + 1) * ports {
                    reader.instance(("port", port % ports), Cell::Group, |reader| {
                        let written = |age| view.granted.flit(Side::Output(port), crossed + age);
                        reader.stages(
                            "write_stage",
                            buffer.cycles.into(),
                            view.flit_width(),
                            written,
                        );
                        if let Some(position) = self.positions.get(port) {
                            let slot = || Value::Number(position % u64::from(buffer.depth));
                            reader.register("slot", bits_for(buffer.depth as usize), slot);
                        }
                    });
                }
                let channels = plan.link.channels;
                for channel in 0..channels {
                    reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                        let queue = self.links.index(output as Port, channel);
                        self.fifos[queue].describe(reader, shape);
                        self.gate.describe(reader, queue);
                        self.links.describe_room(
                            reader,
                            (output as Port, channel),
                            plan,
                            lookup.now,
                        );
                    });
                }
                self.links.describe_link(reader, output as Port, plan, lookup.now);
                let arbiter = ArbiterBank::RoundRobin([self.arbiters[output]].into());
                arbiter.describe(reader, "link_arbiter".into(), 0, channels.into());
                let cell = Cell::ReadPort { queues: channels.into(), slots: 1, width };
                reader.instance("link_port", cell, |_| ());
                site.describe_output(reader, view.in_flight, output);
            });
        }
    }
}
