//! A checked netlist: everything that a simulation needs, and nothing that changes in one.

use std::path::PathBuf;
use std::sync::Arc;

use super::cost::CostPlan;
use crate::base::{Cycle, SwitchId};
use crate::package::Packaging;
use crate::routing::Routing;
use crate::switch::design::SwitchDesign;
use crate::topology::Graph;
use crate::traffic::synthetic::Traffic;

/// A network of switches with its traffic, checked and ready to simulate.
#[derive(Debug, Clone)]
pub struct Design {
    pub(crate) graph: Graph,
    /// The designs that are placed somewhere.
    pub(crate) switch_designs: Vec<SwitchDesign>,
    /// For each switch, its place in `switch_designs`.
    pub(crate) placements: Vec<u16>,
    pub(crate) routing: Arc<dyn Routing>,
    pub(crate) link: LinkDesign,
    pub(crate) packaging: Packaging,
    pub(crate) interface: InterfaceDesign,
    pub(crate) traffic: Option<Traffic>,
    pub(crate) run: RunPlan,
    pub(crate) cost: CostPlan,
    /// The files that it was read from, which no output may replace.
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct LinkDesign {
    /// Bits of payload in a flit.
    pub width: u32,
    pub cycles: u16,
    /// How much longer a credit takes than a flit.
    pub credit_cycles: u16,
}

#[derive(Debug, Clone, Copy)]
pub struct InterfaceDesign {
    pub link_cycles: u16,
    pub setup_cycles: Cycle,
}

#[derive(Debug, Clone, Copy)]
pub struct RunPlan {
    pub warmup: Cycle,
    /// The length of the measured window.
    pub cycles: Cycle,
    pub seed: u64,
}

impl Design {
    /// How many terminals the network has.
    pub fn terminals(&self) -> u32 {
        self.graph.terminals()
    }

    pub(crate) fn switch_design(&self, switch: SwitchId) -> &SwitchDesign {
        &self.switch_designs[usize::from(self.placements[switch as usize])]
    }
}
