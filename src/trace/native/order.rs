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
    /// The rows furthest behind one above them, with the distance.
    strays: BinaryHeap<Reverse<(Cycle, Entry)>>,
}

/// The outcome of a [`Survey`].
pub struct Order {
    pub rows: u64,
    pub strays: BTreeMap<Position, (Entry, Positions)>,
    floors: Vec<Cycle>,
}

impl Survey {
    pub fn add(&mut self, entry: Entry) {
        if self.rows.is_multiple_of(BATCH) {
            self.earliest.push(Cycle::MAX);
        }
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

    pub fn finish(self) -> Order {
        let mut floors = self.earliest;
        for batch in (1..floors.len()).rev() {
            floors[batch - 1] = floors[batch - 1].min(floors[batch]);
        }
        let strays = self.strays.into_iter();
        let strays = strays.map(|Reverse((_, entry))| (entry.position, (entry, Positions::new())));
        Order { rows: self.rows, strays: strays.collect(), floors }
    }
}

impl Order {
    /// The earliest cycle in this batch and all later ones, strays apart, if they hold any row.
    pub fn floor(&self, batch: usize) -> Option<Cycle> {
        self.floors.get(batch).copied().filter(|&floor| floor != Cycle::MAX)
    }
}
