//! The names of a switch's queues, and what one can wait for.

use std::fmt;

use smallvec::SmallVec;

use crate::base::{Port, Vc};

/// One queue of a switch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Queue {
    /// One VC of an input.
    Input(Port, Vc),
    /// What one input holds for one output.
    Pair(Port, Port),
    /// One VC of an output buffer.
    Output(Port, Vc),
}

/// Its instance's path.
impl fmt::Display for Queue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Input(input, channel) => write!(out, "in{input}.vc{channel}"),
            Self::Pair(input, output) => write!(out, "from{input}.to{output}"),
            Self::Output(output, channel) => write!(out, "out{output}.vc{channel}"),
        }
    }
}

/// A queue that another waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// One in the same switch, which is full or whose packet holds what is wanted.
    Here(Queue),
    /// The one at the far end of an output, of which the sender has claimed some slots.
    Beyond {
        /// The output.
        output: Port,
        /// Its virtual channel.
        channel: Vc,
        /// The credits that are spent.
        claimed: u32,
    },
}

/// Once any one of these has moved, their waiter may.
pub type Obstacles = SmallVec<[Obstacle; 4]>;
