//! Traces made in memory, and a stand-in network to replay them on.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use super::{Reading, Replay, Target, Trace};
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

/// The destination of a multicast, in [`rows`].
pub const ALL: u64 = Message::EVERYONE as u64;

/// A file of these bytes, whose name ends in `trace`.
pub fn file(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::with_suffix("-trace").unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn eight_by_eight() -> Target {
    Target { dims: Some(vec![8, 8]), clock_ghz: None }
}

pub fn open_file(path: &std::path::Path) -> Result<Replay> {
    replay(path, &Reading::default())
}

pub fn open(bytes: impl AsRef<[u8]>, dependencies: bool) -> Result<Replay> {
    open_with(bytes, &Reading { ignore_dependencies: !dependencies, ..Reading::default() })
}

fn open_with(bytes: impl AsRef<[u8]>, reading: &Reading) -> Result<Replay> {
    replay(file(bytes).path(), reading)
}

/// A program's transfers have their recorded times.
fn replay(path: &std::path::Path, reading: &Reading) -> Result<Replay> {
    Replay::start(path, Trace::open(path, reading, &eight_by_eight())?.into_messages()?)
}

/// Every message in the order given out, on a network that takes `latency(tag)` cycles.
pub fn play(mut replay: Replay, latency: fn(u64) -> Cycle) -> Result<Vec<Message>> {
    let mut messages = Vec::new();
    let mut flying: BTreeMap<(Cycle, u64), Message> = BTreeMap::new();
    while let Some(now) = flying.keys().map(|key| key.0).take(1).chain(replay.next_due()).min() {
        while let Some(first) = flying.first_entry().filter(|first| first.key().0 == now) {
            replay.delivered(first.remove(), now);
        }
        while let Some(message) = replay.pop_due(now)? {
            assert_eq!(message.created, now, "`next_due` jumped over a message");
            flying.insert((now + latency(message.tag), message.tag), message);
            messages.push(message);
        }
    }
    replay.finish().map(|()| messages)
}

/// Every message, when each takes 10 cycles.
pub fn messages(bytes: impl AsRef<[u8]>) -> Result<Vec<Message>> {
    play(open(bytes, true)?, |_| 10)
}

/// The cycle and position of each of [`messages`].
pub fn created(bytes: impl AsRef<[u8]>) -> Vec<(Cycle, u64)> {
    messages(bytes).unwrap().iter().map(|message| (message.created, message.tag)).collect()
}

/// The cycle, source, destination and bytes of each of [`messages`].
pub fn rows(bytes: impl AsRef<[u8]>) -> Vec<[u64; 4]> {
    rows_with(bytes, &Reading::default())
}

pub fn rows_with(bytes: impl AsRef<[u8]>, reading: &Reading) -> Vec<[u64; 4]> {
    let row = |it: &Message| [it.created, it.source.into(), it.destination.into(), it.bits / 8];
    play(open_with(bytes, reading).unwrap(), |_| 10).unwrap().iter().map(row).collect()
}

/// The error that these bytes cause, with the file's name cut to `trace`.
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    refusal_with(bytes, &Reading::default())
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, says: &str) {
    let error = refusal(bytes);
    assert!(error.contains(says), "{error}");
}

pub fn refusal_with(bytes: impl AsRef<[u8]>, reading: &Reading) -> String {
    let error: Error = open_with(bytes, reading).and_then(|it| play(it, |_| 10)).unwrap_err();
    format!("trace{}", error.to_string().split_once("-trace").expect("the file is named").1)
}

/// A netrace of read requests from node 0 to node 63, each with its cycle and its list.
pub fn netrace(packets: &[(Cycle, Vec<u32>)]) -> Vec<u8> {
    let count = (packets.len() as u64).to_le_bytes();
    let lengths = [3u32.to_le_bytes(), 1u32.to_le_bytes()].concat();
    let start: [&[u8]; 6] = [b"UTJH", &1f32.to_le_bytes(), &[0; 30], &[64, 0], &[0; 8], &count];
    let rest: [&[u8]; 5] = [&lengths, &[0xaa; 8], b"hi\0", &[0; 16], &count];
    let mut file = [start.concat(), rest.concat()].concat();
    for (id, (cycle, waiters)) in (0u32..).zip(packets) {
        file.extend(cycle.to_le_bytes());
        file.extend(id.to_le_bytes());
        file.extend([0, 0, 0, 0, 1, 0, 63, 0, waiters.len() as u8]);
        file.extend(waiters.iter().flat_map(|waiter| waiter.to_le_bytes()));
    }
    file
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    read_all(flate2::read::GzEncoder::new(bytes, Default::default()))
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    read_all(bzip2::read::BzEncoder::new(bytes, Default::default()))
}

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}
