//! Energy and power, from what the links carried.

use serde::Serialize;

use super::bill::{Bill, link_mm};
use super::sheet::{Component, Sheet, place_of};
use crate::component::cost::logic::FLIP_FLOP;
use crate::component::cost::{Carries, Figure, Measure, Tally};
use crate::sim::Results;
use crate::sim::results::Carried;
use crate::topology::{End, LinkId};

/// What a run's measured window took.
#[derive(Debug, Clone, Serialize)]
pub struct Energy {
    pub total: Draw,
    /// The total over the payload that arrived, if any did.
    pub pj_per_bit: Option<Figure>,
    pub components: Vec<Draw>,
    pub terminals: Draw,
}

#[derive(Debug, Clone, Serialize)]
pub struct Draw {
    pub name: String,
    pub switching_nj: Figure,
    pub clock_nj: Figure,
    pub leakage_nj: Figure,
    pub nj: Figure,
    pub watts: Figure,
}

/// Femtojoules.
#[derive(Debug, Clone, Copy, Default)]
struct Spent {
    switching: f64,
    clock: f64,
    leakage: f64,
}

#[derive(Debug, Clone, Copy)]
struct Window {
    cycles: f64,
    ns: f64,
}

/// The flits that bypassed one switch's input buffers.
#[derive(Debug, Clone, Copy, Default)]
struct Bypassed {
    flits: f64,
    /// Each passes a pipeline register in each of these, in place of waiting in a slot.
    cycles: f64,
}

/// What each component has spent.
#[derive(Default)]
struct Account<'a>(Vec<(&'a str, Spent)>);

impl Spent {
    fn add(&mut self, other: Self) {
        self.switching += other.switching;
        self.clock += other.clock;
        self.leakage += other.leakage;
    }

    fn draw(self, name: &str, window: Window) -> Draw {
        let nj = (self.switching + self.clock + self.leakage) / 1e6;
        Draw {
            name: name.into(),
            switching_nj: Figure(self.switching / 1e6),
            clock_nj: Figure(self.clock / 1e6),
            leakage_nj: Figure(self.leakage / 1e6),
            nj: Figure(nj),
            watts: Figure(if window.ns > 0.0 { nj / window.ns } else { 0.0 }),
        }
    }
}

impl<'a> Account<'a> {
    fn charge(&mut self, component: &'a str, spent: Spent) {
        let place = place_of(&mut self.0, |it| it.0 == component, || (component, Spent::default()));
        self.0[place].1.add(spent);
    }

    fn total(&self) -> Spent {
        let mut total = Spent::default();
        self.0.iter().for_each(|line| total.add(line.1));
        total
    }
}

