//! Bit masks, walked by counting zeros so that clear bits cost nothing.

use super::capacity::{Any, Capacity};

/// A mask of any width. One of up to 64 bits needs no heap.
#[derive(Debug, Clone, Default)]
pub struct Mask<C: Capacity = Any> {
    first: u64,
    rest: C::Rest,
}

impl<C: Capacity> Mask<C> {
    pub fn new(width: usize) -> Self {
        Self { first: 0, rest: C::rest(width.div_ceil(64).saturating_sub(1)) }
    }

    #[inline(always)]
    pub fn words(&self) -> usize {
        1 + self.rest.as_ref().len()
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        if C::FITS_A_WORD || index == 0 { self.first } else { self.rest.as_ref()[index - 1] }
    }

    #[inline(always)]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        if C::FITS_A_WORD || index == 0 {
            &mut self.first
        } else {
            &mut self.rest.as_mut()[index - 1]
        }
    }

    #[inline(always)]
    pub fn contains(&self, bit: usize) -> bool {
        self.word(bit / 64) >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        self.insert_if(bit, true);
    }

    #[inline(always)]
    pub fn set(&mut self, bit: usize, value: bool) {
        self.remove_if(bit, true);
        self.insert_if(bit, value);
    }

    /// Takes a condition in place of a branch round the call, which would be hard to predict.
    #[inline(always)]
    pub fn insert_if(&mut self, bit: usize, condition: bool) {
        *self.word_mut(bit / 64) |= u64::from(condition) << (bit % 64);
    }

    #[inline(always)]
    pub fn remove_if(&mut self, bit: usize, condition: bool) {
        *self.word_mut(bit / 64) &= !(u64::from(condition) << (bit % 64));
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        (self.first == 0) & self.rest.as_ref().iter().all(|&word| word == 0)
    }

    /// The positions of the set bits, lowest first.
    #[inline(always)]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest, mut base) = (self.first, self.rest.as_ref().iter(), 0);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *rest.next()?;
                base += 64;
            }
            let lowest = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(base + lowest)
        })
    }

    /// Calls `keep` for each set bit, lowest first, and clears those for which it says no.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for index in 0..self.words() {
            self.retain_in_word(index, &mut keep);
        }
    }

    #[inline(always)]
    pub fn retain_in_word(&mut self, index: usize, mut keep: impl FnMut(usize) -> bool) {
        let mut kept = 0;
        for bit in ones(self.word(index)) {
            kept |= u64::from(keep(index * 64 + bit)) << bit;
        }
        *self.word_mut(index) = kept;
    }
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// A word with its lowest `count` bits set.
pub fn low_bits(count: u8) -> u64 {
    u64::MAX.unbounded_shr(64 - u32::from(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_come_back_in_order_across_words() {
        let mut mask: Mask = Mask::new(200);
        [199, 0, 64, 63, 7].into_iter().for_each(|bit| mask.insert(bit));
        mask.remove_if(7, true);
        mask.remove_if(0, false);
        mask.retain(|bit| bit != 63);
        assert!(mask.ones().eq([0, 64, 199]));
    }

    #[test]
    fn low_bits_reach_both_ends() {
        assert_eq!([0, 3, 64].map(low_bits), [0, 7, u64::MAX]);
    }
}
