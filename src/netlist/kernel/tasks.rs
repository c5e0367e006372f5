//! Checks the kernel `task-graph`.

use std::collections::HashMap;

use super::{Design, EdgeSpec, KernelSpec, Ranks, check_size};
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{NumberOrList, Whole, required};
use crate::kernel::Job;
use crate::kernel::tasks::{Edge, TaskGraph};
use crate::netlist::terminals::terminals_in;

/// The search keeps the distance between every two.
const MAX_SEARCHED_TERMINALS: u32 = 4096;

impl KernelSpec {
    pub(super) fn task_graph(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        let tasks = required(&self.tasks, "tasks", "8")?.0;
        let work: Vec<_> = match &self.work_cycles {
            None => vec![0; tasks as usize],
            Some(NumberOrList::Number(cycles)) => vec![cycles.0; tasks as usize],
            Some(NumberOrList::List(list)) => list.iter().map(|cycles| cycles.0).collect(),
        };
        check_one_each("work_cycles", work.len(), tasks)?;
        let rounds = self.rounds();
        let (mapping, edges) = (self.mapping(tasks, design, ranks)?, self.edges(tasks)?);
        let words = edges.iter().map(|edge| u64::from(edge.words)).sum::<u64>();
        let key = if rounds > 1 { "rounds" } else { "words" };
        check_size(key, [rounds.into(), words.max(tasks.into())])?;
        if self.search {
            ranks.refuse_choice("`search`")?;
        }
        if self.search && design.terminals() > MAX_SEARCHED_TERMINALS {
            let message = format!("takes a network of at most {MAX_SEARCHED_TERMINALS} terminals");
            return Err(ConfigError::new("search", message).remedy("remove the key"));
        }
        let graph = TaskGraph { work, mapping, edges, rounds, search: self.search };
        if let Err(task) = graph.order() {
            return Err(ConfigError::new(
                "edges",
                format!("task {task} waits for itself, in a circle"),
            )
            .remedy("list tasks that talk both ways in `exchanges`"));
        }
        Ok(Job::Tasks(graph))
    }

    /// Each task's rank.
    fn mapping(&self, tasks: u32, design: &Design, ranks: &Ranks) -> Checked<Vec<TerminalId>> {
        let Some(listed) = &self.mapping else {
            return Ok((0..tasks).map(|task| task % ranks.count()).collect());
        };
        check_one_each("mapping", listed.len(), tasks)?;
        let by_terminal: HashMap<_, _> = ranks.terminals.iter().copied().zip(0..).collect();
        let rank = |it| by_terminal.get(&it).map_or_else(|| ranks.of("mapping", it), |&it| Ok(it));
        terminals_in("mapping", listed, design.terminals())?.into_iter().map(rank).collect()
    }

    fn edges(&self, tasks: u32) -> Checked<Vec<Edge>> {
        let mut edges = Vec::new();
        let lists = [("edges", &self.edges, true), ("exchanges", &self.exchanges, false)];
        for (key, listed, precedes) in lists {
            for (index, spec) in listed.iter().enumerate() {
                let edge =
                    self.edge(spec, tasks, precedes).map_err(|it| it.under(index).under(key))?;
                edges.push(edge);
                edges.extend((!precedes).then_some(Edge { from: edge.to, to: edge.from, ..edge }));
            }
        }
        Ok(edges)
    }

    fn edge(&self, spec: &EdgeSpec, tasks: u32, precedes: bool) -> Checked<Edge> {
        let (from, to, words) = match spec[..] {
            [from, to] => (from.0, to.0, self.words()),
            [from, to, words @ Whole(1..)] => (from.0, to.0, words.0),
            _ => {
                let remedy = "write `[from, to]`, or `[from, to, words]` with a word or more";
                return Err(ConfigError::new("", "is not an edge").remedy(remedy));
            }
        };
        if from.max(to) >= tasks {
            return Err(ConfigError::new("", format!("there is no task {}", from.max(to)))
                .remedy(format!("the tasks are 0 to {}", tasks - 1)));
        }
        if from == to {
            let message = format!("joins task {from} to itself");
            return Err(ConfigError::new("", message).remedy("remove it"));
        }
        Ok(Edge { from, to, words, precedes })
    }
}

fn check_one_each(key: &str, given: usize, tasks: u32) -> Checked<()> {
    if given == tasks as usize {
        return Ok(());
    }
    Err(ConfigError::new(key, format!("lists {given}, and there are {tasks} tasks"))
        .remedy("give one for each task"))
}
