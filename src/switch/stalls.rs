//! Why flits wait.

use std::ops::AddAssign;

use serde::Serialize;

use super::ports::Side;
use crate::base::Port;

/// Why the flit at the front of a queue did not move in a cycle in which it was ready to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// There is no room beyond its output.
    NoCredit,
    /// Other packets hold all the output VCs that it may take.
    NoChannel,
    /// Another flit won.
    LostArbitration,
}

/// One cycle of one flit at a port.
#[derive(Debug, Clone, Copy)]
pub struct Stall {
    pub port: Port,
    pub is_output: bool,
    pub cause: Cause,
    pub blocks_another: bool,
}

impl Stall {
    #[inline]
    pub fn side(self) -> Side {
        if self.is_output { Side::Output(self.port.into()) } else { Side::Input(self.port.into()) }
    }
}

/// Cycles, summed over a switch's queues.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Stalls {
    /// For want of a credit.
    pub no_credit: u64,
    /// For want of an output VC.
    pub no_channel: u64,
    /// Because another flit won.
    pub lost_arbitration: u64,
    /// Those of the above in which another packet stood behind the stalled one.
    pub head_of_line: u64,
}

impl Stalls {
    /// Counts one cycle of one flit, which may have another packet behind it.
    #[inline]
    pub fn count(&mut self, cause: Cause, blocks_another: bool) {
        self.no_credit += u64::from(cause == Cause::NoCredit);
        self.no_channel += u64::from(cause == Cause::NoChannel);
        self.lost_arbitration += u64::from(cause == Cause::LostArbitration);
        self.head_of_line += u64::from(blocks_another);
    }

    pub(crate) fn cycles(&self) -> u64 {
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
