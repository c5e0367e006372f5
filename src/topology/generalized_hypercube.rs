//! The generalized hypercube, which is also the flattened butterfly.

use super::{Degrees, GraphBuilder, strides};

/// Switches at the points of a box, where those of each row are all joined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GeneralizedHypercube {
    pub dims: Vec<u32>,
}

impl GeneralizedHypercube {
    /// The links of each switch.
    pub fn degree(&self) -> u32 {
        self.dims.iter().map(|size| size - 1).sum()
    }

    pub(super) fn degrees(&self) -> Degrees {
        vec![(self.degree(), self.dims.iter().product())]
    }

    /// The ports follow dimension by dimension, in the order of the switches that they lead to.
    pub(super) fn wire(&self, builder: &mut GraphBuilder) {
        for (&size, stride) in self.dims.iter().zip(strides(&self.dims)) {
            for switch in 0..self.dims.iter().product() {
                for steps in 1..size - switch / stride % size {
                    builder.join(switch, switch + steps * stride);
                }
            }
        }
    }
}
