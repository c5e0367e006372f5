//! `--set dotted.key=VALUE`.

use std::collections::BTreeMap;

use super::parse::Parser;
use super::{Document, Node, Source, Value};
use crate::base::error::{Error, Result};
use crate::config::error::{Checked, ConfigError, dotted};

impl Document {
    /// An assignment that fails changes nothing.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let source = Source::Set(assignment.into());
        let remedy = "write a dotted key, `=` and a value, as in `traffic.load=0.2`";
        let malformed = |message: &str| Error::new(message).at(source.place(0)).remedy(remedy);
        let (key, value) =
            assignment.split_once('=').ok_or_else(|| malformed("there is no `=`"))?;
        let key = segments(key, &source).ok_or_else(|| malformed("the key is malformed"))?;
        if value.trim().is_empty() {
            return Err(malformed("there is no value"));
        }
        let value = Parser::new(value.trim(), &source, self.sources.len()).value_or_word()?;
        assign(&mut self.root, &key, Node { assigned: true, ..value }).map_err(|refusal| {
            refusal.error.at(format_args!("{}: {}", source.place(0), dotted(&refusal.key)))
        })?;
        self.sources.push(source);
        Ok(())
    }
}

/// Splits a key by TOML's rules, so that a quoted name may hold a dot.
fn segments(key: &str, source: &Source) -> Option<Vec<String>> {
    let mut node = Parser::new(&format!("{key}=0"), source, 0).table().ok()?;
    let mut segments = Vec::new();
    while let Value::Table(mut table) = node.value {
        let (segment, child) = table.pop_first()?;
        segments.push(segment);
        node = child;
    }
    Some(segments)
}

fn assign(node: &mut Node, key: &[String], value: Node) -> Checked<()> {
    let Some((segment, rest)) = key.split_first() else {
        *node = value;
        return Ok(());
    };
    let child = match &mut node.value {
        Value::Table(table) => table
            .entry(segment.clone())
            .or_insert_with(|| Node::new(Value::Table(BTreeMap::new()), value.origin)),
        Value::List(items) => {
            let length = items.len();
            segment.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or_else(|| {
                ConfigError::new("", format!("no such item in a list of {length}"))
                    .remedy("number the item from 0, or set the whole list")
                    .under(segment)
            })?
        }
        _ => {
            return Err(ConfigError::new("", "is one value, with no keys inside it")
                .remedy("end the key here"));
        }
    };
    assign(child, rest, value).map_err(|refusal| refusal.under(segment))
}
