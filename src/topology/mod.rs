//! Which switch is wired to which: generators that each make a [`Graph`].
//!
//! Each [`family`] reads its `keys` into a [`Shape`], which can count its switches and ports without
//! building anything, so that a network too large is refused before its memory is taken.

mod builder;
pub mod copies;
pub mod digraph;
mod distances;
pub mod family;
mod graph;
pub mod keys;
pub mod limits;
mod parallel;
pub mod partition;
mod shape;
mod subnetwork;
#[cfg(test)]
pub mod tests;
mod timing;

pub use builder::{GraphBuilder, Overrides};
pub use family::{dragonfly, express, fat_tree, grid, multistage};
pub use graph::{End, Graph, Link, LinkId, LinkTypeId};
pub use shape::{Concentration, Shape};
pub use subnetwork::{Placement, Subnetwork};

/// One switch with a terminal on each of its ports.
pub fn single(ports: u32) -> Graph {
    let mut builder = GraphBuilder::named(vec!["switch".into()]);
    for _ in 0..ports {
        builder.terminal(0, 0);
    }
    builder.finish()
}

/// A count that may be far past every limit.
fn product(factors: impl IntoIterator<Item = u32>) -> u64 {
    factors.into_iter().fold(1, |count, factor| count.saturating_mul(factor.into()))
}

/// A number's digits, the lowest first, where each has its own base.
pub fn digits(number: u32, bases: &[u32]) -> impl Iterator<Item = u32> {
    bases.iter().scan(number, |rest, &base| {
        let digit = *rest % base;
        *rest /= base;
        Some(digit)
    })
}

/// For each dimension of a box, how far apart its neighbours' numbers are.
pub fn strides(dims: &[u32]) -> impl Iterator<Item = u32> {
    dims.iter().scan(1, |stride, &size| Some(std::mem::replace(stride, *stride * size)))
}

/// The point one step up or down a dimension that has this stride and size, and closes into a ring.
pub fn step_round(point: u32, stride: u32, size: u32, is_up: bool) -> u32 {
    let here = point / stride % size;
    let there = (here + if is_up { 1 } else { size - 1 }) % size;
    point - here * stride + there * stride
}
