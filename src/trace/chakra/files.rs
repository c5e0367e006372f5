//! Finds the files of a trace in a folder or an archive, and the rank of each.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::groups::{self, Groups};
use super::rank::{Budget, Rank};
use crate::base::error::{Error, Result};
use crate::trace::input::{Input, cannot_read, cannot_spill};
use crate::trace::sheet::shown;

/// How much of a file [`is_archive`] looks at.
pub const TAR_HEADER: usize = 512;

pub fn is_archive(head: &[u8]) -> bool {
    head.get(257..263).is_some_and(|magic| magic == b"ustar\0" || magic == b"ustar ")
        && head.contains(&0)
}

/// What a file's name says that it holds.
enum Role {
    /// `prefix.N.et`, perhaps compressed.
    Rank {
        prefix: String,
        number: Option<u32>,
    },
    Json,
}

impl Role {
    fn of(path: &Path) -> Option<Self> {
        // Hidden files include the `._x.0.et` that macOS puts beside each file.
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        if name.starts_with('.') {
            return None;
        }
        if name.ends_with(".json") {
            return Some(Self::Json);
        }
        let stem = name.trim_end_matches(".gz").trim_end_matches(".bz2").strip_suffix(".et")?;
        let prefix = stem.trim_end_matches(|it: char| it.is_ascii_digit());
        let number = stem[prefix.len()..].parse().ok();
        Some(Self::Rank { prefix: path.with_file_name(prefix).display().to_string(), number })
    }
}

pub fn is_named_as_a_rank(path: &Path) -> bool {
    matches!(Role::of(path), Some(Role::Rank { .. }))
}

/// The files of a folder that are read, in order.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_read = |path: &PathBuf| match Role::of(path) {
        Some(Role::Rank { .. }) => true,
        Some(Role::Json) => path.is_file() && groups_at(path) != Ok(None),
        None => false,
    };
    let paths = fs::read_dir(folder).and_then(|it| it.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|cause| cannot_read(cause).in_file(folder))?;
    paths.retain(is_read);
    paths.sort();
    Ok(paths)
}

fn groups_at(path: &Path) -> Result<Option<Groups>> {
    groups_in(path, File::open(path).map_err(cannot_read)?)
}

fn groups_in(path: &Path, bytes: impl Read) -> Result<Option<Groups>> {
    groups::of_file(&path.file_name().unwrap_or_default().to_string_lossy(), bytes)
}

/// All that the files say.
#[derive(Default)]
pub struct Files {
    pub(super) ranks: BTreeMap<u32, Rank>,
    /// Those that JSON files list.
    pub(super) groups: Groups,
    /// Of the first rank's file.
    prefix: Option<String>,
    budget: Budget,
}

impl Files {
    pub fn of_folder(folder: &Path) -> Result<Self> {
        let mut files = Self::default();
        for path in in_folder(folder)? {
            let added = match Role::of(&path) {
                Some(Role::Rank { .. }) if !path.is_file() => {
                    Err(Error::new("this is no plain file"))
                }
                Some(Role::Rank { .. }) => files.add_rank(&path, Input::open(&path)?.bytes()?),
                _ => groups_at(&path).and_then(|groups| files.add_groups(groups)),
            };
            added.map_err(|error| error.in_file(&path))?;
        }
        files.unless_empty(
            "folder",
            "name a trace's file, or the folder that has a file for each rank",
        )
    }

    /// An archive, or one rank.
    pub fn of_file(input: &Input) -> Result<Self> {
        let mut files = Self::default();
        if !is_archive(&input.head(TAR_HEADER)?) {
            files.add_rank(&input.path, input.bytes()?)?;
            return Ok(files);
        }
        let mut archive = tar::Archive::new(input.bytes()?);
        for entry in archive.entries().map_err(damaged_archive)? {
            let entry = entry.map_err(damaged_archive)?;
            let path = PathBuf::from(&*String::from_utf8_lossy(&entry.path_bytes()));
            let added = files.add_entry(&path, entry);
            added.map_err(|error| error.in_file(&path).within(input.path.display()))?;
        }
        // The checksum of a compressed file comes after the archive's last entry.
        io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(cannot_read)?;
        files.unless_empty("tar archive", "unpack it, and name the trace's file")
    }

    fn add_entry(&mut self, path: &Path, mut entry: tar::Entry<impl Read>) -> Result<()> {
        let is_plain = entry.header().entry_type().is_file();
        match Role::of(path) {
            Some(Role::Json) if is_plain => self.add_groups(groups_in(path, entry)?),
            Some(Role::Rank { .. }) if is_plain => {
                // A copy, so that a compressed entry is unpacked as any file is, within its limit.
                let spill = |cause| cannot_read(cannot_spill(cause));
                let mut copy = tempfile::NamedTempFile::new().map_err(spill)?;
                if io::copy(&mut entry, &mut copy).map_err(cannot_read)? < entry.size() {
                    return Err(cannot_read(io::ErrorKind::UnexpectedEof.into()));
                }
                let bytes = Input::open(copy.path()).and_then(|it| it.bytes());
                self.add_rank(path, bytes.map_err(|error| Error::new(error.parts().1))?)
            }
            Some(Role::Rank { .. }) => Err(Error::new("this is no plain file")
                .remedy("unpack the archive, and name its folder")),
            _ => Ok(()),
        }
    }

    fn add_rank(&mut self, path: &Path, bytes: impl Read) -> Result<()> {
        let (prefix, number) = match Role::of(path) {
            Some(Role::Rank { prefix, number }) => (prefix, number.unwrap_or(0)),
            _ => (String::new(), 0),
        };
        let first = self.prefix.get_or_insert_with(|| prefix.clone());
        if *first != prefix {
            let name = |it: &str| shown(it.rsplit('/').next().unwrap_or(it).as_bytes());
            let (first, second) = (name(first), name(&prefix));
            return Err(Error::new(format!(
                "there are two traces, `{first}N.et` and `{second}N.et`"
            ))
            .remedy("give each a folder or an archive of its own"));
        }
        let Entry::Vacant(place) = self.ranks.entry(number) else {
            return Err(Error::new(format!("rank {number} has two files")).remedy("remove one"));
        };
        place.insert(Rank::read(number, bytes, &mut self.budget)?);
        Ok(())
    }

    fn add_groups(&mut self, groups: Option<Groups>) -> Result<()> {
        for (name, members) in groups.into_iter().flatten() {
            if self.groups.get(&name).is_some_and(|known| *known != members) {
                let name = shown(name.as_bytes());
                return Err(Error::new(format!("another file gives group `{name}` other ranks"))
                    .remedy("keep one file of process groups with the trace"));
            }
            self.groups.insert(name, members);
        }
        Ok(())
    }

    fn unless_empty(self, container: &str, remedy: &str) -> Result<Self> {
        if self.ranks.is_empty() {
            let message = format!("this {container} has no Chakra files, such as `name.0.et`");
            return Err(Error::new(message).remedy(remedy));
        }
        Ok(self)
    }
}

/// The `tar` crate quotes a damaged header as it is.
fn damaged_archive(cause: io::Error) -> Error {
    if cause.kind() != io::ErrorKind::Other || cause.get_ref().is_some_and(|it| it.is::<Error>()) {
        return cannot_read(cause);
    }
    Error::new(format!("the archive is damaged: {}", shown(cause.to_string().as_bytes())))
        .remedy("copy or create the file again")
}
