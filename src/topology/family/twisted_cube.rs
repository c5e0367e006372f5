//! A hypercube of odd order, with links crossed so as to halve its diameter.

use super::*;

pub const KIND: Kind = Kind::new("twisted-cube", &["order"], DIRECT, |keys| {
    let order = required(&keys.order, "order", "5")?.0;
    demand(order % 2 == 1, "order", order, "give an odd number")?;
    Ok(Shape::of(TwistedCube { order }))
});

#[derive(Debug, PartialEq)]
struct TwistedCube {
    order: u32,
}

impl Topology for TwistedCube {
    fn switch_count(&self) -> u64 {
        1 << self.order
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.order)
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        for (bit, switch) in itertools::iproduct!(0..self.order, 0u32..1 << self.order) {
            let is_twisted = bit % 2 == 1 && (switch % (1 << bit)).count_ones() % 2 == 0;
            let other = switch ^ (if is_twisted { 0b11 } else { 0b01 } << bit);
            if other > switch {
                builder.join(switch, other);
            }
        }
    }
}
