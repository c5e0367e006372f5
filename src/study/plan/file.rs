//! A plan as a sweep file.

use std::path::{Path, PathBuf};

use super::paths::{folder_of, move_assignment, seen_from};
use super::{Plan, Subject};
use crate::base::error::{Error, Result};
use crate::config::error::ConfigError;
use crate::netlist::{Document, Netlist};

/// The newest version of the format that this program reads.
pub const VERSION: u32 = 1;

impl Plan {
    /// Reads one sweep file, or any number of netlists.
    pub fn load(files: &[PathBuf]) -> Result<Self> {
        let mut plan = Self::default();
        for file in files {
            let document = Document::load(file)?;
            if !["netlist", "netlists", "vary"].iter().any(|key| document.has(key)) {
                let netlist = Some(Netlist::of(document).into());
                plan.netlist.push(Subject { file: file.clone(), netlist, ..Subject::default() });
            } else if files.len() == 1 {
                plan = Self::read(&document, folder_of(file))?;
            } else {
                let error = Error::new("a sweep file stands alone").in_file(file);
                return Err(error.remedy("name the other netlists in it"));
            }
        }
        plan.name_netlists()?;
        Ok(plan)
    }

    fn read(document: &Document, folder: &Path) -> Result<Self> {
        let located = |refusal| document.locate(refusal);
        document.check_version("sweep", VERSION.into()).map_err(located)?;
        let mut plan: Self = document.read().map_err(located)?;
        if plan.netlist.is_empty() {
            let refusal = ConfigError::new("netlist", "is missing");
            return Err(located(refusal.remedy("add a [[netlist]] table with a `file`")));
        }
        plan.set.splice(..0, plan.trace.take().map(|file| Self::trace_assignment(&file)));
        plan.move_paths(&|path| folder.join(path));
        plan.varied().for_each(|varied| varied.folder = folder.into());
        for subject in &mut plan.netlist {
            subject.netlist = Some(Netlist::load(&subject.file)?.into());
        }
        Ok(plan)
    }

    /// The text of a sweep file that stands at `path`.
    pub fn text(&self, path: &Path) -> Result<String> {
        let (mut plan, to) = (self.clone(), |file| seen_from(folder_of(path), file));
        plan.move_paths(&to);
        plan.varied().for_each(|varied| varied.rewrite(&to));
        plan.version = Some(VERSION);
        toml::to_string_pretty(&plan).map_err(|cause| Error::new(cause.to_string()).in_file(path))
    }

    /// Of the netlists, and in the assignments that do not vary.
    fn move_paths(&mut self, to: &dyn Fn(PathBuf) -> PathBuf) {
        for subject in &mut self.netlist {
            subject.file = to(subject.file.clone());
        }
        let own = self.netlist.iter_mut().flat_map(|subject| &mut subject.set);
        own.chain(&mut self.set).for_each(|assignment| move_assignment(assignment, to));
    }
}
