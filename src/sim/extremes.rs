//! The least, mean and greatest of each class's figures, down to single flits and terminals.

use std::ops::Range;

use smallvec::SmallVec;

use super::latency::Sum;
use super::message_records::MessageRecord;
use super::results::{ClassExtremes, Spread};
use super::simulation::Simulation;
use super::terminals::FlitLog;
use crate::base::flit::Flit;
use crate::base::prefetch::prefetch;
use crate::base::{Cycle, Vc};
use crate::traffic::message::Origin;

/// Reads the flits that the terminals sent and took in each cycle.
#[derive(Debug, Clone)]
pub struct Extremes {
    /// By packet.
    packets: Vec<PacketTimes>,
    /// By the class of their sources, which replies share.
    classes: Vec<Class>,
    /// 1 if those are background traffic, and follow the workload's class.
    first_drawn: usize,
}

#[derive(Debug, Clone, Default)]
struct PacketTimes {
    /// The low bits of the cycle in which each of its flits was sent.
    departures: SmallVec<[u32; 6]>,
    arrived: u32,
    head_arrived: u32,
    class: u16,
    cohort: Cohort,
}

/// Which times a message counts towards.
#[derive(Debug, Clone, Copy, Default)]
enum Cohort {
    /// It was created in the window.
    Window,
    /// It was created before the window, and entered in it.
    Earlier,
    #[default]
    Other,
}

#[derive(Debug, Clone)]
struct Class {
    /// By cohort.
    times: [Times; 3],
    /// By endpoint, in the window.
    sent: Vec<Count>,
    received: Vec<Count>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Times {
    latency: Sample,
    network_latency: Sample,
    flit_latency: Sample,
    fragmentation: Sample,
    hops: Sample,
}

#[derive(Debug, Clone, Copy, Default)]
struct Count {
    packets: u64,
    flits: u64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sample {
    sum: Sum,
    /// Inverted, so that 0 stands for none.
    not_min: u64,
    max: u64,
}

impl Sample {
    #[inline(always)]
    fn add(&mut self, value: u64) {
        (self.not_min, self.max) = (self.not_min.max(!value), self.max.max(value));
        self.sum.add(value);
    }

    fn merged(self, other: Self) -> Self {
        let (messages, cycles) =
            (self.sum.messages + other.sum.messages, self.sum.cycles + other.sum.cycles);
        let (not_min, max) = (self.not_min.max(other.not_min), self.max.max(other.max));
        Self { sum: Sum { messages, cycles }, not_min, max }
    }

    fn spread(self, divisor: u64) -> Option<Spread> {
        let values = [!self.not_min as f64, self.sum.mean()?, self.max as f64];
        let [min, mean, max] = values.map(|value| value / divisor as f64);
        Some(Spread { min, mean, max })
    }
}

impl Count {
    fn add(&mut self, is_a_packet: bool) {
        self.packets += u64::from(is_a_packet);
        self.flits += 1;
    }
}

impl Cohort {
    #[inline(always)]
    fn of(MessageRecord { message, entered, .. }: &MessageRecord, window: &Range<Cycle>) -> Self {
        match message.created {
            created if window.contains(&created) => Self::Window,
            created if created < window.start && *entered >= window.start => Self::Earlier,
            _ => Self::Other,
        }
    }
}

impl Extremes {
    /// Beside background traffic, the workload is a class of its own.
    pub fn new(simulation: &mut Simulation, has_background: bool) -> Self {
        simulation.terminals.log = Some(FlitLog::default());
        let counts = vec![Count::default(); simulation.design.graph.terminals() as usize];
        let class = Class { times: Default::default(), sent: counts.clone(), received: counts };
        let first_drawn = usize::from(has_background);
        let classes = vec![class; first_drawn + simulation.terminals.sources.generators().max(1)];
        Self { packets: Vec::new(), classes, first_drawn }
    }

    #[inline(always)]
    fn class_of(&self, MessageRecord { message, .. }: &MessageRecord) -> usize {
        match message.origin {
            Origin::Drawn { generator, .. } | Origin::Reply { generator } => {
                self.first_drawn + usize::from(generator)
            }
            Origin::Offered | Origin::Access { .. } => 0,
        }
    }

