//! Files that the program writes: whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::digest;
use super::error::{Error, Result};
use super::interrupt::{self, Listed};

const DRAFT_PREFIX: &str = ".flitwise-";

/// A buffered file that takes its name only at [`commit`](Self::commit). If it is dropped before,
/// nothing is left and an older file of that name stands. A device or a pipe is written directly.
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file, and the file that it will become.
    draft: Option<(TempPath, PathBuf, Listed)>,
}

impl OutputFile {
    /// Opens at once, so that a path that cannot be written is found before a long run.
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|cause| cannot_write(path, cause))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let (file, draft) = match replaceable_file(path)? {
            None => (File::options().append(true).open(path)?, None),
            Some(target) => {
                let ((file, draft), listed) = draft_beside(&target)?;
                (file, Some((draft, target, listed)))
            }
        };
        Ok(Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, file), draft })
    }

    /// Writes all that the file is to hold, so that only its name is left to give.
    pub fn fill(mut self, bytes: &[u8]) -> Result<Self> {
        let written = self.write_all(bytes).and_then(|()| self.flush());
        written.map_err(|cause| cannot_write(&self.path, cause)).map(|()| self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Of all that has been written. A device or a pipe has none.
    pub fn digest(&mut self) -> Result<Option<String>> {
        let digest = |(draft, ..): &(TempPath, _, _)| digest::of_file(draft);
        let found = self.writer.flush().and_then(|()| self.draft.as_ref().map(digest).transpose());
        found.map_err(|cause| cannot_write(&self.path, cause))
    }

    /// Finishes the file and gives it its name.
    pub fn commit(self) -> Result<()> {
        let failed = |cause| cannot_write(&self.path, cause);
        drop(self.writer.into_inner().map_err(|error| failed(error.into_error()))?);
        let _deferral = interrupt::defer();
        match self.draft {
            Some((draft, target, _listed)) => draft.persist(target).map_err(|it| failed(it.error)),
            None => Ok(()),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes all of a file or none of it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    OutputFile::create(path)?.fill(bytes)?.commit()
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path)
        .map_err(|cause| Error::new(format!("cannot make the folder: {cause}")).in_file(path))
}

/// Whether a file is one that has not been given its name.
pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX))
}

/// Whether a path leads to a device, a pipe or anything else that is not replaced as a file is.
pub fn is_device(path: &Path) -> bool {
    matches!(replaceable_file(path), Ok(None))
}

/// The error for a failed write to `path`.
pub fn cannot_write(path: &Path, cause: io::Error) -> Error {
    let mut error = Error::new(format!("cannot write the file: {cause}")).in_file(path);
    error.is_closed_pipe = cause.kind() == io::ErrorKind::BrokenPipe;
    match cause.kind() {
        io::ErrorKind::NotFound => error.remedy("create its folder first"),
        io::ErrorKind::IsADirectory => error.remedy("name a file inside the folder"),
        _ => error,
    }
}

/// Keeps the kind, by which a closed pipe is known.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// A cell of a CSV file, with a quote before it if a spreadsheet would run it as a formula.
pub fn as_text(cell: &str) -> String {
    let is_number = cell.parse().is_ok_and(f64::is_finite);
    let would_run = cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    format!("{}{cell}", if would_run { "'" } else { "" })
}

/// Refuses an `output` that is one of `inputs`, however the two are spelt.
pub fn refuse_overwriting(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let Some(written) = identity(output).filter(|_| output.is_file()) else { return Ok(()) };
    match inputs.into_iter().find(|input| identity(input.as_ref()).as_ref() == Some(&written)) {
        None => Ok(()),
        Some(input) => {
            let message = format!("this would overwrite the input {}", input.as_ref().display());
            Err(Error::new(message).in_file(output).remedy("give the output another name"))
        }
    }
}

/// Refuses an `output` that would take the place of another.
pub fn refuse_sharing(output: &Path, other: Option<&Path>) -> Result<()> {
    let place = |path| {
        let file = replaceable_file(path).ok()??;
        Some((identity(file.parent()?)?, file.file_name()?.to_owned()))
    };
    if place(output).is_some_and(|it| other.and_then(place) == Some(it)) {
        let error = Error::new("two outputs have this name").in_file(output);
        return Err(error.remedy("give each its own"));
    }
    Ok(())
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok()
}

/// The regular file, old or new, at the end of `path`'s symbolic links, if that is where they lead.
fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        // This includes a dependency cycle of links, so the walk below ends.
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let mut target = std::path::absolute(path)?;
    // /dev/stdout leads through one of these, also when the shell has sent it to a regular file.
    while !target.starts_with("/dev/fd") && !target.starts_with("/proc") {
        match fs::read_link(&target) {
            Ok(next) => target.set_file_name(next),
            Err(_) => return Ok(Some(target)),
        }
    }
    Ok(None)
}

fn draft_beside(target: &Path) -> io::Result<((File, TempPath), Listed)> {
    let names_a_folder = target.to_string_lossy().ends_with(std::path::is_separator);
    let folder = target.parent().filter(|_| !names_a_folder).ok_or(io::ErrorKind::IsADirectory)?;
    let (mut draft, listed) = interrupt::temporary(|| {
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX).suffix(".part").make_in(folder, |name| File::create_new(name))
    })?;
    // A disk that is full already would still make an empty file.
    let file = draft.as_file_mut();
    file.write_all(&[0]).and_then(|()| file.set_len(0)).and_then(|()| file.rewind())?;
    if target.exists() {
        // Opening it proves that the user may write it, which renaming would not ask.
        let old = File::options().append(true).open(target)?;
        draft.as_file().set_permissions(old.metadata()?.permissions())?;
    }
    Ok((draft.into_parts(), listed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(path: &Path, text: &str) -> OutputFile {
        let mut output = OutputFile::create(path).unwrap();
        output.write_all(text.as_bytes()).unwrap();
        output
    }

    #[test]
    fn the_old_file_stands_until_the_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "old").unwrap();
        drop(start(&path, "abandoned"));
        let output = start(&path, "new");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        output.commit().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_path_that_cannot_be_written_is_named_at_once() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["missing/out", "missing/", "."] {
            let path = folder.path().join(name);
            let error = OutputFile::create(&path).err().unwrap().to_string();
            assert!(error.starts_with(&format!("{}: cannot write", path.display())), "{error}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_kept_and_permissions_are_the_usual_ones() {
        let folder = tempfile::tempdir().unwrap();
        let [link, real, usual] = ["link", "real", "usual"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("real", &link).unwrap();
        start(&link, "text").commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "text");
        fs::write(&usual, "").unwrap();
        assert_eq!(real.metadata().unwrap().permissions(), usual.metadata().unwrap().permissions());
        assert!(refuse_overwriting(&link, [&real]).is_err());
        assert!(refuse_overwriting(&folder.path().join("./real"), [&real]).is_err());
    }

    #[cfg(unix)]
    #[test]
    fn devices_and_open_descriptors_are_never_replaced() {
        use std::os::fd::AsRawFd;
        let file = tempfile::NamedTempFile::new().unwrap();
        for path in ["/dev/null".into(), format!("/dev/fd/{}", file.as_raw_fd())] {
            assert_eq!(replaceable_file(Path::new(&path)).unwrap(), None);
        }
    }
}
