//! Improves a cut by moving one vertex at a time, after Fiduccia and Mattheyses.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use super::Adjacency;

const PASSES: usize = 8;
/// A pass ends when this many moves in a row have found nothing better.
const PATIENCE: usize = 200;

pub struct Cut<'a> {
    graph: &'a Adjacency,
    /// For each vertex, whether it is in the first part.
    pub first: Vec<bool>,
    /// The switches in the first part, and how many it should have.
    size: u32,
    wanted: RangeInclusive<u32>,
    links: i64,
    /// For each vertex, how many fewer links would be cut if it changed sides.
    gains: Vec<i64>,
}

impl<'a> Cut<'a> {
    /// Brings `first` to one of the `sizes`, and then to a local best.
    pub fn refined(graph: &'a Adjacency, sizes: &RangeInclusive<u32>, first: Vec<bool>) -> Self {
        // Merged vertices cannot meet a size exactly; the finer graphs will.
        let slack = graph.sizes.iter().max().map_or(0, |largest| largest - 1);
        let all_links = |vertex| graph.edges(vertex).map(|edge| i64::from(edge.1)).sum::<i64>();
        let mut cut = Self {
            graph,
            first: vec![false; first.len()],
            size: 0,
            wanted: sizes.start().saturating_sub(slack)..=sizes.end() + slack,
            links: 0,
            gains: (0..first.len()).map(|vertex| -all_links(vertex)).collect(),
        };
        (0..first.len()).filter(|&vertex| first[vertex]).for_each(|vertex| cut.flip(vertex));
        (0..PASSES).take_while(|_| cut.improve()).for_each(drop);
        cut
    }

    /// How far the size is off, then the links cut. Less is better.
    pub fn score(&self) -> (u32, i64) {
        let nearest = self.size.clamp(*self.wanted.start(), *self.wanted.end());
        (self.size.abs_diff(nearest), self.links)
    }

    fn flip(&mut self, vertex: usize) {
        let (side, size) = (!self.first[vertex], self.graph.sizes[vertex]);
        self.first[vertex] = side;
        self.size = if side { self.size + size } else { self.size - size };
        self.links -= self.gains[vertex];
        self.gains[vertex] = -self.gains[vertex];
        for (far, links) in self.graph.edges(vertex) {
            self.gains[far] += i64::from(links) * if self.first[far] == side { -2 } else { 2 };
        }
    }

    /// Moves each vertex at most once, even at a loss, and goes back to the best cut on the way.
    fn improve(&mut self) -> bool {
        let mut queue = Queue::on_border(self);
        let mut moves = Vec::new();
        let (mut best, mut kept) = (self.score(), 0);
        while moves.len() < kept + PATIENCE {
            let Some(vertex) = self.next_move(&mut queue) else { break };
            self.flip(vertex);
            queue.moved[vertex] = true;
            moves.push(vertex);
            self.graph.edges(vertex).for_each(|(far, _)| queue.offer(self, far, moves.len()));
            if self.score() < best {
                (best, kept) = (self.score(), moves.len());
            }
        }
        moves[kept..].iter().for_each(|&vertex| self.flip(vertex));
        kept > 0
    }

    fn next_move(&self, queue: &mut Queue) -> Option<usize> {
        if self.wanted.contains(&self.size) {
            return queue.best(self, false).max(queue.best(self, true)).map(|offer| offer.vertex);
        }
        let too_large = self.size > *self.wanted.end();
        let on_border = queue.best(self, too_large).map(|offer| offer.vertex);
        on_border.or_else(|| queue.any(self, too_large))
    }
}

/// Among equal gains the latest comes first, which lets a run of moves carry a whole row across.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    gain: i64,
    time: usize,
    vertex: usize,
}

/// The moves still open in one pass, for each side.
struct Queue {
    offers: [BinaryHeap<Offer>; 2],
    unseen: [std::ops::Range<usize>; 2],
    moved: Vec<bool>,
}

impl Queue {
    fn on_border(cut: &Cut) -> Self {
        let vertices = cut.first.len();
        let (unseen, moved) = ([0..vertices, 0..vertices], vec![false; vertices]);
        let mut queue = Self { offers: Default::default(), unseen, moved };
        let on_border = |&vertex: &usize| {
            cut.graph.edges(vertex).any(|(far, _)| cut.first[far] != cut.first[vertex])
        };
        (0..vertices).filter(on_border).for_each(|vertex| queue.offer(cut, vertex, 0));
        queue
    }

    fn offer(&mut self, cut: &Cut, vertex: usize, time: usize) {
        if !self.moved[vertex] {
            let offer = Offer { gain: cut.gains[vertex], time, vertex };
            self.offers[usize::from(cut.first[vertex])].push(offer);
        }
    }

    /// Stale offers are dropped only as they reach the top.
    fn best(&mut self, cut: &Cut, side: bool) -> Option<Offer> {
        let offers = &mut self.offers[usize::from(side)];
        let stale = |top: &Offer| self.moved[top.vertex] || cut.gains[top.vertex] != top.gain;
        while offers.peek().is_some_and(stale) {
            offers.pop();
        }
        offers.peek().copied()
    }

    /// For a side with no border left, as in a graph of several pieces.
    fn any(&mut self, cut: &Cut, side: bool) -> Option<usize> {
        let free = |&vertex: &usize| cut.first[vertex] == side && !self.moved[vertex];
        self.unseen[usize::from(side)].find(free)
    }
}
