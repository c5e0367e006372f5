//! What a run measured. The fields are the keys of its JSON; `docs/results.md` defines them.

use serde::Serialize;

pub use super::shared_buffers::SharedBufferUse;
use crate::base::{Cycle, Port, TerminalId, Vc};
use crate::kernel::outcome::Outcome;
use crate::switch::stalls::Stalls;
use crate::topology::{End, Graph};
use crate::trace::ProgramResults;

/// What a run measured. It serializes to the document that `flitwise run --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Results {
    pub(crate) verdict: Verdict,
    pub(crate) saturated: bool,
    pub(crate) deadlock: bool,
    pub(crate) interrupted: bool,
    /// Whether the run was given up, if it has a `latency_limit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) over_latency_limit: Option<bool>,
    pub(crate) cycles: Cycle,
    pub(crate) measured_cycles: Cycle,
    pub(crate) last_delivery: Option<Cycle>,
    pub(crate) flit_hops: u64,
    pub(crate) messages: Messages,
    pub(crate) latency: Latency,
    pub(crate) network_latency: Mean,
    pub(crate) hops: Mean,
    pub(crate) throughput: Throughput,
    /// If the run had the netlist's own traffic, and its caller worked them out.
    #[serde(flatten)]
    pub(crate) ideal: Option<Ideal>,
    pub(crate) worst_served: WorstServed,
    pub(crate) busiest_links: Vec<LinkUse>,
    /// The link that came closest to all that its credit loop allows, if any came close.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) credit_limited: Option<Bottleneck>,
    #[serde(flatten)]
    pub(crate) every_link: Option<EveryLink>,
    pub(crate) waiting_channels: Vec<WaitingChannel>,
    /// If the watchdog found the deadlock: a cycle since which no flit has moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stalled_since: Option<Cycle>,
    pub(crate) stalls: StallCauses,
    /// If there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) classes: Vec<Class>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) multicast: Option<Multicast>,
    /// If messages are answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) operations: Option<Operations>,
    /// If synthetic traffic was sent beside a trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) background: Option<Box<Background>>,
    /// If dropped packets are sent again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retries: Option<u64>,
    /// If flits are misrouted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reassembly: Option<ReassemblyUse>,
    /// One for each shared-memory switch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) shared_buffers: Vec<SharedBufferUse>,
    /// If the network is partitioned.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) parts: Vec<Part>,
    #[serde(flatten)]
    pub(crate) supervised: Supervised,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) queues: Option<Vec<QueueUse>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) series: Option<Vec<Interval>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) extremes: Option<Vec<ClassExtremes>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) real_time: Option<RealTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) kernel: Option<Outcome>,
    /// If the trace was a program's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) replay: Option<ProgramResults>,
    /// The messages that entered the network since reset, which is the next id.
    #[serde(skip)]
    pub(crate) entered: u64,
    /// What each link carried in the window, if the run was asked to count that.
    #[serde(skip)]
    pub(crate) activity: Option<Vec<Carried>>,
}

impl Results {
    /// Whether the network deadlocked or, in a whole run, gave a wrong result.
    pub(crate) fn shows_a_fault(&self) -> bool {
        self.deadlock || (!self.interrupted && self.kernel.as_ref().is_some_and(|it| !it.verified))
    }

    pub(super) fn set_deadlocked(&mut self, Deadlock { channels, stalled_since }: Deadlock) {
        (self.verdict, self.saturated, self.deadlock) = (Verdict::Deadlocked, false, true);
        (self.waiting_channels, self.stalled_since) = (channels, stalled_since);
    }

