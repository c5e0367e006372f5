//! The fewest hops from each terminal to each other.

use crate::base::TerminalId;
use crate::topology::Graph;

/// How many terminals count as near another.
const NEAR: usize = 12;

pub struct Distances {
    /// By source and destination.
    hops: Vec<Vec<u16>>,
    /// For each terminal, the nearest, of which it is one itself in a direct network.
    near: Vec<Vec<TerminalId>>,
}

impl Distances {
    pub fn of(graph: &Graph) -> Self {
        let exits = graph.exits();
        let from = |source| {
            let to_switches = graph.distances_from(graph.entry(source).0);
            exits.iter().map(|&(switch, _)| to_switches[switch as usize]).collect()
        };
        let hops: Vec<Vec<u16>> = (0..graph.terminals()).map(from).collect();
        let nearest = |(source, row): (TerminalId, &Vec<u16>)| {
            let mut all: Vec<_> = (0..graph.terminals()).collect();
            all.sort_unstable_by_key(|&it| (row[it as usize], it.abs_diff(source), it));
            all[..NEAR.min(all.len())].to_vec()
        };
        Self { near: (0..).zip(&hops).map(nearest).collect(), hops }
    }

    pub fn between(&self, source: TerminalId, destination: TerminalId) -> u16 {
        self.hops[source as usize][destination as usize]
    }

    pub fn near(&self, terminal: TerminalId) -> &[TerminalId] {
        &self.near[terminal as usize]
    }
}
