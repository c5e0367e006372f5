//! Matches the messages that arrive with the receives that wait, each in its order of coming.

use std::collections::{BTreeMap, VecDeque};

use crate::program::{Block, ProcessId, Rank};
use crate::traffic::message::Message;

/// What a message says of itself, or what a receive asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Envelope {
    pub receiver: Rank,
    pub context: u64,
    pub sender: Rank,
    pub label: u64,
}

impl Envelope {
    pub fn asked(receiver: Rank, block: Block) -> Self {
        Self { receiver, context: block.context, sender: block.peer, label: block.label }
    }

    /// Every receive that would take this message.
    fn takers(self) -> impl Iterator<Item = Self> {
        let labels = move |sender| {
            [self.label, Block::ANY_LABEL].map(|label| Self { sender, label, ..self })
        };
        [self.sender, Block::ANY_PEER].into_iter().flat_map(labels)
    }
}

/// Each item has its turn beside it. No queue is empty.
type Queues<T> = BTreeMap<Envelope, VecDeque<(u64, T)>>;

#[derive(Default)]
pub struct Mailboxes {
    unexpected: Queues<Message>,
    posted: Queues<ProcessId>,
    turns: u64,
}

impl Mailboxes {
    /// Gives a message that has come, or else notes that the process waits for one.
    pub fn receive(&mut self, asked: Envelope, process: ProcessId) -> Option<Message> {
        let lowest = match (asked.sender, asked.label) {
            (Block::ANY_PEER, _) => Envelope { sender: 0, label: 0, ..asked },
            (_, Block::ANY_LABEL) => Envelope { label: 0, ..asked },
            _ => asked,
        };
        let come = self.unexpected.range(lowest..=asked);
        let fitting = come.filter(|(it, _)| [it.label, Block::ANY_LABEL].contains(&asked.label));
        let message = oldest(fitting).map(|it| pop(&mut self.unexpected, it));
        if message.is_none() {
            self.turns += 1;
            self.posted.entry(asked).or_default().push_back((self.turns, process));
        }
        message
    }

    /// Gives the process that waited for a message, or else keeps the message.
    pub fn deliver(&mut self, envelope: Envelope, message: Message) -> Option<ProcessId> {
        let waiting = envelope.takers().filter_map(|it| self.posted.get_key_value(&it));
        let process = oldest(waiting).map(|it| pop(&mut self.posted, it));
        if process.is_none() {
            self.turns += 1;
            self.unexpected.entry(envelope).or_default().push_back((self.turns, message));
        }
        process
    }
}

fn oldest<'a, T: 'a>(
    queues: impl Iterator<Item = (&'a Envelope, &'a VecDeque<(u64, T)>)>,
) -> Option<Envelope> {
    queues.min_by_key(|(_, queue)| queue[0].0).map(|(envelope, _)| *envelope)
}

fn pop<T>(queues: &mut Queues<T>, envelope: Envelope) -> T {
    let queue = queues.get_mut(&envelope).expect("it was found there");
    let (_, item) = queue.pop_front().expect("no queue is empty");
    if queue.is_empty() {
        queues.remove(&envelope);
    }
    item
}
