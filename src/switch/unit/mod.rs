//! The usual units of a router, each of which serves all of its ports.

mod allocation;
mod input;
mod lookahead;
mod output;
mod traversal;

pub use allocation::AllocationUnit;
pub use input::InputUnits;
pub(crate) use lookahead::NextRoute;
pub use output::{OutputPorts, OutputUnits};
pub use traversal::SwitchTraversal;
