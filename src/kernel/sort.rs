//! Every terminal gives a sorting network a key in the same cycle, and terminal i gets back the
//! i-th smallest. A new wave of keys follows in each cycle.

use super::outcome::Outcome;
use super::{Kernel, Word, datum};
use crate::base::error::Result;
use crate::base::mask::low_bits;
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

pub struct Sort {
    waves: u64,
    word_bytes: u64,
    seed: u64,
    sent: u64,
    arrived: u64,
    /// By terminal, in the order of arrival.
    received: Vec<Vec<Word>>,
}

impl Sort {
    pub fn new(terminals: u32, waves: u32, word_bytes: u64, seed: u64) -> Self {
        let received = vec![Vec::new(); terminals as usize];
        Self { waves: waves.into(), word_bytes, seed, sent: 0, arrived: 0, received }
    }

    fn terminals(&self) -> u64 {
        self.received.len() as u64
    }

    /// Keys are numbered wave by wave.
    fn key(&self, number: u64) -> Word {
        datum(self.seed, number) & low_bits(8 * self.word_bytes.min(8) as u8)
    }

    fn is_sorted(&self, wave: u64) -> bool {
        let numbers = wave * self.terminals()..(wave + 1) * self.terminals();
        let mut keys: Vec<_> = numbers.map(|number| self.key(number)).collect();
        keys.sort_unstable();
        self.received.iter().zip(&keys).all(|(got, key)| got.get(wave as usize) == Some(key))
    }
}

impl Workload for Sort {
    fn next_due(&self) -> Option<Cycle> {
        Some(self.sent / self.terminals()).filter(|&wave| wave < self.waves)
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        if self.next_due().is_none_or(|due| due > now) {
            return Ok(None);
        }
        let (terminal, key) = ((self.sent % self.terminals()) as TerminalId, self.key(self.sent));
        self.sent += 1;
        Ok(Some(Message { value: Some(key), ..Message::new(terminal, terminal, self.word_bytes) }))
    }

    fn delivered(&mut self, message: Message, _now: Cycle) {
        self.received[message.destination as usize].extend(message.value);
        self.arrived += 1;
    }

    fn lost(&mut self, _message: Message, _now: Cycle) {}

    fn progress(&self, _under_way: u64) -> (u64, u64) {
        (self.arrived, self.waves * self.terminals())
    }
}

impl Kernel for Sort {
    fn outcome(&self, name: &'static str, cycles: Cycle) -> Outcome {
        let verified = (0..self.waves).all(|wave| self.is_sorted(wave));
        Outcome { name, verified, cycles, words: self.arrived, ..Outcome::default() }
    }
}
