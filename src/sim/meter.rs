//! Measures a window of a simulation.
//!
//! Rates count what happens between [`Meter::open`] and [`Meter::close`]. Latencies follow the
//! messages created between them, whenever those arrive.

use std::ops::Range;

use super::extremes::Extremes;
use super::gauges::{Detail, Occupancy, Series};
use super::hotspots::{busiest_links, stall_causes};
use super::journeys::{Delivery, Journey};
use super::latency::{Latencies, Sum};
use super::results::*;
use super::simulation::Simulation;
use crate::base::packet::Verb;
use crate::base::{Cycle, TerminalId};
use crate::switch::stalls::Stalls;
use crate::topology::End;
use crate::traffic::message::{Message, Origin};

/// A mean counts as settled when its confidence interval is within this share of it.
const SETTLED: f64 = 0.05;

#[derive(Debug)]
pub struct Meter {
    scope: Scope,
    window: Range<Cycle>,
    latencies: Latencies,
    parts: Parts<u128>,
    hops: u128,
    bits: u128,
    senders: Vec<Share>,
    /// Empty unless there are several.
    classes: Vec<Share>,
    dropped: u64,
    /// The window's multicasts, and the round trips that ended in it.
    multicasts: Sum,
    round_trips: Sum,
    last_delivery: Option<Cycle>,
    /// Each link's count of flits when the window opened, and the flits that had arrived by then.
    carried_before: Vec<u64>,
    arrived_before: u64,
    /// The headers and padding of the messages that arrived in the window, in bits.
    overhead: u128,
    /// Known from when the window closes.
    created: u64,
    accepted_flits: u64,
    busiest_links: Vec<LinkUse>,
    stalls: Vec<Stalls>,
    /// If packets are sent again: how many were before the window and, once it has closed, in it.
    retries: Option<u64>,
    occupancy: Option<Occupancy>,
    series: Option<Series>,
    pub extremes: Option<Extremes>,
    /// If asked for: each link's counts when the window opened and, once it has closed, in it.
    activity: Option<Vec<Carried>>,
}

/// Whose messages a meter follows. Links, queues and stalls are always everyone's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    Offered,
    Drawn,
}

impl Scope {
    #[inline]
    fn holds(self, message: &Message) -> bool {
        self == Self::All || (self == Self::Offered) == (message.origin == Origin::Offered)
    }
}

/// One sender's, or one class's, part of the traffic.
#[derive(Debug, Clone, Copy, Default)]
struct Share {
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
    /// A trace, kernel or batch ran to its end, so its figures are exact and no estimate.
    Replayed,
    Saturated,
    /// The mean latency is sure to exceed the netlist's limit.
    OverLimit,
    Deadlocked(Vec<WaitingChannel>),
    Interrupted,
}

impl Meter {
    /// A meter whose window has not begun.
    pub fn new(terminals: u32, classes: usize, detail: Detail) -> Self {
        Self {
            scope: Scope::All,
            window: Cycle::MAX..Cycle::MAX,
            latencies: Latencies::new(),
            parts: Parts::default(),
            hops: 0,
            bits: 0,
            senders: vec![Share::default(); terminals as usize],
            classes: vec![Share::default(); if classes > 1 { classes } else { 0 }],
            dropped: 0,
            multicasts: Sum::default(),
            round_trips: Sum::default(),
            last_delivery: None,
            carried_before: Vec::new(),
            arrived_before: 0,
            overhead: 0,
            created: 0,
            accepted_flits: 0,
            busiest_links: Vec::new(),
            stalls: Vec::new(),
            retries: None,
            occupancy: detail.queues.then(Occupancy::default),
            series: detail.series.map(Series::new),
            extremes: None,
            activity: detail.activity.then(Vec::new),
        }
    }

