//! The links and pins that leave a unit, and the slices that a switch needs to keep to its pins.

use crate::base::SwitchId;
use crate::base::flit::FlitFormat;
use crate::component::link::PipelinedLink;
use crate::netlist::Design;
use crate::package::{Level, Plane};
use crate::topology::LinkId;

/// The wires of one one-way link.
#[derive(Debug, Clone, Copy)]
pub struct LinkWires {
    pub payload: u64,
    /// The header, the valid bit and channel, and the wires that lead back.
    pub control: u64,
}

impl LinkWires {
    pub fn of(link: PipelinedLink, format: FlitFormat) -> Self {
        let control =
            FlitFormat { payload: 0, ..format }.on_link(link.channels) + link.backward_wires();
        Self { payload: link.payload.into(), control: control.into() }
    }

    pub fn all(self) -> u64 {
        self.payload + self.control
    }

    /// On one of several slices, which share the payload and each have all the control.
    fn on_slice(self, slices: u32) -> u64 {
        self.payload.div_ceil(slices.into()) + self.control
    }
}

/// What crosses the edge of one unit.
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    /// How many packages the unit is sliced over.
    pub slices: u32,
    /// Of one slice.
    pub pins: u64,
    /// Each direction of a two-way hop counts 1, and a one-way hop 2.
    half_hops: u64,
    control: u64,
    /// One-way links.
    to_switches: u64,
    to_terminals: u64,
}

impl Edge {
    const NONE: Self =
        Self { slices: 1, pins: 0, half_hops: 0, control: 0, to_switches: 0, to_terminals: 0 };

    pub fn hops(&self) -> u64 {
        self.half_hops / 2
    }

    /// The most payload wires that every link could have within `pins`, unsliced.
    pub fn widest_link(&self, pins: u64) -> Option<u64> {
        pins.saturating_sub(self.control).checked_div(self.to_switches + self.to_terminals)
    }

    /// The same for the hops alone, while the terminals' links stay a flit wide.
    pub fn widest_hop(&self, pins: u64, flit: u32) -> Option<u64> {
        let taken = self.control + self.to_terminals * u64::from(flit);
        pins.saturating_sub(taken).checked_div(self.to_switches)
    }
}

/// The edge of each unit of a level. If `sliced_to` is given, each unit is one switch, which takes
/// the fewest slices that have no more pins than that.
pub fn edges(design: &Design, level: &Level, plane: &Plane, sliced_to: Option<u64>) -> Vec<Edge> {
    let (graph, format) = (&design.graph, design.flit_format());
    let mut edges = vec![Edge::NONE; plane.units as usize];
    let mut leaving = Vec::new();
    for switch in 0..graph.switches() {
        let edge = &mut edges[plane.unit[switch as usize] as usize];
        leaving.clear();
        for id in leaving_links(design, plane, level.holds_terminals, switch) {
            let link = graph.links()[id];
            match link.hop() {
                Some(_) => {
                    edge.half_hops += if link.two_way { 1 } else { 2 };
                    edge.to_switches += 1;
                }
                None => edge.to_terminals += 1,
            }
            leaving.push(LinkWires::of(design.link_plan(id).link, format));
        }
        edge.slices = sliced_to.map_or(1, |pins| fewest_slices(&leaving, pins));
        edge.pins += slice_pins(&leaving, edge.slices);
        edge.control += leaving.iter().map(|link| link.control).sum::<u64>();
    }
    edges
}

/// The links of a switch that cross the edge of its unit.
fn leaving_links<'a>(
    design: &'a Design,
    plane: &'a Plane,
    holds_terminals: bool,
    switch: SwitchId,
) -> impl Iterator<Item = LinkId> {
    let hop = |link: LinkId| design.graph.links()[link].hop();
    let leaves = move |&link: &_| hop(link).map_or(!holds_terminals, |hop| plane.separates(hop));
    design.graph.links_of(switch).filter(leaves)
}

/// The most pins on one unsliced unit of the innermost level or, with no packages, on one switch.
pub fn most_pins(design: &Design, counted: fn(LinkWires) -> u64) -> u64 {
    let (graph, format) = (&design.graph, design.flit_format());
    let wires = |link| counted(LinkWires::of(design.link_plan(link).link, format));
    let switches = 0..graph.switches();
    let Some(level) = design.packaging.levels.first() else {
        return switches.map(|it| graph.links_of(it).map(wires).sum()).fold(0, u64::max);
    };
    let plane = &design.packaging.planes(graph)[0];
    let mut pins = vec![0; plane.units as usize];
    for switch in switches {
        let leaving = leaving_links(design, plane, level.holds_terminals, switch);
        pins[plane.unit[switch as usize] as usize] += leaving.map(wires).sum::<u64>();
    }
    pins.into_iter().fold(0, u64::max)
}

fn slice_pins(links: &[LinkWires], slices: u32) -> u64 {
    links.iter().map(|link| link.on_slice(slices)).sum()
}

/// If no number is enough, a slice for each bit, which comes nearest.
fn fewest_slices(links: &[LinkWires], pins: u64) -> u32 {
    let (mut least, mut most) =
        (1, links.iter().map(|link| link.payload as u32).max().unwrap_or(1));
    while least < most {
        let middle = least.midpoint(most);
        if slice_pins(links, middle) <= pins { most = middle } else { least = middle + 1 }
    }
    least
}
