//! The bypass of an input buffer's write stages.

use super::bypass_meter::BypassMeter;
use crate::base::flit::Flit;
use crate::base::{Port, Vc};
use crate::component::cost::logic::*;
use crate::component::cost::{Carries, Context, Price};
use crate::component::delay::Delay;
use crate::component::describe::{Cell, Reader, Shown, Value};
use crate::component::link::Arrival;
use crate::switch::design::SwitchDesign;
use crate::switch::logic::Clocked;
use crate::switch::ports::PortConfig;
use crate::switch::view::View;

/// Lets a flit skip the write stages when no flit of its VC is in them or in its queue.
#[derive(Debug, Clone)]
pub struct Bypass {
    /// The first write stage, and the others.
    first: Vec<Arrival<Flit>>,
    writing: Delay<Arrival<Flit>>,
    /// For each VC that a link leads to, its flits in those stages.
    delayed: Box<[u32]>,
    channels: usize,
    pub meter: BypassMeter,
}

impl Bypass {
    pub fn is_needed(design: &SwitchDesign) -> bool {
        design.input_buffer.is_some_and(|buffer| buffer.bypass)
    }

    pub fn new(design: &SwitchDesign, ports: &PortConfig) -> Self {
        let (cycles, channels) =
            (design.input_buffer.map_or(0, |it| it.cycles), design.channels().into());
        let linked = ports.inputs.iter().filter(|plan| !plan.is_internal()).count();
        let delayed = vec![0; linked * channels].into();
        let meter = BypassMeter::new(linked, channels, design.head_cycles());
        Self {
            first: Vec::new(),
            writing: Delay::new(u32::from(cycles).saturating_sub(1)),
            delayed,
            channels,
            meter,
        }
    }

    fn delayed(&mut self, input: Port, channel: Vc) -> &mut u32 {
        &mut self.delayed[usize::from(input) * self.channels + usize::from(channel)]
    }

    pub fn is_idle(&self) -> bool {
        self.first.is_empty() && self.writing.is_empty()
    }

    pub fn receive(&mut self, core: &mut dyn Clocked, flit: Arrival<Flit>) {
        let Arrival { port: input, vc: channel, .. } = flit;
        self.meter.arrived(input, channel);
        let is_internal = usize::from(input) * self.channels >= self.delayed.len();
        if is_internal || *self.delayed(input, channel) + core.inputs().queued(input, channel) == 0
        {
            return core.receive_flits(&[flit]);
        }
        *self.delayed(input, channel) += 1;
        self.first.push(flit);
    }

    pub fn clock(&mut self, core: &mut dyn Clocked) {
        self.writing.clock(&mut self.first);
        core.receive_flits(&self.first);
        for Arrival { port, vc, .. } in self.first.drain(..) {
            self.delayed[usize::from(port) * self.channels + usize::from(vc)] -= 1;
        }
    }

    pub fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let stages = view.design.input_buffer.map_or(0, |buffer| buffer.cycles);
        for (input, plan) in view.ports.inputs.iter().enumerate().filter(|it| !it.1.is_internal()) {
            let width = view.ports.format.on_link(plan.link.channels);
            let (queues, cycles) = (plan.link.channels.into(), stages.into());
            let price = |context: &Context, _| price(context, queues, width.into(), cycles);
            reader.instance(
                ("bypass", input),
                Cell::new(&price).showing(Shown::Nothing),
                |reader| {
                    reader.stages("write_stage", stages.into(), width, |stage| {
                        let first = self.first.iter().copied().filter(|_| stage == 1);
                        let flit = first
                            .chain(self.writing.aged(stage - 1))
                            .find(|it| usize::from(it.port) == input);
                        flit.map_or(Value::Idle, |it| Value::Moving(it.vc, it.item))
                    });
                },
            );
        }
    }
}

/// Each queue is written from the link or from the last stage. A grant that empties a queue lets the
/// next flit skip, so the choice follows the grant. It does so beside the spending of the credit, and
/// ends later only by its fan-out. A flit works one queue's share.
fn price(context: &Context, queues: f64, width: f64, cycles: f64) -> Price {
    let area = queues * (width * MUX2 + 2.0 * GATE) + cycles * decoder(queues);
    let price =
        Price { check_depth: fan_out(width), carries: Carries::BypassingFlits, ..Price::of(area) };
    price.spending(context.switching_fj(area / queues, 0.0))
}
