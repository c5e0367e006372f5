//! The complete binary tree, with terminals on every switch.

use super::*;

pub const KIND: Kind = Kind::new("binary-tree", &["levels"], DIRECT, |keys| {
    Ok(Shape::BinaryTree(BinaryTree { levels: required(&keys.levels, "levels", "4")?.0 }))
});

#[derive(Debug, Clone, PartialEq)]
pub struct BinaryTree {
    pub levels: u32,
}

impl Topology for BinaryTree {
    fn switch_count(&self) -> u64 {
        (1 << self.levels) - 1
    }

    fn census(&self) -> Vec<Alike> {
        let links = |level| u32::from(level > 0) + 2 * u32::from(level + 1 < self.levels);
        (0..self.levels).map(|level| Alike::square(1 << level, links(level))).collect()
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        wire(builder, 1 << (self.levels - 1), |node| node);
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "nearest-common-ancestor"
    }
}

/// `switch` places the tree's nodes, which count level by level from the root.
pub fn wire(builder: &mut GraphBuilder, leaves: u32, switch: impl Fn(u32) -> SwitchId) {
    (1..2 * leaves - 1).for_each(|node| builder.join(switch((node - 1) / 2), switch(node)));
}
