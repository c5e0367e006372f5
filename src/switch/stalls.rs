//! Why flits wait.

use std::hint::select_unpredictable;
use std::ops::AddAssign;

use serde::Serialize;

/// Why the flit at the front of a queue did not move in a cycle in which it was ready to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    NoCredit,
    NoChannel,
    LostArbitration,
}

/// Cycles, summed over a switch's queues.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Stalls {
    pub no_credit: u64,
    pub no_channel: u64,
    pub lost_arbitration: u64,
    /// Those of the above in which another packet stood behind the stalled one.
    pub head_of_line: u64,
}

impl Stalls {
    #[inline(always)]
    pub fn count(&mut self, cause: Cause, blocks_another: bool) {
        let [no_credit, no_channel] = [Cause::NoCredit, Cause::NoChannel].map(|it| cause == it);
        let other =
            select_unpredictable(no_channel, &mut self.no_channel, &mut self.lost_arbitration);
        *select_unpredictable(no_credit, &mut self.no_credit, other) += 1;
        self.head_of_line += u64::from(blocks_another);
    }

    pub fn cycles(&self) -> u64 {
        self.no_credit + self.no_channel + self.lost_arbitration
    }
}

impl AddAssign for Stalls {
    #[inline(always)]
    fn add_assign(&mut self, more: Self) {
        self.no_credit += more.no_credit;
        self.no_channel += more.no_channel;
        self.lost_arbitration += more.lost_arbitration;
        self.head_of_line += more.head_of_line;
    }
}
