//! Turns a meter's counts into results.

use super::{ClassCounts, Ending, Meter, Share};
use crate::base::TerminalId;
use crate::netlist::Design;
use crate::sim::hotspots::stall_causes;
use crate::sim::latency::Sum;
use crate::sim::results::*;
use crate::sim::simulation::Simulation;
use crate::topology::End;

/// A mean counts as settled when its confidence interval is within this share of it.
const SETTLED: f64 = 0.05;
const FEWEST_BURSTS: f64 = 5.0;

fn loss(dropped: u64, created: u64) -> f64 {
    dropped as f64 / created.max(1) as f64
}

impl Meter {
    fn per_cycle(&self, amount: f64) -> f64 {
        amount / (self.window.end - self.window.start).max(1) as f64
    }

    /// The terminals that had anything to send.
    fn active_senders(&self) -> impl Iterator<Item = (TerminalId, &Share)> {
        (0..).zip(&self.senders).filter(|(_, it)| it.has_pending || it.offered_flits > 0)
    }

    /// The senders that got under a tenth of their fair share: the mean of all senders or, if it
    /// is less, what they offered. A saturating source always wants more.
    fn starved(&self, are_saturating: bool) -> Vec<TerminalId> {
        /// In a smaller share, chance alone could leave a sender so short.
        const LEAST_MESSAGES: u64 = 20;
        let accepted: u64 = self.senders.iter().map(|it| it.accepted_flits).sum();
        let mean = accepted / self.active_senders().count().max(1) as u64;
        let message_flits = self.mean(self.parts.pipeline).map_or(1, |it| 1 + it as u64);
        let is_starved = |it: &Share| {
            let fair = if are_saturating { mean } else { mean.min(it.offered_flits) };
            it.has_pending
                && fair >= LEAST_MESSAGES * message_flits
                && 10 * it.accepted_flits < fair
        };
        self.active_senders().filter(|(_, it)| is_starved(it)).map(|it| it.0).collect()
    }

    fn worst_served(&self, are_saturating: bool) -> WorstServed {
        let slow = (0..).zip(&self.senders).filter_map(|(terminal, it)| {
            Some(SlowTerminal { terminal, latency: it.latency.mean()? })
        });
        let starved = self.active_senders().min_by_key(|(_, it)| it.accepted_flits);
        WorstServed {
            starved: self.starved(are_saturating),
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
            percentiles: latencies.distribution.percentiles(),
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
    /// So do those of a window that sees only a few bursts of each source.
    fn has_settled(&self, mean: Option<f64>, design: &Design) -> bool {
        let wait = self.mean(self.parts.source_queue + self.parts.waiting);
        let window = (self.window.end - self.window.start) as f64;
        self.latencies.finest_interval().zip(mean).is_some_and(|(it, mean)| it <= SETTLED * mean)
            && design
                .traffic
                .iter()
                .all(|it| window >= FEWEST_BURSTS * it.burst_period(design.interface.packing))
            && wait.is_some_and(|wait| wait < self.latencies.stretch() as f64)
    }

    pub fn results(mut self, simulation: &mut Simulation, ending: Ending) -> Results {
        self.close(simulation);
        let (design, terminals) = (&simulation.design, simulation.design.terminals());
        let latency = self.latency();
        let settled = self.has_settled(latency.mean, design);
        let verdict = match ending {
            Ending::Deadlocked(_) => Verdict::Deadlocked,
            Ending::Saturated | Ending::OverLimit => Verdict::Saturated,
            Ending::Replayed => Verdict::Steady,
            Ending::Drained if settled => Verdict::Steady,
            Ending::Drained | Ending::Interrupted => Verdict::NotConverged,
        };
        let rate = |amount: f64| self.per_cycle(amount / f64::from(terminals));
        let accepted_bits = (u128::from(self.accepted_flits) * u128::from(design.link.width))
            .saturating_sub(self.overhead);
        let class = |(class, it): (usize, &ClassCounts)| Class {
            class: class as u8,
            created: it.created,
            delivered: it.latencies.messages,
            dropped: it.dropped,
            loss: loss(it.dropped, it.created),
            latency: it.share.latency.mean(),
            percentiles: it.latencies.percentiles(),
            offered: rate(it.share.offered_flits as f64),
            accepted: rate(it.share.accepted_flits as f64),
        };
        let members = design.partition.iter().flat_map(|partition| &partition.members);
        let parts = (0..).zip(members).map(|(part, members)| self.part(part, members)).collect();
        let reassembly = simulation.terminals.reassembly.as_ref().map(|it| it.usage.clone());
        let operations = simulation.terminals.sources.are_answered().then(|| Operations {
            completed: self.round_trips.messages,
            rate: rate(self.round_trips.messages as f64),
            latency: self.round_trips.mean(),
            percentiles: self.round_trip_times.percentiles(),
            combined: None,
            verified: None,
        });
        let measured_cycles = self.window.end - self.window.start;
        let from_switches = simulation.network.links().take(design.graph.leaving(End::Terminal(0)));
        let Parts { propagation, waiting, pipeline, .. } = self.parts;
        let (saturated, is_over_limit) =
            (verdict == Verdict::Saturated, matches!(ending, Ending::OverLimit));
        let mut results = Results {
            verdict,
            saturated,
            deadlock: verdict == Verdict::Deadlocked,
            interrupted: matches!(ending, Ending::Interrupted),
            over_latency_limit: design.run.latency_limit.map(|_| is_over_limit),
            cycles: simulation.now,
            measured_cycles,
            last_delivery: self.last_delivery,
            flit_hops: from_switches.map(|link| link.carried).sum(),
            messages: Messages {
                created: self.created,
                delivered: self.delivered(),
                dropped: self.dropped,
                loss: loss(self.dropped, self.created),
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
            worst_served: self.worst_served(simulation.terminals.sources.are_saturating()),
            classes: self.classes.iter().enumerate().map(class).collect(),
            stalls: stall_causes(design, &self.stalls, self.occupancy.is_some()),
            busiest_links: self.busiest_links,
            credit_limited: self.credit_limited,
            every_link: self.links.map(|it| it.results(design, measured_cycles)),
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
            shared_buffers: self.shared_buffers.results(&simulation.design, measured_cycles),
            queues: self.occupancy.map(|it| it.results(simulation, measured_cycles)),
            series: self.series.map(|series| series.results(simulation)),
            extremes: self.extremes.map(|it| it.results(terminals, measured_cycles, saturated)),
            real_time: None,
            kernel: None,
            replay: None,
            entered: simulation.terminals.message_records.entered,
            activity: self.activity,
            waiting_channels: Vec::new(),
            stalled_since: None,
        };
        if let Ending::Deadlocked(deadlock) = ending {
            results.set_deadlocked(deadlock);
        }
        results
    }
}
