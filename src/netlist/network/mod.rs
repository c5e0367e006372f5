//! `[network]`: which switches there are, how they are wired, and how packets find their way.
//!
//! A new topology is a function that makes a [`Plan`], and a line in [`TOPOLOGIES`].

mod custom;
mod plan;
mod regular;
mod routing;

use serde::Deserialize;

use super::fault::{Checked, Fault};
use super::limits::{self, MAX_SWITCHES, Purpose};
use super::values::{Whole, kind_named};
use crate::switch::design::{MAX_PORTS, SwitchDesign};
use plan::Plan;
use routing::BuildRouting;

#[derive(Clone, Copy)]
struct Topology {
    plan: for<'a> fn(&NetworkSpec, &'a [SwitchDesign]) -> Checked<Plan<'a>>,
    /// The size keys that it takes. The first is blamed for a network that is too large.
    keys: &'static [&'static str],
    /// Its default routing.
    routing: &'static str,
}

const TOPOLOGIES: [(&str, Topology); 4] = [
    ("single", Topology { plan: regular::single, keys: &["ports"], routing: "shortest-path" }),
    ("mesh", Topology { plan: regular::mesh, keys: &["dims"], routing: "dimension-order" }),
    ("torus", Topology { plan: regular::torus, keys: &["dims"], routing: "dimension-order" }),
    (
        "custom",
        Topology { plan: custom::plan, keys: &["nodes", "links"], routing: "shortest-path" },
    ),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSpec {
    topology: Option<String>,
    switch: Option<String>,
    routing: Option<String>,
    ports: Option<Whole<u32, 2, { MAX_PORTS as u64 }>>,
    dims: Option<Vec<Whole<u32, 1, MAX_SWITCHES>>>,
    nodes: Option<Vec<custom::NodeSpec>>,
    links: Option<Vec<custom::LinkSpec>>,
}

impl NetworkSpec {
    /// `designs` are in the order of their names.
    pub fn check<'a>(
        &self,
        designs: &'a [SwitchDesign],
        purpose: Purpose,
    ) -> Checked<(Plan<'a>, BuildRouting)> {
        let word = self.topology.as_deref().ok_or_else(|| {
            Fault::new("network.topology", "is missing")
                .expected_one_of("", TOPOLOGIES.map(|t| t.0))
        })?;
        let (name, topology) = kind_named("network.topology", "topology", word, &TOPOLOGIES)?;
        if let Some(key) = self.size_keys().find(|key| !topology.keys.contains(key)) {
            let taken = topology.keys.join("` and `");
            return Err(Fault::new(key, format!("topology `{name}` takes `{taken}`, not `{key}`"))
                .remedy("remove the key, or replace the whole table with `--set 'network={...}'`")
                .under("network"));
        }
        let plan = (topology.plan)(self, designs).map_err(|fault| fault.under("network"))?;
        let size_key = format!("network.{}", topology.keys[0]);
        limits::check_memory(&size_key, &plan.batches, plan.terminals, purpose)?;
        let routing = routing::check(self.routing.as_deref().unwrap_or(topology.routing), &plan)?;
        Ok((plan, routing))
    }

    fn size_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("ports", self.ports.is_some()),
            ("dims", self.dims.is_some()),
            ("nodes", self.nodes.is_some()),
            ("links", self.links.is_some()),
        ];
        keys.into_iter().filter_map(|(key, given)| given.then_some(key))
    }

    /// The design of every switch that names none of its own.
    fn design<'a>(&self, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
        match (&self.switch, designs) {
            (Some(name), _) => design_named(name, designs),
            (None, [only]) => Ok(only),
            (None, _) => Err(Fault::new("switch", "is missing, and there are several designs")
                .remedy(format!("name one, as in `switch = \"{}\"`", designs[0].name))),
        }
    }
}

fn design_named<'a>(name: &str, designs: &'a [SwitchDesign]) -> Checked<&'a SwitchDesign> {
    let names = designs.iter().map(|design| design.name.as_str());
    match designs.binary_search_by(|design| design.name.as_str().cmp(name)) {
        Ok(place) => Ok(&designs[place]),
        Err(_) => Err(Fault::unknown("switch", "switch design", name, names)),
    }
}

/// A size key that the topology cannot do without.
fn required<'a, T>(value: &'a Option<T>, key: &str, example: &str) -> Checked<&'a T> {
    value.as_ref().ok_or_else(|| {
        Fault::new(key, "is missing").remedy(format!("add it, as in `{key} = {example}`"))
    })
}
