//! The description of a switch's inputs.

use super::InputUnits;
use crate::base::flit::FlitFormat;
use crate::base::mask::ones;
use crate::base::{Port, Vc, bits_for};
use crate::component::cost::logic::{adder, counter};
use crate::component::cost::{Context, Price};
use crate::component::describe::{Cell, Reader, Value};
use crate::component::fifo::{FifoShape, Placement, UNBOUNDED};
use crate::component::link::FlowControl;
use crate::switch::ports::Side;
use crate::switch::view::View;

impl InputUnits {
    /// Describes them as `in0.vc0` and so on. `state` adds whatever else a switch keeps for a queue.
    pub fn describe_with(
        &self,
        reader: &mut dyn Reader,
        view: &View,
        state: impl Fn(&mut dyn Reader, usize),
    ) {
        let View { design, ports, in_flight, .. } = *view;
        for (input, plan) in ports.inputs.iter().enumerate() {
            reader.instance(("in", input), Cell::GROUP, |reader| {
                if !plan.is_internal() {
                    ports.describe_input(reader, in_flight, input);
                }
                let latch = self.latch.filter(|_| !plan.is_internal());
                let width = ports.format.on_link(plan.link.channels);
                let received = |cycles| ports.received(in_flight, input, cycles);
                let latched = latch.map_or(0, |latch| usize::from(latch.cycles));
                if let Some(latch) = latch {
                    latch.describe(reader, width, received);
                }
                let writing = plan.entry_cycles as usize - latched;
                reader.stages("write_stage", writing, width, |cycles| received(latched + cycles));

                let (stored, depth) = (ports.format.stored(), plan.credits - plan.shared);
                let shape =
                    design.input_buffer.map_or(FifoShape::new(stored, 0), |it| it.shape(stored));
                // A lookup on the way in has its own share of those stages.
                let cycles = writing - usize::from(design.pipeline.route_on_entry);
                let cycles = cycles.try_into().unwrap_or(u8::MAX);
                let shape = FifoShape { cycles, peeks: design.release_cycles() > 0, ..shape };
                for channel in 0..plan.link.channels {
                    reader.instance(("vc", usize::from(channel)), Cell::GROUP, |reader| {
                        let queue = self.number(input as Port, channel);
                        self.buffers.describe(reader, "fifo", queue, FifoShape { depth, ..shape });
                        self.describe_control(reader, view, queue);
                        state(reader, queue);
                    });
                }
                if plan.shared > 0 {
                    self.describe_pool(reader, view, input, shape);
                }
                match design.read_ports() {
                    1 => self.describe_reads(reader, view, input, 0),
                    count => (0..count).for_each(|port| {
                        reader.instance(("port", port), Cell::GROUP, |reader| {
                            self.describe_reads(reader, view, input, port);
                        });
                    }),
                }
            });
        }
        if design.needs.reads_age && self.aged_flits > 0 {
            // An age is the time, less a stamp.
            let price = |context: &Context, _| {
                let bits = f64::from(context.format.stamp);
                Price::of(counter(bits) + f64::from(self.aged_flits) * adder(bits))
                    .with_flip_flops(bits)
            };
            reader.instance("ages", Cell::new(&price), |_| ());
        }
    }

    fn describe_control(&self, reader: &mut dyn Reader, view: &View, queue: usize) {
        let View { design, ports, .. } = view;
        self.gate.describe(reader, queue);
        if design.needs.service.is_none() {
            self.describe_lookup(reader, view, queue);
        }
        if !design.needs.lone_flits {
            let longest_wait =
                design.pipeline.route.max(design.pipeline.head_allocation.saturating_sub(1));
            self.states.describe(
                reader,
                queue,
                ports.outputs.len(),
                design.channels(),
                longest_wait,
            );
        }
        self.describe_selection(reader, view, queue);
    }

    /// The flits for which their VCs' own slots have no room, each marked with its VC.
    fn describe_pool(&self, reader: &mut dyn Reader, view: &View, input: usize, shape: FifoShape) {
        let plan = &view.ports.inputs[input];
        let overflow = || {
            (0..plan.link.channels).flat_map(|channel| {
                let flits = self.buffers.flits(self.number(input as Port, channel));
                let own = (plan.credits - plan.shared) as usize;
                flits.skip(own).map(move |flit| Value::Moving(channel, flit))
            })
        };
        let width = view.ports.format.on_link(plan.link.channels);
        let flit = |place| overflow().nth(place).unwrap_or(Value::Idle);
        let pointers = (0, overflow().count() as u32);
        FifoShape { width, depth: plan.pool, placement: Placement::Pool, ..shape }.describe(
            reader,
            "pool".into(),
            pointers,
            flit,
        );
    }

    /// A granted flit stays in its slot until the grant comes out of these registers.
    fn describe_reads(&self, reader: &mut dyn Reader, view: &View, input: usize, port: usize) {
        let (plan, cycles) = (&view.ports.inputs[input], view.design.release_cycles() as usize);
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
            let taken = self.buffers.taken(self.number(input as Port, channel as Vc));
            Value::Number((taken.wrapping_sub(since) % slots).into())
        });
    }
}
