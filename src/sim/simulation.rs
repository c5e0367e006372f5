//! A network and its terminals on one clock.

use std::sync::Arc;

use super::engine::{Layout, Network};
use super::host::Host;
use super::message_records::MessageRecord;
use super::sources::Sources;
use super::supervision::Supervision;
use super::terminals::Terminals;
use super::watchdog::Watchdog;
use crate::base::error::{Error, Result};
use crate::base::flit::Flit;
use crate::base::{Cycle, MAX_TRANSFER_BYTES};
use crate::netlist::Design;
use crate::switch::rules::Violation;
use crate::traffic::message::Message;

/// A network that its owner drives cycle by cycle.
#[derive(Debug)]
pub struct Simulation {
    pub(super) design: Arc<Design>,
    pub(super) now: Cycle,
    pub(super) network: Network,
    pub(super) terminals: Terminals,
    pub(super) supervision: Option<Box<Supervision>>,
    pub(super) watchdog: Watchdog,
    /// Since reset, a measure of the time spent.
    pub(super) effort: u64,
    /// Unless a [`Run`](super::Run) drives it.
    pub(super) host: Option<Box<Host>>,
}

impl Simulation {
    pub(super) fn with_sources(design: Arc<Design>, sources: Sources, layout: Layout) -> Self {
        let network = Network::new(&design, layout);
        Self {
            terminals: Terminals::new(&design, sources, &network.regions[0]),
            supervision: Supervision::of(&design),
            design,
            now: 0,
            network,
            watchdog: Watchdog::default(),
            effort: 0,
            host: None,
        }
    }

    /// Creates a message in the current cycle, with no host's queues in its way.
    pub(super) fn create(&mut self, message: Message) -> Result<()> {
        self.check(&message)?;
        self.terminals.offer(message, self.now);
        Ok(())
    }

    /// Refuses a message that the network cannot carry.
    pub(super) fn check(&self, message: &Message) -> Result<()> {
        let terminals = self.design.terminals();
        if message.source >= terminals || !self.design.groups.has(message.destination) {
            let stranger =
                if message.source >= terminals { message.source } else { message.destination };
            if stranger >= Message::LAST_GROUP && stranger != message.source {
                let message = format!("there is no group {}", Message::group(0) - stranger);
                return Err(Error::new(message).remedy("list it in `multicast.groups`"));
            }
            let remedy = format!("the terminals are 0 to {}", terminals - 1);
            return Err(Error::new(format!("there is no terminal {stranger}")).remedy(remedy));
        }
        if message.bits > 8 * MAX_TRANSFER_BYTES {
            return Err(Error::new(format!("a message holds at most {MAX_TRANSFER_BYTES} bytes")));
        }
        self.design.check_fits(message.bits)?;
        self.design.check_has_route(message)?;
        self.design.check_fabric_carries(message)?;
        if message.is_multicast() {
            self.design.check_copies_fit(message.bits)?;
        }
        Ok(())
    }

    /// One cycle, unmeasured.
    #[inline(always)]
    pub(super) fn step(&mut self) {
        self.receive();
        self.tick_terminals();
        self.tick_switches();
    }

    /// The first rule that a switch has broken, if any has.
    pub(super) fn violation(&self) -> Result<()> {
        let found = self.network.regions.iter().find_map(|region| region.violation.as_ref());
        let Some((switch, cycle, Violation { part, rule })) = found else { return Ok(()) };
        let switch = self.design.graph.switch_name(*switch);
        Err(Error::of_design(format!("{switch}.{part} {rule}, in cycle {cycle}")))
    }

    /// The messages that the last tick lost for good, because a switch or a failed link dropped a packet.
    pub(super) fn lost(&self) -> impl Iterator<Item = Message> {
        self.ended().filter(|it| it.has_lost).map(|it| it.message)
    }

    pub(super) fn ended(&self) -> impl Iterator<Item = &MessageRecord> {
        self.terminals.message_records.ended()
    }

    pub(super) fn delivered(&self) -> impl Iterator<Item = &MessageRecord> {
        self.terminals.message_records.delivered()
    }

    /// The start of a cycle: whatever the links deliver stands in its receiver's registers.
    #[inline(always)]
    pub(super) fn receive(&mut self) {
        self.terminals.begin_cycle(&mut self.network.packets);
        self.network.gather(self.now);
        if let Some(mut supervision) = self.supervision.take() {
            supervision.act(self);
            self.supervision = Some(supervision);
        }
        self.network.receive(self.now);
        self.terminals.receive(&mut self.network, self.now);
    }

    #[inline(always)]
    pub(super) fn tick_terminals(&mut self) {
        self.terminals.tick(&mut self.network, self.now);
    }

    #[inline(always)]
    pub(super) fn tick_switches(&mut self) {
        self.effort += 1 + self.network.tick(self.now);
        self.end_cycle();
    }

    #[inline]
    pub(super) fn end_cycle(&mut self) {
        if !self.network.home().discarded.is_empty() {
            self.terminals.take_losses(&mut self.network, self.now);
        }
        self.now += 1;
    }

    /// Moves the clock over cycles in which nothing would happen, but not past `limit`.
    #[inline(always)]
    pub(super) fn skip_silence(&mut self, limit: Cycle) {
        if self.network.is_asleep() {
            let limit = self.supervision.as_ref().map_or(limit, |it| it.next_due().min(limit));
            let due = self.terminals.next_due(self.now).map_or(limit, |due| due.min(limit));
            self.now = self.network.next_arrival(self.now, due).max(self.now);
        }
    }

    /// The messages in the network after the last tick.
    pub(super) fn under_way(&self) -> impl Iterator<Item = &MessageRecord> {
        self.terminals.message_records.under_way()
    }

    pub(super) fn record_of(&self, flit: Flit) -> &MessageRecord {
        self.terminals.message_records.get(self.network.packets[flit].message_record)
    }
}
