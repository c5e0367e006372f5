//! The wiring of the switch.
//!
//! ```text
//!            ┌────────┐      ┌───────────────┐      ┌───────────┐      ┌─────────┐
//!  flit in ──► inputs ├──────► shared_buffer ├──────► scheduler ├──────► outputs ├──► flit out
//!    pause ◄─┤        ├─┐    └───────────────┘      └───────────┘      └─────────┘
//!            └────────┘ └─► dropped
//! ```
//!
//! In each cycle the outputs send first, and the heads that arrive are then admitted to what is
//! free. A head whose output is still idle cuts through, and needs no slot itself.
//!
//! A switch that pauses has a VC for each class. A head that is refused stays in its input queue,
//! which is the headroom, and so raises that VC's stop wire. A queue that is empty always takes a
//! packet, if need be straight from the headroom. So a packet waits only for its own queue, however
//! full the memory is, and the channel dependency graph shows every deadlock.

use smallvec::SmallVec;

use super::Policy;
use super::buffer::{Packet, SharedBuffer};
use super::scheduler::{Scheduler, Turn};
use crate::kit::*;

structure! {
    pub struct SharedMemorySwitch {
        inputs: InputUnits,
        shared_buffer: SharedBuffer,
        scheduler: Scheduler,
        outputs: OutputUnits,
    }
    parameters {
        pauses: bool,
        switching: Switching,
    }
}

/// What the shared buffer and the scheduler do at the clock edge.
#[derive(Default)]
pub struct Next {
    admitted: SmallVec<[(usize, Packet); 8]>,
    /// The input queues whose flits are written.
    written: SmallVec<[usize; 16]>,
    /// The queues that send from what they hold, in the order of their outputs.
    sent: SmallVec<[usize; 16]>,
    /// Those whose new heads cut through.
    passed: SmallVec<[usize; 8]>,
    turns: SmallVec<[Turn; 8]>,
}

/// A queue as it stands part-way through a cycle, with the heads that still want it.
struct Admitting<'a> {
    slots: u32,
    packets: usize,
    heads: &'a [(usize, usize)],
}

impl SharedMemorySwitch {
    pub fn new(
        placed @ Placed { design, ports, .. }: Placed,
        memory: MemoryDesign,
        policy: Policy,
    ) -> Self {
        let inputs = InputUnits::new(placed);
        Self {
            shared_buffer: SharedBuffer::new(ports, inputs.queue_numbers(), memory, &policy),
            inputs,
            scheduler: Scheduler::new(ports.outputs.len(), memory, policy.weights),
            outputs: OutputUnits::new(placed),
            pauses: memory.pauses,
            switching: design.switching,
        }
    }

    /// The output VC on which a queue sends.
    fn way(&self, queue: usize) -> (Port, Vc) {
        let (output, class) = self.shared_buffer.place(queue);
        (output, if self.pauses { class as Vc } else { 0 })
    }

    /// The queue that a head wants. Where each has a VC, the routing gives its class one.
    fn wanted(&self, input: usize, lookup: Lookup) -> usize {
        let Route { output, channels } = self.inputs.route(input, lookup);
        let class = match self.pauses {
            true => channels.trailing_zeros() as usize,
            false => lookup.header(self.inputs.front(input)).class.into(),
        };
        self.shared_buffer.number(output, class.min(self.shared_buffer.classes - 1))
    }

    fn may_start(&self, queue: usize, length: u32, now: Cycle) -> bool {
        let (output, vc) = self.way(queue);
        self.outputs.with_room(output, self.outputs.free(output) & 1 << vc, || length) != 0
            && self.outputs.can_send(output, vc, now)
    }

    /// Whether a packet's next flit is here. One that is written in this cycle can also leave.
    fn has_flit(&self, packet: &Packet) -> bool {
        let is_coming = packet.written < packet.length && self.inputs.count(packet.from) > 0;
        let needed = if packet.is_stored_whole { packet.length } else { packet.sent + 1 };
        packet.written + u32::from(is_coming) >= needed
    }

    fn send(&self, queue: usize, flit: Flit, transfers: &mut Transfers) {
        let (output, vc) = self.way(queue);
        if flit.is_head() {
            transfers.claim(flit, output, vc, 0);
        }
        transfers.depart(Departure { vc, ..Departure::new(flit, output) });
    }

    fn write(&self, input: usize, wires: &mut Wires, next: &mut Next) {
        self.inputs.read(&mut wires.transfers, input);
        wires.flits.requests.push(Request::new(input, 0));
        next.written.push(input);
    }

