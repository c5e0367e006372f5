//! The JSON of a trace: an array of events, read as a stream.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::base::error::{Error, Result};
use crate::trace::input::{Bytes, Input, cannot_read};

const MAX_EVENT_BYTES: usize = 1 << 20;
const ONE_ARRAY: &str = "a Tenstorrent NoC trace is one JSON array of events";

#[derive(Deserialize)]
#[serde(expecting = "an event")]
pub struct Event {
    pub timestamp: u64,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Marks the start or end of a kernel, or of a part of one.
    pub zone: Option<de::IgnoredAny>,
    pub proc: Option<String>,
    pub noc: Option<String>,
    pub sx: Option<i64>,
    pub sy: Option<i64>,
    pub dx: Option<i64>,
    pub dy: Option<i64>,
    pub mcast_start_x: Option<i64>,
    pub mcast_start_y: Option<i64>,
    pub mcast_end_x: Option<i64>,
    pub mcast_end_y: Option<i64>,
    pub num_bytes: Option<i64>,
    pub src_device_id: Option<i64>,
    pub dst_device_id: Option<i64>,
    pub run_host_id: Option<i64>,
    pub fabric_send: Option<FabricSend>,
}

#[derive(Deserialize)]
pub struct FabricSend {
    pub path: Option<Vec<Segment>>,
}

/// The part of a fabric write's path that lies on one chip.
#[derive(Deserialize)]
pub struct Segment {
    pub device: Option<i64>,
    pub noc: Option<String>,
    pub segment_start_x: Option<i64>,
    pub segment_start_y: Option<i64>,
    pub segment_end_x: Option<i64>,
    pub segment_end_y: Option<i64>,
    pub forward_x: Option<i64>,
    pub forward_y: Option<i64>,
    #[serde(default)]
    pub local_writes: Vec<LocalWrite>,
}

#[derive(Deserialize)]
pub struct LocalWrite {
    pub dx: Option<i64>,
    pub dy: Option<i64>,
    pub num_bytes: Option<i64>,
}

/// Shows each event in the file's order.
pub fn read(input: &Input, visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
    let mut array = Array { visit, count: 0, failure: None, taken: Rc::default() };
    let text = Rationed { bytes: input.text()?, taken: array.taken.clone() };
    let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, text));
    let Err(cause) = json.deserialize_seq(&mut array).and_then(|()| json.end()) else {
        return Ok(());
    };
    if cause.is_eof() && array.taken.get() > MAX_EVENT_BYTES {
        array.failure = Some(Error::new(format!("it is longer than {MAX_EVENT_BYTES} bytes")));
    }
    Err(match array.failure {
        Some(error) => {
            error.at(format_args!("{}: event {}", input.path.display(), array.count + 1))
        }
        None if cause.is_io() || cause.is_eof() => cannot_read(cause.into()),
        None if cause.to_string().starts_with("invalid type: map, expected an array") => {
            Error::new("this is a JSON object, such as a tt-npe workload, and is not supported")
                .remedy(ONE_ARRAY)
        }
        None => Error::new(cause.to_string()).remedy(ONE_ARRAY),
    })
}

struct Array<F> {
    visit: F,
    /// Of the events that were sound.
    count: u64,
    /// The next one's fault, which serde's own error cannot carry.
    failure: Option<Error>,
    /// The bytes that have been read since the last event.
    taken: Rc<Cell<usize>>,
}

impl<'de, F: FnMut(Event) -> Result<()>> Visitor<'de> for &mut Array<F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an array of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> std::result::Result<(), A::Error> {
        while let Some(event) = array.next_element()? {
            if let Err(error) = (self.visit)(event) {
                self.failure = Some(error);
                return Err(de::Error::custom("see `failure`"));
            }
            self.count += 1;
            self.taken.set(0);
        }
        Ok(())
    }
}

/// Seems to end in an event that is too long, since the JSON parser would hold one of any length.
struct Rationed {
    bytes: Bytes,
    taken: Rc<Cell<usize>>,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.taken.get() > MAX_EVENT_BYTES { 0 } else { self.bytes.read(buffer)? };
        self.taken.update(|taken| taken + count);
        Ok(count)
    }
}
