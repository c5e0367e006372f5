//! Sets all the switches of a rearrangeable network at once, so that no two paths share a link.
//!
//! A Benes network is two outer stages round some smaller ones, and so are a Clos network and,
//! folded, a fat tree. The looping algorithm gives each connection a subnetwork that no other on its
//! first or its last switch has, and then does the same one level further in.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::base::{SwitchId, TerminalId};
use crate::topology::{End, Graph, LinkId};

/// A source and its destination.
pub type Connection = (TerminalId, TerminalId);

/// The nesting of a network that passes every permutation. It is read off the wiring.
#[derive(Debug, Clone)]
pub struct Rearrangeable {
    /// For each switch, the link to each subnetwork, and the link from each.
    branches: Vec<[Vec<LinkId>; 2]>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// For each connection, the link by which it leaves each switch.
    pub paths: Vec<Vec<LinkId>>,
    /// How often a connection was given a subnetwork. With 2x2 switches that is once at each level:
    /// N (log N - 1) for a whole permutation. Larger ones must sometimes move earlier connections.
    pub steps: u64,
}

/// The two ends from which a path grows towards the middle.
const SIDES: [usize; 2] = [0, 1];

/// The switch that a link leads to from one side: its receiver, or its sender.
fn beyond(graph: &Graph, link: LinkId, side: usize) -> Option<SwitchId> {
    graph.links()[link].hop().map(|(from, to)| [to, from][side])
}

/// A switch's outputs, or its inputs.
fn onward(graph: &Graph, switch: SwitchId, side: usize) -> Vec<LinkId> {
    if side == 0 { graph.outputs(switch).collect() } else { graph.inputs(switch).collect() }
}

fn outer_switches(graph: &Graph, (source, destination): Connection) -> [SwitchId; 2] {
    [graph.entry(source).0, graph.exit(destination).0]
}

/// Each switch's hops from the nearest terminal, with or against the links.
fn levels(graph: &Graph) -> Vec<u32> {
    let mut levels = vec![u32::MAX; graph.switches() as usize];
    let outermost = (0..graph.terminals()).flat_map(|it| outer_switches(graph, (it, it)));
    let mut queue: VecDeque<_> = outermost.map(|switch| (switch, 0)).collect();
    while let Some((switch, level)) = queue.pop_front() {
        if levels[switch as usize] == u32::MAX {
            levels[switch as usize] = level;
            for side in SIDES {
                let links = onward(graph, switch, side).into_iter();
                queue
                    .extend(links.filter_map(|link| Some((beyond(graph, link, side)?, level + 1))));
            }
        }
    }
    levels
}

impl Rearrangeable {
    /// `None` unless every switch has one link to each subnetwork within it, and no more
    /// connections to carry than there are subnetworks.
    pub fn of(graph: &Graph) -> Option<Self> {
        let levels = levels(graph);
        let level = |switch: SwitchId| levels[switch as usize];
        let mut outwards: Vec<_> = (0..graph.switches()).collect();
        outwards.sort_by_key(|&switch| std::cmp::Reverse(level(switch)));
        let mut branches = vec![[Vec::new(), Vec::new()]; levels.len()];
        // A subnetwork goes by the number of its first middle switch.
        let mut subnetwork: Vec<_> = (0..graph.switches()).collect();
        for &switch in outwards.chunk_by(|&a, &b| level(a) == level(b)).skip(1).flatten() {
            for side in SIDES {
                let within =
                    |link| beyond(graph, link, side).filter(|&it| level(it) > level(switch));
                let mut links = onward(graph, switch, side);
                links.retain(|&link| within(link).is_some());
                let name = |link| within(link).map(|it| subnetwork[it as usize]);
                links.sort_by_key(|&link| name(link));
                if let Some(first) = links.first().and_then(|&link| name(link)) {
                    subnetwork[switch as usize] = first;
                }
                branches[switch as usize][side] = links;
            }
        }

        let name = |switch: SwitchId| subnetwork[switch as usize];
        let mut parts = BTreeMap::new();
        for switch in outwards.iter().copied().filter(|&it| level(it) < level(outwards[0])) {
            for side in SIDES {
                let is_outer = |link: &LinkId| {
                    beyond(graph, *link, 1 - side).is_none_or(|it| level(it) < level(switch))
                };
                let carried = onward(graph, switch, 1 - side).into_iter().filter(is_outer).count();
                let links = branches[switch as usize][side].iter();
                let names: Vec<_> =
                    links.filter_map(|&link| beyond(graph, link, side).map(name)).collect();
                let is_like_the_rest = carried == 0
                    || *parts.entry((level(switch), name(switch))).or_insert(names.clone())
                        == names;
                if carried > names.len() || !names.is_sorted_by(|a, b| a < b) || !is_like_the_rest {
                    return None;
                }
            }
        }
        let mut outermost = (0..graph.terminals()).flat_map(|it| outer_switches(graph, (it, it)));
        let whole = name(outermost.next()?);
        outermost.all(|switch| name(switch) == whole).then_some(Self { branches })
    }

