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

    /// Tells the compiler which bits are in use, so that it needs no check of their positions.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        if C::FITS_A_WORD || index == 0 {
            self.first & low_bits(C::ENTRIES as u8)
        } else {
            self.rest.as_ref()[index - 1]
        }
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

    /// The cheaper way to remove a bit that is known to be set.
    #[inline(always)]
    pub fn flip_if(&mut self, bit: usize, condition: bool) {
        *self.word_mut(bit / 64) ^= u64::from(condition) << (bit % 64);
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
            let mut kept = 0;
            for bit in ones(self.word(index)) {
                kept |= u64::from(keep(index * 64 + bit)) << bit;
            }
            *self.word_mut(index) = kept;
        }
    }
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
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

/// A word cut into fields of one width, a power of two: the channels of each of some ports.
#[derive(Debug, Clone, Copy)]
pub struct Fields {
    /// The bits that number a place within a field.
    bits: u8,
    /// The first field's bits, and the lowest bit of each.
    first: u64,
    lowest: u64,
}

impl Fields {
    #[inline(always)]
    pub const fn new(bits: u8) -> Self {
        let first = low_bits(1 << bits);
        Self { bits, first, lowest: u64::MAX / first }
    }

    /// Of which only some bits are in use. The host then has shorter constants.
    pub const fn within(self, bits: usize) -> Self {
        Self { lowest: self.lowest & low_bits(bits as u8), ..self }
    }

    /// The narrowest that have a bit for each of some values.
    pub fn for_values(values: usize) -> Self {
        Self::new(super::bits_for(values) as u8)
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        1 << self.bits
    }

    /// The number of a bit, given its field and its place there.
    #[inline(always)]
    pub fn number(self, field: usize, place: usize) -> usize {
        (field << self.bits) + place
    }

    #[inline(always)]
    pub fn place(self, number: usize) -> (usize, usize) {
        (number >> self.bits, number & (self.width() - 1))
    }

    /// The fields may run on over several words, of which this is the right one.
    #[inline(always)]
    pub fn get(self, word: u64, field: usize) -> u64 {
        word >> (self.number(field, 0) % 64) & self.first
    }

    /// The whole field that a bit is in.
    #[inline(always)]
    pub fn around(self, number: usize) -> u64 {
        self.first << (number & !(self.width() - 1))
    }

    #[inline(always)]
    fn highest(self) -> u64 {
        self.lowest << (self.width() - 1)
    }

    /// Each whole field that has a bit set. The sum carries into the top bit of such a field.
    #[inline(always)]
    pub fn that_hold_any(self, word: u64) -> u64 {
        let below_top = self.highest() - self.lowest;
        let tops = (((word & below_top) + below_top) | word) & self.highest();
        tops | (tops - (tops >> (self.width() - 1)))
    }

    /// The lowest set bit of each field. The top bits keep a borrow within its field.
    #[inline(always)]
    pub fn lowest_of_each(self, word: u64) -> u64 {
        word & !((word | self.highest()) - self.lowest)
    }
}

/// A word with its lowest `count` bits set.
#[inline(always)]
pub const fn low_bits(count: u8) -> u64 {
    u64::MAX.unbounded_shr(64 - count as u32)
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
    fn fields_of_any_width_are_worked_on_apart() {
        let word = 0x8000_0000_00f0_060c;
        for fields in (0..=6).map(Fields::new) {
            for field in 0..64 / fields.width() {
                let own = fields.get(word, field);
                assert_eq!(
                    fields.get(fields.lowest_of_each(word), field),
                    own & own.wrapping_neg()
                );
                let all = low_bits(fields.width() as u8) * u64::from(own != 0);
                assert_eq!(fields.get(fields.that_hold_any(word), field), all);
            }
        }
    }

    #[test]
    fn low_bits_reach_both_ends() {
        assert_eq!([0, 3, 64].map(low_bits), [0, 7, u64::MAX]);
    }
}
