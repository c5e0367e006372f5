//! The keys of `[network]`. Topologies share them, and each lists those that it takes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::family::{KINDS, Kind};
use super::limits::*;
use crate::config::error::{Checked, ConfigError};
use crate::config::names::Items;
use crate::config::schema::one_of;
use crate::config::values::{NumberOrList, Whole, kind_named, required};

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
            #[schemars(transform = one_of(&named_kinds()))]
            topology: Option<String>,
            /// The design of each switch that names none of its own. Default: the only design.
            pub switch: Option<String>,
            /// The `[clock.NAME]` of each switch that names none of its own. Default: the global clock.
            pub clock: Option<String>,
            /// The routing algorithm. `dimension-order` is XY or e-cube routing, and `xy-yx` is
            /// O1TURN. Default: the topology's own, which is free of deadlock.
            pub routing: Option<String>,
            /// The separate physical networks, each with a link to and from every terminal.
            /// Default: 1.
            pub copies: Option<Whole<u32, 1, { MAX_COPIES }>>,
            /// The copies whose links all run the other way, as in `[1]`, in a network that has
            /// one-way links. Default: none.
            pub reversed_copies: Option<Vec<Whole<u32, 0, { MAX_COPIES - 1 }>>>,
            /// In a subnetwork: further names for its switches, which links from outside may use,
            /// as in `{ uplink = "s1_0" }`. Default: none.
            pub gateways: Option<BTreeMap<String, String>>,
            $($(#[$attribute])* pub $key: Option<$kind>,)*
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
    /// `clos` any multiple of it. In a `fat-tree` it may be a power times up to 2 x `radix`. No
    /// default.
    ports: Whole<u32, 2, MAX_TERMINALS>,
    /// The switches along each dimension of a grid, as in `[8, 8]`: for `mesh`, `torus`,
    /// `generalized-hypercube`, `flattened-butterfly`, `pruned-torus` and `manhattan-street`.
    /// No default.
    dims: Vec<Switches>,
    /// The number of switches in a `ring` or `chordal-ring`, or the list of a `custom` network's
    /// nodes. No default.
    nodes: NumberOrList<Switches, NodeSpec>,
    /// The links of a `custom` network.
    links: Vec<LinkSpec>,
    /// The file of an `edge-list`, relative to the netlist. It is DOT or GraphML, or each line has
    /// two switches and, optionally, the link's cycles. No default.
    file: String,
    /// Whether the links of a `torus` or `ring` lead only to higher coordinates, or each line of an
    /// `edge-list` is a one-way link. Default: false, or the directions of a DOT or GraphML file.
    one_way: bool,
    /// The switches of an `edge-list` that have terminals: a name, a number, a range such as
    /// `"0-15"`, or a list of those. A name may end in `*`. Default: all.
    terminals_on: Items,
    /// The dimensions of a `hypercube`, `cube-connected-cycles` or `twisted-cube` (odd), or the
    /// symbols of a `star-graph`. No default.
    order: Exponent,
    /// The levels of a `binary-tree` or `pyramid` (no default), or of a `fat-tree`. Default there:
    /// the digits of `ports` if that is a power of `radix`, or else the fewest that hold them.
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
    /// The switches of a `leaf-spine` network that have terminals. No default.
    leaves: Ports<2>,
    /// The switches of a `leaf-spine` network that each have a link to every leaf. No default.
    spines: Ports,
    /// The groups of a `dragonfly`. Default, and at most: `group_size` x `global_links` + 1.
    groups: Switches<2>,
    /// The switches in each group of a `dragonfly`. No default.
    group_size: Ports,
    /// The most links from one switch of a `dragonfly` to other groups. No default.
    global_links: Ports,
    /// The terminals on each switch of a direct network or an `edge-list`, or on each leaf of
    /// `leaf-spine`. In a grid, a list such as `[2, 2]` gives each switch a box of terminals, all numbered as one larger grid. Default:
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeSpec {
    /// The node's name, which is unique in the network. Required.
    pub name: String,
    /// How many terminals the switch has, numbered in the order of `nodes`; or a list of their
    /// numbers, if all nodes give lists. Default: 0.
    pub terminals: Option<NumberOrList<Ports<0>, TerminalNumber>>,
    /// The latency of each terminal's two links, or a list with one for each terminal. Default:
    /// `interface.link_cycles`.
    pub terminal_cycles: Option<NumberOrList<LinkCycles>>,
    /// The `[link_type.NAME]` of its terminals' links. Default: `interface.link_type`.
    pub terminal_link_type: Option<String>,
    /// The `[clock.NAME]` of the switch, or of the switches of the subnetwork that name none.
    /// Default: `network.clock`.
    pub clock: Option<String>,
    /// The node's design. Default: `network.switch`.
    pub switch: Option<String>,
    /// The subnetwork that the node places, instead of one switch. Default: none.
    pub network: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    /// The two ends of a two-way link. A link has this, or `from` and `to`.
    pub between: Option<Vec<String>>,
    /// The sender of a one-way link.
    pub from: Option<String>,
    /// The receiver of a one-way link.
    pub to: Option<String>,
    /// The link's own latency, for flits and credits alike; or, with `between`, `[there, back]`.
    /// Default: `link.cycles`.
    pub cycles: Option<NumberOrList<LinkCycles>>,
    /// The link's own payload wires (its phit), down to 1/4,096 of a flit, which is then
    /// serialised. Default: `link.width`.
    pub width: Option<Whole<u16, 1, { u16::MAX as u64 }>>,
    /// The `[link_type.NAME]` that gives the link's PHY, and any width and latency that it does
    /// not state itself. Default: `link.type`.
    #[serde(rename = "type")]
    pub link_type: Option<String>,
    /// The parallel links, which the packets of a pair of terminals take in turn. Default: 1.
    #[serde(default)]
    pub count: Whole<u32, 1, { MAX_PORTS as u64 }>,
}

impl NetworkSpec {
    /// The topology, if the other keys are its own.
    pub fn kind(&self) -> Checked<Kind> {
        let word = self.topology.as_deref().ok_or_else(|| {
            let names = KINDS.iter().map(|kind| kind.name);
            ConfigError::new("topology", "is missing").expected_one_of("", names)
        })?;
        let (name, kind) = kind_named("topology", "topology", word, &named_kinds())?;
        let is_foreign = |key: &&str| !kind.sizes.contains(key) && !kind.options.contains(key);
        let Some(key) = self.topology_keys().find(is_foreign) else { return Ok(kind) };
        let taken = kind.sizes.join("` and `");
        Err(ConfigError::new(key, format!("topology `{name}` takes `{taken}`, not `{key}`"))
            .remedy("remove the key, or replace the whole table with `--set 'network={...}'`"))
    }

    pub(super) fn dims(&self) -> Checked<Vec<u32>> {
        let dims = required(&self.dims, "dims", "[8, 8]")?;
        if !(1..=MAX_DIMENSIONS).contains(&dims.len()) {
            return Err(ConfigError::new("dims", format!("has {} dimensions", dims.len()))
                .remedy(format!("give 1 to {MAX_DIMENSIONS} sizes, as in `[8, 8]`")));
        }
        Ok(dims.iter().map(|size| size.0).collect())
    }

    pub(super) fn exact_dims<const N: usize>(&self, what: &str) -> Checked<[u32; N]> {
        required(&self.dims, "dims", &format!("{:?}", [8; N]))?;
        self.dims()?.try_into().map_err(|dims: Vec<u32>| {
            ConfigError::new("dims", format!("has {} dimensions, and {what} has {N}", dims.len()))
                .remedy(format!("give {N} sizes, as in `{:?}`", [8; N]))
        })
    }

    pub(super) fn nodes(&self) -> Checked<u32> {
        match required(&self.nodes, "nodes", "16")? {
            NumberOrList::Number(nodes) => Ok(nodes.0),
            NumberOrList::List(_) => Err(ConfigError::new("nodes", "cannot be a list")
                .remedy("give the number of switches, or use `topology = \"custom\"`")),
        }
    }

    pub(super) fn ports_and_radix(&self) -> Checked<(u32, u32)> {
        Ok((required(&self.ports, "ports", "16")?.0, self.radix.map_or(2, |radix| radix.0)))
    }

    pub(super) fn power_and_radix(&self) -> Checked<(u32, u32)> {
        let (ports, radix) = self.ports_and_radix()?;
        let below = u64::from(radix.pow(ports.ilog(radix).max(1)));
        let above = below * u64::from(radix);
        let remedy =
            format!("give a power of `radix`, which is {radix}, such as {below} or {above}");
        demand(below == u64::from(ports), "ports", ports, remedy)?;
        Ok((ports, radix))
    }
}

fn named_kinds() -> Vec<(&'static str, Kind)> {
    KINDS.iter().map(|&kind| (kind.name, kind)).collect()
}

/// Refuses a size that the topology cannot have.
pub(super) fn demand(holds: bool, key: &str, found: u32, remedy: impl Into<String>) -> Checked<()> {
    let refusal = || ConfigError::new(key, format!("cannot be {found}")).remedy(remedy);
    holds.then_some(()).ok_or_else(refusal)
}

pub fn for_each_dimension<T: Copy, const MAX: u64>(
    key: &str,
    list: &[Whole<T, 1, MAX>],
    dimensions: usize,
) -> Checked<Vec<T>> {
    if list.len() != dimensions {
        let message = format!("has {} items for {dimensions} dimensions", list.len());
        return Err(ConfigError::new(key, message)
            .remedy("give one number, or a list with one for each dimension"));
    }
    Ok(list.iter().map(|item| item.0).collect())
}
