//! The least, mean and greatest of each class's figures, down to single flits and terminals.

use std::collections::VecDeque;
use std::ops::Range;

use super::latency::Sum;
use super::message_records::MessageRecord;
use super::results::{ClassExtremes, Spread};
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::base::flit::PacketId;
use crate::traffic::message::Origin;

/// Looks at the terminals' links after each cycle, so the machine does nothing for it.
#[derive(Debug)]
pub struct Extremes {
    /// By endpoint, the flits that it has sent.
    sent: Vec<u64>,
    /// By packet.
    passages: Vec<Passage>,
    /// By the class of their sources, which replies share.
    classes: Vec<Class>,
}

#[derive(Debug, Clone, Default)]
struct Passage {
    /// When each of its flits that is under way was sent.
    departures: VecDeque<Cycle>,
    head_arrived: Cycle,
}

#[derive(Debug, Clone)]
struct Class {
    /// Of the window's messages, and of those with the earlier ones that entered in it.
    times: [Times; 2],
    /// By terminal, in the window.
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
    min: u64,
    max: u64,
}

impl Sample {
    fn add(&mut self, value: u64) {
        self.min = if self.sum.messages == 0 { value } else { self.min.min(value) };
        self.max = self.max.max(value);
        self.sum.add(value);
    }

    fn spread(self, divisor: u64) -> Option<Spread> {
        let values = [self.min as f64, self.sum.mean()?, self.max as f64];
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

impl Class {
    fn times(&mut self, message_record: &MessageRecord, window: &Range<Cycle>) -> &mut [Times] {
        match message_record.message.created {
            created if window.contains(&created) => &mut self.times,
            created if created < window.start && message_record.entered >= window.start => {
                &mut self.times[1..]
            }
            _ => &mut [],
        }
    }
}

impl Extremes {
    pub fn new(simulation: &mut Simulation) -> Self {
        simulation.terminals.arrivals = Some(Vec::new());
        let counts = vec![Count::default(); simulation.design.terminals() as usize];
        let class = Class { times: Default::default(), sent: counts.clone(), received: counts };
        Self {
            sent: vec![0; simulation.terminals.senders.len()],
            passages: Vec::new(),
            classes: vec![class; simulation.design.traffic.len().max(1)],
        }
    }

    fn passage(&mut self, packet: PacketId) -> &mut Passage {
        self.passages.resize_with(self.passages.len().max(packet as usize + 1), Passage::default);
        &mut self.passages[packet as usize]
    }

    fn class(&mut self, message_record: &MessageRecord) -> &mut Class {
        &mut self.classes[match message_record.message.origin {
            Origin::Drawn { generator, .. } | Origin::Reply { generator } => usize::from(generator),
            Origin::Offered => 0,
        }]
    }

    /// Takes note of the cycle that has just been simulated.
    pub fn sample(&mut self, simulation: &Simulation, window: &Range<Cycle>) {
        self.sample_departures(simulation, window);
        self.sample_arrivals(simulation, window);
        for message_record in simulation.delivered() {
            for times in self.class(message_record).times(message_record, window) {
                times.latency.add(message_record.latency());
                times.network_latency.add(message_record.ended - message_record.entered);
                times.hops.add(message_record.hops.into());
            }
        }
    }

    fn sample_departures(&mut self, simulation: &Simulation, window: &Range<Cycle>) {
        let Simulation { design, network, terminals, .. } = simulation;
        let links = network.links_from_terminals();
        let now = simulation.now - 1;
        for (endpoint, (sender, link)) in terminals.senders.iter().zip(links).enumerate() {
            if std::mem::replace(&mut self.sent[endpoint], link.carried) == link.carried {
                continue;
            }
            let (packet, is_head) = sender.outgoing.last_sent();
            let departures = &mut self.passage(packet).departures;
            if is_head {
                departures.clear();
            }
            departures.push_back(now);
            if window.contains(&now) {
                let message_record =
                    terminals.message_records.get(network.packets.get(packet).message_record);
                self.class(message_record).sent[endpoint % design.terminals() as usize]
                    .add(is_head);
            }
        }
    }

    fn sample_arrivals(&mut self, simulation: &Simulation, window: &Range<Cycle>) {
        let (now, terminals) = (simulation.now - 1, simulation.design.terminals());
        for &(endpoint, flit) in simulation.terminals.arrivals.iter().flatten() {
            let passage = self.passage(flit.packet());
            if flit.is_head() {
                passage.head_arrived = now;
            }
            let (departure, since_head) =
                (passage.departures.pop_front(), now - passage.head_arrived);
            let message_record = simulation.record_of(flit);
            let class = self.class(message_record);
            if window.contains(&now) {
                class.received[(endpoint % terminals) as usize].add(flit.is_tail());
            }
            for times in class.times(message_record, window) {
                departure.into_iter().for_each(|sent| times.flit_latency.add(now - sent));
                if flit.is_tail() {
                    let length = simulation.network.packets[flit].header.length;
                    times.fragmentation.add(since_head - Cycle::from(length - 1));
                }
            }
        }
    }

    /// In a saturated run none of the window's own messages may have entered.
    pub fn results(&self, cycles: Cycle, is_saturated: bool) -> Vec<ClassExtremes> {
        let rate = |counts: &[Count], part: fn(&Count) -> u64| {
            let mut sample = Sample::default();
            counts.iter().for_each(|count| sample.add(part(count)));
            sample.spread(cycles.max(1))
        };
        let results = |Class { times, sent, received }: &Class| {
            let times = times[usize::from(is_saturated)];
            ClassExtremes {
                latency: times.latency.spread(1),
                network_latency: times.network_latency.spread(1),
                flit_latency: times.flit_latency.spread(1),
                fragmentation: times.fragmentation.spread(1),
                hops: times.hops.spread(1),
                sent_packets: rate(sent, |it| it.packets),
                received_packets: rate(received, |it| it.packets),
                sent_flits: rate(sent, |it| it.flits),
                received_flits: rate(received, |it| it.flits),
            }
        };
        self.classes.iter().map(results).collect()
    }
}
