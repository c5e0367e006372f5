//! The trace of a program, with its ranks placed on terminals.

use std::collections::BTreeMap;

use serde::Serialize;

use super::feed::Decoder;
use super::reading::{Endpoints, Reading};
use super::sorter::Sorter;
use crate::base::error::{Error, Result};
use crate::base::{Cycle, TerminalId};
use crate::program::{Access, Action, ExecutionGraph, Step, Timing};
use crate::traffic::message::Message;

#[derive(Default)]
pub struct TracedProgram {
    pub graph: ExecutionGraph,
    /// The terminal of each rank.
    pub homes: Vec<TerminalId>,
    /// Whether each node starts in cycle 0, so that its computations give its transfers' cycles.
    pub is_timed: bool,
    /// Why it can be counted and not run, as when the files of some ranks are missing.
    pub obstacle: Option<Error>,
}

/// The keys under `replay` in a run's JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ProgramResults {
    #[serde(flatten)]
    pub timing: Timing,
    pub left_out_bytes: u64,
    /// By kind.
    pub left_out: BTreeMap<String, LeftOut>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct LeftOut {
    pub count: u64,
    pub bytes: u64,
}

/// What `trace info` adds for a program.
#[derive(Debug, Default, Serialize)]
pub struct ProgramSize {
    pub ranks: u32,
    pub processors: usize,
    pub nodes: usize,
    pub dependencies: usize,
    /// Each member's part counts as one.
    pub collectives: usize,
    /// The most of any one processor.
    pub computing_cycles: Cycle,
}

/// Data on its way from one terminal. The destination may be one of the program's own groups.
pub struct Transfer {
    pub cycle: Cycle,
    pub source: TerminalId,
    pub destination: TerminalId,
    pub bytes: u64,
}

impl TracedProgram {
    /// For a format whose ranks are numbers, and which records no times but those of computations.
    pub(super) fn placed(
        mut graph: ExecutionGraph,
        endpoints: &Endpoints,
        reading: &Reading,
    ) -> Result<Self> {
        if !endpoints.hold(graph.ranks.into()) {
            return Err(Error::new(format!("the program has {} ranks", graph.ranks))
                .remedy(endpoints.remedy()));
        }
        if let Some(speed) = reading.speed {
            graph.retime(|cycles| speed.divide(cycles))?;
        }
        graph.method = reading.collectives.unwrap_or_default();
        let homes =
            (0..graph.ranks.into()).map(|rank| endpoints.place(rank)).collect::<Result<_>>()?;
        Ok(Self { graph, homes, is_timed: false, obstacle: None })
    }

    /// The terminals of each multicast group, in rising order.
    pub fn groups(&self) -> Vec<Vec<TerminalId>> {
        let terminals = |ranks: &Vec<u32>| {
            let terminals = ranks.iter().map(|&rank| self.homes[rank as usize]);
            terminals.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        };
        self.graph.multicasts.iter().map(terminals).collect()
    }

    /// Node by node. A read counts once, from the terminal that has the data.
    pub fn transfers(&self) -> impl Iterator<Item = Transfer> {
        let home = |rank: u32| self.homes.get(rank as usize).copied().unwrap_or(rank);
        self.graph.nodes().flat_map(move |node| {
            let (own, mut cycle) = (home(self.graph.rank(node)), 0u64);
            self.graph.steps(node).filter_map(move |step| {
                let (source, destination, bytes) = match step {
                    Step::Send(block) => (own, home(block.peer), block.words),
                    Step::Write(Access { peer, bytes, .. }) => (own, home(peer), bytes),
                    Step::Read(Access { peer, bytes, .. }) => (home(peer), own, bytes),
                    Step::Work(cycles) => {
                        cycle = cycle.saturating_add(cycles);
                        return None;
                    }
                    Step::Receive(_) | Step::Complete { .. } => return None,
                };
                Some(Transfer { cycle, source, destination, bytes })
            })
        })
    }

    pub(super) fn size(&self) -> ProgramSize {
        let graph = &self.graph;
        let is_collective = |&node: &u32| matches!(graph.action(node), Action::Collective(_));
        ProgramSize {
            ranks: graph.ranks,
            processors: graph.processors().len(),
            nodes: graph.nodes().len(),
            dependencies: graph.dependencies(),
            collectives: graph.nodes().filter(is_collective).count(),
            computing_cycles: graph.longest_computation(),
        }
    }

    /// The transfers as messages of fixed times. A multicast is one to each of its receivers.
    pub(super) fn recorded(&self) -> Result<Box<dyn Decoder>> {
        if !self.is_timed {
            return Err(Error::new("a program's messages have no times until it runs")
                .remedy("run it on a netlist with `--record`"));
        }
        let (mut sorter, groups) = (Sorter::default(), self.groups());
        for Transfer { cycle, source, destination, bytes } in self.transfers() {
            if destination < Message::LAST_GROUP {
                sorter.add(cycle, [source, destination], bytes)?;
                continue;
            }
            let members = &groups[(Message::group(0) - destination) as usize];
            for &receiver in members.iter().filter(|&&it| it != source || members.len() == 1) {
                sorter.add(cycle, [source, receiver], bytes)?;
            }
        }
        sorter.finish(Ok)
    }
}
