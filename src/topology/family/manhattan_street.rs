//! A torus of one-way rings, each running against its neighbours.

use super::*;
use crate::topology::step_round;

pub const KIND: Kind = Kind::new("manhattan-street", &["dims"], LATTICE, |keys| {
    let dims = keys.dims()?;
    for (dimension, &size) in dims.iter().enumerate() {
        demand(size > 1, &format!("dims.{dimension}"), size, "give 2 or more, or leave it out")?;
    }
    Ok(Shape::of(ManhattanStreet(Grid { dims, torus: true })))
});

#[derive(Debug, PartialEq)]
struct ManhattanStreet(Grid);

impl Topology for ManhattanStreet {
    fn switch_count(&self) -> u64 {
        self.0.switch_count()
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.0.dims.len() as u32)
    }

    /// A ring runs upwards where the sum of the other coordinates is even.
    fn wire(&self, builder: &mut GraphBuilder) {
        for (&size, stride) in self.0.dims.iter().zip(strides(&self.0.dims)) {
            for switch in 0..self.0.switches() {
                let others = self.0.coordinates(switch).sum::<u32>() - switch / stride % size;
                let next = step_round(switch, stride, size, others % 2 == 0);
                builder.one_way(switch, next, Overrides::default());
            }
        }
    }

    fn lattice(&self) -> Option<Grid> {
        Some(self.0.clone())
    }

    fn symmetry(&self) -> Symmetry {
        if self.0.dims.iter().all(|it| it % 2 == 0) { Symmetry::Nodes } else { Symmetry::Unknown }
    }
}
