//! The bufferless switch that sends the loser of a conflict the wrong way.
//!
//! ```text
//!     from hops ──► one slot each ──┬──► ┌─────────────────────────┐
//!                                   │    │ deflector: oldest first │
//! from terminals ──► skid registers ┤    └────────────┬────────────┘
//!                                   │            ┌────▼─────┐
//!                                   └────────────► crossbar ├──► flit out
//!                                                └──────────┘
//! ```
//!
//! Each flit is a packet of its own. In order of age, and among equals of source, each takes its
//! route's output or else the lowest hop that is left. So the oldest flit in the network is never
//! deflected, and none wanders forever. Terminals' flits come last, and wait if nothing is left.

use std::cmp::Reverse;

use super::design::SwitchDesign;
use super::inputs::{Inputs, Occupancy, request};
use super::io::{Lookup, Pins};
use super::site::Site;
use super::stalls::{Cause, Stalls};
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Channel, Port};
use crate::component::allocator::Request;
use crate::component::describe::{Cell, Reader};

#[derive(Debug, Clone)]
pub struct Deflecting {
    inputs: Inputs,
    from_terminal: Mask,
    /// The outputs that lead to other switches: at least as many as the inputs that come from them.
    hops: Box<[Port]>,
    outputs: usize,
}

impl Deflecting {
    pub fn new(design: &SwitchDesign, site: &Site) -> Self {
        let mut from_terminal = Mask::new(site.inputs.len());
        site.inputs.iter().enumerate().for_each(|(it, plan)| from_terminal.set(it, !plan.is_hop));
        let hops =
            (0..).zip(&site.outputs).filter(|(_, plan)| plan.is_hop).map(|(it, _)| it).collect();
        Self { inputs: Inputs::new(design, site), from_terminal, hops, outputs: site.outputs.len() }
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Stalls {
        self.inputs.survey(lookup, wires);
        wires.ready.sort_unstable_by_key(|&lane| {
            let header = lookup.header(self.inputs.buffer.front(lane));
            (
                self.from_terminal.contains(lane),
                Reverse(header.age(lookup.now)),
                header.source,
                lane,
            )
        });
        let (mut taken, mut stalls) = (<Mask>::new(self.outputs), Stalls::default());
        let mut hops = self.hops.iter().copied();
        for &lane in &wires.ready {
            let mut output = Some(self.inputs.route(lane, lookup).output);
            if output.is_some_and(|output| taken.contains(output.into())) {
                output = hops.find(|&hop| !taken.contains(hop.into()));
                let blocks = output.is_none() && self.inputs.buffer.holds_several_packets(lane);
                stalls.count(output.map_or(Cause::NoChannel, |_| Cause::LostArbitration), blocks);
            }
            if let Some(output) = output {
                taken.insert(output.into());
                wires.crossbar.requests.push(request(lane, output));
            }
        }
        stalls
    }

    fn clock(&mut self, pins: &mut dyn Pins, wires: &Wires) {
        for &Request { input, port, .. } in wires.crossbar.grants() {
            let flit = self.inputs.buffer.pop(input.into());
            pins.log_hop(flit, port, 0);
            pins.send(port, 0, flit);
            if self.from_terminal.contains(input.into()) {
                pins.return_credit(input, 0);
            }
        }
    }
}

impl Machine for Deflecting {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        let stalls = self.evaluate(pins.lookup(), wires);
        self.clock(pins, wires);
        pins.log_stalls(stalls);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut wires, (inputs, outputs)) = (Wires::default(), view.site.ports());
        self.evaluate(view.lookup, &mut wires);
        self.inputs.describe(reader, view, |_, _| ());
        let hops = view.site.input_hops();
        let cell = Cell::Deflector { inputs, hops, outputs, cycles: view.design.grant_cycles() };
        reader
            .instance("deflector", cell, |it| wires.crossbar.describe_grants(it, inputs, outputs));
        view.describe_crossbar(reader, inputs);
        view.describe_outputs(reader, |_, _| ());
    }
}
