//! Leighton's lower bound. If a unit flows between every pair and no link carries more than L, a cut
//! that parts P pairs has at least P / L links.

use super::Halving;
use crate::topology::digraph::{Node, OutArc, Search};

const STEPS: usize = 1 << 28;

/// L, when flows split evenly over the steps that lead nearer. `None` if the graph is too large.
pub fn busiest_link(halving: &Halving) -> Option<f64> {
    let graph = &halving.graph;
    let counted = halving.first_counted as Node..graph.nodes() as Node;
    if counted.len() * graph.size() > STEPS {
        return None;
    }
    let (mut loads, mut passing) = (vec![0.0; halving.links], vec![0.0; graph.nodes()]);
    let mut search = Search::new(graph);
    for goal in counted {
        search.run(graph, goal);
        for &node in search.reached.iter().rev() {
            let flow =
                std::mem::take(&mut passing[node as usize]) + f64::from(halving.counts(node));
            let is_nearer = |arc: &&OutArc| search.distance(arc.to) < search.distance(node);
            let nearer = graph.from(node).iter().filter(is_nearer);
            let share = flow / nearer.clone().count() as f64;
            for arc in nearer {
                loads[arc.id as usize] += share;
                passing[arc.to as usize] += share;
            }
        }
    }
    loads.into_iter().reduce(f64::max).filter(|&load| load > 0.0)
}
