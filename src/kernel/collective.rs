//! Broadcast, all-reduce and barrier: operations after which every terminal holds the same vector.

use super::mimd::Checkable;
use super::outcome::Outcome;
use super::{Word, datum};
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId};
use crate::program::schedule::{Member, Schedule};
use crate::program::{Block, ProcessId, Program, Step, Steps};

#[derive(Debug, Clone, Copy)]
pub enum Operation {
    Broadcast {
        root: TerminalId,
        words: u32,
    },
    /// Sums, which wrap round.
    AllReduce {
        root: TerminalId,
        words: u32,
    },
    /// Each terminal arrives after up to `skew_cycles` of work, and learns who came last or,
    /// from reducers that add towards a `root`, how many came.
    Barrier {
        root: Option<TerminalId>,
        skew_cycles: u32,
    },
}

pub struct Collective {
    schedule: Schedule,
    operation: Operation,
    /// By terminal.
    arrivals: Vec<Cycle>,
    /// Each terminal's in turn.
    vectors: Vec<Word>,
    expected: Vec<Word>,
}

impl Operation {
    pub fn words(self) -> u32 {
        match self {
            Self::Broadcast { words, .. } | Self::AllReduce { words, .. } => words,
            Self::Barrier { .. } => 1,
        }
    }

    fn root(self) -> TerminalId {
        match self {
            Self::Broadcast { root, .. } | Self::AllReduce { root, .. } => root,
            Self::Barrier { root, .. } => root.unwrap_or(0),
        }
    }

    fn arrival(self, terminal: TerminalId, seed: u64) -> Cycle {
        let Self::Barrier { skew_cycles, .. } = self else { return 0 };
        Stream::new(seed, Purpose::Skew, terminal).below(skew_cycles + 1).into()
    }

    fn first_word(self, terminal: TerminalId, arrival: Cycle, offset: u32) -> Word {
        match self {
            Self::Broadcast { root, .. } if terminal != root => 0,
            Self::Barrier { root: Some(_), .. } => 1,
            Self::Barrier { .. } => arrival << TerminalId::BITS | Word::from(terminal),
            _ => datum(terminal.into(), offset.into()),
        }
    }

    fn combine(self, a: Word, b: Word) -> Word {
        if let Self::Barrier { root: None, .. } = self { a.max(b) } else { a.wrapping_add(b) }
    }
}

impl Collective {
    pub fn new(schedule: Schedule, operation: Operation, terminals: u32, seed: u64) -> Self {
        let arrivals: Vec<_> = (0..terminals).map(|it| operation.arrival(it, seed)).collect();
        let words = operation.words();
        let (mut vectors, mut expected) = (Vec::new(), vec![0; words as usize]);
        for (terminal, &arrival) in (0..).zip(&arrivals) {
            for (offset, total) in (0..).zip(&mut expected) {
                let word = operation.first_word(terminal, arrival, offset);
                vectors.push(word);
                *total = operation.combine(*total, word);
            }
        }
        Self { schedule, operation, arrivals, vectors, expected }
    }

    fn place(&self, process: ProcessId, block: Block, offset: u32) -> usize {
        process as usize * self.expected.len() + block.address as usize + offset as usize
    }

    fn last_arrival(&self) -> Cycle {
        self.arrivals.iter().copied().max().unwrap_or(0)
    }
}

impl Program for Collective {
    fn steps(&self, process: ProcessId) -> Steps {
        let (terminals, operation) = (self.arrivals.len() as u32, self.operation);
        let member = Member::new(process, terminals, operation.root(), operation.words().into());
        let arrival = Step::Work(self.arrivals[process as usize]);
        Box::new(std::iter::once(arrival).chain((self.schedule)(member)))
    }

    fn load(&self, process: ProcessId, block: Block, offset: u32) -> Word {
        self.vectors[self.place(process, block, offset)]
    }

    fn store(&mut self, process: ProcessId, block: Block, offset: u32, word: Word) {
        let place = self.place(process, block, offset);
        let own = &mut self.vectors[place];
        *own = if block.combines { self.operation.combine(*own, word) } else { word };
    }
}

impl Checkable for Collective {
    fn is_right(&self, ends: &[Cycle]) -> bool {
        let last_arrival = self.last_arrival();
        self.vectors.chunks(self.expected.len()).all(|vector| vector == self.expected)
            && ends.iter().all(|&end| end >= last_arrival)
    }

    fn describe(&self, outcome: &mut Outcome) {
        if matches!(self.operation, Operation::Barrier { .. }) && outcome.verified {
            outcome.barrier_cycles = Some(outcome.cycles - self.last_arrival());
        }
    }
}
