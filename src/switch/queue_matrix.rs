//! The switch with a queue for each pair of input and output.
//!
//! ```text
//!            ┌────────┐  ┌──────────┐  ┌─────────────────┐  ┌──────────────────┐
//!  flit in ──► inputs ├──► steering ├──► queue for out 0 ├──► switch_allocator ◄── credit in
//!            └────────┘  │          ├──► queue for out 1 │  └────────┬─────────┘
//!                        └──────────┘  │ ...             │      ┌────▼─────┐
//!                                      │                 ├──────► crossbar ├───────► flit out
//!                                      └─────────────────┘      └──────────┘
//! ```
//!
//! A link has one pool of credits, so a flit waits at its input until its own queue has room. It
//! can bid in the cycle in which it is steered. Queues that stand at the inputs share their input's
//! crossbar ports, and need a matching. Those at the crosspoints do not: each output just picks.

use super::design::{BufferDesign, SwitchDesign};
use super::inputs::{Inputs, Occupancy};
use super::io::{Io, Lookup, Pins, Rehearsal};
use super::output_channels::OutputChannels;
use super::queue::{Obstacle, Obstacles, Queue};
use super::site::Site;
use super::stalls::{Cause, Stalls};
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::{Channel, Cycle, Port, bits_for};
use crate::component::allocator::{
    Allocate, Allocator, AllocatorDesign, AllocatorKind, Request, Size,
};
use crate::component::describe::{Cell, Reader};
use crate::component::fifo::{FifoBank, FifoShape};
use crate::component::gate::{Gate, Threshold};
use crate::component::precedence::{Claim, Precedence};

#[derive(Debug, Clone)]
pub struct QueueMatrix {
    inputs: Inputs,
    /// Each input takes a power of two of their numbers.
    queues: FifoBank,
    gate: Gate,
    precedence: Precedence,
    allocator: Allocator,
    outputs: OutputChannels,
    size: Size,
    output_bits: u32,
    depth: u32,
    stores_packets: bool,
    /// The crossbar ports of each input, unless every queue has its own.
    read_ports: Option<u16>,
}

impl QueueMatrix {
    pub fn new(design: &SwitchDesign, buffer: BufferDesign, site: &Site, seed: u32) -> Self {
        let (inputs, outputs) = (site.inputs.len(), site.outputs.len());
        let read_ports = design.shared_rows(site);
        let (inputs_in_all, choices) = read_ports
            .map(usize::from)
            .map_or((inputs, 1), |ports| (inputs * ports, outputs.div_ceil(ports)));
        let size = Size { inputs: inputs_in_all, choices, outputs, overlapping: false };
        let kind = if read_ports.is_some() {
            design.switch_allocator.kind
        } else {
            AllocatorKind::SeparableOutputFirst
        };
        let is_last = design.output_buffer.is_none();
        let threshold = if is_last { design.switching.threshold() } else { Threshold::Head };
        let output_bits = bits_for(outputs);
        Self {
            inputs: Inputs::new(design, site),
            queues: FifoBank::new(inputs << output_bits),
            gate: Gate::new(threshold, inputs << output_bits),
            precedence: Precedence::new(design.ranking, size),
            allocator: Allocator::new(
                &AllocatorDesign { kind, ..design.switch_allocator },
                size,
                seed,
            ),
            outputs: OutputChannels::new(&design.crossbar_outputs(site), 1),
            size,
            output_bits,
            depth: buffer.depth,
            stores_packets: design.switching.stores_packets(),
            read_ports,
        }
    }

    fn number(&self, input: usize, output: Port) -> usize {
        input << self.output_bits | usize::from(output)
    }

    fn pair(&self, queue: usize) -> (Port, Port) {
        ((queue >> self.output_bits) as Port, (queue & ((1 << self.output_bits) - 1)) as Port)
    }

    fn name(&self, queue: usize) -> Queue {
        let (input, output) = self.pair(queue);
        Queue::Pair(input, output)
    }

