//! Incast: several terminals send to one, all from the same cycle.
//!
//! Every source follows the same sequence of bursts with its own copy of one random stream, and
//! tells by itself whether it has a part in each. So sources share no state and keep no queue.

use crate::base::TerminalId;
use crate::base::random::{Purpose, Stream};

#[derive(Debug, Clone, PartialEq)]
pub struct Incast {
    /// Both are in rising order. Each source has a destination other than itself.
    pub sources: Vec<TerminalId>,
    pub destinations: Vec<TerminalId>,
    /// The senders of a burst. If there is none, all sources but the receiver send.
    pub fan_in: Option<u32>,
    /// What each of them sends.
    pub messages: u32,
}

impl Incast {
    /// The sources from which a receiver's senders are drawn.
    pub fn candidates(&self, receiver: TerminalId) -> u32 {
        self.sources.len() as u32 - u32::from(self.sources.binary_search(&receiver).is_ok())
    }

    pub fn senders(&self, receiver: TerminalId) -> u32 {
        self.fan_in.unwrap_or_else(|| self.candidates(receiver))
    }

    /// The mean messages of a burst, from all its senders.
    pub fn burst_messages(&self) -> f64 {
        let senders: f64 = self.destinations.iter().map(|&it| f64::from(self.senders(it))).sum();
        f64::from(self.messages) * senders / self.destinations.len() as f64
    }

    /// Draws the next burst, and gives its receiver if `source` is among its senders.
    pub fn draw(&self, source: TerminalId, random: &mut Stream) -> Option<TerminalId> {
        let receiver = self.destinations[random.below(self.destinations.len() as u32) as usize];
        let (key, candidates) = (random.word(), self.candidates(receiver));
        let is_past_receiver = receiver < source && candidates < self.sources.len() as u32;
        let place = self.sources.partition_point(|&it| it < source) as u32;
        let is_drawn = |it| shuffled(place - u32::from(is_past_receiver), candidates, key) < it;
        (source != receiver && self.fan_in.is_none_or(is_drawn)).then_some(receiver)
    }
}

/// Where a random permutation of `count` places takes one of them: a Feistel network, repeated
/// until it lands in range. The last turn makes every outcome exactly as likely as another.
fn shuffled(mut place: u32, count: u32, key: u64) -> u32 {
    let half = count.next_power_of_two().ilog2().div_ceil(2);
    let stream = |name| Stream::new(key, Purpose::Permutation, name);
    loop {
        for round in 1..=4 {
            let (high, low) = (place >> half, place & ((1 << half) - 1));
            place = low << half | high ^ stream(round << half | low).below(1 << half);
        }
        if place < count {
            return (place + stream(0).below(count)) % count;
        }
    }
}
