//! Cuts a grid into boxes, and those into smaller boxes.

use std::collections::BTreeMap;

use super::Plane;
use crate::topology::grid::Grid;

/// One dimension of the grid, cut into runs of coordinates. A box is one run of each dimension.
struct Axis {
    wraps: bool,
    runs: Vec<u32>,
}

/// A box in the dimensions chosen so far. The order of the fields is the order of preference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    boxes: u64,
    /// The links that leave a box with neighbours wherever it can have them.
    links: u64,
    /// The area of its faces, least for a cube.
    surface: u64,
    sides: Vec<u32>,
}

/// The planes from the outermost in, where a slot of each holds at most its capacity in switches.
pub fn planes(grid: &Grid, capacities: &[u32]) -> Vec<Plane> {
    let long = (0..grid.dims.len()).filter(|&dimension| grid.dims[dimension] > 1);
    let whole = |dimension| Axis { wraps: grid.wraps(dimension), runs: vec![grid.dims[dimension]] };
    let mut axes: Vec<_> = long.map(whole).collect();
    let cut = |&capacity| {
        let sides = best_sides(&axes, capacity);
        let plane = lay_out(&axes, &sides);
        axes.iter_mut().zip(sides).for_each(|(axis, side)| axis.cut(side));
        plane
    };
    capacities.iter().map(cut).collect()
}

/// Of two shapes with one volume, the better stays better whatever sides are added, so only the
/// best of each volume is kept.
fn best_sides(axes: &[Axis], capacity: u32) -> Vec<u32> {
    let point = Candidate { boxes: 1, links: 0, surface: 0, sides: Vec::new() };
    let mut by_volume = BTreeMap::from([(1, point)]);
    for axis in axes {
        let shapes = std::mem::take(&mut by_volume);
        for (side, runs) in axis.choices() {
            let faces = if axis.wraps && runs > 1 { 2 } else { (runs - 1).min(2) };
            let length = u64::from(side);
            for (volume, shape) in shapes.range(..=u64::from(capacity / side)) {
                let longer = Candidate {
                    boxes: shape.boxes * runs,
                    links: shape.links * length + faces * volume,
                    surface: shape.surface * length + volume,
                    sides: [&shape.sides[..], &[side]].concat(),
                };
                if by_volume.get(&(volume * length)).is_none_or(|best| longer < *best) {
                    by_volume.insert(volume * length, longer);
                }
            }
        }
    }
    by_volume.into_values().min().expect("a box of one switch always fits").sides
}

/// The first dimension runs across and the second down. Each further one repeats all before it
/// along the shorter edge.
fn lay_out(axes: &[Axis], sides: &[u32]) -> Plane {
    let mut plane = Plane { units: 1, size: [1, 1], unit: vec![0], slot: vec![[0, 0]] };
    for (dimension, (axis, &side)) in axes.iter().zip(sides).enumerate() {
        let edge = if dimension < 2 { dimension } else { (plane.size[1] < plane.size[0]).into() };
        let (units, slots) = (std::mem::take(&mut plane.unit), std::mem::take(&mut plane.slot));
        for (run, place) in axis.places(side) {
            plane.unit.extend(units.iter().map(|unit| unit + run * plane.units));
            plane.slot.extend(slots.iter().copied().map(|mut slot| {
                slot[edge] += place * plane.size[edge];
                slot
            }));
        }
        plane.units *= axis.runs.len() as u32;
        plane.size[edge] *= axis.longest().div_ceil(side);
    }
    plane
}

impl Axis {
    fn longest(&self) -> u32 {
        self.runs[0]
    }

    /// Each side that cuts the longest run evenly, with the runs that it would leave.
    fn choices(&self) -> impl Iterator<Item = (u32, u64)> {
        let mut lengths = BTreeMap::<u32, u64>::new();
        self.runs.iter().for_each(|&length| *lengths.entry(length).or_default() += 1);
        let mut sides: Vec<_> = (1..=self.longest()).map(|n| self.longest().div_ceil(n)).collect();
        sides.dedup();
        sides.into_iter().map(move |side| {
            let runs = lengths.iter().map(|(length, like)| like * u64::from(length.div_ceil(side)));
            (side, runs.sum())
        })
    }

    fn cut(&mut self, side: u32) {
        let pieces = |length: u32| {
            (0..length).step_by(side as usize).map(move |start| side.min(length - start))
        };
        self.runs = self.runs.iter().copied().flat_map(pieces).collect();
    }

    /// For each coordinate, its run, and the place in that run of its piece of length `side`. A
    /// whole ring is folded, so that neighbours are two places apart and no link spans it.
    fn places(&self, side: u32) -> impl Iterator<Item = (u32, u32)> {
        let folded = self.wraps && self.runs.len() == 1;
        let pieces = self.longest().div_ceil(side);
        let place = move |piece: u32| match folded {
            true => (2 * piece).min(2 * (pieces - piece) - 1),
            false => piece,
        };
        let runs = (0..).zip(&self.runs);
        runs.flat_map(move |(run, &length)| (0..length).map(move |at| (run, place(at / side))))
    }
}
