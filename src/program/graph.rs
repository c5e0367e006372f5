//! A traced program: what each processor does, and what must come before what.

use std::rc::Rc;

use super::{Block, Collective, Method, Moment, ProcessorId, Rank, Step, Steps};
use crate::base::Cycle;

pub type NodeId = u32;
pub type GroupId = u32;

const OWN_WRITES: Step = Step::Complete { reads: false, writes: true };

#[derive(Debug, Clone)]
pub enum Action {
    Compute(Cycle),
    Send {
        to: Rank,
        tag: u64,
        bytes: u64,
    },
    /// `None` takes any.
    Receive {
        from: Option<Rank>,
        tag: Option<u64>,
    },
    Collective(Collective),
    /// One after another.
    Steps(Rc<[Step]>),
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub processor: ProcessorId,
    pub name: Box<str>,
    pub action: Action,
}

#[derive(Debug, Clone)]
pub struct Processor {
    pub rank: Rank,
    pub name: String,
}

/// `node` cannot start before a moment of `earlier`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dependency {
    pub earlier: NodeId,
    pub moment: Moment,
    pub node: NodeId,
}

#[derive(Debug, Clone)]
struct Group {
    members: Rc<[Rank]>,
    /// Each member and its place, in rising order.
    places: Vec<(Rank, u32)>,
}

/// Each node is a process. A processor runs those that are ready one at a time, in the order in which
/// they became so. The reader checks that every rank that it names is below `ranks`.
#[derive(Debug, Clone, Default)]
pub struct ExecutionGraph {
    pub ranks: u32,
    /// Whether communication leaves its processor free. A node then lasts until its data has arrived.
    pub is_offloaded: bool,
    /// A send of fewer bytes ends at once even so.
    pub eager_below: u64,
    pub method: Method,
    pub(super) processors: Vec<Processor>,
    pub(super) nodes: Vec<Node>,
    pub(super) dependencies: Vec<Dependency>,
    groups: Vec<Group>,
    /// The receivers of the writes that are multicast.
    pub multicasts: Vec<Vec<Rank>>,
}

impl ExecutionGraph {
    pub fn new(ranks: u32) -> Self {
        Self { ranks, ..Self::default() }
    }

    /// Adds a processor. Results show it under this name.
    pub fn processor(&mut self, rank: Rank, name: impl Into<String>) -> ProcessorId {
        self.processors.push(Processor { rank, name: name.into() });
        self.processors.len() as ProcessorId - 1
    }

    /// Adds a node. Errors show its name after its rank.
    pub fn add(
        &mut self,
        processor: ProcessorId,
        name: impl Into<Box<str>>,
        action: Action,
    ) -> NodeId {
        self.nodes.push(Node { processor, name: name.into(), action });
        self.nodes.len() as NodeId - 1
    }

    /// `node` cannot start before a moment of `earlier`.
    pub fn require(&mut self, node: NodeId, earlier: NodeId, moment: Moment) {
        self.dependencies.push(Dependency { earlier, moment, node });
    }

    /// Adds the members of some collectives, in the order of their ring.
    pub fn group(&mut self, members: Vec<Rank>) -> GroupId {
        let mut places: Vec<_> = members.iter().copied().zip(0..).collect();
        places.sort_unstable();
        self.groups.push(Group { members: members.into(), places });
        self.groups.len() as GroupId - 1
    }

    pub fn processors(&self) -> &[Processor] {
        &self.processors
    }

    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn dependencies(&self) -> usize {
        self.dependencies.len()
    }

    pub fn action(&self, node: NodeId) -> &Action {
        &self.nodes[node as usize].action
    }

    pub fn rank(&self, node: NodeId) -> Rank {
        self.processors[self.nodes[node as usize].processor as usize].rank
    }

    /// The most that one processor computes.
    pub fn longest_computation(&self) -> Cycle {
        let mut totals = vec![0; self.processors.len()];
        for (number, node) in
            (0..).zip(&self.nodes).filter(|it| !matches!(it.1.action, Action::Collective(_)))
        {
            let work = |step| if let Step::Work(cycles) = step { cycles } else { 0 };
            let total = &mut totals[node.processor as usize];
            *total = self.steps(number).map(work).fold(*total, Cycle::saturating_add);
        }
        totals.into_iter().max().unwrap_or(0)
    }

    /// Changes the length of every computation.
    pub fn retime<E>(&mut self, time: impl Fn(Cycle) -> Result<Cycle, E>) -> Result<(), E> {
        for node in &mut self.nodes {
            if let Action::Compute(cycles) = &mut node.action {
                *cycles = time(*cycles)?;
            }
        }
        Ok(())
    }

    /// A word is a byte.
    pub fn steps(&self, node: NodeId) -> Steps {
        let completion = self.is_offloaded.then_some(OWN_WRITES);
        match *self.action(node) {
            Action::Compute(cycles) => Box::new([Step::Work(cycles)].into_iter()),
            Action::Send { to, tag, bytes } => {
                let block = Block { peer: to, label: tag, words: bytes, ..Block::default() };
                let completion = completion.filter(|_| bytes >= self.eager_below);
                Box::new([Step::Send(block)].into_iter().chain(completion))
            }
            Action::Receive { from, tag } => {
                let (peer, label) =
                    (from.unwrap_or(Block::ANY_PEER), tag.unwrap_or(Block::ANY_LABEL));
                Box::new([Step::Receive(Block { peer, label, ..Block::default() })].into_iter())
            }
            Action::Collective(collective) => {
                let Group { members, places } = &self.groups[collective.group as usize];
                let place = |rank| {
                    let found = places.binary_search_by_key(&rank, |it| it.0);
                    places[found.expect("the reader checks that it is a member")].1
                };
                let (own, root) = (place(self.rank(node)), collective.root.map_or(0, place));
                Box::new(
                    collective.steps(self.method, members.clone(), own, root).chain(completion),
                )
            }
            Action::Steps(ref steps) => {
                let steps = steps.clone();
                Box::new((0..steps.len()).map(move |it| steps[it]))
            }
        }
    }
}
