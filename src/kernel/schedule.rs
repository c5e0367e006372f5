//! Who sends what to whom in a collective operation. A new method is a function here and a line in
//! `netlist/kernel/collective.rs`.

use std::iter::{once, successors};

use super::program::Step::{Receive, Send};
use super::program::{Block, Steps};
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
    words: u32,
}

impl Member {
    pub fn new(terminal: u32, terminals: u32, root: u32, words: u32) -> Self {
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

    /// In a binomial tree, a rank's parent is the rank less its lowest set bit.
    fn parent(self) -> Option<Block> {
        (self.rank > 0).then(|| self.with(self.rank & (self.rank - 1)))
    }

    /// The smallest subtree first.
    fn children(self) -> Vec<Block> {
        let is_child = |&bit: &u32| self.rank & bit == 0 && self.rank + bit < self.ranks;
        self.doublings().take_while(is_child).map(|bit| self.ahead(bit)).collect()
    }
}

fn combined(block: Block) -> Block {
    Block { combines: true, ..block }
}

/// In round k, each sends to the member k ahead and waits for the one k behind.
pub fn shifts(me: Member) -> Steps {
    Box::new((1..me.ranks).flat_map(move |k| [Send(me.ahead(k)), Receive(me.behind(k))]))
}

/// In round k, each exchanges with the member whose rank differs from its own in the bits of k.
pub fn pairs(me: Member) -> Steps {
    let partners = (1..me.ranks).map(move |k| me.with(me.rank ^ k));
    Box::new(partners.flat_map(|partner| [Send(partner), Receive(partner)]))
}

/// Each sends all its blocks before it waits for any.
pub fn all_at_once(me: Member) -> Steps {
    let sends = (1..me.ranks).map(move |k| Send(me.ahead(k)));
    Box::new(sends.chain((1..me.ranks).map(move |k| Receive(me.behind(k)))))
}

/// Those that have the vector double in each round.
pub fn down_a_tree(me: Member) -> Steps {
    let sends = me.children().into_iter().rev().map(Send);
    Box::new(me.parent().map(Receive).into_iter().chain(sends))
}

/// The root sends to each of the others in turn.
pub fn from_the_root(me: Member) -> Steps {
    match me.rank {
        0 => Box::new((1..me.ranks).map(move |rank| Send(me.with(rank)))),
        _ => Box::new(once(Receive(me.with(0)))),
    }
}

/// The root sends once, and its interface or the switches make the copies.
pub fn to_everyone(me: Member) -> Steps {
    let to_all = Block { peer: Message::EVERYONE, ..me.with(0) };
    let step = if me.rank == 0 { Send(to_all) } else { Receive(me.with(0)) };
    Box::new(once(step).filter(move |_| me.ranks > 1))
}

/// Reducers add up a word on its way to the root, which multicasts the sum. A reducer holds one sum,
/// so the next word waits for that.
pub fn in_the_switches(me: Member) -> Steps {
    Box::new((0..me.words).flat_map(move |address| {
        let word = Block { address, words: 1, ..me.with(0) };
        let to_all = Send(Block { peer: Message::EVERYONE, ..word });
        let steps = [Send(Block { is_reduced: true, ..word }), Receive(word)];
        steps.into_iter().chain((me.rank == 0 && me.ranks > 1).then_some(to_all))
    }))
}

/// Each passes the vector on to the next.
pub fn along_a_chain(me: Member) -> Steps {
    let receive = (me.rank > 0).then(|| Receive(me.behind(1)));
    Box::new(receive.into_iter().chain((me.rank + 1 < me.ranks).then(|| Send(me.ahead(1)))))
}

/// The vectors combine on their way to the root, and the result comes back.
pub fn up_and_down_a_tree(me: Member) -> Steps {
    let gathered = me.children().into_iter().map(|child| Receive(combined(child)));
    Box::new(gathered.chain(me.parent().map(Send)).chain(down_a_tree(me)))
}

/// The vector is cut into a piece for each member. Each piece goes round once to be combined, and
/// once more to be known by all.
pub fn round_a_ring(me: Member) -> Steps {
    let ranks = me.ranks;
    let start =
        move |piece: u32| (u64::from(piece) * u64::from(me.words) / u64::from(ranks)) as u32;
    let piece = move |block: Block, round: u32, back: u32| {
        let piece = (me.rank + 2 * ranks - back) % ranks;
        let (address, words) = (start(piece), start(piece + 1) - start(piece));
        Block { label: round.into(), address, words, ..block }
    };
    Box::new((0..2 * (ranks - 1)).flat_map(move |round| {
        let arriving = Block { combines: round < ranks - 1, ..me.behind(1) };
        [Send(piece(me.ahead(1), round, round)), Receive(piece(arriving, round, round + 1))]
    }))
}

/// In each round, each tells the member twice as far ahead as before. Some may be heard of twice,
/// so it suits a maximum and not a sum.
pub fn dissemination(me: Member) -> Steps {
    Box::new(me.doublings().flat_map(move |k| [Send(me.ahead(k)), Receive(combined(me.behind(k)))]))
}
