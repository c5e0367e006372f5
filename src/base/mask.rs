//! Bit masks, walked by counting zeros so that clear bits cost nothing.

/// A set of small numbers, as a bit for each. One of up to 64 bits needs no heap.
#[derive(Debug, Clone, Default)]
pub struct Mask {
    first: u64,
    rest: Vec<u64>,
}

impl Mask {
    /// An empty set of numbers below `width`.
    pub fn new(width: usize) -> Self {
        Self { first: 0, rest: vec![0; width.div_ceil(64).saturating_sub(1)] }
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        if index == 0 { self.first } else { self.rest[index - 1] }
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        if index == 0 { &mut self.first } else { &mut self.rest[index - 1] }
    }

    /// Whether a bit is set.
    #[inline]
    pub fn contains(&self, bit: usize) -> bool {
        self.word(bit / 64) >> (bit % 64) & 1 == 1
    }

    /// Sets a bit.
    #[inline]
    pub fn insert(&mut self, bit: usize) {
        *self.word_mut(bit / 64) |= 1 << (bit % 64);
    }

    /// Clears a bit.
    #[inline]
    pub fn remove(&mut self, bit: usize) {
        self.remove_if(bit, true);
    }

    /// Sets or clears a bit.
    #[inline]
    pub fn set(&mut self, bit: usize, value: bool) {
        let word = self.word_mut(bit / 64);
        *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    #[inline]
    pub(crate) fn remove_if(&mut self, bit: usize, condition: bool) {
        *self.word_mut(bit / 64) &= !(u64::from(condition) << (bit % 64));
    }

    /// Takes the width of two masks, and what a gate makes of each pair of their bits.
    #[inline]
    pub(crate) fn drive(&mut self, [a, b]: [&Self; 2], gate: impl Fn(u64, u64) -> u64) {
        self.first = gate(a.first, b.first);
        self.rest.clear();
        if !a.rest.is_empty() {
            self.rest.extend(a.rest.iter().zip(&b.rest).map(|(&a, &b)| gate(a, b)));
        }
    }

    /// Clears the bits that `keep` does not want.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for (index, word) in std::iter::once(&mut self.first).chain(&mut self.rest).enumerate() {
            ones(*word).for_each(|bit| *word ^= u64::from(!keep(64 * index + bit)) << bit);
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first == 0 && self.rest.iter().all(|&word| word == 0)
    }

    /// The positions of the set bits, lowest first.
    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest, mut base) = (self.first, self.rest.iter(), 0);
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
}

/// The positions of a word's set bits, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let lowest = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(lowest)
    })
}

/// A word with its lowest `count` bits set.
#[inline]
pub const fn low_bits(count: u8) -> u64 {
    u64::MAX.unbounded_shr(64 - count as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_come_back_in_order_across_words() {
        let mut mask = Mask::new(200);
        [199, 0, 64, 63, 7].into_iter().for_each(|bit| mask.insert(bit));
        mask.remove_if(7, true);
        mask.remove_if(0, false);
        mask.set(63, false);
        assert!(mask.ones().eq([0, 64, 199]));
        let mut others = Mask::default();
        others.drive([&mask, &Mask::new(200)], |a, b| a ^ !b);
        others.retain(|bit| [0, 1, 64, 130].contains(&bit));
        assert!(others.ones().eq([1, 130]));
    }

    #[test]
    fn low_bits_reach_both_ends() {
        assert_eq!([0, 3, 64].map(low_bits), [0, 7, u64::MAX]);
    }
}
