//! The direct networks that have no routing of their own.

mod cubes;
mod rings;
mod stars;
mod trees;

use std::iter::repeat_n;

use super::{Degrees, GraphBuilder, product};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Family {
    /// A ring in which every switch is also joined to those a chord's length away.
    ChordalRing {
        nodes: u32,
        chords: Vec<u32>,
    },
    /// A torus with z links everywhere, x links on even z and y links on odd z.
    PrunedTorus {
        dims: [u32; 3],
    },
    /// A torus of one-way rings, each running against its neighbours.
    ManhattanStreet {
        dims: Vec<u32>,
    },
    /// A hypercube with a ring in place of each corner.
    CubeConnectedCycles {
        order: u32,
    },
    /// A hypercube of odd order with links crossed so as to halve its diameter.
    TwistedCube {
        order: u32,
    },
    /// The permutations of `order` symbols; the first symbol changes places with any other.
    StarGraph {
        order: u32,
    },
    /// The permutations of one symbol and some blocks; the first symbol changes places with any
    /// in the first block, or that block with any other.
    MacroStar {
        blocks: u32,
        block_size: u32,
    },
    BinaryTree {
        levels: u32,
    },
    /// Square meshes of side 1, 2, 4 and so on, each switch joined to the four beneath it.
    Pyramid {
        levels: u32,
    },
    /// A square of leaves, with a binary tree over each row and each column.
    MeshOfTrees {
        side: u32,
    },
}

impl Family {
    pub(super) fn switches(&self) -> u64 {
        let power = |base, exponent: u32| product(repeat_n(base, exponent as usize));
        match *self {
            Self::ChordalRing { nodes, .. } => nodes.into(),
            Self::PrunedTorus { dims } => product(dims),
            Self::ManhattanStreet { ref dims } => product(dims.iter().copied()),
            Self::CubeConnectedCycles { order } => power(2, order).saturating_mul(order.into()),
            Self::TwistedCube { order } => power(2, order),
            Self::StarGraph { order } => product(1..=order),
            Self::MacroStar { blocks, block_size } => product(1..=blocks * block_size + 1),
            Self::BinaryTree { levels } => power(2, levels) - 1,
            Self::Pyramid { levels } => power(4, levels) / 3,
            Self::MeshOfTrees { side } => product([side, 3 * side - 2]),
        }
    }

    pub(super) fn degrees(&self) -> Degrees {
        let degree = match *self {
            Self::ChordalRing { nodes, ref chords } => {
                2 + chords.iter().map(|chord| 1 + u32::from(2 * chord < nodes)).sum::<u32>()
            }
            Self::PrunedTorus { dims } => return rings::pruned_degrees(dims),
            Self::ManhattanStreet { ref dims } => dims.len() as u32,
            Self::CubeConnectedCycles { order } => order.min(3),
            Self::TwistedCube { order } => order,
            Self::StarGraph { order } => order - 1,
            Self::MacroStar { blocks, block_size } => block_size + blocks - 1,
            Self::BinaryTree { levels } => return trees::binary_degrees(levels),
            Self::Pyramid { levels } => return trees::pyramid_degrees(levels),
            Self::MeshOfTrees { side } => {
                return vec![(2, side * side + 2 * side), (3, 2 * side * (side - 2))];
            }
        };
        vec![(degree, self.switches() as u32)]
    }

    pub(super) fn wire(&self, builder: &mut GraphBuilder) {
        match *self {
            Self::ChordalRing { nodes, ref chords } => rings::chordal(builder, nodes, chords),
            Self::PrunedTorus { dims } => rings::pruned_torus(builder, dims),
            Self::ManhattanStreet { ref dims } => rings::manhattan_street(builder, dims),
            Self::CubeConnectedCycles { order } => cubes::connected_cycles(builder, order),
            Self::TwistedCube { order } => cubes::twisted(builder, order),
            Self::StarGraph { order } => stars::macro_star(builder, 1, order as usize - 1),
            Self::MacroStar { blocks, block_size } => {
                stars::macro_star(builder, blocks as usize, block_size as usize);
            }
            Self::BinaryTree { levels } => trees::binary(builder, 1 << (levels - 1), |node| node),
            Self::Pyramid { levels } => trees::pyramid(builder, levels),
            Self::MeshOfTrees { side } => trees::mesh_of_trees(builder, side),
        }
    }
}
