//! Text files that the program reads whole, and so only up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Error, Result};

const MAX_FILE_BYTES: usize = 16 << 20;

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8. Other bytes pass unchanged.
pub fn decoded<R: Read>(bytes: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The first `count` bytes of a file's [`decoded`] text, or all if there are fewer.
pub fn read_start(path: &Path, count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| decoded(file).take(count as u64).read_to_end(&mut bytes))
        .map_err(|cause| Error::new(format!("cannot read the file: {cause}")))?;
    Ok(bytes)
}

pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_start(path, MAX_FILE_BYTES + 1).map_err(|error| error.in_file(path))?;
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file is longer than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::new(message).in_file(path));
    }
    Ok(bytes)
}
