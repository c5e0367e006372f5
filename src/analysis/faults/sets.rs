//! The ways in which so many hops and switches can fail.

use itertools::{Either, Itertools};
use serde::Serialize;

use crate::analysis::{draw_to_front, sampler};
use crate::base::SwitchId;
use crate::base::error::{Error, Result};
use crate::topology::{Graph, LinkId};

#[derive(Debug, Clone)]
pub struct Set {
    hops: Vec<LinkId>,
    switches: Vec<SwitchId>,
}

/// As a netlist's `[[fault]]` gives it.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Named {
    Link([String; 2]),
    Switch(String),
}

impl Set {
    /// The one-way links that are down.
    pub fn links<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = LinkId> {
        let of_switches = self.switches.iter().flat_map(|&switch| graph.links_of(switch));
        self.hops.iter().flat_map(|&hop| graph.both_ways(hop)).chain(of_switches)
    }

    pub fn named(&self, graph: &Graph) -> Vec<Named> {
        let hops = self.hops.iter().sorted().map(|&hop| graph.links()[hop]);
        let hops = hops.map(|it| Named::Link([it.from, it.to].map(|end| graph.node_name(end))));
        let switches = self.switches.iter().sorted();
        hops.chain(switches.map(|&it| Named::Switch(graph.switch_name(it)))).collect()
    }
}

#[derive(Debug)]
pub struct Sets<'a> {
    pub(super) graph: &'a Graph,
    /// How many of each kind fail together.
    pub(super) links: usize,
    pub(super) switches: usize,
    seed: u64,
}

impl<'a> Sets<'a> {
    pub fn new(graph: &'a Graph, links: usize, switches: usize, seed: u64) -> Result<Self> {
        let kinds = [
            ("--links", links, graph.hops().count(), "links between switches"),
            ("--switches", switches, graph.switches() as usize, "switches"),
        ];
        match kinds.into_iter().find(|&(_, count, all, _)| count > all) {
            None => Ok(Self { graph, links, switches, seed }),
            Some((flag, _, all, noun)) => Err(Error::new(format!("the network has {all} {noun}"))
                .remedy("give no more")
                .at(flag)),
        }
    }

    pub(super) fn count(&self) -> Option<u64> {
        let of_links = binomial(self.graph.hops().count(), self.links)?;
        of_links.checked_mul(binomial(self.graph.switches() as usize, self.switches)?)
    }

    pub(super) fn are_at_most(&self, most: u64) -> bool {
        self.count().is_some_and(|count| count <= most)
    }

    /// Every set or, if there are more, `most` of them, each drawn afresh.
    pub(super) fn at_most(&self, most: u64) -> impl Iterator<Item = Set> {
        let (mut hops, mut switches) =
            (self.graph.hops().collect_vec(), (0..self.graph.switches()).collect_vec());
        if self.are_at_most(most) {
            let of_switches = switches.into_iter().combinations(self.switches);
            let all = hops.into_iter().combinations(self.links).cartesian_product(of_switches);
            return Either::Left(all.map(|(hops, switches)| Set { hops, switches }));
        }
        let mut stream = sampler(self.seed);
        Either::Right((0..most).map(move |_| {
            draw_to_front(&mut hops, self.links, &mut stream);
            draw_to_front(&mut switches, self.switches, &mut stream);
            Set { hops: hops[..self.links].to_vec(), switches: switches[..self.switches].to_vec() }
        }))
    }
}

fn binomial(all: usize, chosen: usize) -> Option<u64> {
    (0..chosen.min(all - chosen)).try_fold(1u64, |ways, taken| {
        (u128::from(ways) * (all - taken) as u128 / (taken + 1) as u128).try_into().ok()
    })
}
