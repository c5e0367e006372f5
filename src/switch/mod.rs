//! Switches, each made only of components.
//!
//! A switch meets the rest of the network only through its [`Io`](io::Io), and everything that it
//! sends takes at least a cycle to arrive. So switches can tick in any order.

pub mod design;
mod input_buffered;
pub mod io;
mod output_channels;
pub mod site;

pub use input_buffered::{InputBuffered as Switch, Wires};

use crate::base::{Channel, Port};

/// A queue that another waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// An input's queue in the same switch, whose packet holds what is wanted.
    Here(Port, Channel),
    /// The queue at the far end of an output, which has no room.
    Beyond(Port, Channel),
}
