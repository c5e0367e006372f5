//! Tries every bisection of a small graph, by branch and bound.

use super::{Bisection, Halving};
use crate::analysis::Budget;
use crate::topology::digraph::Node;

const MOST_NODES: usize = 100;
const STEPS: u64 = 1 << 26;

/// Improves `best`, and says whether it is now known to be the least.
pub fn search(halving: &Halving, best: &mut Bisection) -> bool {
    let nodes = halving.graph.nodes();
    if nodes > MOST_NODES {
        return false;
    }
    let mut search = Search {
        order: most_connected_first(halving),
        halving,
        best,
        sides: vec![None; nodes],
        room: [halving.halves()[1]; 2],
        links_to: vec![[0; 2]; nodes],
        budget: Budget(STEPS),
    };
    // The two sides are alike, so the first node need only try one.
    search.try_side(0, 0, 0);
    !search.budget.is_spent()
}

/// Each node has the most links to those before it, so that bad cuts show early.
fn most_connected_first(halving: &Halving) -> Vec<Node> {
    let mut links = vec![Some(0); halving.graph.nodes()];
    let take = |_| {
        let node = (0..links.len()).max_by_key(|&node| links[node]).unwrap_or(0);
        links[node] = None;
        for arc in halving.graph.from(node as Node) {
            links[arc.to as usize] = links[arc.to as usize].map(|count| count + 1);
        }
        node as Node
    };
    (0..halving.graph.nodes()).map(take).collect()
}

struct Search<'a> {
    halving: &'a Halving,
    best: &'a mut Bisection,
    order: Vec<Node>,
    sides: Vec<Option<usize>>,
    room: [usize; 2],
    /// For each node, its links to those already on each side.
    links_to: Vec<[u64; 2]>,
    budget: Budget,
}

impl Search<'_> {
    /// `cut` counts the links cut so far, and for each node to come the fewest that it will add.
    fn try_side(&mut self, depth: usize, side: usize, mut cut: u64) {
        let node = self.order[depth];
        let (size, arcs) = (usize::from(self.halving.counts(node)), self.halving.graph.from(node));
        let links = self.links_to[node as usize];
        cut += links[1 - side].saturating_sub(links[side]);
        if self.room[side] < size || cut >= self.best.upper || self.budget.is_spent() {
            return;
        }
        self.budget.spend(arcs.len());
        (self.sides[node as usize], self.room[side]) = (Some(side), self.room[side] - size);
        for arc in arcs {
            let links = &mut self.links_to[arc.to as usize];
            cut +=
                u64::from(self.sides[arc.to as usize].is_none() && links[side] < links[1 - side]);
            links[side] += 1;
        }
        if depth + 1 < self.order.len() {
            (0..2).for_each(|next_side| self.try_side(depth + 1, next_side, cut));
        } else {
            self.best.offer(self.halving, self.sides.iter().map(|&it| it == Some(0)).collect());
        }
        arcs.iter().for_each(|arc| self.links_to[arc.to as usize][side] -= 1);
        (self.sides[node as usize], self.room[side]) = (None, self.room[side] + size);
    }
}
