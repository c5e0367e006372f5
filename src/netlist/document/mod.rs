//! A netlist as a tree of values, each of which knows the file and line, or the `--set`, that
//! wrote it.

mod assign;
mod deserialize;
mod design_files;
mod flat;
mod parse;
mod resolved;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};
use crate::config::error::{Checked, ConfigError, dotted, shown};
use crate::config::tracked;
use crate::config::values::Whole;

#[derive(Debug, Clone)]
pub struct Document {
    root: Node,
    /// The netlist itself, then each `--set` in turn, then the design files.
    sources: Vec<Source>,
    /// The text read so far, which is limited over all files.
    bytes: usize,
    /// The path and text of each edge list, by the key of the table that names it.
    edge_lists: BTreeMap<String, (PathBuf, String)>,
}

#[derive(Debug, Clone)]
enum Source {
    File(PathBuf),
    Text,
    Set(String),
}

#[derive(Debug, Clone)]
struct Node {
    value: Value,
    origin: Origin,
    /// Whether it is the value of a `--set`, which takes nothing from a design file beneath it.
    assigned: bool,
}

#[derive(Debug, Clone)]
enum Value {
    Boolean(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
}

#[derive(Debug, Clone, Copy)]
struct Origin {
    source: usize,
    /// Counted from 1; 0 stands for the whole source.
    line: u32,
}

impl Node {
    fn new(value: Value, origin: Origin) -> Self {
        Self { value, origin, assigned: false }
    }

    fn read_under<T: DeserializeOwned>(&self, path: &[&str]) -> Checked<T> {
        let [outer, inner @ ..] = path else { return T::deserialize(self) };
        tracked::under(outer, || self.read_under(inner))
    }

    fn holds(&self, key: &str) -> bool {
        match &self.value {
            Value::Table(table) => table.iter().any(|(name, node)| name == key || node.holds(key)),
            Value::List(items) => items.iter().any(|node| node.holds(key)),
            _ => false,
        }
    }

    fn child(&self, segment: &str) -> Option<&Node> {
        match &self.value {
            Value::Table(table) => table.get(segment),
            Value::List(items) => items.get(segment.parse::<usize>().ok()?),
            _ => None,
        }
    }
}

impl Source {
    fn place(&self, line: u32) -> String {
        let name = match self {
            Self::File(path) => path.display().to_string(),
            Self::Text => "netlist".into(),
            Self::Set(assignment) => return format!("--set {}", shown(assignment)),
        };
        if line == 0 { name } else { format!("{name}:{line}") }
    }

    /// Where the paths that it gives start from.
    fn folder(&self) -> &Path {
        match self {
            Self::File(path) => path.parent().unwrap_or(path),
            Self::Text | Self::Set(_) => Path::new(""),
        }
    }
}

impl Document {
    pub fn load(path: &Path) -> Result<Self> {
        let text = parse::read(path, 0).map_err(|error| error.in_file(path))?;
        Self::new(&text, Source::File(path.into()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let source = Source::Text;
        parse::check_size(text.len()).map_err(|error| error.at(source.place(0)))?;
        Self::new(text, source)
    }

    fn new(text: &str, source: Source) -> Result<Self> {
        let root = parse::Parser::new(text, &source, 0).table()?;
        Ok(Self { root, sources: vec![source], bytes: text.len(), edge_lists: BTreeMap::new() })
    }

    pub fn remove(&mut self, section: &str) {
        if let Value::Table(sections) = &mut self.root.value {
            sections.remove(section);
        }
    }

    /// Reads the whole tree into a spec.
    pub fn read<T: DeserializeOwned>(&self) -> Checked<T> {
        T::deserialize(&self.root)
    }

    /// Refuses a file of a later `version`. That is read first and alone, since such a file may have
    /// keys that are unknown here.
    pub fn check_version(&self, noun: &str, newest: u64) -> Checked<()> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(default)]
            version: Whole<u64, 1, { u32::MAX as u64 }>,
        }
        let Versioned { version: Whole(version) } = self.read_at(&[], |key| key == "version")?;
        if version <= newest {
            return Ok(());
        }
        let message =
            format!("the {noun} is of version {version}, and this program reads {newest}");
        Err(ConfigError::new("version", message).remedy("install a newer flitwise"))
    }

    pub fn has(&self, section: &str) -> bool {
        self.has_at([section])
    }

    /// The keys of a table, in rising order.
    pub fn keys(&self, path: &[&str]) -> Vec<&str> {
        match self.node_at(path.iter().copied()).map(|node| &node.value) {
            Some(Value::Table(table)) => table.keys().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a top-level table has a key, at any depth.
    pub fn holds(&self, section: &str, key: &str) -> bool {
        self.root.child(section).is_some_and(|node| node.holds(key))
    }

    fn node_at<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Option<&Node> {
        path.into_iter().try_fold(&self.root, Node::child)
    }

    pub fn has_at<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> bool {
        self.node_at(path).is_some()
    }

    /// Reads some of the keys of one table into a spec. A table that is missing has no keys.
    pub fn read_at<T: DeserializeOwned>(
        &self,
        path: &[&str],
        keep: impl Fn(&str) -> bool,
    ) -> Checked<T> {
        let empty = Node::new(Value::Table(BTreeMap::new()), self.root.origin);
        let node = self.node_at(path.iter().copied()).unwrap_or(&empty);
        let value = match &node.value {
            Value::Table(table) => {
                let kept = table.iter().filter(|(key, _)| keep(key));
                Value::Table(kept.map(|(key, node)| (key.clone(), node.clone())).collect())
            }
            other => other.clone(),
        };
        Node { value, ..*node }.read_under(path)
    }

    /// Which `--set` wrote a dotted key, if one did. A later one has a greater number.
    pub fn set_order(&self, key: &str) -> Option<usize> {
        self.set_by(self.node_at(key.split('.'))?)
    }

    fn set_by(&self, node: &Node) -> Option<usize> {
        let source = node.origin.source;
        matches!(self.sources[source], Source::Set(_)).then_some(source)
    }

    /// The path that a dotted key gives, from the folder of the file that holds the key.
    pub fn path_at(&self, key: &str) -> Option<PathBuf> {
        let node = self.node_at(key.split('.'))?;
        let Value::Text(path) = &node.value else { return None };
        Some(self.sources[node.origin.source].folder().join(path))
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let path = |source: &Source| match source {
            Source::File(path) => Some(path.clone()),
            Source::Text | Source::Set(_) => None,
        };
        self.sources.iter().filter_map(path).collect()
    }

    /// The keys under one, itself included, whose values a `--set` gave.
    pub fn assigned_under(&self, key: &[String]) -> Vec<Vec<String>> {
        let Some(node) = self.node_at(key.iter().map(String::as_str)) else { return Vec::new() };
        match &node.value {
            _ if node.assigned => vec![key.into()],
            Value::Table(table) => (table.keys())
                .flat_map(|name| self.assigned_under(&[key, std::slice::from_ref(name)].concat()))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Places an error at its key.
    pub fn locate(&self, refusal: ConfigError) -> Error {
        refusal.error.at(self.place(&refusal.key))
    }

    /// A key, with the place that gives it or, if it is missing, the nearest table round it.
    pub fn place(&self, key: &[String]) -> String {
        let mut node = &self.root;
        for segment in key {
            let Some(child) = node.child(segment) else { break };
            node = child;
        }
        let place = self.sources[node.origin.source].place(node.origin.line);
        format!("{place}: {}", dotted(key))
    }
}
