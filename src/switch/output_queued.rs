//! The switch whose outputs each take several flits a cycle.
//!
//! ```text
//!            ┌────────┐ head ┌───────────────────────┐ room
//!  flit in ──► inputs ├──────► an arbiter per output ◄──────────────────┐
//!            └───┬────┘      └───────────┬───────────┘                  │
//!                │                 ┌─────▼────┐  write ports  ┌─────────┴─────┐
//!                └─────────────────► crossbar ├═══════════════► output buffer ├──► flit out
//!                                  └──────────┘               └───────────────┘
//! ```
//!
//! A head takes one of its output's write ports, and the slots for its whole packet, so the flits
//! behind it never wait. Heads are admitted in their arbiter's order until one does not fit.

use super::design::SwitchDesign;
use super::inputs::{Inputs, Occupancy, request};
use super::io::{Lookup, Pins};
use super::queue::{Obstacle, Obstacles, Queue};
use super::site::Site;
use super::stalls::Cause;
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Channel, Cycle, Port, bits_for};
use crate::component::allocator::Request;
use crate::component::arbiter::{ArbiterBank, Bid, Entry};
use crate::component::credit_counter::CreditCounter;
use crate::component::describe::{Cell, Reader, Value};

#[derive(Debug, Clone)]
pub struct OutputQueued {
    inputs: Inputs,
    arbiters: ArbiterBank,
    /// For each output, the slots of its buffer that are not reserved.
    room: Box<[CreditCounter]>,
    /// For each output, the write ports that packets hold.
    busy: Box<[Mask]>,
    /// For each input, the write port that its packet holds.
    writes_by: Box<[u16]>,
    write_ports: usize,
}

impl OutputQueued {
    pub fn new(design: &SwitchDesign, site: &Site, seed: u32) -> Self {
        let (inputs, outputs) = (site.inputs.len(), design.crossbar_outputs(site));
        let (sizes, write_ports) = (outputs.iter().map(|_| inputs), design.write_ports(site));
        Self {
            inputs: Inputs::new(design, site),
            arbiters: ArbiterBank::new(design.switch_allocator.arbiter, sizes, seed),
            room: outputs.iter().map(|plan| CreditCounter::new(plan.credits)).collect(),
            busy: vec![Mask::new(write_ports); outputs.len()].into(),
            writes_by: vec![0; inputs].into(),
            write_ports,
        }
    }

    /// With full speed-up, each input is wired to a write port of its own.
    fn is_full(&self) -> bool {
        self.write_ports == self.writes_by.len()
    }

    /// In a grant, the choice is the write port.
    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.inputs.survey(lookup, wires);
        let Wires { ready, channels, crossbar, bids, .. } = wires;
        let (heads, grants) = (&mut channels.requests, &mut crossbar.requests);
        for &lane in &*ready {
            match self.inputs.lanes.held(lane) {
                Some((output, _)) => {
                    grants.push(Request { choice: self.writes_by[lane], ..request(lane, output) });
                }
                None => heads.push(request(lane, self.inputs.route(lane, lookup).output)),
            }
        }
        heads.sort_unstable_by_key(|head| (head.output, head.input));
        for rivals in heads.chunk_by(|a, b| a.output == b.output) {
            let output = usize::from(rivals[0].output);
            let bid = |&it: &Request| Bid {
                requester: it.input.into(),
                age: self.inputs.age(it, lookup),
            };
            bids.clear();
            bids.extend(rivals.iter().map(bid));
            let free_ports = (0..self.write_ports).filter(|&it| !self.busy[output].contains(it));
            let mut room = self.room[output].count();
            for (place, free_port) in (0..bids.len()).zip(free_ports) {
                self.arbiters.rank(output, bids, place);
                let lane = bids[place].requester;
                let Some(left) = room.checked_sub(self.inputs.length(lane, lookup)) else { break };
                room = left;
                let choice = if self.is_full() { lane } else { free_port } as u16;
                grants.push(Request { choice, ..request(lane, output as Port) });
            }
        }
        heads.clear();
    }

    fn clock(&mut self, pins: &mut dyn Pins, wires: &Wires) {
        self.inputs.clock(wires);
        for &Request { input, choice: write_port, port, .. } in wires.crossbar.grants() {
            let (lane, output) = (usize::from(input), usize::from(port));
            if self.inputs.lanes.held(lane).is_none() {
                self.arbiters.granted(Entry { arbiter: output, requester: input });
                self.room[output].spend_many(self.inputs.length(lane, pins.lookup()));
                self.writes_by[lane] = write_port;
                self.inputs.hold(lane, port, 0, 0);
                pins.log_hop(self.inputs.buffer.front(lane), port, self.inputs.route_cycles.into());
            }
            let (_, flit) = self.inputs.forward(lane);
            self.busy[output].set(write_port.into(), !flit.is_tail());
            pins.send_by(write_port, port, 0, flit);
            pins.return_credit(input, 0);
        }
    }

    /// The output of a head for whose packet there is no room.
    fn full_output(&self, lane: usize, lookup: Lookup) -> Option<Port> {
        let output = self.inputs.route(lane, lookup).output;
        (self.room[usize::from(output)].count() < self.inputs.length(lane, lookup))
            .then_some(output)
    }
}

