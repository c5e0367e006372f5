//! Sources that draw their messages.
//!
//! A source keeps no queue. It knows when its next message was created and draws the rest of it
//! when that message reaches the front, so a saturated run needs no more memory than a quiet one.

use super::message::Message;
use super::packing::Packing;
use super::pattern::Pattern;
use crate::base::random::{Purpose, Stream};
use crate::base::{Cycle, TerminalId};

/// The creation time of a message that never comes.
pub const NEVER: Cycle = Cycle::MAX / 2;

/// Synthetic traffic as a netlist gives it.
#[derive(Debug, Clone)]
pub struct Traffic {
    pub pattern: Pattern,
    pub load: Load,
    pub message_bits: u64,
    pub class: u8,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Load {
    /// Flits per terminal per cycle, from 0 to 1, with each cycle as likely as another.
    Bernoulli(f64),
    /// A terminal's next message is created as its last one has entered.
    Saturating,
}

/// The sources of all terminals.
#[derive(Debug)]
pub struct Generator {
    traffic: Traffic,
    /// 1 / ln(1 - p), where p is the chance of a message in a cycle.
    gap_scale: f64,
    sources: Vec<Source>,
}

#[derive(Debug, Clone)]
struct Source {
    next_created: Cycle,
    arrivals: Stream,
    destinations: Stream,
}

impl Source {
    /// Draws the wait for the next message in place of a coin for each cycle.
    #[inline]
    fn arrive_from(&mut self, cycle: Cycle, gap_scale: f64) {
        let gap = libm::log(self.arrivals.fraction()) * gap_scale;
        self.next_created = cycle.saturating_add(gap as Cycle).min(NEVER);
    }
}

impl Generator {
    pub fn new(traffic: &Traffic, terminals: u32, packing: Packing, seed: u64) -> Self {
        let flits = packing.flits(traffic.message_bits);
        // Each class has streams of its own.
        let seed = seed ^ u64::from(traffic.class).rotate_right(u8::BITS);
        let chance = match traffic.load {
            Load::Bernoulli(load) => load / flits as f64,
            Load::Saturating => 1.0,
        };
        let gap_scale = 1.0 / libm::log1p(-chance);
        let source = |terminal| {
            let mut source = Source {
                next_created: NEVER,
                arrivals: Stream::new(seed, Purpose::Arrivals, terminal),
                destinations: Stream::new(seed, Purpose::Destinations, terminal),
            };
            if chance > 0.0 && traffic.pattern.is_sent_by(terminal) {
                source.arrive_from(0, gap_scale);
            }
            source
        };
        Self { traffic: traffic.clone(), gap_scale, sources: (0..terminals).map(source).collect() }
    }

    pub fn is_saturating(&self) -> bool {
        self.traffic.load == Load::Saturating
    }

    #[inline]
    pub fn message(&self, source: TerminalId, destination: TerminalId, created: Cycle) -> Message {
        let Traffic { message_bits: bits, class, .. } = self.traffic;
        Message { created, bits, class, ..Message::new(source, destination, 0) }
    }

    /// When the terminal's oldest message that has not been taken was, or will be, created.
    #[inline]
    pub fn next_created(&self, terminal: TerminalId) -> Cycle {
        self.sources[terminal as usize].next_created
    }

    #[inline]
    pub fn take(&mut self, terminal: TerminalId) -> Message {
        let saturating = self.is_saturating();
        let source = &mut self.sources[terminal as usize];
        let created = source.next_created;
        if saturating {
            source.next_created = NEVER;
        } else {
            source.arrive_from(created + 1, self.gap_scale);
        }
        let destination = self.traffic.pattern.destination(terminal, &mut source.destinations);
        self.message(terminal, destination, created)
    }

    /// The last flit of a terminal's message entered the network in cycle `now`.
    #[inline]
    pub fn entered(&mut self, terminal: TerminalId, now: Cycle) {
        if self.is_saturating() && self.traffic.pattern.is_sent_by(terminal) {
            let source = &mut self.sources[terminal as usize];
            source.next_created = source.next_created.min(now + 1);
        }
    }

    /// When each message that a terminal has not taken was, or will be, created, as far as that
    /// does not depend on the network.
    pub fn upcoming(&self, terminal: TerminalId) -> impl Iterator<Item = Cycle> {
        let mut source = self.sources[terminal as usize].clone();
        let known = if self.is_saturating() { 1 } else { usize::MAX };
        let times = std::iter::repeat_with(move || {
            let created = source.next_created;
            source.arrive_from(created + 1, self.gap_scale);
            created
        });
        times.take(known).take_while(|&created| created < NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: Packing = Packing { width: 8, header_bits: 0, packet_flits: Packing::WHOLE };

    fn traffic(load: f64, message_bits: u64) -> Traffic {
        let pattern = Pattern::Uniform { terminals: 4, exclude_self: false };
        Traffic { pattern, load: Load::Bernoulli(load), message_bits, class: 0 }
    }

    #[test]
    fn gaps_are_those_of_a_coin_tossed_each_cycle() {
        let traffic = traffic(0.5, 16);
        let times: Vec<_> =
            Generator::new(&traffic, 4, BYTES, 1).upcoming(0).take(100_001).collect();
        let share =
            |gap| times.windows(2).filter(|pair| pair[1] - pair[0] == gap).count() as f64 / 1e5;
        for (gap, chance) in [(0, 0.0), (1, 0.25), (2, 0.1875), (3, 0.140625)] {
            assert!((share(gap) - chance).abs() < 0.005, "a gap of {gap}: {}", share(gap));
        }
    }

    #[test]
    fn full_load_never_rests_and_no_load_never_sends() {
        let first = |load| -> Vec<_> {
            Generator::new(&traffic(load, 8), 4, BYTES, 1).upcoming(0).take(3).collect()
        };
        assert_eq!(first(1.0), [0, 1, 2]);
        assert_eq!(first(0.0), [0; 0]);
    }

    #[test]
    fn what_is_foreseen_is_what_is_taken() {
        let traffic = traffic(0.1, 8);
        let mut generator = Generator::new(&traffic, 4, BYTES, 1);
        let foreseen: Vec<_> = generator.upcoming(2).take(20).collect();
        assert!((0..20).map(|_| generator.take(2).created).eq(foreseen));
    }
}
