//! Sources that draw their messages.
//!
//! A source keeps no queue. It knows when its next message was created and draws the rest of it
//! when that message reaches the front, so a saturated run needs no more memory than a quiet one.

use super::arrivals::{Arrivals, Process, Timer};
use super::incast::Incast;
use super::message::{Message, Origin};
use super::packing::Packing;
use super::pattern::Drawn;
use super::synthetic::{Form, Load, NEVER, Operation, Traffic};
use crate::base::packet::Verb;
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId};

/// One class's sources at all terminals.
#[derive(Debug)]
pub struct Generator {
    pub traffic: Traffic,
    processes: Processes,
    sources: Vec<Source>,
    /// By terminal, or empty if nothing is answered.
    reply_sizes: Vec<Stream>,
    /// The messages of a batch that have not been delivered, or answered.
    pub unfinished: u64,
}

/// One for all terminals or, where their paces differ, one for each.
#[derive(Debug)]
struct Processes(Vec<Process>);

impl Processes {
    fn new(traffic: &Traffic, terminals: u32, packing: Packing) -> Self {
        let mean_flits = traffic.mean_flits(packing);
        let Load::Flits(load) = traffic.load else {
            return Self(vec![Arrivals::Bernoulli.at(1.0)]);
        };
        let rate = |load: f64| match (traffic.arrivals, traffic.pattern.incast()) {
            (Arrivals::Trains { messages }, _) => {
                1.0 / (1.0 + messages * mean_flits * (1.0 / load - 1.0))
            }
            (_, Some(incast)) => {
                let flits = incast.burst_messages() * mean_flits;
                let period = flits / (load * incast.sources.len() as f64);
                // A period that was given in whole cycles stays whole.
                let is_whole = (period - period.round()).abs() < 1e-12 * period;
                1.0 / if is_whole { period.round() * (1.0 + 1e-15) } else { period }
            }
            _ => load / mean_flits,
        };
        let at = |terminal| traffic.arrivals.at(rate(traffic.pattern.pace(terminal) * load));
        Self(match traffic.pattern.weights() {
            None => vec![traffic.arrivals.shared_at(rate(load))],
            Some(_) => (0..terminals).map(at).collect(),
        })
    }

    #[inline]
    fn of(&self, terminal: TerminalId) -> &Process {
        self.0.get(terminal as usize).unwrap_or(&self.0[0])
    }
}

#[derive(Debug, Clone)]
struct Source {
    next_created: Cycle,
    last_created: Cycle,
    next_kind: u8,
    /// How many more may be outstanding.
    tokens: u32,
    /// How many more it sends.
    left: u64,
    timer: Timer,
    destinations: Stream,
    contents: Stream,
    burst: Option<Box<Burst>>,
}

/// A source's place in its trains, or in the bursts of an incast.
#[derive(Debug, Clone)]
struct Burst {
    /// What the messages of this one have in common.
    drawn: Drawn,
    /// Those of an incast that are still to be drawn.
    left: u32,
    packing: Packing,
}

impl Source {
    #[inline(always)]
    fn draw_kind(&mut self, traffic: &Traffic) {
        if let [all_but_last @ .., _] = &traffic.mix[..]
            && !all_but_last.is_empty()
        {
            let mut rest = self.contents.fraction();
            let passed = all_but_last.iter().take_while(|kind| {
                rest -= kind.share;
                rest > 0.0
            });
            self.next_kind = passed.count() as u8;
        }
    }

    #[inline(always)]
    fn draw(&mut self, terminal: TerminalId, traffic: &Traffic, process: &Process) -> Message {
        if let Some(burst) = self.burst.take() {
            return self.draw_in_burst(burst, terminal, traffic, process);
        }
        let drawn = traffic.pattern.draw(terminal, &mut self.destinations);
        let message = self.message(terminal, traffic, drawn);
        self.next_created =
            if self.waits(traffic) { NEVER } else { self.timer.next(process, message.created + 1) };
        message
    }

    #[inline(always)]
    fn waits(&self, traffic: &Traffic) -> bool {
        traffic.load == Load::Saturating || self.left == 0
    }

    #[cold]
    fn draw_in_burst(
        &mut self,
        mut burst: Box<Burst>,
        terminal: TerminalId,
        traffic: &Traffic,
        process: &Process,
    ) -> Message {
        let message = self.message(terminal, traffic, burst.drawn);
        let (next, goes_on) = match traffic.arrivals {
            Arrivals::Trains { messages } => (
                message.created + burst.packing.flits(message.bits),
                self.destinations.fraction() * messages > 1.0,
            ),
            _ => {
                burst.left -= 1;
                (message.created + u64::from(burst.left == 0), burst.left > 0)
            }
        };
        self.burst = Some(burst);
        let next = if goes_on { next } else { self.begin(next, terminal, traffic, process) };
        self.next_created = if self.waits(traffic) { NEVER } else { next };
        message
    }

