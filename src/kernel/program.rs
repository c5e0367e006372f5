//! What a parallel program is: processes that each take steps, and pass blocks of words.

use super::Word;
use super::outcome::Outcome;
use crate::base::{Cycle, TerminalId};

pub type ProcessId = u32;
pub type Steps = Box<dyn Iterator<Item = Step>>;

#[derive(Debug, Clone, Copy)]
pub enum Step {
    Send(Block),
    Receive(Block),
    Work(Cycle),
}

/// Words that one process sends to another. An empty block is neither sent nor awaited.
#[derive(Debug, Clone, Copy, Default)]
pub struct Block {
    /// The process at the other end or, for a sender, `Message::EVERYONE`.
    pub peer: ProcessId,
    /// Tells it from the other blocks between the same two.
    pub label: u64,
    /// Where it starts in the process's own memory.
    pub address: u32,
    pub words: u32,
    /// Whether the receiver combines it with what it has, rather than storing it.
    pub combines: bool,
    /// Whether reducers add it to all other processes'. Only the receiver's own then arrives, as
    /// the sum.
    pub is_reduced: bool,
}

pub trait Program {
    /// The rank of each process's terminal.
    fn homes(&self, terminals: u32) -> Vec<TerminalId> {
        (0..terminals).collect()
    }

    fn steps(&self, process: ProcessId) -> Steps;

    /// A word of a block that the process sends.
    fn load(&self, process: ProcessId, block: Block, offset: u32) -> Word;

    /// A word of a block that the process has received.
    fn store(&mut self, process: ProcessId, block: Block, offset: u32, word: Word);

    /// Compares with the sequential result, given the cycle in which each process ended.
    fn is_right(&self, ends: &[Cycle]) -> bool;

    /// Adds its own figures.
    fn describe(&self, _outcome: &mut Outcome) {}
}
