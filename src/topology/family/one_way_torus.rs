//! A torus whose rings all run one way: the unidirectional k-ary n-cube.

use super::*;
use crate::topology::step_round;

#[derive(Debug, Clone, PartialEq)]
pub struct OneWayTorus {
    pub dims: Vec<u32>,
    /// Whether the links lead to higher coordinates, as they do but in a reversed copy.
    pub runs_up: bool,
}

impl OneWayTorus {
    /// The dimensions that have links, in the order of every switch's last ports.
    pub fn rings(&self) -> impl Iterator<Item = usize> {
        (0..self.dims.len()).filter(|&dimension| self.dims[dimension] > 1)
    }
}

impl Topology for OneWayTorus {
    fn switch_count(&self) -> u64 {
        product(self.dims.iter().copied())
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.rings().count() as u32)
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        for (&size, stride) in self.dims.iter().zip(strides(&self.dims)).filter(|it| *it.0 > 1) {
            for switch in 0..self.switch_count() as u32 {
                let next = step_round(switch, stride, size, self.runs_up);
                builder.one_way(switch, next, Overrides::default());
            }
        }
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "dimension-order"
    }

    fn lattice(&self) -> Option<Grid> {
        Some(Grid { dims: self.dims.clone(), torus: true })
    }

    fn symmetry(&self) -> Symmetry {
        Symmetry::Nodes
    }
}
