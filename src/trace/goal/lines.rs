//! The lines of a schedule, without their comments.

use std::io::{BufRead, Read};

use crate::base::error::{Error, Result};
use crate::trace::input::cannot_read;

const MAX_LINE_BYTES: u64 = 1 << 20;

/// Reads text in which every line ends in LF.
pub struct Lines<R> {
    text: R,
    raw: Vec<u8>,
    code: Vec<u8>,
    /// Of the last line that was read, from 1.
    pub number: u64,
    /// The line of a `/*` that has not been closed.
    open_comment: Option<u64>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, raw: Vec::new(), code: Vec::new(), number: 0, open_comment: None }
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.raw.clear();
        self.number += 1;
        let mut rationed = self.text.by_ref().take(MAX_LINE_BYTES + 1);
        match rationed.read_until(b'\n', &mut self.raw).map_err(cannot_read)? as u64 {
            0 => {
                let Some(line) = self.open_comment else { return Ok(false) };
                self.number = line;
                Err(Error::new("this comment is never closed").remedy("end it with `*/`"))
            }
            1..=MAX_LINE_BYTES => {
                self.strip_comments();
                Ok(true)
            }
            _ => Err(Error::new(format!(
                "the line is longer than the limit of {MAX_LINE_BYTES} bytes"
            ))),
        }
    }

    pub fn code(&self) -> &[u8] {
        self.code.trim_ascii()
    }

    fn strip_comments(&mut self) {
        self.code.clear();
        let mut rest = &self.raw[..];
        loop {
            rest = match (self.open_comment, rest) {
                (_, []) | (None, [b'/', b'/', ..] | [b'#', ..]) => return,
                (Some(_), [b'*', b'/', rest @ ..]) => {
                    self.open_comment = None;
                    rest
                }
                (Some(_), [_, rest @ ..]) => rest,
                (None, [b'/', b'*', rest @ ..]) => {
                    self.open_comment = Some(self.number);
                    self.code.push(b' ');
                    rest
                }
                // A no-break space, as text pasted from a paper or a web page has.
                (None, [0xc2, 0xa0, rest @ ..]) => {
                    self.code.push(b' ');
                    rest
                }
                (None, [byte, rest @ ..]) => {
                    self.code.push(*byte);
                    rest
                }
            }
        }
    }
}
