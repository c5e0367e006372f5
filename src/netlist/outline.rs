//! A network's wiring, which can be studied even where no routing can be built for it.

use std::path::PathBuf;
use std::sync::Arc;

use super::limits::Purpose;
use super::traffic::permutation_named;
use super::{Design, Netlist};
use crate::base::SwitchId;
use crate::base::error::Result;
use crate::routing::settings::Connection;
use crate::switch::architecture::BusDesign;
use crate::topology::Graph;
use crate::traffic::permutation::Terminals;

#[derive(Debug, Clone)]
pub struct Outline {
    /// One copy, with one port for each terminal.
    pub graph: Graph,
    /// As `interface.ports` gives them.
    pub ports: u32,
    pub buses: Vec<(SwitchId, BusDesign)>,
    terminal_dims: Vec<u32>,
    pub seed: u64,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
}

impl Outline {
    /// The connections of a traffic pattern in which each terminal has one destination.
    pub fn permutation(&self, name: &str) -> Result<Vec<Connection>> {
        let terminals = Terminals { dims: &self.terminal_dims, seed: self.seed };
        let destinations = permutation_named(name, terminals).map_err(|refusal| refusal.error)?;
        Ok((0..).zip(destinations).collect())
    }
}

impl Netlist {
    /// Checks all that [`check`](Self::check) does, but for a network that will not be simulated.
    pub(crate) fn check_for_analysis(&self) -> Result<Design> {
        self.check_for(Purpose::Analysis)
    }

    /// Likewise, and builds no routing unless the netlist names one.
    pub(crate) fn outline(&self) -> Result<Outline> {
        let mut design = self.check_for(Purpose::Outline)?;
        let design = design.original.take().map_or(design, Arc::unwrap_or_clone);
        let buses = design.buses().collect();
        let Design { graph, terminal_dims, interface, run, files, .. } = design;
        Ok(Outline { graph, ports: interface.ports, buses, terminal_dims, seed: run.seed, files })
    }
}

impl Design {
    /// The switches that are buses.
    pub(crate) fn buses(&self) -> impl Iterator<Item = (SwitchId, BusDesign)> {
        (0..self.graph.switches())
            .filter_map(|switch| Some((switch, self.switch_design(switch).needs.buses?)))
    }
}