    /// Takes note of the cycle that has just been simulated.
    pub fn sample(&mut self, simulation: &Simulation, window: &Range<Cycle>) {
        let Some(FlitLog { sent, arrived }) = &simulation.terminals.log else { return };
        let now = simulation.now - 1;
        self.packets.resize_with(simulation.network.packets.names(), PacketTimes::default);
        prefetch(&self.packets, arrived.iter().map(|it| it.1.packet()), |it| it.arrived.into());
        self.time_departures(sent, now as u32);
        self.time_arrivals(arrived, simulation, window);
        if window.contains(&now) {
            self.count(sent, arrived, simulation);
        }
        for message_record in simulation.delivered() {
            let class = self.class_of(message_record);
            let times = &mut self.classes[class].times[Cohort::of(message_record, window) as usize];
            times.latency.add(message_record.latency());
            times.network_latency.add(message_record.ended - message_record.entered);
            times.hops.add(message_record.hops.into());
        }
    }

    #[inline(never)]
    fn time_departures(&mut self, sent: &[(u32, Vc, Flit)], now: u32) {
        for &(_, _, flit) in sent {
            let PacketTimes { departures, arrived, .. } = &mut self.packets[flit.packet() as usize];
            if flit.is_head() {
                departures.clear();
                *arrived = 0;
            }
            departures.push(now);
        }
    }

    #[inline(never)]
    fn time_arrivals(
        &mut self,
        arrived: &[(u32, Flit)],
        simulation: &Simulation,
        window: &Range<Cycle>,
    ) {
        let now = (simulation.now - 1) as u32;
        let since = |cycle| u64::from(now.wrapping_sub(cycle));
        for &(_, flit) in arrived {
            let name = flit.packet() as usize;
            // A packet that a switch made was sent by no terminal.
            if flit.is_head() {
                let message_record = simulation.record_of(flit);
                let class = self.class_of(message_record) as u16;
                let packet = &mut self.packets[name];
                (packet.class, packet.cohort) = (class, Cohort::of(message_record, window));
                packet.head_arrived = now;
            }
            let packet = &mut self.packets[name];
            let times = &mut self.classes[usize::from(packet.class)].times[packet.cohort as usize];
            if let Some(&sent) = packet.departures.get(packet.arrived as usize) {
                times.flit_latency.add(since(sent));
                packet.arrived += 1;
            }
            if flit.is_tail() {
                let length = simulation.network.packets[flit].header.length;
                times.fragmentation.add(since(packet.head_arrived) - u64::from(length - 1));
            }
        }
    }

    #[inline(never)]
    fn count(
        &mut self,
        sent: &[(u32, Vc, Flit)],
        arrived: &[(u32, Flit)],
        simulation: &Simulation,
    ) {
        let has_classes = self.classes.len() > 1;
        for &(endpoint, _, flit) in sent {
            let class = if has_classes { self.class_of(simulation.record_of(flit)) } else { 0 };
            self.classes[class].sent[endpoint as usize].add(flit.is_head());
        }
        for &(endpoint, flit) in arrived {
            let class = usize::from(self.packets[flit.packet() as usize].class);
            self.classes[class].received[endpoint as usize].add(flit.is_tail());
        }
    }

    /// In a saturated run none of the window's own messages may have entered.
    pub fn results(&self, terminals: u32, cycles: Cycle, is_saturated: bool) -> Vec<ClassExtremes> {
        let rate = |counts: &[Count], part: fn(&Count) -> u64| {
            let (mut sample, terminals) = (Sample::default(), terminals as usize);
            let of = |terminal| counts[terminal..].iter().step_by(terminals).map(part).sum();
            (0..terminals).for_each(|terminal| sample.add(of(terminal)));
            sample.spread(cycles.max(1))
        };
        let results = |Class { times: [window, earlier, _], sent, received }: &Class| {
            let earlier = if is_saturated { earlier } else { &Times::default() };
            let spread = |part: fn(&Times) -> Sample| part(window).merged(part(earlier)).spread(1);
            ClassExtremes {
                latency: spread(|it| it.latency),
                network_latency: spread(|it| it.network_latency),
                flit_latency: spread(|it| it.flit_latency),
                fragmentation: spread(|it| it.fragmentation),
                hops: spread(|it| it.hops),
                sent_packets: rate(sent, |it| it.packets),
                received_packets: rate(received, |it| it.packets),
                sent_flits: rate(sent, |it| it.flits),
                received_flits: rate(received, |it| it.flits),
            }
        };
        self.classes.iter().map(results).collect()
    }
}
