//! The queue of messages at each terminal.

use std::collections::VecDeque;

use crate::base::{Cycle, TerminalId};
use crate::netlist::Design;
use crate::traffic::message::Message;
use crate::traffic::synthetic::{Generator, NEVER};

/// Messages that were offered from outside, and those that generators draw.
///
/// The oldest goes first. Where switches rank classes, the highest class that has a message does.
#[derive(Debug, Default)]
pub struct Sources {
    /// By terminal, as far as any has been offered a message.
    offered: Vec<VecDeque<Message>>,
    /// By class.
    generators: Vec<Generator>,
    top_class: u8,
}

impl Sources {
    /// The netlist's own traffic.
    pub fn of(design: &Design) -> Self {
        let (terminals, packing) = (design.terminals(), design.interface.packing);
        let generator = |traffic| Generator::new(traffic, terminals, packing, design.run.seed);
        let generators = design.traffic.iter().map(generator).collect();
        Self { offered: Vec::new(), generators, top_class: design.top_class() }
    }

    pub fn are_saturating(&self) -> bool {
        self.generators.iter().any(Generator::is_saturating)
    }

    /// Says whether the terminal had no other offered message.
    pub fn offer(&mut self, message: Message) -> bool {
        let source = message.source as usize;
        if self.offered.len() <= source {
            self.offered.resize_with(source + 1, VecDeque::new);
        }
        self.offered[source].push_back(message);
        self.offered[source].len() == 1
    }

    #[inline]
    fn next_offered(&self, terminal: TerminalId) -> Cycle {
        let front = self.offered.get(terminal as usize).and_then(VecDeque::front);
        front.map_or(NEVER, |message| message.created)
    }

    /// When the terminal's next message was, or will be, created.
    #[inline]
    pub fn next_created(&self, terminal: TerminalId) -> Cycle {
        let drawn = self.generators.iter().map(|it| it.next_created(terminal));
        drawn.fold(self.next_offered(terminal), Cycle::min)
    }

    /// Takes the terminal's next message of those that were created before `cycle`, and whose
    /// classes are wanted. Offered messages do not overtake each other.
    #[inline]
    pub fn take(
        &mut self,
        terminal: TerminalId,
        cycle: Cycle,
        is_wanted: impl Fn(u8) -> bool,
    ) -> Option<Message> {
        let front = self.offered.get(terminal as usize).and_then(VecDeque::front);
        let offered = front.filter(|it| is_wanted(it.class)).map_or(NEVER, |it| it.created);
        let (mut best, mut oldest, mut rank) = (None, offered.min(cycle), 0);
        for (class, generator) in self.generators.iter_mut().enumerate() {
            if !is_wanted(class as u8) {
                continue;
            }
            let (created, its_rank) =
                (generator.next_created(terminal), class.min(self.top_class.into()));
            if created < oldest || (created < cycle && its_rank > rank) {
                (best, oldest, rank) = (Some(generator), created, its_rank);
            }
        }
        match best {
            Some(generator) => Some(generator.take(terminal)),
            None if oldest < cycle => self.offered[terminal as usize].pop_front(),
            None => None,
        }
    }

    /// The last flit of a terminal's message entered the network in cycle `now`.
    #[inline]
    pub fn entered(&mut self, terminal: TerminalId, now: Cycle) {
        self.generators.iter_mut().for_each(|generator| generator.entered(terminal, now));
    }

    /// The terminal's queued messages that were created before `cycle`. One that is still to be
    /// drawn has no destination yet.
    pub fn queued(&self, terminal: TerminalId, cycle: Cycle) -> impl Iterator<Item = Message> {
        let in_time = move |message: &Message| message.created < cycle;
        let offered = self.offered.get(terminal as usize).into_iter().flatten().copied();
        let drawn = self.generators.iter().flat_map(move |generator| {
            let message = move |created| generator.message(terminal, terminal, created);
            generator.upcoming(terminal).map(message).take_while(in_time)
        });
        offered.take_while(in_time).chain(drawn)
    }
}
