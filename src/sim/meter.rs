//! Measures a window of a simulation.
//!
//! Rates count what happens between [`Meter::open`] and [`Meter::close`]. Latencies follow the
//! messages created between them, whenever those arrive.

use std::cmp::Reverse;
use std::ops::Range;

use super::latency::{Latencies, Sum};
use super::results::*;
use super::simulation::{Delivery, Journey, Simulation};
use crate::base::Cycle;
use crate::topology::End;
use crate::traffic::message::Message;

const BUSIEST_LINKS: usize = 5;
/// A mean counts as settled when its confidence interval is within this share of it.
const SETTLED: f64 = 0.05;

#[derive(Debug)]
pub struct Meter {
    window: Range<Cycle>,
    latencies: Latencies,
    parts: Parts<u128>,
    hops: u128,
    bits: u128,
    senders: Vec<Sender>,
    last_delivery: Option<Cycle>,
    /// Each link's count of flits when the window opened, and the flits that had arrived by then.
    carried_before: Vec<u64>,
    arrived_before: u64,
    /// The bits of tails that arrived in the window and held no payload.
    padding: u128,
    /// Known from when the window closes.
    created: u64,
    accepted_flits: u64,
    busiest_links: Vec<LinkUse>,
    /// If asked for: each link's counts when the window opened and, once it has closed, in it.
    activity: Option<Vec<Carried>>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sender {
    latency: Sum,
    offered_flits: u64,
    /// Of the messages that were delivered in the window.
    accepted_flits: u64,
}

/// Why a run ended.
#[derive(Debug)]
pub enum Ending {
    /// Every measured message arrived.
    Drained,
    /// A trace was replayed whole, so its figures are exact and no estimate.
    Replayed,
    Saturated,
    Deadlocked(Vec<WaitingChannel>),
    Interrupted,
}

impl Meter {
    /// A meter whose window has not begun.
    pub fn new(terminals: u32, counts_activity: bool) -> Self {
        Self {
            window: Cycle::MAX..Cycle::MAX,
            latencies: Latencies::new(),
            parts: Parts::default(),
            hops: 0,
            bits: 0,
            senders: vec![Sender::default(); terminals as usize],
            last_delivery: None,
            carried_before: Vec::new(),
            arrived_before: 0,
            padding: 0,
            created: 0,
            accepted_flits: 0,
            busiest_links: Vec::new(),
            activity: counts_activity.then(Vec::new),
        }
    }

    pub fn open(&mut self, simulation: &Simulation) {
        self.window.start = simulation.now;
        self.arrived_before = simulation.totals.flits_arrived;
        self.count_activity(simulation);
        if simulation.now > 0 {
            self.carried_before =
                simulation.network.links.forward.iter().map(|link| link.carried).collect();
        }
    }

    /// Takes each link's counts, less those taken before.
    fn count_activity(&mut self, simulation: &Simulation) {
        let Some(activity) = &mut self.activity else { return };
        let links = &simulation.network.links.forward;
        activity.resize(links.len(), Carried { flits: 0, packets: 0 });
        for (count, link) in activity.iter_mut().zip(links) {
            count.flits = link.carried - count.flits;
            count.packets = link.packets - count.packets;
        }
    }

    #[inline]
    pub fn add(&mut self, delivery: &Delivery, simulation: &Simulation) {
        let Journey { message, flits, entered, .. } = delivery.journey;
        let design = &simulation.design;
        let sender = &mut self.senders[message.source as usize];
        self.last_delivery = Some(delivery.arrived);
        let in_window = self.window.contains(&delivery.arrived);
        if in_window {
            sender.accepted_flits += u64::from(flits);
            self.padding +=
                u128::from(u64::from(flits) * u64::from(design.link.width) - message.bits);
        }
        if !self.window.contains(&message.created) {
            return;
        }
        if in_window {
            sender.offered_flits += u64::from(flits);
        }
        sender.latency.add(delivery.latency());
        self.latencies.add(message.created - self.window.start, delivery.latency());
        let (setup, pipeline) = (design.interface.setup_cycles, Cycle::from(flits - 1));
        self.parts.setup += u128::from(setup);
        self.parts.source_queue += u128::from(entered - message.created - setup);
        self.parts.propagation += u128::from(delivery.propagation);
        self.parts.waiting +=
            u128::from(delivery.arrived - entered - delivery.propagation - pipeline);
        self.parts.pipeline += u128::from(pipeline);
        self.hops += u128::from(delivery.hops);
        self.bits += u128::from(message.bits);
    }

    pub fn delivered(&self) -> u64 {
        self.latencies.total().messages
    }

    /// The messages created in the window, once it has closed.
    pub fn created(&self) -> u64 {
        self.created
    }

    /// Whether a trace came faster than the network could take it for much of its length: many
    /// messages, whose mean wait at the source was over a tenth of the whole replay.
    pub fn fell_behind(&self) -> bool {
        const MANY: u64 = 1000;
        let length = u128::from(self.last_delivery.unwrap_or(0));
        self.delivered() >= MANY
            && 10 * self.parts.source_queue > length * u128::from(self.delivered())
    }

    pub fn close(&mut self, simulation: &Simulation) {
        if self.window.end != Cycle::MAX {
            return;
        }
        if self.window.start == Cycle::MAX {
            self.open(simulation);
        }
        self.window.end = simulation.now;
        self.accepted_flits = simulation.totals.flits_arrived - self.arrived_before;
        self.busiest_links = self.find_busiest_links(simulation);
        self.count_activity(simulation);

        self.created = self.delivered();
        let under_way = simulation
            .under_way()
            .map(|it| (it.message.source, it.message.created, it.message.bits));
        let queued = (0..simulation.design.terminals()).flat_map(|terminal| {
            let queued = simulation.sources.queued(terminal, simulation.now);
            queued.map(move |(created, bits)| (terminal, created, bits))
        });
        for (terminal, created, bits) in under_way.chain(queued) {
            if self.window.contains(&created) {
                self.created += 1;
                let flits = Message::flits_in(bits, simulation.design.link.width);
                self.senders[terminal as usize].offered_flits += u64::from(flits);
            }
        }
    }

