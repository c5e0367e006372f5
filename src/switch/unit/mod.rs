//! The usual units of a router, each of which serves all of its ports.

mod allocation;
mod input;
mod output;
mod traversal;

pub use allocation::AllocationUnit;
pub use input::InputUnits;
pub use output::{OutputPorts, OutputUnits};
pub use traversal::SwitchTraversal;
