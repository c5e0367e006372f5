//! The queue of messages at each terminal.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::base::{Cycle, TerminalId};
use crate::netlist::Design;
use crate::traffic::generator::Generator;
use crate::traffic::message::{Message, Origin};
use crate::traffic::synthetic::{NEVER, Traffic};

/// Messages that were offered from outside, and those that generators draw.
///
/// Replies go first, and then the oldest. Where switches rank classes, the highest class that has a message does.
#[derive(Debug, Default)]
pub struct Sources {
    /// By terminal, as far as any has been offered a message.
    offered: Vec<Offered>,
    /// By terminal likewise. Some are still to be created.
    replies: Vec<VecDeque<Message>>,
    /// By class.
    generators: Vec<Generator>,
    top_class: u8,
    are_saturating: bool,
    names_copies: bool,
}

/// Messages that name their copy of the network have a queue for each copy and class. All others
/// share one.
#[derive(Debug, Default)]
struct Offered {
    queues: SmallVec<[OfferedQueue; 1]>,
}

#[derive(Debug)]
struct OfferedQueue {
    copy_and_class: Option<(u8, u8)>,
    messages: VecDeque<Message>,
}

impl Offered {
    /// Gives the length of the message's queue.
    fn push(&mut self, message: Message) -> usize {
        let copy_and_class = message.copy().map(|copy| (copy, message.class));
        let place = self.queues.iter().position(|it| it.copy_and_class == copy_and_class);
        let place = place.unwrap_or_else(|| {
            self.queues.push(OfferedQueue { copy_and_class, messages: VecDeque::new() });
            self.queues.len() - 1
        });
        let messages = &mut self.queues[place].messages;
        messages.push_back(message);
        messages.len()
    }

    fn queues(&self) -> impl Iterator<Item = &VecDeque<Message>> {
        self.queues.iter().map(|queue| &queue.messages)
    }

    /// When the oldest wanted message at the head of a queue was created, and which queue that is.
    #[inline]
    fn oldest(&self, is_wanted: impl Fn(&Message) -> bool) -> Option<(Cycle, usize)> {
        let head = |(place, queue): (usize, &VecDeque<Message>)| {
            queue.front().filter(|it| is_wanted(it)).map(|it| (it.created, place))
        };
        self.queues().enumerate().filter_map(head).min()
    }
}

impl Sources {
    /// The netlist's own traffic, or its background.
    pub fn of(design: &Design, traffic: &[Traffic]) -> Self {
        let (terminals, packing) = (design.terminals(), design.interface.packing);
        let generator = |traffic| Generator::new(traffic, terminals, packing, design.run.seed);
        let generators: Vec<_> = traffic.iter().map(generator).collect();
        let are_saturating = generators.iter().any(Generator::is_saturating);
        Self { generators, are_saturating, top_class: design.top_class(), ..Self::default() }
    }

    #[inline(always)]
    pub fn are_saturating(&self) -> bool {
        self.are_saturating
    }

    /// The usual case, in which there is nothing to choose between.
    #[inline(always)]
    pub fn sole_generator(&mut self) -> Option<&mut Generator> {
        match &mut self.generators[..] {
            [only] if self.offered.is_empty() && self.replies.is_empty() => Some(only),
            _ => None,
        }
    }

    pub fn generators(&self) -> usize {
        self.generators.len()
    }

    pub fn are_answered(&self) -> bool {
        self.generators.iter().any(|generator| generator.traffic.is_answered())
    }

    /// No terminal begins another message of its own.
    pub fn silence(&mut self) {
        self.offered.clear();
        self.generators.iter_mut().for_each(Generator::silence);
    }

    /// The messages of batches that have not been delivered, or answered.
    pub fn unfinished(&self) -> u64 {
        self.generators.iter().map(|generator| generator.unfinished).sum()
    }

    /// Whether one of those has been created.
    pub fn batch_waits(&self, now: Cycle) -> bool {
        self.generators.iter().any(|generator| generator.batch_waits(now))
    }

    /// Says whether the message heads its queue.
    pub fn offer(&mut self, message: Message) -> bool {
        self.names_copies |= message.copy().is_some();
        entry(&mut self.offered, message.source).push(message) == 1
    }

    /// Whether any message has named its copy of the network.
    pub fn names_copies(&self) -> bool {
        self.names_copies
    }

    pub fn offered_at(&self, terminal: TerminalId) -> usize {
        self.offered.get(terminal as usize).map_or(0, |it| it.queues().map(VecDeque::len).sum())
    }

    /// Whether a message is a request that a reply follows.
    pub fn is_answered(&self, message: &Message) -> bool {
        let Origin::Drawn { generator, kind } = message.origin else { return false };
        self.generators[usize::from(generator)].traffic.mix[usize::from(kind)].reply.is_some()
    }

