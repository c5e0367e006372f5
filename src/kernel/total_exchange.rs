//! Every terminal that sends has a different block for every other that receives.

use std::rc::Rc;

use super::mimd::Checkable;
use super::{Word, datum};
use crate::base::Cycle;
use crate::program::schedule::{Member, Schedule};
use crate::program::{Block, ProcessId, Program, Step, Steps};

pub struct TotalExchange {
    schedule: Schedule,
    terminals: u32,
    roles: Rc<[[bool; 2]]>,
    words: u32,
    /// By receiver, sender and offset.
    received: Vec<Word>,
}

fn word_for(sender: u32, receiver: u32, offset: u32) -> Word {
    datum(u64::from(sender) << 32 | u64::from(receiver), offset.into())
}

fn talk(roles: &[[bool; 2]], sender: u32, receiver: u32) -> bool {
    sender != receiver && roles[sender as usize][0] && roles[receiver as usize][1]
}

impl TotalExchange {
    pub fn new(schedule: Schedule, roles: Rc<[[bool; 2]]>, words: u32) -> Self {
        let terminals = roles.len() as u32;
        let received = vec![0; (terminals as usize).pow(2) * words as usize];
        Self { schedule, terminals, roles, words, received }
    }

    fn place(&self, sender: u32, receiver: u32, offset: u32) -> usize {
        ((receiver * self.terminals + sender) * self.words + offset) as usize
    }
}

impl Program for TotalExchange {
    fn steps(&self, process: ProcessId) -> Steps {
        let steps = (self.schedule)(Member::new(process, self.terminals, 0, self.words.into()));
        let roles = self.roles.clone();
        Box::new(steps.filter(move |step| match step {
            Step::Send(block) => talk(&roles, process, block.peer),
            Step::Receive(block) => talk(&roles, block.peer, process),
            _ => true,
        }))
    }

    fn load(&self, process: ProcessId, block: Block, offset: u32) -> Word {
        word_for(process, block.peer, offset)
    }

    fn store(&mut self, process: ProcessId, block: Block, offset: u32, word: Word) {
        let place = self.place(block.peer, process, offset);
        self.received[place] = word;
    }
}

impl Checkable for TotalExchange {
    fn is_right(&self, _ends: &[Cycle]) -> bool {
        let all = || 0..self.terminals;
        let pairs = all().flat_map(|to| all().map(move |from| (from, to)));
        pairs.filter(|&(from, to)| talk(&self.roles, from, to)).all(|(from, to)| {
            (0..self.words)
                .all(|it| self.received[self.place(from, to, it)] == word_for(from, to, it))
        })
    }
}
