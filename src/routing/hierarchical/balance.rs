//! Fills the table with paths that keep to a prohibition, and that share the links out evenly.

use std::ops::Range;

use super::Entry;
use super::dependencies::Dependencies;
use super::prohibition::Prohibition;
use crate::base::TerminalId;
use crate::routing::Route;
use crate::topology::{End, LinkId};

/// After the first, a pass routes each destination anew among the paths of all others.
const PASSES: u32 = 3;
/// With more destinations, each adds so little to a link that one pass balances them.
const FEW_DESTINATIONS: u32 = 256;
/// A path's cost counts its hops first, then its links' own cycles, and then their loads.
const HOP: u64 = 1 << 40;
const CYCLE: u64 = 1 << 24;
const FULL_LOAD: f64 = (1 << 18) as f64;
/// The hops that a packet may add to its path to avoid the busiest link.
const HOPS_AROUND_BUSIEST: f64 = 16.0;
const NO_ENTRY: Entry = Entry { output: Route::NOWHERE, classes: 0 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    Shortest,
    AroundBusyLinks,
}

pub struct Balanced {
    pub layers: u8,
    pub(super) entries: Vec<Entry>,
    /// When each terminal sends a flit to each: the cycles for which the busiest link is taken,
    /// and the hops of all flits.
    pub busiest: f64,
    pub hops: f64,
    /// The most subnetworks whose links one packet takes.
    pub subnetworks: u8,
}

/// The cheapest way on from a state.
#[derive(Debug, Clone, Copy)]
struct Way {
    cost: u64,
    /// The layer in which it next takes a subnetwork's link, or the top one if it takes none.
    next_inner_layer: usize,
    /// How often it enters a subnetwork's links.
    subnetworks: u8,
}

const NO_WAY: Way = Way { cost: u64::MAX, next_inner_layer: 0, subnetworks: 0 };

struct Balancer<'a> {
    network: &'a Dependencies<'a>,
    prohibition: &'a Prohibition,
    layers: usize,
    paths: Paths,
    /// The most on any path so far.
    subnetworks: u8,
    /// Each state's layer and node, after all states that it can lead to.
    order: Vec<(usize, usize)>,
    /// By link, the pairs of terminals that take it or one parallel to it.
    loads: Vec<f64>,
}

impl Balanced {
    /// `None` if some terminals are left apart.
    pub fn new(
        network: &Dependencies,
        prohibition: &Prohibition,
        layers: u8,
        paths: Paths,
    ) -> Option<Self> {
        let (graph, row) = (network.graph, network.states(layers));
        let of_layer = |layer| prohibition.order.iter().map(move |&node| (layer, node as usize));
        let starts = (0..graph.switches()).map(|switch| (0, network.start(switch)));
        let order = (0..layers.into()).rev().flat_map(of_layer).chain(starts).collect();
        let loads = vec![0.0; graph.links().len()];
        let mut balancer = Balancer {
            network,
            prohibition,
            layers: layers.into(),
            paths,
            subnetworks: 0,
            order,
            loads,
        };
        let mut entries = vec![NO_ENTRY; row * graph.terminals() as usize];
        // Neighbours come far apart, so that the loads grow everywhere at once.
        let mut destinations: Vec<_> = (0..graph.terminals()).collect();
        destinations.sort_by_key(|destination| destination.reverse_bits());
        let needs_passes = network.has_boundary() && graph.terminals() <= FEW_DESTINATIONS;
        for pass in 0..if needs_passes { PASSES } else { 1 } {
            for &destination in &destinations {
                let entries = &mut entries[destination as usize * row..][..row];
                if pass > 0 {
                    balancer.load(entries, -1.0);
                }
                balancer.subnetworks =
                    balancer.subnetworks.max(balancer.route(destination, entries)?);
                balancer.load(entries, 1.0);
            }
        }
        Some(Self {
            layers,
            entries,
            busiest: balancer.busiest(),
            subnetworks: balancer.subnetworks,
            hops: balancer.loads.iter().sum(),
        })
    }
}

