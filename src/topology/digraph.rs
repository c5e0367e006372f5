//! A compact graph to search, and the search.

use super::Graph;

pub type Node = u32;

/// An arc, as the node that it leaves sees it.
#[derive(Debug, Clone, Copy, Default)]
pub struct OutArc {
    pub to: Node,
    /// Whatever the graph's maker calls it.
    pub id: u32,
}

#[derive(Debug, Clone)]
pub struct Digraph {
    /// For each node and one more, where its arcs start.
    first: Vec<u32>,
    arcs: Vec<OutArc>,
}

impl Digraph {
    /// From each arc's tail, head and id.
    pub fn new(nodes: usize, arcs: impl Iterator<Item = (Node, Node, u32)> + Clone) -> Self {
        let mut first = vec![0; nodes + 2];
        arcs.clone().for_each(|(from, ..)| first[from as usize + 2] += 1);
        (2..first.len()).for_each(|node| first[node] += first[node - 1]);
        let mut sorted = vec![OutArc::default(); first[nodes + 1] as usize];
        for (from, to, id) in arcs {
            let place = &mut first[from as usize + 1];
            sorted[*place as usize] = OutArc { to, id };
            *place += 1;
        }
        first.pop();
        Self { first, arcs: sorted }
    }

    /// The switches, and the hops under their link numbers.
    pub fn of_hops(graph: &Graph) -> Self {
        let links = (0..).zip(graph.links());
        let hops = links.filter_map(|(id, link)| link.hop().map(|(from, to)| (from, to, id)));
        Self::new(graph.switches() as usize, hops)
    }

    pub fn reversed(&self) -> Self {
        Self::new(self.nodes(), self.arcs().map(|(from, to, id)| (to, from, id)))
    }

    pub fn nodes(&self) -> usize {
        self.first.len() - 1
    }

    pub fn arc_count(&self) -> usize {
        self.arcs.len()
    }

    /// What a search of all of it costs.
    pub fn size(&self) -> usize {
        self.nodes() + self.arc_count()
    }

    pub fn arcs(&self) -> impl Iterator<Item = (Node, Node, u32)> + Clone {
        let leaving = |from| self.from(from).iter().map(move |arc| (from, arc.to, arc.id));
        (0..self.nodes() as Node).flat_map(leaving)
    }

    #[inline]
    pub fn from(&self, node: Node) -> &[OutArc] {
        &self.arcs[self.first[node as usize] as usize..self.first[node as usize + 1] as usize]
    }
}

/// A breadth-first search that can be repeated at the cost of only what it reaches.
#[derive(Debug)]
pub struct Search {
    distances: Vec<u32>,
    /// The nearest first.
    pub reached: Vec<Node>,
}

impl Search {
    const FAR: u32 = u32::MAX;

    pub fn new(graph: &Digraph) -> Self {
        Self { distances: vec![Self::FAR; graph.nodes()], reached: Vec::new() }
    }

    /// Returns the steps that it took.
    pub fn run(&mut self, graph: &Digraph, start: Node) -> usize {
        self.run_where(graph, [start], |_, _| true)
    }

    /// `take` is asked about each arc that would reach a new node, and the node that it leaves.
    #[inline]
    pub fn run_where(
        &mut self,
        graph: &Digraph,
        starts: impl IntoIterator<Item = Node>,
        mut take: impl FnMut(Node, OutArc) -> bool,
    ) -> usize {
        self.reached.drain(..).for_each(|node| self.distances[node as usize] = Self::FAR);
        self.reached.extend(starts);
        self.reached.iter().for_each(|&node| self.distances[node as usize] = 0);
        let (mut done, mut steps) = (0, 0);
        while let Some(&node) = self.reached.get(done) {
            let (arcs, further) = (graph.from(node), self.distances[node as usize] + 1);
            for &arc in arcs {
                if self.distances[arc.to as usize] == Self::FAR && take(node, arc) {
                    self.distances[arc.to as usize] = further;
                    self.reached.push(arc.to);
                }
            }
            (done, steps) = (done + 1, steps + 1 + arcs.len());
        }
        steps
    }

    #[inline]
    pub fn distance(&self, node: Node) -> Option<u32> {
        Some(self.distances[node as usize]).filter(|&distance| distance != Self::FAR)
    }

    #[inline]
    pub fn has_reached(&self, node: Node) -> bool {
        self.distance(node).is_some()
    }
}
