//! A netlist with its `--set`s written into it.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Document, Node, Value};
use crate::base::error::Result;

impl Document {
    /// The tree with each path changed. The switches' design files are written in too, since a file
    /// cannot say that a table replaces the one beneath it, as a `--set` does.
    pub fn flattened(&self, to: &dyn Fn(PathBuf) -> PathBuf) -> Result<serde_json::Value> {
        let whole = self.with_design_files()?;
        let mut tree = self.flat(&self.root, to);
        if let Some(switches) = whole.root.child("switch") {
            tree["switch"] = whole.flat(switches, to);
            for name in self.keys(&["switch"]) {
                tree["switch"][name].as_object_mut().map(|it| it.remove("file"));
            }
        }
        Ok(tree)
    }

    fn flat(&self, node: &Node, to: &dyn Fn(PathBuf) -> PathBuf) -> serde_json::Value {
        let entry = |(key, node): (&String, &Node)| match &node.value {
            Value::Text(path) if key == "file" => {
                let path = to(self.sources[node.origin.source].folder().join(path));
                (key.clone(), path.to_string_lossy().into())
            }
            _ => (key.clone(), self.flat(node, to)),
        };
        match &node.value {
            Value::List(items) => items.iter().map(|item| self.flat(item, to)).collect(),
            Value::Table(table) => table.iter().map(entry).collect(),
            _ => Deserialize::deserialize(node).expect("JSON takes any single value"),
        }
    }

    /// A copy without one key of a table.
    pub fn without(&self, table: &[&str], key: &str) -> Self {
        fn child<'a>(node: &'a mut Node, segment: &&str) -> Option<&'a mut Node> {
            match &mut node.value {
                Value::Table(table) => table.get_mut(*segment),
                Value::List(items) => items.get_mut(segment.parse::<usize>().ok()?),
                _ => None,
            }
        }
        let mut copy = self.clone();
        if let Some(Node { value: Value::Table(keys), .. }) =
            table.iter().try_fold(&mut copy.root, child)
        {
            keys.remove(key);
        }
        copy
    }
}
