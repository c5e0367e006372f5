//! Where a switch keeps the registers that it has one of for each lane or port.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use super::flit::Flit;
use super::mask::Fields;

pub trait Entry: Debug + Copy + Default + Send + Sync {}

impl<T: Debug + Copy + Default + Send + Sync> Entry for T {}

/// An integer that is no wider than its values need, so that more switches fit the host's cache.
pub trait Number: Entry + Into<u64> {
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    /// Keeps the low bits.
    fn of(value: u64) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            #[inline(always)]
            fn of(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64);

/// What the compiler knows of a switch's size. It changes the speed, and nothing else.
pub trait Capacity: Debug + Clone + Send + Sync + 'static {
    const FITS_A_WORD: bool;
    /// Of a [`Plain`] switch.
    const CHANNELS: Option<u8> = None;
    const IS_PLAIN: bool = Self::CHANNELS.is_some();
    /// The entries of an array, if it has no more than a word has bits.
    const ENTRIES: usize = u64::BITS as usize;

    type Array<T: Entry>: IndexMut<usize, Output = T>
        + FromIterator<T>
        + Debug
        + Clone
        + Send
        + Sync;

    /// The number of a lane.
    type Lane: Number;
    /// A count of one queue's flits or slots.
    type Count: Number;
    /// That with the queue's read pointer above it.
    type Pointers: Number;

    /// The first few flits of a queue, which stand in the switch itself.
    type Near: Entry + AsRef<[Flit]> + AsMut<[Flit]>;

    /// The words of a mask after its first.
    type Rest: AsRef<[u64]> + AsMut<[u64]> + Default + Debug + Clone + Send + Sync;

    fn rest(words: usize) -> Self::Rest;

    /// What it must remember of how its masks are cut into ports.
    type Fields: From<Fields> + Debug + Copy + Send + Sync;

    fn fields(remembered: Self::Fields) -> Fields;
}

#[derive(Debug, Clone, Default)]
pub struct Any;

/// At most 64. Such a switch is one block of memory, and each of its masks one word.
#[derive(Debug, Clone)]
pub struct UpTo<const N: usize>;

/// The same for a plain switch with `1 << CHANNEL_BITS` channels: a flit needs only a credit, no
/// queue holds over 255, and no lane has a gate or a stage of several cycles.
#[derive(Debug, Clone)]
pub struct Plain<const N: usize, const CHANNEL_BITS: u8, const NEAR: usize = 4>;

impl Capacity for Any {
    const FITS_A_WORD: bool = false;
    type Array<T: Entry> = Boxed<T>;
    type Lane = u16;
    type Count = u32;
    type Pointers = u64;
    type Near = [Flit; 4];
    type Rest = Box<[u64]>;

    fn rest(words: usize) -> Self::Rest {
        vec![0; words].into()
    }

    type Fields = Fields;

    #[inline(always)]
    fn fields(remembered: Fields) -> Fields {
        remembered
    }
}

impl<const N: usize> Capacity for UpTo<N> {
    const FITS_A_WORD: bool = true;
    const ENTRIES: usize = N;
    type Lane = u8;
    type Count = u32;
    type Pointers = u64;
    type Near = [Flit; 4];
    type Array<T: Entry> = Inline<T, N>;
    type Rest = [u64; 0];

    fn rest(_: usize) -> Self::Rest {
        []
    }

    type Fields = Fields;

    #[inline(always)]
    fn fields(remembered: Fields) -> Fields {
        remembered
    }
}

impl<const N: usize, const CHANNEL_BITS: u8, const NEAR: usize> Capacity
    for Plain<N, CHANNEL_BITS, NEAR>
where
    [Flit; NEAR]: Default,
{
    const FITS_A_WORD: bool = true;
    const CHANNELS: Option<u8> = Some(1 << CHANNEL_BITS);
    const ENTRIES: usize = N;
    type Lane = u8;
    type Count = u8;
    type Pointers = u32;
    type Near = [Flit; NEAR];
    type Array<T: Entry> = Inline<T, N>;
    type Rest = [u64; 0];

    fn rest(_: usize) -> Self::Rest {
        []
    }

    type Fields = Known;

    #[inline(always)]
    fn fields(_: Known) -> Fields {
        const { Fields::new(CHANNEL_BITS).within(N) }
    }
}

/// Stands for fields that the compiler knows.
#[derive(Debug, Clone, Copy)]
pub struct Known;

impl From<Fields> for Known {
    fn from(_: Fields) -> Self {
        Self
    }
}

#[derive(Debug, Clone)]
pub struct Boxed<T>(Box<[T]>);

impl<T> FromIterator<T> for Boxed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<T> Index<usize> for Boxed<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T> IndexMut<usize> for Boxed<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index]
    }
}

/// `N` is a power of two, so a remainder is cheaper than a check.
#[derive(Debug, Clone)]
pub struct Inline<T, const N: usize>([T; N]);

impl<T: Default, const N: usize> FromIterator<T> for Inline<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let mut entries = entries.into_iter().fuse();
        let array = std::array::from_fn(|_| entries.next().unwrap_or_default());
        assert!(entries.next().is_none(), "a switch is built with a capacity that holds it");
        Self(array)
    }
}

impl<T, const N: usize> Index<usize> for Inline<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        debug_assert!(index < N);
        &self.0[index % N]
    }
}

impl<T, const N: usize> IndexMut<usize> for Inline<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < N);
        &mut self.0[index % N]
    }
}
