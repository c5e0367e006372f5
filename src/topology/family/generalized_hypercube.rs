//! The generalized hypercube, which is also the flattened butterfly.

use super::*;

pub const KIND: Kind = Kind::new("generalized-hypercube", &["dims"], LATTICE, |keys| {
    Ok(Shape::GeneralizedHypercube(GeneralizedHypercube { dims: keys.dims()? }))
});

/// Switches at the points of a box, where those of each row are all joined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneralizedHypercube {
    pub dims: Vec<u32>,
}

impl Topology for GeneralizedHypercube {
    fn switch_count(&self) -> u64 {
        product(self.dims.iter().copied())
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.dims.iter().map(|size| size - 1).sum())
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "dimension-order"
    }

    fn lattice(&self) -> Option<Grid> {
        Some(Grid { dims: self.dims.clone(), torus: false })
    }

    fn timing(&self, keys: &NetworkSpec) -> Checked<Option<Timing>> {
        timing::by_steps(keys, self.lattice(), |dimension| self.dims[dimension] - 1)
    }

    fn symmetry(&self) -> Symmetry {
        Symmetry::of_product(&self.dims)
    }

    /// The ports follow dimension by dimension, in the order of the switches that they lead to.
    fn wire(&self, builder: &mut GraphBuilder) {
        for (&size, stride) in self.dims.iter().zip(strides(&self.dims)) {
            for switch in 0..self.dims.iter().product() {
                for steps in 1..size - switch / stride % size {
                    builder.join(switch, switch + steps * stride);
                }
            }
        }
    }
}
