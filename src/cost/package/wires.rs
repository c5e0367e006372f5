//! How long the placed hops are, and how many layers they need.

use serde::Serialize;

use super::pins::LinkWires;
use crate::cost::Figure;
use crate::netlist::Design;
use crate::package::{Hop, steps};
use crate::topology::LinkId;

/// The hops of the whole network.
#[derive(Debug, Serialize)]
pub struct PlacementBill {
    pub pitch_mm: Figure,
    pub longest_wire_mm: Figure,
    /// The switches at the ends of the first hop that is so long.
    pub longest_wire: Option<[String; 2]>,
    pub average_wire_mm: Figure,
    pub most_link_cycles: u16,
    /// What lies outside every package.
    #[serde(flatten)]
    pub wiring: Wiring,
}

/// One plane, with the hops that run from one of its slots to another.
#[derive(Debug, Serialize)]
pub struct Wiring {
    pub width_mm: Figure,
    pub height_mm: Figure,
    /// The wires across the straight cut that has the most for its length.
    pub cut_wires: u64,
    pub layers: u32,
}

fn hops(design: &Design) -> impl Iterator<Item = (LinkId, Hop)> {
    design.graph.links().iter().enumerate().filter_map(|(id, link)| Some((id, link.hop()?)))
}

/// The length of wire on a chip that is as slow as a link. A terminal stands beside its switch.
pub fn on_chip_mm(design: &Design, link: LinkId) -> f64 {
    let Design { graph, packaging, cost, .. } = design;
    graph.links()[link].hop().map_or(0.0, |hop| {
        let (on_chip, on_board) = (cost.technology.wire_ps_per_mm, cost.technology.board_ps_per_mm);
        let leaves = packaging.planes(graph)[0].separates(hop) && on_chip > 0.0;
        packaging.floorplan(graph).length_mm(hop) * if leaves { on_board / on_chip } else { 1.0 }
    })
}

impl PlacementBill {
    pub fn new(design: &Design) -> Self {
        let Design { graph, packaging, .. } = design;
        let (floorplan, format) = (packaging.floorplan(graph), design.flit_format());
        let (mut longest, mut longest_mm, mut most_link_cycles) = (None, 0.0, 0);
        let (mut all_wires, mut all_mm) = (0.0, 0.0);
        for (id, hop) in hops(design) {
            let (mm, link) = (floorplan.length_mm(hop), design.link_plan(id).link);
            if mm > longest_mm {
                (longest, longest_mm) = (Some(hop), mm);
            }
            most_link_cycles = design.link_plan(id).wire_cycles().max(most_link_cycles);
            let wires = LinkWires::of(link, format).all() as f64;
            all_wires += wires;
            all_mm += wires * mm;
        }
        Self {
            pitch_mm: Figure(packaging.placement.pitch_mm),
            longest_wire_mm: Figure(longest_mm),
            longest_wire: longest.map(|(from, to)| [from, to].map(|end| graph.switch_name(end))),
            average_wire_mm: Figure(all_mm / f64::max(all_wires, 1.0)),
            most_link_cycles,
            wiring: Wiring::new(design, packaging.levels.len()),
        }
    }
}

impl Wiring {
    pub fn new(design: &Design, depth: usize) -> Self {
        let Design { graph, packaging, cost, .. } = design;
        let stated = match packaging.levels.get(depth) {
            Some(level) => level.wires_per_mm,
            None => packaging.placement.wires_per_mm,
        };
        let pitch_um = match depth {
            0 => cost.technology.wire_pitch_um,
            _ => cost.technology.board_pitch_um,
        };
        let wire_mm = stated.map_or(pitch_um / 1e3, f64::recip);
        let [width, height] = packaging.floorplan(graph).sizes_mm[depth];
        let [across, down] = busiest_cuts(design, depth);
        let (cut_wires, cut_mm) = match across as f64 / height >= down as f64 / width {
            true => (across, height),
            false => (down, width),
        };
        let layers = steps(cut_wires as f64 * wire_mm, cut_mm).max((cut_wires > 0).into());
        Self { width_mm: Figure(width), height_mm: Figure(height), cut_wires, layers }
    }
}

/// The most wires between two neighbouring columns of any unit, and between two rows.
fn busiest_cuts(design: &Design, depth: usize) -> [u64; 2] {
    let (plane, format) = (&design.packaging.planes(&design.graph)[depth], design.flit_format());
    // For each unit and column, or row: the wires that start there, less those that end there.
    let mut changes = plane.size.map(|slots| vec![0i64; slots as usize * plane.units as usize]);
    for (id, (from, to)) in hops(design).filter(|&(_, hop)| !plane.separates(hop)) {
        let (start, end) = (plane.slot[from as usize], plane.slot[to as usize]);
        for edge in (0..2).filter(|&edge| start[edge] != end[edge]) {
            let wires = LinkWires::of(design.link_plan(id).link, format).all() as i64;
            let first = plane.unit[from as usize] as usize * plane.size[edge] as usize;
            changes[edge][first + start[edge].min(end[edge]) as usize] += wires;
            changes[edge][first + start[edge].max(end[edge]) as usize] -= wires;
        }
    }
    changes.map(|changes| {
        let crossing = changes.into_iter().scan(0, |wires, change| {
            *wires += change;
            Some(*wires as u64)
        });
        crossing.fold(0, u64::max)
    })
}
