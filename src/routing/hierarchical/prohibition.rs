//! Chooses the boundary turns to prohibit, so that the rest close no cycle.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::dependencies::Dependencies;

/// The order in which boundary turns are permitted, each unless it would close a cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// First those that the most pairs of terminals have no other shortest path without.
    Needed,
    /// First those that carry the most when packets split evenly among the shortest paths.
    Used,
    /// As `Needed`, but no turn leads to a lower dimension, not even by moving up a layer.
    DimensionOrder,
}

pub struct Prohibition {
    pub keeps_dimension_order: bool,
    /// By node, the resources that it may ask for within its layer.
    permitted: Vec<Vec<u32>>,
    /// The resources, each after all that it may ask for within its layer.
    pub order: Vec<u32>,
}

/// The pairs of terminals that take a boundary turn, by the two ways of counting them.
#[derive(Debug, Clone, Copy, Default)]
struct Demand {
    needed: f64,
    used: f64,
}

impl Prohibition {
    pub fn by_each<const N: usize>(network: &Dependencies, priorities: [Priority; N]) -> [Self; N] {
        let mut own: Vec<_> = network.nodes.iter().map(|node| node.nexts.clone()).collect();
        for &(from, to) in &network.boundary_turns {
            own[from as usize].retain(|&next| next != to);
        }
        let (before, after) = chains(&own[..network.resources()]);
        let demands = demands(network);
        priorities.map(|priority| {
            let keeps_dimension_order = priority == Priority::DimensionOrder;
            let mut turns = network.boundary_turns.clone();
            turns.retain(|&(from, to)| {
                !(keeps_dimension_order && network.breaks_dimension_order(from as usize, to))
            });
            // Of equals, a turn that joins shorter chains of dependencies is in the way of fewer.
            turns.sort_by_key(|turn @ &(from, to)| {
                let Demand { needed, used } = demands[turn];
                let pairs = if priority == Priority::Used { used } else { needed };
                (Reverse(pairs.ceil() as u64), before[from as usize] + after[to as usize])
            });
            let permitted = with_turns(own.clone(), &turns);
            let mut order = topological_order(&permitted[..network.resources()]);
            order.reverse();
            Self { keeps_dimension_order, permitted, order }
        })
    }

    #[inline]
    pub fn prohibits(&self, node: usize, next: u32) -> bool {
        !self.permitted[node].contains(&next)
    }
}

/// Adds each turn that closes no cycle.
fn with_turns(mut nexts: Vec<Vec<u32>>, turns: &[(u32, u32)]) -> Vec<Vec<u32>> {
    let mut seen = vec![None; nexts.len()];
    for &turn @ (from, to) in turns {
        let mut pending = vec![to];
        while let Some(node) = pending.pop().filter(|_| seen[from as usize] != Some(turn)) {
            if seen[node as usize].replace(turn) != Some(turn) {
                pending.extend(&nexts[node as usize]);
            }
        }
        if seen[from as usize] != Some(turn) {
            nexts[from as usize].push(to);
        }
    }
    nexts
}

/// The nodes of a graph without cycles, each before all that it leads to.
fn topological_order(nexts: &[Vec<u32>]) -> Vec<u32> {
    let mut waiting = vec![0u32; nexts.len()];
    nexts.iter().flatten().for_each(|&next| waiting[next as usize] += 1);
    let mut order: Vec<_> =
        (0..nexts.len() as u32).filter(|&it| waiting[it as usize] == 0).collect();
    let mut place = 0;
    while let Some(&node) = order.get(place) {
        place += 1;
        for &next in &nexts[node as usize] {
            waiting[next as usize] -= 1;
            order.extend((waiting[next as usize] == 0).then_some(next));
        }
    }
    order
}

/// By node, the longest chain that ends there, and the longest that starts there.
fn chains(nexts: &[Vec<u32>]) -> (Vec<u32>, Vec<u32>) {
    let (mut before, mut after) = (vec![0; nexts.len()], vec![0; nexts.len()]);
    let order = topological_order(nexts);
    let edges =
        |&from: &u32| nexts[from as usize].iter().map(move |&to| (from as usize, to as usize));
    for (from, to) in order.iter().flat_map(edges) {
        before[to] = before[to].max(before[from] + 1);
    }
    for (from, to) in order.iter().rev().flat_map(edges) {
        after[from] = after[from].max(after[to] + 1);
    }
    (before, after)
}

/// What each boundary turn would carry if none were prohibited.
fn demands(network: &Dependencies) -> HashMap<(u32, u32), Demand> {
    let Dependencies { graph, nodes, .. } = network;
    let mut demands: HashMap<_, _> =
        network.boundary_turns.iter().map(|&turn| (turn, Demand::default())).collect();
    let (mut previous, mut is_at_boundary) =
        (vec![Vec::new(); nodes.len()], vec![false; nodes.len()]);
    for (node, it) in nodes.iter().enumerate() {
        it.nexts.iter().for_each(|&next| previous[next as usize].push(node));
    }
    network.boundary_turns.iter().for_each(|turn| is_at_boundary[turn.0 as usize] = true);
    for destination in (0..graph.terminals()).filter(|_| network.has_boundary()) {
        let (steps, goal) = (network.own_steps(destination), graph.exit(destination).0);
        let mut hops: Vec<_> =
            nodes.iter().map(|node| (node.switch == goal).then_some(0)).collect();
        let mut reached: Vec<_> = (0..nodes.len()).filter(|&node| hops[node].is_some()).collect();
        let mut place = 0;
        while let Some(&next) = reached.get(place) {
            place += 1;
            for &node in &previous[next] {
                if hops[node].is_none() && network.allows(steps[node], next as u32) {
                    hops[node] = hops[next].map(|hops: u32| hops + 1);
                    reached.push(node);
                }
            }
        }
        let mut flows = vec![Demand::default(); network.resources()];
        flows.extend(network.senders.iter().map(|&pairs| Demand { needed: pairs, used: pairs }));
        for &node in reached.iter().rev() {
            let is_nearer = |next: &u32| {
                hops[*next as usize].map(|it| it + 1) == hops[node]
                    && network.allows(steps[node], *next)
            };
            let nearer = nodes[node].nexts.iter().copied().filter(is_nearer);
            let (Demand { needed, used }, count) = (flows[node], nearer.clone().count() as f64);
            let mut links = nearer.clone().map(|next| network.resource(next).0);
            let has_choice = links.next().is_some_and(|first| links.any(|link| link != first));
            for next in nearer {
                let turn = is_at_boundary[node].then(|| demands.get_mut(&(node as u32, next)));
                for sum in turn.flatten().into_iter().chain([&mut flows[next as usize]]) {
                    sum.needed += if has_choice { 0.0 } else { needed / count };
                    sum.used += used / count;
                }
            }
        }
    }
    demands
}
