//! Table routing along shortest paths, in any graph.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Position, Route, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::Graph;

/// Takes the fewest hops; among those the fewest link cycles; among those the lowest port.
/// Parallel links of one length take the destinations in turn. Any channel may be used, so nothing
/// here prevents deadlock.
#[derive(Debug)]
pub struct ShortestPath {
    switches: usize,
    /// For each destination, each switch's output; `Port::MAX` where no path leads there.
    outputs: Vec<Port>,
}

/// The parallel links of one length from one switch to another.
struct Bundle {
    from: SwitchId,
    cycles: u16,
    ports: SmallVec<[Port; 4]>,
    /// Which of them the next destination gets.
    turn: usize,
}

/// How a switch gets to the goal. The lesser of two is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    hops: u32,
    cycles: u64,
    port: Port,
    /// The switch that it leads to, and the bundle's place among those that arrive there.
    bundle: (SwitchId, u16),
}

const NO_WAY: Way = Way { hops: u32::MAX, cycles: 0, port: 0, bundle: (0, 0) };

impl ShortestPath {
    /// The most switches times terminals: a table of 512 MiB.
    pub const MAX_ENTRIES: u64 = 1 << 28;
    /// The most searches times one-way hops. Each switch that terminals receive from takes one.
    pub const MAX_STEPS: u64 = 1 << 30;

    /// `link_cycles` is the length of a link that has none of its own.
    pub fn new(graph: &Graph, link_cycles: u16) -> Self {
        let switches = graph.switches() as usize;
        let mut arriving = bundles_by_receiver(graph, link_cycles);
        let mut exits: Vec<(SwitchId, TerminalId)> =
            (0..graph.terminals()).map(|terminal| (graph.exit(terminal).0, terminal)).collect();
        exits.sort_unstable();

        let mut outputs = vec![Port::MAX; switches * exits.len()];
        let mut ways = vec![NO_WAY; switches];
        for together in exits.chunk_by(|a, b| a.0 == b.0) {
            let goal = together[0].0;
            search(&arriving, goal, &mut ways);
            for &(_, terminal) in together {
                let row = &mut outputs[terminal as usize * switches..][..switches];
                for (output, way) in row.iter_mut().zip(&ways) {
                    match way.hops {
                        0 => *output = graph.exit(terminal).1,
                        u32::MAX => {}
                        _ => {
                            let (next, place) = way.bundle;
                            *output = arriving[next as usize][usize::from(place)].next_port();
                        }
                    }
                }
            }
        }
        Self { switches, outputs }
    }
}

impl Bundle {
    fn next_port(&mut self) -> Port {
        let port = self.ports[self.turn];
        self.turn = if self.turn + 1 == self.ports.len() { 0 } else { self.turn + 1 };
        port
    }
}

fn bundles_by_receiver(graph: &Graph, link_cycles: u16) -> Vec<Vec<Bundle>> {
    let mut arriving: Vec<Vec<Bundle>> = (0..graph.switches()).map(|_| Vec::new()).collect();
    for from in 0..graph.switches() {
        let mut leaving = BTreeMap::<_, SmallVec<_>>::new();
        for (port, link) in (0..).zip(&graph.links()[graph.outputs(from)]) {
            if let Some((_, to)) = link.hop() {
                let cycles = link.cycles.map_or(link_cycles, u16::from);
                leaving.entry((to, cycles)).or_default().push(port);
            }
        }
        for ((to, cycles), ports) in leaving {
            arriving[to as usize].push(Bundle { from, cycles, ports, turn: 0 });
        }
    }
    arriving
}

/// Finds every switch's best way to `goal`, breadth first against the links. A switch's way is
/// final when its turn comes, since all that are a hop nearer have had theirs.
fn search(arriving: &[Vec<Bundle>], goal: SwitchId, ways: &mut [Way]) {
    ways.fill(NO_WAY);
    ways[goal as usize].hops = 0;
    let mut queue = std::collections::VecDeque::from([goal]);
    while let Some(next) = queue.pop_front() {
        let Way { hops, cycles, .. } = ways[next as usize];
        for (place, bundle) in (0..).zip(&arriving[next as usize]) {
            let best = &mut ways[bundle.from as usize];
            if best.hops <= hops {
                continue;
            }
            if best.hops == NO_WAY.hops {
                queue.push_back(bundle.from);
            }
            let cycles = cycles + u64::from(bundle.cycles);
            *best = Way { hops: hops + 1, cycles, port: bundle.ports[0], bundle: (next, place) }
                .min(*best);
        }
    }
}

impl Routing for ShortestPath {
    fn route(&self, at: Position, header: &Header) -> Route {
        let entry = header.destination as usize * self.switches + at.switch as usize;
        Route::on_any_channel(self.outputs[entry])
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use super::super::walk;
    use super::*;
    use crate::topology::GraphBuilder;
    use crate::topology::grid::Grid;

    /// One-way links as (from, to, cycles), where 0 cycles stands for the usual 2.
    fn graph(terminals: &[(u32, u32)], links: &[(u32, u32, u16)]) -> Graph {
        let mut builder = GraphBuilder::named((0..4).map(|name| name.to_string()).collect());
        for &(entry, exit) in terminals {
            builder.terminal(entry, exit);
        }
        for &(from, to, cycles) in links {
            builder.one_way(
                from,
                to,
                crate::topology::Own { cycles: NonZeroU16::new(cycles), width: None },
            );
        }
        builder.finish()
    }

    /// The switches after the first, for a terminal that enters at 0 and leaves at 3.
    fn path(links: &[(u32, u32, u16)]) -> Vec<u32> {
        let graph = graph(&[(0, 3)], links);
        walk(&graph, &ShortestPath::new(&graph, 2), 0, 0).iter().map(|hop| hop.0).collect()
    }

    #[test]
    fn hops_count_first_then_cycles_then_the_port() {
        assert_eq!(path(&[(0, 1, 1), (1, 3, 1), (0, 3, 50)]), [3]);
        assert_eq!(path(&[(0, 1, 1), (1, 3, 4), (0, 2, 0), (2, 3, 0)]), [2, 3]);
        assert_eq!(path(&[(0, 2, 3), (2, 3, 1), (0, 1, 0), (1, 3, 0)]), [2, 3]);
        assert_eq!(path(&[(0, 1, 3), (1, 3, 1), (0, 2, 0), (2, 3, 0)]), [1, 3]);
    }

    #[test]
    fn parallel_links_of_the_least_length_share_the_destinations() {
        // Only even terminals lie beyond the links, so their numbers alone would pick one link.
        let terminals = [(0, 1), (0, 0)].repeat(4);
        let graph = graph(&terminals, &[(0, 1, 0), (0, 1, 3), (0, 1, 2)]);
        let routing = ShortestPath::new(&graph, 2);
        let output = |destination| walk(&graph, &routing, 1, destination)[0].1.output;
        assert_eq!([0, 2, 4, 6].map(output), [4, 6, 4, 6]);
    }

    #[test]
    fn every_route_on_a_torus_is_as_short_as_its_coordinates_allow() {
        let grid = Grid { dims: vec![5, 4], torus: true };
        let graph = grid.graph();
        let routing = ShortestPath::new(&graph, 1);
        for source in 0..20 {
            for destination in 0..20 {
                let apart = grid.coordinates(source).zip(grid.coordinates(destination));
                let hops = apart
                    .zip(&grid.dims)
                    .map(|((a, b), size)| a.abs_diff(b).min(size - a.abs_diff(b)));
                assert_eq!(
                    walk(&graph, &routing, source, destination).len(),
                    hops.sum::<u32>() as usize
                );
            }
        }
    }
}
