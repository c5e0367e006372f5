//! How the engine's steps become messages, and what their arrival does.

use std::cmp::Reverse;
use std::ops::Range;

use super::mailboxes::Envelope;
use super::{Activity, Engine, Event};
use crate::base::packet::Verb;
use crate::base::{Cycle, TerminalId};
use crate::program::{Access, Block, ProcessId, Program, Rank, Word};
use crate::traffic::message::{Message, Origin};

/// Apart from requests, so that a netlist can give replies channels and queues of their own.
const REPLY_CLASS: u8 = 1;

/// How blocks become messages, and what each message costs.
#[derive(Debug, Clone, Default)]
pub struct Messaging {
    pub word_bytes: u64,
    /// The most in one message; an empty block is then neither sent nor awaited. With `None`, any
    /// block is one message, which has its size and not its words.
    pub message_words: Option<u32>,
    pub send_cycles: Cycle,
    pub receive_cycles: Cycle,
    /// By terminal, from a read's request until its reply.
    pub reply_cycles: Vec<Cycle>,
    /// From when a process's transfers are complete until it goes on.
    pub notice_cycles: Cycle,
}

impl Messaging {
    pub(super) fn messages(&self, block: Block) -> u32 {
        self.message_words.map_or(1, |most| block.words.div_ceil(most.into()) as u32)
    }

    /// The words of a block that one of its messages carries.
    fn offsets(&self, block: Block, part: u32) -> Range<u64> {
        let Some(most) = self.message_words.map(u64::from) else { return 0..block.words };
        let first = u64::from(part) * most;
        first..block.words.min(first + most)
    }
}

/// What is known of a transfer under way. Its messages' tags name it.
pub struct Transfer {
    process: ProcessId,
    payload: Payload,
}

enum Payload {
    /// A message's first word is its `value`; the others wait here, and are given to no one unless
    /// it arrives. `unread` counts the messages that are still to be taken.
    Block {
        sender: Rank,
        block: Block,
        words: Vec<Word>,
        unread: u32,
    },
    Read {
        bytes: u64,
    },
    Write,
}

/// A message's transfer, and which of that transfer's messages it is.
fn untag(message: Message) -> (usize, u32) {
    ((message.tag >> 32) as usize, message.tag as u32)
}

fn tag(transfer: usize, part: u32) -> u64 {
    (transfer as u64) << 32 | u64::from(part)
}

impl<P: Program + ?Sized> Engine<P> {
    fn receivers(&self, sender: Rank, peer: Rank) -> impl Iterator<Item = Rank> + use<P> {
        let is_multicast = peer == Message::EVERYONE;
        let range = if is_multicast { 0..self.homes.len() as Rank } else { peer..peer + 1 };
        range.filter(move |&receiver| !is_multicast || receiver != sender)
    }

    /// A multicast's destination stands for itself.
    pub fn home(&self, rank: Rank) -> TerminalId {
        self.homes.get(rank as usize).copied().unwrap_or(rank)
    }

    pub(super) fn pack(&mut self, process: ProcessId, block: Block) -> usize {
        let sender = self.process(process).placement.rank;
        let carried = if self.messaging.message_words.is_some() { block.words as u32 } else { 0 };
        let words = (0..carried).map(|it| self.program.load(process, block, it)).collect();
        let unread =
            self.messaging.messages(block) * self.receivers(sender, block.peer).count() as u32;
        self.transfers
            .insert(Transfer { process, payload: Payload::Block { sender, block, words, unread } })
    }

    /// One message of a block, and whether it is the last.
    pub(super) fn cut(&mut self, transfer: usize, part: u32) -> (Message, bool) {
        let Transfer { process, payload: Payload::Block { sender, block, ref mut words, .. } } =
            self.transfers[transfer]
        else {
            unreachable!("only blocks are cut")
        };
        let offsets = self.messaging.offsets(block, part);
        let bytes = (offsets.end - offsets.start) * self.messaging.word_bytes;
        // A block that is one message needs no number for its part, and has one for its order.
        let is_whole = self.messaging.message_words.is_none();
        let part =
            if is_whole { self.send_order.send(Envelope::sent(sender, block)) } else { part };
        let message = Message {
            value: words.get_mut(offsets.start as usize).map(std::mem::take),
            verb: if block.is_reduced { Verb::Contribute } else { Verb::Deliver },
            tag: tag(transfer, part),
            ..Message::new(self.home(sender), self.home(block.peer), bytes)
        };
        self.process(process).writes += 1;
        (message, offsets.end == block.words)
    }

