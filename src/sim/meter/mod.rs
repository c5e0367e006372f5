//! Measures a window of a simulation.
//!
//! Rates count what happens between [`Meter::open`] and [`Meter::close`]. Latencies follow the
//! messages created between them, whenever those arrive.

mod reading;

use std::ops::Range;

use super::credit_loop;
use super::extremes::Extremes;
use super::gauges::{Detail, Occupancy, Series};
use super::hotspots::busiest_links;
use super::latency::{Distribution, Latencies, Sum};
use super::link_use::LinkCounts;
use super::message_records::MessageRecord;
use super::results::*;
use super::shared_buffers::SharedBufferGauge;
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::base::packet::Verb;
use crate::switch::stalls::Stalls;
use crate::topology::End;
use crate::traffic::message::{Message, Origin};

#[derive(Debug, Clone)]
pub struct Meter {
    scope: Scope,
    window: Range<Cycle>,
    latencies: Latencies,
    parts: Parts<u128>,
    hops: u128,
    bits: u128,
    senders: Vec<Share>,
    /// Empty unless there are several.
    classes: Vec<ClassCounts>,
    dropped: u64,
    /// The window's multicasts, and the round trips that ended in it.
    multicasts: Sum,
    round_trips: Sum,
    round_trip_times: Distribution,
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
    credit_limited: Option<Bottleneck>,
    stalls: Vec<Stalls>,
    counts_stalls: bool,
    /// If packets are sent again: how many were before the window and, once it has closed, in it.
    retries: Option<u64>,
    occupancy: Option<Occupancy>,
    shared_buffers: SharedBufferGauge,
    series: Option<Series>,
    links: Option<LinkCounts>,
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
    /// A read counts once: as its request if that is lost, or else as the reply with its data.
    #[inline]
    fn counts(self, message: &Message, is_lost: bool) -> bool {
        match self {
            Self::All => true,
            Self::Drawn => !message.origin.is_offered(),
            Self::Offered => match message.origin {
                Origin::Access { is_request: true, .. } => is_lost,
                origin => origin.is_offered(),
            },
        }
    }
}

/// One sender's, or one class's, part of the traffic.
#[derive(Debug, Clone, Copy, Default)]
struct Share {
    latency: Sum,
    offered_flits: u64,
    /// Of the messages that were delivered in the window.
    accepted_flits: u64,
    /// Whether a message was still queued or under way when the window closed.
    has_pending: bool,
}

/// What became of one class's messages.
#[derive(Debug, Clone, Default)]
struct ClassCounts {
    share: Share,
    latencies: Distribution,
    dropped: u64,
    /// Known from when the window closes.
    created: u64,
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
    Deadlocked(Deadlock),
    Interrupted,
}

