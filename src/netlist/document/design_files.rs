//! Switch designs that live in their own files.

use std::collections::btree_map::Entry;

use super::parse::{self, Parser};
use super::{Document, Node, Source, Value};
use crate::base::error::{Error, Result};
use crate::netlist::fault::{dotted, shown};

impl Document {
    /// A copy in which each design that names a `file` also has that file's keys.
    pub fn with_design_files(&self) -> Result<Self> {
        let mut whole = self.clone();
        let Some(Value::Table(designs)) = self.root.child("switch").map(|node| &node.value) else {
            return Ok(whole);
        };
        for (name, design) in designs {
            // A `file` that is not text is refused when the design is read.
            let Some(Node { value: Value::Text(file), origin, .. }) = design.child("file") else {
                continue;
            };
            let key = dotted(&["switch".into(), name.clone(), "file".into()]);
            let naming = &self.sources[origin.source];
            let path = naming.folder().join(file);
            let text = parse::read(&path, whole.bytes).map_err(|error| {
                let path = shown(&path.display().to_string());
                error.at(format_args!("{}: {key}: {path}", naming.place(origin.line)))
            })?;
            let source = Source::File(path);
            let from_file = Parser::new(&text, &source, whole.sources.len()).table()?;
            if let Some(inner) = from_file.child("file") {
                let error = Error::new("a design file cannot name another")
                    .remedy("name the other file in the netlist, and override its keys there");
                return Err(error.at(format_args!("{}: {key}", source.place(inner.origin.line))));
            }
            whole.bytes += text.len();
            whole.sources.push(source);
            if let Some(design) = whole.root.entry("switch").and_then(|all| all.entry(name)) {
                design.fill_from(from_file);
            }
        }
        Ok(whole)
    }
}

impl Node {
    fn entry(&mut self, key: &str) -> Option<&mut Node> {
        match &mut self.value {
            Value::Table(table) => table.get_mut(key),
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
