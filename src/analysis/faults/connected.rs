//! Whether some path joins every pair of terminals that has one while nothing has failed.

use std::collections::VecDeque;

use itertools::Itertools;

use super::Judge;
use super::batch::{Batch, Cases};
use crate::analysis::Budget;
use crate::base::{SwitchId, TerminalId};
use crate::routing::Reach;
use crate::topology::digraph::{Digraph, Node};
use crate::topology::{End, Graph};

pub struct Connected<'a> {
    graph: &'a Graph,
    forward: Digraph,
    /// If some links are one-way, but every terminal sends and receives at one switch.
    backward: Option<Digraph>,
    /// If a terminal's ends are apart or some pairs have no path, one source for each first switch.
    sources: Option<Vec<TerminalId>>,
    reach: Option<Reach>,
}

impl<'a> Connected<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (forward, terminals) = (Digraph::of_hops(graph), 0..graph.terminals());
        let are_at_home = terminals.clone().all(|it| graph.has_one_switch(it));
        let has_one_way = graph.links().iter().any(|link| !link.two_way);
        let backward = (are_at_home && has_one_way).then(|| forward.reversed());
        // Terminals of one switch differ only in whether they fail with it.
        let kind = |&it: &TerminalId| (graph.entry(it).0, graph.has_one_switch(it));
        let reach = (!graph.joins_all_terminals()).then(|| Reach::of_links(graph)).flatten();
        let sources =
            (!are_at_home || reach.is_some()).then(|| terminals.unique_by(kind).collect());
        Self { graph, forward, backward, sources, reach }
    }

    /// The cases in which a search from some switches comes to the exit of every terminal, or of
    /// those that a `source` must reach.
    fn reaches_all(
        &self,
        hops: &Digraph,
        starts: &[(SwitchId, Cases)],
        source: Option<TerminalId>,
        batch: &Batch,
        budget: &mut Budget,
    ) -> Cases {
        let reached = flood(hops, starts, &batch.working, budget);
        let counts = |terminal| {
            self.reach.as_ref().zip(source).is_none_or(|(it, source)| it.joins(source, terminal))
        };
        (0..).zip(&batch.needed).filter(|it| counts(it.0)).fold(
            batch.all,
            |cases, (terminal, needed)| {
                let exit = batch.working[self.graph.reaching(End::Terminal(terminal))];
                cases & (!needed | reached[self.graph.exit(terminal).0 as usize] & exit)
            },
        )
    }
}

impl Judge for Connected<'_> {
    fn tolerated(&self, batch: &Batch, budget: &mut Budget) -> Cases {
        let mut cases = batch.with_terminals();
        if let Some(sources) = &self.sources {
            for &source in sources {
                let entry = batch.working[self.graph.leaving(End::Terminal(source))];
                let start = [(self.graph.entry(source).0, entry)];
                cases &= !batch.needed[source as usize]
                    | self.reaches_all(&self.forward, &start, Some(source), batch, budget);
                if cases == 0 {
                    break;
                }
            }
            return cases;
        }
        // All reach each other if they reach, and are reached from, the first that is left.
        let (mut starts, mut open) = (Vec::new(), cases);
        for (terminal, needed) in (0..).zip(&batch.needed) {
            starts
                .extend(Some((self.graph.entry(terminal).0, open & needed)).filter(|it| it.1 != 0));
            open &= !needed;
        }
        let ways = std::iter::once(&self.forward).chain(&self.backward);
        ways.fold(cases, |cases, hops| cases & self.reaches_all(hops, &starts, None, batch, budget))
    }
}

/// For each node, the cases in which `working` arcs lead to it from the starts.
fn flood(
    hops: &Digraph,
    starts: &[(Node, Cases)],
    working: &[Cases],
    budget: &mut Budget,
) -> Vec<Cases> {
    let (mut reached, mut is_queued) = (vec![0; hops.nodes()], vec![false; hops.nodes()]);
    budget.spend(hops.nodes());
    starts.iter().for_each(|&(node, cases)| reached[node as usize] |= cases);
    let mut queue: VecDeque<_> = starts.iter().map(|start| start.0).collect();
    while let Some(node) = queue.pop_front() {
        is_queued[node as usize] = false;
        budget.spend(1 + hops.from(node).len());
        for arc in hops.from(node) {
            let new = reached[node as usize] & working[arc.id as usize] & !reached[arc.to as usize];
            reached[arc.to as usize] |= new;
            if new != 0 && !std::mem::replace(&mut is_queued[arc.to as usize], true) {
                queue.push_back(arc.to);
            }
        }
    }
    reached
}
