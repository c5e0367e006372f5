//! What a run measured. The fields are the keys of its JSON; `docs/results.md` defines them.

use serde::Serialize;

use crate::base::{Channel, Cycle, Port, TerminalId};

/// What a run measured. It serializes to the document that `flitwise run --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Results {
    pub(crate) verdict: Verdict,
    pub(crate) saturated: bool,
    pub(crate) deadlock: bool,
    pub(crate) interrupted: bool,
    pub(crate) cycles: Cycle,
    pub(crate) measured_cycles: Cycle,
    pub(crate) last_delivery: Option<Cycle>,
    pub(crate) flit_hops: u64,
    pub(crate) messages: Messages,
    pub(crate) latency: Latency,
    pub(crate) network_latency: Mean,
    pub(crate) hops: Mean,
    pub(crate) throughput: Throughput,
    pub(crate) worst_served: WorstServed,
    pub(crate) busiest_links: Vec<LinkUse>,
    pub(crate) waiting_channels: Vec<WaitingChannel>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Steady,
    Saturated,
    NotConverged,
    Deadlocked,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Messages {
    pub created: u64,
    pub delivered: u64,
    pub dropped: u64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Latency {
    pub mean: Option<f64>,
    pub ci95: Option<f64>,
    pub min: Option<Cycle>,
    pub p50: Option<Cycle>,
    pub p90: Option<Cycle>,
    pub p99: Option<Cycle>,
    pub p999: Option<Cycle>,
    pub max: Option<Cycle>,
    pub parts: Parts<Option<f64>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Parts<T> {
    pub setup: T,
    pub source_queue: T,
    pub propagation: T,
    pub waiting: T,
    pub pipeline: T,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mean {
    pub mean: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Throughput {
    pub offered: f64,
    pub accepted: f64,
    pub accepted_bytes: f64,
}

/// The senders that fared worst.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorstServed {
    pub by_latency: Option<SlowTerminal>,
    pub by_throughput: Option<StarvedTerminal>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SlowTerminal {
    pub terminal: TerminalId,
    pub latency: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StarvedTerminal {
    pub terminal: TerminalId,
    pub offered: f64,
    pub accepted: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LinkUse {
    pub from: String,
    pub output: Port,
    pub to: String,
    pub flits: u64,
    pub utilization: f64,
}

/// One virtual channel of a link, whose queue at the receiving switch cannot move.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct WaitingChannel {
    pub from: String,
    pub to: String,
    pub input: Port,
    pub channel: Channel,
}
