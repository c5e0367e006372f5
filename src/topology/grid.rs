//! Meshes and tori of any dimensions.

use std::collections::BTreeMap;

use super::{Degrees, GraphBuilder, digits};
use crate::base::SwitchId;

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

    pub(super) fn degrees(&self) -> Degrees {
        let mut counts = BTreeMap::from([(0, 1)]);
        for (dimension, &size) in self.dims.iter().enumerate().filter(|(_, size)| **size > 1) {
            let ends = if self.wraps(dimension) { 0 } else { 2 };
            for (links, switches) in std::mem::take(&mut counts) {
                for (neighbours, in_row) in [(1, ends), (2, size - ends)] {
                    *counts.entry(links + neighbours).or_default() += switches * in_row;
                }
            }
        }
        counts.into_iter().collect()
    }

    pub(super) fn wire(&self, builder: &mut GraphBuilder) {
        self.wire_where(builder, |_, _| true);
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
    pub fn graph(&self) -> super::Graph {
        super::Shape::Grid(self.clone()).graph(&super::Concentration::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hops(dims: &[u32], torus: bool) -> usize {
        let graph = Grid { dims: dims.to_vec(), torus }.graph();
        graph.links().iter().filter(|link| link.hop().is_some()).count() / 2
    }

    #[test]
    fn links_are_as_many_as_the_closed_forms_say() {
        assert_eq!(hops(&[8, 8], false), 112);
        assert_eq!(hops(&[8, 8], true), 128);
        assert_eq!(hops(&[4, 2, 1], true), 12);
    }

    #[test]
    fn a_corner_has_three_ports_and_the_first_dimension_runs_fastest() {
        let graph = Grid { dims: vec![4, 3], torus: false }.graph();
        assert_eq!([0, 1, 5].map(|switch| graph.outputs(switch).len()), [3, 4, 5]);
        assert_eq!(graph.switch_name(6), "s2_1");
    }
}
