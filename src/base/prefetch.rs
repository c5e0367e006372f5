//! Reads records ahead of their use, so that the host waits for its memory once for many.

/// `touch` reads a word from each of a record's lines of the cache. A few records stay there anyway.
#[inline(always)]
pub fn prefetch<T>(records: &[T], places: impl Iterator<Item = u32>, touch: impl Fn(&T) -> u64) {
    const BYTES_IN_CACHE: usize = 128 << 10;
    if size_of_val(records) > BYTES_IN_CACHE {
        std::hint::black_box(places.fold(0, |any, place| any | touch(&records[place as usize])));
    }
}
