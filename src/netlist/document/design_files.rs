//! Switch designs, routing tables and technologies that live in their own files.

use std::collections::btree_map::Entry;

use super::parse::{self, Parser};
use super::{Document, Node, Source, Value};
use crate::base::error::{Error, Result};
use crate::netlist::fault::{dotted, shown};

const TECHNOLOGY: [&str; 2] = ["cost", "technology"];
const BUILT_IN_TECHNOLOGY: &str = include_str!("../../../hw/tech/45nm.toml");

impl Document {
    /// A copy in which each table that names a `file` also has that file's keys.
    pub fn with_design_files(&self) -> Result<Self> {
        let mut whole = self.clone();
        if let Some(Value::Table(designs)) = self.root.child("switch").map(|node| &node.value) {
            for name in designs.keys() {
                whole.add_file(["switch", name], "design")?;
            }
        }
        whole.add_file(["routing", "table"], "table")?;
        if !whole.add_file(TECHNOLOGY, "technology")? {
            let built_in = Parser::new(BUILT_IN_TECHNOLOGY, &Source::Text, 0).table()?;
            let mut table = Some(&mut whole.root);
            for key in TECHNOLOGY {
                table = table.and_then(|table| table.entry_or_table(key));
            }
            if let Some(table) = table {
                table.fill_from(built_in);
            }
        }
        Ok(whole)
    }

    /// Says whether the table names a file.
    fn add_file(&mut self, [section, name]: [&str; 2], noun: &str) -> Result<bool> {
        let file = [section, name, "file"];
        // A `file` that is not text is refused when the table is read.
        let Some(Node { value: Value::Text(path), origin, .. }) =
            file.into_iter().try_fold(&self.root, Node::child)
        else {
            return Ok(false);
        };
        let key = dotted(&file.map(String::from));
        let naming = &self.sources[origin.source];
        let path = naming.folder().join(path);
        let text = parse::read(&path, self.bytes).map_err(|error| {
            let path = shown(&path.display().to_string());
            error.at(format_args!("{}: {key}: {path}", naming.place(origin.line)))
        })?;
        let source = Source::File(path);
        let from_file = Parser::new(&text, &source, self.sources.len()).table()?;
        if let Some(inner) = from_file.child("file") {
            let error = Error::new(format!("a {noun} file cannot name another"))
                .remedy("name the other file in the netlist, and override its keys there");
            return Err(error.at(format_args!("{}: {key}", source.place(inner.origin.line))));
        }
        self.bytes += text.len();
        self.sources.push(source);
        if let Some(table) = self.root.entry(section).and_then(|all| all.entry(name)) {
            table.fill_from(from_file);
        }
        Ok(true)
    }
}

impl Node {
    fn entry(&mut self, key: &str) -> Option<&mut Node> {
        match &mut self.value {
            Value::Table(table) => table.get_mut(key),
            _ => None,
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
