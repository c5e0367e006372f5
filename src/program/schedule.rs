//! Who sends what to whom in a collective operation. A new method is a function here, and a line in
//! `netlist/kernel/collective.rs` for kernels or in `collective.rs` for traces.

use std::iter::{once, successors};
use std::ops::Range;

use super::Step::{Receive, Send};
use super::{Block, Steps};
use crate::traffic::message::Message;

/// One member's steps.
pub type Schedule = fn(Member) -> Steps;

#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// Its distance in terminal numbers from the root, counting upwards and round.
    rank: u32,
    ranks: u32,
    root: u32,
    /// The length of each member's vector.
    words: u64,
}

impl Member {
    pub fn new(terminal: u32, terminals: u32, root: u32, words: u64) -> Self {
        Self { rank: (terminal + terminals - root) % terminals, ranks: terminals, root, words }
    }

    /// The whole vector, to or from a rank.
    fn with(self, rank: u32) -> Block {
        Block { peer: (rank + self.root) % self.ranks, words: self.words, ..Block::default() }
    }

    fn ahead(self, distance: u32) -> Block {
        self.with(self.rank + distance)
    }

    fn behind(self, distance: u32) -> Block {
        self.with(self.rank + self.ranks - distance)
    }

    /// The powers of two below the number of ranks.
    fn doublings(self) -> impl Iterator<Item = u32> {
        successors(Some(1), |it| Some(2 * it)).take_while(move |&it| it < self.ranks)
    }

    /// Cuts a block down to some of the vector's pieces, of which there is one for each rank.
    fn pieces(self, block: Block, pieces: Range<u32>) -> Block {
        let start =
            |piece| (u128::from(piece) * u128::from(self.words) / u128::from(self.ranks)) as u64;
        let address = start(pieces.start);
        Block { address, words: start(pieces.end) - address, ..block }
    }

    /// The piece of the rank so far behind, in some round.
    fn piece(self, block: Block, round: u32, back: u32) -> Block {
        let piece = (self.rank + 2 * self.ranks - back) % self.ranks;
        self.pieces(Block { label: round.into(), ..block }, piece..piece + 1)
    }
}

/// How the members hang from the root. Each subtree is a range of ranks.
#[derive(Debug, Clone, Copy)]
pub enum Tree {
    Chain,
    /// A rank's parent is the rank less its lowest set bit.
    Binomial,
    Star,
}

/// What passes between a subtree and its parent.
#[derive(Debug, Clone, Copy)]
pub enum Share {
    Whole,
    /// Those of the subtree's own members.
    Pieces,
}

impl Tree {
    fn parent(self, rank: u32) -> Option<u32> {
        let before = rank.checked_sub(1)?;
        Some(match self {
            Self::Chain => before,
            Self::Binomial => rank & before,
            Self::Star => 0,
        })
    }

    fn subtree(self, rank: u32, ranks: u32) -> Range<u32> {
        rank..match self {
            Self::Binomial if rank > 0 => ranks.min(rank + (1 << rank.trailing_zeros())),
            Self::Star if rank > 0 => rank + 1,
            _ => ranks,
        }
    }

    /// What a member exchanges with its parent, and with each of its children, the nearest first.
    fn blocks(self, me: Member, share: Share) -> (Option<Block>, Vec<Block>) {
        let block = |peer, below| match share {
            Share::Whole => me.with(peer),
            Share::Pieces => me.pieces(me.with(peer), self.subtree(below, me.ranks)),
        };
        let end = self.subtree(me.rank, me.ranks).end;
        let children = successors(Some(me.rank + 1), |&it| Some(self.subtree(it, me.ranks).end));
        let children = children.take_while(|&it| it < end).map(|it| block(it, it));
        (self.parent(me.rank).map(|it| block(it, me.rank)), children.collect())
    }

    pub fn up(self, me: Member, share: Share) -> Steps {
        let (parent, children) = self.blocks(me, share);
        Box::new(children.into_iter().map(|it| Receive(combined(it))).chain(parent.map(Send)))
    }

    pub fn down(self, me: Member, share: Share) -> Steps {
        let (parent, mut children) = self.blocks(me, share);
        if let Self::Binomial = self {
            // The largest subtree takes longest.
            children.reverse();
        }
        Box::new(parent.map(Receive).into_iter().chain(children.into_iter().map(Send)))
    }
}

fn combined(block: Block) -> Block {
    Block { combines: true, ..block }
}

