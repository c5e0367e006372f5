//! A hypercube with a ring in place of each corner.

use super::*;

pub const KIND: Kind = Kind::new("cube-connected-cycles", &["order"], DIRECT, |keys| {
    Ok(Shape::of(CubeConnectedCycles { order: required(&keys.order, "order", "3")?.0 }))
});

#[derive(Debug, PartialEq)]
struct CubeConnectedCycles {
    order: u32,
}

impl Topology for CubeConnectedCycles {
    fn switch_count(&self) -> u64 {
        u64::from(self.order) << self.order
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.order.min(3))
    }

    /// Switch `corner * order + bit` is joined to the corner that differs in that bit.
    fn wire(&self, builder: &mut GraphBuilder) {
        let order = self.order;
        let rings = Grid { dims: vec![order, 1 << order], torus: true };
        rings.wire_where(builder, |_, dimension| dimension == 0);
        for corner in 0..1 << order {
            for bit in (0..order).filter(|bit| corner >> bit & 1 == 0) {
                builder.join(corner * order + bit, (corner | 1 << bit) * order + bit);
            }
        }
    }

    fn symmetry(&self) -> Symmetry {
        Symmetry::Nodes
    }
}
