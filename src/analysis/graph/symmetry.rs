//! What is known of each family of networks.

use crate::topology::Shape;
use crate::topology::family::Family;

/// Each implies those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symmetry {
    Unknown,
    /// The network looks the same from every switch.
    Nodes,
    /// And from every link, and links fall into dimensions that the symmetries keep.
    Dimensions,
}

/// How the switches of one row are joined, in a network that is a product of rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Line,
    Ring,
    Clique,
}

/// The kind of row and the size of each dimension.
pub fn product(shape: &Shape) -> Option<(Row, &[u32])> {
    match shape {
        Shape::Grid(grid) if grid.dims.iter().all(|&size| size <= 2) => {
            Some((Row::Clique, &grid.dims))
        }
        Shape::Grid(grid) => Some((if grid.torus { Row::Ring } else { Row::Line }, &grid.dims)),
        Shape::GeneralizedHypercube(cube) => Some((Row::Clique, &cube.dims)),
        _ => None,
    }
}

impl Symmetry {
    pub fn of(shape: &Shape) -> Self {
        if let Some((Row::Ring | Row::Clique, dims)) = product(shape) {
            let largest = dims.iter().max();
            let is_cube = dims.iter().all(|size| *size == 1 || Some(size) == largest);
            return if is_cube { Self::Dimensions } else { Self::Nodes };
        }
        let Shape::Family(family) = shape else { return Self::Unknown };
        match family {
            Family::StarGraph { .. } | Family::MacroStar { blocks: 1, .. } => Self::Dimensions,
            Family::ChordalRing { .. }
            | Family::CubeConnectedCycles { .. }
            | Family::MacroStar { .. } => Self::Nodes,
            Family::PrunedTorus { dims: [x, y, z] } if x == y && z % 2 == 0 => Self::Nodes,
            Family::ManhattanStreet { dims } if dims.iter().all(|it| it % 2 == 0) => Self::Nodes,
            _ => Self::Unknown,
        }
    }
}
