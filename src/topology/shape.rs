//! The family and sizes that made a graph.

use std::sync::Arc;

use super::family::{self, Topology};
use super::{Graph, GraphBuilder, digits, product, strides};
use crate::base::SwitchId;

/// A topology has a variant of its own only if a routing reads its sizes.
#[derive(Debug, Clone)]
pub enum Shape {
    /// A mesh or torus. A ring is a torus of one dimension, and a hypercube a mesh of twos.
    Grid(family::grid::Grid),
    ExpressMesh(family::express::ExpressMesh),
    GeneralizedHypercube(family::generalized_hypercube::GeneralizedHypercube),
    OneWayTorus(family::OneWayTorus),
    PrunedTorus(family::PrunedTorus),
    BinaryTree(family::BinaryTree),
    Dragonfly(family::dragonfly::Dragonfly),
    Multistage(family::multistage::Multistage),
    FatTree(family::fat_tree::FatTree),
    Other(Arc<dyn Topology>),
    /// Known only by its links.
    Irregular,
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self.topology(), other.topology()) {
            (Some(own), Some(other)) => own.dyn_eq(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

/// The terminals on each switch of a direct network.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Concentration {
    /// This many, numbered switch by switch.
    Each(u32),
    /// A box of this size, so that all the terminals are numbered as one larger grid.
    Block(Vec<u32>),
}

/// Switches that have the same ports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alike {
    pub switches: u32,
    pub inputs: u32,
    pub outputs: u32,
}

impl Alike {
    pub(super) fn square(switches: u32, ports: u32) -> Self {
        Self { switches, inputs: ports, outputs: ports }
    }

    pub(super) fn with_more(self, ports: u32) -> Self {
        Self { inputs: self.inputs + ports, outputs: self.outputs + ports, ..self }
    }
}

impl Concentration {
    pub const ONE: Self = Self::Each(1);

    pub fn on_each_switch(&self) -> u64 {
        match self {
            Self::Each(terminals) => u64::from(*terminals),
            Self::Block(block) => product(block.iter().copied()),
        }
    }
}

impl Shape {
    pub(super) fn of(topology: impl Topology + 'static) -> Self {
        Self::Other(Arc::new(topology))
    }

    /// An irregular network has none.
    pub fn topology(&self) -> Option<&dyn Topology> {
        Some(match self {
            Self::Grid(it) => it,
            Self::ExpressMesh(it) => it,
            Self::GeneralizedHypercube(it) => it,
            Self::OneWayTorus(it) => it,
            Self::PrunedTorus(it) => it,
            Self::BinaryTree(it) => it,
            Self::Dragonfly(it) => it,
            Self::Multistage(it) => it,
            Self::FatTree(it) => it,
            Self::Other(it) => &**it,
            Self::Irregular => return None,
        })
    }

    pub fn generator(&self) -> &dyn Topology {
        self.topology().expect("no generator makes an irregular network")
    }

    pub fn lattice(&self) -> Option<family::grid::Grid> {
        self.topology()?.lattice()
    }

    /// The switches and the terminals. Nothing else may be asked until these are within the limits.
    pub fn counts(&self, concentration: &Concentration) -> [u64; 2] {
        let (switches, own) = (self.generator().switch_count(), self.generator().own_terminals());
        [switches, own.map_or(switches.saturating_mul(concentration.on_each_switch()), u64::from)]
    }

    /// The ports that the switches will have.
    pub fn census(&self, concentration: &Concentration) -> impl Iterator<Item = Alike> {
        let each = self.generator().own_terminals().map_or(concentration.on_each_switch(), |_| 0);
        let present = self.generator().census().into_iter().filter(|alike| alike.switches > 0);
        present.map(move |alike| alike.with_more(each as u32))
    }

    /// The box in which traffic patterns see the terminals.
    pub fn terminal_dims(&self, concentration: &Concentration) -> Vec<u32> {
        match (self.lattice(), concentration) {
            (Some(grid), Concentration::Each(1)) => grid.dims,
            (Some(grid), Concentration::Block(block)) => {
                grid.dims.iter().zip(block).map(|(size, side)| size * side).collect()
            }
            _ => vec![self.counts(concentration)[1] as u32],
        }
    }

    /// Terminals are on the first ports of their switches.
    pub fn graph(&self, concentration: &Concentration) -> Graph {
        let [switches, terminals] = self.counts(concentration).map(|count| count as u32);
        let mut builder = GraphBuilder::shaped(self.clone(), switches);
        if self.generator().own_terminals().is_none() {
            let home = self.homes(concentration);
            (0..terminals).map(home).for_each(|switch| builder.terminal(switch, switch));
        }
        self.generator().wire(&mut builder);
        builder.finish()
    }

    /// Each terminal's switch in a direct network.
    fn homes(&self, concentration: &Concentration) -> impl Fn(u32) -> SwitchId {
        let (terminal_dims, lattice) = (self.terminal_dims(concentration), self.lattice());
        move |terminal| match (concentration, &lattice) {
            (Concentration::Block(block), Some(grid)) => {
                let axes = digits(terminal, &terminal_dims).zip(block).zip(strides(&grid.dims));
                axes.map(|((coordinate, side), stride)| coordinate / side * stride).sum()
            }
            _ => terminal / concentration.on_each_switch() as u32,
        }
    }
}
