//! Parallel programs as traffic. Their words cross the simulated switches, and what arrives is
//! checked against a sequential result.
//!
//! Most are programs, which the [`Engine`] runs on each terminal's processor at its own pace. The
//! image's borders can also be exchanged in lock-step, by [`image::simd`].

pub mod collective;
mod count;
pub mod image;
mod mimd;
pub mod outcome;
mod sort;
pub mod tasks;
#[cfg(test)]
mod tests;
pub mod total_exchange;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::base::{Cycle, TerminalId};
use crate::program::schedule::Schedule;
use crate::program::{Engine, Messaging, Word};
use crate::topology::Graph;
use crate::traffic::workload::Workload;
use collective::{Collective, Operation};
use image::ImageWindow;
use mimd::Checkable;
use outcome::Outcome;
use tasks::TaskGraph;
use total_exchange::TotalExchange;

/// A kernel as the netlist gives it.
#[derive(Debug, Clone)]
pub struct Plan {
    pub name: &'static str,
    pub job: Job,
    /// By rank. A job knows the terminals only by their ranks.
    pub terminals: Vec<TerminalId>,
    pub messaging: Messaging,
}

#[derive(Debug, Clone)]
pub enum Job {
    SimdImage(ImageWindow),
    MimdImage(ImageWindow),
    /// `roles` says by rank whether it sends, and whether it receives.
    TotalExchange {
        schedule: Schedule,
        words: u32,
        roles: Vec<[bool; 2]>,
    },
    Collective(Schedule, Operation),
    Tasks(TaskGraph),
    Sort {
        rounds: u32,
    },
    Count {
        rounds: u32,
        skew_cycles: u32,
    },
}

/// A kernel that is running.
pub trait Kernel: Workload {
    /// What it has done in a run of so many cycles.
    fn outcome(&self, name: &'static str, cycles: Cycle) -> Outcome;
}

impl Plan {
    pub fn start(&self, graph: &Graph, seed: u64) -> Box<dyn Kernel> {
        let graph = graph.original();
        let (terminals, word_bytes) = (self.terminals.len() as u32, self.messaging.word_bytes);
        let program: Box<dyn Checkable> = match &self.job {
            &Job::SimdImage(window) => {
                let grid = graph.grid().expect("the netlist allows lock-step only on a grid");
                return Box::new(image::simd::Simd::new(window, grid, word_bytes));
            }
            &Job::MimdImage(window) => Box::new(image::mimd::Exchange::new(window)),
            &Job::TotalExchange { schedule, words, ref roles } => {
                Box::new(TotalExchange::new(schedule, roles.as_slice().into(), words))
            }
            &Job::Collective(schedule, operation) => {
                Box::new(Collective::new(schedule, operation, terminals, seed))
            }
            &Job::Sort { rounds } => {
                return Box::new(sort::Sort::new(terminals, rounds, word_bytes, seed));
            }
            &Job::Count { rounds, skew_cycles } => {
                Box::new(count::Count::new(terminals, rounds, skew_cycles, seed))
            }
            Job::Tasks(tasks) => Box::new(tasks::Tasks::new(tasks.clone(), graph, seed)),
        };
        let homes = program.homes(&self.terminals);
        Box::new(Engine::new(program, homes, self.messaging.clone()))
    }
}

/// Data that differs from place to place, so that a word in the wrong place shows.
fn datum(owner: u64, place: u64) -> Word {
    let mix = |word| SplitMix64::seed_from_u64(word).next_u64();
    mix(mix(owner) ^ place)
}
