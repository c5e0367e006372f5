//! Which switch is wired to which: generators that each make a [`Graph`].

mod builder;
mod graph;
pub mod grid;
pub mod partition;

pub use builder::{GraphBuilder, Own};
pub use graph::{End, Graph, Link, LinkId};

/// One switch with a terminal on each of its ports.
pub fn single(ports: u32) -> Graph {
    let mut builder = GraphBuilder::named(vec!["switch".into()]);
    for _ in 0..ports {
        builder.terminal(0, 0);
    }
    builder.finish()
}
