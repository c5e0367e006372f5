//! A [`Simulation`] as a host sees it: what it offers, how it moves the clock, and what it takes.

mod queues;

use std::collections::VecDeque;
use std::sync::Arc;

pub use queues::Queues;
use queues::{InjectionQueue, ReorderBuffer};

use super::engine::Layout;
use super::gauges::Detail;
use super::message_records::Delivery;
use super::meter::{Ending, Meter};
use super::results::Results;
use super::simulation::Simulation;
use super::sources::Sources;
use super::watchdog::DEADLOCK_PERIOD;
use crate::base::error::{Error, Result};
use crate::base::mask::Mask;
use crate::base::{Cycle, LAST_CYCLE, MAX_TRANSFER_BYTES};
use crate::netlist::Design;
use crate::traffic::message::Message;

const HAS_HOST: &str = "only a run's simulation has no host";

#[derive(Debug)]
pub(super) struct Host {
    meter: Meter,
    queues: Queues,
    /// By terminal, if they have a bound.
    injection: Vec<InjectionQueue>,
    /// By terminal, unless the host takes its deliveries as they come.
    ejection: Vec<VecDeque<Delivery>>,
    /// The terminals at which a delivery waits.
    ready: Mask,
    reorder: Option<ReorderBuffer>,
    /// The messages that have been offered and have not ended, and the deliveries that are queued.
    under_way: u64,
    waiting: u64,
    /// In the last cycle.
    delivered: Vec<Delivery>,
    /// In the last call that moved the clock.
    dropped: Vec<Message>,
}

impl Simulation {
    /// A network at reset, which carries only what is [offered](Self::offer). It keeps no delivery
    /// beyond its cycle.
    pub fn new(design: impl Into<Arc<Design>>) -> Self {
        let mut simulation = Self::with_sources(design.into(), Sources::default(), Layout::Whole);
        let mut meter = Meter::new(simulation.design.terminals(), 0, Detail::default());
        meter.open(&mut simulation);
        let (queues, injection, ejection, delivered, dropped) = Default::default();
        let (reorder, under_way, waiting) = (None, 0, 0);
        let host = Host {
            meter,
            queues,
            injection,
            ejection,
            ready: Mask::new(simulation.terminals() as usize),
            reorder,
            under_way,
            waiting,
            delivered,
            dropped,
        };
        Self { host: Some(host.into()), ..simulation }
    }

    /// The same, but each delivery stays at its terminal until the host [pops](Self::pop) it.
    pub fn with_queues(design: impl Into<Arc<Design>>, queues: Queues) -> Result<Self> {
        let mut simulation = Self::new(design);
        if queues.ejection_messages == Some(0) {
            return Err(Error::new("an ejection queue holds at least one message"));
        }
        if queues.ejection_messages.is_some() {
            simulation.terminals.let_host_hold(&simulation.design)?;
        }
        let terminals = simulation.terminals() as usize;
        let host = simulation.host.as_mut().expect(HAS_HOST);
        host.injection
            .resize(queues.injection_flits.map_or(0, |_| terminals), InjectionQueue::default());
        host.ejection.resize(terminals, VecDeque::new());
        (host.queues, host.reorder) = (queues, queues.in_order.then(ReorderBuffer::default));
        Ok(simulation)
    }

    fn host(&self) -> &Host {
        self.host.as_ref().expect(HAS_HOST)
    }

    fn host_mut(&mut self) -> &mut Host {
        self.host.as_mut().expect(HAS_HOST)
    }

    /// The cycle that is simulated next.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// How many terminals there are.
    pub fn terminals(&self) -> u32 {
        self.design.terminals()
    }

    /// The messages offered at a terminal that have not begun to enter the network.
    pub fn queued(&self, terminal: u32) -> usize {
        self.terminals.sources.offered_at(terminal)
    }

    /// Whether the injection queue at a message's source has room for it.
    pub fn can_offer(&self, message: &Message) -> bool {
        let Host { injection, queues, .. } = self.host();
        let Some((queue, most)) =
            injection.get(message.source as usize).zip(queues.injection_flits)
        else {
            return true;
        };
        let queued = self.queued(message.source);
        queued == 0 || queue.flits(queued).saturating_add(self.flits(message)) <= most
    }

