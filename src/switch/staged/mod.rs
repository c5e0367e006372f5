//! Any buffered core, with the stages that a design may put round it.
//!
//! ```text
//!              ┌────────┐   ┌──────────────────┐   ┌────────────────┐
//!    flit in ──► bypass ├───►       core       ├───► output buffers ├──► flit out
//!              └────────┘   │                  ◄───┤                ◄─── credit in
//!              ┌─────────┐  │ on its own clock │   └────────────────┘
//! credit out ◄─┤ returns ◄──┤                  │
//!              └─────────┘  └──────────────────┘
//! ```
//!
//! The core does not know that they are there: they take the place of its pins. A faster core
//! ticks once with the links, and has its further ticks after them.

mod bypass;
mod bypass_meter;
mod output_buffers;
mod returns;

use bypass::Bypass;
use output_buffers::OutputBuffers;
use returns::Returns;

use super::design::{Speedup, SwitchDesign};
use super::inputs::Occupancy;
use super::io::{Io, Lookup, Pins, Rehearsal};
use super::queue::{Obstacle, Obstacles, Queue};
use super::site::{InFlight, Side, Site};
use super::stalls::Stalls;
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::{Channel, Cycle, Port};
use crate::component::describe::{Reader, Value};

#[derive(Debug, Clone)]
pub struct Staged {
    bypass: Option<Bypass>,
    core: Box<dyn Machine>,
    returns: Option<Returns>,
    output_buffers: Option<OutputBuffers>,
    /// The core's ticks in [`Speedup::CYCLES`] cycles.
    ticks: u32,
}

pub fn is_needed(design: &SwitchDesign, site: &Site) -> bool {
    Bypass::is_needed(design) || Returns::is_needed(design, site) || design.output_buffer.is_some()
}

impl Staged {
    pub fn new(core: Box<dyn Machine>, design: &SwitchDesign, site: &Site) -> Self {
        Self {
            bypass: Bypass::is_needed(design).then(|| Bypass::new(design, site)),
            core,
            returns: Returns::is_needed(design, site).then(|| Returns::new(design, site)),
            output_buffers: design.output_buffer.map(|_| OutputBuffers::new(design, site)),
            ticks: design.speedup.ticks,
        }
    }

    fn ticks_in(&self, cycle: Cycle) -> u32 {
        let ticks_before = |cycle: u32| cycle * self.ticks / Speedup::CYCLES;
        let cycle = (cycle % Cycle::from(Speedup::CYCLES)) as u32;
        ticks_before(cycle + 1) - ticks_before(cycle)
    }

    #[inline(always)]
    fn cycle(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        self.tick_core(pins, wires);
        self.returns.iter_mut().for_each(|returns| returns.signal(pins));
        self.output_buffers.iter_mut().for_each(|buffers| buffers.send(pins, &mut *self.core));
        if self.ticks > Speedup::CYCLES {
            for _ in 1..self.ticks_in(pins.lookup().now) {
                self.tick_core(pins, wires);
            }
        }
        self.bypass.iter_mut().for_each(|bypass| bypass.clock(&mut *self.core));
    }

    #[inline(always)]
    fn tick_core(&mut self, pins: &mut (impl Pins + ?Sized), wires: &mut Wires) {
        let Self { bypass, core, returns, output_buffers, ticks } = self;
        if !core.is_idle() {
            core.tick(&mut Within { pins, bypass, returns, output_buffers, ticks: *ticks }, wires);
        }
        bypass.iter_mut().for_each(|bypass| bypass.meter.tick());
        if let Some(returns) = returns {
            returns.clock();
        }
        if let Some(buffers) = output_buffers {
            buffers.clock(pins.lookup());
        }
    }
}

/// The pins that the core sees.
struct Within<'a, P: ?Sized> {
    pins: &'a mut P,
    bypass: &'a mut Option<Bypass>,
    returns: &'a mut Option<Returns>,
    output_buffers: &'a mut Option<OutputBuffers>,
    ticks: u32,
}

impl<P: Pins + ?Sized> Pins for Within<'_, P> {
    fn lookup(&self) -> Lookup<'_> {
        self.pins.lookup()
    }

    fn send(&mut self, output: Port, channel: Channel, flit: Flit) {
        self.send_by(0, output, channel, flit);
    }

    fn send_by(&mut self, write_port: u16, output: Port, channel: Channel, flit: Flit) {
        match self.output_buffers {
            Some(buffers) => buffers.crossing.enter((write_port, output, channel, flit)),
            None => self.pins.send(output, channel, flit),
        }
    }

    fn return_credit(&mut self, input: Port, channel: Channel) {
        self.bypass.iter_mut().for_each(|bypass| bypass.meter.left(input, channel));
        match self.returns {
            Some(returns) => returns.releasing.enter((input, channel)),
            None => self.pins.return_credit(input, channel),
        }
    }

    fn log_hop(&mut self, head: Flit, output: Port, head_cycles: Cycle) {
        let crossing = self.output_buffers.as_ref().map_or(0, |buffers| buffers.crossing.cycles());
        let edges = (head_cycles as u32 + crossing) * Speedup::CYCLES;
        self.pins.log_hop(head, output, edges.div_ceil(self.ticks).into());
    }

    fn stalls(&mut self) -> Option<&mut Stalls> {
        self.pins.stalls()
    }
}

