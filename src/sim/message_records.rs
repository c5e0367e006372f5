//! The messages that are in the network, from their first flit's entry to their last one's end.

use crate::base::packet::{Packet, PathLength};
use crate::base::prefetch::prefetch;
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

/// A message that has entered the network.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub struct MessageRecord {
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

impl MessageRecord {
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
    pub(super) message_record: MessageRecord,
}

impl Delivery {
    /// The message as it was offered.
    pub fn message(&self) -> Message {
        self.message_record.message
    }

    /// The word that arrived, if it was given one.
    pub fn value(&self) -> Option<u64> {
        self.message_record.message.value.and(Some(self.message_record.value))
    }

    /// The terminal that its last flit reached. A sorting network chooses that itself.
    pub fn receiver(&self) -> u32 {
        self.message_record.receiver
    }

    /// The cycles from its creation until its last flit arrived.
    pub fn latency(&self) -> u64 {
        self.message_record.latency()
    }

    pub(super) fn tagged(mut self, tag: u64) -> Self {
        self.message_record.message.tag = tag;
        self
    }

    pub(super) fn at(mut self, receiver: TerminalId) -> Self {
        self.message_record.receiver = receiver;
        self
    }
}

#[derive(Debug, Default)]
pub struct MessageRecords {
    /// One that has ended stays until another takes its place.
    all: Vec<MessageRecord>,
    unused: Vec<u32>,
    /// Those that ended in this cycle, which keep their names to its end for those who watch.
    ended: Vec<u32>,
    /// Since reset.
    pub entered: u64,
    pub flits_entered: u64,
}

impl MessageRecords {
    #[inline(always)]
    pub fn begin(&mut self, message: Message, (flits, receivers): (u64, u32), now: Cycle) -> u32 {
        let number = self.entered;
        self.entered += 1;
        self.flits_entered += flits;
        let (hops, propagation, left, has_lost) = (0, 0, flits * u64::from(receivers), false);
        let message_record = MessageRecord {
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
            self.all.push(message_record);
            return self.all.len() as u32 - 1;
        };
        self.all[name as usize] = message_record;
        name
    }

    #[inline]
    pub fn get(&self, message_record: u32) -> &MessageRecord {
        &self.all[message_record as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, names: impl Iterator<Item = u32>) {
        prefetch(&self.all, names, |it| it.message.bits | it.left);
    }

    /// A message is held back in this cycle, which puts its entry off if none of it has been sent.
    pub fn hold(&mut self, message_record: u32, unsent: u64, now: Cycle) {
        let message_record = &mut self.all[message_record as usize];
        if unsent == message_record.all_flits() {
            message_record.entered = now + 1;
        }
    }

    /// A packet has arrived, or been lost. Gives its message record, if that ends with it.
    #[inline(always)]
    pub fn end_packet(
        &mut self,
        (packet, path_length): (&Packet, PathLength),
        is_lost: bool,
        now: Cycle,
    ) -> Option<&MessageRecord> {
        let message_record = &mut self.all[packet.message_record as usize];
        message_record.left -= u64::from(packet.header.length);
        message_record.has_lost |= is_lost;
        if packet.is_last {
            (message_record.hops, message_record.propagation) =
                (path_length.hops, path_length.propagation);
            (message_record.value, message_record.receiver) =
                (packet.header.value, packet.header.destination);
        }
        if message_record.left > 0 {
            return None;
        }
        message_record.ended = now;
        self.ended.push(packet.message_record);
        Some(message_record)
    }

    /// Forgets those that ended in the last cycle.
    #[inline]
    pub fn begin_cycle(&mut self) {
        self.unused.append(&mut self.ended);
    }

    /// Those that ended in this cycle.
    #[inline]
    pub fn ended(&self) -> impl ExactSizeIterator<Item = &MessageRecord> {
        self.ended.iter().map(|&message_record| self.get(message_record))
    }

    /// Those of them that arrived whole.
    #[inline]
    pub fn delivered(&self) -> impl Iterator<Item = &MessageRecord> {
        self.ended().filter(|message_record| !message_record.has_lost)
    }

    /// The same, as a host sees them.
    pub fn deliveries(&self) -> impl Iterator<Item = Delivery> {
        self.delivered().map(|&message_record| Delivery { message_record })
    }

    pub fn are_all_over(&self) -> bool {
        self.all.len() == self.unused.len() + self.ended.len()
    }

    pub fn under_way(&self) -> impl Iterator<Item = &MessageRecord> {
        self.all.iter().filter(|message_record| message_record.left > 0)
    }
}
