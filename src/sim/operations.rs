//! The check that ends a run of reads and fetch-adds.

use super::results::Operations;
use super::simulation::Simulation;
use crate::base::Cycle;

impl Simulation {
    /// Lets the operations under way finish, unmeasured, and holds all of them to a sequential run.
    pub(super) fn verify(&mut self, operations: &mut Operations) {
        if self.terminals.memories.is_none() {
            return;
        }
        operations.combined = Some(self.network.wait_buffers.iter().map(|it| it.combined).sum());
        self.empty_out(Cycle::MAX);
        let is_over = self.terminals.message_records.are_all_over();
        operations.verified =
            self.terminals.memories.as_ref().map(|it| is_over && it.are_sequential());
    }
}
