//! Tasks that work and send each other words, on the terminals that a mapping gives them.
//!
//! In each round a task waits for the edges that lead to it, works, sends along its edges and
//! exchanges, and waits for the other halves of its exchanges. It folds each word that it receives
//! into its state, from which come the words that it sends.

mod distances;
mod search;

use super::mimd::Checkable;
use super::outcome::{Improvement, Outcome};
use super::{Word, datum};
use crate::base::{Cycle, TerminalId};
use crate::program::{Block, ProcessId, Program, Step, Steps};
use crate::topology::Graph;

pub type Task = u32;

#[derive(Debug, Clone)]
pub struct TaskGraph {
    /// By task, for one round.
    pub work: Vec<Cycle>,
    pub mapping: Vec<TerminalId>,
    /// An exchange is two of these.
    pub edges: Vec<Edge>,
    pub rounds: u32,
    pub search: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub from: Task,
    pub to: Task,
    pub words: u32,
    /// Whether `to` cannot work until it has come.
    pub precedes: bool,
}

/// Some of the edges of each task, by their numbers.
type Incidence = Vec<Vec<usize>>;

impl TaskGraph {
    fn by_task(&self, end: fn(&Edge) -> Task) -> Incidence {
        let mut lists = vec![Vec::new(); self.work.len()];
        for (number, edge) in self.edges.iter().enumerate() {
            lists[end(edge) as usize].push(number);
        }
        lists
    }

    /// An order in which one processor could run the tasks, or else a task that waits for itself.
    pub fn order(&self) -> Result<Vec<Task>, Task> {
        let (inputs, outputs) = (self.by_task(|it| it.to), self.by_task(|it| it.from));
        let binding = |numbers: &[usize]| -> Vec<Edge> {
            numbers.iter().map(|&it| self.edges[it]).filter(|edge| edge.precedes).collect()
        };
        let mut awaited: Vec<_> = inputs.iter().map(|numbers| binding(numbers).len()).collect();
        let tasks = 0..self.work.len() as Task;
        let mut order: Vec<_> = tasks.clone().filter(|&it| awaited[it as usize] == 0).collect();
        let mut next = 0;
        while let Some(&task) = order.get(next) {
            next += 1;
            for edge in binding(&outputs[task as usize]) {
                awaited[edge.to as usize] -= 1;
                order.extend((awaited[edge.to as usize] == 0).then_some(edge.to));
            }
        }
        // Going back from a task that is left over leads into a dependency cycle.
        let Some(mut task) = tasks.into_iter().find(|&it| awaited[it as usize] > 0) else {
            return Ok(order);
        };
        let mut seen = vec![false; self.work.len()];
        while !std::mem::replace(&mut seen[task as usize], true) {
            let senders = binding(&inputs[task as usize]).into_iter().map(|edge| edge.from);
            task = senders.filter(|&it| awaited[it as usize] > 0).min().unwrap_or(task);
        }
        Err(task)
    }
}

fn label(round: u32, edge: usize) -> u64 {
    u64::from(round) << 32 | edge as u64
}

fn word_sent(state: Word, label: u64, offset: u32) -> Word {
    datum(datum(state, label), offset.into())
}

/// A sum, so that the order in which a block's messages arrive does not matter.
fn fold(state: &mut Word, offset: u32, word: Word) {
    *state = state.wrapping_add(datum(word, offset.into()));
}

pub struct Tasks {
    graph: TaskGraph,
    inputs: Incidence,
    outputs: Incidence,
    states: Vec<Word>,
    improvement: Option<Improvement>,
}

impl Tasks {
    pub fn new(mut graph: TaskGraph, network: &Graph, seed: u64) -> Self {
        let improvement = graph.search.then(|| search::improve(&graph, network, seed));
        if let Some(improvement) = &improvement {
            graph.mapping.clone_from(&improvement.terminals);
        }
        let (inputs, outputs) = (graph.by_task(|it| it.to), graph.by_task(|it| it.from));
        Self { states: Self::first_states(&graph), graph, inputs, outputs, improvement }
    }

    fn first_states(graph: &TaskGraph) -> Vec<Word> {
        (0..graph.work.len() as Word).collect()
    }

    fn sequential_states(&self) -> Vec<Word> {
        let order = self.graph.order().expect("the netlist refuses a circle");
        let mut states = Self::first_states(&self.graph);
        let mut when_sending = states.clone();
        for round in 0..self.graph.rounds {
            for precedes in [true, false] {
                for task in order.iter().map(|&task| task as usize) {
                    let inputs = self.inputs[task].iter().map(|&it| (it, self.graph.edges[it]));
                    for (number, edge) in inputs.filter(|(_, edge)| edge.precedes == precedes) {
                        let (sender, label) =
                            (when_sending[edge.from as usize], label(round, number));
                        for offset in 0..edge.words {
                            fold(&mut states[task], offset, word_sent(sender, label, offset));
                        }
                    }
                    if precedes {
                        when_sending[task] = states[task];
                    }
                }
            }
        }
        states
    }
}

impl Program for Tasks {
    fn steps(&self, task: ProcessId) -> Steps {
        let (task, edges) = (task as usize, &self.graph.edges);
        let block = |number: usize, peer| Block {
            peer,
            label: label(0, number),
            words: edges[number].words.into(),
            ..Block::default()
        };
        let receives = |precedes: bool| {
            let inputs =
                self.inputs[task].iter().filter(move |&&it| edges[it].precedes == precedes);
            inputs.map(|&it| Step::Receive(block(it, edges[it].from)))
        };
        let sends = self.outputs[task].iter().map(|&it| Step::Send(block(it, edges[it].to)));
        let work = [Step::Work(self.graph.work[task])];
        let steps: Vec<_> =
            receives(true).chain(work).chain(sends).chain(receives(false)).collect();
        Box::new((0..self.graph.rounds).flat_map(move |round| {
            let in_round = move |it: Block| Block { label: label(round, it.label as usize), ..it };
            steps.clone().into_iter().map(move |step| match step {
                Step::Send(block) => Step::Send(in_round(block)),
                Step::Receive(block) => Step::Receive(in_round(block)),
                work => work,
            })
        }))
    }

    fn load(&self, task: ProcessId, block: Block, offset: u32) -> Word {
        word_sent(self.states[task as usize], block.label, offset)
    }

    fn store(&mut self, task: ProcessId, _block: Block, offset: u32, word: Word) {
        fold(&mut self.states[task as usize], offset, word);
    }
}

impl Checkable for Tasks {
    fn homes(&self, terminals: &[TerminalId]) -> Vec<TerminalId> {
        self.graph.mapping.iter().map(|&rank| terminals[rank as usize]).collect()
    }

    fn is_right(&self, _ends: &[Cycle]) -> bool {
        self.states == self.sequential_states()
    }

    fn describe(&self, outcome: &mut Outcome) {
        outcome.mapping.clone_from(&self.improvement);
    }
}
