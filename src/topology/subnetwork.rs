//! A generated network that is placed inside a larger one.

use std::sync::Arc;

use super::Graph;
use crate::base::{SwitchId, TerminalId};

/// Its switches and its terminals keep their order in the whole network, but not their ports.
#[derive(Debug, Clone, PartialEq)]
pub struct Subnetwork {
    /// The network as it is alone.
    pub graph: Arc<Graph>,
    pub first_switch: SwitchId,
    pub first_terminal: TerminalId,
}

impl Graph {
    pub fn subnetworks(&self) -> &[Subnetwork] {
        &self.subnetworks
    }

    pub fn with_subnetworks(self, subnetworks: Vec<Subnetwork>) -> Self {
        Self { subnetworks, ..self }
    }
}
