//! One bus, or several, in place of a crossbar.
//!
//! ```text
//!            ┌────────┐ head ┌─────────┐ free ┌─────────┐
//!  flit in ──► inputs ├──────► arbiter ◄──────┤ outputs ◄── credit in
//!            └───┬────┘      └────┬────┘      └────▲────┘
//!       bus 0 ═══╪════════════════╪════════════════╪═══──► flit out
//!       bus 1 ═══╧════════════════╧════════════════╧═══
//! ```
//!
//! Each free bus, lowest first, goes to the arbiter's next head whose output is idle and has room.
//! The packet keeps it until its tail, and the bus then rests for its turnaround.

use super::design::{BusDesign, SwitchDesign};
use super::inputs::{Inputs, Occupancy, request};
use super::io::{Lookup, Pins};
use super::output_channels::OutputChannels;
use super::queue::{Obstacle, Obstacles, Queue};
use super::site::Site;
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::{Channel, Cycle, Port, bits_for};
use crate::component::allocator::Request;
use crate::component::arbiter::{ArbiterBank, Bid, Entry};
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Value};
use crate::component::pacer::Pacer;
use crate::component::register::Register;

#[derive(Debug, Clone)]
pub struct SharedBuses {
    inputs: Inputs,
    arbiter: ArbiterBank,
    buses: Box<[Bus]>,
    /// What the buses' stages hold. The flits themselves are filed under their links.
    carried: Delay<(u16, Flit)>,
    outputs: OutputChannels,
    arbitration_cycles: u8,
}

#[derive(Debug, Clone, Copy)]
struct Bus {
    owner: Register<Option<Port>>,
    pacer: Pacer,
}

impl SharedBuses {
    pub fn new(design: &SwitchDesign, buses: BusDesign, site: &Site, seed: u32) -> Self {
        let pacer = Pacer::new(buses.flit_cycles.into(), design.turnaround);
        let arbiter = design.switch_allocator.arbiter;
        Self {
            inputs: Inputs::new(design, site),
            arbiter: ArbiterBank::new(arbiter, [site.inputs.len()].into_iter(), seed),
            buses: vec![Bus { owner: Register::default(), pacer }; buses.count.into()].into(),
            carried: Delay::new(
                u32::from(design.crossbar.cycles) + u32::from(buses.flit_cycles) - 1,
            ),
            outputs: OutputChannels::new(&design.crossbar_outputs(site), 1),
            arbitration_cycles: design.switch_allocator.cycles,
        }
    }

    /// The output of a head that lacks only a bus.
    fn open_output(&self, lane: usize, lookup: Lookup) -> Option<Port> {
        let output = self.inputs.route(lane, lookup).output;
        let length = || self.inputs.length(lane, lookup);
        let is_open = self.outputs.cleared(output, self.outputs.free(output), length) != 0;
        (is_open && self.outputs.can_send(output, 0, lookup.now)).then_some(output)
    }

    /// In a grant, the choice is the bus.
    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.inputs.survey(lookup, wires);
        let Wires { ready, channels, crossbar, bids, .. } = wires;
        let on_bus =
            |bus: usize, lane, output| Request { choice: bus as u16, ..request(lane, output) };
        let rested =
            || self.buses.iter().enumerate().filter(|(_, bus)| bus.pacer.is_ready(lookup.now));
        for (bus, lane) in rested().filter_map(|(it, bus)| Some((it, bus.owner.q()?.into()))) {
            let (output, _) = self.inputs.lanes.target(lane);
            if ready.binary_search(&lane).is_ok() && self.outputs.can_send(output, 0, lookup.now) {
                crossbar.requests.push(on_bus(bus, lane, output));
            }
        }

