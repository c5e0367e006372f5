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
            #[schemars(transform = one_of(TOPOLOGIES))]
            topology: Option<String>,
            switch: Option<String>,
            #[schemars(transform = one_of(ROUTINGS))]
            pub routing: Option<String>,
            pub copies: Option<Whole<u32, 1, { super::copies::MAX_COPIES }>>,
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
    ports: Whole<u32, 2, MAX_TERMINALS>,
    dims: Vec<Switches>,
    nodes: NumberOrList<Switches, custom::NodeSpec>,
    links: Vec<custom::LinkSpec>,
    file: String,
    one_way: bool,
    order: Exponent,
    levels: Exponent,
    side: Switches<2>,
    blocks: Exponent,
    block_size: Exponent,
    #[serde(alias = "chord")]
    chords: NumberOrList<Switches>,
    radix: Ports<2>,
    middle: Ports,
    groups: Switches<2>,
    group_size: Ports,
    global_links: Ports,
    concentration: NumberOrList<Ports>,
    express: bool,
    step_cycles: NumberOrList<LinkCycles>,
    local_cycles: LinkCycles,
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
