//! A set of a network's switches or terminals.

use super::mask::ones;

/// A bit for each. Unlike a [`Mask`](super::mask::Mask), it treats all of its words alike.
#[derive(Debug, Clone, Default)]
pub struct ActiveSet {
    pub words: Box<[u64]>,
}

impl ActiveSet {
    /// The members that one word stands for.
    pub const WORD: usize = u64::BITS as usize;

    pub fn new(size: usize) -> Self {
        Self { words: vec![0; size.div_ceil(Self::WORD)].into() }
    }

    #[inline(always)]
    pub fn insert(&mut self, member: usize) {
        self.words[member / Self::WORD] |= 1 << (member % Self::WORD);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Moves the members of another of its size here.
    #[inline(always)]
    pub fn take_over(&mut self, other: &mut Self) {
        self.words
            .iter_mut()
            .zip(&mut other.words)
            .for_each(|(own, it)| *own |= std::mem::take(it));
    }

    /// Calls `keep` for each member, lowest first, and removes those for which it says no.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (place, word) in self.words.iter_mut().enumerate() {
            for bit in ones(*word) {
                *word ^= u64::from(!keep(place * Self::WORD + bit)) << bit;
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        let of_word = |(place, &word)| ones(word).map(move |bit| place * Self::WORD + bit);
        self.words.iter().enumerate().flat_map(of_word)
    }
}
