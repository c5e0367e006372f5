//! The files that one command writes into a folder, which replace only its own unchanged output.
//!
//! A hidden manifest beside them holds the digest and the name of each, as `sha256sum` prints them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::digest;
use super::error::{Error, Result};
use super::output::{OutputFile, cannot_write, is_device, refuse_overwriting, write_whole};

/// A file's name within the folder, and what it is to hold.
pub type Contents = (String, Vec<u8>);

#[derive(Debug, Clone)]
pub struct OutputSet {
    folder: PathBuf,
    manifest: PathBuf,
    /// These are never replaced or removed.
    inputs: Vec<PathBuf>,
    /// Whether files that the user has made or edited are replaced too.
    force: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    name: String,
    digest: String,
}

type Manifest = BTreeSet<Entry>;

impl OutputSet {
    /// Sets of different names can share a folder.
    pub fn new(folder: &Path, name: &str, inputs: Vec<PathBuf>, force: bool) -> Self {
        let manifest = folder.join(format!(".{name}.flitwise"));
        Self { folder: folder.into(), manifest, inputs, force }
    }

    /// The set of one file and any that go with it, and that file's name in it.
    pub fn around(file: &Path, inputs: Vec<PathBuf>, force: bool) -> Result<(Self, String)> {
        refuse_overwriting(file, &inputs)?;
        OutputFile::create(file)?;
        let name = file.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| Error::new("the name is not UTF-8").in_file(file))?;
        Ok((Self::new(file.parent().unwrap_or(file), name, inputs, force), name.into()))
    }

    /// Writes a set of one file.
    pub fn write_alone(
        file: &Path,
        bytes: Vec<u8>,
        inputs: Vec<PathBuf>,
        force: bool,
    ) -> Result<()> {
        let (set, name) = Self::around(file, inputs, force)?;
        set.replace(vec![(name, bytes)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn is_input(&self, name: &str) -> bool {
        refuse_overwriting(&self.path(name), &self.inputs).is_err()
    }

    pub fn has_manifest(&self) -> bool {
        self.manifest.exists()
    }

    /// Finds before the work what would keep these files from being written, or the older ones from
    /// being replaced.
    pub fn check(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| self.create(name).map(drop))?;
        let manifest = self.read();
        let listed = manifest.iter().map(|it| it.name.as_str()).filter(|it| !self.is_input(it));
        self.refuse_losing(names.iter().copied().chain(listed), &manifest)
    }

    /// A file to fill, and then to [`add`](Self::add).
    pub fn create(&self, name: &str) -> Result<OutputFile> {
        refuse_overwriting(&self.path(name), &self.inputs)?;
        OutputFile::create(&self.path(name))
    }

    /// Makes these the whole set: its other files are stale, and are removed.
    pub fn replace(&self, files: Vec<Contents>) -> Result<()> {
        // All are written before any is named, or a full disk would leave a mix of two sets.
        let drafts = files.iter().map(|(name, bytes)| self.create(name)?.fill(bytes));
        self.replace_by(drafts.collect::<Result<_>>()?)
    }

    /// Likewise, with files that have been [created](Self::create) and filled.
    pub fn replace_by(&self, drafts: Vec<OutputFile>) -> Result<()> {
        let is_new = |name: &str| drafts.iter().any(|it| it.path() == self.path(name));
        let names = self.read().into_iter().map(|it| it.name);
        let stale = names.filter(|it| !is_new(it) && !self.is_input(it)).collect();
        self.commit(drafts, &stale)
    }

    pub fn add(&self, drafts: Vec<OutputFile>) -> Result<()> {
        self.commit(drafts, &BTreeSet::new())
    }

    /// Takes files that the manifest lacks for the set's own, once each has a copy in `copies`.
    pub fn adopt(&self, names: &[String], copies: &Path) -> Result<()> {
        let mut manifest = self.read();
        for name in names {
            let copy = copies.join(name);
            let digest = fs::copy(self.path(name), &copy).and_then(|_| digest::of_file(&copy));
            let digest = digest.map_err(|cause| cannot_write(&copy, cause))?;
            manifest.insert(Entry { name: name.clone(), digest });
        }
        self.write(&manifest)
    }

    fn commit(&self, mut drafts: Vec<OutputFile>, stale: &BTreeSet<String>) -> Result<()> {
        let mut new = Manifest::new();
        for draft in &mut drafts {
            let name = draft.path().strip_prefix(&self.folder).unwrap_or(draft.path());
            let name = name.to_string_lossy().into_owned();
            new.extend(draft.digest()?.map(|digest| Entry { name, digest }));
        }
        if new.is_empty() {
            return drafts.into_iter().try_for_each(OutputFile::commit);
        }
        // A file that holds the new contents already loses nothing.
        let mut manifest = &self.read() | &new;
        let touched: BTreeSet<_> = new.iter().map(|it| &it.name).chain(stale).collect();
        self.refuse_losing(touched.iter().map(|name| name.as_str()), &manifest)?;
        let _deferral = super::interrupt::defer();
        // With both editions listed, a command that is killed here still knows its files.
        self.write(&manifest)?;
        drafts.into_iter().try_for_each(OutputFile::commit)?;
        for path in stale.iter().map(|name| self.path(name)).filter(|path| path.is_file()) {
            let failed = |cause| Error::new(format!("cannot remove the stale file: {cause}"));
            fs::remove_file(&path).map_err(|cause| failed(cause).in_file(&path))?;
        }
        manifest.retain(|entry| new.contains(entry) || !touched.contains(&entry.name));
        self.write(&manifest)
    }

    /// Refuses if one of these files holds what the manifest does not list for it.
    fn refuse_losing<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        manifest: &Manifest,
    ) -> Result<()> {
        let is_the_users = |name: &&str| {
            let path = self.path(name);
            let is_listed = |digest| manifest.contains(&Entry { name: name.to_string(), digest });
            path.is_file() && !is_device(&path) && !digest::of_file(&path).is_ok_and(is_listed)
        };
        let names: BTreeSet<_> = names.filter(|_| !self.force).collect();
        let lost: Vec<_> = names.into_iter().filter(is_the_users).collect();
        let [first, others @ ..] = &lost[..] else { return Ok(()) };
        let mut message =
            "this file has been edited, or was not written by this command".to_owned();
        if !others.is_empty() {
            message += &format!("; the same goes for {}", others.join(", "));
        }
        Err(Error::new(message)
            .in_file(&self.path(first))
            .remedy("move it away, write to another place, or replace it with `--force`"))
    }

    /// Without a manifest that can be read, no file is the set's own.
    fn read(&self) -> Manifest {
        let is_inside =
            |name: &str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        let text = fs::read_to_string(&self.manifest).unwrap_or_default();
        let entries = text.lines().filter_map(|line| line.split_once("  "));
        let entries = entries.filter(|&(_, name)| is_inside(name));
        entries.map(|(digest, name)| Entry { name: name.into(), digest: digest.into() }).collect()
    }

    fn write(&self, manifest: &Manifest) -> Result<()> {
        let lines = manifest.iter().map(|Entry { name, digest }| format!("{digest}  {name}\n"));
        write_whole(&self.manifest, lines.collect::<String>().as_bytes())
    }
}