/// In round k, each sends to the member k ahead and waits for the one k behind.
pub fn shift_exchange(me: Member) -> Steps {
    Box::new((1..me.ranks).flat_map(move |k| [Send(me.ahead(k)), Receive(me.behind(k))]))
}

/// In round k, each exchanges with the member whose rank differs from its own in the bits of k.
pub fn pairwise_exchange(me: Member) -> Steps {
    let partners = (1..me.ranks).map(move |k| me.with(me.rank ^ k));
    Box::new(partners.flat_map(|partner| [Send(partner), Receive(partner)]))
}

/// Each sends all its blocks before it waits for any.
pub fn direct_exchange(me: Member) -> Steps {
    let sends = (1..me.ranks).map(move |k| Send(me.ahead(k)));
    Box::new(sends.chain((1..me.ranks).map(move |k| Receive(me.behind(k)))))
}

/// Those that have the vector double in each round.
pub fn tree_broadcast(me: Member) -> Steps {
    Tree::Binomial.down(me, Share::Whole)
}

/// The root sends to each of the others in turn.
pub fn linear_broadcast(me: Member) -> Steps {
    Tree::Star.down(me, Share::Whole)
}

/// The root sends once, and its interface or the switches make the copies.
pub fn multicast_broadcast(me: Member) -> Steps {
    let to_all = Block { peer: Message::EVERYONE, ..me.with(0) };
    let step = if me.rank == 0 { Send(to_all) } else { Receive(me.with(0)) };
    Box::new(once(step).filter(move |_| me.ranks > 1))
}

/// Reducers add up a word on its way to the root, which multicasts the sum. A reducer holds one sum,
/// so the next word waits for that.
pub fn in_network_all_reduce(me: Member) -> Steps {
    Box::new((0..me.words).flat_map(move |address| {
        let word = Block { address, words: 1, ..me.with(0) };
        let to_all = Send(Block { peer: Message::EVERYONE, ..word });
        let steps = [Send(Block { is_reduced: true, ..word }), Receive(word)];
        steps.into_iter().chain((me.rank == 0 && me.ranks > 1).then_some(to_all))
    }))
}

/// Each passes the vector on to the next.
pub fn chain_broadcast(me: Member) -> Steps {
    Tree::Chain.down(me, Share::Whole)
}

/// The vectors combine on their way to the root, and the result comes back.
pub fn tree_all_reduce(me: Member) -> Steps {
    Box::new(Tree::Binomial.up(me, Share::Whole).chain(tree_broadcast(me)))
}

/// The vector is cut into a piece for each member. Each piece goes round once to be combined, and
/// once more to be known by all.
pub fn ring_all_reduce(me: Member) -> Steps {
    Box::new(ring_reduce_scatter(me).chain(ring_all_gather(me)))
}

pub fn ring_reduce_scatter(me: Member) -> Steps {
    ring_rounds(me, 0..me.ranks - 1, true)
}

pub fn ring_all_gather(me: Member) -> Steps {
    ring_rounds(me, me.ranks - 1..2 * (me.ranks - 1), false)
}

fn ring_rounds(me: Member, rounds: Range<u32>, combines: bool) -> Steps {
    let arriving = Block { combines, ..me.behind(1) };
    Box::new(rounds.flat_map(move |round| {
        [Send(me.piece(me.ahead(1), round, round)), Receive(me.piece(arriving, round, round + 1))]
    }))
}

/// Each member combines one piece of all the vectors, and sends the result to all.
pub fn direct_all_reduce(me: Member) -> Steps {
    Box::new(direct_reduce_scatter(me).chain(direct_all_gather(me)))
}

pub fn direct_reduce_scatter(me: Member) -> Steps {
    let sends = (1..me.ranks).map(move |k| Send(me.piece(me.ahead(k), 0, me.ranks - k)));
    Box::new(
        sends.chain((1..me.ranks).map(move |k| Receive(me.piece(combined(me.behind(k)), 0, 0)))),
    )
}

pub fn direct_all_gather(me: Member) -> Steps {
    let sends = (1..me.ranks).map(move |k| Send(me.piece(me.ahead(k), 1, 0)));
    Box::new(sends.chain((1..me.ranks).map(move |k| Receive(me.piece(me.behind(k), 1, k)))))
}

/// In each round, each tells the member twice as far ahead as before. Some may be heard of twice,
/// so it suits a maximum and not a sum.
pub fn dissemination(me: Member) -> Steps {
    Box::new(me.doublings().flat_map(move |k| [Send(me.ahead(k)), Receive(combined(me.behind(k)))]))
}
