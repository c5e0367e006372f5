//! What can be said of a network without simulating it.
//!
//! Work is bounded by counting steps, never by a clock, so equal inputs give equal answers. A figure
//! that is not exact says so.

pub mod estimate;
pub mod faults;
pub mod graph;
pub mod ideal;
mod inspection;
pub mod passes;
mod routes;

pub use inspection::Inspection;

use crate::base::random::{Purpose, Stream};

/// The steps that a search may still take.
#[derive(Debug)]
struct Budget(u64);

impl Budget {
    fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps as u64);
    }

    fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// The example mesh, with a `--set` for each word.
#[cfg(test)]
fn mesh(assignments: &str) -> crate::netlist::Netlist {
    let mut netlist = crate::netlist::Netlist::load("hw/mesh8x8.toml").unwrap();
    assignments.split_whitespace().for_each(|it| netlist.set(it).unwrap());
    netlist
}

fn sampler(seed: u64) -> Stream {
    Stream::new(seed, Purpose::Sampling, 0)
}

/// Moves `count` items, drawn at random, to the front.
fn draw_to_front<T>(items: &mut [T], count: usize, stream: &mut Stream) {
    for place in 0..count {
        items.swap(place, place + stream.below((items.len() - place) as u32) as usize);
    }
}

/// Rounds a lower bound up to a whole number, unless only rounding errors put it above one.
fn at_least(bound: f64) -> u64 {
    (bound * (1.0 - 1e-9)).ceil() as u64
}
