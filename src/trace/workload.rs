//! A replay as the simulation drives it.

use super::Replay;
use crate::base::Cycle;
use crate::base::error::Result;
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

impl Workload for Replay {
    #[inline]
    fn next_due(&self) -> Option<Cycle> {
        self.next_due()
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        self.pop_due(now)
    }

    fn delivered(&mut self, message: Message, now: Cycle) {
        self.delivered(message.tag, now);
    }

    /// What waits for it is not held up for good.
    fn lost(&mut self, message: Message, now: Cycle) {
        self.delivered(message.tag, now);
    }

    fn progress(&self, under_way: u64) -> (u64, u64) {
        let (given, total) = self.progress();
        (given - under_way, total)
    }
}
