//! Patterns in which each terminal has one destination, and no two have the same.

use crate::base::TerminalId;
use crate::base::random::{Purpose, Stream};

/// The terminals to permute.
#[derive(Debug, Clone, Copy)]
pub struct Terminals<'a> {
    /// The grid that they stand in, first dimension fastest. Any other network is one long row.
    pub dims: &'a [u32],
    pub seed: u64,
}

/// Each terminal's destination, or else the kind of count that the pattern needs.
type Destinations = Result<Vec<TerminalId>, &'static str>;
pub type Permutation = fn(Terminals) -> Destinations;

impl Terminals<'_> {
    fn count(self) -> u32 {
        self.dims.iter().product()
    }

    /// Applies `rule(source, bits)` to terminals' numbers of `bits` bits, one at least.
    fn by_bits(self, rule: fn(u32, u32) -> u32) -> Destinations {
        let count = self.count();
        if !count.is_power_of_two() {
            return Err("a power-of-two number");
        }
        Ok((0..count).map(|source| rule(source, count.ilog2().max(1)) & (count - 1)).collect())
    }

    /// Moves `step(size)` places up, and round, every dimension.
    fn by_steps(self, step: fn(u32) -> u32) -> Destinations {
        let destination = |source: u32| {
            let (mut stride, mut destination) = (1, 0);
            for &size in self.dims {
                destination += (source / stride % size + step(size)) % size * stride;
                stride *= size;
            }
            destination
        };
        Ok((0..self.count()).map(destination).collect())
    }
}

/// Swaps row and column in a square, which for a power of two swaps the halves of the bits.
pub fn transpose(terminals: Terminals) -> Destinations {
    let (count, side) = (terminals.count(), terminals.count().isqrt());
    if side * side != count {
        return Err("a square number");
    }
    Ok((0..count).map(|source| source % side * side + source / side).collect())
}

pub fn bit_complement(terminals: Terminals) -> Destinations {
    terminals.by_bits(|source, _| !source)
}

pub fn bit_reverse(terminals: Terminals) -> Destinations {
    terminals.by_bits(|source, bits| source.reverse_bits() >> (u32::BITS - bits))
}

/// Rotates the bits left by one.
pub fn shuffle(terminals: Terminals) -> Destinations {
    terminals.by_bits(|source, bits| source << 1 | source >> (bits - 1))
}

/// Goes just under halfway round, so that every shortest route turns the same way.
pub fn tornado(terminals: Terminals) -> Destinations {
    terminals.by_steps(|size| size.div_ceil(2) - 1)
}

pub fn neighbor(terminals: Terminals) -> Destinations {
    terminals.by_steps(|_| 1)
}

/// A Fisher-Yates shuffle, which depends only on the seed and the count.
pub fn random(terminals: Terminals) -> Destinations {
    let mut stream = Stream::new(terminals.seed, Purpose::Permutation, 0);
    let mut destinations: Vec<_> = (0..terminals.count()).collect();
    for last in (1..terminals.count()).rev() {
        destinations.swap(last as usize, stream.below(last + 1) as usize);
    }
    Ok(destinations)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn of(permutation: Permutation, dims: &[u32]) -> Vec<u32> {
        permutation(Terminals { dims, seed: 1 }).unwrap()
    }

    #[test]
    fn each_pattern_follows_its_definition() {
        assert_eq!(of(transpose, &[9]), [0, 3, 6, 1, 4, 7, 2, 5, 8]);
        assert_eq!(of(transpose, &[4, 16])[0b001_110], 0b110_001);
        assert_eq!(of(bit_complement, &[8]), [7, 6, 5, 4, 3, 2, 1, 0]);
        assert_eq!(of(bit_reverse, &[8]), [0, 4, 2, 6, 1, 5, 3, 7]);
        assert_eq!(of(shuffle, &[8]), [0, 2, 4, 6, 1, 3, 5, 7]);
        assert_eq!(of(tornado, &[5]), [2, 3, 4, 0, 1]);
        assert_eq!(of(tornado, &[8, 8])[6 + 8], 1 + 8 * 4);
        assert_eq!(of(neighbor, &[3, 2]), [4, 5, 3, 1, 2, 0]);
    }

    #[test]
    fn every_pattern_sends_to_each_terminal_once() {
        for pattern in [transpose, bit_complement, bit_reverse, shuffle, tornado, neighbor, random]
        {
            for dims in [&[1][..], &[4], &[2, 8, 1, 4]] {
                let mut destinations = of(pattern, dims);
                destinations.sort_unstable();
                assert!(destinations.into_iter().eq(0..dims.iter().product()));
            }
        }
    }

    #[test]
    fn a_random_permutation_may_be_any_and_ignores_the_shape() {
        let drawn = |seed| random(Terminals { dims: &[4], seed }).unwrap();
        assert_eq!((0..300).map(drawn).collect::<BTreeSet<_>>().len(), 24);
        assert_eq!(of(random, &[8, 8]), of(random, &[64]));
    }
}