impl Meter {
    /// A meter whose window has not begun.
    pub fn new(terminals: u32, classes: usize, detail: Detail) -> Self {
        Self {
            scope: Scope::All,
            window: Cycle::MAX..Cycle::MAX,
            latencies: Latencies::default(),
            parts: Parts::default(),
            hops: 0,
            bits: 0,
            senders: vec![Share::default(); terminals as usize],
            classes: if classes > 1 { vec![ClassCounts::default(); classes] } else { Vec::new() },
            dropped: 0,
            multicasts: Sum::default(),
            round_trips: Sum::default(),
            round_trip_times: Distribution::default(),
            last_delivery: None,
            carried_before: Vec::new(),
            arrived_before: 0,
            overhead: 0,
            created: 0,
            accepted_flits: 0,
            busiest_links: Vec::new(),
            credit_limited: None,
            stalls: Vec::new(),
            counts_stalls: !detail.omits_stalls,
            retries: None,
            occupancy: detail.queues.then(Occupancy::default),
            shared_buffers: SharedBufferGauge::default(),
            series: detail.series.map(Series::new),
            links: detail.links.map(LinkCounts::new),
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
        self.shared_buffers = SharedBufferGauge::new(&simulation.design);
        if self.counts_stalls {
            simulation.network.count_stalls();
        }
        self.links.iter_mut().for_each(|links| links.open(simulation));
        self.count_activity(simulation);
        if simulation.now > 0 {
            self.carried_before = simulation.network.links().map(|link| link.carried).collect();
        }
    }

    /// Takes each link's counts, less those taken before.
    fn count_activity(&mut self, simulation: &Simulation) {
        let Some(activity) = &mut self.activity else { return };
        let Simulation { design, network, .. } = simulation;
        activity.resize(design.graph.links().len(), Carried::default());
        for ((count, link), ends) in
            activity.iter_mut().zip(network.links()).zip(design.graph.links())
        {
            if let End::Switch(switch, input) = ends.to {
                let (circuit, input) = network.input(switch, input);
                count.bypassed = circuit.bypassed(input) - count.bypassed;
            }
            count.flits = link.carried - count.flits;
            count.packets = link.packets - count.packets;
        }
    }

    /// Whether it looks at more than the terminals in each cycle.
    pub fn has_gauges(&self) -> bool {
        self.occupancy.is_some()
            || self.series.is_some()
            || self.extremes.is_some()
            || self.links.is_some()
    }

    /// Takes note of the cycle that has just been simulated.
    #[inline(always)]
    pub fn sample(&mut self, simulation: &Simulation) {
        if simulation.terminals.message_records.ended().len() > 0
            || self.has_gauges()
            || !self.shared_buffers.is_empty()
        {
            self.take_note(simulation);
        }
    }

    fn take_note(&mut self, simulation: &Simulation) {
        for message_record in simulation.terminals.message_records.ended() {
            match message_record.has_lost {
                is_lost if !self.scope.counts(&message_record.message, is_lost) => {}
                false => self.add(message_record, simulation),
                true => self.add_loss(message_record),
            }
        }
        if self.window.contains(&(simulation.now - 1)) {
            self.occupancy.iter_mut().for_each(|occupancy| occupancy.sample(simulation));
            self.links.iter_mut().for_each(|links| links.sample(simulation));
            self.shared_buffers.sample(simulation);
        }
        self.series.iter_mut().for_each(|series| series.sample(simulation));
        self.extremes.iter_mut().for_each(|extremes| extremes.sample(simulation, &self.window));
    }

    /// Those of a message's sender and, if there are several, of its class.
    #[inline(always)]
    fn shares(&mut self, message: &Message) -> impl Iterator<Item = &mut Share> {
        let sender = &mut self.senders[message.source as usize];
        let class = self.classes.get_mut(usize::from(message.class));
        std::iter::once(sender).chain(class.map(|it| &mut it.share))
    }

    #[inline(always)]
    fn class(&mut self, message: &Message) -> Option<&mut ClassCounts> {
        self.classes.get_mut(usize::from(message.class))
    }

    fn add_round_trip(&mut self, cycles: Cycle) {
        self.round_trips.add(cycles);
        self.round_trip_times.add(cycles);
    }

    #[cold]
    fn add_loss(&mut self, message_record: &MessageRecord) {
        if self.window.contains(&message_record.message.created) {
            self.dropped += 1;
            if let Some(class) = self.class(&message_record.message) {
                class.dropped += 1;
            }
            if self.window.end == Cycle::MAX {
                let flits = message_record.all_flits();
                self.shares(&message_record.message).for_each(|share| share.offered_flits += flits);
            }
        }
    }

    #[inline]
    fn add(&mut self, message_record: &MessageRecord, simulation: &Simulation) {
        let MessageRecord {
            ref message, flits, receivers, entered, ended, hops, propagation, ..
        } = *message_record;
        let (design, all_flits) = (&simulation.design, message_record.all_flits());
        self.last_delivery = Some(ended);
        let in_window = self.window.contains(&ended);
        if in_window {
            self.shares(message).for_each(|share| share.accepted_flits += all_flits);
            let overhead = flits * u64::from(design.link.width) - message.bits;
            self.overhead += u128::from(overhead) * u128::from(receivers);
            match message.origin {
                Origin::Reply { .. } => self.add_round_trip(ended - message.tag),
                _ if message.verb == Verb::Request => self.add_round_trip(message_record.latency()),
                _ => {}
            }
        }
        if !self.window.contains(&message.created) {
            return;
        }
        self.shares(message).for_each(|share| {
            share.offered_flits += if in_window { all_flits } else { 0 };
            share.latency.add(message_record.latency());
        });
        if let Some(class) = self.class(message) {
            class.latencies.add(message_record.latency());
        }
        if message.is_multicast() {
            self.multicasts.add(message_record.latency());
        }
        self.latencies.add(message.created - self.window.start, message_record.latency());
        let (setup, pipeline) = (design.interface.setup_cycles, flits - 1);
        let travel = ended - entered - pipeline;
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
        self.latencies.distribution.messages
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
        let messages =
            simulation.under_way().map(|message_record| message_record.message).chain(queued);
        messages.filter(move |message| {
            window.contains(&message.created) && scope.counts(message, false)
        })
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
        self.credit_limited =
            credit_loop::fullest(simulation, flits, &self.stalls, now - self.window.start);
        self.count_activity(simulation);

        self.created = self.ended();
        self.classes.iter_mut().for_each(|it| it.created = it.latencies.messages + it.dropped);
        simulation
            .under_way()
            .for_each(|it| self.senders[it.message.source as usize].has_pending = true);
        for (terminal, sender) in (0..).zip(&mut self.senders) {
            sender.has_pending |= terminals.sources.queued(terminal, *now).next().is_some();
        }
        for message in Self::pending((self.window.clone(), self.scope), simulation) {
            self.created += 1;
            if let Some(class) = self.class(&message) {
                class.created += 1;
            }
            let flits = design.interface.packing.flits(message.bits)
                * u64::from(design.groups.count(&message));
            self.shares(&message).for_each(|share| share.offered_flits += flits);
        }
    }
}
