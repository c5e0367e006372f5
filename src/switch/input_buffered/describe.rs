//! The description of the input-buffered switch.

use super::{InputBuffered, Step, Wires};
use crate::base::flit::FlitFormat;
use crate::base::{Channel, Port, bits_for};
use crate::component::describe::{Cell, Reader, Value};
use crate::switch::design::SwitchDesign;
use crate::switch::io::Lookup;
use crate::switch::site::{InFlight, Side, Site};

impl InputBuffered {
    /// The contents of the switch's instance, with the links that it drives.
    pub fn describe(
        &self,
        reader: &mut dyn Reader,
        (design, site): (&SwitchDesign, &Site),
        lookup: Lookup,
        in_flight: &dyn InFlight,
    ) {
        let mut wires = Wires::default();
        self.evaluate(lookup, &mut wires);
        let ports = (site.inputs.len(), site.outputs.len());
        let (switch_size, channel_size) = Self::allocator_sizes(site, self.channels);
        let grant_cycles = usize::from(design.switch_allocator.cycles);
        let buffer = design.input_buffer.map(|it| (it.cycles, it.storage)).unwrap_or_default();

        for (input, plan) in site.inputs.iter().enumerate() {
            reader.instance(("in", input), Cell::Group, |reader| {
                site.describe_input(reader, in_flight, input);
                let width = site.format.on_link(plan.link.channels);
                let received = |cycles| site.received(in_flight, input, cycles);
                let latched = design.input_latch.map_or(0, |latch| usize::from(latch.cycles));
                if let Some(latch) = design.input_latch {
                    latch.describe(reader, width, received);
                }
                let writing = plan.entry_cycles as usize - latched;
                reader.stages("write_stage", writing, width, |cycles| received(latched + cycles));
                for channel in 0..plan.link.channels {
                    reader.instance(("vc", usize::from(channel)), Cell::Group, |reader| {
                        let lane = self.lanes.number(input as Port, channel);
                        self.input_buffer.describe(
                            reader,
                            lane,
                            (site.format.stored(), plan.credits),
                            buffer,
                        );
                        self.describe_control(reader, lane, ports.1, lookup);
                    });
                }
                // A granted flit stays in its slot until the grant comes out of these registers.
                let granted = |age| in_flight.credit(Side::Input(input), age);
                let width = FlitFormat::credit(plan.link.channels);
                reader.stages("read_stage", grant_cycles, width, granted);
                reader.stages("read_slot", grant_cycles, bits_for(plan.credits as usize), |age| {
                    let Value::Credit(channel) = granted(age) else { return Value::Idle };
                    let since = (1..=age).filter(|&it| granted(it) == granted(age)).count() as u32;
                    let taken = self.input_buffer.taken(self.lanes.number(input as Port, channel));
                    Value::Number((taken.wrapping_sub(since) % plan.credits).into())
                });
            });
        }

        if design.reads_age() {
            let queues = site.inputs.iter().map(|plan| usize::from(plan.link.channels)).sum();
            reader.instance("ages", Cell::Ages { queues }, |_| ());
        }
        if let Some(allocator) = &self.vc_allocator {
            let grant = |lane| {
                let grant = wires.channels.grants().iter().find(|it| usize::from(it.input) == lane);
                grant.map_or(Value::Idle, |it| Value::Lane(it.port, it.choice as Channel))
            };
            allocator.describe(
                reader,
                "vc_allocator",
                (channel_size, self.vc_allocator_cycles, true),
                grant,
            );
        }
        let grant = |input| {
            let grant = wires.crossbar.grants().iter().find(|it| usize::from(it.input) == input);
            grant.map_or(Value::Idle, |it| Value::Lane(it.output, it.choice as Channel))
        };
        let shape = (switch_size, design.switch_allocator.cycles, false);
        self.switch_allocator.describe(reader, "switch_allocator", shape, grant);

        for (input, plan) in site.inputs.iter().enumerate() {
            let slots = if grant_cycles > 0 { plan.credits } else { 1 };
            let (queues, width) = (plan.link.channels, site.format.stored());
            reader.instance(("read_port", input), Cell::ReadPort { queues, slots, width }, |_| ());
        }
        let granted = |output, age| in_flight.flit(Side::Output(output), age);
        let crossing = |output, cycles| granted(output, grant_cycles + cycles);
        design.crossbar.describe(reader, ports, site.format.on_link(self.channels), crossing);

        for (output, plan) in site.outputs.iter().enumerate() {
            reader.instance(("out", output), Cell::Group, |reader| {
                let select = FlitFormat::credit(plan.link.channels) + bits_for(ports.0);
                reader.stages("select_stage", grant_cycles, select, |age| granted(output, age));
                self.outputs.describe(reader, output as Port, plan, lookup.now);
                site.describe_output(reader, in_flight, output);
            });
        }
    }

    fn describe_control(
        &self,
        reader: &mut dyn Reader,
        lane: usize,
        outputs: usize,
        lookup: Lookup,
    ) {
        let (input, channel) = self.lanes.place(lane);
        let route = || {
            if self.input_buffer.len(lane) == 0 || self.lanes.step(lane) != Step::Route {
                return Value::Idle;
            }
            let route = lookup.route(input, channel, self.input_buffer.front(lane));
            Value::Number(route.output.into())
        };
        let cell = Cell::RouteLookup { outputs, cycles: self.route_cycles };
        reader.instance("route_lookup", cell, |reader| {
            reader.output("output", bits_for(outputs), route)
        });
        let longest_wait = self.route_cycles.max(self.vc_allocator_cycles.saturating_sub(1));
        self.lanes.describe(reader, lane, (outputs, self.channels), longest_wait);
    }
}
