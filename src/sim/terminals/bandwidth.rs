//! The bandwidth of the memories behind some terminals.

use crate::base::Cycle;
use crate::netlist::Design;

/// Times here are in this many parts of a cycle.
const PARTS: u128 = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub enum Direction {
    Injection,
    Ejection,
}

/// A memory serves the flits of all its links in the order in which they ask. A header takes no time.
#[derive(Debug)]
pub struct MemoryBandwidth {
    /// By terminal.
    memories: Vec<Option<u32>>,
    /// By memory, when it has served all that have asked.
    free: Vec<u128>,
    /// By endpoint and direction, the turn that its next flit has been given.
    turns: Vec<[Option<Cycle>; 2]>,
    body_time: u128,
    head_time: u128,
}

impl MemoryBandwidth {
    pub fn of(design: &Design) -> Option<Self> {
        let (memory, packing) = (design.memory.as_ref()?, design.interface.packing);
        let time =
            |bits: u32| (f64::from(bits) * memory.cycles_per_bit * PARTS as f64).round() as u128;
        Some(Self {
            memories: memory.of_terminal.clone(),
            free: vec![
                0;
                memory.of_terminal.iter().flatten().max().map_or(0, |&it| it as usize + 1)
            ],
            turns: vec![[None; 2]; design.graph.terminals() as usize],
            body_time: time(packing.width),
            head_time: time(packing.width.saturating_sub(packing.header_bits)),
        })
    }

    /// Whether a flit that is otherwise ready may pass in this cycle.
    pub fn admits(
        &mut self,
        endpoint: usize,
        direction: Direction,
        is_head: bool,
        now: Cycle,
    ) -> bool {
        let Some(memory) = self.memories[endpoint % self.memories.len()] else { return true };
        let time = if is_head { self.head_time } else { self.body_time };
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
