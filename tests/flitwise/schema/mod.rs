//! `flitwise schema`, as a validator that shares nothing with the program reads it, and the
//! reference page that is made from it.

mod page;

use std::{env, fs};

use jsonschema::Validator;
use serde_json::Value;

use crate::support::*;

fn schema() -> Value {
    serde_json::from_str(&text("schema")).unwrap()
}

fn validator() -> Validator {
    jsonschema::draft7::new(&schema()).unwrap()
}

#[test]
fn every_key_has_a_description() {
    let schema = schema();
    let mut keys = Vec::new();
    for table in tables_of_keys(&schema, "").iter().filter(|it| it.ends_with("/properties")) {
        let properties = schema.pointer(table).unwrap().as_object().unwrap();
        keys.extend(properties.iter().map(|(name, key)| (format!("{table}/{name}"), key)));
    }
    assert!(keys.len() > 250);
    let bare: Vec<_> = keys.iter().filter(|it| !it.1["description"].is_string()).collect();
    assert!(bare.is_empty(), "these need a doc comment: {bare:#?}");
}

#[test]
fn the_page_of_keys_is_up_to_date() {
    let (path, page) = ("docs/keys.md", page::render(&schema()));
    if env::var_os("UPDATE_KEYS").is_some() {
        fs::write(path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(page.lines());
    assert!(is_current, "{path} is stale: run `{}`", page::UPDATE);
}

#[test]
fn every_netlist_is_valid_until_any_one_key_is_misspelt() {
    let (validator, netlists) = (validator(), example_netlists());
    assert!(netlists.len() > 70);
    for path in netlists {
        let netlist: Value = toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        validator.validate(&netlist).unwrap_or_else(|error| panic!("{path}: {error}"));
        // A group may have any name.
        for table in tables_of_keys(&netlist, "").into_iter().filter(|it| it != "/group") {
            let mut misspelt = netlist.clone();
            misspelt.pointer_mut(&table).unwrap()["cylces"] = 1.into();
            assert!(!validator.is_valid(&misspelt), "{path}: {table}");
        }
    }
}

/// A JSON pointer to each table in `value`.
fn tables_of_keys(value: &Value, pointer: &str) -> Vec<String> {
    let below = |key: String, value| tables_of_keys(value, &format!("{pointer}/{key}"));
    match value {
        Value::Object(table) => {
            let inner = table.iter().flat_map(|(key, value)| below(key.clone(), value));
            inner.chain([pointer.into()]).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| below(at.to_string(), item)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn values_are_judged_as_the_program_judges_them() {
    let validator = validator();
    for (assignment, is_valid) in [
        ("switch.router.input_buffer.depth='unbounded'", true),
        ("switch.router.input_buffer.depth=8.0", true),
        ("switch.router.input_buffer.depth=0", false),
        ("switch.router.input_buffer.depth='endless'", false),
        ("switch.router.switch_allocator.arbiter='Round Robin'", true),
        ("switch.router.switch_allocator.arbiter='round-robbin'", false),
        ("network.topology='torus'", true),
        ("network.topology='tours'", false),
        ("link.width=65537", false),
        ("traffic.load='saturating'", true),
        ("traffic.load=-0.5", false),
        ("traffic.message_flits={min=1,max=4}", true),
        ("traffic={kernel='barrier',skew_cycles=3}", true),
        ("traffic={kernel='barrier',load=0.1}", false),
        ("cost.weights.pins=2", true),
        ("cost.weights.pin=2", false),
        ("cost.technology.hop_mm=2", true),
        ("version=2", false),
    ] {
        let by_schema = validator.is_valid(&toml::from_str(assignment).unwrap());
        let checked = outcome(command(&format!("check {MESH} --set")).arg(assignment));
        assert_eq!((by_schema, checked.status == 0), (is_valid, is_valid), "{assignment}");
    }
}
