//! The queue of messages at each terminal.

use std::collections::VecDeque;

use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;
use crate::traffic::synthetic::{Generator, NEVER};

/// Messages that were offered from outside, and those that a generator draws, oldest first.
#[derive(Debug)]
pub struct Sources {
    /// By terminal, as far as any has been offered a message.
    offered: Vec<VecDeque<Message>>,
    pub generator: Option<Generator>,
}

impl Sources {
    pub fn new(generator: Option<Generator>) -> Self {
        Self { offered: Vec::new(), generator }
    }

    /// Says whether the terminal had no other offered message.
    pub fn offer(&mut self, message: Message) -> bool {
        let source = message.source as usize;
        if self.offered.len() <= source {
            self.offered.resize_with(source + 1, VecDeque::new);
        }
        self.offered[source].push_back(message);
        self.offered[source].len() == 1
    }

    #[inline]
    fn next_offered(&self, terminal: TerminalId) -> Cycle {
        let front = self.offered.get(terminal as usize).and_then(VecDeque::front);
        front.map_or(NEVER, |message| message.created)
    }

    /// When the terminal's next message was, or will be, created.
    #[inline]
    pub fn next_created(&self, terminal: TerminalId) -> Cycle {
        let drawn = self.generator.as_ref().map_or(NEVER, |it| it.next_created(terminal));
        drawn.min(self.next_offered(terminal))
    }

    /// Takes the terminal's next message, if it was created before `cycle`.
    #[inline]
    pub fn take(&mut self, terminal: TerminalId, cycle: Cycle) -> Option<Message> {
        let offered = self.next_offered(terminal);
        match &mut self.generator {
            Some(generator) if generator.next_created(terminal) < offered.min(cycle) => {
                Some(generator.take(terminal))
            }
            _ if offered < cycle => self.offered[terminal as usize].pop_front(),
            _ => None,
        }
    }

    /// When each of a terminal's queued messages was created, and its bits, up to `cycle`.
    pub fn queued(&self, terminal: TerminalId, cycle: Cycle) -> impl Iterator<Item = (Cycle, u64)> {
        let offered = self.offered.get(terminal as usize).into_iter().flatten();
        let drawn = self.generator.iter().flat_map(move |generator| {
            generator.upcoming(terminal).map(|created| (created, generator.message_bits()))
        });
        let in_time = move |&(created, _): &(Cycle, u64)| created < cycle;
        let offered = offered.map(|message| (message.created, message.bits));
        offered.take_while(in_time).chain(drawn.take_while(in_time))
    }
}
