//! The fewest links between two halves: a cut that was found, and a proof that none is much better.

mod exact;
mod flow;

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::product::{Row, product};
use super::{Network, Symmetry, distance, hop_ends};
use crate::analysis::{at_least, draw_to_front, sampler};
use crate::topology::digraph::{Digraph, Node, Search};
use crate::topology::partition::{self, Adjacency};
use crate::topology::{Graph, digits};

const MOST_RESTARTS: usize = 300;
/// Restarts times the graph's size.
const RESTART_STEPS: usize = 1 << 19;

#[derive(Debug, Clone, Serialize)]
pub struct Bisection {
    pub lower: u64,
    pub upper: u64,
    /// For each switch, its side of the cut of `upper` links.
    #[serde(skip)]
    pub sides: Vec<bool>,
}

/// The links without their directions. The switches of a direct network are halved; otherwise the
/// terminals are nodes too, and only they count.
struct Halving {
    graph: Digraph,
    links: usize,
    /// The nodes from this one on count.
    first_counted: usize,
}

impl Halving {
    fn new(network: &Network) -> Self {
        let (graph, switches) = (network.graph, network.graph.switches());
        let terminals = if network.is_direct { &[][..] } else { &network.ends };
        let own_links = (switches..).zip(terminals).flat_map(|(terminal, &[entry, exit])| {
            [Some(entry), (exit != entry).then_some(exit)].into_iter().flatten().zip([terminal; 2])
        });
        let links = hop_ends(graph).chain(own_links);
        let arcs = (0..).zip(links).flat_map(|(id, (a, b))| [(a, b, id), (b, a, id)]);
        let graph = Digraph::new(switches as usize + terminals.len(), arcs);
        let first_counted = if network.is_direct { 0 } else { switches as usize };
        Self { links: graph.arc_count() / 2, graph, first_counted }
    }

    fn counts(&self, node: Node) -> bool {
        node as usize >= self.first_counted
    }

    fn halves(&self) -> [usize; 2] {
        let counted = self.graph.nodes() - self.first_counted;
        [counted / 2, counted.div_ceil(2)]
    }

    /// The ordered pairs that any bisection parts.
    fn pairs_across(&self) -> f64 {
        self.halves().iter().fold(2.0, |pairs, &half| pairs * half as f64)
    }

    fn width(&self, sides: &[bool]) -> u64 {
        let crosses = |&(a, b, _): &(Node, Node, u32)| sides[a as usize] && !sides[b as usize];
        self.graph.arcs().filter(crosses).count() as u64
    }

    /// The lower-numbered half of the terminals, and the switches that are nearest to them.
    fn by_nearest_terminal(&self) -> Vec<bool> {
        let middle = self.first_counted + self.halves()[0];
        let mut sides = (0..self.graph.nodes()).map(|node| node < middle).collect_vec();
        let counted = self.first_counted as Node..self.graph.nodes() as Node;
        Search::new(&self.graph).run_where(&self.graph, counted, |from, arc| {
            sides[arc.to as usize] = sides[from as usize];
            true
        });
        sides
    }

    /// The partitioner's cut when it is given the nodes in this order.
    fn partition(&self, order: &[Node]) -> Vec<bool> {
        let mut places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &node)| places[node as usize] = place);
        let adjacency = Adjacency::gather(order.iter().map(|&node| {
            let edges = self.graph.from(node).iter().map(|arc| (places[arc.to as usize], 1));
            (u32::from(self.counts(node)), edges)
        }));
        let [small, large] = self.halves().map(|half| half as u32);
        let sides = partition::bisect(&adjacency, &(small..=large));
        places.iter().map(|&place| sides[place as usize]).collect()
    }
}

/// Of switches that stand in a box, the first half in two orders: with the longest dimension
/// running slowest, and with the shortest.
fn ordered_cuts(graph: &Graph) -> Vec<Vec<bool>> {
    let Some(dims) = graph.shape().lattice().map(|grid| grid.dims) else { return Vec::new() };
    let cut = |slowest_first: Vec<usize>| {
        let mut weights = vec![0; dims.len()];
        slowest_first.iter().rfold(1, |weight, &dimension| {
            weights[dimension] = weight;
            weight * dims[dimension]
        });
        let rank = |switch| digits(switch, &dims).zip(&weights).map(|(a, b)| a * b).sum::<u32>();
        (0..graph.switches()).map(|switch| rank(switch) < graph.switches() / 2).collect()
    };
    let longest_first = (0..dims.len()).sorted_by_key(|&it| Reverse(dims[it])).collect_vec();
    let shortest_first = longest_first.iter().copied().rev().collect();
    vec![cut(longest_first), cut(shortest_first)]
}

/// Whether a theorem says that one of the ordered cuts is least: Azizoglu and Egecioglu's for
/// meshes, Arjona Aroca and Fernandez Anta's for tori, Lindsey's for products of cliques.
fn is_ordered_least(network: &Network) -> bool {
    // A torus's row of two has one link, where the theorem counts on two.
    let is_covered = |(row, dims): (Row, &[u32])| row != Row::Ring || !dims.contains(&2);
    network.is_direct && product(network.graph.shape()).is_some_and(is_covered)
}

impl Bisection {
    fn offer(&mut self, halving: &Halving, sides: Vec<bool>) {
        let width = halving.width(&sides);
        if width < self.upper {
            (self.upper, self.sides) = (width, sides);
        }
    }

    fn improve(&mut self, halving: &Halving) {
        let (mut order, mut stream) =
            ((0..halving.graph.nodes() as Node).collect_vec(), sampler(0));
        for _ in 0..(RESTART_STEPS / halving.graph.size()).clamp(1, MOST_RESTARTS) {
            if self.upper == self.lower {
                return;
            }
            self.offer(halving, halving.partition(&order));
            draw_to_front(&mut order, halving.graph.nodes(), &mut stream);
        }
        if exact::search(halving, self) {
            self.lower = self.upper;
        }
    }
}

pub fn of(graph: &Graph) -> Bisection {
    let network = &Network::new(graph);
    let halving = Halving::new(network);
    let mut best = Bisection { lower: 0, upper: u64::MAX, sides: Vec::new() };
    best.offer(&halving, halving.by_nearest_terminal());
    if network.is_direct {
        ordered_cuts(network.graph).into_iter().for_each(|sides| best.offer(&halving, sides));
    }
    if is_ordered_least(network) {
        best.lower = best.upper;
    } else {
        let busiest = if network.symmetry == Symmetry::Dimensions {
            let switches = network.ends.len() as f64;
            // All links are alike, so they share the hops of all pairs evenly.
            let hops = switches * (switches - 1.0) * distance::measure(network).average_distance;
            Some(hops / halving.links as f64)
        } else {
            flow::busiest_link(&halving)
        };
        // Every network is in one piece, so some link must be cut.
        let fewest = busiest.map_or(1, |load| at_least(halving.pairs_across() / load));
        best.lower = fewest.min(best.upper);
        best.improve(&halving);
    }
    best.sides.truncate(network.graph.switches() as usize);
    best
}
