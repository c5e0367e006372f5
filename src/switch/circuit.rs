//! The circuit switch.
//!
//! ```text
//!             ┌──────────┐ probe ┌──────────────────┐ free ┌─────────┐
//!   flit in ──► one slot ├───────► switch_allocator ◄──────┤ outputs │
//!             └────┬─────┘       └────────┬─────────┘      └────┬────┘
//!                  │                 ┌────▼─────┐        caller │
//!                  └─────────────────► crossbar ├───────────────┼──► flit out
//! answer out ◄───────────────────────┴──────────┴───────────────◄─── answer in
//! ```
//!
//! A probe wins an output and holds it. The answer runs back along the held path, a link at a
//! time. Data then passes without arbitration, and its tail lets each output go. A probe that finds
//! its output taken waits in its slot, or is refused, which frees the path behind it.

use super::design::{SwitchDesign, Switching};
use super::inputs::{Inputs, Occupancy, request};
use super::io::{Io, Lookup, Pins};
use super::output_channels::OutputChannels;
use super::queue::{Obstacle, Obstacles, Queue};
use super::site::Site;
use super::stalls::Cause;
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::{Channel, Cycle, Port, bits_for};
use crate::component::allocator::{Allocate, Allocator, Request, Size};
use crate::component::describe::{Reader, Value};
use crate::component::link::FlowControl;

#[derive(Debug, Clone)]
pub struct Circuit {
    inputs: Inputs,
    allocator: Allocator,
    outputs: OutputChannels,
    calls: Box<[Call]>,
    /// The answers that stand in the outputs' registers.
    answers: Vec<(Port, Channel)>,
    unanswered: usize,
    allocator_cycles: u8,
    backs_off: bool,
}

/// What an output knows of the circuit that holds it.
#[derive(Debug, Clone, Copy)]
struct Call {
    caller: Port,
    is_unanswered: bool,
    /// What the answer and the data add to a lone message's latency, for measuring.
    later_cycles: u32,
}

impl Circuit {
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let calls = site.outputs.iter().map(|plan| plan.round_trip());
        Self {
            inputs: Inputs::new(design, site),
            allocator: Allocator::new(&design.switch_allocator, Size::of_ports(site.ports()), seed),
            outputs: OutputChannels::new(&site.outputs, 1),
            calls: calls
                .map(|it| Call { caller: 0, is_unanswered: false, later_cycles: it })
                .collect(),
            answers: Vec::new(),
            unanswered: 0,
            allocator_cycles: design.switch_allocator.cycles,
            backs_off: design.switching == Switching::Circuit { backs_off: true },
        }
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.inputs.survey(lookup, wires);
        let Wires { ready, channels: probes, crossbar, .. } = wires;
        for &lane in &*ready {
            if let Some((output, _)) = self.inputs.lanes.held(lane) {
                crossbar.requests.push(request(lane, output));
            } else {
                let output = self.inputs.route(lane, lookup).output;
                let free = self.outputs.free(output);
                self.allocator.request(probes, lane, free, |_| Some(request(lane, output)));
            }
        }
        self.allocator.allocate(probes, |request| self.inputs.age(request, lookup));
        crossbar.requests.extend(probes.grants().iter().filter(|_| self.allocator_cycles == 0));
    }

    #[inline(always)]
    fn cycle(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        self.evaluate(pins.lookup(), wires);
        self.inputs.log_stalls(pins, wires, |lane, lookup| {
            let is_free = self.outputs.free(self.inputs.route(lane, lookup).output) != 0;
            if is_free { Cause::LostArbitration } else { Cause::NoChannel }
        });
        self.clock(pins, wires);
    }

    #[inline(always)]
    fn clock(&mut self, pins: &mut (impl Pins + ?Sized), wires: &Wires) {
        let (now, route_cycles) = (pins.lookup().now, self.inputs.route_cycles);
        self.inputs.clock(wires);
        self.allocator.clock(&wires.channels);
        for &Request { input, port, .. } in wires.channels.grants() {
            let call = &mut self.calls[usize::from(port)];
            (call.caller, call.is_unanswered) = (input, true);
            self.unanswered += 1;
            self.outputs.claim(port, 0);
            self.inputs.hold(input.into(), port, 0, self.allocator_cycles);
            let cycles =
                u32::from(route_cycles) + u32::from(self.allocator_cycles) + call.later_cycles;
            pins.log_hop(self.inputs.buffer.front(input.into()), port, cycles.into());
        }
        for &lane in wires.ready.iter().filter(|_| self.backs_off) {
            if self.inputs.lanes.held(lane).is_none() {
                self.inputs.buffer.pop(lane);
                self.inputs.lanes.release(lane, route_cycles);
                pins.return_credit(lane as Port, FlowControl::REFUSE);
            }
        }
        for &Request { input, port, .. } in wires.crossbar.grants() {
            let (_, flit) = self.inputs.forward(input.into());
            self.outputs.spend(port, 0, flit.is_tail(), now);
            pins.send(port, 0, flit);
        }
        for (output, answer) in self.answers.drain(..) {
            let call = &mut self.calls[usize::from(output)];
            call.is_unanswered = false;
            self.unanswered -= 1;
            if answer == FlowControl::REFUSE {
                self.outputs.spend(output, 0, true, now);
                self.inputs.lanes.release(call.caller.into(), route_cycles);
            }
            pins.return_credit(call.caller, answer);
        }
    }
}

impl Machine for Circuit {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn receive_credit(&mut self, output: Port, answer: Channel, _: Cycle) {
        self.answers.push((output, answer));
    }

    /// An answer does not wake a switch, so it stays awake while it expects one.
    fn is_idle(&self) -> bool {
        self.inputs.is_empty() && self.unanswered == 0
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.cycle(pins, wires);
    }

    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.cycle(io, wires);
        !self.is_idle()
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let mut waits =
            |input, obstacle| stalled(Queue::Input(input, 0), Obstacles::from_elem(obstacle, 1));
        if self.backs_off {
            return;
        }
        for (output, call) in (0..).zip(&self.calls).filter(|(_, call)| call.is_unanswered) {
            waits(call.caller, Obstacle::Beyond { output, channel: 0, claimed: 0 });
        }
        for lane in self.inputs.ready(view).filter(|&lane| self.inputs.lanes.held(lane).is_none()) {
            let call = self.calls[usize::from(self.inputs.route(lane, view.lookup).output)];
            if call.is_unanswered {
                waits(lane as Port, Obstacle::Here(Queue::Input(call.caller, 0)));
            }
        }
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut wires, size) = (Wires::default(), Size::of_ports(view.site.ports()));
        self.evaluate(view.lookup, &mut wires);
        self.inputs.describe(reader, view, |_, _| ());
        let shape = (size, self.allocator_cycles, true);
        self.allocator.describe(reader, "switch_allocator", shape, &wires.channels);
        view.describe_crossbar(reader, size.inputs);
        view.describe_outputs(reader, |reader, output| {
            self.outputs.describe_holding(reader, output, 0);
            let caller = || Value::Number(self.calls[usize::from(output)].caller.into());
            reader.register("caller", bits_for(size.inputs), caller);
            let answer = self.answers.iter().find(|answer| answer.0 == output);
            let answer = || FlowControl::Handshake.value(answer.map_or(0, |it| 1 << it.1));
            reader.register("answered", FlowControl::Handshake.wires(1), answer);
        });
    }
}
