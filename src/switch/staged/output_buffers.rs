//! The buffers between a crossbar and its links.

use smallvec::SmallVec;

use crate::base::flit::Flit;
use crate::base::mask::{Mask, ones};
use crate::base::{Port, Vc, bits_for};
use crate::component::arbiter::{Arbiter, Duty, RoundRobin};
use crate::component::crossbar::Departure;
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::{FifoShape, ReadPort, describe_read_port};
use crate::component::gate::Gate;
use crate::component::output_buffer::OutputBuffer;
use crate::switch::design::SwitchDesign;
use crate::switch::lookup::Lookup;
use crate::switch::ports::{PortConfig, Side};
use crate::switch::queue::{Obstacles, Queue};
use crate::switch::stalls::{Cause, Stall};
use crate::switch::unit::OutputUnits;
use crate::switch::view::View;
use crate::switch::wires::Wires;

/// A FIFO and a gate for each VC of each output, and a round-robin arbiter for each link.
///
/// A flit can leave in the cycle in which it is written, which is how a packet cuts through. Its
/// slot can be claimed again from the core's next tick.
#[derive(Debug, Clone)]
pub struct OutputBuffers {
    /// The flits on their way from a grant.
    pub crossing: Delay<Departure>,
    fifos: Box<[OutputBuffer]>,
    /// Where packets arrive side by side: the next position of each write port of each output.
    positions: Box<[u64]>,
    write_ports: usize,
    /// For each output, the VCs whose FIFOs are in use.
    in_use: Box<[u64]>,
    /// The outputs that have such a VC.
    active: Mask,
    gate: Gate,
    arbiters: Box<[RoundRobin]>,
    pub links: OutputUnits,
    /// Whether the core gets its credits from the links, and not as flits leave here.
    pub passes_credits: bool,
}

type Heads = SmallVec<[usize; 8]>;

impl OutputBuffers {
    pub fn new(design: &SwitchDesign, ports: &PortConfig) -> Self {
        let (outputs, channels) = (ports.outputs.len(), usize::from(design.channels()));
        let write_ports = design.write_ports(ports);
        let reserves = design.needs.reserves_packets;
        Self {
            crossing: Delay::new(design.crossing_cycles()),
            fifos: vec![OutputBuffer::default(); outputs * channels].into(),
            positions: vec![0; if reserves { outputs * write_ports } else { 0 }].into(),
            write_ports,
            in_use: vec![0; outputs].into(),
            active: Mask::new(outputs),
            gate: Gate::new(design.switching.threshold(true), outputs * channels),
            arbiters: vec![RoundRobin::default(); outputs].into(),
            links: OutputUnits::of_links(&ports.outputs, design.channels()),
            passes_credits: design.counts_link_credits,
        }
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.crossing.is_empty() && self.active.is_empty()
    }

    pub fn reserved(&self, output: Port, channel: Vc) -> u32 {
        self.fifos[self.links.index(output, channel)].reserved()
    }

    fn channels_in_use(&self) -> impl Iterator<Item = (Port, Vc)> {
        let of_output =
            |output: usize| ones(self.in_use[output]).map(move |it| (output as Port, it as Vc));
        self.active.ones().flat_map(of_output)
    }

