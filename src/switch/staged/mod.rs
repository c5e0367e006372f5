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
//! The core does not know that they are there: they take what it sends off its wires. A flit can
//! fall through an output buffer, so the links' two phases follow the core's within a cycle. A faster
//! core ticks once before the links, and has its further ticks after them.

mod bypass;
mod bypass_meter;
mod output_buffers;
mod returns;

use bypass::Bypass;
use output_buffers::OutputBuffers;
use returns::Returns;

use super::design::{Speedup, SwitchDesign};
use super::logic::Clocked;
use super::lookup::Lookup;
use super::ports::{InFlight, PortConfig, Side};
use super::queue::{Obstacle, Obstacles, Queue};
use super::unit::InputUnits;
use super::view::View;
use super::wires::Wires;
use crate::base::flit::Flit;
use crate::base::{Cycle, Port};
use crate::component::crossbar::Departure;
use crate::component::describe::{Reader, Value};
use crate::component::link::Arrival;

#[derive(Debug, Clone)]
pub struct Staged {
    bypass: Option<Bypass>,
    core: Box<dyn Clocked>,
    returns: Option<Returns>,
    output_buffers: Option<OutputBuffers>,
    /// The core's ticks in [`Speedup::CYCLES`] cycles.
    ticks: u32,
    /// The core's wires in its further ticks, while the links' stand.
    further: Option<Box<Wires>>,
}

impl Staged {
    pub fn is_needed(design: &SwitchDesign, ports: &PortConfig) -> bool {
        Bypass::is_needed(design)
            || Returns::is_needed(design, ports)
            || design.output_buffer.is_some()
    }

    pub fn new(core: Box<dyn Clocked>, design: &SwitchDesign, ports: &PortConfig) -> Self {
        Self {
            bypass: Bypass::is_needed(design).then(|| Bypass::new(design, ports)),
            core,
            returns: Returns::is_needed(design, ports).then(|| Returns::new(design, ports)),
            output_buffers: design.output_buffer.map(|_| OutputBuffers::new(design, ports)),
            ticks: design.speedup.ticks,
            further: (design.speedup.ticks > Speedup::CYCLES).then(Box::default),
        }
    }

    fn ticks_in(&self, cycle: Cycle) -> u32 {
        let ticks_before = |cycle: u32| cycle * self.ticks / Speedup::CYCLES;
        let cycle = (cycle % Cycle::from(Speedup::CYCLES)) as u32;
        ticks_before(cycle + 1) - ticks_before(cycle)
    }

    /// One tick of the core's clock. Leaves on the wires only what goes straight to the links.
    fn tick_core(&mut self, lookup: Lookup, wires: &mut Wires) {
        if self.core.is_busy() {
            self.core.tick(lookup, wires);
        } else {
            wires.begin(lookup.now);
        }
        let transfers = &mut wires.transfers;
        if let Some(Bypass { meter, .. }) = &mut self.bypass {
            transfers.credits.iter().for_each(|&(input, vc)| meter.left(input, vc));
            meter.tick();
        }
        if let Some(returns) = &mut self.returns {
            returns.clock(&mut transfers.credits);
        }
        if let Some(buffers) = &mut self.output_buffers {
            for claim in &mut transfers.claims {
                let edges = (claim.head_cycles + buffers.crossing.cycles()) * Speedup::CYCLES;
                claim.head_cycles = edges.div_ceil(self.ticks);
            }
            buffers.write(&mut transfers.departures, lookup);
        }
    }

    fn tick_further(&mut self, lookup: Lookup, wires: &mut Wires) {
        let Some(mut further) = self.further.take() else { return };
        further.counts_stalls = wires.counts_stalls;
        for _ in 1..self.ticks_in(lookup.now) {
            self.tick_core(lookup, &mut further);
            wires.transfers.claims.append(&mut further.transfers.claims);
            wires.transfers.stalls_at_ports.append(&mut further.transfers.stalls_at_ports);
            wires.transfers.stalls += further.transfers.stalls;
            wires.violation = wires.violation.take().or(further.violation.take());
        }
        self.further = Some(further);
    }
}