    /// Adds the figures that need a clock.
    pub(crate) fn at_clock(self, clock_ghz: f64, terminals: u32) -> Self {
        let ns = |cycles: Option<Cycle>| cycles.map(|cycles| cycles as f64 / clock_ghz);
        let Latency { mean, ci95, percentiles, .. } = self.latency;
        let Percentiles { min, p50, p99, max, .. } = percentiles;
        let [mean, ci95] = [mean, ci95].map(|cycles| cycles.map(|cycles| cycles / clock_ghz));
        let [min, p50, p99, max] = [min, p50, p99, max].map(ns);
        let accepted_gbps = 8.0 * self.throughput.accepted_bytes * clock_ghz;
        let real_time = RealTime {
            clock_ghz,
            measured_ns: self.measured_cycles as f64 / clock_ghz,
            latency_ns: Nanoseconds { mean, ci95, min, p50, p99, max },
            accepted_gbps,
            total_gbps: accepted_gbps * f64::from(terminals),
        };
        Self { real_time: Some(real_time), ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RealTime {
    pub clock_ghz: f64,
    pub measured_ns: f64,
    pub latency_ns: Nanoseconds,
    /// The payload of one terminal, and of all.
    pub accepted_gbps: f64,
    pub total_gbps: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Nanoseconds {
    pub mean: Option<f64>,
    pub ci95: Option<f64>,
    pub min: Option<f64>,
    pub p50: Option<f64>,
    pub p99: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Carried {
    pub flits: u64,
    pub packets: u64,
    /// The flits that bypassed the buffer at the link's far end.
    pub bypassed: u64,
}

/// How a run went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The network kept up.
    Steady,
    /// Its backlog kept growing.
    Saturated,
    /// The run was too short to tell, or was ended early.
    NotConverged,
    /// Some flits can never move again.
    Deadlocked,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Messages {
    pub created: u64,
    pub delivered: u64,
    pub dropped: u64,
    /// The share of those created that were dropped.
    pub loss: f64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Latency {
    pub mean: Option<f64>,
    pub ci95: Option<f64>,
    #[serde(flatten)]
    pub percentiles: Percentiles,
    pub parts: Parts<Option<f64>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Percentiles {
    pub min: Option<Cycle>,
    pub p50: Option<Cycle>,
    pub p90: Option<Cycle>,
    pub p99: Option<Cycle>,
    pub p999: Option<Cycle>,
    pub max: Option<Cycle>,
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
    /// The accepted payload, in flits.
    pub goodput: f64,
}

/// What analysis says of the same traffic.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Ideal {
    pub zero_load_latency: Option<f64>,
    pub throughput_bound: Option<f64>,
    pub bottleneck: Option<Bottleneck>,
    /// Why, if there are no figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ideal_left_out: Option<&'static str>,
}

impl Ideal {
    pub fn left_out(why: &'static str) -> Self {
        Self { ideal_left_out: Some(why), ..Self::default() }
    }
}

/// A link or, with no far end, the bus of a switch.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Bottleneck {
    pub from: String,
    pub to: Option<String>,
    /// If that, and not its wires, sets the link's rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit_loop: Option<CreditLimit>,
}

/// A credit loop that is longer than the buffer at its far end covers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CreditLimit {
    /// The least that a slot is in use for a mean flit.
    pub cycles: f64,
    /// The most flits that the link carries in a cycle, on so many VCs.
    pub rate: f64,
    pub channels: u32,
    /// The netlist's key for `depth`.
    pub key: String,
    pub depth: u32,
    /// The least that covers the loop when those VCs are busy, and when one is.
    pub depth_needed: u32,
    pub depth_for_one_vc: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StallCauses {
    pub total: Stalls,
    /// The most stalled first.
    pub switches: Vec<SwitchStalls>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SwitchStalls {
    pub switch: String,
    #[serde(flatten)]
    pub stalls: Stalls,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Class {
    pub class: u8,
    pub created: u64,
    pub delivered: u64,
    pub dropped: u64,
    pub loss: f64,
    pub latency: Option<f64>,
    #[serde(flatten)]
    pub percentiles: Percentiles,
    pub offered: f64,
    pub accepted: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Multicast {
    pub delivered: u64,
    /// Until the last copy arrives.
    pub latency: f64,
    pub copied_in_switches: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Background {
    pub messages: Messages,
    pub latency: Latency,
    pub hops: Mean,
    pub throughput: Throughput,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Class>,
}

/// The round trips that ended in the window.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Operations {
    pub completed: u64,
    pub rate: f64,
    pub latency: Option<f64>,
    #[serde(flatten)]
    pub percentiles: Percentiles,
    /// Of the whole run, if they work on memories.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combined: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified: Option<bool>,
}

/// Rates are for each of its own terminals.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Part {
    pub part: u32,
    pub delivered: u64,
    pub latency: Option<f64>,
    pub offered: f64,
    pub accepted: f64,
}

/// Counts of the whole run, of whatever the netlist asks for.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Supervised {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<FaultCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<ControlCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recovered_packets: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct FaultCounts {
    pub failures: u64,
    pub reroutes: u64,
    pub paused_cycles: u64,
    pub lost_packets: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct ControlCounts {
    pub rounds: u64,
    pub connections: u64,
    pub steps: u64,
    pub setup_cycles: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ReassemblyUse {
    /// The most that waited at one terminal, and the room that each has.
    pub peak_flits: u32,
    pub buffer_flits: u32,
    /// Those that found the buffer full, in the whole run.
    pub resent_flits: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct QueueUse {
    pub switch: String,
    pub queue: String,
    pub depth: Option<u32>,
    pub mean: f64,
    pub peak: u32,
    /// The share of the window's cycles.
    pub full: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Interval {
    pub cycle: Cycle,
    pub delivered: u64,
    pub latency: Option<f64>,
    pub accepted: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spread {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

/// One source's traffic with its replies. The rates are each terminal's, per cycle.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassExtremes {
    pub latency: Option<Spread>,
    pub network_latency: Option<Spread>,
    pub flit_latency: Option<Spread>,
    /// The cycles between a packet's head and tail in which none of its flits arrived.
    pub fragmentation: Option<Spread>,
    pub hops: Option<Spread>,
    pub sent_packets: Option<Spread>,
    pub received_packets: Option<Spread>,
    pub sent_flits: Option<Spread>,
    pub received_flits: Option<Spread>,
}

/// The senders that fared worst.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorstServed {
    pub by_latency: Option<SlowTerminal>,
    pub by_throughput: Option<StarvedTerminal>,
    /// Those that got under a tenth of their fair share.
    pub starved: Vec<TerminalId>,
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

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EveryLink {
    /// The cycles over which peak rates are taken.
    pub peak_window: Cycle,
    pub links: Vec<LinkFigures>,
}

/// Rates are in flits per cycle.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LinkFigures {
    #[serde(flatten)]
    pub link: LinkUse,
    pub capacity: f64,
    pub peak_rate: f64,
}

/// One virtual channel of a link, whose queue at the receiver cannot move.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct WaitingChannel {
    pub from: String,
    pub to: String,
    pub input: Port,
    pub channel: Vc,
}

impl WaitingChannel {
    /// A virtual channel of the link that arrives at `end`.
    pub fn ending_at(graph: &Graph, end: End, channel: Vc) -> Self {
        let from = graph.node_name(graph.links()[graph.reaching(end)].from);
        let input = if let End::Switch(_, input) = end { input } else { 0 };
        Self { from, to: graph.node_name(end), input, channel }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deadlock {
    /// A cycle in which each waits for the next or, from the watchdog, some that hold flits.
    pub channels: Vec<WaitingChannel>,
    pub stalled_since: Option<Cycle>,
}
