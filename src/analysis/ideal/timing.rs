//! A lone message's latency, by the rules of `docs/switches.md`, link by link.

use itertools::Itertools;

use super::phases::{Crossing, LoneMessage};
use crate::analysis::routes::Routes;
use crate::component::clock::{Clock, Passage};
use crate::component::pacer::Rate;
use crate::netlist::Design;
use crate::switch::design::{Speedup, SwitchDesign, Switching};
use crate::topology::{End, Link, LinkId};

/// Part of a path.
#[derive(Debug, Clone, Copy, Default)]
pub struct Leg {
    /// That the head takes.
    pub cycles: f64,
    /// The cycles from one flit to the next, where that is most.
    pub pace: f64,
}

impl Leg {
    pub fn then(self, other: Self) -> Self {
        Self { cycles: self.cycles + other.cycles, pace: self.pace.max(other.pace) }
    }
}

/// For the messages of one size.
pub struct Timing<'a> {
    design: &'a Design,
    flits: f64,
    packet_flits: f64,
}

impl<'a> Timing<'a> {
    pub fn new(design: &'a Design, flits: f64) -> Self {
        let packet_flits = flits.min(design.interface.packing.packet_flits.into());
        Self { design, flits, packet_flits }
    }

    /// From the front of one queue, through its switch and a link, to the front of the next.
    pub fn leg(&self, link: LinkId) -> Leg {
        let (plan, ends) = (self.design.link_plan(link), self.design.graph.links()[link]);
        let [sender, receiver] = self.design.designs_at(ends);
        let setup = if self.design.switches_circuits() { plan.round_trip() } else { 0 };
        let way = self.design.lone_passage(link);
        let before = way.before + sender.map_or(0, head_cycles) + setup;
        let cycles = Passage { before, ..way }.cycles();
        let bus_pace = sender.and_then(|it| it.needs.buses).map_or(1, |buses| buses.flit_cycles);
        let pace = link_pace(self.design, ends).max(f64::from(bus_pace) / way.from.ratio());
        match receiver.map(|it| it.switching) {
            Some(Switching::StoreAndForward) => Leg {
                cycles: cycles + behind_head(self.packet_flits, pace),
                pace: 1.0 / way.to.ratio(),
            },
            _ => Leg { cycles, pace },
        }
    }

    /// The same leg, for a message that is followed through the phases of the clocks.
    pub fn crossing(&self, link: LinkId) -> Crossing {
        let (plan, ends) = (self.design.link_plan(link), self.design.graph.links()[link]);
        let ([sender, receiver], way) =
            (self.design.designs_at(ends), self.design.lone_passage(link));
        let bus_pace = sender.and_then(|it| it.needs.buses).map_or(1, |buses| buses.flit_cycles);
        let accepting = Rate::new(
            Clock::CYCLES.into(),
            u32::from(way.from.ticks) * u32::from(accept_cycles(self.design, ends)),
        );
        let stores = receiver.is_some_and(|it| it.switching == Switching::StoreAndForward);
        Crossing {
            ticks: sender.map_or([0, 0], switch_ticks),
            clock: sender.map_or(Speedup::CYCLES, |it| it.speedup.ticks),
            passage: way,
            rate: plan.link.rate.min(Rate::new(1, bus_pace.into())).min(accepting),
            stored_flits: if stores { self.packet_flits as u32 } else { 1 },
        }
    }

    /// A message that has not left its terminal. There is none if every clock ticks equally often
    /// in each cycle, as then the legs tell all.
    pub fn message(&self) -> Option<LoneMessage> {
        let domains =
            self.design.clocks.iter().map(|it| u32::from(it.ticks)).unique().collect_vec();
        let cores = self.design.switch_designs.iter().map(|it| it.speedup.ticks);
        LoneMessage::new(cores.chain(domains), self.flits)
    }

    pub fn legs(&self) -> Vec<Leg> {
        (0..self.design.graph.links().len()).map(|link| self.leg(link)).collect()
    }

    pub fn latency(&self, path: Leg) -> f64 {
        let interface = self.design.interface;
        let before = interface.setup_cycles + interface.overhead.map_or(0, |it| it.send_cycles);
        before as f64 + path.cycles + behind_head(self.flits, path.pace)
    }
}

/// The cycles from one flit to the next that a link and a terminal at its end allow.
pub fn link_pace(design: &Design, link: Link) -> f64 {
    design.cycles_per_flit(link).max(accept_cycles(design, link).into())
}

fn accept_cycles(design: &Design, link: Link) -> u16 {
    match link.to {
        End::Terminal(terminal) if design.is_slow(terminal) => design.interface.accept_cycles,
        _ => 1,
    }
}

/// The cycles by which the last of some flits follows the first. A mean of flits need not be whole.
pub fn behind_head(flits: f64, pace: f64) -> f64 {
    let cycles = (flits - 1.0) * pace;
    if flits.fract() == 0.0 { (cycles + 1e-9).floor() } else { cycles }
}

/// The ticks of its own clock that a switch adds beyond the stages that count with its links: for
/// a head, and for a later flit.
fn switch_ticks(design: &SwitchDesign) -> [u32; 2] {
    let crossing = design.output_buffer.map_or(0, |_| design.crossing_cycles());
    [design.head_cycles() + crossing, crossing]
}

/// The cycles that a head's ticks take in the worst phase of its switch's clock.
fn head_cycles(design: &SwitchDesign) -> u32 {
    (switch_ticks(design)[0] * Speedup::CYCLES).div_ceil(design.speedup.ticks)
}

/// For each step from `first` on, the rest of its path through an empty network.
pub fn onward(routes: &Routes, first: usize, legs: &[Leg]) -> Vec<Leg> {
    let mut onward = Vec::with_capacity(routes.steps() - first);
    for step in first..routes.steps() {
        let rest = routes.nexts(step).next().map_or(Leg::default(), |next| onward[next - first]);
        onward.push(legs[routes.link(step)].then(rest));
    }
    onward
}