    fn discard(&self, input: usize, wires: &mut Wires) {
        let flit = self.inputs.read(&mut wires.transfers, input);
        wires.flits.requests.push(Request::new(input, 0));
        if flit.is_tail() {
            wires.transfers.discard(flit);
        }
    }

    /// A packet that has begun goes on. Only in its gaps, or after its tail, does another start.
    fn serve(&self, output: Port, now: Cycle, wires: &mut Wires, next: &mut Next) {
        let queue = |class| self.shared_buffer.number(output, class);
        let front = |class| self.shared_buffer.queues[queue(class)].front();
        let (mut begun, mut heads) = (None, 0u64);
        for class in 0..self.shared_buffer.classes {
            let Some(packet) = front(class).filter(|it| self.has_flit(it)) else { continue };
            if packet.sent == 0 {
                heads |= u64::from(self.may_start(queue(class), packet.length, now)) << class;
            } else if self.outputs.can_send(output, self.way(queue(class)).1, now) {
                begun = Some(class);
            }
        }
        let class = begun.or_else(|| {
            let turn =
                self.scheduler.pick(output, heads, |it| front(it).map_or(0, |it| it.length))?;
            next.turns.push(turn);
            Some(turn.class)
        });
        let Some((class, packet)) = class.and_then(|it| Some((it, front(it)?))) else { return };
        if !packet.has_slots {
            self.write(packet.from, wires, next);
        }
        self.send(queue(class), packet.front(), &mut wires.transfers);
        next.sent.push(queue(class));
    }

    /// A queue after its output has sent.
    fn admitting<'a>(&self, heads: &'a [(usize, usize)], sent: &[usize]) -> Admitting<'a> {
        let (queue, held) = (heads[0].0, &self.shared_buffer.queues[heads[0].0]);
        let leaving = held.front().filter(|_| sent.binary_search(&queue).is_ok());
        let slots = held.slots - u32::from(leaving.is_some_and(|it| it.has_slots));
        let packets = held.packets() - usize::from(leaving.is_some_and(|it| it.front().is_tail()));
        Admitting { slots, packets, heads }
    }

    /// The shared slots that are free once some queues have sent.
    fn free_after(&self, sent: &[usize]) -> u32 {
        let frees_one = |&&queue: &&usize| {
            let held = &self.shared_buffer.queues[queue];
            held.front().is_some_and(|it| it.has_slots)
                && self.shared_buffer.over_reserve(held.slots) > 0
        };
        self.shared_buffer.free + sent.iter().filter(frees_one).count() as u32
    }

    /// Decides the fate of the next head that wants a queue.
    fn admit(
        &self,
        admitting: &mut Admitting,
        free: &mut u32,
        lookup: Lookup,
        wires: &mut Wires,
        next: &mut Next,
    ) {
        let Some((&(queue, input), rest)) = admitting.heads.split_first() else { return };
        admitting.heads = rest;
        let (head, length) = (self.inputs.front(input), self.inputs.length(input, lookup));
        let (output, vc) = self.way(queue);
        let is_sending = |&it: &usize| self.way(it).0 == output;
        let may_pass = admitting.packets == 0
            && self.may_start(queue, length, lookup.now)
            && next.sent.binary_search_by_key(&output, |&it| self.way(it).0).is_err()
            && !next.passed.iter().any(is_sending);
        let must_store = self.switching == Switching::StoreAndForward && length > 1;
        let needed = length - u32::from(may_pass && !must_store);
        let taken = self.shared_buffer.admits(admitting.slots, needed, *free);
        if taken.is_none() && !self.pauses {
            return self.discard(input, wires);
        }
        if taken.is_none() && admitting.packets > 0 {
            return;
        }
        let has_slots = taken.is_some();
        let passes = may_pass && !(must_store && has_slots);
        *free -= taken.unwrap_or(0);
        admitting.slots += u32::from(has_slots) * needed;
        admitting.packets += usize::from(!(passes && length == 1));
        let is_stored_whole =
            has_slots && !passes && self.switching.threshold(true) != Threshold::Head;
        let packet =
            Packet { head, from: input, length, written: 0, sent: 0, has_slots, is_stored_whole };
        next.admitted.push((queue, packet));
        wires.transfers.hold(Hold { queue: input, output, vc, cycles: 0 });
        if has_slots || passes {
            self.write(input, wires, next);
        }
        if passes {
            self.send(queue, head, &mut wires.transfers);
            next.passed.push(queue);
        }
    }

    /// The queues take one head each in turn, so that none has first claim on the last slots.
    /// `heads` are pairs of the queue that is wanted and the input queue.
    fn admit_all(
        &self,
        heads: &mut [(usize, usize)],
        lookup: Lookup,
        wires: &mut Wires,
        next: &mut Next,
    ) {
        let buffer = &self.shared_buffer;
        let outputs = buffer.queues.len() / buffer.classes;
        let first = (lookup.now % outputs as Cycle) as Port;
        heads.sort_unstable_by_key(|&(queue, input)| {
            let (output, class) = buffer.place(queue);
            (output < first, output, !class, buffer.queues[queue].arbiter.has_passed(input), input)
        });
        let groups = heads.chunk_by(|a, b| a.0 == b.0);
        let mut queues: SmallVec<[_; 16]> =
            groups.map(|it| self.admitting(it, &next.sent)).collect();
        let mut free = self.free_after(&next.sent);
        while !queues.is_empty() {
            queues.retain(|admitting| {
                self.admit(admitting, &mut free, lookup, wires, next);
                !admitting.heads.is_empty()
            });
        }
    }

    /// The queues of which one must move before an input queue's flit can, if it cannot now.
    fn awaited(&self, input: usize, lookup: Lookup) -> Option<Obstacles> {
        let buffer = &self.shared_buffer;
        let here = |queue| Obstacle::Here(buffer.name(queue));
        if self.inputs.held(input).is_some() {
            let (queue, packet) = buffer.filled_from(input);
            return (!packet.has_slots).then(|| Obstacles::from_elem(here(queue), 1));
        }
        let (queue, length) = (self.wanted(input, lookup), self.inputs.length(input, lookup));
        let slots = buffer.queues[queue].slots;
        let fits = |free| buffer.admits(slots, length, free).is_some();
        if buffer.queues[queue].packets() == 0 || fits(buffer.free) {
            return None;
        }
        // The threshold rises as other queues drain, but perhaps not far enough.
        let others_help = fits(buffer.shared - buffer.over_reserve(slots));
        let others = buffer.in_use().filter(|&it| others_help && it != queue);
        Some([queue].into_iter().chain(others).map(here).collect())
    }
}

