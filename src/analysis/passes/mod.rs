//! How many passes some connections need, when a link carries one of them in each pass.
//!
//! The question is NP-hard in general. So `bound` proves that some passes are needed and finds a
//! first schedule, `negotiate` takes passes away from that while it can, and `exact` settles what
//! is left between the two if the network is small.

mod bound;
mod exact;
mod fabric;
mod negotiate;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Budget;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};
use crate::netlist::Outline;
use crate::routing::settings::{Connection, Rearrangeable};
use crate::topology::{End, Graph};
use exact::Verdict;
use fabric::{Fabric, Path, Ways};

/// In a file.
pub const MAX_CONNECTIONS: usize = 1 << 16;
/// For a census. Ten would have 3.6 million permutations.
const MAX_TERMINALS: u32 = 9;
/// For each method.
const STEPS: u64 = 1 << 27;
/// For finding every connection one path.
const MAX_FIRST_STEPS: usize = 1 << 29;
const CENSUS_STEPS: u64 = 1 << 32;

/// A connection's pass, counted from 0, and its path.
type Slot = (usize, Path);

#[derive(Debug, Clone, Serialize)]
pub struct Passes {
    pub connections: usize,
    pub passes: usize,
    pub lower_bound: usize,
    pub proved_least: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Vec<Scheduled>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Scheduled {
    pub pass: usize,
    pub source: TerminalId,
    pub destination: TerminalId,
    pub switches: Vec<String>,
}

/// The passes of every permutation.
#[derive(Debug, Clone, Serialize)]
pub struct Census {
    pub permutations: u64,
    pub one_pass: u64,
    /// How many permutations take each number of passes.
    pub by_passes: BTreeMap<usize, u64>,
    /// How many of them might do with fewer.
    pub not_proved_least: u64,
}

impl Passes {
    pub fn of(outline: &Outline, connections: &[Connection], with_schedule: bool) -> Result<Self> {
        let graph = &outline.graph;
        let is_permutation = connections.iter().map(|it| it.0).all_unique()
            && connections.iter().map(|it| it.1).all_unique();
        let (slots, lower_bound) = match rearrangeable(outline).filter(|_| is_permutation) {
            Some(network) => (by_looping(graph, &network, connections), 1),
            None => {
                let mut fabric = Fabric::new(outline);
                let ways = fabric.survey(connections)?;
                solve(&mut fabric, &ways.iter().collect_vec(), &mut Budget(3 * STEPS))
            }
        };
        let scheduled = |((pass, path), &(source, destination)): (&Slot, &Connection)| {
            let links = path.iter().filter_map(|&link| graph.links().get(link as usize));
            let left = links.filter(|link| matches!(link.from, End::Switch(..)));
            let switches = left.map(|link| graph.node_name(link.from)).collect();
            Scheduled { pass: pass + 1, source, destination, switches }
        };
        let schedule = with_schedule.then(|| {
            slots.iter().zip(connections).map(scheduled).sorted_by_key(|it| it.pass).collect()
        });
        let (connections, passes) = (connections.len(), count(&slots));
        Ok(Self { connections, passes, lower_bound, proved_least: passes == lower_bound, schedule })
    }
}

impl Census {
    pub fn of(outline: &Outline) -> Result<Self> {
        let (graph, terminals) = (&outline.graph, outline.graph.terminals());
        let refuse = |message: String| {
            Err(Error::new(message).remedy("use a smaller network, or `--pattern`"))
        };
        if terminals > MAX_TERMINALS {
            return refuse(format!(
                "takes up to {MAX_TERMINALS} terminals, and there are {terminals}"
            ));
        }
        let (mut fabric, network) = (Fabric::new(outline), rearrangeable(outline));
        let ways = fabric.survey(&(0..terminals).cartesian_product(0..terminals).collect_vec())?;
        let (mut by_passes, mut not_proved_least) = (BTreeMap::new(), 0);
        let mut budget = Budget(CENSUS_STEPS);
        for destinations in (0..terminals).permutations(terminals as usize) {
            let connections = (0..).zip(destinations).collect_vec();
            let (passes, least) = if let Some(network) = &network {
                (count(&by_looping(graph, network, &connections)), 1)
            } else {
                let of_pair = |&(from, to): &Connection| &ways[(from * terminals + to) as usize];
                let ways = connections.iter().map(of_pair).collect_vec();
                solve_small(&mut fabric, &ways, &mut budget)
            };
            if budget.is_spent() {
                return refuse("the network has too many paths to try every permutation".into());
            }
            *by_passes.entry(passes).or_default() += 1;
            not_proved_least += u64::from(least < passes);
        }
        let one_pass = by_passes.get(&1).copied().unwrap_or(0);
        Ok(Self { permutations: by_passes.values().sum(), one_pass, by_passes, not_proved_least })
    }
}

fn rearrangeable(outline: &Outline) -> Option<Rearrangeable> {
    Rearrangeable::of(&outline.graph)
        .filter(|_| outline.buses.is_empty() && outline.graph.joins_all_switches())
}

fn by_looping(graph: &Graph, network: &Rearrangeable, connections: &[Connection]) -> Vec<Slot> {
    let paths = network.set(graph, connections).paths.into_iter();
    paths.map(|path| (0, path.into_iter().map(|link| link as u32).collect())).collect()
}

fn count(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| slot.0 + 1).max().unwrap_or(0)
}

/// Lets one method take its share of a budget.
fn share<T>(budget: &mut Budget, method: impl FnOnce(&mut Budget) -> T) -> T {
    let granted = budget.0.min(STEPS);
    let mut part = Budget(granted);
    let outcome = method(&mut part);
    budget.0 -= granted - part.0;
    outcome
}

/// The best schedule found, and the passes that are proved to be needed.
fn solve(fabric: &mut Fabric, ways: &[&Ways], budget: &mut Budget) -> (Vec<Slot>, usize) {
    let (mut slots, mut least) = share(budget, |budget| bound::balance(fabric, ways, budget));
    share(budget, |budget| {
        while count(&slots) > least {
            let Some(fewer) = negotiate::without_last_pass(fabric, ways, &slots, budget) else {
                break;
            };
            slots = fewer;
        }
    });
    share(budget, |budget| {
        while count(&slots) > least {
            match exact::search(fabric, ways, count(&slots) - 1, budget) {
                Verdict::Found(fewer) => slots = fewer,
                Verdict::Impossible => least = count(&slots),
                Verdict::Unknown => break,
            }
        }
    });
    (slots, least)
}

/// The passes found and needed, for so few connections that the exact search is the fastest.
fn solve_small(fabric: &mut Fabric, ways: &[&Ways], budget: &mut Budget) -> (usize, usize) {
    for passes in 1..=ways.len() {
        match share(budget, |budget| exact::search(fabric, ways, passes, budget)) {
            Verdict::Found(_) => return (passes, passes),
            Verdict::Impossible => {}
            Verdict::Unknown => break,
        }
    }
    let (slots, least) = solve(fabric, ways, budget);
    (count(&slots), least)
}
