//! Every value of `network.topology`, and the keys that it takes.

use super::hierarchy::Library;
use super::{NetworkSpec, custom, edge_list, regular, shapes, wiring};
use crate::config::error::Checked;
use crate::topology::Shape;
use crate::topology::multistage::Wiring;

type Keys = &'static [&'static str];
type Shaper = fn(&NetworkSpec) -> Checked<Shape>;
/// The last argument is the key of the network's own table.
type Lister = for<'a> fn(&NetworkSpec, &Library<'a>, &[&str]) -> Checked<wiring::Wiring<'a>>;

#[derive(Clone, Copy)]
pub enum Maker {
    Generator(Shaper),
    Lister(Lister),
}

#[derive(Clone, Copy)]
pub struct Topology {
    pub maker: Maker,
    /// Its size keys. The first is blamed for a network that is too large.
    pub keys: Keys,
    pub options: Keys,
}

const DIRECT: Keys = &["concentration"];
const LATTICE: Keys = &["concentration", "step_cycles"];
const MESH: Keys = &["concentration", "step_cycles", "express"];
const DRAGONFLY: Keys = &["groups", "concentration", "local_cycles", "global_cycles"];

const fn generated(shaper: Shaper, keys: Keys, options: Keys) -> Topology {
    Topology { maker: Maker::Generator(shaper), keys, options }
}

const fn listed(lister: Lister, keys: Keys, options: Keys) -> Topology {
    Topology { maker: Maker::Lister(lister), keys, options }
}

const fn staged(shaper: Shaper) -> Topology {
    generated(shaper, &["ports"], &["radix"])
}

pub const TOPOLOGIES: &[(&str, Topology)] = &[
    ("single", listed(|spec, library, _| regular::single(spec, library), &["ports"], &[])),
    ("mesh", generated(shapes::mesh, &["dims"], MESH)),
    ("torus", generated(shapes::torus, &["dims"], LATTICE)),
    ("ring", generated(shapes::ring, &["nodes"], DIRECT)),
    ("hypercube", generated(shapes::hypercube, &["order"], LATTICE)),
    ("generalized-hypercube", generated(shapes::generalized_hypercube, &["dims"], LATTICE)),
    ("flattened-butterfly", generated(shapes::generalized_hypercube, &["dims"], LATTICE)),
    ("dragonfly", generated(shapes::dragonfly, &["group_size", "global_links"], DRAGONFLY)),
    ("chordal-ring", generated(shapes::chordal_ring, &["nodes", "chords"], DIRECT)),
    ("pruned-torus", generated(shapes::pruned_torus, &["dims"], LATTICE)),
    ("manhattan-street", generated(shapes::manhattan_street, &["dims"], LATTICE)),
    ("cube-connected-cycles", generated(shapes::cube_connected_cycles, &["order"], DIRECT)),
    ("twisted-cube", generated(shapes::twisted_cube, &["order"], DIRECT)),
    ("star-graph", generated(shapes::star_graph, &["order"], DIRECT)),
    ("macro-star", generated(shapes::macro_star, &["blocks", "block_size"], DIRECT)),
    ("binary-tree", generated(shapes::binary_tree, &["levels"], DIRECT)),
    ("pyramid", generated(shapes::pyramid, &["levels"], DIRECT)),
    ("mesh-of-trees", generated(shapes::mesh_of_trees, &["side"], DIRECT)),
    ("omega", staged(|spec| shapes::multistage(spec, Wiring::Omega))),
    ("butterfly", staged(|spec| shapes::multistage(spec, Wiring::Butterfly))),
    ("multistage-cube", staged(|spec| shapes::multistage(spec, Wiring::Cube))),
    ("extra-stage-cube", staged(|spec| shapes::multistage(spec, Wiring::ExtraStageCube))),
    ("benes", staged(|spec| shapes::multistage(spec, Wiring::Benes))),
    ("clos", generated(shapes::clos, &["ports"], &["radix", "middle"])),
    ("fat-tree", staged(shapes::fat_tree)),
    ("custom", listed(|spec, library, _| custom::wiring(spec, library), &["nodes", "links"], &[])),
    ("edge-list", listed(edge_list::wiring, &["file"], &["concentration", "one_way"])),
];
