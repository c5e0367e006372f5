//! What senders keep so that they can send a dropped packet again.
//!
//! A sender learns of each packet's fate a fixed time after it is sealed, as over a network of its
//! own that has no conflicts.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::base::flit::PacketId;
use crate::base::{Cycle, TerminalId};
use crate::component::lfsr::Lfsr;
use crate::netlist::RetryDesign;
use crate::traffic::synthetic::NEVER;

#[derive(Debug)]
pub struct Retries {
    design: RetryDesign,
    backoff_cycles: u16,
    senders: Vec<Sender>,
    /// The packets sent again since reset.
    pub count: u64,
}

#[derive(Debug)]
struct Sender {
    /// The flits in its retry buffer.
    kept: u32,
    /// When it learns that packets have arrived, and their flits.
    receipts: VecDeque<(Cycle, u32)>,
    /// When each dropped packet may go again, and its turn among those that may go together.
    lost: BinaryHeap<Reverse<(Cycle, u64, PacketId)>>,
    losses: u64,
    lfsr: Lfsr,
}

impl Retries {
    pub fn new(design: RetryDesign, backoff_cycles: u16, terminals: u32) -> Self {
        let sender = |terminal| {
            let (receipts, lost) = Default::default();
            Sender { kept: 0, receipts, lost, losses: 0, lfsr: Lfsr::new(terminal) }
        };
        Self { design, backoff_cycles, senders: (0..terminals).map(sender).collect(), count: 0 }
    }

    /// Takes room in a terminal's buffer for a new packet, if there is any.
    pub fn keep(&mut self, terminal: TerminalId, flits: u32, now: Cycle) -> bool {
        let sender = &mut self.senders[terminal as usize];
        while let Some((_, freed)) = sender.receipts.front().filter(|receipt| receipt.0 <= now) {
            sender.kept -= freed;
            sender.receipts.pop_front();
        }
        let fits = sender.kept + flits <= self.design.flits;
        sender.kept += if fits { flits } else { 0 };
        fits
    }

    pub fn arrived(&mut self, source: TerminalId, flits: u32, now: Cycle) {
        self.senders[source as usize].receipts.push_back((now + self.design.cycles, flits));
    }

    /// Gives the cycle in which the packet may go again. Chance keeps rivals from meeting forever.
    pub fn dropped(&mut self, source: TerminalId, packet: PacketId, now: Cycle) -> Cycle {
        let sender = &mut self.senders[source as usize];
        let due = now + self.design.cycles + sender.lfsr.below(self.backoff_cycles.into()) as Cycle;
        sender.lfsr.step();
        sender.losses += 1;
        sender.lost.push(Reverse((due, sender.losses, packet)));
        due
    }

    pub fn next_due(&self, terminal: TerminalId) -> Cycle {
        self.senders[terminal as usize].lost.peek().map_or(NEVER, |lost| lost.0.0)
    }

    pub fn take_due(&mut self, terminal: TerminalId, now: Cycle) -> Option<PacketId> {
        if self.next_due(terminal) > now {
            return None;
        }
        self.count += 1;
        self.senders[terminal as usize].lost.pop().map(|lost| lost.0.2)
    }
}