    /// The cycle of the next message that follows no other of its burst, no earlier than `from`.
    fn begin(
        &mut self,
        from: Cycle,
        terminal: TerminalId,
        traffic: &Traffic,
        process: &Process,
    ) -> Cycle {
        let mut cycle = self.timer.next(process, from);
        let Some(burst) = &mut self.burst else { return cycle };
        let Some(incast @ &Incast { messages, .. }) = traffic.pattern.incast() else {
            burst.drawn = traffic.pattern.draw(terminal, &mut self.destinations);
            return cycle;
        };
        loop {
            if let Some(receiver) = incast.draw(terminal, &mut self.destinations) {
                (burst.drawn.destination, burst.left) = (receiver, messages);
                return cycle;
            }
            cycle = self.timer.next(process, cycle + 1);
        }
    }

    #[inline(always)]
    fn message(&mut self, terminal: TerminalId, traffic: &Traffic, drawn: Drawn) -> Message {
        let (created, kind) = (self.next_created, self.next_kind);
        let Form { ref size, class } = traffic.mix[usize::from(kind)].form;
        let Drawn { destination, is_hot, bits } = drawn;
        let mut message = Message {
            created,
            class,
            bits: bits.unwrap_or_else(|| size.draw(&mut self.contents)),
            origin: Origin::Drawn { generator: traffic.class, kind },
            ..Message::new(terminal, destination, 0)
        };
        if let Some(Operation { most_added, words }) = traffic.operation {
            let added = most_added.min(1 + self.contents.below(most_added));
            let address = 1 + self.contents.below(words.into()) as u16;
            (message.verb, message.value) = (Verb::Request, Some(added.into()));
            message.address = if is_hot { 0 } else { address };
        }
        self.left -= 1;
        self.last_created = created;
        self.draw_kind(traffic);
        message
    }
}

impl Generator {
    pub fn new(traffic: &Traffic, terminals: u32, packing: Packing, seed: u64) -> Self {
        // Each class has streams of its own.
        let seed = seed ^ u64::from(traffic.class).rotate_right(u8::BITS);
        let processes = Processes::new(traffic, terminals, packing);
        let is_incast = traffic.pattern.incast().is_some();
        let has_bursts = is_incast || matches!(traffic.arrivals, Arrivals::Trains { .. });
        let source = |terminal| {
            let process = processes.of(terminal);
            let shared = |purpose| Stream::new(seed, purpose, if is_incast { 0 } else { terminal });
            let burst = || Box::new(Burst { drawn: Drawn::default(), left: 0, packing });
            let mut source = Source {
                next_created: NEVER,
                last_created: 0,
                next_kind: 0,
                tokens: traffic.outstanding.unwrap_or(u32::MAX),
                left: 0,
                timer: Timer::new(process, shared(Purpose::Arrivals)),
                destinations: shared(Purpose::Destinations),
                contents: Stream::new(seed, Purpose::Contents, terminal),
                burst: has_bursts.then(burst),
            };
            if traffic.pattern.pace(terminal) > 0.0 && !matches!(process, Process::Silent) {
                source.left = traffic.batch.unwrap_or(u64::MAX);
                source.next_created = source.begin(0, terminal, traffic, process);
                source.draw_kind(traffic);
            }
            source
        };
        let sources: Vec<_> = (0..terminals).map(source).collect();
        let answering = 0..if traffic.is_answered() { terminals } else { 0 };
        Self {
            traffic: traffic.clone(),
            processes,
            reply_sizes: answering.map(|it| Stream::new(seed, Purpose::Replies, it)).collect(),
            unfinished: traffic.batch.map_or(0, |_| sources.iter().map(|it| it.left).sum()),
            sources,
        }
    }

    pub fn is_saturating(&self) -> bool {
        self.traffic.load == Load::Saturating
    }

    /// Whether a message of its batch is queued, under way or unanswered.
    pub fn batch_waits(&self, now: Cycle) -> bool {
        let is_queued = |source: &Source| source.next_created < now;
        self.unfinished > 0
            && (self.sources.iter().any(is_queued)
                || self.unfinished > self.sources.iter().map(|it| it.left).sum())
    }

    /// When the terminal's next message was, or will be, created, if it may be taken.
    #[inline(always)]
    pub fn next_created(&self, terminal: TerminalId) -> Cycle {
        let source = &self.sources[terminal as usize];
        if source.tokens == 0 { NEVER } else { source.next_created }
    }

