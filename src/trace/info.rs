//! What a trace holds, counted in one reading.

use std::collections::BTreeMap;

use serde::Serialize;

use super::feed::Entry;
use super::program::{ProgramSize, Transfer};
use super::{Body, Facts, Trace};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<ProgramSize>,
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

/// The sums over a trace's messages.
#[derive(Default)]
struct Tally {
    info: Info,
    sent: BTreeMap<TerminalId, u64>,
    received: BTreeMap<TerminalId, u64>,
}

impl Tally {
    fn add(&mut self, Transfer { cycle, source, destination, bytes }: Transfer) -> Result<()> {
        let info = &mut self.info;
        info.messages += 1;
        let too_many = || Error::new("the trace holds 2^64 bytes or more");
        info.bytes = info.bytes.checked_add(bytes).ok_or_else(too_many)?;
        let size = info.size.get_or_insert(Size { min: bytes, mean: 0.0, max: bytes });
        (size.min, size.max) = (size.min.min(bytes), size.max.max(bytes));
        size.mean = info.bytes as f64 / info.messages as f64;
        info.first_cycle = Some(info.first_cycle.map_or(cycle, |first| first.min(cycle)));
        info.last_cycle = info.last_cycle.max(Some(cycle));
        *self.sent.entry(source).or_default() += bytes;
        match destination {
            Message::LAST_GROUP.. => info.multicasts += 1,
            terminal => *self.received.entry(terminal).or_default() += bytes,
        }
        Ok(())
    }

    fn count(&mut self, body: Body) -> Result<()> {
        match body {
            Body::Messages(mut decoder) => decoder.scan(Cycle::MAX, |entry, after| {
                let Entry { cycle, source, destination, bytes, .. } = entry;
                self.info.waiting += u64::from(!after.is_empty());
                self.add(Transfer { cycle, source, destination, bytes })
            }),
            Body::Program(program) => {
                program.transfers().try_for_each(|transfer| self.add(transfer))?;
                self.info.terminals = program.homes.iter().max().map_or(0, |highest| highest + 1);
                self.info.program = Some(program.size());
                if !program.is_timed {
                    (self.info.first_cycle, self.info.last_cycle) = (None, None);
                }
                Ok(())
            }
        }
    }
}

impl Trace {
    pub fn info(self) -> Result<Info> {
        let mut tally = Tally::default();
        tally.count(self.body).map_err(|error| error.in_file(&self.path))?;
        let Tally { info, sent, received } = tally;
        let duration_cycles = info.last_cycle.unwrap_or(0) - info.first_cycle.unwrap_or(0);
        Ok(Info {
            format: self.format.name(),
            duration_cycles,
            duration_seconds: duration_cycles as f64 / (self.clock_ghz * 1e9),
            clock_ghz: self.clock_ghz,
            terminals: sent
                .keys()
                .chain(received.keys())
                .map(|it| it + 1)
                .fold(info.terminals, u32::max),
            sources: Side::of(&sent),
            destinations: Side::of(&received),
            facts: self.facts,
            ..info
        })
    }
}
