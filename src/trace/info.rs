//! What a trace holds, counted in one reading.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Facts, Trace};
use crate::base::error::{Error, Result};
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

#[derive(Debug, Default, Serialize)]
pub struct Info {
    #[serde(skip)]
    pub format: &'static str,
    pub messages: u64,
    pub bytes: u64,
    pub multicasts: u64,
    /// The messages that wait for others.
    pub waiting: u64,
    pub size: Option<Size>,
    pub first_cycle: Option<Cycle>,
    pub last_cycle: Option<Cycle>,
    /// From the first message to the last.
    pub duration_cycles: Cycle,
    pub duration_seconds: f64,
    pub clock_ghz: f64,
    /// One more than the highest terminal that is named.
    pub terminals: u32,
    pub sources: Side,
    /// Of the messages that are no multicast.
    pub destinations: Side,
    #[serde(flatten)]
    pub facts: Facts,
}

/// In bytes.
#[derive(Debug, Serialize)]
pub struct Size {
    pub min: u64,
    pub mean: f64,
    pub max: u64,
}

/// The terminals at one end of the messages.
#[derive(Debug, Default, Serialize)]
pub struct Side {
    pub count: usize,
    /// The lowest of those with the most bytes.
    pub busiest: Option<TerminalId>,
    pub busiest_bytes: u64,
}

impl Side {
    fn of(bytes: &BTreeMap<TerminalId, u64>) -> Self {
        let busiest = bytes.iter().rev().max_by_key(|&(_, bytes)| bytes);
        Self {
            count: bytes.len(),
            busiest: busiest.map(|(&terminal, _)| terminal),
            busiest_bytes: busiest.map_or(0, |(_, &bytes)| bytes),
        }
    }
}

impl Trace {
    pub fn info(mut self) -> Result<Info> {
        let mut info = Info::default();
        let (mut sent, mut received) = (BTreeMap::new(), BTreeMap::new());
        let (mut min, mut max, mut first, mut last) = (u64::MAX, 0, Cycle::MAX, 0);
        let scanned = self.decoder.scan(Cycle::MAX, |entry, after| {
            let bytes = entry.bytes;
            info.messages += 1;
            let too_many = || Error::new("the trace holds 2^64 bytes or more");
            info.bytes = info.bytes.checked_add(bytes).ok_or_else(too_many)?;
            info.waiting += u64::from(!after.is_empty());
            (min, max) = (min.min(entry.bytes), max.max(entry.bytes));
            (first, last) = (first.min(entry.cycle), last.max(entry.cycle));
            *sent.entry(entry.source).or_default() += bytes;
            match entry.destination {
                Message::LAST_GROUP.. => info.multicasts += 1,
                terminal => *received.entry(terminal).or_default() += bytes,
            }
            Ok(())
        });
        scanned.map_err(|error| error.in_file(&self.path))?;
        let (any, duration_cycles) = (info.messages > 0, last.saturating_sub(first));
        Ok(Info {
            format: self.format.name(),
            size: any.then(|| Size { min, mean: info.bytes as f64 / info.messages as f64, max }),
            first_cycle: any.then_some(first),
            last_cycle: any.then_some(last),
            duration_cycles,
            duration_seconds: duration_cycles as f64 / (self.clock_ghz * 1e9),
            clock_ghz: self.clock_ghz,
            terminals: sent.keys().chain(received.keys()).max().map_or(0, |highest| highest + 1),
            sources: Side::of(&sent),
            destinations: Side::of(&received),
            facts: self.facts,
            ..info
        })
    }
}