    /// Routes a partial permutation: no terminal may be a source twice, or a destination twice.
    pub fn set(&self, graph: &Graph, connections: &[Connection]) -> Settings {
        let mut ends: Vec<_> = connections.iter().map(|&it| outer_switches(graph, it)).collect();
        let mut halves = vec![[Vec::new(), Vec::new()]; ends.len()];
        let mut looping =
            Looping { network: self, users: vec![None; graph.links().len()], steps: 0 };
        while ends.iter().any(|[first, last]| first != last) {
            for (connection, subnetwork) in looping.share_out(&ends) {
                for side in SIDES {
                    let link = self.branches(ends[connection][side], side)[subnetwork];
                    halves[connection][side].push(link);
                    ends[connection][side] = beyond(graph, link, side).expect("a branch is a hop");
                }
            }
        }
        let join = |([there, back], &(_, destination)): ([Vec<LinkId>; 2], &Connection)| {
            let last = graph.reaching(End::Terminal(destination));
            there.into_iter().chain(back.into_iter().rev()).chain([last]).collect()
        };
        let paths = halves.into_iter().zip(connections).map(join).collect();
        Settings { paths, steps: looping.steps }
    }

    fn branches(&self, switch: SwitchId, side: usize) -> &[LinkId] {
        &self.branches[switch as usize][side]
    }
}

struct Looping<'a> {
    network: &'a Rearrangeable,
    /// For each link, the connection that has it.
    users: Vec<Option<usize>>,
    steps: u64,
}

