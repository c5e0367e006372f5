//! The buffers in which terminals put misrouted flits back in order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

use crate::base::flit::PacketId;
use crate::base::packet::Packet;
use crate::base::{Cycle, TerminalId};
use crate::sim::results::ReassemblyUse;
use crate::traffic::synthetic::NEVER;

/// A terminal takes a message's flits in order, as it does from any other switch. A flit that comes
/// early waits in the reassembly buffer or, if that is full, is refused and sent again. The flit
/// whose turn it is needs no slot, so every message completes.
#[derive(Debug)]
pub struct Reassembly {
    /// By terminal: the slots in use.
    held: Vec<u32>,
    /// By message and receiver.
    partial: HashMap<(u32, TerminalId), Partial>,
    /// By sender: the refused flits, each with the cycle from which it may go again.
    refused: Vec<BinaryHeap<Reverse<(Cycle, PacketId)>>>,
    pub usage: ReassemblyUse,
}

#[derive(Debug, Default)]
struct Partial {
    taken: u64,
    /// The places in the message of the flits that wait.
    early: BTreeSet<u32>,
}

impl Reassembly {
    pub fn new(terminals: u32, buffer_flits: u32) -> Self {
        Self {
            held: vec![0; terminals as usize],
            partial: HashMap::new(),
            refused: vec![BinaryHeap::new(); terminals as usize],
            usage: ReassemblyUse { peak_flits: 0, buffer_flits, resent_flits: 0 },
        }
    }

    /// Takes a one-flit packet of a message of `flits`, unless there is no room for it.
    pub fn accept(&mut self, packet: &Packet, flits: u64) -> bool {
        if flits == 1 {
            return true;
        }
        let terminal = packet.header.destination;
        let (key, held) = ((packet.message_record, terminal), &mut self.held[terminal as usize]);
        let message = self.partial.entry(key).or_default();
        if packet.offset != message.taken as u32 {
            let has_room = *held < self.usage.buffer_flits;
            if has_room {
                message.early.insert(packet.offset);
                *held += 1;
                self.usage.peak_flits = self.usage.peak_flits.max(*held);
            }
            return has_room;
        }
        message.taken += 1;
        while message.early.remove(&(message.taken as u32)) {
            (message.taken, *held) = (message.taken + 1, *held - 1);
        }
        if message.taken == flits {
            self.partial.remove(&key);
        }
        true
    }

    pub fn resend(&mut self, source: TerminalId, packet: PacketId, due: Cycle) {
        self.usage.resent_flits += 1;
        self.refused[source as usize].push(Reverse((due, packet)));
    }

    pub fn next_due(&self, source: TerminalId) -> Cycle {
        self.refused[source as usize].peek().map_or(NEVER, |it| it.0.0)
    }

    pub fn take_due(&mut self, source: TerminalId, now: Cycle) -> Option<PacketId> {
        (self.next_due(source) <= now)
            .then(|| self.refused[source as usize].pop())?
            .map(|it| it.0.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_early_flits_take_slots_and_a_full_buffer_refuses_them() {
        let mut buffer = Reassembly::new(1, 2);
        let arrivals = [0, 2, 3, 4, 1, 5, 4];
        let taken =
            arrivals.map(|offset| buffer.accept(&Packet { offset, ..Packet::default() }, 6));
        assert_eq!(taken, [true, true, true, false, true, true, true]);
        assert_eq!((buffer.usage.peak_flits, buffer.held[0], buffer.partial.len()), (2, 0, 0));
    }
}
