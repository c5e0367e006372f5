//! The messages of one file, each of which follows its length.

use std::io::{BufReader, Read};

use prost::Message;

use super::schema::{GlobalMetadata, MetadataOutline, Node, NodeOutline};
use crate::base::error::{Error, Result};
use crate::trace::input::cannot_read;

const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// An attribute takes two bytes of a file, and some thirty times that when decoded.
const MAX_ATTRIBUTES: usize = 1 << 16;
const MAX_VARINT_BYTES: usize = 10;

/// Whether a file starts with metadata: a version number, or an attribute's name.
pub fn starts_with_metadata(mut head: &[u8]) -> bool {
    let Ok(length) = prost::decode_length_delimiter(&mut head) else { return false };
    match head {
        [0x12, rest @ ..] => {
            let mut rest = rest;
            prost::decode_length_delimiter(&mut rest).is_ok_and(|it| it < length)
                && rest.first() == Some(&0x0a)
        }
        // The field's key is a line feed, so text could start like this, but not go on so.
        [0x0a, count, rest @ ..] => {
            let count = usize::from(*count);
            let is_version = |it: &[u8]| {
                it.first().is_some_and(u8::is_ascii_digit)
                    && it.contains(&b'.')
                    && it.iter().all(|it| it.is_ascii_alphanumeric() || b".-+".contains(it))
            };
            rest.get(..count).is_some_and(is_version)
                && (length == count + 2 || rest.get(count) == Some(&0x12))
        }
        _ => false,
    }
}

pub struct Stream<R> {
    bytes: BufReader<R>,
    message: Vec<u8>,
    /// Where the current message starts, and where the next one does.
    start: u64,
    end: u64,
}

impl<R: Read> Stream<R> {
    pub fn new(bytes: R) -> Self {
        Self { bytes: BufReader::new(bytes), message: Vec::new(), start: 0, end: 0 }
    }

    pub fn metadata(&mut self) -> Result<GlobalMetadata> {
        let metadata = self.next(|outline: MetadataOutline| outline.attr.len())?;
        metadata.ok_or_else(|| Error::new("the file is empty").remedy("copy or create it again"))
    }

    pub fn node(&mut self) -> Result<Option<Node>> {
        self.next(|outline: NodeOutline| outline.attr.len())
    }

    fn next<T: Message + Default, Outline: Message + Default>(
        &mut self,
        attributes: fn(Outline) -> usize,
    ) -> Result<Option<T>> {
        let Some(length) = self.length()? else { return Ok(None) };
        if length > MAX_MESSAGE_BYTES {
            let limit = MAX_MESSAGE_BYTES >> 20;
            return Err(self.damaged(format!("has {length} bytes, and the limit is {limit} MiB")));
        }
        self.message.clear();
        if self.read(length)? < length {
            return Err(self.truncated());
        }
        if length > 2 * MAX_ATTRIBUTES && attributes(self.decode()?) > MAX_ATTRIBUTES {
            return Err(self.damaged(format!("has more than {MAX_ATTRIBUTES} attributes")));
        }
        self.decode().map(Some)
    }

    fn length(&mut self) -> Result<Option<usize>> {
        self.start = self.end;
        self.message.clear();
        while self.message.last().is_none_or(|it| it & 0x80 != 0)
            && self.message.len() < MAX_VARINT_BYTES
        {
            if self.read(1)? == 0 {
                return if self.message.is_empty() { Ok(None) } else { Err(self.truncated()) };
            }
        }
        let length = prost::decode_length_delimiter(&self.message[..]);
        length.map(Some).map_err(|_| self.damaged("has no valid length".into()))
    }

    /// Memory grows with the bytes that come, not with those that are promised.
    fn read(&mut self, count: usize) -> Result<usize> {
        let read = self.bytes.by_ref().take(count as u64).read_to_end(&mut self.message);
        read.inspect(|&count| self.end += count as u64).map_err(cannot_read)
    }

    fn decode<T: Message + Default>(&self) -> Result<T> {
        T::decode(&self.message[..]).map_err(|cause| self.damaged(format!("is damaged ({cause})")))
    }

    fn truncated(&self) -> Error {
        self.damaged("is cut short: the file is truncated".into())
    }

    fn damaged(&self, complaint: String) -> Error {
        Error::new(format!("the protobuf message at byte {} {complaint}", self.start))
            .remedy("copy or create the file again, with Chakra's schema 0.0.4 or later")
    }
}
