//! The family and sizes that made a graph.

use super::dragonfly::Dragonfly;
use super::express::ExpressMesh;
use super::family::Family;
use super::fat_tree::FatTree;
use super::generalized_hypercube::GeneralizedHypercube;
use super::grid::Grid;
use super::multistage::Multistage;
use super::{Graph, GraphBuilder, digits, product, strides};
use crate::base::SwitchId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    /// A mesh or torus. A ring is a torus of one dimension, and a hypercube a mesh of twos.
    Grid(Grid),
    ExpressMesh(ExpressMesh),
    GeneralizedHypercube(GeneralizedHypercube),
    Dragonfly(Dragonfly),
    /// Another direct network.
    Family(Family),
    Multistage(Multistage),
    FatTree(FatTree),
    /// Known only by its links.
    Irregular,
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
    /// The box at whose points the switches stand, numbered with the first dimension fastest.
    pub fn lattice(&self) -> Option<Grid> {
        let (dims, torus) = match self {
            Self::Grid(grid) => return Some(grid.clone()),
            Self::ExpressMesh(mesh) => return Some(mesh.grid()),
            Self::GeneralizedHypercube(cube) => (cube.dims.clone(), false),
            Self::Family(Family::PrunedTorus { dims }) => (dims.to_vec(), true),
            Self::Family(Family::ManhattanStreet { dims }) => (dims.clone(), true),
            _ => return None,
        };
        Some(Grid { dims, torus })
    }

    /// The switches and the terminals. Nothing else may be asked until these are within the limits.
    pub fn counts(&self, concentration: &Concentration) -> [u64; 2] {
        let switches = match self {
            Self::Grid(Grid { dims, .. })
            | Self::GeneralizedHypercube(GeneralizedHypercube { dims }) => {
                product(dims.iter().copied())
            }
            Self::ExpressMesh(mesh) => product(mesh.dims),
            Self::Dragonfly(dragonfly) => product([dragonfly.groups, dragonfly.group_size]),
            Self::Family(family) => family.switches(),
            Self::Multistage(network) => return [network.switches(), network.ports.into()],
            Self::FatTree(tree) => return [tree.switches(), tree.ports().into()],
            Self::Irregular => unreachable!("no generator makes an irregular network"),
        };
        [switches, switches.saturating_mul(concentration.on_each_switch())]
    }

    /// The ports that the switches will have.
    pub fn census(&self, concentration: &Concentration) -> Vec<Alike> {
        let degrees = match self {
            Self::Grid(grid) => grid.degrees(),
            Self::ExpressMesh(mesh) => mesh.degrees(),
            Self::GeneralizedHypercube(cube) => cube.degrees(),
            Self::Dragonfly(dragonfly) => dragonfly.degrees(),
            Self::Family(family) => family.degrees(),
            Self::Multistage(network) => return network.census(),
            Self::FatTree(tree) => return tree.census(),
            Self::Irregular => unreachable!("no generator makes an irregular network"),
        };
        let terminals = concentration.on_each_switch() as u32;
        let present = degrees.into_iter().filter(|&(_, switches)| switches > 0);
        present.map(|(links, switches)| Alike::square(switches, terminals + links)).collect()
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
        if !matches!(self, Self::Multistage(_) | Self::FatTree(_)) {
            let home = self.homes(concentration);
            (0..terminals).map(home).for_each(|switch| builder.terminal(switch, switch));
        }
        match self {
            Self::Grid(grid) => grid.wire(&mut builder),
            Self::ExpressMesh(mesh) => mesh.wire(&mut builder),
            Self::GeneralizedHypercube(cube) => cube.wire(&mut builder),
            Self::Dragonfly(dragonfly) => dragonfly.wire(&mut builder),
            Self::Family(family) => family.wire(&mut builder),
            Self::Multistage(network) => network.wire(&mut builder),
            Self::FatTree(tree) => tree.wire(&mut builder),
            Self::Irregular => unreachable!("no generator makes an irregular network"),
        }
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

    /// The numbers that tell a switch from the others, and make its name.
    pub(super) fn address(&self, switch: SwitchId) -> Vec<u32> {
        match self {
            Self::Dragonfly(dragonfly) => dragonfly.place(switch).into(),
            Self::Multistage(network) => network.place(switch).into(),
            Self::FatTree(tree) => tree.place(switch).into(),
            _ => self.lattice().map_or(vec![switch], |grid| grid.coordinates(switch).collect()),
        }
    }
}
