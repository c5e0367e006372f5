//! Meshes and tori of any dimensions.

use super::{Graph, GraphBuilder, Own};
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
        self.dims.iter().scan(switch, |rest, &size| {
            let coordinate = *rest % size;
            *rest /= size;
            Some(coordinate)
        })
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

    /// Port 0 of each switch has its terminal; the others follow dimension by dimension.
    pub fn graph(&self) -> Graph {
        let mut builder = GraphBuilder::on_grid(self.clone());
        for switch in 0..self.switches() {
            builder.terminal(switch, switch);
        }
        for dimension in 0..self.dims.len() {
            for switch in 0..self.switches() {
                if let Some(next) = self.next(switch, dimension) {
                    builder.two_way(switch, next, Own::default());
                }
            }
        }
        builder.finish()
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
