//! What every format is decoded into, and the thread that decodes ahead of the simulation.
//!
//! The receiver always waits for the batch that it needs, so the thread's pace changes no result.

use crossbeam_channel::Receiver;
use smallvec::SmallVec;

use crate::base::error::{Error, Result};
use crate::base::{Cycle, TerminalId};

/// The messages that a decoder reads for one batch.
pub const BATCH: u64 = 1024;
const BATCHES_AHEAD: usize = 8;

/// A message's place in its trace, counted from 0 without gaps.
pub type Position = u64;
/// A list of messages, nearly always short.
pub type Positions = SmallVec<[Position; 2]>;

/// One message of a trace. Entries sort in the order in which they are replayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub cycle: Cycle,
    pub position: Position,
    pub source: TerminalId,
    pub destination: TerminalId,
    pub bytes: u64,
}

/// A piece of a trace.
pub struct Batch {
    /// Messages in any order, each with those that it waits for.
    pub entries: Vec<(Entry, Positions)>,
    /// No message of a later batch has a cycle before this one. `None` ends the trace.
    pub rest_from: Option<Cycle>,
}

/// How much a whole trace holds.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub messages: u64,
    /// No message has more bytes than this.
    pub longest_bytes: u64,
}

impl Extent {
    pub fn add(&mut self, bytes: u64) {
        self.messages += 1;
        self.longest_bytes = self.longest_bytes.max(bytes);
    }
}

/// The reader of one format.
pub trait Decoder: Send + 'static {
    fn extent(&self) -> Extent;
    /// Not called again after an error, or after the last batch without a rewind.
    fn next_batch(&mut self) -> Result<Batch>;
    /// Goes back to the first batch.
    fn rewind(&mut self) -> Result<()>;
}

impl dyn Decoder {
    /// Shows every message before cycle `end`, and perhaps some later ones, and rewinds.
    pub fn scan(
        &mut self,
        end: Cycle,
        mut visit: impl FnMut(Entry, Positions) -> Result<()>,
    ) -> Result<()> {
        loop {
            let Batch { entries, rest_from } = self.next_batch()?;
            entries.into_iter().try_for_each(|(entry, after)| visit(entry, after))?;
            if rest_from.is_none_or(|from| from >= end) {
                return self.rewind();
            }
        }
    }
}

/// The receiving end of a decoder's thread, which ends when this is dropped.
pub struct Feed {
    batches: Receiver<Result<Batch>>,
    pub extent: Extent,
}

impl Feed {
    pub fn start(mut decoder: Box<dyn Decoder>) -> Result<Self> {
        let (sender, batches) = crossbeam_channel::bounded(BATCHES_AHEAD);
        let extent = decoder.extent();
        let decode = move || {
            loop {
                let batch = decoder.next_batch();
                let more = batch.as_ref().is_ok_and(|batch| batch.rest_from.is_some());
                if sender.send(batch).is_err() || !more {
                    break;
                }
            }
        };
        std::thread::Builder::new()
            .name("trace".into())
            .spawn(decode)
            .map_err(|cause| Error::new(format!("cannot start the trace's reader: {cause}")))?;
        Ok(Self { batches, extent })
    }

    pub fn next_batch(&self) -> Result<Batch> {
        self.batches.recv().unwrap_or_else(|_| Err(Error::new("the trace's reader stopped early")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam_channel::Sender;

    struct Endless(Sender<()>);

    impl Decoder for Endless {
        fn extent(&self) -> Extent {
            Extent::default()
        }

        fn next_batch(&mut self) -> Result<Batch> {
            self.0.send(()).unwrap();
            Ok(Batch { entries: Vec::new(), rest_from: Some(0) })
        }

        fn rewind(&mut self) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn the_thread_stays_close_and_ends_with_its_feed() {
        let (sender, decoded) = crossbeam_channel::unbounded();
        let feed = Feed::start(Box::new(Endless(sender))).unwrap();
        feed.next_batch().unwrap();
        drop(feed);
        // The count ends only when the thread has dropped its decoder.
        assert!(decoded.iter().count() <= BATCHES_AHEAD + 2);
    }
}