impl Machine for OutputQueued {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn receive_credit(&mut self, output: Port, _: Channel, _: Cycle) {
        self.room[usize::from(output)].refund();
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.evaluate(pins.lookup(), wires);
        self.inputs.log_stalls(pins, wires, |lane, lookup| {
            self.full_output(lane, lookup).map_or(Cause::LostArbitration, |_| Cause::NoCredit)
        });
        self.clock(pins, wires);
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let plans = view.design.crossbar_outputs(view.site);
        let heads = self.inputs.ready(view).filter(|&lane| self.inputs.lanes.held(lane).is_none());
        let wanted: Vec<_> =
            heads.map(|lane| (lane, self.inputs.route(lane, view.lookup).output)).collect();
        for &(lane, output) in &wanted {
            // One that would fit may still stand behind one that does not, in the arbiter's order.
            let place = usize::from(output);
            let bid = |&(lane, _): &(usize, Port)| Bid {
                requester: lane,
                age: self.inputs.age(request(lane, output), view.lookup),
            };
            let mut bids: Vec<_> = wanted.iter().filter(|it| it.1 == output).map(bid).collect();
            self.arbiters.rank(place, &mut bids, 0);
            if self.full_output(bids[0].requester, view.lookup).is_some() {
                let claimed = plans[place].credits - self.room[place].count();
                let full = Obstacle::Beyond { output, channel: 0, claimed };
                stalled(self.inputs.queue(lane), [full].into_iter().collect());
            }
        }
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (mut wires, inputs) = (Wires::default(), self.writes_by.len());
        self.evaluate(view.lookup, &mut wires);
        let port_bits = if self.is_full() { 0 } else { bits_for(self.write_ports) };
        self.inputs.describe(reader, view, |reader, lane| {
            reader.register("write_port", port_bits, || Value::Number(self.writes_by[lane].into()));
        });
        let (outputs, picks, cycles) =
            (self.room.len(), self.write_ports, view.design.grant_cycles());
        reader.instance(
            "scheduler",
            Cell::Scheduler { inputs, outputs, picks, cycles },
            |reader| {
                wires.crossbar.describe_grants(reader, inputs, outputs);
                for output in 0..outputs {
                    self.arbiters.describe(
                        reader,
                        ("output_arbiter", output).into(),
                        output,
                        inputs,
                    );
                }
            },
        );
        self.inputs.describe_read_ports(reader, view);
        view.describe_crossbar(reader, if self.is_full() { 1 } else { inputs });
        let plans = view.design.crossbar_outputs(view.site);
        view.describe_outputs(reader, |reader, output| {
            let output = usize::from(output);
            for port in (0..self.write_ports).filter(|_| !self.is_full()) {
                reader.register(("busy", port), 1u32, || self.busy[output].contains(port).into());
            }
            self.room[output].describe(reader, plans[output].credits);
        });
    }
}
