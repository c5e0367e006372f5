//! One rank's block: its processors, its labels, and the dependencies between them.

use std::collections::HashMap;
use std::path::Path;

use super::grammar::{ANY, Operation};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::program::{Action, ExecutionGraph, Moment, NodeId, ProcessorId, Rank};
use crate::trace::ranks::{MAX_DEPENDENCIES, MAX_NODES, within};
use crate::trace::sheet::shown;

/// LogGOPSim keeps a `cpu` in a byte.
const MAX_CPUS: usize = 256;

pub struct Block {
    pub rank: Rank,
    /// Of its `rank` statement.
    pub line: u64,
    /// Whether its `{` has come.
    pub is_open: bool,
    processors: HashMap<u64, ProcessorId>,
    /// Each label's place in `targets`.
    labels: HashMap<Box<[u8]>, u32>,
    targets: Vec<Target>,
    /// They wait for the block's end, since a label may be defined below its use.
    dependencies: Vec<Dependency>,
}

/// What a label stands for.
#[derive(Clone, Copy)]
enum Target {
    Nothing,
    Node(NodeId),
    /// As in `txt2bin`, this is no mistake unless a dependency names the label.
    Several,
}

struct Dependency {
    later: u32,
    earlier: u32,
    moment: Moment,
    line: u64,
}

impl Block {
    pub fn new(rank: Rank, line: u64) -> Self {
        let (processors, labels, targets, dependencies) = Default::default();
        Self { rank, line, is_open: false, processors, labels, targets, dependencies }
    }

    pub fn processor(&mut self, cpu: u64, graph: &mut ExecutionGraph) -> Result<ProcessorId> {
        let add = || match cpu {
            0 => graph.processor(self.rank, format!("rank {}", self.rank)),
            _ => graph.processor(self.rank, format!("rank {} cpu {cpu}", self.rank)),
        };
        let processor = *self.processors.entry(cpu).or_insert_with(add);
        within(self.processors.len(), MAX_CPUS, "`cpu`s in a rank").map(|()| processor)
    }

    pub fn add(
        &mut self,
        label: Option<&[u8]>,
        line: u64,
        processor: ProcessorId,
        action: Action,
        graph: &mut ExecutionGraph,
    ) -> Result<()> {
        let name = match label {
            Some(label) => format!("`{}` (line {line})", shown(label)),
            None => format!("line {line}"),
        };
        let node = graph.add(processor, name, action);
        if let Some(label) = label {
            let place = self.place(label)? as usize;
            self.targets[place] = match self.targets[place] {
                Target::Nothing => Target::Node(node),
                _ => Target::Several,
            };
        }
        within(graph.nodes().len(), MAX_NODES, "operations")
    }

    pub fn require(
        &mut self,
        later: &[u8],
        earlier: &[u8],
        moment: Moment,
        line: u64,
        graph: &ExecutionGraph,
    ) -> Result<()> {
        let (later, earlier) = (self.place(later)?, self.place(earlier)?);
        self.dependencies.push(Dependency { later, earlier, moment, line });
        within(graph.dependencies() + self.dependencies.len(), MAX_DEPENDENCIES, "dependencies")
    }

    fn place(&mut self, label: &[u8]) -> Result<u32> {
        if let Some(&place) = self.labels.get(label) {
            return Ok(place);
        }
        let place = self.targets.len() as u32;
        self.labels.insert(label.into(), place);
        self.targets.push(Target::Nothing);
        within(self.targets.len(), MAX_NODES, "labels").map(|()| place)
    }

    pub fn close(&self, path: &Path, graph: &mut ExecutionGraph) -> Result<()> {
        for &Dependency { later, earlier, moment, line } in &self.dependencies {
            let node = |label| self.node(label).map_err(|error| error.at_line(path, line));
            graph.require(node(later)?, node(earlier)?, moment);
        }
        Ok(())
    }

    fn node(&self, place: u32) -> Result<NodeId> {
        let complaint = match self.targets[place as usize] {
            Target::Node(node) => return Ok(node),
            Target::Nothing => "no label",
            Target::Several => "two operations with the label",
        };
        let label = self.labels.iter().find(|it| *it.1 == place).map_or(&[][..], |it| it.0);
        Err(Error::new(format!("rank {} has {complaint} `{}`", self.rank, shown(label))))
    }

    pub fn not_closed(&self) -> Error {
        Error::new(format!("the block of rank {} is not closed", self.rank))
            .remedy("end it with `}`; if the file was cut short, copy or create it again")
    }
}

pub fn rank(number: u64, ranks: u32) -> Result<Rank> {
    let rank = Rank::try_from(number).ok().filter(|&it| it < ranks);
    rank.ok_or_else(|| Error::new(format!("there is no rank {number}: `num_ranks` is {ranks}")))
}

/// `cycles` is given the nanoseconds of a `calc`.
pub fn action(
    operation: Operation,
    tag: Option<u64>,
    ranks: u32,
    cycles: impl FnOnce(u64) -> Result<Cycle>,
) -> Result<Action> {
    let tag = tag.unwrap_or(0);
    Ok(match operation {
        Operation::Calc { nanoseconds } => Action::Compute(cycles(nanoseconds)?),
        Operation::Send { bytes, to } => Action::Send { to: rank(to, ranks)?, tag, bytes },
        Operation::Recv { from } => Action::Receive {
            from: (from != ANY).then(|| rank(from, ranks)).transpose()?,
            tag: (tag != ANY).then_some(tag),
        },
    })
}
