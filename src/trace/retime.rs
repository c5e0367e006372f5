//! A window of a trace, and a trace at another speed. Each is a decoder around another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::feed::{Batch, Decoder, Entry, Extent, Position, Positions};
use super::time::Factor;
use crate::base::Cycle;
use crate::base::error::{Error, Result};

/// The messages of some cycles, as a trace of their own that starts with the first of those cycles.
/// None waits for a message outside it.
pub struct Windowed {
    whole: Box<dyn Decoder>,
    cycles: Range<Cycle>,
    kept: Kept,
    extent: Extent,
}

impl Windowed {
    pub fn new(mut whole: Box<dyn Decoder>, cycles: Range<Cycle>) -> Result<Self> {
        let (mut kept, mut extent) = (Kept::default(), Extent::default());
        whole.scan(cycles.end, |entry, _| {
            if cycles.contains(&entry.cycle) {
                kept.insert(entry.position);
                extent.add(entry.bytes);
            }
            Ok(())
        })?;
        kept.count();
        if extent.messages == 0 {
            return Err(Error::new("no message is in the window")
                .remedy("`flitwise trace info` shows the trace's first and last cycles"));
        }
        Ok(Self { whole, cycles, kept, extent })
    }

    fn move_in(&self, (entry, after): (Entry, Positions)) -> Option<(Entry, Positions)> {
        let position = self.kept.rank(entry.position)?;
        let after = after.iter().filter_map(|&awaited| self.kept.rank(awaited)).collect();
        let cycle = entry.cycle.checked_sub(self.cycles.start)?;
        Some((Entry { cycle, position, ..entry }, after))
    }
}

impl Decoder for Windowed {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let Batch { entries, rest_from } = self.whole.next_batch()?;
        let Range { start, end } = self.cycles;
        Ok(Batch {
            entries: entries.into_iter().filter_map(|entry| self.move_in(entry)).collect(),
            rest_from: rest_from.filter(|&from| from < end).map(|from| from.saturating_sub(start)),
        })
    }

    fn rewind(&mut self) -> Result<()> {
        self.whole.rewind()
    }
}

/// A set of positions, which numbers its members from 0.
#[derive(Default)]
struct Kept {
    /// For each 64 positions that have a member: a bit for each, and the members before them.
    words: BTreeMap<u64, (u64, u64)>,
}

impl Kept {
    fn insert(&mut self, position: Position) {
        self.words.entry(position / 64).or_default().0 |= 1 << (position % 64);
    }

    /// Called once, after the last insertion.
    fn count(&mut self) {
        let mut total = 0;
        for (bits, before) in self.words.values_mut() {
            *before = total;
            total += u64::from(bits.count_ones());
        }
    }

    fn rank(&self, position: Position) -> Option<Position> {
        let (&(bits, before), bit) = (self.words.get(&(position / 64))?, 1 << (position % 64));
        (bits & bit != 0).then(|| before + u64::from((bits & (bit - 1)).count_ones()))
    }
}

/// A trace whose cycles are divided by a factor.
pub struct Accelerated(pub Box<dyn Decoder>, pub Factor);

impl Decoder for Accelerated {
    fn extent(&self) -> Extent {
        self.0.extent()
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let mut batch = self.0.next_batch()?;
        let cycles = batch.entries.iter_mut().map(|(entry, _)| &mut entry.cycle);
        for cycle in cycles.chain(&mut batch.rest_from) {
            *cycle = self.1.divide(*cycle)?;
        }
        Ok(batch)
    }

    fn rewind(&mut self) -> Result<()> {
        self.0.rewind()
    }
}

#[cfg(test)]
mod tests {
    use crate::trace::Reading;
    use crate::trace::testing::{refusal_with, rows_with};

    fn reading(window: &str, speed: &str) -> Reading {
        Reading { window: window.parse().ok(), speed: speed.parse().ok(), ..Reading::default() }
    }

    fn cycles(text: &str, window: &str, speed: &str) -> Vec<u64> {
        rows_with(text, &reading(window, speed)).iter().map(|row| row[0]).collect()
    }

    #[test]
    fn the_window_is_cut_first_and_then_accelerated() {
        let rows: String = (0..5000).map(|row| format!("{},0,1,8\n", row * 7 % 5000)).collect();
        let text = format!("cycle,source,destination,bytes\n{rows}");
        assert_eq!(cycles(&text, "1500:3999", ""), Vec::from_iter(0..2500));
        assert_eq!(cycles(&text, "4995:", "2"), [0, 0, 1, 1, 2]);
        assert_eq!(cycles(&text, ":2", "0.1"), [0, 10, 20]);
        assert!(refusal_with(&text, &reading("5000:", "")).contains("no message is in the window"));
    }

    #[test]
    fn a_message_waits_only_for_those_in_the_window() {
        let text = "id,cycle,source,destination,bytes,after\n\
                    early,0,0,1,8,\nask,10,0,1,8,early late\nanswer,11,1,0,8,ask\nlate,99,0,1,8,\n";
        assert_eq!(cycles(text, "", ""), [0, 99, 110, 121]);
        assert_eq!(cycles(text, "10:50", ""), [0, 11]);
    }

    #[test]
    fn slowing_past_the_last_cycle_is_refused() {
        let text = "cycle,source,destination,bytes\n4611686018427387904,0,1,8\n";
        assert!(refusal_with(text, &reading("", "0.5")).contains("above the limit"));
    }
}
