//! When a source creates its messages.

use std::num::NonZeroU8;

use super::synthetic::NEVER;
use crate::base::Cycle;
use crate::base::random::{Stream, fraction_of};

/// How the messages of a given load are spread over time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrivals {
    /// Each cycle is as likely as another.
    Bernoulli,
    /// Evenly, from a phase that each terminal draws.
    Periodic,
    /// As Bernoulli while a source is on. Its spells have geometric lengths with these means.
    Bursty { on_cycles: f64, off_cycles: f64 },
    /// Trains of messages that follow each other without a gap and have one destination. Their
    /// lengths are geometric with this mean, and so are the pauses between them.
    Trains { messages: f64 },
}

/// An arrival process at a rate, which all terminals share.
#[derive(Debug, Clone)]
pub enum Process {
    Silent,
    Bernoulli(Wait),
    /// The same, with most of its logarithms taken beforehand.
    Tabled(Wait, Box<Table>),
    /// The same in each of several slots of a cycle, for more than a message a cycle.
    Slotted {
        wait: Wait,
        slots: u64,
    },
    Periodic {
        period: f64,
    },
    Bursty {
        message: Wait,
        on: Wait,
        off: Wait,
        share_on: f64,
    },
}

/// The cycles that pass before something happens that has the same chance in each.
#[derive(Debug, Clone, Copy)]
pub struct Wait {
    /// 1 / ln(1 - chance).
    scale: f64,
}

/// One terminal's place in the process.
#[derive(Debug, Clone)]
pub struct Timer {
    stream: Stream,
    /// The end of a bursty source's spell, or the count of a periodic one's messages or a slotted one's slots.
    mark: u64,
}

impl Wait {
    fn with_chance(chance: f64) -> Self {
        Self { scale: 1.0 / libm::log1p(-chance.min(1.0)) }
    }

    /// One draw, in place of a coin for each cycle.
    #[inline(always)]
    fn draw(self, stream: &mut Stream) -> Cycle {
        self.of(stream.word())
    }

    #[inline(always)]
    fn of(self, word: u64) -> Cycle {
        ((libm::log(fraction_of(word)) * self.scale) as i64 as Cycle).min(NEVER / 2)
    }
}

/// By the top bits of a random word: its wait, if those bits settle it.
#[derive(Debug, Clone)]
pub struct Table([Option<NonZeroU8>; 1 << Table::BITS]);

impl Table {
    const BITS: u32 = 11;
    /// Below this chance, too few waits are settled.
    const LEAST_CHANCE: f64 = 0.03;

    fn of(wait: Wait) -> Self {
        Self(std::array::from_fn(|top| {
            let first = (top as u64) << (u64::BITS - Self::BITS);
            let [longest, shortest] = [first, first | u64::MAX >> Self::BITS].map(|it| wait.of(it));
            u8::try_from(longest + 1).ok().and_then(NonZeroU8::new).filter(|_| longest == shortest)
        }))
    }

    #[inline(always)]
    fn draw(&self, wait: Wait, stream: &mut Stream) -> Cycle {
        let word = stream.word();
        let settled = self.0[(word >> (u64::BITS - Self::BITS)) as usize];
        settled.map_or_else(|| wait.of(word), |it| Cycle::from(it.get()) - 1)
    }
}

impl Arrivals {
    /// The share of the time in which a source can send.
    pub fn share_on(self) -> f64 {
        match self {
            Self::Bursty { on_cycles, off_cycles } => on_cycles / (on_cycles + off_cycles),
            _ => 1.0,
        }
    }

    /// For a process that many terminals share. It draws the same.
    pub fn shared_at(self, rate: f64) -> Process {
        match self.at(rate) {
            Process::Bernoulli(wait) if rate >= Table::LEAST_CHANCE => {
                Process::Tabled(wait, Table::of(wait).into())
            }
            other => other,
        }
    }

    /// At some messages a cycle or, for trains, at some chance that a pause ends.
    pub fn at(self, rate: f64) -> Process {
        match self {
            _ if rate == 0.0 => Process::Silent,
            Self::Bernoulli if rate > 1.0 + 1e-9 => {
                let slots = rate.ceil();
                Process::Slotted { wait: Wait::with_chance(rate / slots), slots: slots as u64 }
            }
            Self::Bernoulli | Self::Trains { .. } => Process::Bernoulli(Wait::with_chance(rate)),
            Self::Periodic => Process::Periodic { period: 1.0 / rate },
            Self::Bursty { on_cycles, off_cycles } => Process::Bursty {
                message: Wait::with_chance(rate / self.share_on()),
                on: Wait::with_chance(1.0 / on_cycles),
                off: Wait::with_chance(1.0 / off_cycles),
                share_on: self.share_on(),
            },
        }
    }
}

