//! The receiving side of terminals that cannot always take a flit.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::bandwidth::{Direction, MemoryBandwidth};
use super::processors::Processor;
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Cycle, TerminalId, Vc};
use crate::netlist::Design;

/// Flits wait here, on their credits, for a slow or busy terminal or for room in its reply queue.
#[derive(Debug)]
pub struct EjectionQueues {
    /// By endpoint.
    queues: Vec<EjectionQueue>,
    occupied: Mask,
    /// By terminal: the places left in its reply queue.
    places: Vec<u32>,
    /// By message, for requests of which some packets have been taken: the flits of the others.
    untaken: HashMap<u32, u64>,
    /// By terminal, or empty if messages cost no overhead.
    processors: Vec<Processor>,
    /// By terminal, whether its host has no room for another message.
    pub host_is_full: Vec<bool>,
}

#[derive(Debug, Clone, Copy)]
struct Waiting {
    channel: Vc,
    flit: Flit,
    /// For the head of a request's packet.
    request: Option<RequestPacket>,
    /// The last flit of a message does, unless it is for a memory.
    takes_the_processor: bool,
    /// If the design has memories.
    payload_bits: f64,
}

/// The last of a request's packets to be taken claims the place in the reply queue. If an earlier
/// one did, the rest could be stuck behind another request that waits for that place.
#[derive(Debug, Clone, Copy)]
pub struct RequestPacket {
    pub message: u32,
    pub message_flits: u64,
    pub flits: u32,
}

impl Waiting {
    /// If it heads a request's packet, the flits of the other packets that have not been taken.
    fn rest_of_request(&self, untaken: &HashMap<u32, u64>) -> Option<u64> {
        let RequestPacket { message, message_flits, flits } = self.request?;
        Some(untaken.get(&message).unwrap_or(&message_flits) - u64::from(flits))
    }
}

#[derive(Debug, Clone)]
struct EjectionQueue {
    flits: VecDeque<Waiting>,
    ready: Cycle,
    accept_cycles: u16,
    holds_for_packet: bool,
    /// The channel whose packet it is part-way through, if it holds for that.
    part_way: Option<Vc>,
}

impl EjectionQueues {
    /// `None` if every terminal takes whatever comes.
    pub fn of(design: &Design) -> Option<Self> {
        let interface = design.interface;
        let can_wait = interface.accept_cycles > 1
            || interface.reply_queue.is_some()
            || interface.overhead.is_some()
            || design.memory.is_some();
        can_wait.then(|| Self::new(design))
    }

