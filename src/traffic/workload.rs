//! Traffic that has an end, and whose messages may wait for each other.

use super::message::Message;
use crate::base::Cycle;
use crate::base::error::Result;

/// It is finished when nothing is due and none of its messages is under way.
pub trait Workload {
    /// Nothing happens before this cycle unless a message ends first. `None` if nothing can.
    fn next_due(&self) -> Option<Cycle>;

    /// The next message created by `now`.
    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>>;

    /// A message's last flit arrived in cycle `now`. It has the value that came, and as its
    /// destination the terminal that got it.
    fn delivered(&mut self, message: Message, now: Cycle);

    /// A switch dropped a message for good.
    fn lost(&mut self, message: Message, now: Cycle);

    /// The steps done and those in all, while so many messages are `under_way`.
    fn progress(&self, under_way: u64) -> (u64, u64);
}
