//! The receiving side of terminals that cannot always take a flit.

use std::collections::VecDeque;

use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::{Channel, Cycle, TerminalId};
use crate::netlist::Design;

/// Flits wait here, on their credits, for a slow terminal or for room in its reply queue.
#[derive(Debug)]
pub struct Intakes {
    /// By endpoint.
    intakes: Vec<Intake>,
    occupied: Mask,
    /// By terminal: the places left in its reply queue.
    places: Vec<u32>,
}

#[derive(Debug, Clone)]
struct Intake {
    /// Each with whether it is the head of a request.
    flits: VecDeque<(Channel, Flit, bool)>,
    ready: Cycle,
    accept_cycles: u16,
}

impl Intakes {
    /// `None` if every terminal takes whatever comes.
    pub fn of(design: &Design) -> Option<Self> {
        let (interface, terminals) = (design.interface, design.terminals() as usize);
        if interface.accept_cycles == 1 && interface.reply_queue.is_none() {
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
        })
    }

    pub fn is_empty(&self) -> bool {
        self.occupied.is_empty()
    }

    pub fn receive(&mut self, endpoint: usize, channel: Channel, flit: Flit, is_request: bool) {
        self.intakes[endpoint].flits.push_back((channel, flit, is_request && flit.is_head()));
        self.occupied.insert(endpoint);
    }

    /// Each endpoint that is ready takes the oldest flit that no waiting request stands before.
    pub fn take(&mut self, now: Cycle, mut taken: impl FnMut(usize, Channel, Flit)) {
        let Self { intakes, occupied, places } = self;
        let terminals = places.len();
        occupied.retain(|endpoint| {
            let (intake, places) = (&mut intakes[endpoint], &mut places[endpoint % terminals]);
            let mut blocked = 0u64;
            let may_go = |&(channel, _, is_request): &(Channel, Flit, bool)| {
                blocked |= u64::from(is_request && *places == 0) << channel;
                blocked >> channel & 1 == 0
            };
            let next = intake.flits.iter().position(may_go).filter(|_| intake.ready <= now);
            if let Some((channel, flit, is_request)) = next.and_then(|it| intake.flits.remove(it)) {
                *places -= u32::from(is_request);
                intake.ready = now + Cycle::from(intake.accept_cycles);
                taken(endpoint, channel, flit);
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
        let mut flits = self.intakes[endpoint].flits.iter().filter(|it| it.0 == channel).peekable();
        let is_stuck = flits.peek()?.2 && self.places[endpoint % self.places.len()] == 0;
        is_stuck.then(|| flits.count() as u32)
    }
}
