//! Synthetic traffic as a netlist gives it.

use std::path::PathBuf;

use super::arrivals::Arrivals;
use super::packing::Packing;
use super::pattern::Pattern;
use super::size::Size;
use crate::base::Cycle;

/// The creation time of a message that never comes.
pub const NEVER: Cycle = Cycle::MAX / 2;

/// One source at every terminal.
#[derive(Debug, Clone)]
pub struct Traffic {
    pub pattern: Pattern,
    /// That the pattern was read from.
    pub file: Option<PathBuf>,
    pub load: Load,
    /// Whether a saturating source dates a message from the cycle after its last one's creation.
    pub is_eager: bool,
    pub arrivals: Arrivals,
    /// Never empty.
    pub mix: Vec<Kind>,
    /// Its place among the netlist's sources.
    pub class: u8,
    /// The most messages of a terminal that may be unanswered or, with no replies, undelivered.
    pub outstanding: Option<u32>,
    /// How many messages each terminal sends in all.
    pub batch: Option<u64>,
    /// Whether its replies are among those.
    pub batch_counts_replies: bool,
    pub operation: Option<Operation>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Load {
    /// Flits per cycle from each terminal that sends.
    Flits(f64),
    /// A terminal's next message is created as its last one has entered.
    Saturating,
}

/// One kind of message in a mix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Kind {
    /// Of the source's messages.
    pub share: f64,
    pub form: Form,
    pub reply: Option<Form>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Form {
    pub size: Size,
    pub class: u8,
}

/// What each message asks of a word in its destination's memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Operation {
    /// A fetch-add adds from 1 to this. A read is a fetch-add of 0.
    pub most_added: u32,
    /// In each memory, besides word 0, which is the hot one.
    pub words: u16,
}

impl Traffic {
    /// Of its messages, without their replies.
    pub fn mean_flits(&self, packing: Packing) -> f64 {
        if let Some(flows) = self.pattern.flows() {
            return flows.mean_flits;
        }
        self.mix.iter().map(|kind| kind.share * kind.form.size.mean_flits(packing)).sum()
    }

    /// The payload of a mean message.
    pub fn mean_bytes(&self) -> f64 {
        let of_mix = || self.mix.iter().map(|kind| kind.share * kind.form.size.mean_bytes()).sum();
        self.pattern.flows().map_or_else(of_mix, |flows| flows.mean_bytes)
    }

    /// The mean cycles between the starts of bursts that come by chance, or 0 if there are none.
    pub fn burst_period(&self, packing: Packing) -> f64 {
        let Load::Flits(load @ f64::MIN_POSITIVE..) = self.load else { return 0.0 };
        let messages = match (self.arrivals, self.pattern.incast()) {
            (Arrivals::Bursty { on_cycles, off_cycles }, _) => return on_cycles + off_cycles,
            (Arrivals::Trains { messages }, _) => messages,
            (Arrivals::Bernoulli, Some(it)) => it.burst_messages() / it.sources.len() as f64,
            _ => return 0.0,
        };
        messages * self.mean_flits(packing) / load
    }

    /// The highest load that its arrival process can make, if it has one.
    pub fn most_load(&self, packing: Packing) -> Option<f64> {
        let flits = self.mean_flits(packing);
        match (self.arrivals, self.pattern.incast()) {
            (Arrivals::Bursty { .. }, _) => Some(flits * self.arrivals.share_on()),
            (Arrivals::Trains { .. }, _) => Some(1.0),
            // A burst in every cycle.
            (_, incast) => incast.map(|it| flits * it.burst_messages() / it.sources.len() as f64),
        }
    }

    /// How many messages an incast or a train brings at once.
    pub fn clump(&self) -> u64 {
        match (self.arrivals, self.pattern.incast()) {
            (Arrivals::Trains { messages }, _) => messages as u64,
            (_, Some(incast)) => incast.burst_messages() as u64,
            _ => 1,
        }
    }

    pub fn requests(&self) -> impl Iterator<Item = Form> {
        self.mix.iter().filter(|kind| kind.reply.is_some()).map(|kind| kind.form)
    }

    pub fn replies(&self) -> impl Iterator<Item = Form> {
        self.mix.iter().filter_map(|kind| kind.reply)
    }

    /// Of its messages and their replies.
    pub fn forms(&self) -> impl Iterator<Item = Form> {
        self.mix.iter().map(|kind| kind.form).chain(self.replies())
    }

    pub fn is_answered(&self) -> bool {
        self.operation.is_some() || self.replies().next().is_some()
    }
}
