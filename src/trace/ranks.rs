//! What the readers of GOAL and Chakra share: their limits, their clock, and lists of ranks.

use std::ops::Range;

use itertools::Itertools;

use super::time::Factor;
use crate::base::error::{Error, Result};
use crate::base::{Cycle, LAST_CYCLE};

pub const MAX_RANKS: u32 = 1 << 20;
pub const MAX_NODES: usize = 1 << 24;
pub const MAX_DEPENDENCIES: usize = 1 << 27;

/// Refuses a `count` of `things` that is above their limit.
pub fn within(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(format!("the program has more than the limit of {limit} {things}")));
    }
    Ok(())
}

/// Turns the times of a program's computations into cycles.
pub struct Durations {
    clock_ghz: Factor,
    /// By processor, the nanoseconds so far. Rounding this sum loses no fractions of a cycle.
    elapsed: Vec<u64>,
    /// No path through the program computes for longer.
    total: Cycle,
}

impl Durations {
    pub fn new(clock_ghz: Factor) -> Self {
        Self { clock_ghz, elapsed: Vec::new(), total: 0 }
    }

    pub fn cycles(&mut self, processor: u32, nanoseconds: u128) -> Result<Cycle> {
        self.counted(processor as usize, nanoseconds).ok_or_else(|| {
            Error::new(format!("the computations add up to more than {LAST_CYCLE} cycles"))
        })
    }

    fn counted(&mut self, processor: usize, nanoseconds: u128) -> Option<Cycle> {
        self.elapsed.resize(self.elapsed.len().max(processor + 1), 0);
        let start = self.elapsed[processor];
        let end = start.checked_add(nanoseconds.try_into().ok()?)?;
        let cycles = self.clock_ghz.times(end).ok()? - self.clock_ghz.times(start).ok()?;
        (self.elapsed[processor], self.total) = (end, self.total + cycles);
        (self.total <= LAST_CYCLE).then_some(cycles)
    }
}

/// Names the ranks below `count` that are not `present`, as in "ranks 0 and 3 to 5". Those that are
/// come in rising order.
pub fn absent(present: impl Iterator<Item = u32>, count: u32) -> Option<String> {
    const NAMED: usize = 12;
    let mut next = 0;
    let gap = |rank: u32| std::mem::replace(&mut next, rank + 1)..rank;
    let gaps = present.chain([count]).map(gap).filter(|it| !it.is_empty()).collect_vec();
    let names = |gap: &Range<u32>| match gap.len() {
        1 | 2 => gap.clone().map(|it| it.to_string()).collect(),
        _ => vec![format!("{} to {}", gap.start, gap.end - 1)],
    };
    let mut named = gaps.iter().take(NAMED).flat_map(names).collect_vec();
    let more: usize = gaps.iter().skip(NAMED).map(Range::len).sum();
    named.extend((more > 0).then(|| format!("{more} more")));
    Some(match (named.pop()?, &named[..]) {
        (only, []) if gaps[0].len() == 1 => format!("rank {only}"),
        (only, []) => format!("ranks {only}"),
        (last, others) => format!("ranks {} and {last}", others.join(", ")),
    })
}
