//! Puts any number of messages in order of time, in bounded memory.
//!
//! Each run of messages is sorted and, unless it is the only one, written to a temporary file.
//! The replay merges the runs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use super::feed::{BATCH, Batch, Decoder, Entry, Extent, Position, Positions};
use super::input::cannot_spill;
use crate::base::TerminalId;
use crate::base::error::{Error, Result};

const RUN: usize = if cfg!(test) { 3000 } else { 1 << 20 };
const RECORD_BYTES: usize = 24;

#[derive(Clone, Copy)]
struct Record {
    time: u64,
    ends: [TerminalId; 2],
    bytes: u64,
}

impl Record {
    fn write(self, out: &mut impl Write) -> io::Result<()> {
        let ends = u64::from(self.ends[0]) << 32 | u64::from(self.ends[1]);
        out.write_all([self.time, ends, self.bytes].map(u64::to_le_bytes).as_flattened())
    }

    fn read(bytes: &[u8; RECORD_BYTES]) -> Self {
        let words = bytes.as_chunks().0;
        let [time, ends, bytes] = std::array::from_fn(|index| u64::from_le_bytes(words[index]));
        Self { time, ends: [(ends >> 32) as u32, ends as u32], bytes }
    }
}

/// Takes messages in any order. Those of one time keep theirs.
pub struct Sorter {
    run: Vec<Record>,
    file: SpooledTempFile,
    extent: Extent,
}

impl Default for Sorter {
    fn default() -> Self {
        Self { run: Vec::new(), file: SpooledTempFile::new(usize::MAX), extent: Extent::default() }
    }
}

impl Sorter {
    pub fn add(&mut self, time: u64, ends: [TerminalId; 2], bytes: u64) -> Result<()> {
        if self.run.len() == RUN {
            self.file.roll().and_then(|()| self.end_run()).map_err(failed)?;
        }
        self.run.push(Record { time, ends, bytes });
        self.extent.add(bytes);
        Ok(())
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.run.sort_by_key(|record| record.time);
        let mut out = BufWriter::with_capacity(1 << 16, &mut self.file);
        self.run.drain(..).try_for_each(|record| record.write(&mut out))?;
        out.flush()
    }

    /// `complete` is given each entry with its time in place of its cycle and its ends as they
    /// were added. It must keep the order of time.
    pub fn finish(
        mut self,
        complete: impl Fn(Entry) -> Result<Entry> + Send + 'static,
    ) -> Result<Box<dyn Decoder>> {
        self.end_run().map_err(failed)?;
        let (Self { file, extent, .. }, (runs, fronts)) = (self, Default::default());
        let mut merge = Merge { file, extent, runs, fronts, position: 0, complete };
        merge.rewind()?;
        Ok(Box::new(merge))
    }
}

fn failed(cause: io::Error) -> Error {
    Error::new(format!("cannot sort the trace: {}", cannot_spill(cause)))
        .remedy("set TMPDIR to a folder with room")
}

/// What is left of one run.
struct Run {
    /// The next record is the last.
    ahead: Vec<Record>,
    unread: Range<u64>,
}

impl Run {
    fn next_time(&mut self, file: &mut SpooledTempFile) -> io::Result<Option<u64>> {
        if self.ahead.is_empty() {
            let count = BATCH.min(self.unread.end - self.unread.start);
            let mut records = vec![[0; RECORD_BYTES]; count as usize];
            file.seek(SeekFrom::Start(self.unread.start * RECORD_BYTES as u64))?;
            file.read_exact(records.as_flattened_mut())?;
            self.ahead.extend(records.iter().rev().map(Record::read));
            self.unread.start += count;
        }
        Ok(self.ahead.last().map(|record| record.time))
    }
}

struct Merge<F> {
    file: SpooledTempFile,
    extent: Extent,
    runs: Vec<Run>,
    /// The next time of each run that has one.
    fronts: BinaryHeap<Reverse<(u64, usize)>>,
    position: Position,
    complete: F,
}

impl<F: Fn(Entry) -> Result<Entry> + Send + 'static> Decoder for Merge<F> {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let mut entries = Vec::with_capacity(BATCH as usize);
        while entries.len() < BATCH as usize
            && let Some(mut front) = self.fronts.peek_mut()
        {
            let run = &mut self.runs[front.0.1];
            let Record { time, ends: [source, destination], bytes } =
                run.ahead.pop().expect("a run with a front has read it");
            match run.next_time(&mut self.file).map_err(failed)? {
                Some(next) => front.0.0 = next,
                None => _ = PeekMut::pop(front),
            }
            let entry = Entry { cycle: time, position: self.position, source, destination, bytes };
            entries.push(((self.complete)(entry)?, Positions::new()));
            self.position += 1;
        }
        let last = entries.last().filter(|_| !self.fronts.is_empty());
        Ok(Batch { rest_from: last.map(|(entry, _)| entry.cycle), entries })
    }

    fn rewind(&mut self) -> Result<()> {
        (self.runs, self.fronts, self.position) = Default::default();
        let total = self.extent.messages;
        for start in (0..total).step_by(RUN) {
            let mut run = Run { ahead: Vec::new(), unread: start..total.min(start + RUN as u64) };
            let time = run.next_time(&mut self.file).map_err(failed)?;
            self.fronts.extend(time.map(|time| Reverse((time, self.runs.len()))));
            self.runs.push(run);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort_in_memory_or_on_disk() {
        for count in [0, 1, RUN, RUN + 1, 3 * RUN + 500] {
            let mut added: Vec<_> = (0..count as u32)
                .map(|n| (u64::from(n * 7919 % 1000) << 30, [n, !n], u64::from(n) << 31))
                .collect();
            let mut sorter = Sorter::default();
            added.iter().for_each(|&(time, ends, bytes)| sorter.add(time, ends, bytes).unwrap());
            assert_eq!(sorter.file.is_rolled(), count > RUN);
            let mut sorted = sorter.finish(Ok).unwrap();
            added.sort_by_key(|&(time, ..)| time);
            for _reading in 0..2 {
                let mut seen = Vec::new();
                let see = |it: Entry, _| {
                    assert_eq!(it.position, seen.len() as u64);
                    seen.push((it.cycle, [it.source, it.destination], it.bytes));
                    Ok(())
                };
                sorted.scan(u64::MAX, see).unwrap();
                assert_eq!(seen, added);
            }
        }
    }
}
