//! Each terminal takes numbers from a counting network, one after another. Between them they must get
//! what a single counter would give: each number from 0 up, once.

use super::Word;
use super::mimd::Checkable;
use crate::base::Cycle;
use crate::base::random::{Purpose, Stream};
use crate::program::{Block, ProcessId, Program, Step, Steps};

pub struct Count {
    rounds: u32,
    /// The most work before each request.
    skew_cycles: u32,
    seed: u64,
    /// By terminal.
    numbers: Vec<Vec<Word>>,
}

impl Count {
    pub fn new(terminals: u32, rounds: u32, skew_cycles: u32, seed: u64) -> Self {
        Self { rounds, skew_cycles, seed, numbers: vec![Vec::new(); terminals as usize] }
    }
}

impl Program for Count {
    fn steps(&self, me: ProcessId) -> Steps {
        let (mut stream, skew) = (Stream::new(self.seed, Purpose::Skew, me), self.skew_cycles);
        let token = Block { peer: me, words: 1, ..Block::default() };
        Box::new((0..self.rounds).flat_map(move |_| {
            [Step::Work(stream.below(skew + 1).into()), Step::Send(token), Step::Receive(token)]
        }))
    }

    /// No counter gives this.
    fn load(&self, _me: ProcessId, _block: Block, _offset: u32) -> Word {
        Word::MAX
    }

    fn store(&mut self, me: ProcessId, _block: Block, _offset: u32, number: Word) {
        self.numbers[me as usize].push(number);
    }
}

impl Checkable for Count {
    fn is_right(&self, _ends: &[Cycle]) -> bool {
        let mut all = self.numbers.concat();
        all.sort_unstable();
        self.numbers.iter().all(|own| own.is_sorted())
            && all.into_iter().eq(0..self.numbers.len() as Word * Word::from(self.rounds))
    }
}
