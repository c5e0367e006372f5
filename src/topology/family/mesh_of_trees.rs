//! A square of leaves, with a binary tree over each row and each column.

use super::*;

pub const KIND: Kind = Kind::new("mesh-of-trees", &["side"], DIRECT, |keys| {
    let side = required(&keys.side, "side", "4")?.0;
    demand(side.is_power_of_two(), "side", side, "give a power of 2")?;
    Ok(Shape::of(MeshOfTrees { side }))
});

#[derive(Debug, PartialEq)]
struct MeshOfTrees {
    side: u32,
}

impl Topology for MeshOfTrees {
    fn switch_count(&self) -> u64 {
        product([self.side, 3 * self.side - 2])
    }

    fn census(&self) -> Vec<Alike> {
        let side = self.side;
        vec![Alike::square(side * side + 2 * side, 2), Alike::square(2 * side * (side - 2), 3)]
    }

    /// The leaves come first, row by row; then the rows' trees, then the columns'.
    fn wire(&self, builder: &mut GraphBuilder) {
        let (side, inner) = (self.side, self.side - 1);
        for tree in 0..2 * side {
            binary_tree::wire(builder, side, |node| match node.checked_sub(inner) {
                None => side * side + tree * inner + node,
                Some(leaf) if tree < side => tree * side + leaf,
                Some(leaf) => leaf * side + tree - side,
            });
        }
    }
}