impl Balancer<'_> {
    #[inline]
    fn state(&self, layer: usize, node: usize) -> usize {
        let resources = self.network.resources();
        node + resources * if node < resources { layer } else { self.layers - 1 }
    }

    /// Nothing is gained by relieving a hop below the load of a terminal's link.
    fn busiest(&self) -> f64 {
        let hops = self.loads.iter().zip(&self.network.rates).filter(|it| *it.1 > 0.0);
        hops.map(|(load, rate)| load / rate).fold(self.network.graph.terminals().into(), f64::max)
    }

    /// By link. They rise steeply with the load, so that the busiest links are relieved first.
    fn prices(&self) -> Vec<u64> {
        let (busiest, network) = (self.busiest(), self.network);
        let weight = match self.paths {
            Paths::Shortest => FULL_LOAD,
            Paths::AroundBusyLinks => HOPS_AROUND_BUSIEST * HOP as f64,
        };
        let price = |link: LinkId| {
            let share = self.loads[link] / network.rates[link].max(f64::MIN_POSITIVE) / busiest;
            let cycles =
                network.graph.links()[link].cycles.map_or(network.timing.link_cycles, u16::from);
            let squared = share * share;
            HOP + CYCLE * u64::from(cycles) + (weight * squared * squared) as u64
        };
        (0..self.loads.len()).map(price).collect()
    }

    /// Writes the cheapest way from each state, and gives the most subnetworks on one. `None` if
    /// some terminal has no way.
    fn route(&self, destination: TerminalId, entries: &mut [Entry]) -> Option<u8> {
        let network = self.network;
        let (steps, prices) = (network.own_steps(destination), self.prices());
        let (goal, exit) = network.graph.exit(destination);
        let mut ways = vec![NO_WAY; entries.len()];
        for &(layer, node) in &self.order {
            let state = self.state(layer, node);
            if network.nodes[node].switch == goal {
                ways[state] = Way { cost: 0, next_inner_layer: self.layers - 1, subnetworks: 0 };
                entries[state] = Entry { output: exit, classes: 0 };
                continue;
            }
            let (mut best, mut best_link, mut classes) = (NO_WAY, 0, 0);
            for &next in
                network.nodes[node].nexts.iter().filter(|&&it| network.allows(steps[node], it))
            {
                let (link, class) = network.resource(next);
                let layers = self.layers_for((layer, node), next, steps[node].is_some(), &ways);
                let Some(lowest) = layers.clone().next() else { continue };
                let onward = ways[self.state(lowest, next as usize)];
                let cost = onward.cost.saturating_add(prices[link]);
                if cost == NO_WAY.cost || (cost, link) > (best.cost, best_link) {
                    continue;
                }
                if (cost, link) < (best.cost, best_link) {
                    let is_inner = network.is_inner(next as usize);
                    let enters = is_inner && !network.is_inner(node);
                    let next_inner_layer = if is_inner { lowest } else { onward.next_inner_layer };
                    let subnetworks = onward.subnetworks.saturating_add(enters.into());
                    (best, best_link, classes) =
                        (Way { cost, next_inner_layer, subnetworks }, link, 0);
                }
                for layer in
                    layers.filter(|&it| ways[self.state(it, next as usize)].cost == onward.cost)
                {
                    classes |=
                        1 << (layer * usize::from(network.links[link].count) + usize::from(class));
                }
            }
            ways[state] = best;
            entries[state] = match classes {
                0 => NO_ENTRY,
                _ => Entry { output: self.output(best_link, destination), classes },
            };
        }
        let starts = ways[self.layers * network.resources()..].iter().zip(&network.senders);
        let mut used = starts.filter(|(_, senders)| **senders > 0.0).map(|(way, _)| way);
        used.try_fold(0, |most, way| (way.cost != NO_WAY.cost).then(|| way.subnetworks.max(most)))
    }

    /// The layers in which a head may take a resource. `is_home` says that it is in its
    /// destination's subnetwork.
    ///
    /// Packets that leave a subnetwork queue for its few links out. So they keep to the lowest
    /// layer, and those that come in take higher ones, where they do not wait behind that queue.
    #[inline]
    fn layers_for(
        &self,
        (layer, node): (usize, usize),
        next: u32,
        is_home: bool,
        ways: &[Way],
    ) -> Range<usize> {
        let (network, top) = (self.network, self.layers - 1);
        let lowest = layer + usize::from(self.prohibition.prohibits(node, next));
        let is_ordered = self.prohibition.keeps_dimension_order;
        if lowest > top || is_ordered && network.breaks_dimension_order(node, next) {
            return 0..0;
        }
        let way = |layer| ways[self.state(layer, next as usize)];
        let only = |layer| layer..layer + 1;
        let has_enough = usize::from(self.subnetworks) <= self.layers;
        let is_start = node >= network.resources();
        if is_start && (is_home || is_ordered) {
            lowest..self.layers
        } else if is_ordered {
            only(lowest)
        } else if !network.is_inner(next as usize) {
            // With too few layers, the higher ones of such a link are left to packets in transit.
            if has_enough { lowest..way(lowest).next_inner_layer + 1 } else { only(lowest) }
        } else if is_start || network.is_inner(node) {
            only(lowest)
        } else if is_home {
            only(top)
        } else {
            // With enough, the top one is left to packets that have reached their subnetwork.
            let higher = (layer + 1).min(top.saturating_sub(has_enough.into())).max(lowest);
            let is_as_short = way(higher).cost < way(lowest).cost.saturating_add(HOP / 2);
            only(if is_as_short { higher } else { lowest })
        }
    }

    /// Destinations take parallel links in turn.
    fn output(&self, link: LinkId, destination: TerminalId) -> u16 {
        let parallel = &self.network.parallel[link];
        match self.network.graph.links()[parallel[destination as usize % parallel.len()]].from {
            End::Switch(_, output) => output,
            End::Terminal(_) => unreachable!("a hop leaves a switch"),
        }
    }

    /// Adds the paths from all terminals to one destination to the loads, or takes them away.
    fn load(&mut self, entries: &[Entry], sign: f64) {
        let network = self.network;
        let mut pairs = vec![0.0; self.layers * network.resources()];
        pairs.extend(&network.senders);
        for &(layer, node) in self.order.iter().rev() {
            let state = self.state(layer, node);
            let Entry { output, classes } = entries[state];
            if classes == 0 || pairs[state] == 0.0 {
                continue;
            }
            let link = network.graph.leaving(End::Switch(network.nodes[node].switch, output));
            let (bit, of_link) = (classes.trailing_zeros(), network.links[link]);
            let (layer, class) = (bit / u32::from(of_link.count), bit % u32::from(of_link.count));
            let next = of_link.first + class;
            self.loads[network.resource(next).0] += sign * pairs[state];
            pairs[self.state(layer as usize, next as usize)] += pairs[state];
        }
    }
}
