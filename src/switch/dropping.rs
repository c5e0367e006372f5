//! The switch that drops the loser of a conflict.
//!
//! ```text
//!            ┌──────────┐ head ┌──────────────────┐ free ┌─────────┐
//!  flit in ──► one slot ├──────► switch_allocator ◄──────┤ outputs │
//!            └─┬──────┬─┘      └────────┬─────────┘      └─────────┘
//!       lost ◄─┘      │            ┌────▼─────┐
//!                     └────────────► crossbar ├──► flit out
//!                                  └──────────┘
//! ```
//!
//! Nothing waits, so links need no backward wires. A head that does not get its output at once is
//! discarded, and so is the rest of its packet.

use super::design::SwitchDesign;
use super::inputs::{Inputs, Occupancy, request};
use super::io::{Lookup, Pins};
use super::output_channels::OutputChannels;
use super::site::Site;
use super::stalls::{Cause, Stalls};
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::{Channel, Port};
use crate::component::allocator::{Allocate, Allocator, Request, Size};
use crate::component::describe::Reader;

#[derive(Debug, Clone)]
pub struct Dropping {
    inputs: Inputs,
    allocator: Allocator,
    outputs: OutputChannels,
}

impl Dropping {
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let size = Size::of_ports(site.ports());
        Self {
            inputs: Inputs::new(design, site),
            allocator: Allocator::new(&design.switch_allocator, size, seed),
            outputs: OutputChannels::new(&site.outputs, 1),
        }
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.inputs.survey(lookup, wires);
        let Wires { ready, channels: heads, .. } = wires;
        for &lane in ready.iter().filter(|&&lane| self.inputs.buffer.front(lane).is_head()) {
            let output = self.inputs.route(lane, lookup).output;
            let free = self.outputs.free(output);
            self.allocator.request(heads, lane, free, |_| Some(request(lane, output)));
        }
        self.allocator.allocate(heads, |request| self.inputs.age(request, lookup));
    }

    fn clock(&mut self, pins: &mut dyn Pins, wires: &Wires) {
        self.allocator.clock(&wires.channels);
        for &Request { input, port, .. } in wires.channels.grants() {
            self.outputs.claim(port, 0);
            self.inputs.hold(input.into(), port, 0, 0);
            pins.log_hop(self.inputs.buffer.front(input.into()), port, 0);
        }
        let mut stalls = Stalls::default();
        for &lane in &wires.ready {
            let (held, (_, flit)) = (self.inputs.lanes.held(lane), self.inputs.forward(lane));
            match held {
                Some((output, _)) => {
                    self.outputs.spend(output, 0, flit.is_tail(), pins.lookup().now);
                    pins.send(output, 0, flit);
                }
                None if flit.is_tail() => {
                    stalls.count(Cause::LostArbitration, false);
                    pins.discard(flit);
                }
                None => {}
            }
        }
        pins.log_stalls(stalls);
    }
}

impl Machine for Dropping {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.evaluate(pins.lookup(), wires);
        self.clock(pins, wires);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut wires, size) = (Wires::default(), Size::of_ports(view.site.ports()));
        self.evaluate(view.lookup, &mut wires);
        self.inputs.describe(reader, view, |_, _| ());
        let shape = (size, view.design.grant_cycles(), true);
        self.allocator.describe(reader, "switch_allocator", shape, &wires.channels);
        view.describe_crossbar(reader, size.inputs);
        view.describe_outputs(reader, |reader, output| {
            self.outputs.describe_holding(reader, output, 0)
        });
    }
}
