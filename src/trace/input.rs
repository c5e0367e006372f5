//! The bytes of a trace, unpacked: from a file or a pipe, plain, gzip or bzip2.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::base::error::{Error, Result};
use crate::base::input::decoded;

pub type Bytes = Box<dyn Read + Send>;

/// Enough to tell every packing apart.
const SIGNATURE: usize = 4;
/// How much a packed file may give, past an allowance, for each byte of its own.
const MAX_EXPANSION: u64 = 200;
const UNPACKED_ALLOWANCE: u64 = 64 << 20;

/// An open file, which can be read from its start any number of times.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    store: Arc<Mutex<Store>>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |message, remedy| Err(Error::new(message).in_file(path).remedy(remedy));
        if path.is_dir() {
            return refuse("this is a folder, not a file", "name a file inside it");
        }
        let store = Store::open(path).map_err(|cause| cannot_read(cause).in_file(path))?;
        let input = Self { path: path.into(), store: Arc::new(store.into()) };
        if input.head(1)?.is_empty() {
            return refuse("the file is empty", "copy or create it again");
        }
        Ok(input)
    }

    /// A new reading.
    pub fn bytes(&self) -> Result<Bytes> {
        let packed = Arc::new(AtomicU64::new(0));
        let place = Place { store: self.store.clone(), offset: packed.clone() };
        let bytes = unpack(Box::new(place)).map_err(|cause| self.failed(cause))?;
        Ok(Box::new(Unpacked { bytes, packed, given: 0 }))
    }

    /// A new reading of a format that is text.
    pub fn text(&self) -> Result<Bytes> {
        Ok(Box::new(decoded(self.bytes()?)))
    }

    /// The first `count` bytes, or all if there are fewer.
    pub fn head(&self, count: usize) -> Result<Vec<u8>> {
        Ok(peek(self.bytes()?, count).map_err(|cause| self.failed(cause))?.0)
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        cannot_read(cause).in_file(&self.path)
    }
}

/// A file, or a temporary copy of as much as has come through a pipe.
struct Store {
    file: File,
    pipe: Option<File>,
}

impl Store {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Ok(Self { file, pipe: None });
        }
        Ok(Self { file: tempfile::tempfile().map_err(cannot_spill)?, pipe: Some(file) })
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(offset))?;
        match (self.file.read(buffer)?, &mut self.pipe) {
            (0, Some(pipe)) => {
                let count = pipe.read(buffer)?;
                self.file.write_all(&buffer[..count]).map_err(cannot_spill)?;
                Ok(count)
            }
            (count, _) => Ok(count),
        }
    }
}

/// How far one reading has come.
struct Place {
    store: Arc<Mutex<Store>>,
    offset: Arc<AtomicU64>,
}

impl Read for Place {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut store = self.store.lock().expect("no reading panics");
        let count = store.read_at(self.offset.load(Relaxed), buffer)?;
        self.offset.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// Keeps a small file from standing for one without end.
struct Unpacked {
    bytes: Bytes,
    packed: Arc<AtomicU64>,
    given: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.given += count as u64;
        if self.given > UNPACKED_ALLOWANCE.max(self.packed.load(Relaxed) * MAX_EXPANSION) {
            let message = format!("the file unpacks to more than {MAX_EXPANSION} times its size");
            let error = Error::new(message).remedy("if that is meant, unpack it first");
            return Err(io::Error::other(error));
        }
        Ok(count)
    }
}

/// The error for a failed read.
pub fn cannot_read(cause: io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    let cause = match cause.downcast::<Error>() {
        Ok(refusal) => return refusal,
        Err(cause) => cause,
    };
    let message = match cause.kind() {
        UnexpectedEof => "the file is truncated".into(),
        InvalidData | InvalidInput => format!("the compressed data is damaged: {cause}"),
        _ => return Error::new(format!("cannot read the file: {cause}")),
    };
    Error::new(message).remedy("copy or create the file again")
}

/// The first `count` bytes, or all if there are fewer, and the whole stream.
pub fn peek(mut bytes: Bytes, count: usize) -> io::Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::new();
    bytes.by_ref().take(count as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

fn unpack(bytes: Bytes) -> io::Result<Bytes> {
    let (signature, bytes) = peek(bytes, SIGNATURE)?;
    Ok(match signature[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
        _ => bytes,
    })
}

/// The error for a temporary file that cannot be made or written.
pub fn cannot_spill(cause: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!("a temporary file in {} failed: {cause}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_refused, bzip2, created, gzip, open_file, play, refusal};
    use std::io::Write;

    const TRACE: &[u8] = b"id,cycle,source,destination,bytes,after\na,0,0,1,8,b\nb,3,1,0,8,\n";

    #[test]
    fn packed_streams_are_read_one_after_another() {
        for pack in [gzip, bzip2] {
            assert_eq!(created([pack(&TRACE[..3]), pack(&TRACE[3..])].concat()), [(3, 1), (14, 0)]);
        }
    }

    #[test]
    fn a_packed_file_that_is_cut_anywhere_is_refused() {
        for packed in [gzip(TRACE), bzip2(TRACE)] {
            (4..packed.len()).for_each(|length| assert_refused(&packed[..length], "truncated"));
        }
    }

    #[test]
    fn what_is_no_trace_is_named() {
        assert!(refusal("").starts_with("trace: the file is empty"));
        let folder = tempfile::tempdir().unwrap();
        let error = |path: &std::path::Path| open_file(path).err().unwrap().to_string();
        assert!(error(folder.path()).contains("folder"));
        assert!(error(&folder.path().join("absent")).contains("absent: cannot read"));
    }

    #[cfg(unix)]
    #[test]
    fn a_pipe_replays() {
        use std::os::fd::AsRawFd;
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(&gzip(TRACE)).unwrap();
        drop(writer);
        let path = format!("/dev/fd/{}", reader.as_raw_fd());
        let messages = play(open_file(path.as_ref()).unwrap(), |_| 10).unwrap();
        assert_eq!(messages.iter().map(|message| message.created).collect::<Vec<_>>(), [3, 14]);
    }
}
