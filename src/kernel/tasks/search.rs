//! Improves a mapping by simulated annealing, so that words take fewer hops.
//!
//! A move swaps the terminals of two tasks, or takes a task to an empty terminal. So no terminal
//! ends with more tasks than the busiest began with.

use super::distances::Distances;
use super::{Edge, Task, TaskGraph};
use crate::base::TerminalId;
use crate::base::random::{Purpose, Stream};
use crate::kernel::outcome::Improvement;
use crate::topology::Graph;

const COOLINGS: u32 = 4;
/// The temperatures of one cooling, each a fixed share of the one before.
const TEMPERATURES: u32 = 64;
const COOLER: f64 = 0.93;
/// At each temperature: the moves tried for each task, and about the most edges that are weighed.
const MOVES_PER_TASK: usize = 48;
const MOST_EDGES: usize = 1 << 20;

struct Search<'a> {
    distances: &'a Distances,
    /// By task, those in both directions.
    edges: Vec<Vec<Edge>>,
    mapping: Vec<TerminalId>,
    /// By terminal.
    residents: Vec<Vec<Task>>,
    stream: Stream,
}

#[derive(Clone, Copy)]
struct Move {
    task: Task,
    to: TerminalId,
    /// The task that takes its place.
    other: Option<Task>,
}

fn hops(distances: &Distances, mapping: &[TerminalId], edge: &Edge) -> u16 {
    distances.between(mapping[edge.from as usize], mapping[edge.to as usize])
}

/// Words times hops.
fn cost(distances: &Distances, mapping: &[TerminalId], edges: &[Edge]) -> i64 {
    edges.iter().map(|it| i64::from(it.words) * i64::from(hops(distances, mapping, it))).sum()
}

fn pick<T: Copy>(stream: &mut Stream, items: &[T]) -> Option<T> {
    items.get(stream.below(items.len() as u32) as usize).copied()
}

/// The result is never worse than the given mapping.
pub fn improve(tasks: &TaskGraph, network: &Graph, seed: u64) -> Improvement {
    let distances = Distances::of(network);
    let mut search = Search::new(tasks, &distances, network.terminals(), seed);
    let before = cost(&distances, &tasks.mapping, &tasks.edges);
    let (mut present, mut least, mut best) = (before, before, tasks.mapping.clone());
    let edges_per_move = 1 + 8 * tasks.edges.len() / tasks.mapping.len();
    let moves = (MOVES_PER_TASK * tasks.mapping.len()).min(1 + MOST_EDGES / edges_per_move);
    let hottest = search.typical_change(moves);
    for _ in 0..COOLINGS {
        let mut temperature = hottest;
        for _ in 0..TEMPERATURES {
            present += (0..moves).map(|_| search.try_a_move(temperature)).sum::<i64>();
            if present < least {
                least = present;
                best.clone_from(&search.mapping);
            }
            temperature *= COOLER;
        }
    }
    let words = tasks.edges.iter().map(|it| f64::from(it.words)).sum::<f64>().max(1.0);
    Improvement {
        hops_before: before as f64 / words,
        hops_after: least as f64 / words,
        longest_edge: tasks.edges.iter().map(|it| hops(&distances, &best, it)).max().unwrap_or(0),
        terminals: best,
    }
}

impl<'a> Search<'a> {
    fn new(tasks: &TaskGraph, distances: &'a Distances, terminals: u32, seed: u64) -> Self {
        let mut edges = vec![Vec::new(); tasks.mapping.len()];
        for &edge in &tasks.edges {
            edges[edge.from as usize].push(edge);
            edges[edge.to as usize].push(edge);
        }
        let mut residents = vec![Vec::new(); terminals as usize];
        for (task, &terminal) in (0..).zip(&tasks.mapping) {
            residents[terminal as usize].push(task);
        }
        let stream = Stream::new(seed, Purpose::Mapping, 0);
        Self { distances, edges, mapping: tasks.mapping.clone(), residents, stream }
    }

    /// Half of the moves take a task near one that it talks to, and the others anywhere.
    fn propose(&mut self) -> Move {
        let stream = &mut self.stream;
        let task = stream.below(self.mapping.len() as u32);
        let edge = pick(stream, &self.edges[task as usize]).filter(|_| stream.below(2) == 0);
        let partner = edge.map(|edge| if edge.from == task { edge.to } else { edge.from });
        let near =
            partner.and_then(|it| pick(stream, self.distances.near(self.mapping[it as usize])));
        let to = near.unwrap_or_else(|| stream.below(self.residents.len() as u32));
        Move { task, to, other: pick(stream, &self.residents[to as usize]) }
    }

    /// What a move would add to the cost. The tasks go one after the other, which counts an edge
    /// between them rightly.
    fn change(&mut self, Move { task, to, other }: Move) -> i64 {
        let from = self.mapping[task as usize];
        let change = self.shift(task, to) + other.map_or(0, |other| self.shift(other, from));
        other.inspect(|&other| self.mapping[other as usize] = to);
        self.mapping[task as usize] = from;
        change
    }

    fn shift(&mut self, task: Task, to: TerminalId) -> i64 {
        let edges = &self.edges[task as usize];
        let before = cost(self.distances, &self.mapping, edges);
        self.mapping[task as usize] = to;
        cost(self.distances, &self.mapping, edges) - before
    }

    fn typical_change(&mut self, moves: usize) -> f64 {
        let size = |_| {
            let proposal = self.propose();
            self.change(proposal).abs() as f64
        };
        (0..moves).map(size).sum::<f64>() / moves as f64
    }

    /// Gives what was added to the cost.
    fn try_a_move(&mut self, temperature: f64) -> i64 {
        let proposal @ Move { task, to, other } = self.propose();
        let change = self.change(proposal);
        if change as f64 > -temperature * libm::log(self.stream.fraction()) {
            return 0;
        }
        let from = self.mapping[task as usize];
        self.settle(task, to);
        other.inspect(|&other| self.settle(other, from));
        change
    }

    fn settle(&mut self, task: Task, to: TerminalId) {
        let from = std::mem::replace(&mut self.mapping[task as usize], to);
        self.residents[from as usize].retain(|&resident| resident != task);
        self.residents[to as usize].push(task);
    }
}
