//! Square meshes of side 1, 2, 4 and so on, each switch joined to the four beneath it.

use super::*;

pub const KIND: Kind = Kind::new("pyramid", &["levels"], DIRECT, |keys| {
    Ok(Shape::of(Pyramid { levels: required(&keys.levels, "levels", "3")?.0 }))
});

#[derive(Debug, PartialEq)]
struct Pyramid {
    levels: u32,
}

fn storey(level: u32) -> Grid {
    Grid { dims: vec![1 << level; 2], torus: false }
}

impl Topology for Pyramid {
    fn switch_count(&self) -> u64 {
        4u64.pow(self.levels) / 3
    }

    fn census(&self) -> Vec<Alike> {
        let of_level = |level| {
            let vertical = u32::from(level > 0) + 4 * u32::from(level + 1 < self.levels);
            storey(level).census().into_iter().map(move |alike| alike.with_more(vertical))
        };
        (0..self.levels).flat_map(of_level).collect()
    }

    /// Switches count level by level from the apex, and row by row in each.
    fn wire(&self, builder: &mut GraphBuilder) {
        let first = |level| 4u32.pow(level) / 3;
        for level in 1..self.levels {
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

    fn has_apex(&self) -> bool {
        true
    }
}
