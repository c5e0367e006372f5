//! What must be known beforehand to replay rows in order of time while holding few of them.
//!
//! Each batch promises the earliest cycle of all later ones, and the replay reads on until that
//! lies in the future. One early row at the end of a file would make it read everything, so the
//! rows that come latest for their cycles are set aside and handed over first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::base::Cycle;
use crate::trace::feed::{BATCH, Entry, Position, Positions};

const MAX_STRAYS: usize = 4096;

/// Watches the rows of a first reading go by.
#[derive(Default)]
pub struct Survey {
    rows: u64,
    latest: Cycle,
    /// For each batch, the earliest cycle of its rows that are not strays.
    earliest: Vec<Cycle>,
    /// For each batch, the latest cycle of its rows.
    last: Vec<Cycle>,
    /// The rows furthest behind one above them, with the distance.
    strays: BinaryHeap<Reverse<(Cycle, Entry)>>,
}

/// The outcome of a [`Survey`].
pub struct Order {
    pub rows: u64,
    /// About the most rows that the replay will have read before their time.
    pub rows_ahead: u64,
    pub strays: BTreeMap<Position, (Entry, Positions)>,
    floors: Vec<Cycle>,
}

impl Survey {
    pub fn add(&mut self, entry: Entry) {
        if self.rows.is_multiple_of(BATCH) {
            self.earliest.push(Cycle::MAX);
            self.last.push(0);
        }
        let last = &mut self.last[(self.rows / BATCH) as usize];
        *last = entry.cycle.max(*last);
        self.rows += 1;
        self.latest = self.latest.max(entry.cycle);
        if entry.cycle == self.latest {
            return self.leave_in_place(entry);
        }
        self.strays.push(Reverse((self.latest - entry.cycle, entry)));
        if self.strays.len() > MAX_STRAYS
            && let Some(Reverse((_, nearest))) = self.strays.pop()
        {
            self.leave_in_place(nearest);
        }
    }

    fn leave_in_place(&mut self, entry: Entry) {
        let earliest = &mut self.earliest[(entry.position / BATCH) as usize];
        *earliest = entry.cycle.min(*earliest);
    }

    pub fn finish(mut self) -> Order {
        let mut floors = self.earliest;
        for batch in (1..floors.len()).rev() {
            floors[batch - 1] = floors[batch - 1].min(floors[batch]);
        }
        // A batch is read at its floor, and is held until its last cycle.
        self.last.sort_unstable();
        let gone = |floor| self.last.partition_point(|&last| last <= floor);
        let held = (1usize..).zip(&floors).map(|(read, &floor)| read.saturating_sub(gone(floor)));
        let rows_ahead = held.max().unwrap_or(0) as u64 * BATCH;
        let strays = self.strays.into_iter();
        let strays = strays.map(|Reverse((_, entry))| (entry.position, (entry, Positions::new())));
        Order { rows: self.rows, rows_ahead, strays: strays.collect(), floors }
    }
}

impl Order {
    /// The earliest cycle in this batch and all later ones, strays apart, if they hold any row.
    pub fn floor(&self, batch: usize) -> Option<Cycle> {
        self.floors.get(batch).copied().filter(|&floor| floor != Cycle::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batches_ahead(cycle_of: fn(u64) -> Cycle) -> u64 {
        let mut survey = Survey::default();
        for position in 0..40 * BATCH {
            let cycle = cycle_of(position);
            survey.add(Entry { cycle, position, source: 0, destination: 0, bytes: 0 });
        }
        survey.finish().rows_ahead / BATCH
    }

    #[test]
    fn only_rows_far_from_their_place_are_read_far_ahead() {
        assert_eq!(batches_ahead(|row| row), 1);
        assert!(batches_ahead(|row| row + row * 37 % 100) <= 2);
        // Four senders, one after another.
        assert!(batches_ahead(|row| row % (10 * BATCH)) >= 26);
    }
}
