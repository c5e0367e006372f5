//! The receiving side of terminals that cannot always take a flit.

use std::collections::VecDeque;

use super::processors::Processor;
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Channel, Cycle, TerminalId};
use crate::netlist::Design;

/// Flits wait here, on their credits, for a slow or busy terminal or for room in its reply queue.
#[derive(Debug)]
pub struct Intakes {
    /// By endpoint.
    intakes: Vec<Intake>,
    occupied: Mask,
    /// By terminal: the places left in its reply queue.
    places: Vec<u32>,
    /// By terminal, or empty if messages cost no overhead.
    processors: Vec<Processor>,
}

#[derive(Debug, Clone, Copy)]
struct Waiting {
    channel: Channel,
    flit: Flit,
    /// The head of a request does.
    takes_a_place: bool,
    /// The last flit of a message does, unless it is for a memory.
    takes_the_processor: bool,
}

#[derive(Debug, Clone)]
struct Intake {
    flits: VecDeque<Waiting>,
    ready: Cycle,
    accept_cycles: u16,
}

impl Intakes {
    /// `None` if every terminal takes whatever comes.
    pub fn of(design: &Design) -> Option<Self> {
        let (interface, terminals) = (design.interface, design.terminals() as usize);
        if interface.accept_cycles == 1
            && interface.reply_queue.is_none()
            && interface.overhead.is_none()
        {
            return None;
        }
        let usual = if design.slow_terminals.is_some() { 1 } else { interface.accept_cycles };
        let mut intakes =
            vec![Intake { flits: VecDeque::new(), ready: 0, accept_cycles: usual }; terminals];
        for &slow in design.slow_terminals.iter().flatten() {
            intakes[slow as usize].accept_cycles = interface.accept_cycles;
        }
        let endpoints = design.graph.terminals() as usize;
        Some(Self {
            intakes: intakes.into_iter().cycle().take(endpoints).collect(),
            occupied: Mask::new(endpoints),
            places: vec![interface.reply_queue.unwrap_or(u32::MAX); terminals],
            processors: interface
                .overhead
                .map_or(Vec::new(), |it| vec![Processor::new(it); terminals]),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.occupied.is_empty()
    }

    pub fn processor(&mut self, terminal: TerminalId) -> Option<&mut Processor> {
        self.processors.get_mut(terminal as usize)
    }

    pub fn receive(
        &mut self,
        endpoint: usize,
        channel: Channel,
        flit: Flit,
        (is_request, is_paid_for): (bool, bool),
    ) {
        let (takes_a_place, takes_the_processor) =
            (is_request && flit.is_head(), is_paid_for && flit.is_tail());
        self.intakes[endpoint].flits.push_back(Waiting {
            channel,
            flit,
            takes_a_place,
            takes_the_processor,
        });
        self.occupied.insert(endpoint);
    }

    /// Each endpoint that is ready takes the oldest flit that no waiting one of its channel stands before.
    pub fn take(&mut self, now: Cycle, mut taken: impl FnMut(usize, Channel, Flit)) {
        let Self { intakes, occupied, places, processors } = self;
        let terminals = places.len();
        occupied.retain(|endpoint| {
            let (intake, places) = (&mut intakes[endpoint], &mut places[endpoint % terminals]);
            let mut blocked = 0u64;
            let processor = processors.get_mut(endpoint % terminals);
            let is_busy = processor.as_ref().is_some_and(|it| !it.is_free(now));
            let may_go = |it: &Waiting| {
                let waits =
                    (it.takes_a_place && *places == 0) || (it.takes_the_processor && is_busy);
                blocked |= u64::from(waits) << it.channel;
                blocked >> it.channel & 1 == 0
            };
            let next = intake.flits.iter().position(may_go).filter(|_| intake.ready <= now);
            if let Some(next) = next.and_then(|it| intake.flits.remove(it)) {
                *places -= u32::from(next.takes_a_place);
                if let Some(processor) = processor.filter(|_| next.takes_the_processor) {
                    processor.receive(now);
                }
                intake.ready = now + Cycle::from(intake.accept_cycles);
                taken(endpoint, next.channel, next.flit);
            }
            !intake.flits.is_empty()
        });
    }

    /// A terminal has begun a reply.
    pub fn replied(&mut self, terminal: TerminalId) {
        let places = &mut self.places[terminal as usize];
        *places = places.saturating_add(1);
    }

    /// The flits of a channel, if its first waits for a place in the reply queue.
    pub fn stuck(&self, endpoint: usize, channel: Channel) -> Option<u32> {
        let mut flits =
            self.intakes[endpoint].flits.iter().filter(|it| it.channel == channel).peekable();
        let is_stuck =
            flits.peek()?.takes_a_place && self.places[endpoint % self.places.len()] == 0;
        is_stuck.then(|| flits.count() as u32)
    }
}
