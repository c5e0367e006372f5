//! Every value of `network.topology`. A new topology is one file and one line in [`KINDS`].

mod binary_tree;
mod chordal_ring;
mod cube_connected_cycles;
pub mod dragonfly;
pub mod express;
pub mod fat_tree;
pub mod generalized_hypercube;
pub mod grid;
mod manhattan_street;
mod mesh_of_trees;
pub mod multistage;
mod one_way_torus;
mod pruned_torus;
mod pyramid;
mod star_graph;
mod twisted_cube;

use std::any::Any;
use std::fmt::Debug;

pub use binary_tree::BinaryTree;
use grid::Grid;
pub use one_way_torus::OneWayTorus;
pub use pruned_torus::PrunedTorus;

use super::keys::{NetworkSpec, demand};
use super::shape::Alike;
use super::timing::{self, Timing};
use super::{GraphBuilder, Overrides, Shape, digits, product, strides};
use crate::base::SwitchId;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::required;

pub const KINDS: &[Kind] = &[
    Kind { name: "single", sizes: &["ports"], options: &[], source: Source::OneSwitch },
    grid::MESH,
    grid::TORUS,
    grid::RING,
    grid::HYPERCUBE,
    generalized_hypercube::KIND,
    Kind { name: "flattened-butterfly", ..generalized_hypercube::KIND },
    dragonfly::KIND,
    chordal_ring::KIND,
    pruned_torus::KIND,
    manhattan_street::KIND,
    cube_connected_cycles::KIND,
    twisted_cube::KIND,
    star_graph::KIND,
    star_graph::MACRO_STAR,
    binary_tree::KIND,
    pyramid::KIND,
    mesh_of_trees::KIND,
    multistage::OMEGA,
    multistage::BUTTERFLY,
    multistage::CUBE,
    multistage::EXTRA_STAGE_CUBE,
    multistage::BENES,
    multistage::CLOS,
    fat_tree::KIND,
    fat_tree::LEAF_SPINE,
    Kind { name: "custom", sizes: &["nodes", "links"], options: &[], source: Source::Nodes },
    Kind { name: "edge-list", sizes: &["file"], options: EDGE_LIST, source: Source::File },
];

/// The options that several kinds take.
const DIRECT: Keys = &["concentration"];
const LATTICE: Keys = &["concentration", "step_cycles"];
const INDIRECT: Keys = &["radix"];
const EDGE_LIST: Keys = &["concentration", "one_way", "terminals_on"];

type Keys = &'static [&'static str];
type Read = fn(&NetworkSpec) -> Checked<Shape>;

/// One topology, as a netlist names it.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// The first is blamed for a network that is too large.
    pub sizes: Keys,
    pub options: Keys,
    pub source: Source,
}

/// What the links follow from.
#[derive(Clone, Copy)]
pub enum Source {
    Sizes(Read),
    OneSwitch,
    Nodes,
    File,
}

impl Kind {
    const fn new(name: &'static str, sizes: Keys, options: Keys, read: Read) -> Self {
        Self { name, sizes, options, source: Source::Sizes(read) }
    }
}

/// Equality behind a trait object.
pub trait DynEq: Any {
    fn dyn_eq(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> DynEq for T {
    fn dyn_eq(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A network that follows from its sizes.
pub trait Topology: Debug + DynEq + Send + Sync {
    /// Nothing else may be asked until this is within the limit.
    fn switch_count(&self) -> u64;

    /// The ports that the switches will have, less those of a direct network's terminals.
    fn census(&self) -> Vec<Alike>;

    fn wire(&self, builder: &mut GraphBuilder);

    /// The terminals of an indirect network, which [`wire`](Self::wire) attaches.
    fn own_terminals(&self) -> Option<u32> {
        None
    }

    /// The routing if the netlist names none, which must be free of deadlock in so many VCs.
    fn default_routing(&self, _channels: u8) -> &'static str {
        "table"
    }

    /// The box at whose points the switches stand, numbered with the first dimension fastest.
    fn lattice(&self) -> Option<Grid> {
        None
    }

    /// The numbers that tell a switch from the others, and make its name.
    fn address(&self, switch: SwitchId) -> Vec<u32> {
        self.lattice().map_or(vec![switch], |grid| grid.coordinates(switch).collect())
    }

    fn timing(&self, keys: &NetworkSpec) -> Checked<Option<Timing>> {
        timing::by_steps(keys, self.lattice(), |_| 1)
    }

    fn symmetry(&self) -> Symmetry {
        Symmetry::Unknown
    }

    /// Whether it is drawn in levels below switch 0, though it is no tree.
    fn has_apex(&self) -> bool {
        false
    }
}

/// Each implies those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symmetry {
    Unknown,
    /// The network looks the same from every switch.
    Nodes,
    /// And from every link, and links fall into dimensions that the symmetries keep.
    Dimensions,
}

impl Symmetry {
    /// Of a product of rings or of cliques.
    fn of_product(dims: &[u32]) -> Self {
        let is_cube = dims.iter().all(|size| *size == 1 || Some(size) == dims.iter().max());
        if is_cube { Self::Dimensions } else { Self::Nodes }
    }
}

/// The census of a network whose switches all have one degree.
fn regular(network: &dyn Topology, degree: u32) -> Vec<Alike> {
    vec![Alike::square(network.switch_count() as u32, degree)]
}
