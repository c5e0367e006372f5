//! Who waits for whom: the bookkeeping of both the replay and the search for dependency cycles.

use std::collections::{BTreeMap, VecDeque};
use std::iter::repeat;

use super::feed::{Position, Positions};

/// Holds an item for each message that waits, until all that it waits for are done.
pub struct Waits<T> {
    done: Done,
    /// Each waiting message's item, and how many it still waits for.
    held: BTreeMap<Position, (T, usize)>,
    waiters: BTreeMap<Position, Positions>,
}

impl<T> Waits<T> {
    pub fn new() -> Self {
        Self { done: Done::default(), held: BTreeMap::new(), waiters: BTreeMap::new() }
    }

    /// Holds `item`, or gives it straight back if all of `after` are done.
    pub fn hold(&mut self, position: Position, item: T, after: &[Position]) -> Option<T> {
        let mut missing = 0;
        for &awaited in after.iter().filter(|&&awaited| !self.done.contains(awaited)) {
            self.waiters.entry(awaited).or_default().push(position);
            missing += 1;
        }
        if missing == 0 {
            return Some(item);
        }
        self.held.insert(position, (item, missing));
        None
    }

    /// Marks a message done, and releases those that waited for nothing else.
    pub fn done(&mut self, position: Position, mut release: impl FnMut(T)) {
        use std::collections::btree_map::Entry::Occupied;
        self.done.insert(position);
        for waiter in self.waiters.remove(&position).unwrap_or_default() {
            if let Occupied(mut held) = self.held.entry(waiter) {
                held.get_mut().1 -= 1;
                if held.get().1 == 0 {
                    release(held.remove().0);
                }
            }
        }
    }

    /// Once every message that can be done is, some that wait in a dependency cycle: each waits for the
    /// next, and the last for the first, which is the earliest in the file. Empty if none waits.
    pub fn circle(&self) -> Vec<Position> {
        let pairs = self.waiters.iter().flat_map(|(&it, all)| all.iter().copied().zip(repeat(it)));
        let awaits: BTreeMap<Position, Position> = pairs.collect();
        let walk = |from: Position| std::iter::successors(Some(from), |at| awaits.get(at).copied());
        // A walk with as many steps as there are waiters has entered a dependency cycle.
        let inside = awaits.keys().next().and_then(|&waiter| walk(waiter).nth(awaits.len()));
        let Some(first) = inside.and_then(|at| walk(at).take(awaits.len()).min()) else {
            return Vec::new();
        };
        let rest = walk(first).skip(1).take_while(|&position| position != first);
        std::iter::once(first).chain(rest).collect()
    }
}

/// A set of positions that fills roughly from the front, where it then takes no memory.
#[derive(Default)]
struct Done {
    full_words: u64,
    words: VecDeque<u64>,
}

impl Done {
    fn contains(&self, position: Position) -> bool {
        let Some(index) = (position / 64).checked_sub(self.full_words) else { return true };
        self.words.get(index as usize).is_some_and(|word| word >> (position % 64) & 1 == 1)
    }

    fn insert(&mut self, position: Position) {
        let Some(index) = (position / 64).checked_sub(self.full_words) else { return };
        self.words.resize(self.words.len().max(index as usize + 1), 0);
        self.words[index as usize] |= 1 << (position % 64);
        while self.words.front() == Some(&u64::MAX) {
            self.words.pop_front();
            self.full_words += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_chain_leaves_nothing_behind() {
        let mut waits = Waits::new();
        for position in 0..6400 {
            assert_eq!(waits.hold(position + 1, (), &[position]), None);
            waits.done(position, |()| {});
        }
        assert!(waits.held.is_empty() && waits.waiters.is_empty() && waits.done.words.is_empty());
        assert_eq!(waits.hold(6401, (), &[0, 6399]), Some(()));
    }
}
