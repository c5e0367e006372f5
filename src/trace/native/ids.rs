//! From an id to its row, in 16.5 bytes an id whatever its length.
//!
//! An id is known by a hash of 88 bits. Among a billion ids, the chance that two share one is
//! below one in 500 million, and they would be refused as duplicates, not confused.

use std::hash::{DefaultHasher, Hasher};

use super::table::{AFTER, ID};
use crate::base::error::{Error, Result};
use crate::trace::feed::{Position, Positions};
use crate::trace::sheet::{Sheet, number, shown};

const POSITION_BITS: u32 = 40;
const IDS_PER_BUCKET: usize = 16;

/// An id's hash above its row's position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u128);

impl Key {
    pub fn new(id: &[u8], position: Position) -> Self {
        let mut hasher = DefaultHasher::new();
        match respelt_number(id) {
            Some(number) => hasher.write(number.to_string().as_bytes()),
            None => hasher.write(id),
        }
        let high = hasher.finish();
        hasher.write_u8(0);
        let hash = u128::from(high) << 64 | u128::from(hasher.finish());
        Self(hash >> POSITION_BITS << POSITION_BITS | u128::from(position))
    }

    fn hash(self) -> u128 {
        self.0 >> POSITION_BITS
    }

    fn position(self) -> Position {
        self.0 as Position & ((1 << POSITION_BITS) - 1)
    }

    /// Which of `buckets` equal ranges of hashes it falls in.
    fn bucket(self, buckets: usize) -> usize {
        (((self.0 >> 64) * buckets as u128) >> 64) as usize
    }
}

/// The number that a spreadsheet has saved as `7.0` or `1E+06`. Any other id is plain text.
fn respelt_number(id: &[u8]) -> Option<u64> {
    let respelt = id.iter().any(|byte| b".,+".contains(byte));
    respelt.then(|| number::whole(id).ok()).flatten().filter(|&number| number < u64::MAX)
}

/// Every id of a file.
pub struct Ids {
    keys: Vec<Key>,
    /// Where each bucket starts in `keys`, which spares a search most of its cache misses.
    starts: Vec<usize>,
}

impl Ids {
    pub fn new(mut keys: Vec<Key>) -> Self {
        keys.sort_unstable();
        let buckets = keys.len() / IDS_PER_BUCKET + 1;
        let start = |bucket| keys.partition_point(|key| key.bucket(buckets) < bucket);
        Self { starts: (0..=buckets).map(start).collect(), keys }
    }

    /// The first row that repeats an id, after the row that had it before.
    pub fn duplicate(&self) -> Option<[Position; 2]> {
        let pairs = self.keys.windows(2).filter(|pair| pair[0].hash() == pair[1].hash());
        pairs.map(|pair| [pair[0].position(), pair[1].position()]).min_by_key(|pair| pair[1])
    }

    /// The rows that the sheet's current row waits for.
    pub fn after(&self, sheet: &Sheet) -> Result<Positions> {
        let ids = sheet.cell(AFTER).split(u8::is_ascii_whitespace);
        ids.filter(|id| !id.is_empty())
            .map(|id| self.find(id).ok_or_else(|| sheet.rows.locate(unknown(id, sheet))))
            .collect()
    }

    fn find(&self, id: &[u8]) -> Option<Position> {
        let sought = Key::new(id, 0);
        let bucket = sought.bucket(self.starts.len() - 1);
        let keys = &self.keys[self.starts[bucket]..self.starts[bucket + 1]];
        keys.iter().find(|key| key.hash() == sought.hash()).map(|key| key.position())
    }
}

fn unknown(id: &[u8], sheet: &Sheet) -> Error {
    let error = Error::new(format!("`{}` in column `after` is the id of no row", shown(id)));
    let usual = remedy(id, "list ids as column `id` spells them, with spaces between them");
    error.remedy(if sheet.has(ID) { usual } else { "add a column `id` that names the messages" })
}

/// The usual remedy for a fault with this id, unless a spreadsheet seems to have caused it.
pub fn remedy(id: &[u8], usual: &'static str) -> &'static str {
    match number::whole(id) {
        Err(number::Flaw::Rounded | number::Flaw::Ambiguous) => {
            "a spreadsheet may have rounded or regrouped it: format `id` and `after` as text"
        }
        _ => usual,
    }
}
