//! A torus with z links everywhere, x links on even z and y links on odd z.

use super::*;

pub const KIND: Kind = Kind::new("pruned-torus", &["dims"], LATTICE, |keys| {
    let dims = keys.exact_dims("a pruned torus")?;
    demand(dims[2] > 1, "dims.2", dims[2], "give 2 or more: only odd z has y links")?;
    Ok(Shape::PrunedTorus(PrunedTorus { dims }))
});

#[derive(Debug, Clone, PartialEq)]
pub struct PrunedTorus {
    pub dims: [u32; 3],
}

impl PrunedTorus {
    /// The VCs that dimension order needs here.
    pub const CHANNELS_NEEDED: u8 = 3;
}

impl Topology for PrunedTorus {
    fn switch_count(&self) -> u64 {
        product(self.dims)
    }

    fn census(&self) -> Vec<Alike> {
        let ([x, y, z], links) = (self.dims, |size: u32| (size - 1).min(2));
        let even = Alike::square(x * y * z.div_ceil(2), links(x) + links(z));
        vec![even, Alike::square(x * y * (z / 2), links(y) + links(z))]
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        let parity = |switch| (switch / (self.dims[0] * self.dims[1]) % 2) as usize;
        let torus = Grid { dims: self.dims.into(), torus: true };
        torus.wire_where(builder, |at, dimension| dimension == 2 || dimension == parity(at));
    }

    fn default_routing(&self, channels: u8) -> &'static str {
        if channels >= Self::CHANNELS_NEEDED { "dimension-order" } else { "table" }
    }

    fn lattice(&self) -> Option<Grid> {
        Some(Grid { dims: self.dims.into(), torus: true })
    }

    fn symmetry(&self) -> Symmetry {
        let [x, y, z] = self.dims;
        if x == y && z % 2 == 0 { Symmetry::Nodes } else { Symmetry::Unknown }
    }
}
