//! An output file that is compressed if its name says so.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use bzip2::write::BzEncoder;
use flate2::write::GzEncoder;

use super::error::Result;
use super::output::{OutputFile, cannot_write};

/// An [`OutputFile`] that is packed if its name ends in `.gz` or `.bz2`.
pub enum PackedFile {
    Plain(OutputFile),
    Gzip(Box<BufWriter<GzEncoder<OutputFile>>>),
    Bzip2(Box<BufWriter<BzEncoder<OutputFile>>>),
}

impl PackedFile {
    pub fn create(path: &Path) -> Result<Self> {
        let file = OutputFile::create(path)?;
        let ends_in = |ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        Ok(if ends_in("gz") {
            Self::Gzip(Box::new(BufWriter::new(GzEncoder::new(file, Default::default()))))
        } else if ends_in("bz2") {
            Self::Bzip2(Box::new(BufWriter::new(BzEncoder::new(file, Default::default()))))
        } else {
            Self::Plain(file)
        })
    }

    /// Completes the file that was created at `path`, and gives it its name.
    pub fn commit(self, path: &Path) -> Result<()> {
        let file = match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(text) => {
                text.into_inner().map_err(io::Error::from).and_then(GzEncoder::finish)
            }
            Self::Bzip2(text) => {
                text.into_inner().map_err(io::Error::from).and_then(BzEncoder::finish)
            }
        };
        file.map_err(|cause| cannot_write(path, cause))?.commit()
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(text) => text,
            Self::Gzip(text) => text,
            Self::Bzip2(text) => text,
        }
    }
}

impl Write for PackedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