    /// An edge of the core's clock, which writes the flits that have crossed.
    pub fn write(&mut self, granted: &mut Vec<Departure>, lookup: Lookup) {
        self.crossing.clock(granted);
        for &Departure { write_port, output, vc: channel, flit } in &*granted {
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
        granted.clear();
    }

    /// The front flit of a FIFO, if it has been written and is past its gate.
    #[inline(always)]
    fn front(&self, output: Port, channel: Vc, lookup: Lookup) -> Option<Flit> {
        let queue = self.links.index(output, channel);
        let (fifo, front) = (&self.fifos[queue], self.fifos[queue].flit(0)?);
        let is_whole = || fifo.flit(lookup.header(front).length as usize - 1).is_some();
        (self.gate.is_open() || !front.is_head() || self.gate.admits(queue, is_whole))
            .then_some(front)
    }

    #[inline(always)]
    fn has_room(&self, output: Port, channel: Vc, flit: Flit, lookup: Lookup) -> bool {
        self.links.need_only_credits()
            || !flit.is_head()
            || self.links.with_room(output, 1 << channel, || lookup.header(flit).length) != 0
    }

    /// Those of an output's VCs whose front flits can leave.
    #[inline(never)]
    fn requests(&self, output: Port, lookup: Lookup, heads: &mut Heads, wires: &mut Wires) -> u64 {
        let mut requests = 0;
        for vc in ones(self.in_use[usize::from(output)]).map(|it| it as Vc) {
            let Some(flit) = self.front(output, vc, lookup) else { continue };
            if self.gate.remembers() && flit.is_head() {
                heads.push(self.links.index(output, vc));
            }
            if !self.has_room(output, vc, flit, lookup) {
                stall(wires, output, Cause::NoCredit);
            } else if !self.links.can_send(output, vc, lookup.now) {
                stall(wires, output, self.links.why_not_sent(output, vc, lookup.now));
            } else {
                requests |= 1 << vc;
            }
        }
        requests
    }

    /// Each link takes a flit from one of its FIFOs. Gives the FIFOs whose heads asked for it.
    #[inline(never)]
    pub fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Heads {
        let mut heads = Heads::new();
        // Then a flit had its credit before it came, and only another can be in its way.
        if self.passes_credits && self.links.need_only_credits() {
            self.active.ones().for_each(|it| self.grant(it as Port, self.in_use[it], wires));
        } else {
            for output in self.active.ones().map(|it| it as Port) {
                self.grant(output, self.requests(output, lookup, &mut heads, wires), wires);
            }
        }
        heads
    }

    #[inline(always)]
    fn grant(&self, output: Port, requests: u64, wires: &mut Wires) {
        if requests == 0 {
            return;
        }
        if wires.counts_stalls {
            ones(requests & (requests - 1))
                .for_each(|_| stall(wires, output, Cause::LostArbitration));
        }
        let vc = self.arbiters[usize::from(output)].first_of(requests) as Vc;
        if let Some(flit) = self.fifos[self.links.index(output, vc)].flit(0) {
            wires.transfers.departures.push(Departure { vc, ..Departure::new(flit, output) });
        }
    }

    /// The edge of the links' clock. A head that asked counts as blocked unless it leaves.
    #[inline(never)]
    pub fn commit(&mut self, heads: Heads, wires: &Wires) {
        heads.into_iter().for_each(|queue| self.gate.note(queue, true));
        for &Departure { flit, output, vc, .. } in &wires.transfers.departures {
            let (queue, place) = (self.links.index(output, vc), usize::from(output));
            let fifo = &mut self.fifos[queue];
            fifo.pop();
            // A packet that came while another was still here has found its VC taken.
            if self.gate.remembers() {
                self.gate.note(queue, flit.is_tail() && fifo.flit(0).is_some());
            }
            let in_use = self.in_use[place] ^ u64::from(fifo.reserved() == 0) << vc;
            self.in_use[place] = in_use;
            self.active.remove_if(place, in_use == 0);
            self.arbiters[place].granted(vc.into());
        }
        self.links.clock_departures(&wires.transfers.departures, wires.now);
    }

    pub fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        for (output, channel) in self.channels_in_use() {
            visit(Queue::Output(output, channel), self.reserved(output, channel));
        }
    }

    pub fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        for (output, channel) in self.channels_in_use() {
            let Some(flit) = self.front(output, channel, view.lookup) else { continue };
            let plan = &view.ports.outputs[usize::from(output)];
            let obstacles = if self.has_room(output, channel, flit, view.lookup) {
                self.links.beyond_if_full(output, channel, plan)
            } else {
                Some(self.links.beyond(output, channel, plan))
            };
            obstacles.into_iter().for_each(|it| stalled(Queue::Output(output, channel), it));
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let View { design, ports, lookup, .. } = *view;
        let Some(buffer) = design.output_buffer else { return };
        let (width, each) = (ports.format.stored(), self.write_ports);
        let write_ports = if self.positions.is_empty() { 1 } else { each as u16 };
        let reserved_ahead = (!self.positions.is_empty()).then(|| design.crossing_cycles());
        let shape =
            FifoShape { write_ports, reserved_ahead, falls_through: true, ..buffer.shape(width) };
        let crossed = (design.crossing_cycles() - u32::from(buffer.cycles)) as usize;
        for (output, plan) in ports.outputs.iter().enumerate() {
            reader.instance(("out", output), Cell::GROUP, |reader| {
                for port in output * each..(output + 1) * each {
                    reader.instance(("port", port % each), Cell::GROUP, |reader| {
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
                    reader.instance(("vc", usize::from(channel)), Cell::GROUP, |reader| {
                        let queue = self.links.index(output as Port, channel);
                        self.fifos[queue].describe(reader, shape);
                        self.gate.describe_falling_through(reader, queue);
                        self.links.describe_room(
                            reader,
                            (output as Port, channel),
                            plan,
                            lookup.now,
                        );
                    });
                }
                self.links.describe_link(reader, output as Port, plan, lookup.now);
                Duty::alone(channels.into()).describe(
                    reader,
                    "link_arbiter".into(),
                    &self.arbiters[output],
                );
                describe_read_port(
                    reader,
                    "link_port",
                    ReadPort { queues: channels.into(), slots: 1, width },
                );
                ports.describe_output(reader, view.in_flight, output);
            });
        }
    }
}

#[inline(always)]
fn stall(wires: &mut Wires, port: Port, cause: Cause) {
    if wires.counts_stalls {
        wires.transfers.stalls_at_ports.push(Stall {
            port,
            is_output: true,
            cause,
            blocks_another: false,
        });
    }
}
