//! A generated network that is placed inside a larger one.

use std::ops::Range;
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

/// A network of any kind that a node places, as a drawing shows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub name: String,
    /// Counted from the first switch of the network that places it.
    pub switches: Range<SwitchId>,
    /// The network as it is alone, if it is generated.
    pub generated: Option<Arc<Graph>>,
    pub placements: Vec<Placement>,
}

impl Graph {
    /// Those of its own nodes, in the order of their switches.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    pub fn with_placements(self, placements: Vec<Placement>) -> Self {
        Self { placements, ..self }
    }

    pub fn subnetworks(&self) -> &[Subnetwork] {
        &self.subnetworks
    }

    pub fn with_subnetworks(self, subnetworks: Vec<Subnetwork>) -> Self {
        Self { subnetworks, ..self }
    }
}
