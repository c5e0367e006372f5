//! GOAL schedules, as LogGOPSim and ATLAHS write them, read line by line into an execution graph.

mod block;
mod grammar;
mod lines;

use std::collections::BTreeSet;
use std::io::BufReader;
use std::path::Path;

use super::Facts;
use super::input::Input;
use super::ranks::{self, Durations, MAX_RANKS};
use super::sheet::LineFeeds;
use super::time::Factor;
use crate::base::error::{Error, Result};
use crate::program::{ExecutionGraph, Rank};
use block::Block;
use grammar::Statement;
use lines::Lines;

/// Whether `num_ranks`, or the start of a rank's block, is among a text's first statements.
pub fn is_schedule(head: &[u8]) -> bool {
    const SEARCHED: usize = 10;
    let (mut lines, mut searched) = (Lines::new(head), 0);
    while searched < SEARCHED && lines.advance() == Ok(true) {
        let mut code = lines.code();
        searched += usize::from(!code.is_empty());
        match grammar::next(&mut code) {
            Ok(Statement::NumRanks(_)) => return true,
            Ok(Statement::Rank(_)) if code.starts_with(b"{") => return true,
            _ => {}
        }
    }
    false
}

/// LogGOPSim marks its binary schedule with one number, and with another once it has used it up.
pub fn refuse_binary(head: &[u8]) -> Result<()> {
    if [4223u64, 2342].iter().any(|mark| head.starts_with(&mark.to_le_bytes())) {
        return Err(Error::new("this is LogGOPSim's binary schedule, which is not supported")
            .remedy("give the GOAL text from which txt2bin made it"));
    }
    Ok(())
}

pub fn read(input: &Input, clock_ghz: Factor, facts: &mut Facts) -> Result<ExecutionGraph> {
    let path = &input.path;
    let mut lines = Lines::new(BufReader::new(LineFeeds::new(input.text()?)));
    let mut graph = ExecutionGraph::new(0);
    graph.is_offloaded = true;
    // As in LogGOPSim by default.
    graph.eager_below = 1 << 16;
    let durations = Durations::new(clock_ghz);
    let mut reader =
        Reader { path, graph, durations, ranks: BTreeSet::new(), block: None, other_nics: 0 };
    while lines.advance().map_err(|error| error.at_line(path, lines.number))? {
        let mut code = lines.code();
        while !code.is_empty() {
            let taken = grammar::next(&mut code).and_then(|it| reader.take(it, lines.number));
            taken.map_err(|error| error.at_line(path, lines.number))?;
        }
    }
    reader.finish(facts)
}

struct Reader<'a> {
    path: &'a Path,
    graph: ExecutionGraph,
    durations: Durations,
    /// Those whose blocks have begun.
    ranks: BTreeSet<Rank>,
    block: Option<Block>,
    /// How many operations name a `nic` other than 0.
    other_nics: u64,
}

impl Reader<'_> {
    fn take(&mut self, statement: Statement, line: u64) -> Result<()> {
        let Some(block) = &mut self.block else { return self.take_outside(statement, line) };
        match (block.is_open, statement) {
            (false, Statement::Open) => block.is_open = true,
            (false, _) => {
                return Err(Error::new(format!("expected `{{` after `rank {}`", block.rank)));
            }
            (_, Statement::Operation { label, operation, options }) => {
                self.other_nics += u64::from(options.nic.is_some_and(|it| it != 0));
                let processor = block.processor(options.cpu.unwrap_or(0), &mut self.graph)?;
                let action = block::action(operation, options.tag, self.graph.ranks, |time| {
                    self.durations.cycles(processor, time.into())
                })?;
                block.add(label, line, processor, action, &mut self.graph)?;
            }
            (_, Statement::Dependency { later, earlier, moment }) => {
                block.require(later, earlier, moment, line, &self.graph)?;
            }
            (_, Statement::Close) => {
                block.close(self.path, &mut self.graph)?;
                self.block = None;
            }
            (_, Statement::NumRanks(_) | Statement::Rank(_) | Statement::Open) => {
                return Err(block.not_closed());
            }
        }
        Ok(())
    }

    fn take_outside(&mut self, statement: Statement, line: u64) -> Result<()> {
        match (statement, self.graph.ranks) {
            (Statement::NumRanks(count), 0) => {
                let count = u32::try_from(count).ok().filter(|it| (1..=MAX_RANKS).contains(it));
                let refusal = || Error::new(format!("`num_ranks` must be from 1 to {MAX_RANKS}"));
                self.graph.ranks = count.ok_or_else(refusal)?;
            }
            (Statement::NumRanks(_), _) => return Err(Error::new("`num_ranks` is given twice")),
            (_, 0) => return Err(Error::new("`num_ranks` must come before this")),
            (Statement::Rank(rank), count) => {
                let rank = block::rank(rank, count)?;
                if !self.ranks.insert(rank) {
                    return Err(Error::new(format!("rank {rank} already has a block")));
                }
                self.block = Some(Block::new(rank, line));
            }
            _ => return Err(Error::new("this stands outside any `rank N { ... }`")),
        }
        Ok(())
    }

    fn finish(self, facts: &mut Facts) -> Result<ExecutionGraph> {
        if let Some(block) = self.block {
            return Err(block.not_closed().at_line(self.path, block.line));
        }
        if let Some(idle) = ranks::absent(self.ranks.into_iter(), self.graph.ranks) {
            facts.warnings.push(format!("there is no block for {idle}; is the file whole?"));
        }
        if let count @ 1.. = self.other_nics {
            facts.warnings.push(format!(
                "{count} operations name a `nic` other than 0, and share their rank's one terminal"
            ));
        }
        Ok(self.graph)
    }
}