    /// The output of a lane's front flit, and whether its queue has room.
    fn heading(&self, lane: usize, lookup: Lookup) -> (Port, bool) {
        let (output, needed) = match self.inputs.lanes.held(lane) {
            Some((output, _)) => (output, 1),
            None => {
                let needed = if self.stores_packets { self.inputs.length(lane, lookup) } else { 1 };
                (self.inputs.route(lane, lookup).output, needed)
            }
        };
        (output, needed <= self.depth - self.queues.len(self.number(lane, output)))
    }

    /// Moves each input's front flit to its queue.
    #[inline(always)]
    fn steer(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires, stalls: &mut Stalls) {
        self.inputs.survey(pins.lookup(), wires);
        self.inputs.clock(wires);
        for &lane in &wires.ready {
            let (output, has_room) = self.heading(lane, pins.lookup());
            if has_room {
                self.inputs.hold(lane, output, 0, 0);
                let (_, flit) = self.inputs.forward(lane);
                self.queues.push(self.number(lane, output), flit);
                pins.return_credit(lane as Port, 0);
            } else {
                stalls.count(Cause::NoCredit, self.inputs.buffer.holds_several_packets(lane));
            }
        }
    }

    fn is_admitted(&self, queue: usize, lookup: Lookup) -> bool {
        let front = self.queues.front(queue);
        let is_whole = || self.queues.len(queue) >= lookup.header(front).length;
        !front.is_head() || self.gate.admits(queue, is_whole)
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires, stalls: &mut Stalls) {
        let Wires { ready, crossbar, .. } = wires;
        ready.clear();
        for queue in self.queues.occupied().ones().filter(|&it| self.is_admitted(it, lookup)) {
            let ((input, output), front) = (self.pair(queue), self.queues.front(queue));
            let free = self.outputs.free(output);
            let length = || lookup.header(front).length;
            if front.is_head() {
                ready.push(queue);
            }
            if front.is_head() && self.outputs.cleared(output, free, length) == 0 {
                stalls.count(if free == 0 { Cause::NoChannel } else { Cause::NoCredit }, false);
            } else if !self.outputs.can_send(output, 0, lookup.now) {
                stalls.count(self.outputs.why_not_sent(output, 0, lookup.now), false);
            } else {
                let (input, choice) = match self.read_ports {
                    None => (input, 0),
                    Some(1) => (input, output),
                    Some(ports) => (input * ports + output % ports, output / ports),
                };
                crossbar.requests.push(Request {
                    input,
                    choice,
                    output,
                    port: output,
                    queue: queue as u32,
                });
            }
        }
        let (asked, front) =
            (crossbar.requests.len(), |it: Request| self.queues.front(it.queue as usize));
        self.precedence.sift(crossbar, |request| {
            let (class, is_head) = (lookup.header(front(request)).class, front(request).is_head());
            Claim { class, is_head, is_speculative: false }
        });
        self.allocator.allocate(crossbar, |request| lookup.age(front(request)));
        stalls.lost_arbitration += (asked - crossbar.grants().len()) as u64;
    }

    #[inline(always)]
    fn cycle(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        let mut stalls = Stalls::default();
        self.steer(pins, wires, &mut stalls);
        self.evaluate(pins.lookup(), wires, &mut stalls);
        self.clock(pins, wires);
        pins.log_stalls(stalls);
    }

    #[inline(always)]
    fn clock(&mut self, pins: &mut (impl Pins + ?Sized), wires: &Wires) {
        wires.ready.iter().for_each(|&queue| self.gate.note(queue, true));
        self.allocator.clock(&wires.crossbar);
        for &grant in wires.crossbar.grants() {
            let flit = self.queues.pop(grant.queue as usize);
            if flit.is_head() {
                self.gate.note(grant.queue as usize, false);
                self.outputs.claim(grant.port, 0);
                pins.log_hop(flit, grant.port, self.inputs.route_cycles.into());
            }
            self.precedence.crossed(grant, flit.is_tail());
            self.outputs.spend(grant.port, 0, flit.is_tail(), pins.lookup().now);
            pins.send(grant.port, 0, flit);
        }
    }
}

