//! Captured traffic: replaying it, and recording a run.
//!
//! `input` unpacks a file, and one reader for each format (`native`, `netrace`) turns the bytes
//! into the batches of `feed`, on a thread of its own. [`Replay`] knows only those batches: it
//! sorts the messages and holds back those that wait for others. A new format is one more
//! [`feed::Decoder`] and one more line in [`decode`].

mod feed;
mod input;
mod native;
mod netrace;
mod record;
mod replay;
#[cfg(test)]
mod testing;
mod waits;
mod workload;

use std::path::Path;

pub use record::Recorder;
pub use replay::Replay;

use crate::base::error::Result;
use feed::Feed;
use input::Input;

/// Starts decoding a trace, whose format is told by its first bytes.
fn decode(path: &Path, terminals: u32, dependencies: bool) -> Result<Feed> {
    let input = Input::open(path)?;
    if input.starts_with(netrace::MAGIC) {
        Feed::start(netrace::Reader::open(input, terminals, dependencies)?)
    } else {
        Feed::start(native::Reader::open(input, terminals, dependencies)?)
    }
}
