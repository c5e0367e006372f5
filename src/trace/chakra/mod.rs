//! MLCommons' Chakra execution traces, read into an execution graph.
//!
//! `files` finds each rank's file, `stream` cuts it into the messages of `schema`, and `rank` keeps
//! what matters of them. Once all ranks are known, `collectives` matches theirs with each other.

mod collectives;
mod files;
mod groups;
mod rank;
mod schema;
mod stream;

use serde::Serialize;

use super::Facts;
use super::input::Input;
use super::ranks::{self, Durations, MAX_RANKS};
use super::time::Factor;
use crate::base::error::{Error, Result};
use crate::program::{Action, ExecutionGraph, Moment, ProcessorId};
use collectives::Collectives;
pub use files::{Files, in_folder};
use rank::{Operation, Rank, Work};

/// The nodes of one kind, and the sum of their sizes.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Tally {
    pub count: u64,
    pub bytes: u64,
}

impl Tally {
    fn add(&mut self, bytes: u64) {
        (self.count, self.bytes) = (self.count + 1, self.bytes.saturating_add(bytes));
    }
}

/// Whether a file is a rank's, or an archive. A name will do for a binary file whose start is damaged.
pub fn is_trace(input: &Input) -> Result<bool> {
    let head = input.head(files::TAR_HEADER)?;
    let is_binary = || head.iter().any(|&it| it < b'\t');
    Ok(files::is_archive(&head)
        || stream::starts_with_metadata(&head)
        || files::is_named_as_a_rank(&input.path) && is_binary())
}

/// Gives the graph and, if that can only be counted, why it cannot run.
pub fn read(
    files: Files,
    clock_ghz: Factor,
    facts: &mut Facts,
) -> Result<(ExecutionGraph, Option<Error>)> {
    let mut graph = ExecutionGraph::new(count_ranks(&files)?);
    graph.is_offloaded = true;
    let absent = ranks::absent(files.ranks.keys().copied(), graph.ranks);
    let absent =
        absent.map(|it| Error::new(format!("there is no file for {it}")).remedy(WHOLE_TRACE));
    let dangling: u64 = files.ranks.values().map(|it| it.dangling).sum();
    if dangling > 0 {
        facts
            .warnings
            .push(format!("{dangling} control dependencies name no node, and are left out"));
    }
    let (durations, collectives) = (Durations::new(clock_ghz), Collectives::new(&files.groups));
    let mut builder = Builder { graph, durations, collectives, facts };
    for (number, rank) in files.ranks {
        builder.add_rank(number, &rank)?;
    }
    let Builder { graph, collectives, facts, .. } = builder;
    let flaw = collectives.finish(facts);
    Ok((graph, absent.or(flaw)))
}

const WHOLE_TRACE: &str = "a replay needs the folder or archive with a file for every rank";

/// One more than the highest rank that has a file, or that a message or a group names.
fn count_ranks(files: &Files) -> Result<u32> {
    let (mut highest, mut unused) = (0, files.groups.clone());
    let last = |members: &[u32]| members.iter().max().map_or(0, |&it| u64::from(it));
    for (&number, rank) in &files.ranks {
        let described = rank.groups.iter();
        let described =
            described.map(|it| last(&it.ranks).max(it.group_size.saturating_sub(1).into()));
        let named = rank.operations.iter().map(|operation| match &operation.work {
            Work::Send { to: peer, .. } | Work::Receive { from: peer, .. } => *peer,
            Work::Collective { group, .. } => unused.remove(&**group).map_or(0, |it| last(&it)),
            _ => 0,
        });
        highest = described.chain(named).fold(highest.max(number.into()), u64::max);
        if highest >= MAX_RANKS.into() {
            let message = format!("the file of rank {number} calls for a rank {highest}");
            return Err(Error::new(message).remedy(format!("the limit is {MAX_RANKS} ranks")));
        }
    }
    Ok(highest as u32 + 1)
}

struct Builder<'a> {
    graph: ExecutionGraph,
    durations: Durations,
    collectives: Collectives<'a>,
    facts: &'a mut Facts,
}

impl Builder<'_> {
    fn add_rank(&mut self, number: u32, rank: &Rank) -> Result<()> {
        self.collectives.begin_rank(number, &rank.groups);
        let (mut cpu, mut accelerator) = (None, None);
        let mut nodes = vec![0; rank.operations.len()];
        for place in rank.program_order() {
            let operation = &rank.operations[place];
            let (processor, name) = match operation.is_on_cpu {
                true => (&mut cpu, "cpu"),
                false => (&mut accelerator, "accelerator"),
            };
            let add = || self.graph.processor(number, format!("rank {number} {name}"));
            let processor = *processor.get_or_insert_with(add);
            let action = self.action(operation, processor);
            let action = action.map_err(|it| about(number, &operation.name, it))?;
            nodes[place] = self.graph.add(processor, &*operation.name, action);
        }
        for (operation, &node) in rank.operations.iter().zip(&nodes) {
            for &earlier in &operation.after {
                self.graph.require(node, nodes[earlier as usize], Moment::End);
            }
        }
        Ok(())
    }

    fn action(&mut self, operation: &Operation, processor: ProcessorId) -> Result<Action> {
        let nanoseconds = u128::from(operation.microseconds) * 1000;
        let mut recorded = || self.durations.cycles(processor, nanoseconds).map(Action::Compute);
        let (kind, bytes, action) = match operation.work {
            Work::LeftOut { kind, bytes } => {
                self.facts.leave_out(kind, bytes);
                return recorded();
            }
            Work::Compute => ("compute", 0, recorded()?),
            Work::Send { to, bytes, tag } => {
                ("send", bytes, Action::Send { to: to as u32, tag, bytes })
            }
            Work::Receive { from, bytes, tag } => {
                ("receive", bytes, Action::Receive { from: Some(from as u32), tag: Some(tag) })
            }
            Work::Collective { kind, ref group, root, bytes } => {
                let part = collectives::Part { node: &operation.name, kind, group, root, bytes };
                (kind.name(), bytes, self.collectives.join(part, &mut self.graph))
            }
        };
        self.facts.operations.entry(kind).or_default().add(bytes);
        Ok(action)
    }
}

fn about(rank: u32, node: &str, error: Error) -> Error {
    error.concerning(format_args!("rank {rank}'s {node}"))
}
