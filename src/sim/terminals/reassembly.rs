//! The flits that wait at their destinations for the rest of their messages.

use std::collections::HashMap;

use crate::base::TerminalId;
use crate::sim::journeys::Journey;

#[derive(Debug)]
pub struct Reassembly {
    /// By terminal.
    held: Vec<u64>,
    /// By the number of a message, and its receiver.
    partial: HashMap<(u64, TerminalId), u64>,
    pub peak: u64,
}

impl Reassembly {
    pub fn new(terminals: u32) -> Self {
        Self { held: vec![0; terminals as usize], partial: HashMap::new(), peak: 0 }
    }

    /// One flit of a message has reached a terminal.
    pub fn arrived(&mut self, journey: &Journey, terminal: TerminalId) {
        if journey.flits == 1 {
            return;
        }
        let (key, held) = ((journey.number, terminal), &mut self.held[terminal as usize]);
        let flits = self.partial.entry(key).or_default();
        if *flits + 1 == journey.flits {
            *held -= *flits;
            self.partial.remove(&key);
        } else {
            (*flits, *held) = (*flits + 1, *held + 1);
            self.peak = self.peak.max(*held);
        }
    }
}
