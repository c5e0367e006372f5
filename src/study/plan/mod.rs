//! What a sweep is asked to run. The fields are the keys of a sweep file; `docs/sweeps.md` has them.

mod axis;
mod cases;
mod equal;
mod file;
mod own_keys;
mod paths;
mod places;
mod plot;
mod share;
mod trace;
mod values;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::point::Point;
use super::saturation::Search;
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::config::values::Whole;
use crate::netlist::Netlist;
pub use axis::{Axis, Varied};
pub use cases::{Case, Parameter, Texts};
pub use paths::seen_from;
pub use plot::{Plot, PlotAxis};
pub use share::Share;
pub use trace::READING_KEYS;

/// Each takes a file, and about a kilobyte of memory.
pub const MAX_POINTS: usize = 200_000;

/// With two, one lucky pair would pass for certainty.
const FEWEST_SEEDS_FOR_CONFIDENCE: u32 = 3;
const MOST_SEEDS_FOR_CONFIDENCE: u32 = 30;

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default)]
pub struct Plan {
    version: Option<u32>,
    pub title: Option<String>,
    /// Short for `trace.file` in `set`, which it becomes once it is read.
    trace: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    set: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vary: Vec<Axis>,
    #[serde(deserialize_with = "count")]
    pub seeds: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub saturation: bool,
    pub load_key: Option<String>,
    pub resolution: Option<Share>,
    pub confidence: Option<Share>,
    #[serde(deserialize_with = "count")]
    pub max_seeds: Option<u32>,
    netlist: Vec<Subject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plot: Vec<Plot>,
}

/// A netlist of a sweep, with the changes that are its alone.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    #[serde(default)]
    name: String,
    file: PathBuf,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    set: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    vary: Vec<Axis>,
    /// Always there once the plan is loaded.
    #[serde(skip)]
    netlist: Option<Arc<Netlist>>,
}

fn count<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<u32>, D::Error> {
    Whole::<u32, 1, { MAX_POINTS as u64 }>::deserialize(input).map(|count| Some(count.0))
}

impl Plan {
    /// Adds what the command line sets and varies. That overrides all that a file says of the key.
    pub fn change(&mut self, set: Vec<String>, vary: Vec<Axis>) {
        let keys = set.iter().filter_map(|it| Some(it.split_once('=')?.0.trim()));
        let keys: HashSet<_> =
            keys.chain(vary.iter().flat_map(|axis| &axis.0).map(|it| it.key.as_str())).collect();
        for axes in self.netlist.iter_mut().map(|it| &mut it.vary).chain([&mut self.vary]) {
            axes.iter_mut().for_each(|axis| axis.0.retain(|it| !keys.contains(it.key.as_str())));
            axes.retain(|axis| !axis.0.is_empty());
        }
        let own = self.netlist.iter_mut().map(|it| &mut it.set).filter(|own| !own.is_empty());
        own.chain([&mut self.set]).for_each(|assignments| assignments.extend(set.iter().cloned()));
        self.vary.extend(vary);
    }

    pub fn trace_assignment(file: &Path) -> String {
        format!("trace.file={}", toml::Value::from(&*file.to_string_lossy()))
    }

    pub fn search(&self) -> Option<Search<'_>> {
        self.saturation.then(|| Search {
            key: self.load_key.as_deref().unwrap_or("traffic.load"),
            resolution: self.resolution.unwrap_or(Share { percent: 1.0 }),
        })
    }

    /// A point as it can be checked: the netlist of a search for saturation need not state a load.
    pub fn first_run(&self, point: &Point) -> Point {
        self.search().map_or_else(|| point.clone(), |search| search.probe(point, 0.5))
    }

    /// The seeds that each case has at least, and at most.
    pub fn seed_counts(&self) -> (u32, u32) {
        let seeds = self.seeds.unwrap_or(1);
        if self.confidence.is_none() {
            return (seeds, seeds);
        }
        let fewest = seeds.max(FEWEST_SEEDS_FOR_CONFIDENCE);
        (fewest, self.max_seeds.unwrap_or(MOST_SEEDS_FOR_CONFIDENCE.max(fewest)))
    }

    fn check_options(&self) -> Result<()> {
        let (fewest, most) = self.seed_counts();
        let complaint = if !self.saturation
            && (self.load_key.is_some() || self.resolution.is_some())
        {
            "a load key or a resolution is given, but no search for saturation".into()
        } else if self.confidence.is_none() && self.max_seeds.is_some() {
            "a limit on seeds is given, but no confidence to reach".into()
        } else if most < fewest {
            format!("the limit of {most} seeds is below the {fewest} that each case starts with")
        } else {
            return Ok(());
        };
        Err(Error::new(complaint))
    }

    fn varied(&mut self) -> impl Iterator<Item = &mut Varied> {
        let own = self.netlist.iter_mut().flat_map(|subject| &mut subject.vary);
        own.chain(&mut self.vary).flat_map(|axis| &mut axis.0)
    }

    /// A netlist without a name takes its file's, and its folder's too if that tells it apart.
    fn name_netlists(&mut self) -> Result<()> {
        let stem = |file: &Path| PathBuf::from(file.file_stem().unwrap_or_default());
        let mut uses = HashMap::new();
        for subject in self.netlist.iter().filter(|it| it.name.is_empty()) {
            *uses.entry(stem(&subject.file)).or_insert(0) += 1;
        }
        let mut names = HashSet::new();
        for Subject { name, file, .. } in &mut self.netlist {
            if name.is_empty() {
                let folder = paths::folder_of(file).file_name().filter(|_| uses[&stem(file)] > 1);
                *name =
                    Path::new(folder.unwrap_or_default()).join(stem(file)).display().to_string();
            }
            if !names.insert(name.clone()) {
                return Err(Error::new(format!("two netlists are named `{}`", shown(name)))
                    .remedy("give each a `name` of its own in a sweep file"));
            }
        }
        Ok(())
    }
}
