//! Working space for the allocators that build a matching pair by pair.

use super::Request;
use crate::component::arbiter::next_round;

/// A value for some of many places, all of which are forgotten at once.
#[derive(Debug, Clone, Default)]
pub struct Marks {
    /// Each value above the `round` in which it was set.
    marks: Vec<u64>,
    round: u64,
}

impl Marks {
    pub fn begin(&mut self, places: u32) {
        self.round = next_round(self.round, &mut self.marks, places as usize);
    }

    #[inline(always)]
    pub fn get(&self, place: u16) -> Option<u32> {
        self.marks[usize::from(place)].checked_sub(self.round).map(|value| value as u32)
    }

    #[inline(always)]
    pub fn set(&mut self, place: u16, value: u32) {
        self.marks[usize::from(place)] = self.round + u64::from(value);
    }
}

#[derive(Debug, Clone, Default)]
pub struct Pairs {
    pub of_input: Marks,
    pub of_output: Marks,
    pub lists: [Vec<Request>; 2],
    pub sorter: Sorter,
    /// By request: its input's one before it, and whether it is beaten.
    pub chain: Vec<(Option<u32>, bool)>,
}

/// Sorts the places of a list by a key for each. Equals keep their order.
#[derive(Debug, Clone, Default)]
pub struct Sorter {
    keys: Vec<u64>,
    counts: Vec<u32>,
    places: Vec<u32>,
}

impl Sorter {
    /// Keys that are all below a small `bound` are counted, and not compared.
    #[inline(always)]
    pub fn sort(&mut self, keys: impl Iterator<Item = u64>, bound: u64) -> &[u32] {
        self.keys.clear();
        self.keys.extend(keys);
        let Self { keys, counts, places } = self;
        places.clear();
        places.extend(0..keys.len() as u32);
        if bound > 8 * keys.len() as u64 {
            places.sort_by_key(|&place| keys[place as usize]);
            return places;
        }
        counts.clear();
        counts.resize(bound as usize, 0);
        let (counts, places) = (&mut counts[..], &mut places[..]);
        keys.iter().for_each(|&key| counts[key as usize] += 1);
        counts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
        for (&key, place) in keys.iter().zip(0..) {
            let next = &mut counts[key as usize];
            places[*next as usize] = place;
            *next += 1;
        }
        places
    }
}

impl Pairs {
    pub fn begin(&mut self, inputs: u32, outputs: u32) {
        self.of_input.begin(inputs);
        self.of_output.begin(outputs);
    }

    #[inline(always)]
    pub fn are_free(&self, Request { input, output, .. }: Request) -> bool {
        self.of_input.get(input).is_none() && self.of_output.get(output).is_none()
    }

    #[inline(always)]
    pub fn join(&mut self, Request { input, output, .. }: Request) {
        self.of_input.set(input, output.into());
        self.of_output.set(output, input.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_and_comparing_give_one_order() {
        for bound in [4, u64::MAX] {
            assert_eq!(Sorter::default().sort([3, 0, 3, 1, 0].into_iter(), bound), [1, 4, 3, 0, 2]);
        }
    }
}