    fn flits(&self, message: &Message) -> u64 {
        self.design.interface.packing.flits(message.bits.min(8 * MAX_TRANSFER_BYTES))
    }

    /// Creates a message in the current cycle. It queues at its source for as long as it must.
    pub fn offer(&mut self, message: Message) -> Result<()> {
        self.check(&message)?;
        if !self.can_offer(&message) {
            let error =
                Error::new(format!("the injection queue of terminal {} is full", message.source));
            return Err(error.remedy("ask whether it has room first"));
        }
        let (flits, queued) = (self.flits(&message), self.queued(message.source));
        let host = self.host.as_mut().expect(HAS_HOST);
        if let Some(queue) = host.injection.get_mut(message.source as usize) {
            queue.push(flits, queued);
        }
        host.under_way += 1;
        self.terminals
            .offer(host.reorder.as_mut().map_or(message, |it| it.number(message)), self.now);
        Ok(())
    }

    /// Simulates one cycle, and gives the messages that were delivered in it.
    ///
    /// Panics if a switch from outside the crate breaks a rule, with its instance and the cycle.
    pub fn tick(&mut self) -> &[Delivery] {
        self.host_mut().dropped.clear();
        self.tick_for_host().unwrap_or_else(|error| panic!("{error}"));
        &self.host().delivered
    }

    /// Simulates until a cycle in which a message is delivered or dropped, and gives its deliveries.
    /// Idle cycles cost no time. It stops when [`now`](Self::now) is `limit` or, without one, when no
    /// message is under way.
    ///
    /// A deadlock is an error. So is a wait without a limit for what full ejection queues hold back.
    pub fn advance(&mut self, limit: Option<u64>) -> Result<&[Delivery]> {
        self.advance_while(limit, &mut || true)
    }

