//! Sets of faults side by side, one in each bit of a word, so that one search judges them all.

use super::sets::Set;
use crate::topology::{End, Graph};

/// A mask of a batch's sets.
pub type Cases = u64;

/// What it costs to draw a link and take it down, against one step of a search.
const STEPS_PER_FAULT: usize = 8;

pub struct Batch {
    pub all: Cases,
    /// By link, the cases in which it works.
    pub working: Vec<Cases>,
    /// By terminal, those in which it must reach and be reached. One that sends and receives at the
    /// same switch fails with that.
    pub needed: Vec<Cases>,
    /// What it cost to make.
    pub steps: usize,
}

impl Batch {
    pub const MOST: usize = Cases::BITS as usize;

    pub fn new(graph: &Graph, sets: &[Set]) -> Self {
        let all = Cases::MAX >> (Self::MOST - sets.len());
        let mut working = vec![all; graph.links().len()];
        let mut steps = working.len() + STEPS_PER_FAULT * sets.len();
        for (case, set) in sets.iter().enumerate() {
            for link in set.links(graph) {
                working[link] &= !(1 << case);
                steps += STEPS_PER_FAULT;
            }
        }
        let needed = |terminal| match graph.has_one_switch(terminal) {
            true => working[graph.leaving(End::Terminal(terminal))],
            false => all,
        };
        Self { all, needed: (0..graph.terminals()).map(needed).collect(), working, steps }
    }

    /// A network that has lost all its terminals has tolerated nothing.
    pub fn with_terminals(&self) -> Cases {
        self.needed.iter().fold(0, |any, needed| any | needed)
    }
}
