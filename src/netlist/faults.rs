//! `[[fault]]`: links and switches that fail.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Design;
use super::obstacles::{self, refuse_any};
use super::settings::MAX_RUN_CYCLES;
use super::spec::check_features;
use crate::base::error::Result;
use crate::base::{Cycle, SwitchId};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::Whole;
use crate::topology::limits::MAX_SWITCHES;
use crate::topology::{Graph, LinkId};

type Cycles = Whole<Cycle, 1, MAX_RUN_CYCLES>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutageSpec {
    /// The link that fails, as the names of its two switches, the sender first. A two-way link
    /// fails both ways; of parallel links, the first fails.
    link: Option<Vec<String>>,
    /// The switch that fails, with all its links and those of its terminals.
    switch: Option<String>,
    /// How many links fail, drawn from `run.seed` each time.
    random_links: Option<Whole<u32, 1, MAX_SWITCHES>>,
    /// How many switches fail, drawn from `run.seed` each time.
    random_switches: Option<Whole<u32, 1, MAX_SWITCHES>>,
    /// The cycle of the failure. Default: 0.
    #[serde(default)]
    at: Whole<Cycle, 0, MAX_RUN_CYCLES>,
    /// The cycles until the repair. Default: the fault is permanent.
    lasts: Option<Cycles>,
    /// Makes the fault recur: the mean of a geometric wait, from `at` and from each repair.
    /// Default: it happens once.
    mean_interval: Option<Cycles>,
}

/// Something that fails, once or again and again.
#[derive(Debug, Clone)]
pub struct Outage {
    pub victims: Victims,
    pub at: Cycle,
    /// `None` is for good.
    pub lasts: Option<Cycle>,
    /// If it recurs: the mean time from `at`, or from a repair, to the next failure.
    pub mean_interval: Option<Cycle>,
}

#[derive(Debug, Clone)]
pub enum Victims {
    /// One-way links. A switch fails by all of its own.
    These(Vec<LinkId>),
    /// So many, drawn anew each time.
    Hops(u32),
    Switches(u32),
}

pub fn check(specs: &[OutageSpec], design: &Design) -> Checked<Vec<Outage>> {
    if specs.is_empty() {
        return Ok(Vec::new());
    }
    check_obstacles(design)?;
    let graph = &design.graph;
    let is_named = specs.iter().any(|spec| spec.link.is_some() || spec.switch.is_some());
    let switches = (0..graph.switches()).filter(|_| is_named);
    let names = switches.map(|switch| (graph.switch_name(switch), switch)).collect();
    let check = |(place, spec): (usize, &OutageSpec)| {
        spec.check(graph, &names).map_err(|refusal| refusal.under(place).under("fault"))
    };
    specs.iter().enumerate().map(check).collect()
}

fn check_obstacles(design: &Design) -> Checked<()> {
    let are_lone = design.switch_designs.iter().any(|it| it.needs.lone_flits);
    let obstacles = [
        (design.switches_circuits(), "circuit switching"),
        (are_lone, "switches whose flits travel alone"),
        obstacles::central_control(design),
        (design.original.is_some(), "several links for each terminal"),
    ];
    refuse_any("fault", &obstacles)
}

impl Design {
    /// The design with one `[[fault]]`, by which some links are down from the start and for good.
    pub(crate) fn with_failed(&self, links: Vec<LinkId>) -> Result<Self> {
        let outage =
            Outage { victims: Victims::These(links), at: 0, lasts: None, mean_interval: None };
        let design = Self { outages: vec![outage], ..self.clone() };
        let checked = check_obstacles(&design).and_then(|()| check_features(&design, 1));
        checked.map(|()| design).map_err(ConfigError::at_key)
    }
}

impl OutageSpec {
    fn check(&self, graph: &Graph, names: &HashMap<String, SwitchId>) -> Checked<Outage> {
        let (lasts, mean_interval) = (self.lasts.map(|it| it.0), self.mean_interval.map(|it| it.0));
        if mean_interval.is_some() && lasts.is_none() {
            let refusal =
                ConfigError::new("mean_interval", "a fault that is never mended cannot recur");
            return Err(refusal.remedy("add `lasts`, in cycles"));
        }
        Ok(Outage { victims: self.victims(graph, names)?, at: self.at.0, lasts, mean_interval })
    }

    fn victims(&self, graph: &Graph, names: &HashMap<String, SwitchId>) -> Checked<Victims> {
        let named = |key, name: &String| {
            names.get(name).copied().ok_or_else(|| {
                let mut known: Vec<_> = names.iter().collect();
                known.sort_by_key(|it| it.1);
                ConfigError::unknown(key, "switch", name, known.into_iter().map(|it| it.0.as_str()))
            })
        };
        let at_most = |key, count: u32, most: usize| {
            let refusal = || ConfigError::new(key, format!("the network has only {most}"));
            if count as usize <= most { Ok(count) } else { Err(refusal().remedy("give fewer")) }
        };
        match (&self.link, &self.switch, self.random_links, self.random_switches) {
            (Some(ends), None, None, None) => {
                let [from, to] = &ends[..] else {
                    let remedy = "name its two switches, as in `[\"s0_0\", \"s1_0\"]`";
                    return Err(ConfigError::new("link", "must have two ends").remedy(remedy));
                };
                let hop = (named("link.0", from)?, named("link.1", to)?);
                let link = graph.link_between(hop).ok_or_else(|| {
                    ConfigError::new("link", format!("no link leads from {from} to {to}"))
                        .remedy("name two neighbours, the sender first")
                })?;
                Ok(Victims::These(graph.both_ways(link).collect()))
            }
            (None, Some(name), None, None) => {
                Ok(Victims::These(graph.links_of(named("switch", name)?).collect()))
            }
            (None, None, Some(count), None) => {
                at_most("random_links", count.0, graph.hops().count()).map(Victims::Hops)
            }
            (None, None, None, Some(count)) => {
                let most = graph.switches() as usize;
                at_most("random_switches", count.0, most).map(Victims::Switches)
            }
            _ => Err(ConfigError::new("", "must say once what fails")
                .remedy("give one of `link`, `switch`, `random_links` and `random_switches`")),
        }
    }
}