    pub fn new(design: &Design) -> Self {
        let (interface, terminals) = (design.interface, design.terminals() as usize);
        let usual = if design.slow_terminals.is_some() { 1 } else { interface.accept_cycles };
        let mut queues = vec![
            EjectionQueue {
                flits: VecDeque::new(),
                ready: 0,
                accept_cycles: usual,
                holds_for_packet: false,
                part_way: None
            };
            terminals
        ];
        for &slow in design.slow_terminals.iter().flatten() {
            queues[slow as usize].accept_cycles = interface.accept_cycles;
        }
        if let Some(memory) = design.memory.as_ref().filter(|it| it.holds_for_packet) {
            let behind = queues.iter_mut().zip(&memory.of_terminal);
            behind.for_each(|(queue, memory)| queue.holds_for_packet = memory.is_some());
        }
        let endpoints = design.graph.terminals() as usize;
        Self {
            host_is_full: vec![false; terminals],
            queues: queues.into_iter().cycle().take(endpoints).collect(),
            occupied: Mask::new(endpoints),
            places: vec![interface.reply_queue.unwrap_or(u32::MAX); terminals],
            untaken: HashMap::new(),
            processors: interface
                .overhead
                .map_or(Vec::new(), |it| vec![Processor::new(it); terminals]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.occupied.is_empty()
    }

    pub fn waits_for_host(&self) -> bool {
        self.occupied.ones().any(|endpoint| self.host_is_full[endpoint % self.host_is_full.len()])
    }

    pub fn processor(&mut self, terminal: TerminalId) -> Option<&mut Processor> {
        self.processors.get_mut(terminal as usize)
    }

    pub fn receive(
        &mut self,
        endpoint: usize,
        channel: Vc,
        flit: Flit,
        request: Option<RequestPacket>,
        costs_overhead: bool,
        payload_bits: f64,
    ) {
        let (request, takes_the_processor) =
            (request.filter(|_| flit.is_head()), costs_overhead && flit.is_tail());
        self.queues[endpoint].flits.push_back(Waiting {
            channel,
            flit,
            request,
            takes_the_processor,
            payload_bits,
        });
        self.occupied.insert(endpoint);
    }

    /// Each endpoint that is ready takes the oldest flit that no waiting one of its channel stands before.
    pub fn take(
        &mut self,
        now: Cycle,
        mut bandwidth: Option<&mut MemoryBandwidth>,
        mut taken: impl FnMut(usize, Vc, Flit),
    ) {
        let Self { queues, occupied, places, untaken, processors, host_is_full } = self;
        let terminals = places.len();
        occupied.retain(|endpoint| {
            if host_is_full[endpoint % terminals] {
                return true;
            }
            let (queue, places) = (&mut queues[endpoint], &mut places[endpoint % terminals]);
            let mut blocked = queue.part_way.map_or(0, |channel| !(1u64 << channel));
            let processor = processors.get_mut(endpoint % terminals);
            let is_busy = processor.as_ref().is_some_and(|it| !it.is_free(now));
            let may_go = |it: &Waiting| {
                let waits = (*places == 0 && it.rest_of_request(untaken) == Some(0))
                    || (it.takes_the_processor && is_busy);
                blocked |= u64::from(waits) << it.channel;
                blocked >> it.channel & 1 == 0
            };
            let next = queue.flits.iter().position(may_go).filter(|_| queue.ready <= now);
            let next = next.filter(|&next| {
                let bits = queue.flits[next].payload_bits;
                bandwidth
                    .as_mut()
                    .is_none_or(|it| it.admits(endpoint, Direction::Ejection, bits, now))
            });
            if let Some(next) = next.and_then(|it| queue.flits.remove(it)) {
                match next.request.zip(next.rest_of_request(untaken)) {
                    Some((request, 0)) => {
                        *places -= 1;
                        untaken.remove(&request.message);
                    }
                    Some((request, rest)) => _ = untaken.insert(request.message, rest),
                    None => {}
                }
                if let Some(processor) = processor.filter(|_| next.takes_the_processor) {
                    processor.receive(now);
                }
                queue.part_way =
                    Some(next.channel).filter(|_| queue.holds_for_packet && !next.flit.is_tail());
                queue.ready = now + Cycle::from(queue.accept_cycles);
                taken(endpoint, next.channel, next.flit);
            }
            !queue.flits.is_empty()
        });
    }

    /// Each endpoint's virtual channels that hold a flit.
    pub fn occupied(&self) -> BTreeSet<(u32, Vc)> {
        let flits = |endpoint: usize| self.queues[endpoint].flits.iter();
        let channels = |endpoint| flits(endpoint).map(move |it| (endpoint as u32, it.channel));
        self.occupied.ones().flat_map(channels).collect()
    }

    /// A terminal has begun a reply.
    pub fn replied(&mut self, terminal: TerminalId) {
        let places = &mut self.places[terminal as usize];
        *places = places.saturating_add(1);
    }

    /// The flits of a channel, if its first waits for a place in the reply queue.
    pub fn stuck(&self, endpoint: usize, channel: Vc) -> Option<u32> {
        let mut flits =
            self.queues[endpoint].flits.iter().filter(|it| it.channel == channel).peekable();
        let is_stuck = flits.peek()?.rest_of_request(&self.untaken) == Some(0)
            && self.places[endpoint % self.places.len()] == 0;
        is_stuck.then(|| flits.count() as u32)
    }
}
