//! Fills a routing table with the shortest paths that some rules allow, in any graph.

use std::collections::VecDeque;

use bitvec::slice::BitSlice;

use super::Table;
use super::channels::Layers;
use super::table::Ranking;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::{End, Graph, LinkId};

/// Each takes the fewest hops that it can, and among those the fewest link cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    /// Among equals the lowest port. Parallel links take the destinations in turn.
    LowestPort,
    /// Among equals the path that earlier destinations have loaded least.
    Balanced,
    /// Balanced, and up/down in this many layers of this many channels: free of deadlock.
    UpDown { layers: u8, channels: u8 },
}

/// The network to be searched.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    pub graph: &'a Graph,
    /// The length of a link that has none of its own.
    pub link_cycles: u16,
    /// By link, or empty.
    pub failed: &'a BitSlice,
}

#[derive(Debug)]
pub struct Found {
    pub table: Table,
    /// Over all pairs of terminals: those that it joins, their hops, and the most on one hop.
    pub pairs: u64,
    pub hops: u64,
    pub busiest: u64,
    /// By link, the pairs that take it.
    pub loads: Vec<u64>,
}

/// How a packet gets to the goal from one switch in one phase. The lesser of two is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    hops: u32,
    cycles: u64,
    /// The path's load, or else the lowest port to the next switch.
    choice: u64,
    /// How often the link has been taken.
    turn: u32,
    link: u32,
    /// The switch and phase that it leads to.
    next: u32,
}

const NO_WAY: Way = Way { hops: u32::MAX, cycles: 0, choice: 0, turn: 0, link: 0, next: 0 };

/// A hop as the search meets it, from its far end.
struct Arrival {
    link: u32,
    from: SwitchId,
    cycles: u16,
    /// Of the links between the same two switches.
    lowest_port: Port,
}

/// What is kept from one destination's search to the next.
struct Searcher<'a> {
    search: Search<'a>,
    rules: Rules,
    found: Found,
    arriving: Vec<Vec<Arrival>>,
    /// By link: the pairs of terminals, and the destinations, that take it.
    loads: Vec<(u64, u32)>,
    /// By switch and then phase.
    ways: Vec<Way>,
    /// Those that have a way, the nearest first.
    reached: Vec<u32>,
}

impl Search<'_> {
    /// The most terminals times one-way hops times phases.
    pub const MAX_STEPS: u64 = 1 << 31;

    /// The table's entries, and the steps of the search.
    pub fn size(&self, rules: Rules) -> [u64; 2] {
        let phases = if let Rules::UpDown { layers, .. } = rules { 2 * layers } else { 1 };
        let each = u64::from(self.graph.terminals()) * u64::from(phases);
        let hops = self.graph.links().len() as u64 - 2 * u64::from(self.graph.terminals());
        [each * u64::from(self.graph.switches()), each * hops]
    }

    pub fn fill(self, rules: Rules) -> Found {
        self.fill_first(self.graph.terminals(), rules)
    }

    /// The entries of the first destinations, which later ones never change.
    pub(super) fn fill_first(self, destinations: u32, rules: Rules) -> Found {
        let graph = self.graph;
        let ranking = match rules {
            Rules::UpDown { layers: count, channels } => Some(Ranking {
                graph: graph.clone(),
                ranks: self.ranks(),
                layers: Layers::new(channels, count),
                count,
                spare: Vec::new(),
            }),
            _ => None,
        };
        let table = Table::blank(graph, ranking);
        let mut searcher = Searcher {
            search: self,
            rules,
            arriving: self.arrivals(),
            loads: vec![(0, 0); graph.links().len()],
            ways: vec![NO_WAY; table.row(0).len()],
            reached: Vec::new(),
            found: Found { table, pairs: 0, hops: 0, busiest: 0, loads: Vec::new() },
        };
        let mut senders = vec![0; graph.switches() as usize];
        for terminal in (0..graph.terminals()).filter(|&it| self.can_send(it)) {
            senders[graph.entry(terminal).0 as usize] += 1;
        }
        for destination in 0..destinations {
            searcher.explore(destination);
            searcher.write(destination);
            searcher.load(&senders);
        }
        let loads: Vec<_> = searcher.loads.iter().map(|load| load.0).collect();
        Found { busiest: loads.iter().copied().max().unwrap_or(0), loads, ..searcher.found }
    }

    fn works(&self, link: LinkId) -> bool {
        self.failed.get(link).is_none_or(|failed| !*failed)
    }

    fn can_send(&self, terminal: TerminalId) -> bool {
        self.works(self.graph.leaving(End::Terminal(terminal)))
    }

    /// A switch's working hops: each one's port, link and far switch.
    fn hops(&self, from: SwitchId) -> impl Iterator<Item = (Port, LinkId, SwitchId)> {
        let outputs = (0..).zip(self.graph.outputs(from)).filter(|it| self.works(it.1));
        outputs.filter_map(|(port, link)| Some((port, link, self.graph.links()[link].hop()?.1)))
    }

    fn arrivals(&self) -> Vec<Vec<Arrival>> {
        let mut arriving: Vec<Vec<Arrival>> = Vec::new();
        arriving.resize_with(self.graph.switches() as usize, Vec::new);
        for from in 0..self.graph.switches() {
            for (port, link, to) in self.hops(from) {
                let arriving = &mut arriving[to as usize];
                let parallel = arriving.last().filter(|last| last.from == from);
                let lowest_port = parallel.map_or(port, |last| last.lowest_port);
                let cycles = self.graph.links()[link].cycles.map_or(self.link_cycles, u16::from);
                arriving.push(Arrival { link: link as u32, from, cycles, lowest_port });
            }
        }
        arriving
    }

    /// Breadth first from switch 0, so that over two-way links every switch has a way up to it.
    fn ranks(&self) -> Vec<u32> {
        let (mut ranks, mut next) = (vec![u32::MAX; self.graph.switches() as usize], 0);
        for root in 0..self.graph.switches() {
            let mut queue = VecDeque::from([root]);
            while let Some(switch) = queue.pop_front() {
                if ranks[switch as usize] == u32::MAX {
                    (ranks[switch as usize], next) = (next, next + 1);
                    queue.extend(self.hops(switch).map(|hop| hop.2));
                }
            }
        }
        ranks
    }
}