/// What the core has granted and the stages hold, with what it is about to grant.
struct Granted<'a> {
    switch: &'a Staged,
    coming: Rehearsal<'a>,
    write_ports: usize,
    on_links: &'a dyn InFlight,
}

impl InFlight for Granted<'_> {
    fn flit(&self, side: Side, age: usize) -> Value {
        let Some(buffers) = &self.switch.output_buffers else {
            return self.on_links.flit(side, age);
        };
        let coming = self.coming.sent.iter().copied().filter(|_| age == 0);
        let mut flits = buffers.crossing.aged(age).chain(coming);
        let port =
            |write_port, output| usize::from(output) * self.write_ports + usize::from(write_port);
        let found =
            flits.find(|&(write_port, output, ..)| side == Side::Output(port(write_port, output)));
        found.map_or(Value::Idle, |(.., channel, flit)| Value::Moving(channel, flit))
    }

    fn credit(&self, side: Side, age: usize) -> u64 {
        let Some(returns) = &self.switch.returns else { return self.on_links.credit(side, age) };
        let freed =
            returns.releasing.aged(age).filter(|&(input, _)| side == Side::Input(input.into()));
        freed.fold(0, |channels, (_, channel)| channels | 1 << channel)
    }
}

impl Machine for Staged {
    fn inputs(&self) -> &dyn Occupancy {
        self.core.inputs()
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.returns.iter_mut().for_each(|returns| returns.arrived(input, channel));
        match &mut self.bypass {
            Some(bypass) => bypass.receive(&mut *self.core, input, channel, flit),
            None => self.core.receive_flit(input, channel, flit),
        }
    }

    fn bypassed(&self, input: Port) -> u64 {
        self.bypass.as_ref().map_or(0, |bypass| bypass.meter.bypassed(input))
    }

    fn receive_credit(&mut self, output: Port, channel: Channel, now: Cycle) {
        self.output_buffers.iter_mut().for_each(|it| it.links.receive(output, channel, now));
        if self.output_buffers.as_ref().is_none_or(|buffers| buffers.passes_credits) {
            self.core.receive_credit(output, channel, now);
        }
    }

    fn is_idle(&self) -> bool {
        self.output_buffers.as_ref().is_none_or(OutputBuffers::is_idle)
            && self.bypass.as_ref().is_none_or(Bypass::is_idle)
            && self.returns.as_ref().is_none_or(Returns::is_idle)
            && self.core.is_idle()
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        self.cycle(pins, wires);
    }

    fn tick_in_network(&mut self, io: &mut Io, wires: &mut Wires) -> bool {
        self.cycle(io, wires);
        !self.is_idle()
    }

    fn queues(&self, visit: &mut dyn FnMut(Queue, u32)) {
        self.core.queues(visit);
        self.output_buffers.iter().for_each(|buffers| buffers.queues(visit));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        let can_block = self.output_buffers.as_ref().filter(|buffers| !buffers.passes_credits);
        let Some(buffers) = can_block else { return self.core.obstacles(view, stalled) };
        let within = |obstacle| match obstacle {
            Obstacle::Here(_) => Some(obstacle),
            Obstacle::Beyond { output, channel, claimed } => (buffers.reserved(output, channel)
                == claimed)
                .then_some(Obstacle::Here(Queue::Output(output, channel))),
        };
        self.core.obstacles(view, &mut |queue, obstacles| {
            let obstacles: Option<_> = obstacles.into_iter().map(within).collect();
            obstacles.into_iter().for_each(|obstacles| stalled(queue, obstacles));
        });
        buffers.obstacles(view, stalled);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        let mut coming = Rehearsal::new(view.lookup);
        self.core.clone().tick(&mut coming, &mut Wires::default());
        let write_ports = view.design.write_ports(view.site);
        let granted = Granted { switch: self, coming, write_ports, on_links: view.in_flight };
        let view = &View { granted: &granted, ..*view };
        self.bypass.iter().for_each(|bypass| bypass.describe(reader, view));
        self.core.describe(reader, view);
        self.returns.iter().for_each(|returns| returns.describe(reader, view));
        self.output_buffers.iter().for_each(|buffers| buffers.describe(reader, view));
    }
}
