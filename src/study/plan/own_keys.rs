//! Assignments to keys that are the sweep's own, and no netlist's.

use clap::ValueEnum;

use crate::base::error::{Error, Result};
use crate::config::error::shown;

/// Takes the assignments under a prefix out of a list, and hands each to `read`. Says whether there
/// was any.
pub fn take_keys(
    assignments: &mut Vec<String>,
    prefix: &str,
    mut read: impl FnMut(&str, &str) -> Result<()>,
) -> Result<bool> {
    let count = assignments.len();
    for assignment in assignments.extract_if(.., |it| it.trim_start().starts_with(prefix)) {
        let (key, value) = assignment.split_once('=').unwrap_or((&assignment, ""));
        let (key, value) = (&key.trim()[prefix.len()..], value.trim());
        let value = match value.parse() {
            Ok(toml::Value::String(text)) => text,
            _ => value.into(),
        };
        read(key, &value).map_err(|error| error.at(shown(&assignment)))?;
    }
    Ok(assignments.len() < count)
}

pub fn choice<T: ValueEnum>(word: &str) -> Result<T> {
    T::from_str(word, true).map_err(|_| {
        let known: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        Error::new("unknown value").expected_one_of(word, known.iter().map(|it| it.get_name()))
    })
}

pub fn flag(word: &str) -> Result<bool> {
    word.parse().map_err(|_| Error::new("not `true` or `false`"))
}
