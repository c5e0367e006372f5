//! A graph without ports, directions or terminals.

use std::cmp::Reverse;

use crate::topology::Graph;

/// Each vertex stands for some switches, and each edge for some one-way links.
#[derive(Debug, Clone)]
pub struct Adjacency {
    /// For each vertex, its switches.
    pub(super) sizes: Vec<u32>,
    /// For each vertex and one more, where its edges start.
    first_edge: Vec<usize>,
    /// The far end of each edge, and its links.
    edges: Vec<(u32, u32)>,
}

impl Adjacency {
    /// A vertex for each switch, under the same number.
    pub fn of(graph: &Graph) -> Self {
        Self::gather((0..graph.switches()).map(|switch| {
            let links = graph.outputs(switch).chain(graph.inputs(switch));
            let hops = links.filter_map(|link| graph.links()[link].hop());
            (1, hops.map(move |(from, to)| (if from == switch { to } else { from }, 1)))
        }))
    }

    /// From each vertex's size and edges. Parallel edges are added up, and loops dropped.
    pub fn gather(vertices: impl Iterator<Item = (u32, impl Iterator<Item = (u32, u32)>)>) -> Self {
        let mut graph = Self { sizes: Vec::new(), first_edge: vec![0], edges: Vec::new() };
        let mut row = Vec::new();
        for (vertex, (size, edges)) in (0..).zip(vertices) {
            row.clear();
            row.extend(edges.filter(|edge| edge.0 != vertex));
            row.sort_unstable();
            let sum = |like: &[(u32, u32)]| (like[0].0, like.iter().map(|edge| edge.1).sum());
            graph.edges.extend(row.chunk_by(|a, b| a.0 == b.0).map(sum));
            graph.first_edge.push(graph.edges.len());
            graph.sizes.push(size);
        }
        graph
    }

    pub fn vertices(&self) -> usize {
        self.sizes.len()
    }

    pub(super) fn edges(&self, vertex: usize) -> impl Iterator<Item = (usize, u32)> {
        let edges = &self.edges[self.first_edge[vertex]..self.first_edge[vertex + 1]];
        edges.iter().map(|&(far, links)| (far as usize, links))
    }

    /// The vertices that `keep` chooses, numbered in their order, with the edges among them.
    pub fn part(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<_> = (0..self.vertices()).filter(|&vertex| keep(vertex)).collect();
        let mut numbers = vec![None; self.vertices()];
        (0..).zip(&kept).for_each(|(number, &vertex)| numbers[vertex] = Some(number));
        Self::gather(kept.iter().map(|&vertex| {
            let inside = self.edges(vertex).filter_map(|(far, links)| Some((numbers[far]?, links)));
            (self.sizes[vertex], inside)
        }))
    }

    /// Merges each vertex with the free neighbour that it has most links to, and says which new
    /// vertex each old one went into.
    pub(super) fn merge_neighbours(&self) -> (Self, Vec<u32>) {
        const FREE: u32 = u32::MAX;
        let mut merged_into = vec![FREE; self.vertices()];
        let mut pairs = Vec::new();
        for vertex in 0..self.vertices() {
            if merged_into[vertex] == FREE {
                let free = self.edges(vertex).filter(|&(far, _)| merged_into[far] == FREE);
                let mate = free.min_by_key(|&(far, links)| (Reverse(links), self.sizes[far]));
                let pair = [Some(vertex), mate.map(|(far, _)| far)].into_iter().flatten();
                pair.clone().for_each(|member| merged_into[member] = pairs.len() as u32);
                pairs.push(pair);
            }
        }
        let merged = Self::gather(pairs.into_iter().map(|pair| {
            let size = pair.clone().map(|member| self.sizes[member]).sum();
            let edges = pair.flat_map(|member| self.edges(member));
            (size, edges.map(|(far, links)| (merged_into[far], links)))
        }));
        (merged, merged_into)
    }
}
