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
    #[inline(always)]
    pub(crate) fn drive(&mut self, [a, b]: [&Self; 2], gate: impl Fn(u64, u64) -> u64) {
        if let ([own], &[a], &[b]) = (&mut self.words[..], &a.words[..], &b.words[..]) {
            return *own = gate(a, b);
        }
        self.words.clear();
        self.words.extend(a.words.iter().zip(&b.words).map(|(&a, &b)| gate(a, b)));
    }

    /// Takes the width and the bits of another.
    #[inline(always)]
    pub(crate) fn copy(&mut self, other: &Self) {
        self.drive([other; 2], |bits, _| bits);
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Clears the bits that another of its width has.
    #[inline(always)]
    pub(crate) fn remove_all(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(own, other)| *own &= !other);
    }

    /// Moves the bits of another of its width here.
    #[inline]
    pub(crate) fn take_over(&mut self, other: &mut Self) {
        let words = self.words.iter_mut().zip(&mut other.words);
        words.for_each(|(own, other)| *own |= std::mem::take(other));
    }

    /// Calls `keep` for each set bit, lowest first, and clears those for which it says no.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (index, word) in self.words.iter_mut().enumerate() {
            for bit in ones(*word) {
                *word ^= u64::from(!keep(64 * index + bit)) << bit;
            }
        }
    }

    /// The same for only those bits that another has too.
    #[inline(always)]
    pub(crate) fn retain_among(&mut self, other: &Self, mut keep: impl FnMut(usize) -> bool) {
        for (chunk, (words, others)) in
            self.words.chunks_mut(64).zip(other.words.chunks(64)).enumerate()
        {
            for index in ones(summary(others)) {
                for bit in ones(words[index] & others[index]) {
                    words[index] ^= u64::from(!keep(64 * (64 * chunk + index) + bit)) << bit;
                }
            }
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        let (eights, rest) = self.words.as_chunks::<8>();
        are_clear(rest) && eights.iter().all(|words| are_clear(words))
    }

    /// The positions of the set bits, lowest first.
    #[inline(always)]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        let (word, end) = if let [only] = self.words[..] { (only, 64) } else { (0, 0) };
        Ones { words: &self.words, end, left: 0, base: 0, word }
    }
}

/// Walks a mask by runs of 64 words.
struct Ones<'a> {
    words: &'a [u64],
    /// Where the current run ends, and its words that are not 0 and are still to come.
    end: usize,
    left: u64,
    /// Where the current word starts, and its bits that are still to come.
    base: usize,
    word: u64,
}

impl Ones<'_> {
    #[inline(always)]
    fn next_word(&mut self) -> Option<()> {
        while self.left == 0 {
            let rest = self.words.get(self.end..)?;
            self.left = summary(&rest[..rest.len().min(64)]);
            self.end += 64;
        }
        let index = self.end - 64 + self.left.trailing_zeros() as usize;
        (self.word, self.base, self.left) =
            (self.words[index], 64 * index, self.left & (self.left - 1));
        Some(())
    }
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.next_word()?;
        }
        let lowest = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(self.base + lowest)
    }
}

/// A bit for each of up to 64 words that is not 0. The host cannot foretell a branch on each.
#[inline(always)]
fn summary(words: &[u64]) -> u64 {
    let each = |words: &[u64]| words.iter().rfold(0, |all, &word| 2 * all + u64::from(word != 0));
    let (eights, rest) = words.as_chunks::<8>();
    // A quiet network has few bits set.
    let eight = |words: &[u64; 8]| if are_clear(words) { 0 } else { each(words) };
    eights.iter().rfold(each(rest), |all, words| all << 8 | eight(words))
}

#[inline(always)]
fn are_clear(words: &[u64]) -> bool {
    words.iter().fold(0, |any, word| any | word) == 0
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
        let mut wide = Mask::new(9000);
        [8999, 3, 4096].into_iter().for_each(|bit| wide.insert(bit));
        assert!(wide.ones().eq([3, 4096, 8999]));
        wide.retain_among(&wide.clone(), |bit| bit != 4096);
        assert!(wide.ones().eq([3, 8999]));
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
