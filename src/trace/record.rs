//! Writes native traces: a run's messages with their deliveries, or another format's.

use std::fmt::{self, Display};
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::feed::{Entry, Position};
use super::native::{GROUP, SCHEMA};
use super::sheet::EVERYONE;
use crate::base::error::Result;
use crate::base::output::cannot_write;
use crate::base::packed::PackedFile;
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;

/// A record being written. The file appears only at [`finish`](Self::finish).
pub struct Recorder {
    path: PathBuf,
    file: PackedFile,
}

impl Recorder {
    /// Starts a record, packed if its name ends in `.gz` or `.bz2`.
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_columns(path, ",delivered,class,id")
    }

    /// Starts a trace with these columns after the four that all have.
    pub(super) fn with_columns(path: &Path, more: &str) -> Result<Self> {
        let mut recorder = Self { path: path.into(), file: PackedFile::create(path)? };
        recorder.line(format_args!("{}{more}", SCHEMA.header()))?;
        Ok(recorder)
    }

    /// Adds a message; `delivered` is `None` for one that had not arrived when the run ended.
    pub fn write(&mut self, id: u64, message: &Message, delivered: Option<Cycle>) -> Result<()> {
        let Message { created, source, class, .. } = message;
        let (destination, bytes) = (Destination(message.destination), message.bits / 8);
        let delivered = delivered.iter().format("");
        self.line(format_args!("{created},{source},{destination},{bytes},{delivered},{class},{id}"))
    }

    /// Adds a message, with its position as its id if there is a column `after`.
    pub(super) fn write_entry(&mut self, entry: Entry, after: Option<&[Position]>) -> Result<()> {
        let Entry { cycle, position, source, destination, bytes } = entry;
        let row = format_args!("{cycle},{source},{},{bytes}", Destination(destination));
        let Some(after) = after else { return self.line(row) };
        self.line(format_args!("{row},{position},{}", after.iter().format(" ")))
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<()> {
        self.file.commit(&self.path)
    }

    fn line(&mut self, line: fmt::Arguments) -> Result<()> {
        writeln!(self.file, "{line}").map_err(|cause| cannot_write(&self.path, cause))
    }
}

/// A message's destination, as a trace spells it.
pub struct Destination(pub TerminalId);

impl Display for Destination {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Message::EVERYONE => out.write_str(EVERYONE),
            group @ Message::LAST_GROUP.. => write!(out, "{GROUP} {}", Message::group(0) - group),
            terminal => terminal.fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::created;
    use super::*;

    fn record(name: &str) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let mut recorder = Recorder::create(&path).unwrap();
        recorder.write(0, &Message { created: 5, ..Message::new(1, 2, 64) }, Some(30)).unwrap();
        recorder
            .write(1, &Message { created: 4, class: 2, bits: 15, ..Message::new(3, 0, 0) }, None)
            .unwrap();
        assert!(!path.exists());
        recorder.finish().unwrap();
        std::fs::read(path).unwrap()
    }

    #[test]
    fn a_record_is_a_trace() {
        let text = record("run.csv");
        assert_eq!(
            text,
            b"cycle,source,destination,bytes,delivered,class,id\n5,1,2,64,30,0,0\n4,3,0,1,,2,1\n"
        );
        let (gzip, bzip2) = (record("run.csv.gz"), record("run.csv.bz2"));
        assert!(gzip.starts_with(&[0x1f, 0x8b]) && bzip2.starts_with(b"BZh"));
        for file in [text, gzip, bzip2] {
            assert_eq!(created(file), [(4, 1), (5, 0)]);
        }
    }
}
