//! Matches the messages that arrive with the receives that wait, each in its order of coming.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::program::{Block, ProcessId, Rank};
use crate::traffic::message::Message;

/// What a message says of itself, or what a receive asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

    pub fn sent(sender: Rank, block: Block) -> Self {
        Self { receiver: block.peer, context: block.context, sender, label: block.label }
    }

    /// Every receive that would take this message.
    fn takers(self, has_wildcards: bool) -> impl Iterator<Item = Self> {
        let labels = move |sender| {
            [self.label, Block::ANY_LABEL].map(|label| Self { sender, label, ..self })
        };
        let all = [self.sender, Block::ANY_PEER].into_iter().flat_map(labels);
        all.take(if has_wildcards { 4 } else { 1 })
    }
}

/// Items by the receive that they suit, and then by their turns.
type Queues<T> = BTreeMap<(Envelope, u64), T>;

fn first<T: Copy>(queues: &Queues<T>, asked: Envelope) -> Option<(u64, T)> {
    queues.range((asked, 0)..=(asked, u64::MAX)).next().map(|(key, item)| (key.1, *item))
}

#[derive(Default)]
pub struct Mailboxes {
    /// Each stands under all its takers, with its own envelope.
    unexpected: Queues<(Envelope, Message)>,
    posted: Queues<ProcessId>,
    turns: u64,
    /// Whether any receive has taken any sender or label.
    has_wildcards: bool,
}

impl Mailboxes {
    /// Gives a message that has come, or else notes that the process waits for one.
    pub fn receive(&mut self, asked: Envelope, process: ProcessId) -> Option<Message> {
        if !self.has_wildcards
            && (asked.sender == Block::ANY_PEER || asked.label == Block::ANY_LABEL)
        {
            self.has_wildcards = true;
            let kept = std::mem::take(&mut self.unexpected);
            kept.into_iter().for_each(|((_, turn), (own, message))| self.keep(own, turn, message));
        }
        let Some((turn, (own, message))) = first(&self.unexpected, asked) else {
            self.turns += 1;
            self.posted.insert((asked, self.turns), process);
            return None;
        };
        own.takers(self.has_wildcards).for_each(|it| _ = self.unexpected.remove(&(it, turn)));
        Some(message)
    }

    /// Gives the process that waited for a message, or else keeps the message.
    pub fn deliver(&mut self, envelope: Envelope, message: Message) -> Option<ProcessId> {
        let waiting = |asked| Some((first(&self.posted, asked)?.0, asked));
        let Some((turn, asked)) = envelope.takers(self.has_wildcards).filter_map(waiting).min()
        else {
            self.turns += 1;
            self.keep(envelope, self.turns, message);
            return None;
        };
        self.posted.remove(&(asked, turn))
    }

    fn keep(&mut self, own: Envelope, turn: u64, message: Message) {
        self.unexpected
            .extend(own.takers(self.has_wildcards).map(|it| ((it, turn), (own, message))));
    }
}

/// Keeps messages with the same envelope from overtaking each other, as MPI does.
#[derive(Default)]
pub struct SendOrder(HashMap<Envelope, InFlight>);

#[derive(Default)]
struct InFlight {
    /// The number of the first of the `messages`.
    first: u32,
    /// Those that have arrived.
    messages: VecDeque<Option<Message>>,
}

impl SendOrder {
    /// Gives the message's number.
    pub fn send(&mut self, envelope: Envelope) -> u32 {
        let InFlight { first, messages } = self.0.entry(envelope).or_default();
        messages.push_back(None);
        first.wrapping_add(messages.len() as u32 - 1)
    }

    /// Gives the messages that no longer wait for an earlier one.
    pub fn arrive(&mut self, envelope: Envelope, number: u32, message: Message) -> Vec<Message> {
        let InFlight { first, messages } = self.0.get_mut(&envelope).expect("it was sent");
        messages[number.wrapping_sub(*first) as usize] = Some(message);
        let count = messages.iter().take_while(|it| it.is_some()).count();
        *first = first.wrapping_add(count as u32);
        let released = messages.drain(..count).flatten().collect();
        if messages.is_empty() {
            self.0.remove(&envelope);
        }
        released
    }
}
