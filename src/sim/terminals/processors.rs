//! The processor of a terminal that pays an overhead for each message.

use crate::base::Cycle;
use crate::netlist::Overhead;

/// It works on one message at a time.
#[derive(Debug, Clone)]
pub struct Processor {
    overhead: Overhead,
    busy_until: Cycle,
    /// When the message that it has taken up may enter.
    sends_at: Option<Cycle>,
}

impl Processor {
    pub fn new(overhead: Overhead) -> Self {
        Self { overhead, busy_until: 0, sends_at: None }
    }

    pub fn is_free(&self, now: Cycle) -> bool {
        self.busy_until <= now
    }

    pub fn receive(&mut self, now: Cycle) {
        self.busy_until = now + self.overhead.receive_cycles;
    }

    /// Asked while a message waits. Gives it the next turn, and says whether it is paid for.
    pub fn prepare(&mut self, now: Cycle) -> bool {
        if self.sends_at.is_none() {
            self.busy_until = self.busy_until.max(now) + self.overhead.send_cycles;
            self.sends_at = Some(self.busy_until);
        }
        self.sends_at.is_some_and(|cycle| cycle <= now)
    }

    pub fn sent(&mut self) {
        self.sends_at = None;
    }
}
