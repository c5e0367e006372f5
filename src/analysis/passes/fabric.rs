//! The links that connections compete for, and the paths that each may take.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Connection, MAX_FIRST_STEPS};
use crate::analysis::Budget;
use crate::base::error::{Error, Result};
use crate::netlist::Outline;
use crate::topology::End;
use crate::topology::digraph::{Digraph, Node, Search};

/// The most paths that are listed: for one connection, and for all.
const MOST_LISTED: [usize; 2] = [1 << 14, 1 << 20];
/// Listing gives up after this many steps for each path that it has room for.
const STEPS_PER_PATH: usize = 32;

/// Link numbers. Those past the graph's own are buses.
pub type Path = Vec<u32>;

/// The paths of one connection.
#[derive(Debug)]
pub struct Ways {
    ends: [Node; 2],
    /// All of them, shortest first, if they are few.
    pub listed: Option<Vec<Path>>,
}

pub struct Fabric {
    /// The switches, the sources, the destinations, and the far sides of the switches' buses.
    graph: Digraph,
    first_terminal: [Node; 2],
    pub links: usize,
    /// For each node, the cheapest cost so far, and the node and link before it.
    reached: Vec<(f64, Node, u32)>,
}

const UNREACHED: (f64, Node, u32) = (f64::INFINITY, 0, 0);

impl Fabric {
    pub fn new(outline: &Outline) -> Self {
        let (switches, terminals) = (outline.graph.switches(), outline.graph.terminals());
        let first_terminal = [switches, switches + terminals];
        let far_sides: BTreeMap<_, _> =
            outline.buses.iter().map(|bus| bus.0).zip(switches + 2 * terminals..).collect();
        let node = |end, side: usize| match end {
            End::Switch(it, _) => *far_sides.get(&it).filter(|_| side == 0).unwrap_or(&it),
            End::Terminal(terminal) => first_terminal[side] + terminal,
        };
        let links = outline.graph.links().iter().map(|it| (node(it.from, 0), node(it.to, 1)));
        let buses = outline.buses.iter().flat_map(|&(switch, bus)| {
            std::iter::repeat_n((switch, far_sides[&switch]), bus.count.into())
        });
        let nodes = (switches + 2 * terminals) as usize + far_sides.len();
        let arcs = links.chain(buses).zip(0..).map(|((from, to), id)| (from, to, id));
        let graph = Digraph::new(nodes, arcs);
        Self { links: graph.arc_count(), graph, first_terminal, reached: vec![UNREACHED; nodes] }
    }

    pub fn survey(&self, connections: &[Connection]) -> Result<Vec<Ways>> {
        let (backwards, mut search) = (self.graph.reversed(), Search::new(&self.graph));
        let room = MOST_LISTED[0].min(MOST_LISTED[1] / connections.len().max(1));
        let mut is_on_path = vec![false; self.graph.nodes()];
        let ways = connections.iter().map(|&(source, destination)| {
            let ends = [self.first_terminal[0] + source, self.first_terminal[1] + destination];
            let steps = search.run(&backwards, ends[1]) * connections.len();
            if !search.has_reached(ends[0]) {
                let message =
                    format!("no path leads from terminal {source} to terminal {destination}");
                return Err(Error::new(message).remedy("add a link, or give other `--connections`"));
            }
            if steps > MAX_FIRST_STEPS {
                let message = format!(
                    "finding the paths would take {steps} steps, and the limit is {MAX_FIRST_STEPS}"
                );
                return Err(
                    Error::new(message).remedy("use a smaller network, or fewer connections")
                );
            }
            Ok(Ways { ends, listed: self.list(ends, &search, room, &mut is_on_path) })
        });
        ways.collect()
    }

    /// Every path that passes no node twice, among the nodes that `lead` to the end.
    fn list(
        &self,
        [start, end]: [Node; 2],
        lead: &Search,
        room: usize,
        is_on_path: &mut [bool],
    ) -> Option<Vec<Path>> {
        let (mut paths, mut budget) = (Vec::<Path>::new(), Budget((room * STEPS_PER_PATH) as u64));
        // Each node on the path, with the link that led there and the arcs yet to try.
        let mut stack = vec![(start, 0, self.graph.from(start).iter())];
        while let Some((node, _, arcs)) = stack.last_mut() {
            let is_hopeless = paths.len() > room || budget.is_spent();
            match arcs.find(|arc| lead.has_reached(arc.to) && !is_on_path[arc.to as usize]) {
                Some(arc) if !is_hopeless && arc.to == end => {
                    paths.push(stack[1..].iter().map(|it| it.1).chain([arc.id]).collect());
                }
                Some(arc) if !is_hopeless => {
                    budget.spend(1);
                    is_on_path[arc.to as usize] = true;
                    stack.push((arc.to, arc.id, self.graph.from(arc.to).iter()));
                }
                _ => {
                    is_on_path[*node as usize] = false;
                    stack.pop();
                }
            }
        }
        paths.sort_by_key(Vec::len);
        (paths.len() <= room && !budget.is_spent()).then_some(paths)
    }

    /// The path whose links `cost` least, and that cost.
    pub fn cheapest(
        &mut self,
        ways: &Ways,
        cost: impl Fn(usize) -> f64,
        budget: &mut Budget,
    ) -> (f64, Path) {
        let few = |paths: &&Vec<Path>| paths.len() * paths[0].len() < self.links;
        let Some(paths) = ways.listed.as_ref().filter(few) else {
            return self.dijkstra(ways.ends, cost, budget);
        };
        budget.spend(paths.len() * paths[0].len());
        let costs = paths.iter().map(|path| (path.iter().map(|&it| cost(it as usize)).sum(), path));
        let (least, path) =
            costs.min_by(|a, b| f64::total_cmp(&a.0, &b.0)).expect("there is a path");
        (least, path.clone())
    }

    fn dijkstra(
        &mut self,
        [start, end]: [Node; 2],
        cost: impl Fn(usize) -> f64,
        budget: &mut Budget,
    ) -> (f64, Path) {
        self.reached[start as usize].0 = 0.0;
        // Numbers that are not negative are ordered as their bits are.
        let (mut queue, mut touched) = (BinaryHeap::from([Reverse((0, start))]), vec![start]);
        while let Some(Reverse((bits, node))) = queue.pop().filter(|it| it.0.1 != end) {
            let so_far = f64::from_bits(bits);
            if so_far > self.reached[node as usize].0 {
                continue;
            }
            budget.spend(1 + self.graph.from(node).len());
            for arc in self.graph.from(node) {
                let total = so_far + cost(arc.id as usize);
                if total < self.reached[arc.to as usize].0 {
                    self.reached[arc.to as usize] = (total, node, arc.id);
                    queue.push(Reverse((total.to_bits(), arc.to)));
                    touched.push(arc.to);
                }
            }
        }
        let (total, mut path, mut node) = (self.reached[end as usize].0, Vec::new(), end);
        while node != start {
            let (_, before, link) = self.reached[node as usize];
            path.push(link);
            node = before;
        }
        path.reverse();
        touched.into_iter().for_each(|node| self.reached[node as usize] = UNREACHED);
        (total, path)
    }
}