impl Machine for QueueMatrix {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn receive_credit(&mut self, output: Port, channel: Channel, now: Cycle) {
        self.outputs.receive(output, channel, now);
    }

    fn is_idle(&self) -> bool {
        self.inputs.is_empty() && self.queues.occupied().is_empty()
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.cycle(pins, wires);
    }

    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.cycle(io, wires);
        !self.is_idle()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.inputs.queues(visit);
        self.queues.occupied().ones().for_each(|it| visit(self.name(it), self.queues.len(it)));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let here = |queue| Obstacles::from_elem(Obstacle::Here(self.name(queue)), 1);
        for lane in self.inputs.ready(view) {
            if let (output, false) = self.heading(lane, view.lookup) {
                stalled(self.inputs.queue(lane), here(self.number(lane, output)));
            }
        }
        let plans = view.design.crossbar_outputs(view.site);
        let occupied = || self.queues.occupied().ones();
        let mut holders = vec![None; plans.len()];
        for queue in occupied().filter(|&queue| !self.queues.front(queue).is_head()) {
            holders[usize::from(self.pair(queue).1)] = Some(queue);
        }
        for queue in occupied().filter(|&queue| self.is_admitted(queue, view.lookup)) {
            let (output, front) = (self.pair(queue).1, self.queues.front(queue));
            let (plan, length) = (&plans[usize::from(output)], || view.lookup.header(front).length);
            let obstacles = if front.is_head() && self.outputs.free(output) == 0 {
                holders[usize::from(output)].map(here)
            } else if front.is_head() && self.outputs.cleared(output, 1, length) == 0 {
                Some(self.outputs.beyond(output, 0, plan))
            } else {
                self.outputs.beyond_if_full(output, 0, plan)
            };
            obstacles.into_iter().for_each(|obstacles| stalled(self.name(queue), obstacles));
        }
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut steered, mut wires, mut stalls) =
            (self.clone(), Wires::default(), Stalls::default());
        steered.steer(&mut Rehearsal::new(view.lookup), &mut wires, &mut stalls);
        steered.evaluate(view.lookup, &mut wires, &mut stalls);

        let View { design, site, lookup, .. } = *view;
        let (inputs, outputs, width) =
            (site.inputs.len(), site.outputs.len(), site.format.stored());
        let storage = design.pair_buffer().map(|buffer| buffer.storage).unwrap_or_default();
        let shape = FifoShape { storage, falls_through: true, ..FifoShape::new(width, self.depth) };
        self.inputs.describe(reader, view, |_, _| ());
        for input in 0..inputs {
            reader.instance(("from", input), Cell::Group, |reader| {
                reader.instance(
                    "steering",
                    Cell::Steering { queues: outputs, depth: self.depth },
                    |_| (),
                );
                for output in 0..outputs {
                    reader.instance(("to", output), Cell::Group, |reader| {
                        self.queues.describe(reader, self.number(input, output as Port), shape);
                        self.gate.describe(reader, self.number(input, output as Port));
                    });
                }
            });
        }
        self.precedence.describe(reader, "precedence", inputs << self.output_bits);
        let shape = (self.size, design.switch_allocator.cycles, false);
        self.allocator.describe(reader, "switch_allocator", shape, &wires.crossbar);
        for port in (0..self.size.inputs).filter(|_| self.read_ports.is_some()) {
            let cell = Cell::ReadPort { queues: self.size.choices as u16, slots: 1, width };
            reader.instance(("read_port", port), cell, |_| ());
        }
        view.describe_crossbar(reader, inputs);
        let plans = design.crossbar_outputs(site);
        view.describe_outputs(reader, |reader, output| {
            self.outputs.describe(reader, output, &plans[usize::from(output)], lookup.now);
        });
    }
}