    fn per_cycle(&self, amount: f64) -> f64 {
        amount / (self.window.end - self.window.start).max(1) as f64
    }

    fn find_busiest_links(&mut self, simulation: &Simulation) -> Vec<LinkUse> {
        let before = std::mem::take(&mut self.carried_before);
        let mut busiest = std::collections::BinaryHeap::new();
        for (id, link) in simulation.network.links.forward.iter().enumerate() {
            busiest.push((Reverse(link.carried - before.get(id).unwrap_or(&0)), id));
            if busiest.len() > BUSIEST_LINKS {
                busiest.pop();
            }
        }
        let graph = &simulation.design.graph;
        let name = |(Reverse(flits), id): (Reverse<u64>, usize)| {
            let link = graph.links()[id];
            let output = if let End::Switch(_, port) = link.from { port } else { 0 };
            let (from, to) = (graph.node_name(link.from), graph.node_name(link.to));
            LinkUse { from, output, to, flits, utilization: self.per_cycle(flits as f64) }
        };
        busiest.into_sorted_vec().into_iter().map(name).filter(|link| link.flits > 0).collect()
    }

    fn worst_served(&self) -> WorstServed {
        let senders = || (0..).zip(&self.senders);
        let slow = senders().filter_map(|(terminal, it)| {
            Some(SlowTerminal { terminal, latency: it.latency.mean()? })
        });
        let starved = senders()
            .filter(|(_, it)| it.offered_flits > 0)
            .min_by_key(|(_, it)| it.accepted_flits);
        WorstServed {
            by_latency: slow.min_by(|a, b| b.latency.total_cmp(&a.latency)),
            by_throughput: starved.map(|(terminal, it)| StarvedTerminal {
                terminal,
                offered: self.per_cycle(it.offered_flits as f64),
                accepted: self.per_cycle(it.accepted_flits as f64),
            }),
        }
    }

    /// The mean over the measured messages that were delivered.
    fn mean(&self, cycles: u128) -> Option<f64> {
        Sum { messages: self.delivered(), cycles }.mean()
    }

    fn latency(&self) -> Latency {
        let Self { latencies, parts, .. } = self;
        Latency {
            mean: latencies.total().mean(),
            ci95: latencies.ci95(),
            min: latencies.extremes.map(|(min, _)| min),
            p50: latencies.percentile(500),
            p90: latencies.percentile(900),
            p99: latencies.percentile(990),
            p999: latencies.percentile(999),
            max: latencies.extremes.map(|(_, max)| max),
            parts: Parts {
                setup: self.mean(parts.setup),
                source_queue: self.mean(parts.source_queue),
                propagation: self.mean(parts.propagation),
                waiting: self.mean(parts.waiting),
                pipeline: self.mean(parts.pipeline),
            },
        }
    }

    /// Batches that are shorter than a message's wait meet the same queues, and so agree too well.
    fn has_settled(&self, latency: &Latency) -> bool {
        let wait = self.mean(self.parts.source_queue + self.parts.waiting);
        latency.ci95.zip(latency.mean).is_some_and(|(ci95, mean)| ci95 <= SETTLED * mean)
            && wait.is_some_and(|wait| wait < self.latencies.stretch() as f64)
    }

    pub fn results(mut self, simulation: &Simulation, ending: Ending) -> Results {
        self.close(simulation);
        let design = &simulation.design;
        let latency = self.latency();
        let settled = self.has_settled(&latency);
        let verdict = match ending {
            Ending::Deadlocked(_) => Verdict::Deadlocked,
            Ending::Saturated => Verdict::Saturated,
            Ending::Replayed => Verdict::Steady,
            Ending::Drained if settled => Verdict::Steady,
            Ending::Drained | Ending::Interrupted => Verdict::NotConverged,
        };
        let rate = |amount: f64| self.per_cycle(amount / f64::from(design.terminals()));
        let accepted_bits =
            u128::from(self.accepted_flits) * u128::from(design.link.width) - self.padding;
        let from_switches =
            &simulation.network.links.forward[..design.graph.leaving(End::Terminal(0))];
        let Parts { propagation, waiting, pipeline, .. } = self.parts;
        Results {
            verdict,
            saturated: verdict == Verdict::Saturated,
            deadlock: verdict == Verdict::Deadlocked,
            interrupted: matches!(ending, Ending::Interrupted),
            cycles: simulation.now,
            measured_cycles: self.window.end - self.window.start,
            last_delivery: self.last_delivery,
            flit_hops: from_switches.iter().map(|link| link.carried).sum(),
            messages: Messages {
                created: self.created,
                delivered: self.delivered(),
                dropped: 0,
                bytes: (self.bits / 8) as u64,
            },
            latency,
            network_latency: Mean { mean: self.mean(propagation + waiting + pipeline) },
            hops: Mean { mean: self.mean(self.hops) },
            throughput: Throughput {
                offered: rate(self.senders.iter().map(|it| it.offered_flits).sum::<u64>() as f64),
                accepted: rate(self.accepted_flits as f64),
                accepted_bytes: rate(accepted_bits as f64 / 8.0),
            },
            worst_served: self.worst_served(),
            busiest_links: self.busiest_links,
            real_time: None,
            activity: self.activity,
            waiting_channels: if let Ending::Deadlocked(circle) = ending {
                circle
            } else {
                Vec::new()
            },
        }
    }
}
