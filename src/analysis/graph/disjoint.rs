//! How many paths that share nothing join the worst pair. By Menger's theorem, as many links or
//! switches must fail to part it.

use itertools::Itertools;
use serde::Serialize;

use super::product::product;
use super::{Network, Symmetry};
use crate::analysis::Budget;
use crate::topology::digraph::{Digraph, Node, Search};

const STEPS: u64 = 1 << 27;
/// A prime above any count of switches. Steps of it visit every pair once, and far apart.
const STRIDE: u128 = 2_654_435_761;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct DisjointPaths {
    /// That share no link.
    pub links: usize,
    /// That share no switch between their ends.
    pub switches: usize,
    /// Whether only some pairs were tried, so that others may have fewer.
    pub sampled: bool,
}

/// `None` if no pair needs a hop.
pub fn count(network: &Network) -> Option<DisjointPaths> {
    let ends = |side: usize| network.ends.iter().map(|it| it[side]).sorted().dedup().collect_vec();
    let (firsts, lasts) = (ends(0), ends(1));
    let fewest = firsts.iter().map(|&switch| network.hops.from(switch).len()).min()?;
    if firsts.len() == 1 && firsts == lasts {
        return None;
    }
    // The connectivity of a product is at least the sum of its rows' (Sabidussi).
    if product(network.graph.shape()).is_some() {
        return Some(DisjointPaths { links: fewest, switches: fewest, sampled: false });
    }
    let (links, tried_links) = least(network, [&firsts, &lasts], fewest, false);
    let (switches, tried_switches) = least(network, [&firsts, &lasts], links, true);
    Some(DisjointPaths { links, switches, sampled: !(tried_links && tried_switches) })
}

/// The fewest paths of any pair, given that some pair has at `most` so many, and whether every
/// pair that matters was tried.
fn least(network: &Network, ends: [&[Node]; 2], mut most: usize, apart: bool) -> (usize, bool) {
    // In a direct network, a least cut misses one of any `most + 1` switches, and parts it from
    // some other.
    let firsts = match network.is_direct {
        true if network.symmetry >= Symmetry::Nodes || !apart => 1,
        true => ends[0].len().min(most + 1),
        false => ends[0].len(),
    };
    let (mut flow, mut budget) = (Flow::new(&network.hops, apart), Budget(STEPS));
    let pairs = (firsts * ends[1].len()) as u128;
    for pair in (0..pairs).map(|pair| (pair * STRIDE % pairs) as usize) {
        let (first, last) = (ends[0][pair % firsts], ends[1][pair / firsts]);
        if most <= 1 || budget.is_spent() {
            return (most, most <= 1);
        }
        if first != last {
            most = flow.paths(first, last, most, &mut budget);
            if network.is_direct && !network.is_two_way {
                most = flow.paths(last, first, most, &mut budget);
            }
        }
    }
    (most, true)
}

/// Finds disjoint paths one by one, each free to undo part of the earlier ones.
struct Flow {
    /// Arc `2n` carries one path, and arc `2n + 1` undoes it.
    graph: Digraph,
    is_open: Vec<bool>,
    /// What to add to a switch's number for the node that its outputs leave from.
    outputs: Node,
    search: Search,
    came_by: Vec<(Node, u32)>,
}

impl Flow {
    /// To keep paths `apart` in switches too, each has one arc from its inputs to its outputs.
    fn new(hops: &Digraph, apart: bool) -> Self {
        let outputs = if apart { hops.nodes() as Node } else { 0 };
        let within = (0..outputs).map(|switch| (switch, switch + outputs));
        let arcs = hops.arcs().map(|(from, to, _)| (from + outputs, to)).chain(within);
        let both = (0..).zip(arcs).flat_map(|(n, (a, b))| [(a, b, 2 * n), (b, a, 2 * n + 1)]);
        let graph = Digraph::new(hops.nodes() + outputs as usize, both);
        let is_open = (0..graph.arc_count()).map(|arc| arc % 2 == 0).collect();
        let (search, came_by) = (Search::new(&graph), vec![(0, 0); graph.nodes()]);
        Self { graph, is_open, outputs, search, came_by }
    }

    fn paths(&mut self, first: Node, last: Node, enough: usize, budget: &mut Budget) -> usize {
        let (start, mut found, mut turned) = (first + self.outputs, 0, Vec::new());
        while found < enough {
            let mut has_arrived = false;
            budget.spend(self.search.run_where(&self.graph, [start], |from, arc| {
                let is_taken = !has_arrived && self.is_open[arc.id as usize];
                if is_taken {
                    (self.came_by[arc.to as usize], has_arrived) = ((from, arc.id), arc.to == last);
                }
                is_taken
            }));
            if !has_arrived {
                break;
            }
            let mut node = last;
            while node != start {
                let (before, arc) = self.came_by[node as usize];
                self.is_open.swap(arc as usize, arc as usize ^ 1);
                turned.push(arc as usize);
                node = before;
            }
            found += 1;
        }
        turned.into_iter().for_each(|arc| self.is_open.swap(arc, arc ^ 1));
        found
    }
}
