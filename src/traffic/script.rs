//! Messages that a program lists.

use super::message::Message;
use super::workload::Workload;
use crate::base::Cycle;
use crate::base::error::Result;

pub struct Script {
    /// Each with the cycle of its creation, in that order.
    messages: Vec<(Cycle, Message)>,
    sent: usize,
}

impl Script {
    pub fn new(mut messages: Vec<(Cycle, Message)>) -> Self {
        messages.sort_by_key(|it| it.0);
        Self { messages, sent: 0 }
    }

    pub fn last_cycle(&self) -> Cycle {
        self.messages.last().map_or(0, |it| it.0)
    }
}

impl Workload for Script {
    fn next_due(&self) -> Option<Cycle> {
        self.messages.get(self.sent).map(|it| it.0)
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        let due = self.messages.get(self.sent).filter(|it| it.0 <= now);
        self.sent += usize::from(due.is_some());
        Ok(due.map(|it| it.1))
    }

    fn delivered(&mut self, _: Message, _: Cycle) {}

    fn lost(&mut self, _: Message, _: Cycle) {}

    fn progress(&self, under_way: u64) -> (u64, u64) {
        (self.sent as u64 - under_way, self.messages.len() as u64)
    }
}
