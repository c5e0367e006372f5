//! An execution graph on the engine, and where its time went.

use serde::Serialize;

use super::graph::Dependency;
use super::{Access, Step, Steps};
use super::{
    Action, Engine, ExecutionGraph, Messaging, Moment, Placement, ProcessId, Program, Rank,
};
use crate::base::error::Result;
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

/// What a traced program needs to know of the network's terminals.
#[derive(Debug, Clone, Default)]
pub struct Platform {
    /// The terminal of each rank.
    pub homes: Vec<TerminalId>,
    /// By terminal, from a read's request until its reply.
    pub reply_cycles: Vec<Cycle>,
    pub notice_cycles: Cycle,
    pub copies: u32,
    /// The number that the network gives to the first of the program's multicast groups.
    pub first_group: u32,
}

/// A graph, and how far it has come.
pub struct Running {
    /// Its dependencies are in the order of their earlier nodes.
    pub(super) graph: ExecutionGraph,
    /// By node, the dependencies that it still waits for.
    pub(super) unmet: Vec<u32>,
    copies: u32,
    first_group: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Timing {
    /// From the program's first event to its last.
    pub cycles: Cycle,
    /// The means over the processors.
    pub computing_cycles: f64,
    pub waiting_cycles: f64,
    pub processors: Vec<ProcessorTime>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ProcessorTime {
    pub name: String,
    pub terminal: TerminalId,
    pub computing_cycles: Cycle,
    /// For the network, with nothing else to do.
    pub waiting_cycles: Cycle,
    /// The rest of the run: it waits for another processor of its rank, or has ended.
    pub idle_cycles: Cycle,
    pub end_cycle: Cycle,
}

impl ExecutionGraph {
    pub fn start(mut self, platform: Platform) -> Engine<Running> {
        let Platform { homes, reply_cycles, notice_cycles, copies, first_group } = platform;
        self.dependencies.sort_by_key(|it| it.earlier);
        let mut unmet = vec![0; self.nodes.len()];
        self.dependencies.iter().for_each(|it| unmet[it.node as usize] += 1);
        let messaging =
            Messaging { word_bytes: 1, reply_cycles, notice_cycles, ..Messaging::default() };
        Engine::new(Running { graph: self, unmet, copies, first_group }.into(), homes, messaging)
    }
}

impl Program for Running {
    fn processes(&self, _ranks: u32) -> u32 {
        self.graph.nodes().end
    }

    fn placement(&self, node: ProcessId, _homes: &[TerminalId]) -> Placement {
        let (rank, node) = (self.graph.rank(node), &self.graph.nodes[node as usize]);
        let is_offloaded = self.graph.is_offloaded && !matches!(node.action, Action::Compute(_));
        Placement { rank, processor: node.processor, is_offloaded }
    }

    fn steps(&self, node: ProcessId) -> Steps {
        let (copies, first_group) = (self.copies, self.first_group);
        let group =
            move |peer: Rank| if peer >= Message::LAST_GROUP { peer - first_group } else { peer };
        let fitted = move |it: Access| Access {
            peer: group(it.peer),
            copy: (u32::from(it.copy) % copies) as u8,
            ..it
        };
        Box::new(self.graph.steps(node).map(move |step| match step {
            Step::Read(access) => Step::Read(fitted(access)),
            Step::Write(access) => Step::Write(fitted(access)),
            other => other,
        }))
    }

    fn starts_at_once(&self, node: ProcessId) -> bool {
        self.unmet[node as usize] == 0
    }

    fn passed(&mut self, earlier: ProcessId, moment: Moment) -> Vec<ProcessId> {
        let all = &self.graph.dependencies;
        let own = all[all.partition_point(|it| it.earlier < earlier)..].iter();
        let met = own.take_while(|it| it.earlier == earlier).filter(|it| it.moment == moment);
        let released = |&Dependency { node, .. }| {
            self.unmet[node as usize] -= 1;
            (self.unmet[node as usize] == 0).then_some(node)
        };
        met.filter_map(released).collect()
    }
}

impl Engine<Running> {
    /// Checks, once the network is empty and nothing is due, that every node has ended.
    pub fn finish(&self) -> Result<()> {
        super::stuck::explain(self).map_or(Ok(()), Err)
    }

    /// Of the part that has run, if that is not all.
    pub fn timing(&self) -> Timing {
        let ends = self.accounts.iter().map(|it| it.end.max(it.work + it.waiting));
        let cycles = ends.max().unwrap_or(0);
        let time =
            |(processor, account): (&super::graph::Processor, &super::Account)| ProcessorTime {
                name: processor.name.clone(),
                terminal: self.home(processor.rank),
                computing_cycles: account.work,
                waiting_cycles: account.waiting,
                idle_cycles: cycles - account.work - account.waiting,
                end_cycle: account.end,
            };
        let processors: Vec<_> =
            self.program.graph.processors.iter().zip(&self.accounts).map(time).collect();
        let mean = |of: fn(&ProcessorTime) -> Cycle| {
            processors.iter().map(|it| of(it) as f64).sum::<f64>() / processors.len().max(1) as f64
        };
        Timing {
            cycles,
            computing_cycles: mean(|it| it.computing_cycles),
            waiting_cycles: mean(|it| it.waiting_cycles),
            processors,
        }
    }
}
