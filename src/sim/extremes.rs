//! The least, mean and greatest of each class's figures, down to single flits and terminals.

use std::ops::Range;

use smallvec::SmallVec;

use super::latency::Sum;
use super::message_records::MessageRecord;
use super::results::{ClassExtremes, Spread};
use super::simulation::Simulation;
use super::terminals::FlitLog;
use crate::base::Cycle;
use crate::traffic::message::Origin;

/// Reads the flits that the terminals sent and took in each cycle.
#[derive(Debug, Clone)]
pub struct Extremes {
    /// By packet.
    passages: Vec<Passage>,
    /// By the class of their sources, which replies share.
    classes: Vec<Class>,
}

#[derive(Debug, Clone, Default)]
struct Passage {
    /// The low bits of the cycle in which each of its flits was sent.
    departures: SmallVec<[u32; 6]>,
    arrived: u32,
    head_arrived: u32,
    class: u8,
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

/// A message's class and cohort.
#[inline(always)]
fn sort(
    MessageRecord { message, entered, .. }: &MessageRecord,
    window: &Range<Cycle>,
) -> (u8, Cohort) {
    let class = match message.origin {
        Origin::Drawn { generator, .. } | Origin::Reply { generator } => generator,
        Origin::Offered | Origin::Access { .. } => 0,
    };
    let cohort = match message.created {
        created if window.contains(&created) => Cohort::Window,
        created if created < window.start && *entered >= window.start => Cohort::Earlier,
        _ => Cohort::Other,
    };
    (class, cohort)
}

impl Extremes {
    pub fn new(simulation: &mut Simulation) -> Self {
        simulation.terminals.log = Some(FlitLog::default());
        let counts = vec![Count::default(); simulation.design.graph.terminals() as usize];
        let class = Class { times: Default::default(), sent: counts.clone(), received: counts };
        let classes = vec![class; simulation.terminals.sources.generators().max(1)];
        Self { passages: Vec::new(), classes }
    }

    /// Takes note of the cycle that has just been simulated.
    pub fn sample(&mut self, simulation: &Simulation, window: &Range<Cycle>) {
        let Some(FlitLog { sent, arrived }) = &simulation.terminals.log else { return };
        let (now, is_measured) = (simulation.now - 1, window.contains(&(simulation.now - 1)));
        let names = simulation.network.packets.names();
        self.passages.resize_with(names, Passage::default);
        for &(endpoint, _, flit) in sent {
            let passage = &mut self.passages[flit.packet() as usize];
            if flit.is_head() {
                passage.departures.clear();
                passage.arrived = 0;
                passage.class = sort(simulation.record_of(flit), window).0;
            }
            passage.departures.push(now as u32);
            if is_measured {
                self.classes[usize::from(passage.class)].sent[endpoint as usize]
                    .add(flit.is_head());
            }
        }
        for &(endpoint, flit) in arrived {
            let passage = &mut self.passages[flit.packet() as usize];
            // A packet that a switch made was sent by no terminal.
            if flit.is_head() {
                (passage.class, passage.cohort) = sort(simulation.record_of(flit), window);
                passage.head_arrived = now as u32;
            }
            let class = &mut self.classes[usize::from(passage.class)];
            let times = &mut class.times[passage.cohort as usize];
            let since = |cycle| u64::from((now as u32).wrapping_sub(cycle));
            if is_measured {
                class.received[endpoint as usize].add(flit.is_tail());
            }
            if let Some(&sent) = passage.departures.get(passage.arrived as usize) {
                times.flit_latency.add(since(sent));
                passage.arrived += 1;
            }
            if flit.is_tail() {
                let length = simulation.network.packets[flit].header.length;
                times.fragmentation.add(since(passage.head_arrived) - u64::from(length - 1));
            }
        }
        for message_record in simulation.delivered() {
            let (class, cohort) = sort(message_record, window);
            let times = &mut self.classes[usize::from(class)].times[cohort as usize];
            times.latency.add(message_record.latency());
            times.network_latency.add(message_record.ended - message_record.entered);
            times.hops.add(message_record.hops.into());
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