impl Logic for SharedMemorySwitch {
    type Next = Next;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Next {
        let (mut next, mut heads) = (Next::default(), SmallVec::<[(usize, usize); 16]>::new());
        for output in self.shared_buffer.occupied.ones() {
            self.serve(output as Port, lookup.now, wires, &mut next);
        }
        for input in wires.ready.ones().collect::<SmallVec<[_; 16]>>() {
            match self.inputs.held(input) {
                Some(_) if self.shared_buffer.filled_from(input).1.has_slots => {
                    self.write(input, wires, &mut next)
                }
                Some(_) => {}
                None if self.inputs.front(input).is_head() => {
                    heads.push((self.wanted(input, lookup), input))
                }
                None => self.discard(input, wires),
            }
        }
        self.admit_all(&mut heads, lookup, wires, &mut next);
        self.inputs.count_stalls(wires, |_| Cause::NoCredit);
        next
    }

    fn commit(&mut self, next: Next, _: &Wires) {
        let buffer = &mut self.shared_buffer;
        next.admitted.into_iter().for_each(|(queue, packet)| buffer.push(queue, packet));
        next.written.into_iter().for_each(|input| buffer.write(input));
        for turn in next.turns {
            let packets = buffer.queues[buffer.number(turn.output, turn.class)].packets();
            self.scheduler.start(turn, packets > 1);
        }
        next.sent.into_iter().chain(next.passed).for_each(|queue| buffer.pop(queue));
    }

    fn obstacles(&self, view: &View, stalled: &mut dyn FnMut(Queue, Obstacles)) {
        for input in self.inputs.ready(view).filter(|_| self.pauses) {
            self.awaited(input, view.lookup)
                .into_iter()
                .for_each(|it| stalled(self.inputs.name(input), it));
        }
        for queue in self.shared_buffer.in_use() {
            let (output, vc) = self.way(queue);
            let beyond =
                self.outputs.beyond_if_full(output, vc, &view.ports.outputs[usize::from(output)]);
            beyond.into_iter().for_each(|it| stalled(self.shared_buffer.name(queue), it));
        }
    }
}
