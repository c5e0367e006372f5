//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::{interrupt, invocation};

pub fn print(text: impl Display) -> Result<()> {
    print_with(|out| write!(out, "{text}"))
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let _deferral = interrupt::defer();
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(document: &impl Serialize) -> Result<()> {
    print_with(|out| {
        serde_json::to_writer_pretty(&mut *out, document)?;
        writeln!(out)
    })
}

pub fn print_answer(answer: &(impl Display + Serialize), as_json: bool) -> Result<()> {
    print_either(answer, answer, as_json)
}

pub fn print_either(text: impl Display, json: &impl Serialize, as_json: bool) -> Result<()> {
    if as_json {
        print_json(json)?;
    }
    if !as_json || invocation::is_captured() { print(text) } else { Ok(()) }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}
