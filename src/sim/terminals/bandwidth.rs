//! The bandwidth of the memories behind some terminals.

use crate::base::Cycle;
use crate::netlist::Design;
use crate::sim::message_records::MessageRecord;
use crate::traffic::packing::Packing;

/// Times here are in this many parts of a cycle.
const PARTS: u128 = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub enum Direction {
    Injection,
    Ejection,
}

/// A memory serves the flits of all its links in the order in which they ask. Only payload takes time.
#[derive(Debug)]
pub struct MemoryBandwidth {
    /// By terminal, the memory behind it.
    of_terminal: Vec<Option<u32>>,
    /// By memory, when it has served all that have asked.
    free: Vec<u128>,
    /// By endpoint and direction, the turn that its next flit has been given.
    turns: Vec<[Option<Cycle>; 2]>,
    cycles_per_bit: f64,
    packing: Packing,
}

impl MemoryBandwidth {
    pub fn of(design: &Design) -> Option<Self> {
        let (memory, packing) = (design.memory.as_ref()?, design.interface.packing);
        Some(Self {
            of_terminal: memory.of_terminal.clone(),
            free: vec![
                0;
                memory.of_terminal.iter().flatten().max().map_or(0, |&it| it as usize + 1)
            ],
            turns: vec![[None; 2]; design.graph.terminals() as usize],
            cycles_per_bit: memory.cycles_per_bit,
            packing,
        })
    }

    /// A flit's even share of its message's payload. A head that is all header has none.
    pub fn payload_bits(&self, record: &MessageRecord, is_head: bool) -> f64 {
        let has_bare_heads = self.packing.header_bits >= self.packing.width;
        let bare_heads = if has_bare_heads {
            record.flits.div_ceil(self.packing.packet_flits.into())
        } else {
            0
        };
        if is_head && has_bare_heads {
            return 0.0;
        }
        record.message.bits as f64 / (record.flits - bare_heads).max(1) as f64
    }

    /// Whether a flit that is otherwise ready may pass in this cycle.
    pub fn admits(&mut self, endpoint: usize, direction: Direction, bits: f64, now: Cycle) -> bool {
        let Some(memory) = self.of_terminal[endpoint % self.of_terminal.len()] else { return true };
        let time = (bits * self.cycles_per_bit * PARTS as f64).round() as u128;
        if time == 0 {
            return true;
        }
        let (free, turn) =
            (&mut self.free[memory as usize], &mut self.turns[endpoint][direction as usize]);
        turn.get_or_insert_with(|| {
            let start = (*free).max(u128::from(now) * PARTS);
            *free = start + time;
            (start / PARTS) as Cycle
        });
        turn.take_if(|turn| *turn <= now).is_some()
    }
}
