//! The networks that are products of rows, whose figures have closed forms.

use crate::topology::Shape;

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
