//! Meshes and tori of any dimensions.

use std::collections::BTreeMap;

use super::express::ExpressMesh;
use super::*;

const MESH_OPTIONS: Keys = &["concentration", "step_cycles", "express"];

pub const MESH: Kind = Kind::new("mesh", &["dims"], MESH_OPTIONS, |keys| {
    if keys.express != Some(true) {
        return Ok(Shape::Grid(Grid { dims: keys.dims()?, torus: false }));
    }
    Ok(Shape::ExpressMesh(ExpressMesh { dims: keys.exact_dims("a mesh with `express`")? }))
});

const TORUS_OPTIONS: Keys = &["concentration", "step_cycles", "one_way"];

pub const TORUS: Kind =
    Kind::new("torus", &["dims"], TORUS_OPTIONS, |keys| Ok(torus(keys, keys.dims()?)));

pub const RING: Kind = Kind::new("ring", &["nodes"], &["concentration", "one_way"], |keys| {
    Ok(torus(keys, vec![keys.nodes()?]))
});

fn torus(keys: &NetworkSpec, dims: Vec<u32>) -> Shape {
    match keys.one_way {
        Some(true) => Shape::OneWayTorus(OneWayTorus { dims, runs_up: true }),
        _ => Shape::Grid(Grid { dims, torus: true }),
    }
}

pub const HYPERCUBE: Kind = Kind::new("hypercube", &["order"], LATTICE, |keys| {
    let dims = vec![2; required(&keys.order, "order", "6")?.0 as usize];
    Ok(Shape::Grid(Grid { dims, torus: false }))
});

/// Switches at the points of a box, numbered with the first dimension running fastest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grid {
    pub dims: Vec<u32>,
    /// Whether each row closes into a ring. A row of two is joined already, and gets no second link.
    pub torus: bool,
}

impl Grid {
    pub fn switches(&self) -> u32 {
        self.dims.iter().product()
    }

    pub fn coordinates(&self, switch: SwitchId) -> impl Iterator<Item = u32> {
        digits(switch, &self.dims)
    }

    /// Whether a dimension has a link from its last switch to its first.
    pub fn wraps(&self, dimension: usize) -> bool {
        self.torus && self.dims[dimension] > 2
    }

    /// The switch one step up a dimension, if there is one.
    pub fn next(&self, switch: SwitchId, dimension: usize) -> Option<SwitchId> {
        let stride: u32 = self.dims[..dimension].iter().product();
        let last = self.dims[dimension] - 1;
        if switch / stride % self.dims[dimension] < last {
            Some(switch + stride)
        } else {
            self.wraps(dimension).then(|| switch - last * stride)
        }
    }

    /// Dimension by dimension, joins to its next each switch that `keeps` that dimension.
    pub(super) fn wire_where(
        &self,
        builder: &mut GraphBuilder,
        keeps: impl Fn(SwitchId, usize) -> bool,
    ) {
        for dimension in 0..self.dims.len() {
            for switch in (0..self.switches()).filter(|&switch| keeps(switch, dimension)) {
                if let Some(next) = self.next(switch, dimension) {
                    builder.join(switch, next);
                }
            }
        }
    }

    /// With one terminal on each switch.
    #[cfg(test)]
    pub fn graph(&self) -> crate::topology::Graph {
        Shape::Grid(self.clone()).graph(&crate::topology::Concentration::ONE)
    }
}

impl Topology for Grid {
    fn switch_count(&self) -> u64 {
        product(self.dims.iter().copied())
    }

    fn census(&self) -> Vec<Alike> {
        let mut counts = BTreeMap::from([(0, 1)]);
        for (dimension, &size) in self.dims.iter().enumerate().filter(|(_, size)| **size > 1) {
            let ends = if self.wraps(dimension) { 0 } else { 2 };
            for (links, switches) in std::mem::take(&mut counts) {
                for (neighbours, in_row) in [(1, ends), (2, size - ends)] {
                    *counts.entry(links + neighbours).or_default() += switches * in_row;
                }
            }
        }
        counts.into_iter().map(|(links, switches)| Alike::square(switches, links)).collect()
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        self.wire_where(builder, |_, _| true);
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "dimension-order"
    }

    fn lattice(&self) -> Option<Grid> {
        Some(self.clone())
    }

    fn symmetry(&self) -> Symmetry {
        let has_no_edge = self.torus || self.dims.iter().all(|&size| size <= 2);
        if has_no_edge { Symmetry::of_product(&self.dims) } else { Symmetry::Unknown }
    }
}
