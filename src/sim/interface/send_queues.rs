//! Several packets under way at once on one link, which take turns by flit.

use smallvec::SmallVec;

use super::{Interface, Outgoing};
use crate::base::flit::PacketId;
use crate::base::mask::low_bits;
use crate::base::{Cycle, Vc};
use crate::component::allocator::Size;
use crate::component::arbiter::{Arbiter, Duty, RoundRobin};
use crate::component::describe::{Cell, Reader};
use crate::component::fifo::{ReadPort, describe_read_port};
use crate::component::priority_mask::{Masking, Priorities, PriorityMask};
use crate::netlist::SendQueuesDesign;

/// Of the queues that can send, the highest class goes first, and then the first from a pointer.
/// A head that a higher class beats keeps to the channel that it picked, which others may use meanwhile.
/// If the queues are polled, it picks one only if it outranks all that are nearer the pointer.
///
/// State: each queue's channel and whether its packet has begun or keeps to that, and the pointer. Timing:
/// combinational. Cost: an arbiter of channels for each queue, one of queues, and a multiplexer.
#[derive(Debug, Clone)]
pub struct SendQueues {
    /// That of `current` is out of date: the interface has it.
    queues: Box<[Outgoing]>,
    current: usize,
    arbiter: RoundRobin,
    /// The queues whose heads keep to their channels.
    keeping: u64,
    holds_for_packet: bool,
    is_polled: bool,
    top_class: u8,
}

#[derive(Clone, Copy)]
struct Request {
    queue: usize,
    rank: u8,
    channel: Vc,
}

impl SendQueues {
    pub fn new(design: &SendQueuesDesign, top_class: u8, at_reset: Outgoing) -> Self {
        Self {
            queues: vec![at_reset; design.count()].into(),
            current: 0,
            arbiter: RoundRobin::default(),
            keeping: 0,
            holds_for_packet: design.holds_for_packet,
            is_polled: design.is_polled,
            top_class,
        }
    }
}

impl Interface {
    /// The packet of each queue.
    pub fn queues(&self) -> impl Iterator<Item = &Outgoing> + Clone {
        let (all, current) =
            self.send_queues.as_ref().map_or((&[][..], 0), |it| (&it.queues, it.current));
        let own = move |queue| if queue == current { &self.outgoing } else { &all[queue] };
        (0..all.len().max(1)).map(own)
    }

    /// Makes one queue's packet the [outgoing](Self::outgoing) one.
    pub fn turn_to(&mut self, queue: usize) {
        let Some(it) = &mut self.send_queues else { return };
        it.queues[it.current] = self.outgoing;
        (self.outgoing, it.current) = (it.queues[queue], queue);
    }

    /// Turns to the queue whose flit leaves in this cycle, and says whether there is one. `terms`
    /// gives a packet's class and the channels that it may take.
    pub fn take_turn(&mut self, now: Cycle, terms: impl Fn(PacketId) -> (u8, u64)) -> bool {
        let Some(mut own) = self.send_queues.take() else { return false };
        own.queues[own.current] = self.outgoing;
        let requests = self.requests(&own, now, terms);
        let turn = |request: &Request| (own.arbiter.has_passed(request.queue), request.queue);
        let best = requests.iter().copied().min_by_key(|request| (!request.rank, turn(request)));
        let is_skipped = |request: &Request| {
            own.is_polled
                && requests.iter().any(|it| turn(it) < turn(request) && it.rank >= request.rank)
        };
        if let Some(Request { queue, rank, channel }) = best {
            for beaten in requests.iter().filter(|it| it.rank < rank && !is_skipped(it)) {
                let outgoing = &mut own.queues[beaten.queue];
                outgoing.channel = beaten.channel;
                own.keeping |= u64::from(!outgoing.has_begun()) << beaten.queue;
            }
            own.keeping &= !(1 << queue);
            (self.outgoing, own.current) = (Outgoing { channel, ..own.queues[queue] }, queue);
            let stays = own.holds_for_packet && self.outgoing.unsent() > 1;
            if stays { own.arbiter.keep(queue) } else { own.arbiter.granted(queue) }
        }
        self.send_queues = Some(own);
        best.is_some()
    }

    fn requests(
        &self,
        own: &SendQueues,
        now: Cycle,
        terms: impl Fn(PacketId) -> (u8, u64),
    ) -> SmallVec<[Request; 4]> {
        let held = own.queues.iter().filter(|it| it.has_begun());
        let free = held.fold(low_bits(self.channels), |free, it| free & !(1 << it.channel));
        let request = |(queue, it): (usize, &Outgoing)| {
            let (class, allowed) = terms(it.packet);
            let allowed = if own.keeping >> queue & 1 == 1 { 1 << it.channel } else { allowed };
            let channel = match it.has_begun() {
                true => self.link.can_send(0, it.channel, now).then_some(it.channel)?,
                false => self.open_channel_after(it.channel, allowed & free, now)?,
            };
            Some(Request { queue, rank: class.min(own.top_class), channel })
        };
        own.queues.iter().enumerate().filter(|it| it.1.is_sending()).filter_map(request).collect()
    }

    /// `width` is that of a flit.
    pub(super) fn describe_queues(&self, reader: &mut dyn Reader, width: u32) {
        let Some(SendQueues { queues, arbiter, keeping, top_class, .. }) =
            self.send_queues.as_deref()
        else {
            return self.outgoing.describe(reader, self.channels);
        };
        let (count, channels) = (queues.len(), self.channels);
        for (queue, outgoing) in self.queues().enumerate() {
            // The interface is billed with its first.
            let price = |context: &_, _| super::cost::send_queue(context, channels.into());
            let cell = if queue == 0 { Cell::GROUP } else { Cell::new(&price) };
            reader.instance(("queue", queue), cell, |reader| {
                outgoing.describe(reader, channels);
                reader.register("kept", u32::from(*top_class > 0), || {
                    (keeping >> queue & 1 == 1).into()
                });
            });
        }
        let priorities = Priorities { top_class: *top_class, ..Priorities::default() };
        if let Some(mask) =
            PriorityMask::new(priorities, Masking::Before, Size::of_ports(count, 1), count)
        {
            mask.describe(reader, "precedence");
        }
        Duty::alone(count).describe(reader, "queue_arbiter".into(), arbiter);
        describe_read_port(reader, "link_port", ReadPort { queues: count as u32, slots: 1, width });
    }
}
