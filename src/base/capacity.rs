//! Where a switch keeps the registers that it has one of for each lane or port.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

pub trait Entry: Debug + Copy + Default + Send + Sync {}

impl<T: Debug + Copy + Default + Send + Sync> Entry for T {}

/// How many entries a component's arrays can have. It changes the speed, and nothing else.
pub trait Capacity: Debug + Clone + Send + Sync + 'static {
    const FITS_A_WORD: bool;

    type Array<T: Entry>: IndexMut<usize, Output = T>
        + FromIterator<T>
        + Debug
        + Clone
        + Send
        + Sync;

    /// The words of a mask after its first.
    type Rest: AsRef<[u64]> + AsMut<[u64]> + Default + Debug + Clone + Send + Sync;

    fn rest(words: usize) -> Self::Rest;
}

#[derive(Debug, Clone, Default)]
pub struct Any;

/// At most 64. Such a switch is one block of memory, and each of its masks one word.
#[derive(Debug, Clone)]
pub struct UpTo<const N: usize>;

impl Capacity for Any {
    const FITS_A_WORD: bool = false;
    type Array<T: Entry> = Boxed<T>;
    type Rest = Box<[u64]>;

    fn rest(words: usize) -> Self::Rest {
        vec![0; words].into()
    }
}

impl<const N: usize> Capacity for UpTo<N> {
    const FITS_A_WORD: bool = true;
    type Array<T: Entry> = Inline<T, N>;
    type Rest = [u64; 0];

    fn rest(_: usize) -> Self::Rest {
        []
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
        &self.0[index]
    }
}

impl<T, const N: usize> IndexMut<usize> for Inline<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index]
    }
}
