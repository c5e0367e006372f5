//! The bytes of a trace, unpacked: from a file or a pipe, plain, gzip or bzip2.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

pub type Bytes = Box<dyn Read + Send>;

/// Enough to tell every format and packing apart.
const SIGNATURE: usize = 8;

/// An open trace, not yet read past its signature.
pub struct Input {
    pub path: PathBuf,
    pub bytes: Bytes,
    signature: Vec<u8>,
    file: File,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |message, remedy| Err(Error::new(message).in_file(path).remedy(remedy));
        if path.is_dir() {
            return refuse("this is a folder, not a trace", "name a file inside it");
        }
        let failed = |cause| cannot_read(cause).in_file(path);
        let file = File::open(path).map_err(failed)?;
        let (signature, bytes) =
            unpack(&file).and_then(|bytes| peek(bytes, SIGNATURE)).map_err(failed)?;
        if signature.is_empty() {
            let remedy = "a trace starts with the header `cycle,source,destination,bytes`";
            return refuse("the file is empty", remedy);
        }
        Ok(Self { path: path.into(), bytes, signature, file })
    }

    pub fn starts_with(&self, magic: &[u8]) -> bool {
        self.signature.starts_with(magic)
    }

    /// The bytes, and a way to have them again once they have been read to the end. What comes
    /// through a pipe is copied to a temporary file as it passes.
    pub fn rereadable(self) -> io::Result<(Bytes, Reread)> {
        if self.file.metadata()?.is_file() {
            return Ok((self.bytes, Reread(self.file)));
        }
        let copy = tempfile::tempfile().map_err(cannot_copy)?;
        Ok((Box::new(Copying { pipe: self.bytes, copy: copy.try_clone()? }), Reread(copy)))
    }
}

/// Gives a trace's bytes from the start again. Only the latest reading may be used.
pub struct Reread(File);

impl Reread {
    pub fn bytes(&mut self) -> io::Result<Bytes> {
        self.0.rewind()?;
        unpack(&self.0)
    }
}

/// The error for a failed read.
pub fn cannot_read(cause: io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    let message = match cause.kind() {
        UnexpectedEof => "the file is truncated".into(),
        InvalidData | InvalidInput => format!("the compressed data is damaged: {cause}"),
        _ => return Error::new(format!("cannot read the trace: {cause}")),
    };
    Error::new(message).remedy("copy or create the file again")
}

/// The first `count` bytes, or all if there are fewer, and the whole stream.
pub fn peek(mut bytes: Bytes, count: usize) -> io::Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::new();
    bytes.by_ref().take(count as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

fn unpack(file: &File) -> io::Result<Bytes> {
    let (signature, bytes) = peek(Box::new(file.try_clone()?), SIGNATURE)?;
    Ok(match signature[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
        _ => bytes,
    })
}

struct Copying {
    pipe: Bytes,
    copy: File,
}

impl Read for Copying {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pipe.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map_err(cannot_copy)?;
        Ok(count)
    }
}

fn cannot_copy(cause: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!("cannot keep a copy of the pipe in {}: {cause}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::super::Replay;
    use super::super::testing::{bzip2, created, gzip, play, refusal};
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
            for length in 4..packed.len() {
                let error = refusal(&packed[..length]);
                assert!(error.contains("truncated"), "{length}: {error}");
            }
        }
    }

    #[test]
    fn what_is_no_trace_is_named() {
        assert!(refusal("").starts_with("trace: the file is empty"));
        let folder = tempfile::tempdir().unwrap();
        let error = |path: &std::path::Path| Replay::open(path, 1, true).err().unwrap().to_string();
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
        let messages = play(Replay::open(path.as_ref(), 2, true).unwrap(), |_| 10).unwrap();
        assert_eq!(messages.iter().map(|message| message.created).collect::<Vec<_>>(), [3, 14]);
    }
}
