//! A mesh with express links along its four edges.

use std::collections::BTreeMap;

use super::*;

/// Along each edge, the switches that are half its length apart are joined too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExpressMesh {
    pub dims: [u32; 2],
}

impl ExpressMesh {
    pub fn grid(&self) -> Grid {
        Grid { dims: self.dims.into(), torus: false }
    }

    /// How many steps of a dimension an express link covers.
    pub fn span(&self, dimension: usize) -> u32 {
        self.dims[dimension].div_ceil(2)
    }

    fn is_end(&self, dimension: usize, coordinate: u32) -> bool {
        coordinate == 0 || coordinate + 1 == self.dims[dimension]
    }

    /// Where the express link from a coordinate leads, on an edge that runs in this dimension.
    fn far_end(&self, dimension: usize, coordinate: u32) -> Option<u32> {
        let span = self.span(dimension);
        let far = coordinate.checked_sub(span).unwrap_or(coordinate + span);
        (span > 1 && far < self.dims[dimension]).then_some(far)
    }

    /// The switch that an express link leads to, if this one has one in that dimension.
    pub fn across(&self, switch: SwitchId, dimension: usize) -> Option<SwitchId> {
        let mut place = [switch % self.dims[0], switch / self.dims[0]];
        place[dimension] = self.far_end(dimension, place[dimension])?;
        self.is_end(1 - dimension, place[1 - dimension]).then(|| place[0] + place[1] * self.dims[0])
    }
}

impl Topology for ExpressMesh {
    fn switch_count(&self) -> u64 {
        product(self.dims)
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "dimension-order"
    }

    fn lattice(&self) -> Option<Grid> {
        Some(self.grid())
    }

    fn timing(&self, keys: &NetworkSpec) -> Checked<Option<Timing>> {
        timing::by_steps(keys, self.lattice(), |dimension| self.span(dimension))
    }

    fn census(&self) -> Vec<Alike> {
        let [columns, rows] = [0, 1].map(|dimension| {
            let mut kinds = BTreeMap::<_, u32>::new();
            for at in 0..self.dims[dimension] {
                let links = u32::from(at > 0) + u32::from(at + 1 < self.dims[dimension]);
                let spans = self.far_end(dimension, at).is_some();
                *kinds.entry((links, self.is_end(dimension, at), spans)).or_default() += 1;
            }
            kinds
        });
        let mut census = Vec::new();
        for (&(x_links, x_end, x_spans), columns) in &columns {
            for (&(y_links, y_end, y_spans), rows) in &rows {
                let express = u32::from(x_spans && y_end) + u32::from(y_spans && x_end);
                census.push(Alike::square(columns * rows, x_links + y_links + express));
            }
        }
        census
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        self.grid().wire(builder);
        for dimension in 0..2 {
            for switch in 0..self.dims[0] * self.dims[1] {
                if let Some(far) = self.across(switch, dimension).filter(|&far| far > switch) {
                    builder.join(switch, far);
                }
            }
        }
    }
}
