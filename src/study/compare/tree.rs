//! A netlist's keys and values: as TOML, and side by side with those of others.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::config::error::is_bare;

/// A key that is not the same in all designs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    pub key: String,
    /// For each design, its value if it gives one.
    pub values: Vec<Option<Value>>,
}

/// A name as part of a dotted key.
pub fn segment(name: &str) -> String {
    if is_bare(name) { name.into() } else { toml(&name.into()) }
}

pub fn toml(value: &Value) -> String {
    toml::Value::try_from(value).map_or_else(|_| value.to_string(), |it| it.to_string())
}

pub fn differences(trees: Vec<Value>) -> Vec<Difference> {
    let count = trees.len();
    // Where each has one design of switch, those are set side by side whatever their names.
    let lone = |tree: &Value| {
        Some(tree["switch"].as_object().filter(|it| it.len() == 1)?.keys().next()?.clone())
    };
    let names: Option<Vec<String>> = trees.iter().map(lone).collect();
    let mut keys = BTreeMap::<String, Vec<Option<Value>>>::new();
    for (place, mut tree) in trees.into_iter().enumerate() {
        if let Some(names) = &names {
            let design = tree["switch"][&names[place]].take();
            tree["switch"] = Value::from_iter([(&names[0], design)]);
            tree["network"]["switch"] = Value::Null;
        }
        leaves("", &tree, &mut |key, value| {
            keys.entry(key.into()).or_insert_with(|| vec![None; count])[place] =
                Some(value.clone());
        });
    }
    keys.retain(|key, values| {
        // The keys of a design's or a technology's file are here in its place.
        let is_merged = key.ends_with(".file") && !key.contains("network.");
        !is_merged
            && key != "version"
            && key != "run.seed"
            && values.iter().any(|it| !same(it, &values[0]))
    });
    keys.into_iter().map(|(key, values)| Difference { key, values }).collect()
}

/// 8 and 8.0 are one number.
fn same(a: &Option<Value>, b: &Option<Value>) -> bool {
    let number = |it: &Option<Value>| it.as_ref()?.as_f64();
    a == b || (number(a).is_some() && number(a) == number(b))
}

fn leaves(key: &str, value: &Value, visit: &mut impl FnMut(&str, &Value)) {
    match value {
        Value::Null => {}
        // An empty table is a component with all its defaults.
        Value::Object(table) if !table.is_empty() => {
            let dot = if key.is_empty() { "" } else { "." };
            for (name, inner) in table {
                leaves(&format!("{key}{dot}{}", segment(name)), inner, visit);
            }
        }
        _ => visit(key, value),
    }
}
