//! Expands a traced collective into sends and receives.

use std::rc::Rc;

use clap::ValueEnum;

use super::schedule::{self, Member, Share, Tree};
use super::{Block, GroupId, Rank, Step, Steps};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Method {
    /// Each member talks to its neighbours in the group
    #[default]
    Ring,
    /// Along a binomial tree
    Tree,
    /// Each block goes straight to the member that needs it
    Direct,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    Barrier,
}

/// One member's part in a collective.
#[derive(Debug, Clone, Copy)]
pub struct Collective {
    pub operation: Operation,
    pub group: GroupId,
    /// Tells it from the group's other collectives.
    pub number: u32,
    /// What one member brings or, for a broadcast or scatter, the root.
    pub bytes: u64,
    /// By default the group's first member.
    pub root: Option<Rank>,
}

impl Collective {
    pub(super) fn context(self) -> u64 {
        (u64::from(self.group) + 1) << 32 | u64::from(self.number)
    }

    /// `own` and `root` are places among the `members`.
    pub(super) fn steps(self, method: Method, members: Rc<[Rank]>, own: u32, root: u32) -> Steps {
        let count = members.len() as u32;
        let words = match self.operation {
            Operation::AllGather | Operation::Gather => self.bytes.saturating_mul(count.into()),
            Operation::AllToAll => self.bytes.div_ceil(count.into()),
            _ => self.bytes,
        };
        let placed = move |it: Block| Block {
            peer: members[it.peer as usize],
            context: self.context(),
            ..it
        };
        let steps = schedule(self.operation, method, Member::new(own, count, root, words));
        Box::new(steps.map(move |step| match step {
            Step::Send(block) => Step::Send(placed(block)),
            Step::Receive(block) => Step::Receive(placed(block)),
            other => other,
        }))
    }
}

fn schedule(operation: Operation, method: Method, me: Member) -> Steps {
    use {Method::*, Operation::*};
    let tree = match method {
        Ring => self::Tree::Chain,
        Tree => self::Tree::Binomial,
        Direct => self::Tree::Star,
    };
    let up_and_down = |up, down| Box::new(tree.up(me, up).chain(tree.down(me, down)));
    match (operation, method) {
        (Broadcast, _) => tree.down(me, Share::Whole),
        (Scatter, _) => tree.down(me, Share::Pieces),
        (Reduce, _) => tree.up(me, Share::Whole),
        (Gather, _) => tree.up(me, Share::Pieces),
        (AllReduce | Barrier, Ring) => schedule::ring_all_reduce(me),
        (AllReduce | Barrier, Tree) => schedule::tree_all_reduce(me),
        (AllReduce, Direct) => schedule::direct_all_reduce(me),
        (AllGather, Ring) => schedule::ring_all_gather(me),
        (AllGather, Tree) => up_and_down(Share::Pieces, Share::Whole),
        (AllGather, Direct) => schedule::direct_all_gather(me),
        (ReduceScatter, Ring) => schedule::ring_reduce_scatter(me),
        (ReduceScatter, Tree) => up_and_down(Share::Whole, Share::Pieces),
        (ReduceScatter, Direct) => schedule::direct_reduce_scatter(me),
        (AllToAll, Ring | Tree) => schedule::shift_exchange(me),
        (AllToAll | Barrier, Direct) => schedule::direct_exchange(me),
    }
}
