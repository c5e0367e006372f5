//! `[network]`: which switches there are, and how they are wired.
//!
//! A new topology is a function that makes a shape or a wiring, and a line in [`TOPOLOGIES`].

mod custom;
mod edge_list;
mod hierarchy;
mod plan;
mod regular;
mod shapes;
mod topologies;
mod wiring;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use super::limits::{self, MAX_DIMENSIONS, MAX_SWITCHES, MAX_TERMINALS, Purpose};
use super::routing::ROUTINGS;
use super::settings::LinkCycles;
use crate::config::error::{Checked, ConfigError};
use crate::config::schema::one_of;
use crate::config::values::{NumberOrList, Whole, kind_named};
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use hierarchy::Library;
pub use hierarchy::Subnetworks;
use plan::Plan;
use topologies::{Maker, TOPOLOGIES, Topology};

type Switches<const MIN: u64 = 1> = Whole<u32, MIN, MAX_SWITCHES>;
type Ports<const MIN: u64 = 1> = Whole<u32, MIN, { MAX_PORTS as u64 }>;
/// A size with which the switches at least double.
type Exponent = Whole<u32, 1, { MAX_DIMENSIONS as u64 }>;

/// Declares the keys that only some topologies take, and the way to list those that are given.
macro_rules! network_spec {
    ($($(#[$attribute:meta])* $key:ident: $kind:ty,)*) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct NetworkSpec {
            /// The family of the topology. `custom` lists its own nodes and links, and `edge-list`
            /// reads them from a file. Required.
            #[schemars(transform = one_of(TOPOLOGIES))]
            topology: Option<String>,
            /// The design of each switch that names none of its own. Default: the only design.
            switch: Option<String>,
            /// The routing algorithm. `dimension-order` is XY or e-cube routing, and `xy-yx` is
            /// O1TURN. Default: the topology's own, which is free of deadlock.
            #[schemars(transform = one_of(ROUTINGS))]
            pub routing: Option<String>,
            /// The separate physical networks, each with a link to and from every terminal.
            /// Default: 1.
            pub copies: Option<Whole<u32, 1, { super::copies::MAX_COPIES }>>,
            /// In a subnetwork: further names for its switches, which links from outside may use,
            /// as in `{ uplink = "s1_0" }`. Default: none.
            gateways: Option<BTreeMap<String, String>>,
            $($(#[$attribute])* $key: Option<$kind>,)*
        }

        impl NetworkSpec {
            fn topology_keys(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$key.as_ref().map(|_| stringify!($key))),*].into_iter().flatten()
            }
        }
    };
}

network_spec! {
    /// The terminals of `single` (up to 1,024) or of an indirect network: a power of `radix`, or in
    /// `clos` any multiple of it. No default.
    ports: Whole<u32, 2, MAX_TERMINALS>,
    /// The switches along each dimension of a grid, as in `[8, 8]`: for `mesh`, `torus`,
    /// `generalized-hypercube`, `flattened-butterfly`, `pruned-torus` and `manhattan-street`.
    /// No default.
    dims: Vec<Switches>,
    /// The number of switches in a `ring` or `chordal-ring`, or the list of a `custom` network's
    /// nodes. No default.
    nodes: NumberOrList<Switches, custom::NodeSpec>,
    /// The links of a `custom` network.
    links: Vec<custom::LinkSpec>,
    /// The file of an `edge-list`, relative to the netlist. Each line has two switches and,
    /// optionally, the link's cycles. No default.
    file: String,
    /// Whether each line of an `edge-list` is a one-way link. Default: false.
    one_way: bool,
    /// The dimensions of a `hypercube`, `cube-connected-cycles` or `twisted-cube` (odd), or the
    /// symbols of a `star-graph`. No default.
    order: Exponent,
    /// The levels of a `binary-tree` or `pyramid`. No default.
    levels: Exponent,
    /// The leaves along each side of a `mesh-of-trees`, a power of 2. No default.
    side: Switches<2>,
    /// The blocks of symbols in a `macro-star`. No default.
    blocks: Exponent,
    /// The symbols in each block of a `macro-star`. No default.
    block_size: Exponent,
    /// The length of a `chordal-ring`'s chords, or a list of lengths. No default.
    #[serde(alias = "chord")]
    chords: NumberOrList<Switches>,
    /// The inputs of each switch in a multistage network, its ports down in a `fat-tree`, or its
    /// terminals in the outer stages of `clos`. Default: 2.
    radix: Ports<2>,
    /// The middle-stage switches of a `clos` network. Default: `radix`.
    middle: Ports,
    /// The groups of a `dragonfly`. Default, and at most: `group_size` x `global_links` + 1.
    groups: Switches<2>,
    /// The switches in each group of a `dragonfly`. No default.
    group_size: Ports,
    /// The most links from one switch of a `dragonfly` to other groups. No default.
    global_links: Ports,
    /// The terminals on each switch of a direct network or an `edge-list`. In a grid, a list such
    /// as `[2, 2]` gives each switch a box of terminals, all numbered as one larger grid. Default:
    /// 1.
    concentration: NumberOrList<Ports>,
    /// Whether a `mesh` of two dimensions has express links along each edge, between switches half
    /// its length apart. Default: false.
    express: bool,
    /// In a grid: a link's latency for each step that it spans, or a list with one for each
    /// dimension. The link that closes a ring is one step. Default: every link takes `link.cycles`.
    step_cycles: NumberOrList<LinkCycles>,
    /// The latency of a link within a group of a `dragonfly`. Default: `link.cycles`.
    local_cycles: LinkCycles,
    /// The latency of a link between groups of a `dragonfly`. Default: `link.cycles`.
    global_cycles: LinkCycles,
}

impl NetworkSpec {
    /// `designs` are in the order of their names.
    pub fn check<'a>(
        &self,
        subnetworks: &'a Subnetworks,
        designs: &'a [SwitchDesign],
        document: &'a Document,
        purpose: Purpose,
    ) -> Checked<Plan<'a>> {
        let library = Library::new(subnetworks, self, designs, document)?;
        self.plan(&library, purpose).map_err(|refusal| refusal.under("network"))
    }

    fn plan<'a>(&self, library: &Library<'a>, purpose: Purpose) -> Checked<Plan<'a>> {
        if self.gateways.is_some() {
            return Err(ConfigError::new("gateways", "nothing lies outside the whole network")
                .remedy("move the key to a `[subnetwork.NAME]`"));
        }
        let Topology { maker, keys, .. } = self.topology()?;
        let design = || self.design(library.designs);
        if self.switch.is_some() {
            design()?;
        }
        let plan = match maker {
            Maker::Generator(shape) => regular::plan(self, shape(self)?, keys[0], design),
            Maker::Lister(list) => list(self, library, &["network"])?.plan(keys[0], design),
        }?;
        limits::check_memory(keys[0], &plan.batches, plan.terminals, purpose)?;
        Ok(plan)
    }

    /// The topology, if the other keys are its own.
    fn topology(&self) -> Checked<Topology> {
        let word = self.topology.as_deref().ok_or_else(|| {
            let names = TOPOLOGIES.iter().map(|topology| topology.0);
            ConfigError::new("topology", "is missing").expected_one_of("", names)
        })?;
        let (name, topology) = kind_named("topology", "topology", word, TOPOLOGIES)?;
        let is_foreign =
            |key: &&str| !topology.keys.contains(key) && !topology.options.contains(key);
        if let Some(key) = self.topology_keys().find(is_foreign) {
            let taken = topology.keys.join("` and `");
            return Err(ConfigError::new(
                key,
                format!("topology `{name}` takes `{taken}`, not `{key}`"),
            )
            .remedy("remove the key, or replace the whole table with `--set 'network={...}'`"));
        }
        Ok(topology)
    }

    /// The design of every switch that names none of its own.
    fn design<'a>(&self, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
        match (&self.switch, designs) {
            (Some(name), _) => design_named(name, designs),
            (None, [only]) => Ok(only),
            (None, _) => {
                Err(ConfigError::new("switch", "is missing, and there are several designs")
                    .remedy(format!("name one, as in `switch = \"{}\"`", designs[0].name)))
            }
        }
    }
}

fn design_named<'a>(name: &str, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
    let names = designs.iter().map(|design| design.name.as_str());
    match designs.binary_search_by(|design| design.name.as_str().cmp(name)) {
        Ok(place) => Ok(&designs[place]),
        Err(_) => Err(ConfigError::unknown("switch", "switch design", name, names)),
    }
}
