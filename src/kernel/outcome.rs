//! What a kernel did. The fields are the keys under `kernel` in a run's JSON.

use serde::Serialize;

use crate::base::{Cycle, TerminalId};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Outcome {
    pub name: &'static str,
    /// Whether it ran to its end, and every terminal then held the sequential result.
    pub verified: bool,
    pub cycles: Cycle,
    /// The most that one terminal spent on computing, and the most on sending and receiving.
    pub work_cycles: Cycle,
    pub overhead_cycles: Cycle,
    /// Those that arrived, over all messages.
    pub words: u64,
    /// In SIMD mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfers: Option<u64>,
    /// The most that one element computes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<u64>,
    /// From the last terminal's arrival at a barrier until the last one leaves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barrier_cycles: Option<Cycle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mapping: Option<Improvement>,
}

/// The mapping that a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Improvement {
    /// By task.
    pub terminals: Vec<TerminalId>,
    /// The mean length of a word's shortest path, under the given mapping and under this one.
    pub hops_before: f64,
    pub hops_after: f64,
    pub longest_edge: u16,
}