impl Searcher<'_> {
    /// Breadth first against the links. A way is final when its turn comes, since all that are a
    /// hop nearer have had theirs.
    fn explore(&mut self, destination: TerminalId) {
        let Self { search, rules, found: Found { table, .. }, ways, reached, .. } = self;
        reached.drain(..).for_each(|state| ways[state as usize] = NO_WAY);
        let (exit, phases) = (search.graph.reaching(End::Terminal(destination)), table.phases());
        if !search.works(exit) {
            return;
        }
        let goal = search.graph.exit(destination).0 as usize * phases;
        ways[goal..goal + phases].fill(Way { hops: 0, link: exit as u32, ..NO_WAY });
        reached.extend((goal..goal + phases).map(|state| state as u32));
        let mut place = 0;
        while let Some(&next) = reached.get(place) {
            place += 1;
            let (to, phase) = (next as usize / phases, next as usize % phases);
            let onward = ways[next as usize];
            for &Arrival { link, from, cycles, lowest_port } in &self.arriving[to] {
                let (load, turn) = self.loads[link as usize];
                let is_balanced = *rules != Rules::LowestPort;
                let choice = if is_balanced { onward.choice + load } else { lowest_port.into() };
                let (hops, cycles) = (onward.hops + 1, onward.cycles + u64::from(cycles));
                let leads_here = |&before: &usize| {
                    let hop = (from, to as SwitchId);
                    table.ranking.as_ref().is_none_or(|it| it.after(before, hop) == phase)
                };
                for before in (phase.saturating_sub(1)..=phase).filter(leads_here) {
                    let state = from as usize * phases + before;
                    if ways[state].hops == NO_WAY.hops {
                        reached.push(state as u32);
                    }
                    ways[state] = ways[state].min(Way { hops, cycles, choice, turn, link, next });
                }
            }
        }
    }

    fn write(&mut self, destination: TerminalId) {
        let (table, links) = (&mut self.found.table, self.search.graph.links());
        let (row, phases) = (table.row(destination), table.phases());
        for &state in &self.reached {
            if let End::Switch(_, output) = links[self.ways[state as usize].link as usize].from {
                table.outputs[row.start + state as usize] = output;
            }
        }
        let Some(ranking) = &mut table.ranking else { return };
        ranking.spare.extend(self.ways.chunks(phases).map(|ways| {
            let higher = (ways[0].next as usize..).step_by(2).take(ranking.count.into()).skip(1);
            let is_as_short =
                |&state: &usize| self.ways[state].hops.wrapping_add(1) == ways[0].hops;
            let has_hops = (1..NO_WAY.hops).contains(&ways[0].hops);
            higher.take_while(|state| has_hops && is_as_short(state)).count() as u8
        }));
    }

    /// Adds the paths from all senders to the loads, the farthest first.
    fn load(&mut self, senders: &[u64]) {
        let phases = self.found.table.phases();
        let mut through = vec![0; self.ways.len()];
        for &state in self.reached.iter().rev() {
            let (state, Way { hops, link, next, .. }) = (state as usize, self.ways[state as usize]);
            let own = if state % phases == 0 { senders[state / phases] } else { 0 };
            self.found.pairs += own;
            let pairs = through[state] + own;
            if hops > 0 && pairs > 0 {
                through[next as usize] += pairs;
                self.found.hops += pairs;
                let (load, turns) = &mut self.loads[link as usize];
                (*load, *turns) = (*load + pairs, *turns + 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use super::super::{Route, hops};
    use super::*;
    use crate::base::packet::Header;
    use crate::topology::{GraphBuilder, Overrides};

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
                Overrides { cycles: NonZeroU16::new(cycles), ..Overrides::default() },
            );
        }
        builder.finish()
    }

    fn fill(graph: &Graph, rules: Rules) -> Found {
        Search { graph, link_cycles: 2, failed: BitSlice::empty() }.fill(rules)
    }

    fn path(graph: &Graph, rules: Rules, source: u32, destination: u32) -> Vec<(u32, Route)> {
        hops(graph, &fill(graph, rules).table, source, Header { destination, ..Header::default() })
    }

    #[test]
    fn hops_count_first_then_cycles_then_the_port() {
        let path = |links: &[_]| -> Vec<u32> {
            path(&graph(&[(0, 3)], links), Rules::LowestPort, 0, 0).iter().map(|it| it.0).collect()
        };
        assert_eq!(path(&[(0, 1, 1), (1, 3, 1), (0, 3, 50)]), [3]);
        assert_eq!(path(&[(0, 1, 1), (1, 3, 4), (0, 2, 0), (2, 3, 0)]), [2, 3]);
        assert_eq!(path(&[(0, 2, 3), (2, 3, 1), (0, 1, 0), (1, 3, 0)]), [2, 3]);
        assert_eq!(path(&[(0, 1, 3), (1, 3, 1), (0, 2, 0), (2, 3, 0)]), [1, 3]);
    }

    #[test]
    fn parallel_links_of_the_least_length_share_the_destinations() {
        // Only even terminals lie beyond the links, so their numbers alone would pick one link.
        let graph = graph(&[(0, 1), (0, 0)].repeat(4), &[(0, 1, 0), (0, 1, 3), (0, 1, 2)]);
        let output = |destination| path(&graph, Rules::LowestPort, 1, destination)[0].1.output;
        assert_eq!([0, 2, 4, 6].map(output), [4, 6, 4, 6]);
    }

    #[test]
    fn balancing_halves_the_load_where_there_are_two_ways() {
        let graph = graph(&[(0, 3); 4], &[(0, 1, 0), (1, 3, 0), (0, 2, 0), (2, 3, 0)]);
        assert_eq!(
            [Rules::LowestPort, Rules::Balanced].map(|it| fill(&graph, it).busiest),
            [16, 8]
        );
    }

    #[test]
    fn a_one_way_ring_needs_a_second_layer_for_its_closing_link() {
        let ring = [(0, 1, 0), (1, 2, 0), (2, 3, 0), (3, 0, 0)];
        let graph = graph(&[(0, 0), (1, 1), (2, 2), (3, 3)], &ring);
        let rules = |layers| Rules::UpDown { layers, channels: 2 };
        assert_eq!([1, 2].map(|layers| fill(&graph, rules(layers)).pairs), [13, 16]);
        let channels = |from, to| -> Vec<u64> {
            path(&graph, rules(2), from, to).iter().map(|hop| hop.1.channels & 3).collect()
        };
        assert_eq!(channels(2, 1), [1, 2, 2]);
        assert_eq!(channels(0, 2), [3, 1]);
    }
}
