//! What is wrong with a netlist, by key. The document knows the file and line.

use std::fmt;

use itertools::Itertools;
use serde::de::{self, Expected, Unexpected};

use super::terms;
use super::values::plain;
use crate::base::error::Error;

/// What is wrong with one key of a netlist.
#[derive(Debug, Clone)]
pub struct ConfigError {
    pub(crate) key: Vec<String>,
    pub(crate) error: Error,
}

/// A value, unless the netlist is wrong.
pub type Checked<T> = Result<T, ConfigError>;

impl ConfigError {
    /// `key` is dotted, and empty for the value at hand. Users' names go in by [`Self::under`].
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        let key = key.split_terminator('.').map(String::from).collect();
        Self { key, error: Error::new(message) }
    }

    /// A word that is none of those `known`.
    pub fn unknown<'a>(
        key: &str,
        noun: &str,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(key, format!("unknown {noun} `{}`", shown(found))).expected_one_of(found, known)
    }

    /// The key at hand, `found`, is none of those `known`.
    pub(crate) fn unknown_key<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new("", "unknown key").expected_one_of(found, known).or_equivalent(found)
    }

    /// A key that does not go with something else in the netlist.
    pub fn clash(key: &str, other: &str) -> Self {
        Self::new(key, format!("cannot be combined with {other}")).remedy("remove one of the two")
    }

    /// A key that the rest of the netlist leaves no meaning for.
    pub fn senseless(key: &str, reason: &str) -> Self {
        Self::new(key, format!("makes no sense here: {reason}")).remedy("remove it")
    }

    /// Moves the key one level down, into a table or a list.
    pub fn under(mut self, parent: impl ToString) -> Self {
        self.key.insert(0, parent.to_string());
        self
    }

    /// Moves the key under each part of a dotted one.
    pub fn within(self, key: &str) -> Self {
        key.rsplit('.').fold(self, Self::under)
    }

    /// Moves the key into a design's table.
    pub(crate) fn in_switch(self, name: &str) -> Self {
        self.under(name).under("switch")
    }

    /// The error with its key for a place, where no document is at hand to give a line.
    pub(crate) fn at_key(self) -> Error {
        self.error.at(dotted(&self.key))
    }

    /// Says what the user can do about it.
    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { error: self.error.remedy(remedy), ..self }
    }

    /// If `found` is the field's word for something, makes the netlist's equivalent the remedy.
    pub(crate) fn or_equivalent(self, found: &str) -> Self {
        match terms::remedy(&plain(found)) {
            Some(remedy) => self.remedy(remedy),
            None => self,
        }
    }

    pub(crate) fn expected_one_of<'a>(
        self,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self { error: self.error.expected_one_of(found, known), ..self }
    }
}

/// Whether TOML takes a name as a key without quotes.
pub fn is_bare(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// A key as `--set` takes it.
pub fn dotted(key: &[String]) -> String {
    let segment = |name: &String| {
        let quote = if is_bare(name) { "" } else { "\"" };
        format!("{quote}{}{quote}", shown(name))
    };
    key.iter().map(segment).join(".")
}

/// A user's text, cut short and with nothing that would steer a terminal or pass for a space.
pub fn shown(text: &str) -> String {
    const LONGEST: usize = 128;
    let mut shown = String::new();
    for (place, c) in text.chars().enumerate() {
        match c {
            _ if place == LONGEST => return shown + "...",
            ' ' => shown.push(c),
            _ if c.is_control() || c.is_whitespace() => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

impl fmt::Display for ConfigError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", dotted(&self.key), self.error)
    }
}

impl std::error::Error for ConfigError {}

impl de::Error for ConfigError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new("", message.to_string())
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let text = if let Unexpected::Str(text) = found { text } else { "" };
        let is_quoted_number = text.trim().parse::<f64>().is_ok();
        let quotes = if is_quoted_number { ", without quotes" } else { "" };
        let found = match found {
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Unsigned(value) => value.to_string(),
            Unexpected::Signed(value) => value.to_string(),
            Unexpected::Float(value) => format!("{value:?}"),
            Unexpected::Str(text) => format!("the text \"{}\"", shown(text)),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "a table".into(),
            other => other.to_string(),
        };
        Self::new("", format!("cannot be {found}"))
            .remedy(format!("give {expected}{quotes}"))
            .or_equivalent(text)
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_field(found: &str, known: &'static [&'static str]) -> Self {
        Self::unknown_key(found, known.iter().copied())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(key, "is missing").remedy(format!("add `{key}`, which has no default"))
    }
}
