//! The progress watchdog, which notices any deadlock that the exact search cannot explain.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::results::{Deadlock, WaitingChannel};
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::netlist::Design;
use crate::switch::queue::Queue;
use crate::topology::End;

/// Cycles between two searches for a deadlock. Not ticks, of which a watched run has more.
pub const DEADLOCK_PERIOD: Cycle = 1024;
const QUEUES_NAMED: usize = 32;

/// Remembers where the flits were when it last looked.
#[derive(Debug, Default)]
pub struct Watchdog {
    /// A digest of that, if any message was under way.
    state: Option<u64>,
    unchanged_since: Cycle,
}

/// The longest time for which a working network can hold flits and move none: every delay of the
/// design, one after another.
fn longest_pause(design: &Design) -> Cycle {
    let interface = &design.interface;
    let round_trip = |link| {
        let plan = design.link_plan(link);
        Cycle::from(plan.round_trip() + 2 * plan.elastic_delay()) + Cycle::from(plan.link.beats)
    };
    let link = (0..design.graph.links().len()).map(round_trip).max().unwrap_or(0);
    let switch = design.switch_designs.iter().map(|it| it.longest_pause()).max().unwrap_or(0);
    let processor = interface.overhead.map_or(0, |it| it.send_cycles + it.receive_cycles);
    let reply = interface.reply_cycles + interface.notice_cycles + interface.setup_cycles;
    let retry = interface.retry.map_or(0, |it| it.cycles) + Cycle::from(interface.backoff_cycles);
    let recovery = design.routes.recovery.map_or(0, |it| it.period);
    (link + switch) * design.longest_tick()
        + processor
        + reply
        + design.longest_memory_wait()
        + retry
        + recovery
        + Cycle::from(interface.accept_cycles)
}

impl Simulation {
    /// The deadlock that the exact search finds or, failing that, the watchdog.
    pub(super) fn find_deadlock(&mut self) -> Option<Deadlock> {
        if let Some(channels) = self.waiting_cycle() {
            return Some(Deadlock { channels, stalled_since: None });
        }
        let is_stuck = self.has_stalled() && !self.terminals.waits_for_host();
        let stalled_since = Some(self.watchdog.unchanged_since);
        is_stuck.then(|| Deadlock { channels: self.occupied_channels(), stalled_since })
    }

    /// Whether no flit has moved for longer than any delay explains.
    pub(super) fn has_stalled(&mut self) -> bool {
        let is_waiting = self.terminals.awaits_resend(self.now)
            || self.supervision.as_ref().is_some_and(|it| it.is_setting_switches());
        let is_loaded = !self.terminals.message_records.are_all_over() && !is_waiting;
        let state = is_loaded.then(|| self.digest());
        if state.is_none() || state != self.watchdog.state {
            self.watchdog = Watchdog { state, unchanged_since: self.now };
        }
        let pause = self.now - self.watchdog.unchanged_since;
        pause >= DEADLOCK_PERIOD && pause > 2 * longest_pause(&self.design)
    }

    /// Changes whenever a flit moves: onto a link, into a terminal, or between a switch's queues.
    fn digest(&self) -> u64 {
        let mut digest = DefaultHasher::new();
        self.network.links().map(|link| link.carried).sum::<u64>().hash(&mut digest);
        (self.terminals.flits_arrived, self.terminals.releases).hash(&mut digest);
        self.network.queues(|switch, queue, held| (switch, queue, held).hash(&mut digest));
        digest.finish()
    }

    /// Some virtual channels that hold flits, beginning with those that terminals refuse.
    fn occupied_channels(&self) -> Vec<WaitingChannel> {
        let refused = self.terminals.ejection.iter().flat_map(|it| it.occupied());
        let mut ends: Vec<_> =
            refused.map(|(endpoint, channel)| (End::Terminal(endpoint), channel)).collect();
        self.queues(|switch, queue, _, _| {
            if let Queue::Input(input, channel) = queue {
                ends.push((End::Switch(switch, input), channel));
            }
        });
        let name = |(end, channel)| WaitingChannel::ending_at(&self.design.graph, end, channel);
        ends.into_iter().take(QUEUES_NAMED).map(name).collect()
    }

    /// Stops the sources and lets the network empty, unmeasured, for at most some cycles. Gives the
    /// deadlock that keeps it from doing so.
    pub(super) fn empty_out(&mut self, cycles: Cycle) -> Option<Deadlock> {
        self.terminals.sources.silence();
        let limit = self.now.saturating_add(cycles);
        while self.now < limit && !self.terminals.message_records.are_all_over() {
            if self.now.is_multiple_of(DEADLOCK_PERIOD)
                && let Some(deadlock) = self.find_deadlock()
            {
                return Some(deadlock);
            }
            self.step();
        }
        None
    }

    /// A run that ends as saturated may have ended too soon for the watchdog, or other traffic may
    /// have hidden a deadlock from it. If a message has long been under way, this finds out.
    pub(super) fn hidden_deadlock(&mut self) -> Option<Deadlock> {
        let long_ago = self.now - DEADLOCK_PERIOD.min(self.now / 2);
        if !self.design.can_deadlock() || self.under_way().all(|it| it.entered > long_ago) {
            return None;
        }
        self.empty_out(self.now.max(4 * (DEADLOCK_PERIOD + longest_pause(&self.design))))
    }
}
