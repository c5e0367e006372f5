//! The memory at each terminal, and the check of what operations fetch from it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::base::flit::PacketId;
use crate::base::packet::{Header, Verb};
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

#[derive(Debug)]
pub struct Memories {
    /// Those that have been added to, by terminal and address.
    words: HashMap<(TerminalId, u16), Word>,
    /// By terminal, each with the cycle from which it may leave.
    pub replies: Vec<VecDeque<(Cycle, PacketId)>>,
    has_erred: bool,
}

/// A word, and the sequence of fetch-adds that explains it.
///
/// Run one after another, each would fetch the sum that the one before it left. So what they fetched
/// must form one chain from the word's first value to its last.
#[derive(Debug)]
struct Word {
    value: u64,
    chain_end: u64,
    /// What was fetched and added by those that finished before an earlier one.
    ahead: BTreeMap<u64, u64>,
}

/// Differs from word to word, so that a reply from the wrong one shows.
fn first_value((terminal, address): (TerminalId, u16)) -> u64 {
    (u64::from(terminal) << u16::BITS | u64::from(address)) << 20
}

impl Memories {
    pub fn new(terminals: u32) -> Self {
        let replies = vec![VecDeque::new(); terminals as usize];
        Self { words: HashMap::new(), replies, has_erred: false }
    }

    /// Whether a terminal's next reply may leave.
    pub fn has_reply(&self, terminal: TerminalId, now: Cycle) -> bool {
        self.replies[terminal as usize].front().is_some_and(|&(ready, _)| ready <= now)
    }

    pub fn take_reply(&mut self, terminal: TerminalId, now: Cycle) -> Option<PacketId> {
        self.has_reply(terminal, now)
            .then(|| self.replies[terminal as usize].pop_front())?
            .map(|it| it.1)
    }

    fn value(&self, key: (TerminalId, u16)) -> u64 {
        self.words.get(&key).map_or(first_value(key), |word| word.value)
    }

    fn word(&mut self, key: (TerminalId, u16)) -> &mut Word {
        let value = first_value(key);
        self.words.entry(key).or_insert(Word { value, chain_end: value, ahead: BTreeMap::new() })
    }

    /// Carries a request out, and turns it into its reply.
    pub fn serve(&mut self, header: &mut Header) {
        let key = (header.destination, header.address);
        let fetched = self.value(key);
        if header.value > 0 {
            self.word(key).value += header.value;
        }
        *header = header.reply(fetched);
    }

    /// The replies that could have left before `now`.
    pub fn ready(&self, now: Cycle) -> u64 {
        self.replies.iter().map(|queue| queue.partition_point(|it| it.0 < now) as u64).sum()
    }

    /// An operation has come back with what it fetched.
    pub fn check(&mut self, operation: &Message, reply: &Header) {
        let (key, fetched) = ((operation.destination, operation.address), reply.value);
        self.has_erred |= (reply.verb, reply.destination) != (Verb::Reply, operation.source)
            || !(first_value(key)..=self.value(key)).contains(&fetched);
        if let Some(added @ 1..) = operation.value {
            let Word { chain_end, ahead, .. } = self.word(key);
            let is_repeated = ahead.insert(fetched, added).is_some();
            while let Some(added) = ahead.remove(chain_end) {
                *chain_end += added;
            }
            self.has_erred |= is_repeated;
        }
    }

    /// Whether all operations, of which none may be under way, could have run one after another.
    pub fn are_sequential(&self) -> bool {
        let is_whole = |word: &Word| word.ahead.is_empty() && word.chain_end == word.value;
        !self.has_erred && self.words.values().all(is_whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds 3 and 5 to one word, and reports these offsets from its first value as fetched.
    fn verdict(fetched: [u64; 2]) -> bool {
        let mut memories = Memories::new(2);
        let request =
            |value| Header { destination: 1, value, verb: Verb::Request, ..Header::default() };
        [3, 5].into_iter().for_each(|added| memories.serve(&mut request(added)));
        for (added, offset) in [3, 5].into_iter().zip(fetched) {
            let operation = Message { value: Some(added), ..Message::new(0, 1, 8) };
            memories.check(&operation, &request(added).reply(first_value((1, 0)) + offset));
        }
        memories.are_sequential()
    }

    #[test]
    fn either_order_passes_and_nothing_else() {
        assert!(verdict([0, 3]) && verdict([5, 0]));
        assert!(!verdict([0, 0]) && !verdict([0, 5]) && !verdict([3, 0]) && !verdict([0, 9]));
    }
}
