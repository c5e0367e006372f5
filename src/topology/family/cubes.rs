//! Relatives of the hypercube.

use crate::topology::GraphBuilder;
use crate::topology::grid::Grid;

/// Switch `corner * order + bit` is joined to the corner that differs in that bit.
pub fn connected_cycles(builder: &mut GraphBuilder, order: u32) {
    let rings = Grid { dims: vec![order, 1 << order], torus: true };
    rings.wire_where(builder, |_, dimension| dimension == 0);
    for corner in 0..1 << order {
        for bit in (0..order).filter(|bit| corner >> bit & 1 == 0) {
            builder.join(corner * order + bit, (corner | 1 << bit) * order + bit);
        }
    }
}

pub fn twisted(builder: &mut GraphBuilder, order: u32) {
    for bit in 0..order {
        for switch in 0u32..1 << order {
            let is_twisted = bit % 2 == 1 && (switch % (1 << bit)).count_ones() % 2 == 0;
            let other = switch ^ (if is_twisted { 0b11 } else { 0b01 } << bit);
            if other > switch {
                builder.join(switch, other);
            }
        }
    }
}
