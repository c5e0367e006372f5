//! Networks made of trees.

use crate::base::SwitchId;
use crate::topology::grid::Grid;
use crate::topology::{Degrees, GraphBuilder};

pub fn binary_degrees(levels: u32) -> Degrees {
    let links = |level| u32::from(level > 0) + 2 * u32::from(level + 1 < levels);
    (0..levels).map(|level| (links(level), 1 << level)).collect()
}

/// `switch` places the tree's nodes, which count level by level from the root.
pub fn binary(builder: &mut GraphBuilder, leaves: u32, switch: impl Fn(u32) -> SwitchId) {
    (1..2 * leaves - 1).for_each(|node| builder.join(switch((node - 1) / 2), switch(node)));
}

/// The leaves come first, row by row; then the rows' trees, then the columns'.
pub fn mesh_of_trees(builder: &mut GraphBuilder, side: u32) {
    let inner = side - 1;
    for tree in 0..2 * side {
        binary(builder, side, |node| match node.checked_sub(inner) {
            None => side * side + tree * inner + node,
            Some(leaf) if tree < side => tree * side + leaf,
            Some(leaf) => leaf * side + tree - side,
        });
    }
}

fn storey(level: u32) -> Grid {
    Grid { dims: vec![1 << level; 2], torus: false }
}

pub fn pyramid_degrees(levels: u32) -> Degrees {
    let of_level = |level| {
        let vertical = u32::from(level > 0) + 4 * u32::from(level + 1 < levels);
        storey(level).degrees().into_iter().map(move |(links, count)| (links + vertical, count))
    };
    (0..levels).flat_map(of_level).collect()
}

/// Switches count level by level from the apex, and row by row in each.
pub fn pyramid(builder: &mut GraphBuilder, levels: u32) {
    let first = |level| 4u32.pow(level) / 3;
    for level in 1..levels {
        let (mesh, side) = (storey(level), 1 << level);
        for place in 0..mesh.switches() {
            let above = place / side / 2 * (side / 2) + place % side / 2;
            builder.join(first(level - 1) + above, first(level) + place);
            for next in (0..2).filter_map(|dimension| mesh.next(place, dimension)) {
                builder.join(first(level) + place, first(level) + next);
            }
        }
    }
}
