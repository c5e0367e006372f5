//! The tables, the plots and the plan in a sweep's folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::output::make_folder;
use crate::base::output_set::{Contents, OutputSet};
use crate::cli::print::tell;
use crate::cli::study::{REPORT, RESULTS, outputs, replace};
use crate::report::page::plot_prefix;
use crate::study::plan::Plan;
use crate::study::summary::Summary;
use crate::study::sweep::Merged;

const SUMMARY: &str = "summary.csv";
pub const PLAN: &str = "plan.toml";
const NAMES: [&str; 4] = [RESULTS, SUMMARY, REPORT, PLAN];

pub struct Folder {
    outputs: OutputSet,
    /// `None` if the sweep was read from this folder's plan, which then stays as it is.
    plan: Option<String>,
}

impl Folder {
    /// Finds before the work what would keep a result from being written.
    pub fn open(out: &Path, plan: &Plan, inputs: Vec<PathBuf>, force: bool) -> Result<Self> {
        let (outputs, plan) = (outputs(out, inputs, force), plan.text(&out.join(PLAN))?);
        if !outputs.has_manifest() && NAMES.iter().all(|name| out.join(name).is_file()) {
            keep_copies(out, &outputs)?;
        }
        let is_there = fs::read_to_string(out.join(PLAN)).is_ok_and(|text| text == plan);
        outputs.check(if is_there { &[RESULTS, SUMMARY, REPORT] } else { &NAMES })?;
        let plan = (!is_there || !outputs.is_input(PLAN)).then_some(plan);
        Ok(Self { outputs, plan })
    }

    pub fn write(self, merged: &Merged, summary: &Summary, mut files: Vec<Contents>) -> Result<()> {
        let results = merged.write_results(self.outputs.create(RESULTS)?)?;
        let summary = summary.write_csv(self.outputs.create(SUMMARY)?)?;
        files.extend(self.plan.map(|text| (PLAN.into(), text.into())));
        replace(&self.outputs, vec![results, summary], files)
    }
}

/// Nothing tells whether the files of a finished sweep without a manifest were edited. With copies
/// of them the sweep can go on, and none is lost.
fn keep_copies(out: &Path, outputs: &OutputSet) -> Result<()> {
    let is_plot = |name: &str| name.starts_with(&plot_prefix(REPORT)) && name.ends_with(".svg");
    let files = fs::read_dir(out).into_iter().flatten().flatten().filter(|it| it.path().is_file());
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let names: Vec<_> = names.filter(|it| NAMES.contains(&it.as_str()) || is_plot(it)).collect();
    let mut folders = (1..).map(|number| out.join(format!("earlier-{number}")));
    let copies = folders.find(|folder| !folder.exists()).expect("the numbers have no end");
    make_folder(&copies)?;
    outputs.adopt(&names, &copies)?;
    tell(format_args!("note: the earlier tables and plots are kept in {}", copies.display()));
    Ok(())
}