impl Timer {
    pub fn new(process: &Process, mut stream: Stream) -> Self {
        let mark = match *process {
            Process::Bursty { on, share_on, .. } if stream.fraction() <= share_on => {
                1 + on.draw(&mut stream)
            }
            _ => 0,
        };
        Self { stream, mark }
    }

    /// The cycle of the next message, which is no earlier than `from` unless a cycle has several.
    #[inline(always)]
    pub fn next(&mut self, process: &Process, from: Cycle) -> Cycle {
        let cycle = match *process {
            Process::Silent => NEVER,
            Process::Bernoulli(wait) => from + wait.draw(&mut self.stream),
            Process::Tabled(wait, ref table) => from + table.draw(wait, &mut self.stream),
            Process::Slotted { wait, slots } => self.next_slot(wait, slots),
            Process::Periodic { period } => self.next_period(period),
            Process::Bursty { message, on, off, .. } => {
                self.next_in_burst(from, message, (on, off))
            }
        };
        cycle.min(NEVER)
    }

    #[cold]
    fn next_slot(&mut self, wait: Wait, slots: u64) -> Cycle {
        self.mark += 1 + wait.draw(&mut self.stream);
        (self.mark - 1) / slots
    }

    #[cold]
    fn next_period(&mut self, period: f64) -> Cycle {
        let phase = ((1.0 - self.stream.clone().fraction()) * period).floor();
        self.mark += 1;
        (phase + (self.mark - 1) as f64 * period) as Cycle
    }

    #[cold]
    fn next_in_burst(&mut self, from: Cycle, message: Wait, (on, off): (Wait, Wait)) -> Cycle {
        let Self { stream, mark } = self;
        let mut cycle = from + message.draw(stream);
        while (*mark..NEVER).contains(&cycle) {
            let pause = 1 + off.draw(stream);
            (cycle, *mark) = (cycle + pause, *mark + pause + 1 + on.draw(stream));
        }
        cycle
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Purpose;

    fn gaps(arrivals: Arrivals, rate: f64) -> Vec<Cycle> {
        gaps_of(arrivals.at(rate))
    }

    fn gaps_of(process: Process) -> Vec<Cycle> {
        let mut timer = Timer::new(&process, Stream::new(1, Purpose::Arrivals, 0));
        let first = timer.next(&process, 0);
        let times: Vec<_> =
            std::iter::successors(Some(first), |it| Some(timer.next(&process, it + 1)))
                .take(100_001)
                .collect();
        times.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    fn share(gaps: &[Cycle], gap: Cycle) -> f64 {
        gaps.iter().filter(|&&it| it == gap).count() as f64 / gaps.len() as f64
    }

    #[test]
    fn gaps_are_those_of_a_coin_tossed_each_cycle() {
        let gaps = gaps(Arrivals::Bernoulli, 0.25);
        for (gap, chance) in [(0, 0.0), (1, 0.25), (2, 0.1875), (3, 0.140625)] {
            assert!((share(&gaps, gap) - chance).abs() < 0.005, "a gap of {gap}");
        }
    }

    #[test]
    fn a_table_changes_no_draw() {
        for rate in [0.03, 0.25, 0.5, 1.0] {
            assert_eq!(
                gaps_of(Arrivals::Bernoulli.shared_at(rate)),
                gaps(Arrivals::Bernoulli, rate)
            );
        }
    }

    #[test]
    fn a_period_that_is_no_whole_number_is_kept_on_average() {
        let gaps = gaps(Arrivals::Periodic, 0.4);
        assert_eq!([2, 3].map(|gap| share(&gaps, gap)), [0.5, 0.5]);
    }

    #[test]
    fn bursts_keep_the_rate_and_run_at_their_peak() {
        let gaps = gaps(Arrivals::Bursty { on_cycles: 10.0, off_cycles: 30.0 }, 0.125);
        let mean = gaps.iter().sum::<Cycle>() as f64 / gaps.len() as f64;
        assert!((mean - 8.0).abs() < 0.15, "{mean}");
        // Still on in the next cycle, and sending in it.
        assert!((share(&gaps, 1) - 0.9 * 0.5).abs() < 0.005);
    }
}