/// What the core has granted and the stages hold, with what it grants in this cycle.
struct Granted<'a> {
    switch: &'a Staged,
    coming: &'a [Departure],
    write_ports: usize,
    on_links: &'a dyn InFlight,
}

impl InFlight for Granted<'_> {
    fn flit(&self, side: Side, age: usize) -> Value {
        let Some(buffers) = &self.switch.output_buffers else {
            return self.on_links.flit(side, age);
        };
        let coming = self.coming.iter().copied().filter(|_| age == 0);
        let port =
            |it: &Departure| usize::from(it.output) * self.write_ports + usize::from(it.write_port);
        let found =
            buffers.crossing.aged(age).chain(coming).find(|it| side == Side::Output(port(it)));
        found.map_or(Value::Idle, |it| Value::Moving(it.vc, it.flit))
    }

    fn credit(&self, side: Side, age: usize) -> u64 {
        let Some(returns) = &self.switch.returns else { return self.on_links.credit(side, age) };
        let freed =
            returns.releasing.aged(age).filter(|&(input, _)| side == Side::Input(input.into()));
        freed.fold(0, |channels, (_, channel)| channels | 1 << channel)
    }
}

impl Clocked for Staged {
    fn inputs(&self) -> &InputUnits {
        self.core.inputs()
    }

    fn receive_flits(&mut self, flits: &[Arrival<Flit>]) {
        self.returns.iter_mut().for_each(|returns| returns.arrived(flits));
        match &mut self.bypass {
            Some(bypass) => flits.iter().for_each(|&flit| bypass.receive(&mut *self.core, flit)),
            None => self.core.receive_flits(flits),
        }
    }

    fn receive_credits(&mut self, credits: &[Arrival<()>], now: Cycle) {
        if let Some(OutputBuffers { links, .. }) = &mut self.output_buffers {
            credits.iter().for_each(|credit| links.receive(credit.port, credit.vc, now));
        }
        if self.output_buffers.as_ref().is_none_or(|buffers| buffers.passes_credits) {
            self.core.receive_credits(credits, now);
        }
    }

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) {
        self.core.evaluate(lookup, wires);
    }

    fn tick(&mut self, lookup: Lookup, wires: &mut Wires) -> bool {
        self.tick_core(lookup, wires);
        if let Some(returns) = &mut self.returns {
            returns.evaluate(&mut wires.transfers.credits);
            returns.commit(&wires.transfers.credits);
        }
        if let Some(buffers) = &mut self.output_buffers {
            let blocked = buffers.evaluate(lookup, wires);
            buffers.commit(blocked, wires);
            for sent in wires.transfers.departures.iter().filter(|_| !buffers.passes_credits) {
                self.core.receive_credits(&[Arrival::at(sent.output, sent.vc, ())], lookup.now);
            }
        }
        self.tick_further(lookup, wires);
        self.bypass.iter_mut().for_each(|bypass| bypass.clock(&mut *self.core));
        self.is_busy()
    }

    fn is_busy(&self) -> bool {
        self.core.is_busy()
            || self.output_buffers.as_ref().is_some_and(|it| !it.is_idle())
            || self.bypass.as_ref().is_some_and(|it| !it.is_idle())
            || self.returns.as_ref().is_some_and(|it| !it.is_idle())
    }

    fn bypassed(&self, input: Port) -> u64 {
        self.bypass.as_ref().map_or(0, |bypass| bypass.meter.bypassed(input))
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
        let mut wires = Wires::default();
        self.core.evaluate(view.lookup, &mut wires);
        let (coming, write_ports) =
            (&wires.transfers.departures, view.design.write_ports(view.ports));
        let granted = Granted { switch: self, coming, write_ports, on_links: view.in_flight };
        let view = &View { granted: &granted, ..*view };
        self.bypass.iter().for_each(|bypass| bypass.describe(reader, view));
        self.core.describe(reader, view);
        self.returns.iter().for_each(|returns| returns.describe(reader, view));
        self.output_buffers.iter().for_each(|buffers| buffers.describe(reader, view));
    }
}
