//! The planes, one inside the other, in millimetres.

use super::{Hop, Packaging};
use crate::topology::Graph;

#[derive(Debug, Clone)]
pub struct Floorplan {
    /// For each plane, the width and height of one unit.
    pub sizes_mm: Vec<[f64; 2]>,
    /// For each switch, how far across and down it is.
    positions_mm: Vec<[f64; 2]>,
}

impl Floorplan {
    /// A switch takes a square of side `pitch_mm`, and a unit its slots and its gap.
    pub fn new(packaging: &Packaging, graph: &Graph) -> Self {
        let mut positions_mm = vec![[0.0; 2]; graph.switches() as usize];
        let mut sizes_mm = Vec::new();
        let mut slot_mm = [packaging.placement.pitch_mm; 2];
        for (depth, plane) in packaging.planes(graph).iter().enumerate() {
            let reach = |slots: [u32; 2]| [0, 1].map(|edge| f64::from(slots[edge]) * slot_mm[edge]);
            for (position, &slot) in positions_mm.iter_mut().zip(&plane.slot) {
                let [across, down] = reach(slot);
                *position = [position[0] + across, position[1] + down];
            }
            let size_mm = reach(plane.size);
            sizes_mm.push(size_mm);
            let gap_mm = packaging.levels.get(depth).map_or(0.0, |level| level.gap_mm);
            slot_mm = size_mm.map(|edge| edge + gap_mm);
        }
        Self { sizes_mm, positions_mm }
    }

    /// Wires run across and down, never at a slant.
    pub fn length_mm(&self, (from, to): Hop) -> f64 {
        let (from, to) = (self.positions_mm[from as usize], self.positions_mm[to as usize]);
        (from[0] - to[0]).abs() + (from[1] - to[1]).abs()
    }
}
