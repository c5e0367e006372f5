//! Random streams, one for each terminal and purpose, so that no draw disturbs another.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// What a stream decides. The numbers seed the streams, so changing one changes every result.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Arrivals = 1,
    Destinations = 2,
    Permutation = 3,
    Routes = 4,
    Faults = 5,
    Skew = 16,
    Mapping = 17,
    Contents = 18,
    Replies = 19,
    Sampling = 20,
    Links = 32,
}

#[derive(Debug, Clone)]
pub struct Stream(SplitMix64);

/// Rises with the word.
#[inline(always)]
pub fn fraction_of(word: u64) -> f64 {
    ((word >> 11) + 1) as f64 / (1u64 << 53) as f64
}

impl Stream {
    pub fn new(seed: u64, purpose: Purpose, owner: u32) -> Self {
        let mix = |word| SplitMix64::seed_from_u64(word).next_u64();
        let name = (purpose as u64) << 32 | u64::from(owner);
        Self(SplitMix64::seed_from_u64(mix(mix(seed) ^ name)))
    }

    /// A number from 0 to `bound - 1`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A number above 0 and at most 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        fraction_of(self.word())
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_repeat_and_differ_by_seed_purpose_and_owner() {
        let first = |seed, purpose, owner| Stream::new(seed, purpose, owner).below(u32::MAX);
        let reference = first(1, Purpose::Arrivals, 0);
        assert_eq!(first(1, Purpose::Arrivals, 0), reference);
        assert_ne!(first(2, Purpose::Arrivals, 0), reference);
        assert_ne!(first(1, Purpose::Destinations, 0), reference);
        assert_ne!(first(1, Purpose::Arrivals, 1), reference);
    }
}
