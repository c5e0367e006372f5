//! `[subnetwork.NAME]`: networks that are defined once, and placed by the nodes of others.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::wiring::{Place, Wiring};
use super::{Network, NetworkSpec, design_named, regular};
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::tracked::Tracked;
use crate::config::values::{NumberOrList, check_name};
use crate::netlist::clocks;
use crate::netlist::document::Document;
use crate::netlist::limits::{MAX_LISTED_LINKS, MAX_LISTED_SWITCHES, MAX_NESTING};
use crate::switch::design::SwitchDesign;
use crate::topology::{Shape, Subnetwork};

pub type Subnetworks = BTreeMap<String, Tracked<NetworkSpec>>;

/// What a network may be made of.
pub struct Library<'a> {
    /// In the order of their names.
    pub designs: &'a [SwitchDesign],
    pub document: &'a Document,
    subnetworks: BTreeMap<&'a str, Rc<Wiring<'a>>>,
    /// The switches and links of all that has been listed so far.
    listed: Cell<[u64; 2]>,
}

impl<'a> Library<'a> {
    /// Checks every subnetwork, whether it is placed or not.
    pub fn new(
        specs: &'a Subnetworks,
        top: &NetworkSpec,
        designs: &'a [SwitchDesign],
        document: &'a Document,
    ) -> Checked<Self> {
        check_known(top, specs).map_err(|refusal| refusal.under("network"))?;
        let subnetworks = BTreeMap::new();
        let mut library = Self { designs, document, subnetworks, listed: Cell::default() };
        let order = inner_first(specs)?;
        let mut used: BTreeSet<_> = placed(top).map(|it| it.1).collect();
        for name in order.iter().rev() {
            if used.contains(name) {
                used.extend(placed(specs[*name].read()).map(|it| it.1));
            }
        }
        for name in order {
            let wiring = library.define(name, &specs[name]).map_err(|it| within(name, it))?;
            library.subnetworks.insert(name, Rc::new(wiring));
        }
        Ok(library)
    }

    /// One that the network at hand places, and so has been checked before it.
    pub fn subnetwork(&self, name: &str) -> &Rc<Wiring<'a>> {
        &self.subnetworks[name]
    }

    /// Counts switches and links that are about to be listed.
    pub fn admit(&self, key: &str, switches: u64, links: u64) -> Checked<()> {
        let [switches, links] = [self.listed.get()[0] + switches, self.listed.get()[1] + links];
        self.listed.set([switches, links]);
        let counts =
            [("switches", switches, MAX_LISTED_SWITCHES), ("links", links, MAX_LISTED_LINKS)];
        let Some((noun, _, limit)) = counts.into_iter().find(|it| it.1 > it.2) else {
            return Ok(());
        };
        let message =
            format!("the network and its subnetworks have more than {limit} {noun} in all");
        Err(ConfigError::new(key, message)
            .remedy("use a smaller network, or one generated `topology`"))
    }

    fn define(&self, name: &str, spec: &NetworkSpec) -> Checked<Wiring<'a>> {
        check_name("", name)?;
        let of_the_whole = [
            ("routing", spec.routing.is_some()),
            ("copies", spec.copies.is_some()),
            ("reversed_copies", spec.reversed_copies.is_some()),
        ];
        if let Some((key, _)) = of_the_whole.into_iter().find(|it| it.1) {
            return Err(ConfigError::new(key, "applies only to the whole network")
                .remedy("move the key to `[network]`"));
        }
        let key = spec.kind()?.sizes[0];
        let mut wiring = match spec.network(self, &["subnetwork", name])? {
            Network::Listed(wiring) => wiring,
            Network::Generated(Shape::Multistage(_)) => {
                let message = "a one-way multistage network cannot be placed";
                return Err(ConfigError::new("topology", message)
                    .remedy("use a `fat-tree`, whose switches all reach each other"));
            }
            Network::Generated(shape) => {
                // Only its wiring is kept, so any design will do.
                let plan = regular::plan(spec, shape, key, || Ok(&self.designs[0]))?;
                self.admit(key, plan.switches(), plan.links())?;
                let graph = Arc::new((plan.graph)());
                let whole = Subnetwork { graph: graph.clone(), first_switch: 0, first_terminal: 0 };
                Wiring { subnetworks: vec![whole], ..Wiring::of(&graph) }
            }
        };
        let design = spec.switch.as_ref().map(|name| design_named(name, self.designs));
        wiring.design = design.transpose()?;
        wiring.clock = clocks::named(self.document, "clock", &spec.clock)?;
        for (gateway, path) in spec.gateways.iter().flatten() {
            add_gateway(&mut wiring, gateway, path)
                .map_err(|it| it.under(gateway).under("gateways"))?;
        }
        Ok(wiring)
    }
}

fn add_gateway(wiring: &mut Wiring, name: &str, path: &str) -> Checked<()> {
    check_name("", name)?;
    if name.contains('.') || wiring.places.contains_key(name) {
        return Err(ConfigError::new("", "may be taken for the name of a node")
            .remedy("give the gateway a name of its own, with no dot"));
    }
    wiring.places.insert(name.into(), Place::Switch(wiring.find(path)?));
    Ok(())
}

fn within(name: &str, refusal: ConfigError) -> ConfigError {
    refusal.under(name).under("subnetwork")
}

/// The key and the name of each subnetwork that a network places.
fn placed(spec: &NetworkSpec) -> impl Iterator<Item = (String, &str)> {
    let nodes = match &spec.nodes {
        Some(NumberOrList::List(nodes)) => &nodes[..],
        _ => &[],
    };
    let names =
        nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.network.as_ref()?)));
    names.map(|(at, name)| (format!("nodes.{at}.network"), name.as_str()))
}

fn check_known(spec: &NetworkSpec, specs: &Subnetworks) -> Checked<()> {
    let Some((key, name)) = placed(spec).find(|it| !specs.contains_key(it.1)) else {
        return Ok(());
    };
    let refusal = ConfigError::new(&key, format!("unknown subnetwork `{}`", shown(name)));
    let refusal = refusal.remedy(format!("define it in a table `[subnetwork.{}]`", shown(name)));
    Err(refusal.expected_one_of(name, specs.keys().map(String::as_str)))
}

/// The subnetworks, each after those that it places.
fn inner_first(specs: &Subnetworks) -> Checked<Vec<&str>> {
    for (name, spec) in specs {
        check_known(spec, specs).map_err(|refusal| within(name, refusal))?;
    }
    let (mut order, mut done) = (Vec::new(), BTreeSet::<&str>::new());
    let mut waiting: Vec<&str> = specs.keys().map(String::as_str).collect();
    for _ in 0..MAX_NESTING {
        let is_ready = |name: &&str| placed(&specs[*name]).all(|it| done.contains(it.1));
        let ready: Vec<_>;
        (ready, waiting) = waiting.into_iter().partition(is_ready);
        done.extend(&ready);
        order.extend(ready);
    }
    let Some(mut name) = waiting.first().copied() else { return Ok(order) };
    // Follows what is still waiting, to a dependency cycle or to its end.
    let mut passed = BTreeSet::new();
    while let Some((key, inner)) = placed(&specs[name]).find(|it| !done.contains(it.1)) {
        if !passed.insert(name) {
            let refusal = ConfigError::new(&key, format!("`{}` would contain itself", shown(name)));
            return Err(within(name, refusal.remedy("place another network here")));
        }
        name = inner;
    }
    let refusal = ConfigError::new("", format!("nests more than {MAX_NESTING} subnetworks deep"));
    Err(within(name, refusal.remedy("merge some of the levels")))
}
