//! A kernel whose processes each run at their own pace.

use super::Kernel;
use super::outcome::Outcome;
use crate::base::{Cycle, TerminalId};
use crate::program::{Account, Engine, Program};

/// A program whose words cross the network, and can be checked.
pub trait Checkable: Program {
    /// The terminal of each process, given those of the kernel.
    fn homes(&self, terminals: &[TerminalId]) -> Vec<TerminalId> {
        terminals.into()
    }

    /// Compares with the sequential result, given the cycle in which each process ended.
    fn is_right(&self, ends: &[Cycle]) -> bool;

    /// Adds its own figures.
    fn describe(&self, _outcome: &mut Outcome) {}
}

impl Kernel for Engine<dyn Checkable> {
    fn outcome(&self, name: &'static str, cycles: Cycle) -> Outcome {
        let ends: Option<Vec<Cycle>> = self.ends.iter().copied().collect();
        let most = |of: fn(&Account) -> Cycle| self.accounts.iter().map(of).max().unwrap_or(0);
        let mut outcome = Outcome {
            name,
            verified: ends.is_some_and(|ends| self.program.is_right(&ends)),
            cycles,
            work_cycles: most(|it| it.work),
            overhead_cycles: most(|it| it.overhead),
            words: self.words_arrived,
            ..Outcome::default()
        };
        self.program.describe(&mut outcome);
        outcome
    }
}
