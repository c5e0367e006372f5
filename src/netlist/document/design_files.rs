//! Switch designs, routing tables, edge lists and technologies that live in their own files.

use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::parse::{self, Parser};
use super::{Document, Node, Source, Value};
use crate::base::error::{Error, Result};
use crate::component::cost::Technology;
use crate::config::error::{dotted, shown};

const TECHNOLOGY: [&str; 2] = ["cost", "technology"];

/// Parsed once, since a study checks thousands of netlists.
static BUILT_IN_TECHNOLOGY: LazyLock<Node> = LazyLock::new(|| {
    Parser::new(Technology::BUILT_IN, &Source::Text, 0).table().expect("the built-in file is TOML")
});

impl Document {
    /// A copy in which each table that names a `file` also has that file's keys.
    pub fn with_design_files(&self) -> Result<Self> {
        let mut whole = self.clone();
        for name in self.keys(&["switch"]) {
            whole.add_file(["switch", name], "design")?;
        }
        whole.add_edge_list(&["network"])?;
        for name in self.keys(&["subnetwork"]) {
            whole.add_edge_list(&["subnetwork", name])?;
        }
        whole.add_file(["routing", "table"], "table")?;
        if !whole.add_file(TECHNOLOGY, "technology")? {
            whole.root.fill_at(TECHNOLOGY, BUILT_IN_TECHNOLOGY.clone());
        }
        Ok(whole)
    }

    /// The path and text of the `file` that a table names, if it names one.
    fn read_file(&mut self, table: &[&str]) -> Result<Option<(PathBuf, String)>> {
        // A `file` that is not text is refused when the table is read.
        let file = self.node_at(table.iter().copied().chain(["file"]));
        let Some(Node { value: Value::Text(path), origin, .. }) = file else { return Ok(None) };
        let naming = &self.sources[origin.source];
        let path = naming.folder().join(path);
        let text = parse::read(&path, self.bytes).map_err(|error| {
            let path = shown(&path.display().to_string());
            error.at(format_args!("{}: {}: {path}", naming.place(origin.line), file_key(table)))
        })?;
        self.bytes += text.len();
        Ok(Some((path, text)))
    }

    fn add_edge_list(&mut self, table: &[&str]) -> Result<()> {
        if let Some((path, text)) = self.read_file(table)? {
            self.sources.push(Source::File(path.clone()));
            self.edge_lists.insert(table.join("."), (path, text));
        }
        Ok(())
    }

    /// The path and text of the file that a network's table names.
    pub fn edge_list(&self, table: &[&str]) -> &(PathBuf, String) {
        &self.edge_lists[&table.join(".")]
    }

    /// Says whether the table names a file.
    fn add_file(&mut self, [section, name]: [&str; 2], noun: &str) -> Result<bool> {
        let Some((path, text)) = self.read_file(&[section, name])? else { return Ok(false) };
        let source = Source::File(path);
        let from_file = Parser::new(&text, &source, self.sources.len()).table()?;
        if let Some(inner) = from_file.child("file") {
            let error = Error::new(format!("a {noun} file cannot name another"))
                .remedy("name the other file in the netlist, and override its keys there");
            let (place, key) = (source.place(inner.origin.line), file_key(&[section, name]));
            return Err(error.at(format_args!("{place}: {key}")));
        }
        self.sources.push(source);
        self.root.fill_at([section, name], from_file);
        Ok(true)
    }
}

fn file_key(table: &[&str]) -> String {
    dotted(&table.iter().chain(&["file"]).map(|&key| key.into()).collect::<Vec<_>>())
}

impl Node {
    fn fill_at(&mut self, path: [&str; 2], beneath: Node) {
        if let Some(table) = path.into_iter().try_fold(self, Self::entry_or_table) {
            table.fill_from(beneath);
        }
    }

    fn entry_or_table(&mut self, key: &str) -> Option<&mut Node> {
        let empty = Node::new(Value::Table(Default::default()), self.origin);
        match &mut self.value {
            Value::Table(table) => Some(table.entry(key.into()).or_insert(empty)),
            _ => None,
        }
    }

    /// Takes the keys that this table lacks, and so on in the tables that both have.
    fn fill_from(&mut self, beneath: Node) {
        let (Value::Table(own), Value::Table(beneath)) = (&mut self.value, beneath.value) else {
            return;
        };
        for (key, node) in beneath {
            match own.entry(key) {
                Entry::Vacant(place) => _ = place.insert(node),
                Entry::Occupied(place) if place.get().assigned => {}
                Entry::Occupied(place) => place.into_mut().fill_from(node),
            }
        }
    }
}
