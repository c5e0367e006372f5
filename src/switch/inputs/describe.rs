//! The description of a switch's inputs.

use super::{Inputs, Step};
use crate::base::capacity::Capacity;
use crate::base::flit::FlitFormat;
use crate::base::mask::ones;
use crate::base::{Channel, Port, bits_for};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::{FifoShape, UNBOUNDED};
use crate::component::link::FlowControl;
use crate::switch::design::{Core, Switching};
use crate::switch::site::Side;
use crate::switch::view::View;

impl<C: Capacity> Inputs<C> {
    /// `state` adds what the core keeps for a lane.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        view: &View,
        state: impl Fn(&mut dyn Reader, usize),
    ) {
        let View { design, site, in_flight, .. } = *view;
        for (input, plan) in site.inputs.iter().enumerate() {
            reader.instance(("in", input), Cell::Group, |reader| {
                if !plan.is_internal() {
                    site.describe_input(reader, in_flight, input);
                }
                let latch = design.input_latch.filter(|_| !plan.is_internal());
                let width = site.format.on_link(plan.link.channels);
                let received = |cycles| site.received(in_flight, input, cycles);
                let latched = latch.map_or(0, |latch| usize::from(latch.cycles));
                if let Some(latch) = latch {
                    latch.describe(reader, width, received);
                }
                let writing = plan.entry_cycles as usize - latched;
                reader.stages("write_stage", writing, width, |cycles| received(latched + cycles));

                let (stored, depth) = (site.format.stored(), plan.credits - plan.shared);
                let shape =
                    design.input_buffer.map_or(FifoShape::new(stored, 0), |it| it.shape(stored));
                // A lookup on the way in has its own share of those stages.
                let cycles = writing - usize::from(design.route_cycles - self.route_cycles);
                let cycles = cycles.try_into().unwrap_or(u8::MAX);
                let shape = FifoShape { cycles, peeks: design.release_cycles() > 0, ..shape };
                for channel in 0..plan.link.channels {
                    reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                        let lane = self.lanes.number(input as Port, channel);
                        self.buffer.describe(reader, lane, FifoShape { depth, ..shape });
                        self.describe_control(reader, view, lane);
                        state(reader, lane);
                    });
                }
                if plan.shared > 0 {
                    self.describe_pool(reader, view, input, shape);
                }
                match design.read_ports() {
                    1 => self.describe_reads(reader, view, input, 0),
                    ports => (0..ports).for_each(|port| {
                        reader.instance(("port", port), Cell::Group, |reader| {
                            self.describe_reads(reader, view, input, port);
                        });
                    }),
                }
            });
        }
        let queues = match design.pair_buffer() {
            _ if !design.reads_age() => 0,
            Some(_) => site.inputs.len() * site.outputs.len(),
            // Age only ranks the flits from hops among themselves, and those from terminals.
            None if design.switching == Switching::Deflection => {
                let rivals = [site.input_hops(), site.inputs.len() - site.input_hops()];
                rivals.into_iter().filter(|&count| count > 1).sum()
            }
            None => site.inputs.iter().map(|plan| usize::from(plan.link.channels)).sum(),
        };
        if queues > 0 {
            reader.instance("ages", Cell::Ages { queues }, |_| ());
        }
    }

    /// Whether a head at the front of a lane has been routed, and holds no channel yet.
    pub fn is_routing(&self, lane: usize) -> bool {
        self.buffer.len(lane) > 0
            && self.lanes.step(lane) == Step::Route
            && self.buffer.front(lane).is_head()
    }

    fn describe_control(&self, reader: &mut dyn Reader, view: &View, lane: usize) {
        let (design, outputs) = (view.design, view.site.outputs.len());
        self.gate.describe(reader, lane);
        let route = || {
            if !self.is_routing(lane) {
                return Value::Idle;
            }
            Value::Number(self.route(lane, view.lookup).output.into())
        };
        let cell = Cell::RouteLookup { outputs, cycles: design.route_cycles };
        if design.looks_routes_up() {
            reader
                .instance("route_lookup", cell, |it| it.output("output", bits_for(outputs), route));
        }
        let holding = match design.core() {
            Core::Bus(_) | Core::Circuit => design.switch_allocator.cycles,
            _ => design.vc_allocator.map_or(0, |allocator| allocator.cycles),
        };
        if !design.takes_lone_flits() {
            let longest_wait = self.route_cycles.max(holding.saturating_sub(1));
            self.lanes.describe(reader, lane, (outputs, design.channels()), longest_wait);
        }
    }

    /// The flits for which their channels' own slots have no room, each marked with its channel.
    fn describe_pool(&self, reader: &mut dyn Reader, view: &View, input: usize, shape: FifoShape) {
        let plan = &view.site.inputs[input];
        let overflow = || {
            (0..plan.link.channels).flat_map(|channel| {
                let flits = self.buffer.flits(self.lanes.number(input as Port, channel));
                let own = (plan.credits - plan.shared) as usize;
                flits.skip(own).map(move |flit| Value::Moving(channel, flit))
            })
        };
        let width = view.site.format.on_link(plan.link.channels);
        let flit = |place| overflow().nth(place).unwrap_or(Value::Idle);
        let pointers = (0, overflow().count() as u32);
        FifoShape { width, depth: plan.shared, is_pool: true, ..shape }
            .describe(reader, "pool", pointers, flit);
    }

    /// A granted flit stays in its slot until the grant comes out of these registers.
    fn describe_reads(&self, reader: &mut dyn Reader, view: &View, input: usize, port: usize) {
        let (plan, cycles) = (&view.site.inputs[input], view.design.release_cycles() as usize);
        let granted = |age| {
            let mut channels = ones(view.granted.credit(Side::Input(input), age));
            channels.find(|channel| channel % view.design.read_ports() == port)
        };
        let width = FlitFormat::credit(plan.link.channels);
        let stage = |age| FlowControl::Credits.value(granted(age).map_or(0, |it| 1 << it));
        reader.stages("read_stage", cycles, width, stage);
        let slots = if plan.credits == UNBOUNDED { 1 } else { plan.credits };
        reader.stages("read_slot", cycles, bits_for(slots as usize), |age| {
            let Some(channel) = granted(age) else { return Value::Idle };
            let since = (1..=age).filter(|&it| granted(it) == Some(channel)).count() as u32;
            let taken = self.buffer.taken(self.lanes.number(input as Port, channel as Channel));
            Value::Number((taken.wrapping_sub(since) % slots).into())
        });
    }

    /// What hands each input's granted flits to the crossbar.
    pub fn describe_read_ports(&self, reader: &mut dyn Reader, view: &View) {
        let (ports, width) = (view.design.read_ports(), view.site.format.stored());
        for (input, plan) in view.site.inputs.iter().enumerate() {
            let slots = if view.design.release_cycles() > 0 { plan.credits } else { 1 };
            let queues = plan.link.channels.div_ceil(ports as u8).into();
            for port in 0..ports {
                let cell = Cell::ReadPort { queues, slots, width };
                reader.instance(("read_port", input * ports + port), cell, |_| ());
            }
        }
    }
}
