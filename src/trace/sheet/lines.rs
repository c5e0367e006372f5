//! Text on its way to the CSV parser, which counts only LF as a line and limits no row's length.

use std::io::{self, Read};

use crate::trace::input::Bytes;

/// Ends every line with LF alone, the last one too.
pub struct LineFeeds {
    bytes: Bytes,
    previous: u8,
}

impl LineFeeds {
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes: Box::new(bytes.chain(&b"\n"[..])), previous: 0 }
    }
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.bytes.read(buffer)?;
            let mut kept = 0;
            for index in 0..count {
                let byte = buffer[index];
                if (self.previous, byte) != (b'\r', b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.previous = byte;
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Seems to end after `ration` more bytes, and tells whether an end was met.
pub struct Rationed {
    pub bytes: Bytes,
    pub ration: usize,
    pub ran_out: bool,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.by_ref().take(self.ration as u64).read(buffer)?;
        self.ration -= count;
        self.ran_out = count == 0;
        Ok(count)
    }
}
