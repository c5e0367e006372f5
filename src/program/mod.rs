//! Parallel programs: processes that compute, send, receive and wait.
//!
//! One [`Engine`] runs them all, so a slower network delays whatever follows a message. A kernel is a
//! [`Program`] of its own, and every trace of a program is read into an [`ExecutionGraph`].

mod collective;
mod engine;
mod graph;
mod running;
pub mod schedule;
mod stuck;
#[cfg(test)]
mod tests;

pub use collective::{Collective, Method, Operation};
pub use engine::{Account, Engine, Messaging};
pub use graph::{Action, ExecutionGraph, GroupId, NodeId};
pub use running::{Platform, Running, Timing};

use crate::base::{Cycle, TerminalId};

/// A party to messages. Each stands at a terminal.
pub type Rank = u32;
pub type ProcessId = u32;
pub type ProcessorId = u32;
pub type Word = u64;
pub type Steps = Box<dyn Iterator<Item = Step>>;

#[derive(Debug, Clone, Copy)]
pub enum Step {
    Work(Cycle),
    Send(Block),
    Receive(Block),
    /// A read is a request and a reply. Neither it nor a write needs a process at the other end.
    Read(Access),
    Write(Access),
    /// Waits until the process's own transfers have arrived. A send counts as a write.
    Complete {
        reads: bool,
        writes: bool,
    },
}

/// Words that one rank sends to another.
#[derive(Debug, Clone, Copy, Default)]
pub struct Block {
    /// The rank at the other end. A sender may give `Message::EVERYONE`, and a receiver `ANY_PEER`.
    pub peer: Rank,
    /// Tells it from the other blocks between the same two. A receiver may give `ANY_LABEL`.
    pub label: u64,
    /// Keeps each collective's blocks from all others', even from a receiver that takes any.
    pub context: u64,
    /// Where it starts in the process's own memory.
    pub address: u64,
    pub words: u64,
    /// Whether the receiver combines it with what it has, rather than storing it.
    pub combines: bool,
    /// Whether reducers add it to all other processes'. Only the receiver's own then arrives, as
    /// the sum.
    pub is_reduced: bool,
}

impl Block {
    pub const ANY_PEER: Rank = Rank::MAX;
    pub const ANY_LABEL: u64 = u64::MAX;
}

/// A read or write of another rank's memory.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    /// A rank or, for a write, a `Message::group`.
    pub peer: Rank,
    pub bytes: u64,
    /// The copy of the network that carries it.
    pub copy: u8,
}

/// Where a process runs.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub rank: Rank,
    pub processor: ProcessorId,
    /// Whether the interface runs it, while the processor does other work.
    pub is_offloaded: bool,
}

/// An end of a process's life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    End,
}

/// By default each rank is one process, which starts at once on its terminal's only processor.
pub trait Program {
    fn processes(&self, ranks: u32) -> u32 {
        ranks
    }

    /// `homes` has the terminal of each rank.
    fn placement(&self, process: ProcessId, homes: &[TerminalId]) -> Placement {
        Placement { rank: process, processor: homes[process as usize], is_offloaded: false }
    }

    fn steps(&self, process: ProcessId) -> Steps;

    fn starts_at_once(&self, _process: ProcessId) -> bool {
        true
    }

    /// A process has started or ended. Gives those that waited for nothing else.
    fn passed(&mut self, _process: ProcessId, _moment: Moment) -> Vec<ProcessId> {
        Vec::new()
    }

    /// A word of a block that the process sends, if messages carry words.
    fn load(&self, _process: ProcessId, _block: Block, _offset: u32) -> Word {
        0
    }

    /// A word of a block that the process has received.
    fn store(&mut self, _process: ProcessId, _block: Block, _offset: u32, _word: Word) {}
}
