//! Networks made of rings.

use crate::topology::grid::Grid;
use crate::topology::{Degrees, GraphBuilder, Own, step_round, strides};

pub fn chordal(builder: &mut GraphBuilder, nodes: u32, chords: &[u32]) {
    for &length in [1].iter().chain(chords) {
        // A chord straight across is the same link from both ends.
        let starts = if 2 * length == nodes { length } else { nodes };
        (0..starts).for_each(|switch| builder.join(switch, (switch + length) % nodes));
    }
}

pub fn pruned_degrees([x, y, z]: [u32; 3]) -> Degrees {
    let links = |size: u32| (size - 1).min(2);
    vec![(links(x) + links(z), x * y * z.div_ceil(2)), (links(y) + links(z), x * y * (z / 2))]
}

pub fn pruned_torus(builder: &mut GraphBuilder, dims: [u32; 3]) {
    let parity = |switch| (switch / (dims[0] * dims[1]) % 2) as usize;
    let torus = Grid { dims: dims.into(), torus: true };
    torus.wire_where(builder, |switch, dimension| dimension == 2 || dimension == parity(switch));
}

/// A ring runs upwards where the sum of the other coordinates is even.
pub fn manhattan_street(builder: &mut GraphBuilder, dims: &[u32]) {
    let grid = Grid { dims: dims.to_vec(), torus: true };
    for (&size, stride) in dims.iter().zip(strides(dims)) {
        for switch in 0..grid.switches() {
            let others = grid.coordinates(switch).sum::<u32>() - switch / stride % size;
            builder.one_way(
                switch,
                step_round(switch, stride, size, others % 2 == 0),
                Own::default(),
            );
        }
    }
}