    #[inline]
    pub fn next_class(&self, terminal: TerminalId) -> u8 {
        self.traffic.mix[usize::from(self.sources[terminal as usize].next_kind)].form.class
    }

    #[inline(always)]
    pub fn take(&mut self, terminal: TerminalId) -> Message {
        let source = &mut self.sources[terminal as usize];
        source.tokens -= u32::from(self.traffic.outstanding.is_some());
        source.draw(terminal, &self.traffic, self.processes.of(terminal))
    }

    /// The last flit of a terminal's message entered the network in cycle `now`.
    #[inline]
    pub fn entered(&mut self, terminal: TerminalId, now: Cycle) {
        if self.is_saturating() {
            let source = &mut self.sources[terminal as usize];
            if source.left > 0 && source.next_created == NEVER {
                source.next_created =
                    1 + if self.traffic.is_eager { source.last_created } else { now };
            }
        }
    }

    pub fn silence(&mut self) {
        self.sources.iter_mut().for_each(|source| (source.next_created, source.left) = (NEVER, 0));
    }

    /// The reply to a message of some kind, if it has one.
    pub fn reply(&mut self, request: &Message, kind: u8, created: Cycle) -> Option<Message> {
        let Form { size, class } = self.traffic.mix[usize::from(kind)].reply?;
        let replier = &mut self.sources[request.destination as usize];
        if self.traffic.batch_counts_replies && replier.left > 0 {
            (replier.left, self.unfinished) = (replier.left - 1, self.unfinished - 1);
            if replier.left == 0 {
                replier.next_created = NEVER;
            }
        }
        Some(Message {
            created,
            class,
            bits: size.draw(&mut self.reply_sizes[request.source as usize]),
            tag: request.created,
            origin: Origin::Reply { generator: self.traffic.class },
            ..Message::new(request.destination, request.source, 0)
        })
    }

    /// One of a terminal's messages is outstanding no more. Says whether that held its next up.
    pub fn finish(&mut self, terminal: TerminalId, now: Cycle) -> bool {
        self.unfinished -= u64::from(self.traffic.batch.is_some());
        let is_saturating = self.is_saturating();
        let source = &mut self.sources[terminal as usize];
        let was_held = source.tokens == 0;
        source.tokens += u32::from(self.traffic.outstanding.is_some());
        if was_held && is_saturating {
            source.next_created = source.next_created.max(now);
        }
        was_held
    }

    /// The messages that a terminal has not taken and that are created before `cycle`, as far
    /// as they do not depend on the network.
    pub fn upcoming(&self, terminal: TerminalId, cycle: Cycle) -> impl Iterator<Item = Message> {
        let mut source = self.sources[terminal as usize].clone();
        let is_held = self.is_saturating() && source.tokens == 0;
        std::iter::from_fn(move || {
            (source.next_created < cycle.min(NEVER) && !is_held)
                .then(|| source.draw(terminal, &self.traffic, self.processes.of(terminal)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::Kind;
    use super::*;
    use crate::traffic::pattern::Pattern;
    use crate::traffic::size::Size;

    fn generator(load: f64, most_flits: u64) -> Generator {
        let size = Size { unit_bits: 8, min: 1, max: most_flits, mean: None };
        let traffic = Traffic {
            is_eager: false,
            file: None,
            pattern: Pattern::Uniform { terminals: 4, exclude_self: false },
            load: Load::Flits(load),
            arrivals: Arrivals::Bernoulli,
            mix: vec![Kind { share: 1.0, form: Form { size, class: 0 }, reply: None }],
            class: 0,
            outstanding: None,
            batch: None,
            batch_counts_replies: false,
            operation: None,
        };
        let packing = Packing { width: 8, header_bits: 0, packet_flits: Packing::WHOLE };
        Generator::new(&traffic, 4, packing, 1)
    }

    #[test]
    fn full_load_never_rests_and_no_load_never_sends() {
        let first = |load| -> Vec<_> {
            generator(load, 1).upcoming(0, NEVER).take(3).map(|it| it.created).collect()
        };
        assert_eq!(first(1.0), [0, 1, 2]);
        assert_eq!(first(0.0), [0; 0]);
    }

    #[test]
    fn what_is_foreseen_is_what_is_taken() {
        let mut generator = generator(0.1, 5);
        let foreseen: Vec<_> = generator.upcoming(2, NEVER).take(20).collect();
        assert!((0..20).map(|_| generator.take(2)).eq(foreseen));
    }
}
