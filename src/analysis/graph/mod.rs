//! The figures that follow from the wiring alone.

pub mod bisection;
mod disjoint;
mod distance;
mod product;
#[cfg(test)]
mod tests;
pub mod theory;

use serde::Serialize;

use crate::base::SwitchId;
use crate::topology::Graph;
use crate::topology::digraph::Digraph;
use crate::topology::family::Symmetry;
pub use bisection::Bisection;
pub use disjoint::DisjointPaths;
pub use distance::Distances;

/// The fields are keys of `inspect`'s JSON; `docs/analysis.md` defines them.
#[derive(Debug, Clone, Serialize)]
pub struct Figures {
    pub switches: u32,
    pub terminals: u32,
    pub links: usize,
    pub degree: usize,
    pub direct: bool,
    /// Whether a path leads from every terminal to every other.
    pub connected: bool,
    #[serde(skip)]
    pub two_way: bool,
    #[serde(skip)]
    pub symmetry: Symmetry,
    #[serde(flatten)]
    pub distances: Distances,
    pub bisection_width: Bisection,
    pub disjoint_paths: Option<DisjointPaths>,
}

impl Figures {
    pub fn of(graph: &Graph) -> Self {
        let network = Network::new(graph);
        let degrees = (0..graph.switches()).map(|switch| network.hops.from(switch).len());
        let connected = graph.joins_all_terminals();
        let no_paths = DisjointPaths { links: 0, switches: 0, sampled: false };
        Self {
            connected,
            switches: graph.switches(),
            terminals: graph.terminals(),
            links: graph.hops().count(),
            degree: degrees.max().unwrap_or(0),
            direct: network.is_direct,
            two_way: network.is_two_way,
            symmetry: network.symmetry,
            bisection_width: bisection::of(graph),
            disjoint_paths: if connected { disjoint::count(&network) } else { Some(no_paths) },
            distances: distance::measure(&network),
        }
    }
}

/// Whether there are several switches, each with a terminal that both sends and receives there.
fn is_direct(graph: &Graph) -> bool {
    let mut has_terminal = vec![false; graph.switches() as usize];
    let is_at_home = (0..graph.terminals()).all(|terminal| {
        has_terminal[graph.entry(terminal).0 as usize] = true;
        graph.has_one_switch(terminal)
    });
    is_at_home && graph.switches() > 1 && !has_terminal.contains(&false)
}

/// The links between switches, with one direction standing for a two-way link.
fn hop_ends(graph: &Graph) -> impl Iterator<Item = (SwitchId, SwitchId)> + Clone {
    graph.hops().filter_map(|link| graph.links()[link].hop())
}

/// A graph, with what every figure needs to know of it.
struct Network<'a> {
    graph: &'a Graph,
    hops: Digraph,
    is_direct: bool,
    is_two_way: bool,
    symmetry: Symmetry,
    /// The first and the last switch for each of the ends between which figures are taken: the
    /// switches of a direct network, or else the terminals.
    ends: Vec<[SwitchId; 2]>,
}

impl<'a> Network<'a> {
    fn new(graph: &'a Graph) -> Self {
        let is_direct = is_direct(graph);
        let ends = match is_direct {
            true => (0..graph.switches()).map(|switch| [switch; 2]).collect(),
            false => {
                (0..graph.terminals()).map(|it| [graph.entry(it).0, graph.exit(it).0]).collect()
            }
        };
        let is_two_way = graph.links().iter().all(|link| link.two_way);
        let topology = graph.shape().topology().filter(|_| is_direct);
        let symmetry = topology.map_or(Symmetry::Unknown, |it| it.symmetry());
        Self { graph, hops: Digraph::of_hops(graph), is_direct, is_two_way, symmetry, ends }
    }
}
