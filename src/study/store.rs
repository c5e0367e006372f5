//! The folder of finished points, each in a file that is named by all that decides its result.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde_json::json;

use super::point::{Point, Replayed};
use super::row::Row;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::base::output::{is_draft, make_folder, write_whole};
use crate::netlist::Extensions;
use crate::trace::{self, Reading};

/// Of the folder's layout, its keys and its rows.
const VERSION: u32 = 1;

#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    /// The digest of the program's source, since builds of one version may differ in their results.
    build: &'static str,
    /// So that a file is read once, unless it changes.
    digests: Mutex<HashMap<Edition, String>>,
}

/// A file, with its length and the time of its last change.
type Edition = (PathBuf, u64, Option<SystemTime>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key(String);

impl Store {
    /// The store inside a sweep's folder.
    pub fn new(out: &Path) -> Self {
        Self {
            folder: out.join("points"),
            build: env!("FLITWISE_SOURCE_DIGEST"),
            digests: Mutex::default(),
        }
    }

    /// Makes its folder, or checks the version of one that is there.
    pub fn make(&self) -> Result<()> {
        make_folder(&self.folder)?;
        let mark = self.folder.join("version");
        match fs::read_to_string(&mark) {
            Ok(text) if text.trim() != VERSION.to_string() => {
                let message =
                    format!("the folder is not of version {VERSION}, which this program reads");
                Err(Error::new(message).in_file(&mark).remedy("give another --out"))
            }
            // Writing it again finds a folder that takes no files, before anything is simulated.
            _ => write_whole(&mark, format!("{VERSION}\n").as_bytes()),
        }
    }

    pub fn key(&self, point: &Point) -> Result<Key> {
        let trace = point.trace.as_ref().map(|trace| self.contents(trace)).transpose()?;
        let (netlist, files) = point.resolved()?.contents();
        let files: Vec<_> = files.iter().map(|file| self.digest(file)).collect::<Result<_>>()?;
        let program = self.extended_program()?;
        let all = json!([VERSION, self.build, program, netlist, files, trace]);
        Ok(Key(digest::of_bytes(all.to_string().as_bytes())[..32].into()))
    }

    /// The digest of a program that adds parts of its own, whose source the build's digest leaves out.
    fn extended_program(&self) -> Result<Option<String>> {
        let digest = || {
            let unknown = |error| Error::new(format!("cannot find this program: {error}"));
            self.digest(&std::env::current_exe().map_err(unknown)?)
        };
        Extensions::installed().has_additions().then(digest).transpose()
    }

    /// A file that is not whole, as after a loss of power, counts as none.
    pub fn recall(&self, key: &Key) -> Option<Row> {
        serde_json::from_slice(&fs::read(self.file(key)).ok()?).ok()
    }

    pub fn keep(&self, key: &Key, row: &Row) -> Result<()> {
        let _deferral = interrupt::defer();
        write_whole(&self.file(key), format!("{}\n", json!(row)).as_bytes())
    }

    /// Removes what a process that was killed had not finished writing. Only for when no other is
    /// at work here.
    pub fn tidy(&self) {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        files.map(|it| it.path()).filter(|it| is_draft(it)).for_each(|it| _ = fs::remove_file(it));
    }

    fn file(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}.json", key.0))
    }

    fn contents(&self, Replayed { file, reading }: &Replayed) -> Result<[Option<String>; 3]> {
        let map = reading.station_map.as_deref().map(|map| self.digest(map)).transpose()?;
        let options = Reading { station_map: None, warn: None, ..reading.clone() };
        let trace = if file.is_dir() { self.folder_digest(file) } else { self.digest(file) };
        Ok([Some(trace?), map, Some(format!("{options:?}"))])
    }

    /// Names count too, since they give the ranks.
    fn folder_digest(&self, folder: &Path) -> Result<String> {
        let listed =
            |file: &PathBuf| Ok(format!("{:?} {}\n", file.file_name(), self.digest(file)?));
        trace::files(folder).iter().map(listed).collect()
    }

    fn digest(&self, file: &Path) -> Result<String> {
        let unreadable = |cause| Error::new(format!("cannot read the file: {cause}")).in_file(file);
        let found = fs::metadata(file).map_err(unreadable)?;
        if !found.is_file() {
            return Err(Error::new("is no plain file, and every point reads it").in_file(file));
        }
        let state = (file.into(), found.len(), found.modified().ok());
        let mut digests = self.digests.lock().expect("nothing panics while it is held");
        if !digests.contains_key(&state) {
            digests.insert(state.clone(), digest::of_file(file).map_err(unreadable)?);
        }
        Ok(digests[&state].clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::netlist::Netlist;

    #[test]
    fn a_point_of_another_build_is_kept_but_never_recalled() {
        let folder = tempfile::tempdir().unwrap();
        let netlist = Netlist::load(Path::new("hw/crossbar16.toml")).unwrap().into();
        let assignments = vec!["run={warmup=0,cycles=20}".into()];
        let point = Point { netlist, assignments, seed: None, trace: None };
        let (this, other) =
            (Store::new(folder.path()), Store { build: "other", ..Store::new(folder.path()) });
        let recalls = |store: &Store| store.recall(&store.key(&point).unwrap()).is_some();
        other.make().unwrap();
        other.keep(&other.key(&point).unwrap(), &point.evaluate()).unwrap();
        this.make().unwrap();
        this.tidy();
        assert_eq!([recalls(&this), recalls(&other)], [false, true]);
    }
}