    pub fn of(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn open(&mut self, simulation: &mut Simulation) {
        self.window.start = simulation.now;
        self.arrived_before = simulation.terminals.flits_arrived;
        self.retries = simulation.terminals.retries.as_ref().map(|retries| retries.count);
        simulation.network.count_stalls();
        self.count_activity(simulation);
        if simulation.now > 0 {
            self.carried_before = simulation.network.links().map(|link| link.carried).collect();
        }
    }

    /// Takes each link's counts, less those taken before.
    fn count_activity(&mut self, simulation: &Simulation) {
        let Some(activity) = &mut self.activity else { return };
        let links = simulation.network.links();
        activity.resize(simulation.design.graph.links().len(), Carried { flits: 0, packets: 0 });
        for (count, link) in activity.iter_mut().zip(links) {
            count.flits = link.carried - count.flits;
            count.packets = link.packets - count.packets;
        }
    }

    /// Takes note of the cycle that has just been simulated.
    #[inline]
    pub fn sample(&mut self, simulation: &Simulation) {
        simulation.deliveries().iter().for_each(|delivery| self.add(delivery, simulation));
        for journey in &simulation.terminals.journeys.losses {
            let (message, flits) = (journey.message, journey.all_flits());
            if self.window.contains(&message.created) && self.scope.holds(&message) {
                self.dropped += 1;
                if self.window.end == Cycle::MAX {
                    self.shares(&message).for_each(|share| share.offered_flits += flits);
                }
            }
        }
        if let Some(occupancy) = &mut self.occupancy
            && self.window.contains(&(simulation.now - 1))
        {
            occupancy.sample(simulation);
        }
        self.series.iter_mut().for_each(|series| series.sample(simulation));
        self.extremes.iter_mut().for_each(|extremes| extremes.sample(simulation, &self.window));
    }

    /// Those of a message's sender and, if there are several, of its class.
    #[inline(always)]
    fn shares(&mut self, message: &Message) -> impl Iterator<Item = &mut Share> {
        let sender = &mut self.senders[message.source as usize];
        std::iter::once(sender).chain(self.classes.get_mut(usize::from(message.class)))
    }

    #[inline]
    fn add(&mut self, delivery: &Delivery, simulation: &Simulation) {
        let Journey { ref message, flits, receivers, entered, hops, propagation, .. } =
            delivery.journey;
        if !self.scope.holds(message) {
            return;
        }
        let (design, all_flits) = (&simulation.design, delivery.journey.all_flits());
        self.last_delivery = Some(delivery.arrived);
        let in_window = self.window.contains(&delivery.arrived);
        if in_window {
            self.shares(message).for_each(|share| share.accepted_flits += all_flits);
            let overhead = flits * u64::from(design.link.width) - message.bits;
            self.overhead += u128::from(overhead) * u128::from(receivers);
            match message.origin {
                Origin::Reply { .. } => self.round_trips.add(delivery.arrived - message.tag),
                _ if message.verb == Verb::Request => self.round_trips.add(delivery.latency()),
                _ => {}
            }
        }
        if !self.window.contains(&message.created) {
            return;
        }
        self.shares(message).for_each(|share| {
            share.offered_flits += if in_window { all_flits } else { 0 };
            share.latency.add(delivery.latency());
        });
        if message.is_multicast() {
            self.multicasts.add(delivery.latency());
        }
        self.latencies.add(message.created - self.window.start, delivery.latency());
        let (setup, pipeline) = (design.interface.setup_cycles, flits - 1);
        let travel = delivery.arrived - entered - pipeline;
        // Under a faster internal clock, a lone flit's time depends on the phase that it meets.
        let propagation = propagation.min(travel);
        self.parts.setup += u128::from(setup);
        self.parts.source_queue += u128::from(entered - message.created - setup);
        self.parts.propagation += u128::from(propagation);
        self.parts.waiting += u128::from(travel - propagation);
        self.parts.pipeline += u128::from(pipeline);
        self.hops += u128::from(hops);
        self.bits += u128::from(message.bits);
    }

    /// The window's messages that have arrived or been lost.
    pub fn ended(&self) -> u64 {
        self.delivered() + self.dropped
    }

    fn delivered(&self) -> u64 {
        self.latencies.messages
    }

    /// The messages created in the window, once it has closed.
    pub fn created(&self) -> u64 {
        self.created
    }

    /// The window's messages that are queued or under way.
    fn pending(
        (window, scope): (Range<Cycle>, Scope),
        simulation: &Simulation,
    ) -> impl Iterator<Item = Message> {
        let (sources, until) = (&simulation.terminals.sources, window.end.min(simulation.now));
        let queued =
            (0..simulation.design.terminals()).flat_map(move |it| sources.queued(it, until));
        let messages = simulation.under_way().map(|journey| journey.message).chain(queued);
        messages.filter(move |message| window.contains(&message.created) && scope.holds(message))
    }

    /// The mean latency of the window's messages so far, if those that are pending arrived now.
    pub fn least_latency(&self, simulation: &Simulation) -> Option<f64> {
        let mut sum = self.latencies.total();
        let pending = Self::pending((self.window.clone(), self.scope), simulation);
        pending.for_each(|message| sum.add(simulation.now - message.created));
        sum.mean()
    }

    /// Whether a trace came faster than the network could take it for much of its length: many
    /// messages, whose mean wait at the source was over a tenth of the whole replay.
    pub fn fell_behind(&self) -> bool {
        const MANY: u64 = 1000;
        let length = u128::from(self.last_delivery.unwrap_or(0));
        self.delivered() >= MANY
            && 10 * self.parts.source_queue > length * u128::from(self.delivered())
    }

    pub fn close(&mut self, simulation: &mut Simulation) {
        if self.window.end != Cycle::MAX {
            return;
        }
        if self.window.start == Cycle::MAX {
            self.open(simulation);
        }
        self.window.end = simulation.now;
        self.stalls = simulation.network.take_stalls();
        let Simulation { design, network, terminals, now, .. } = &*simulation;
        self.accepted_flits = match self.scope {
            Scope::All => terminals.flits_arrived.saturating_sub(self.arrived_before),
            _ => self.senders.iter().map(|sender| sender.accepted_flits).sum(),
        };
        self.retries =
            terminals.retries.as_ref().zip(self.retries).map(|(it, before)| it.count - before);
        let before = std::mem::take(&mut self.carried_before);
        let flits = |link: usize| network.link(link).carried - before.get(link).unwrap_or(&0);
        self.busiest_links = busiest_links(design, flits, now - self.window.start);
        self.count_activity(simulation);

        self.created = self.ended();
        for message in Self::pending((self.window.clone(), self.scope), simulation) {
            self.created += 1;
            let flits = design.interface.packing.flits(message.bits)
                * u64::from(design.groups.count(&message));
            self.shares(&message).for_each(|share| share.offered_flits += flits);
        }
    }

    fn per_cycle(&self, amount: f64) -> f64 {
        amount / (self.window.end - self.window.start).max(1) as f64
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

    fn part(&self, part: u32, members: &[TerminalId]) -> Part {
        let shares = || members.iter().map(|&terminal| &self.senders[terminal as usize]);
        let rate = |flits: u64| self.per_cycle(flits as f64 / members.len() as f64);
        let latency = Sum {
            messages: shares().map(|share| share.latency.messages).sum(),
            cycles: shares().map(|share| share.latency.cycles).sum(),
        };
        Part {
            part,
            delivered: latency.messages,
            latency: latency.mean(),
            offered: rate(shares().map(|share| share.offered_flits).sum()),
            accepted: rate(shares().map(|share| share.accepted_flits).sum()),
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
            min: latencies.extremes().map(|(min, _)| min),
            p50: latencies.percentile(500),
            p90: latencies.percentile(900),
            p99: latencies.percentile(990),
            p999: latencies.percentile(999),
            max: latencies.extremes().map(|(_, max)| max),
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

    pub fn results(mut self, simulation: &mut Simulation, ending: Ending) -> Results {
        self.close(simulation);
        let design = &simulation.design;
        let latency = self.latency();
        let settled = self.has_settled(&latency);
        let verdict = match ending {
            Ending::Deadlocked(_) => Verdict::Deadlocked,
            Ending::Saturated | Ending::OverLimit => Verdict::Saturated,
            Ending::Replayed => Verdict::Steady,
            Ending::Drained if settled => Verdict::Steady,
            Ending::Drained | Ending::Interrupted => Verdict::NotConverged,
        };
        let rate = |amount: f64| self.per_cycle(amount / f64::from(design.terminals()));
        let accepted_bits = (u128::from(self.accepted_flits) * u128::from(design.link.width))
            .saturating_sub(self.overhead);
        let class = |(class, share): (usize, &Share)| Class {
            class: class as u8,
            delivered: share.latency.messages,
            latency: share.latency.mean(),
            offered: rate(share.offered_flits as f64),
            accepted: rate(share.accepted_flits as f64),
        };
        let members = design.partition.iter().flat_map(|partition| &partition.members);
        let parts = (0..).zip(members).map(|(part, members)| self.part(part, members)).collect();
        let reassembly = (simulation.terminals.reassembly.as_ref())
            .zip(design.interface.reassembly_flits)
            .map(|(it, buffer_flits)| ReassemblyUse { peak_flits: it.peak, buffer_flits });
        let operations = simulation.terminals.sources.are_answered().then(|| Operations {
            completed: self.round_trips.messages,
            rate: rate(self.round_trips.messages as f64),
            latency: self.round_trips.mean(),
            combined: None,
            verified: None,
        });
        let measured_cycles = self.window.end - self.window.start;
        let from_switches = simulation.network.links().take(design.graph.leaving(End::Terminal(0)));
        let Parts { propagation, waiting, pipeline, .. } = self.parts;
        Results {
            verdict,
            saturated: verdict == Verdict::Saturated,
            deadlock: verdict == Verdict::Deadlocked,
            interrupted: matches!(ending, Ending::Interrupted),
            over_latency_limit: design
                .run
                .latency_limit
                .map(|_| matches!(ending, Ending::OverLimit)),
            cycles: simulation.now,
            measured_cycles,
            last_delivery: self.last_delivery,
            flit_hops: from_switches.map(|link| link.carried).sum(),
            messages: Messages {
                created: self.created,
                delivered: self.delivered(),
                dropped: self.dropped,
                bytes: (self.bits / 8) as u64,
            },
            latency,
            network_latency: Mean { mean: self.mean(propagation + waiting + pipeline) },
            hops: Mean { mean: self.mean(self.hops) },
            throughput: Throughput {
                offered: rate(self.senders.iter().map(|it| it.offered_flits).sum::<u64>() as f64),
                accepted: rate(self.accepted_flits as f64),
                accepted_bytes: rate(accepted_bits as f64 / 8.0),
                goodput: rate(accepted_bits as f64 / f64::from(design.link.width)),
            },
            ideal: None,
            worst_served: self.worst_served(),
            classes: self.classes.iter().enumerate().map(class).collect(),
            stalls: stall_causes(design, &self.stalls, self.occupancy.is_some()),
            busiest_links: self.busiest_links,
            retries: self.retries,
            multicast: self.multicasts.mean().map(|latency| Multicast {
                delivered: self.multicasts.messages,
                latency,
                copied_in_switches: design.switch_designs[0].front.copies,
            }),
            operations,
            background: None,
            parts,
            supervised: simulation.supervision.as_ref().map(|it| it.results()).unwrap_or_default(),
            reassembly,
            queues: self.occupancy.map(|it| it.results(simulation, measured_cycles)),
            series: self.series.map(|series| series.results(simulation)),
            extremes: (self.extremes)
                .map(|it| it.results(measured_cycles, verdict == Verdict::Saturated)),
            real_time: None,
            kernel: None,
            activity: self.activity,
            waiting_channels: if let Ending::Deadlocked(circle) = ending {
                circle
            } else {
                Vec::new()
            },
        }
    }
}
