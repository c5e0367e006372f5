//! Which chip, board or cabinet each switch is in, and where it stands.
//!
//! The switches are packed from the outermost level in: a grid into `blocks`, any other graph by
//! `halving`. Either gives a [`Plane`] for each level, and a [`Floorplan`] turns those into
//! millimetres. All of that is done only when a link or the bill first asks.

mod blocks;
mod floorplan;
mod halving;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use floorplan::Floorplan;

use crate::base::SwitchId;
use crate::topology::{Graph, LinkTypeId};

/// The switches at the two ends of a link.
pub type Hop = (SwitchId, SwitchId);

/// One kind of package.
#[derive(Debug, Clone)]
pub struct Level {
    pub name: String,
    /// The most switches in one unit.
    pub switches: u32,
    /// Whether a terminal is in its switch's unit, so that its links take no pins.
    pub holds_terminals: bool,
    /// The most payload wires, and the least delay, of a hop that leaves a unit.
    pub link_width: Option<u32>,
    pub link_cycles: Option<u16>,
    /// The type of such a hop.
    pub link_type: Option<LinkTypeId>,
    /// The space between neighbouring units.
    pub gap_mm: f64,
    /// How densely one layer inside a unit is wired.
    pub wires_per_mm: Option<f64>,
    pub limits: Limits,
}

/// The most that one unit may have.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    pub pins: Option<u64>,
    pub area_mm2: Option<f64>,
    pub watts: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Placement {
    /// From one switch to the next in a unit.
    pub pitch_mm: f64,
    /// How far a flit goes in a cycle, if links take their delay from their length.
    pub mm_per_cycle: Option<f64>,
    /// How densely one layer outside all units is wired.
    pub wires_per_mm: Option<f64>,
}

/// The inside of every unit of one level, or of the whole network: a rectangle of slots, each for
/// a unit of the next level in or, in the innermost, for a switch.
#[derive(Debug, Clone)]
pub struct Plane {
    pub units: u32,
    /// Columns and rows, enough for the fullest unit.
    pub size: [u32; 2],
    /// For each switch, its unit, and its column and row there.
    pub unit: Vec<u32>,
    pub slot: Vec<[u32; 2]>,
}

impl Plane {
    pub fn separates(&self, (from, to): Hop) -> bool {
        self.unit[from as usize] != self.unit[to as usize]
    }
}

/// The packages of one graph, which every method must be given.
#[derive(Debug, Clone)]
pub struct Packaging {
    /// From the innermost out.
    pub levels: Vec<Level>,
    pub placement: Placement,
    planes: OnceLock<Vec<Plane>>,
    floorplan: OnceLock<Floorplan>,
}

impl Packaging {
    pub fn new(levels: Vec<Level>, placement: Placement) -> Self {
        Self { levels, placement, planes: OnceLock::new(), floorplan: OnceLock::new() }
    }

    /// The same packages, for another graph.
    pub fn unplaced(&self) -> Self {
        Self::new(self.levels.clone(), self.placement)
    }

    /// One for each level, then one for the whole network.
    pub fn planes(&self, graph: &Graph) -> &[Plane] {
        self.planes.get_or_init(|| {
            let sizes = self.levels.iter().rev().map(|level| level.switches);
            let capacities: Vec<_> = sizes.chain([1]).collect();
            let original = graph.original();
            let mut planes = match original.shape().lattice() {
                Some(grid) => blocks::planes(&grid, &capacities),
                None => halving::planes(original, &capacities),
            };
            // The copies of a switch stand in one slot.
            let copies = graph.copies() as usize;
            for plane in planes.iter_mut().filter(|_| copies > 1) {
                (plane.unit, plane.slot) = (plane.unit.repeat(copies), plane.slot.repeat(copies));
            }
            planes.reverse();
            planes
        })
    }

    pub fn floorplan(&self, graph: &Graph) -> &Floorplan {
        self.floorplan.get_or_init(|| Floorplan::new(self, graph))
    }

    /// What the levels that a hop leaves say of it.
    fn on_leaving<T>(
        &self,
        graph: &Graph,
        hop: Hop,
        key: impl Fn(&Level) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        self.levels.iter().enumerate().filter_map(move |(depth, level)| {
            key(level).filter(|_| self.planes(graph)[depth].separates(hop))
        })
    }

    /// The payload wires of a hop, if a package limits them.
    pub fn link_width(&self, graph: &Graph, hop: Hop) -> Option<u32> {
        self.on_leaving(graph, hop, |level| level.link_width).min()
    }

    /// The type that the outermost level which a hop leaves gives it.
    pub fn link_type(&self, graph: &Graph, hop: Hop) -> Option<LinkTypeId> {
        self.on_leaving(graph, hop, |level| level.link_type).last()
    }

    /// For each link, the cycles that its packages and its length call for, or 0. There is no list
    /// if the netlist asks for neither.
    pub fn link_cycles(&self, graph: &Graph) -> Option<Vec<u32>> {
        let reach = self.placement.mm_per_cycle;
        if reach.is_none() && self.levels.iter().all(|level| level.link_cycles.is_none()) {
            return None;
        }
        let cycles = |hop| {
            let by_length = reach.map(|reach| steps(self.floorplan(graph).length_mm(hop), reach));
            let by_level = self.on_leaving(graph, hop, |level| level.link_cycles).map(u32::from);
            by_level.chain(by_length).max()
        };
        Some(graph.links().iter().map(|link| link.hop().and_then(cycles).unwrap_or(0)).collect())
    }
}

/// How many steps cover a distance, where three of 0.1 cover 0.3 despite rounding.
pub fn steps(distance: f64, step: f64) -> u32 {
    (distance / step - 1e-6).ceil() as u32
}