    /// The same, but it also stops if `goes_on`, which is asked between cycles, says no.
    pub fn advance_while(
        &mut self,
        limit: Option<u64>,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<&[Delivery]> {
        let has_ended_none = |host: &Host| host.delivered.is_empty() && host.dropped.is_empty();
        self.simulate_while(limit, |host| has_ended_none(host) && goes_on())?;
        Ok(&self.host().delivered)
    }

    /// Simulates until [`now`](Self::now) is a cycle, for a host that [pops](Self::pop) its deliveries.
    pub fn advance_to(&mut self, cycle: u64) -> Result<()> {
        self.advance_to_while(cycle, &mut || true)
    }

    /// The same, but it also stops if `goes_on`, which is asked between cycles, says no.
    pub fn advance_to_while(
        &mut self,
        cycle: u64,
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<()> {
        if self.host().ejection.is_empty() {
            let error = Error::new("deliveries would be lost, since this simulation keeps none");
            return Err(error.remedy("make it `with_queues`, or use `advance`"));
        }
        self.simulate_while(Some(cycle), |_| goes_on())
    }

    fn simulate_while(
        &mut self,
        limit: Option<Cycle>,
        mut goes_on: impl FnMut(&Host) -> bool,
    ) -> Result<()> {
        self.host_mut().delivered.clear();
        self.host_mut().dropped.clear();
        if limit > Some(LAST_CYCLE) {
            return Err(Error::new(format!("the last cycle is {LAST_CYCLE}")));
        }
        loop {
            let end =
                limit.unwrap_or(if self.host().under_way > 0 { LAST_CYCLE } else { self.now });
            self.skip_silence(end);
            if self.now >= end {
                return Ok(());
            }
            self.tick_for_host()?;
            // An error would take the place of this cycle's deliveries.
            if self.now.is_multiple_of(DEADLOCK_PERIOD)
                && self.terminals.message_records.ended().len() == 0
            {
                self.refuse_standstill(limit)?;
            }
            if !goes_on(self.host()) {
                return Ok(());
            }
        }
    }

    fn refuse_standstill(&mut self, limit: Option<Cycle>) -> Result<()> {
        if self.find_deadlock().is_some() {
            return Err(Error::of_design(format!(
                "the network has deadlocked, by cycle {}",
                self.now
            )));
        }
        if limit.is_none() && self.terminals.waits_for_host() && self.has_stalled() {
            let error = Error::new("nothing can be delivered while ejection queues are full");
            return Err(error.remedy("take their deliveries first"));
        }
        Ok(())
    }

    fn tick_for_host(&mut self) -> Result<()> {
        self.step();
        self.violation()?;
        let mut host = self.host.take().expect(HAS_HOST);
        host.meter.sample(self);
        host.delivered.clear();
        for &message_record in self.ended() {
            let delivery = (!message_record.has_lost).then_some(Delivery { message_record });
            let mut message = message_record.message;
            match &mut host.reorder {
                Some(reorder) => message.tag = reorder.end(&message, delivery, &mut host.delivered),
                None => host.delivered.extend(delivery),
            }
            host.dropped.extend(message_record.has_lost.then_some(message));
            host.under_way -= 1;
        }
        if !host.ejection.is_empty() {
            self.queue_deliveries(&mut host);
        }
        self.host = Some(host);
        Ok(())
    }

    /// Each receiver of a multicast gets it when its last copy has arrived.
    fn queue_deliveries(
        &mut self,
        Host { delivered, ejection, ready, waiting, queues, .. }: &mut Host,
    ) {
        let mut queue = |delivery: Delivery| {
            let queue = &mut ejection[delivery.receiver() as usize];
            queue.push_back(delivery);
            ready.insert(delivery.receiver() as usize);
            *waiting += 1;
            if queues.ejection_messages.is_some_and(|most| queue.len() >= most as usize) {
                self.terminals.hold(delivery.receiver(), true);
            }
        };
        for &delivery in &*delivered {
            match delivery.message() {
                message if message.is_multicast() => {
                    self.design.groups.receivers(&message).for_each(|it| queue(delivery.at(it)));
                }
                _ => queue(delivery),
            }
        }
    }

    /// The terminals that have a delivery to [pop](Self::pop), from the lowest.
    pub fn ready(&self) -> impl Iterator<Item = u32> {
        self.host().ready.ones().map(|terminal| terminal as u32)
    }

    /// The oldest delivery in a terminal's ejection queue.
    pub fn peek(&self, terminal: u32) -> Option<&Delivery> {
        self.host().ejection.get(terminal as usize)?.front()
    }

    /// Takes that.
    pub fn pop(&mut self, terminal: u32) -> Option<Delivery> {
        let host = self.host.as_mut().expect(HAS_HOST);
        let queue = host.ejection.get_mut(terminal as usize)?;
        let delivery = queue.pop_front()?;
        host.waiting -= 1;
        if queue.is_empty() {
            host.ready.remove(terminal as usize);
        }
        if host.queues.ejection_messages.is_some_and(|most| queue.len() < most as usize) {
            self.terminals.hold(terminal, false);
        }
        Some(delivery)
    }

    /// The messages that were lost for good in the last `tick`, `advance` or `advance_to`, because a
    /// switch or a failed link dropped a packet.
    pub fn dropped(&self) -> impl Iterator<Item = Message> {
        self.host().dropped.iter().copied()
    }

    /// Whether any message is still to be delivered, or to be popped.
    pub fn is_busy(&self) -> bool {
        self.host().under_way + self.host().waiting > 0
    }

    /// Whether some packets can never move again. It looks at every switch that holds a flit, so
    /// ask it every thousand cycles, not in each. Some deadlocks show only when a later call finds
    /// that nothing has moved.
    pub fn is_deadlocked(&mut self) -> bool {
        self.find_deadlock().is_some()
    }

    /// The results of all cycles so far. They count as interrupted if a message has not arrived.
    pub fn results(&mut self) -> Results {
        let ending = match self.find_deadlock() {
            Some(deadlock) => Ending::Deadlocked(deadlock),
            None if self.host().under_way > 0 => Ending::Interrupted,
            None => Ending::Replayed,
        };
        // Reading a meter closes it, and ends the count of stalls.
        let stalls: Vec<_> = self.network.regions.iter().map(|it| it.stalls.clone()).collect();
        let results = self.host().meter.clone().results(self, ending);
        self.network.regions.iter_mut().zip(stalls).for_each(|(region, kept)| region.stalls = kept);
        results
    }

    /// The last [`results`](Self::results).
    pub fn finish(mut self) -> Results {
        self.results()
    }
}
