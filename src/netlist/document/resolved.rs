//! A netlist as one value that holds all that decides its results, and nothing else.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Document, Node, Value};

impl Document {
    /// The tree with no comments, lines or paths; and the files that it names, in the tree's order.
    pub fn contents(&self) -> (serde_json::Value, Vec<PathBuf>) {
        let mut files = Vec::new();
        (self.contents_of(&self.root, &mut files), files)
    }

    fn contents_of(&self, node: &Node, files: &mut Vec<PathBuf>) -> serde_json::Value {
        match &node.value {
            Value::List(items) => items.iter().map(|item| self.contents_of(item, files)).collect(),
            Value::Table(table) => {
                // A `--set` can override its neighbours, as `message_bytes` does `message_flits`.
                let sets: BTreeSet<_> = table.values().filter_map(|it| self.set_by(it)).collect();
                let entries = table.iter().map(|(key, node)| {
                    let rank = self.set_by(node).map(|set| sets.range(..set).count());
                    match &node.value {
                        Value::Text(path) if key == "file" => {
                            files.push(self.sources[node.origin.source].folder().join(path));
                            json!([key, rank])
                        }
                        _ => json!([key, rank, self.contents_of(node, files)]),
                    }
                });
                json!({ "table": entries.collect::<Vec<_>>() })
            }
            _ => Deserialize::deserialize(node).expect("JSON takes any single value"),
        }
    }
}
