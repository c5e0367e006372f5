//! Bit masks, walked by counting zeros so that clear bits cost nothing.

/// A set of small numbers, as a bit for each.
#[derive(Debug, Clone, Default)]
pub struct Mask {
    words: Vec<u64>,
}

impl Mask {
    /// An empty set of numbers below `width`.
    pub fn new(width: usize) -> Self {
        Self { words: vec![0; width.div_ceil(64)] }
    }

    /// Whether a bit is set.
    #[inline(always)]
    pub fn contains(&self, bit: usize) -> bool {
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// Sets a bit.
    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        self.words[bit / 64] |= 1 << (bit % 64);
    }

    /// Clears a bit.
    #[inline(always)]
    pub fn remove(&mut self, bit: usize) {
        self.remove_if(bit, true);
    }

    /// Sets or clears a bit.
    #[inline(always)]
    pub fn set(&mut self, bit: usize, value: bool) {
        let word = &mut self.words[bit / 64];
        *word = *word & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    #[inline(always)]
    pub(crate) fn remove_if(&mut self, bit: usize, condition: bool) {
        self.words[bit / 64] &= !(u64::from(condition) << (bit % 64));
    }

    /// Takes the width of two masks, and what a gate makes of each pair of their bits.
    #[inline]
    pub(crate) fn drive(&mut self, [a, b]: [&Self; 2], gate: impl Fn(u64, u64) -> u64) {
        self.words.clear();
        self.words.extend(a.words.iter().zip(&b.words).map(|(&a, &b)| gate(a, b)));
    }

    /// Moves the bits of another of its width here.
    #[inline]
    pub(crate) fn take_over(&mut self, other: &mut Self) {
        let words = self.words.iter_mut().zip(&mut other.words);
        words.for_each(|(own, other)| *own |= std::mem::take(other));
    }

    /// Calls `keep` for each set bit, lowest first, and clears those for which it says no.
    #[inline(always)]
    pub(crate) fn retain(&mut self, keep: impl FnMut(usize) -> bool) {
        self.sift(std::iter::repeat(u64::MAX), keep);
    }

    /// The same for only those bits that another has too.
    #[inline(always)]
    pub(crate) fn retain_among(&mut self, other: &Self, keep: impl FnMut(usize) -> bool) {
        self.sift(other.words.iter().copied(), keep);
    }

    #[inline(always)]
    fn sift(&mut self, among: impl Iterator<Item = u64>, mut keep: impl FnMut(usize) -> bool) {
        for (index, (word, among)) in self.words.iter_mut().zip(among).enumerate() {
            for bit in ones(*word & among) {
                *word ^= u64::from(!keep(64 * index + bit)) << bit;
            }
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The positions of the set bits, lowest first.
    #[inline(always)]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest, mut base) = (0u64, self.words.iter(), 64usize.wrapping_neg());
        std::iter::from_fn(move || {
            while word == 0 {
                (word, base) = (*rest.next()?, base.wrapping_add(64));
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
