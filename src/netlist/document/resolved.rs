//! A netlist as one value that holds all that decides its results, and nothing else.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Document, Node, Value};

impl Document {
    /// Of a document that has taken in its design files. Comments, the order of keys and the names
    /// of files leave no mark.
    pub fn contents(&self) -> serde_json::Value {
        let edge_lists: Vec<_> = self.edge_lists.iter().map(|(key, it)| (key, &it.1)).collect();
        json!([self.contents_of(&self.root), edge_lists])
    }

    fn contents_of(&self, node: &Node) -> serde_json::Value {
        match &node.value {
            Value::Boolean(value) => json!(value),
            Value::Unsigned(number) => json!(number),
            Value::Negative(number) => json!(number),
            Value::Float(number) => json!(number),
            Value::Text(text) => json!(text),
            Value::List(items) => items.iter().map(|item| self.contents_of(item)).collect(),
            Value::Table(table) => {
                // A `--set` can override its neighbours, as `message_bytes` does `message_flits`.
                let sets: BTreeSet<_> = table.values().filter_map(|it| self.set_by(it)).collect();
                let entries = table.iter().map(|(key, node)| {
                    let rank = self.set_by(node).map(|set| sets.range(..set).count());
                    match node.value {
                        Value::Text(_) if key == "file" => json!([key, rank]),
                        _ => json!([key, rank, self.contents_of(node)]),
                    }
                });
                json!({ "table": entries.collect::<Vec<_>>() })
            }
        }
    }
}
