//! Where one processor's time goes.

use crate::base::Cycle;

#[derive(Debug, Clone, Default)]
pub struct Account {
    pub work: Cycle,
    pub overhead: Cycle,
    /// The cycles in which it had nothing to do, and one of its processes waited for the network.
    pub waiting: Cycle,
    /// When its last process ended.
    pub end: Cycle,
    waiters: u32,
    /// The cycles before this one have been counted.
    counted: Cycle,
}

impl Account {
    fn count_until(&mut self, now: Cycle) {
        if self.waiters > 0 {
            self.waiting += now.saturating_sub(self.counted);
        }
        self.counted = self.counted.max(now);
    }

    pub fn spend(&mut self, work: Cycle, overhead: Cycle, now: Cycle) {
        self.count_until(now);
        self.work += work;
        self.overhead += overhead;
        self.counted += work + overhead;
    }

    pub fn begin_wait(&mut self, now: Cycle) {
        self.count_until(now);
        self.waiters += 1;
    }

    pub fn end_wait(&mut self, now: Cycle) {
        self.count_until(now);
        self.waiters -= 1;
    }
}