    /// A message has arrived or, with no `reply_cycle`, been lost. Gives a terminal that has
    /// something new to send for that.
    #[inline]
    pub fn ended(
        &mut self,
        message: &Message,
        now: Cycle,
        reply_cycle: Option<Cycle>,
    ) -> Option<TerminalId> {
        let (generator, asker) = match message.origin {
            Origin::Offered | Origin::Access { .. } => return None,
            Origin::Reply { generator } => (generator, message.destination),
            Origin::Drawn { generator, kind } => {
                let own = &mut self.generators[usize::from(generator)];
                if let Some(reply) = reply_cycle.and_then(|cycle| own.reply(message, kind, cycle)) {
                    entry(&mut self.replies, reply.source).push_back(reply);
                    return Some(reply.source);
                }
                (generator, message.source)
            }
        };
        self.generators[usize::from(generator)].finish(asker, now).then_some(asker)
    }

    /// When the terminal's next message was, or will be, created.
    #[inline(always)]
    pub fn next_created(&mut self, terminal: TerminalId) -> Cycle {
        if let Some(generator) = self.sole_generator() {
            return generator.next_created(terminal);
        }
        let offered = self.offered.get(terminal as usize).and_then(|it| it.oldest(|_| true));
        let reply = front(&self.replies, terminal).map_or(NEVER, |it| it.created);
        let drawn = self.generators.iter().map(|it| it.next_created(terminal));
        drawn.fold(offered.map_or(NEVER, |it| it.0).min(reply), Cycle::min)
    }

    /// The terminal's oldest reply of those that were created before `cycle`.
    #[inline]
    pub fn due_reply(&self, terminal: TerminalId, cycle: Cycle) -> Option<&Message> {
        front(&self.replies, terminal).filter(|reply| reply.created < cycle)
    }

    /// Takes that, if it is wanted.
    #[inline]
    pub fn take_reply(
        &mut self,
        terminal: TerminalId,
        cycle: Cycle,
        is_wanted: impl Fn(u8) -> bool,
    ) -> Option<Message> {
        self.due_reply(terminal, cycle).filter(|reply| is_wanted(reply.class))?;
        self.replies[terminal as usize].pop_front()
    }

    /// The same for its other messages, which are wanted by their class and the copy that they name.
    #[inline]
    pub fn take(
        &mut self,
        terminal: TerminalId,
        cycle: Cycle,
        is_wanted: impl Fn(u8, Option<u8>) -> bool,
    ) -> Option<Message> {
        let offered = self.offered.get(terminal as usize);
        let offered = offered.and_then(|it| it.oldest(|head| is_wanted(head.class, head.copy())));
        let (mut best, mut oldest, mut rank) =
            (None, offered.map_or(NEVER, |it| it.0).min(cycle), 0);
        for generator in &mut self.generators {
            let (created, class) =
                (generator.next_created(terminal), generator.next_class(terminal));
            let its_rank = class.min(self.top_class);
            let is_better =
                (created < oldest && its_rank >= rank) || (created < cycle && its_rank > rank);
            if is_better && is_wanted(class, None) {
                (best, oldest, rank) = (Some(generator), created, its_rank);
            }
        }
        match best {
            Some(generator) => Some(generator.take(terminal)),
            None if oldest < cycle => {
                self.offered[terminal as usize].queues[offered?.1].messages.pop_front()
            }
            None => None,
        }
    }

    /// The last flit of a terminal's message entered the network in cycle `now`.
    #[inline]
    pub fn entered(&mut self, terminal: TerminalId, now: Cycle) {
        self.generators.iter_mut().for_each(|generator| generator.entered(terminal, now));
    }

    /// The same for one message, where a terminal has others under way.
    pub fn one_entered(&mut self, message: &Message, now: Cycle) {
        if let Origin::Drawn { generator, .. } = message.origin {
            self.generators[usize::from(generator)].entered(message.source, now);
        }
    }

    /// The terminal's queued messages that were created before `cycle`.
    pub fn queued(&self, terminal: TerminalId, cycle: Cycle) -> impl Iterator<Item = Message> {
        let in_time = move |message: &Message| message.created < cycle;
        let offered = self.offered.get(terminal as usize).into_iter().flat_map(Offered::queues);
        let listed = self.replies.get(terminal as usize).into_iter().chain(offered);
        let drawn = self.generators.iter().flat_map(move |it| it.upcoming(terminal, cycle));
        listed.flat_map(move |queue| queue.iter().copied().take_while(in_time)).chain(drawn)
    }
}

fn entry<T: Default>(by_terminal: &mut Vec<T>, terminal: TerminalId) -> &mut T {
    let terminal = terminal as usize;
    if by_terminal.len() <= terminal {
        by_terminal.resize_with(terminal + 1, T::default);
    }
    &mut by_terminal[terminal]
}

#[inline]
fn front(queues: &[VecDeque<Message>], terminal: TerminalId) -> Option<&Message> {
    queues.get(terminal as usize)?.front()
}
