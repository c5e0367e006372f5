//! The messages that are in the network, from their first flit's entry to their last one's end.

use crate::base::packet::{Packet, Trail};
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

/// A message that has entered the network.
#[derive(Debug, Clone, Copy)]
pub struct Journey {
    pub message: Message,
    pub flits: u64,
    /// The terminals that receive it.
    pub receivers: u32,
    pub entered: Cycle,
    /// When its last flit arrived or was lost, once it has.
    pub ended: Cycle,
    /// How many messages entered before it.
    pub number: u64,
    /// Of its last packet.
    pub hops: u32,
    pub propagation: Cycle,
    /// The word that its last packet brought, and to whom.
    value: u64,
    receiver: TerminalId,
    /// The flits that have neither arrived nor been lost.
    left: u64,
    /// Whether a packet of it was dropped for good.
    pub has_lost: bool,
}

impl Journey {
    /// Of all its copies.
    #[inline]
    pub fn all_flits(&self) -> u64 {
        self.flits * u64::from(self.receivers)
    }

    /// Of one that has ended.
    #[inline]
    pub fn latency(&self) -> Cycle {
        self.ended - self.message.created
    }
}

/// A message whose last flit has arrived.
#[derive(Debug, Clone, Copy)]
pub struct Delivery {
    pub(super) journey: Journey,
}

impl Delivery {
    /// The message as it was offered.
    pub fn message(&self) -> Message {
        self.journey.message
    }

    /// The word that arrived, if it was given one.
    pub fn value(&self) -> Option<u64> {
        self.journey.message.value.and(Some(self.journey.value))
    }

    /// The terminal that its last flit reached. A sorting network chooses that itself.
    pub fn receiver(&self) -> u32 {
        self.journey.receiver
    }

    /// The cycles from its creation until its last flit arrived.
    pub fn latency(&self) -> u64 {
        self.journey.latency()
    }
}

#[derive(Debug, Default)]
pub struct Journeys {
    /// One that has ended stays until another takes its place.
    all: Vec<Journey>,
    unused: Vec<u32>,
    /// Those that ended in this cycle, which keep their names to its end for those who watch.
    ended: Vec<u32>,
    /// Since reset.
    pub entered: u64,
    pub flits_entered: u64,
}

impl Journeys {
    #[inline(always)]
    pub fn begin(&mut self, message: Message, (flits, receivers): (u64, u32), now: Cycle) -> u32 {
        let number = self.entered;
        self.entered += 1;
        self.flits_entered += flits;
        let (hops, propagation, left, has_lost) = (0, 0, flits * u64::from(receivers), false);
        let journey = Journey {
            message,
            flits,
            receivers,
            value: 0,
            receiver: 0,
            entered: now,
            ended: now,
            number,
            hops,
            propagation,
            left,
            has_lost,
        };
        let Some(name) = self.unused.pop() else {
            self.all.push(journey);
            return self.all.len() as u32 - 1;
        };
        self.all[name as usize] = journey;
        name
    }

    #[inline]
    pub fn get(&self, journey: u32) -> &Journey {
        &self.all[journey as usize]
    }

    /// A message is held back in this cycle, which puts its entry off if none of it has been sent.
    pub fn hold(&mut self, journey: u32, unsent: u64, now: Cycle) {
        let journey = &mut self.all[journey as usize];
        if unsent == journey.all_flits() {
            journey.entered = now + 1;
        }
    }

    /// A packet has arrived, or been lost. Gives its journey, if that ends with it.
    #[inline(always)]
    pub fn end_packet(
        &mut self,
        (packet, trail): (&Packet, Trail),
        is_lost: bool,
        now: Cycle,
    ) -> Option<&Journey> {
        let journey = &mut self.all[packet.journey as usize];
        journey.left -= u64::from(packet.header.length);
        journey.has_lost |= is_lost;
        if packet.is_last {
            (journey.hops, journey.propagation) = (trail.hops, trail.propagation);
            (journey.value, journey.receiver) = (packet.header.value, packet.header.destination);
        }
        if journey.left > 0 {
            return None;
        }
        journey.ended = now;
        self.ended.push(packet.journey);
        Some(journey)
    }

    /// Forgets those that ended in the last cycle.
    #[inline]
    pub fn begin_cycle(&mut self) {
        self.unused.append(&mut self.ended);
    }

    /// Those that ended in this cycle.
    #[inline]
    pub fn ended(&self) -> impl ExactSizeIterator<Item = &Journey> {
        self.ended.iter().map(|&journey| self.get(journey))
    }

    /// Those of them that arrived whole.
    #[inline]
    pub fn delivered(&self) -> impl Iterator<Item = &Journey> {
        self.ended().filter(|journey| !journey.has_lost)
    }

    /// The same, as a host sees them.
    pub fn deliveries(&self) -> impl Iterator<Item = Delivery> {
        self.delivered().map(|&journey| Delivery { journey })
    }

    pub fn are_all_over(&self) -> bool {
        self.all.len() == self.unused.len() + self.ended.len()
    }

    pub fn under_way(&self) -> impl Iterator<Item = &Journey> {
        self.all.iter().filter(|journey| journey.left > 0)
    }
}