    /// A write, or a read's request.
    pub(super) fn issue(&mut self, process: ProcessId, access: Access, is_read: bool) -> Message {
        let Access { peer, bytes, copy } = access;
        let own = self.process(process);
        *(if is_read { &mut own.reads } else { &mut own.writes }) += 1;
        let rank = own.placement.rank;
        let (payload, bytes) =
            if is_read { (Payload::Read { bytes }, 0) } else { (Payload::Write, bytes) };
        Message {
            tag: tag(self.transfers.insert(Transfer { process, payload }), 0),
            origin: Origin::Access { copy, is_request: is_read },
            ..Message::new(self.home(rank), self.home(peer), bytes)
        }
    }

    /// Stores one message of a block.
    pub(super) fn unpack(&mut self, process: ProcessId, own: Block, message: Message) {
        let (transfer, part) = untag(message);
        let Payload::Block { block, words, unread, .. } = &mut self.transfers[transfer].payload
        else {
            unreachable!("only blocks are received")
        };
        if let Some(first) = message.value {
            let Range { start, end } = self.messaging.offsets(*block, part);
            let rest = &words[start as usize + 1..end as usize];
            for (offset, word) in (start as u32..).zip([first].iter().chain(rest)) {
                self.program.store(process, own, offset, *word);
            }
        }
        *unread -= 1;
        if *unread == 0 {
            self.transfers.remove(transfer);
        }
    }

    pub(super) fn arrived(&mut self, message: Message, now: Cycle) {
        match (&self.transfers[untag(message).0].payload, message.origin) {
            (&Payload::Read { bytes }, Origin::Access { copy, is_request: true }) => {
                self.answer(message, bytes, copy, now);
            }
            (&Payload::Block { sender, block, .. }, _)
                if !block.is_reduced || sender == block.peer =>
            {
                self.complete(message, now);
                if self.messaging.message_words.is_some() {
                    return self.hand_over(message, sender, block, now);
                }
                for message in
                    self.send_order.arrive(Envelope::sent(sender, block), untag(message).1, message)
                {
                    self.hand_over(message, sender, block, now);
                }
            }
            _ => self.forget(message, now),
        }
    }

    fn answer(&mut self, request: Message, bytes: u64, copy: u8, now: Cycle) {
        let reply = Message {
            tag: request.tag,
            class: REPLY_CLASS,
            origin: Origin::Access { copy, is_request: false },
            ..Message::new(request.destination, request.source, bytes)
        };
        let due = now + 1 + self.messaging.reply_cycles[request.destination as usize];
        self.agenda.push(Reverse((due, Event::Reply(self.replies.insert(reply)))));
    }

    fn hand_over(&mut self, message: Message, sender: Rank, block: Block, now: Cycle) {
        let offsets = self.messaging.offsets(block, untag(message).1);
        for receiver in self.receivers(sender, block.peer) {
            self.words_arrived = self.words_arrived.saturating_add(offsets.end - offsets.start);
            let envelope =
                Envelope { receiver, context: block.context, sender, label: block.label };
            if let Some(process) = self.mailboxes.deliver(envelope, message) {
                self.process(process).given = Some(message);
                self.agenda.push(Reverse((now + 1, Event::Wake(process))));
            }
        }
    }

    /// A message has arrived that no process takes.
    fn forget(&mut self, message: Message, now: Cycle) {
        self.complete(message, now);
        self.transfers.remove(untag(message).0);
    }

    /// The process that began a message has one fewer to wait for.
    fn complete(&mut self, message: Message, now: Cycle) {
        let Transfer { process, ref payload } = self.transfers[untag(message).0];
        let Some(own) = &mut self.processes[process as usize] else { return };
        let is_read = matches!(payload, Payload::Read { .. });
        *(if is_read { &mut own.reads } else { &mut own.writes }) -= 1;
        if let Activity::Completing { reads, writes } = own.activity
            && own.is_complete(reads, writes)
        {
            own.activity = Activity::BetweenSteps;
            let due = now + 1 + self.messaging.notice_cycles;
            self.agenda.push(Reverse((due, Event::Wake(process))));
        }
    }
}