impl Bill<'_> {
    /// `carried` has an entry for each link.
    pub fn energy(&self, results: &Results, carried: &[Carried]) -> Energy {
        let (graph, cycles) = (&self.design.graph, results.measured_cycles as f64);
        let window = Window { cycles, ns: cycles / self.clock().ghz.0 };
        let (mut switches, mut terminals) = (Account::default(), Account::default());
        for switch in 0..graph.switches() {
            let traffic = graph.outputs(switch).map(|link| (link, carried[link]));
            let bypassed = Bypassed {
                flits: graph.inputs(switch).map(|link| carried[link].bypassed as f64).sum(),
                cycles: self.design.switch_design(switch).head_cycles().into(),
            };
            self.charge(&mut switches, self.switches.sheet(switch), traffic, bypassed, window);
        }
        for terminal in 0..graph.terminals() {
            let link = graph.leaving(End::Terminal(terminal));
            let (sheet, traffic) = (self.terminals.sheet(terminal), [(link, carried[link])]);
            self.charge(&mut terminals, sheet, traffic, Bypassed::default(), window);
        }
        let total = switches.total().draw("total", window);
        let bits = 8.0 * results.throughput.accepted_bytes * self.context.terminals * cycles;
        Energy {
            pj_per_bit: (bits > 0.0).then(|| Figure(1e3 * total.nj.0 / bits)),
            total,
            components: switches.0.iter().map(|(name, spent)| spent.draw(name, window)).collect(),
            terminals: terminals.total().draw("terminals", window),
        }
    }

    /// The power of all switches and hops at a clock, when every output sends a one-flit packet in
    /// every cycle.
    pub fn peak_watts(&self, ghz: f64) -> f64 {
        let graph = &self.design.graph;
        let watts = |it| self.peak_watts_of(self.switches.sheet(it), graph.outputs(it), ghz);
        (0..graph.switches()).map(watts).sum()
    }

    /// The same with the terminals' interfaces.
    pub fn peak_watts_with_terminals(&self, ghz: f64) -> f64 {
        let graph = &self.design.graph;
        let link = |terminal| std::iter::once(graph.leaving(End::Terminal(terminal)));
        let watts = |it| self.peak_watts_of(self.terminals.sheet(it), link(it), ghz);
        self.peak_watts(ghz) + (0..graph.terminals()).map(watts).sum::<f64>()
    }

    /// The part of any power that no clock changes.
    pub fn leakage_watts(&self, of: &Tally) -> f64 {
        of[Measure::Gates] * self.context.technology.gate_leakage_nw / 1e9
    }

    pub(super) fn peak_watts_of(
        &self,
        sheet: &Sheet,
        outputs: impl Iterator<Item = LinkId>,
        ghz: f64,
    ) -> f64 {
        let (mut account, window) = (Account::default(), Window { cycles: 1.0, ns: 1.0 / ghz });
        let busy = |link| (link, Carried { flits: 1, packets: 1, bypassed: 0 });
        self.charge(&mut account, sheet, outputs.map(busy), Bypassed::default(), window);
        account.total().draw("", window).watts.0
    }

    /// `traffic` is what left by each output.
    fn charge<'a>(
        &self,
        account: &mut Account<'a>,
        sheet: &'a Sheet,
        traffic: impl IntoIterator<Item = (LinkId, Carried)>,
        bypassed: Bypassed,
        window: Window,
    ) {
        let (mut flits, mut packets, mut wire_mm, mut phy_pj) = (0.0, 0.0, 0.0, 0.0);
        for ((link, carried), wires) in traffic.into_iter().zip(&sheet.output_wires) {
            flits += carried.flits as f64;
            packets += carried.packets as f64;
            wire_mm += carried.flits as f64 * wires * link_mm(self.design, link);
            let pj_per_bit = self.design.link_type(link).map_or(0.0, |it| it.pj_per_bit);
            phy_pj += carried.flits as f64 * f64::from(self.design.link.width) * pj_per_bit;
        }
        let (technology, components) = (&self.context.technology, &sheet.components);
        let register = FLIP_FLOP * f64::from(self.context.format.stored());
        let bypassing = bypassed.flits * bypassed.cycles * register;
        for Component { name, carries, tally, clocked_bits, flit_fj, packet_fj, .. } in components {
            let spared = if *carries == Carries::WaitingFlits { bypassed.flits } else { 0.0 };
            let flits = f64::max(0.0, flits - spared);
            let further_fj = match carries {
                Carries::Wires => self.context.switching_fj(0.0, wire_mm),
                Carries::Bits => 1e3 * phy_pj,
                Carries::BypassingFlits => self.context.switching_fj(bypassing, 0.0),
                Carries::Events | Carries::WaitingFlits => 0.0,
            };
            let spent = Spent {
                switching: flits * flit_fj + packets * packet_fj + further_fj,
                clock: clocked_bits * technology.clock_fj * window.cycles,
                // A watt for a nanosecond is a million femtojoules.
                leakage: self.leakage_watts(tally) * window.ns * 1e6,
            };
            account.charge(name, spent);
        }
    }
}