        let mut free =
            rested().filter(|(_, bus)| bus.owner.q().is_none()).map(|(it, _)| it).peekable();
        if free.peek().is_none() {
            return;
        }
        let heads = ready.iter().filter(|&&lane| self.inputs.lanes.held(lane).is_none());
        let heads = heads.filter(|&&lane| self.open_output(lane, lookup).is_some());
        bids.clear();
        bids.extend(
            heads.map(|&lane| Bid {
                requester: lane,
                age: self.inputs.age(request(lane, 0), lookup),
            }),
        );
        let output = |bid: Bid| self.inputs.route(bid.requester, lookup).output;
        while let (Some(bus), place) = (free.next(), channels.requests.len())
            && place < bids.len()
        {
            self.arbiter.rank(0, bids, place);
            let (winner, taken) = (bids[place], output(bids[place]));
            channels.requests.push(on_bus(bus, winner.requester, taken));
            if free.peek().is_some() {
                bids.retain(|&bid| bid == winner || output(bid) != taken);
            }
        }
        crossbar.requests.extend(channels.grants().iter().filter(|_| self.arbitration_cycles == 0));
    }

    fn clock(&mut self, pins: &mut dyn Pins, wires: &Wires) {
        self.inputs.clock(wires);
        let head_cycles = u64::from(self.inputs.route_cycles) + u64::from(self.arbitration_cycles);
        for &Request { input, choice: bus, port, .. } in wires.channels.grants() {
            self.arbiter.granted(Entry { arbiter: 0, requester: input });
            self.buses[usize::from(bus)].owner.clock(Some(input));
            self.outputs.claim(port, 0);
            self.inputs.hold(input.into(), port, 0, self.arbitration_cycles);
            pins.log_hop(self.inputs.buffer.front(input.into()), port, head_cycles);
        }
        let now = pins.lookup().now;
        for &Request { input, choice, port, .. } in wires.crossbar.grants() {
            let ((_, flit), bus) =
                (self.inputs.forward(input.into()), &mut self.buses[usize::from(choice)]);
            bus.pacer.send(now, flit.is_tail());
            bus.owner.clock((!flit.is_tail()).then_some(input));
            self.carried.enter((choice, flit));
            self.outputs.spend(port, 0, flit.is_tail(), now);
            pins.send(port, 0, flit);
            pins.return_credit(input, 0);
        }
        while self.carried.leave().is_some() {}
        self.carried.clock();
    }
}

impl Machine for SharedBuses {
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
        self.inputs.is_empty() && self.carried.is_empty()
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.evaluate(pins.lookup(), wires);
        let why = |lane, lookup: Lookup| self.inputs.why_stalled(lane, &self.outputs, lookup);
        self.inputs.log_stalls(pins, wires, why);
        self.clock(pins, wires);
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let owner = |bus: &Bus| Some(Obstacle::Here(Queue::Input(bus.owner.q()?, 0)));
        let owners: Option<Obstacles> = self.buses.iter().map(owner).collect();
        let heads = self.inputs.ready(view).filter(|&lane| self.inputs.lanes.held(lane).is_none());
        for (lane, owners) in heads.filter_map(|lane| Some((lane, owners.clone()?))) {
            stalled(self.inputs.queue(lane), owners);
        }
        self.inputs.obstacles(&self.outputs, view, stalled);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let (View { design, site, lookup, .. }, mut wires) = (*view, Wires::default());
        self.evaluate(lookup, &mut wires);
        let (inputs, outputs, width) = (site.inputs.len(), site.outputs.len(), view.flit_width());
        self.inputs.describe(reader, view, |_, _| ());
        let (buses, cycles) = (self.buses.len(), self.arbitration_cycles);
        reader.instance(
            "scheduler",
            Cell::BusScheduler { inputs, outputs, buses, cycles },
            |reader| {
                wires.channels.describe_grants(reader, inputs, outputs);
                self.arbiter.describe(reader, "arbiter".into(), 0, inputs);
            },
        );
        let cycles = self.carried.cycles() as u16;
        for (number, Bus { owner, pacer }) in self.buses.iter().enumerate() {
            reader.instance(
                ("bus", number),
                Cell::Bus { inputs, outputs, buses, width, cycles },
                |reader| {
                    let owner = || owner.q().map_or(Value::Idle, |input| Value::Lane(input, 0));
                    reader.register("owner", 1 + bits_for(inputs), owner);
                    pacer.describe(reader, lookup.now);
                    // A flit travels with the number of the output that is to take it.
                    reader.stages("stage", cycles.into(), width + bits_for(outputs), |age| {
                        let flit = self.carried.aged(age).find(|it| usize::from(it.0) == number);
                        flit.map_or(Value::Idle, |(_, flit)| Value::Moving(0, flit))
                    });
                },
            );
        }
        let plans = design.crossbar_outputs(site);
        view.describe_outputs(reader, |reader, output| {
            self.outputs.describe(reader, output, &plans[usize::from(output)], lookup.now);
        });
    }
}