impl Looping<'_> {
    /// A subnetwork for each connection whose `ends` have not met.
    fn share_out(&mut self, ends: &[[SwitchId; 2]]) -> Vec<(usize, usize)> {
        let open = (0..ends.len()).filter(|&it| ends[it][0] != ends[it][1]);
        let mut waiting = HashMap::<_, Vec<_>>::new();
        for (connection, side) in open.clone().flat_map(|it| SIDES.map(|side| (it, side))) {
            waiting.entry((ends[connection][side], side)).or_default().push(connection);
        }
        let mut given = vec![None; ends.len()];
        let mut next: Vec<_> = open.rev().collect();
        // Following each loop of connections that share switches is what spares 2x2 ones any move.
        while let Some(connection) = next.pop() {
            if given[connection].is_none() {
                self.place(connection, ends, &mut given);
                let sharing = SIDES.map(|side| waiting.remove(&(ends[connection][side], side)));
                next.extend(sharing.into_iter().flatten().flatten());
            }
        }
        given.into_iter().enumerate().filter_map(|(place, it)| Some((place, it?))).collect()
    }

    fn place(&mut self, connection: usize, ends: &[[SwitchId; 2]], given: &mut [Option<usize>]) {
        let network = self.network;
        let link = |connection: usize, side: usize, subnetwork: usize| {
            network.branches(ends[connection][side], side)[subnetwork]
        };
        let is_free = |side, subnetwork| self.users[link(connection, side, subnetwork)].is_none();
        let subnetworks = 0..network.branches(ends[connection][0], 0).len();
        let common = subnetworks.clone().find(|&it| is_free(0, it) && is_free(1, it));
        let free = SIDES.map(|side| {
            let own = || subnetworks.clone().find(|&it| is_free(side, it));
            common.or_else(own).expect("a switch has a subnetwork for each of its connections")
        });
        // With none free at both ends, a chain of connections changes between the two.
        let mut chain = vec![connection];
        let mut side = 0;
        while let Some(blocker) = self.users[link(chain[chain.len() - 1], 1 - side, free[side])] {
            chain.push(blocker);
            side = 1 - side;
        }
        for (&moved, side) in chain.iter().flat_map(|it| SIDES.map(|side| (it, side))) {
            if let Some(old) = given[moved] {
                self.users[link(moved, side, old)] = None;
            }
        }
        for (&moved, &subnetwork) in chain.iter().zip(free.iter().cycle()) {
            given[moved] = Some(subnetwork);
            for side in SIDES {
                self.users[link(moved, side, subnetwork)] = Some(moved);
            }
        }
        self.steps += chain.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::{Purpose, Stream};
    use crate::topology::grid::Grid;
    use crate::topology::{GraphBuilder, Overrides};

    /// Stages of switches that are numbered by `digits` digits; each gap changes one of them.
    fn staged(radix: u32, digits: u32, gaps: &[u32], folded: bool) -> Graph {
        let (rows, last) = (radix.pow(digits), gaps.len() as u32);
        let mut builder = GraphBuilder::named(vec![String::new(); (rows * (last + 1)) as usize]);
        for row in (0..rows * radix).map(|terminal| terminal / radix) {
            builder.terminal(row, if folded { row } else { last * rows + row });
        }
        for (stage, weight) in (0..).zip(gaps.iter().map(|&digit| radix.pow(digit))) {
            for (row, digit) in (0..rows).flat_map(|row| (0..radix).map(move |it| (row, it))) {
                let other = row - row / weight % radix * weight + digit * weight;
                let join = if folded { GraphBuilder::two_way } else { GraphBuilder::one_way };
                join(
                    &mut builder,
                    stage * rows + row,
                    (stage + 1) * rows + other,
                    Overrides::default(),
                );
            }
        }
        builder.finish()
    }

    fn benes(radix: u32, digits: u32) -> Graph {
        staged(radix, digits, &Vec::from_iter((0..digits).chain((0..digits).rev())), false)
    }

    /// Checks the paths of a random permutation's every `nth` connection, and gives the steps.
    fn steps(graph: &Graph, seed: u64, nth: usize) -> u64 {
        let mut stream = Stream::new(seed, Purpose::Permutation, 0);
        let mut destinations: Vec<_> = (0..graph.terminals()).collect();
        destinations.sort_by_cached_key(|_| stream.below(u32::MAX));
        let connections: Vec<_> = (0..).zip(destinations).step_by(nth).collect();
        let Settings { paths, steps } = Rearrangeable::of(graph).unwrap().set(graph, &connections);
        let mut used = BTreeSet::new();
        for (&(source, destination), path) in connections.iter().zip(paths) {
            let mut at = graph.links()[graph.leaving(End::Terminal(source))].to;
            for link in path {
                assert!(matches!(at, End::Switch(it, _) if graph.outputs(it).contains(&link)));
                assert!(used.insert(link));
                at = graph.links()[link].to;
            }
            assert_eq!(at, End::Terminal(destination));
        }
        steps
    }

    #[test]
    fn a_benes_network_is_set_in_n_log_n_steps() {
        for (levels, seed) in (0..9).flat_map(|levels| (0..8).map(move |seed| (levels, seed))) {
            let (graph, ports) = (benes(2, levels), 2u64 << levels);
            assert_eq!(steps(&graph, seed, 1), ports * u64::from(levels));
            assert_eq!(steps(&graph, seed, 3), ports.div_ceil(3) * u64::from(levels));
        }
    }

    #[test]
    fn larger_switches_and_fat_trees_are_set_too() {
        for graph in [benes(3, 3), benes(7, 1), staged(4, 2, &[0, 1], true)] {
            for seed in 0..50 {
                assert!(steps(&graph, seed, 1) > steps(&graph, seed, 2));
            }
        }
    }

    #[test]
    fn networks_that_block_are_not_taken_for_rearrangeable() {
        let mesh = Grid { dims: vec![3, 3], torus: false }.graph();
        let cubes =
            [&[0, 1][..], &[0, 1, 0], &[0, 1, 0, 1], &[0, 0]].map(|it| staged(2, 2, it, false));
        assert!(cubes.iter().chain([&mesh]).all(|graph| Rearrangeable::of(graph).is_none()));
    }
}
