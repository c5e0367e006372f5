//! Joins the files of a library that is split by kind of cell, as ASAP7 is.

use std::collections::HashMap;

use liberty_parser::liberty::Group;

use super::name;
use crate::base::error::{Error, Result};
use crate::config::error::shown;

const UNITS: [&str; 4] =
    ["time_unit", "capacitive_load_unit", "voltage_unit", "leakage_power_unit"];

/// Some of a library's cells.
pub struct Part {
    pub library: Group,
    pub text: String,
}

impl Part {
    pub fn add(&mut self, Self { library, text }: Self) -> Result<()> {
        let clash = |what: String| {
            Error::new(format!("{what} an earlier file"))
                .remedy("give each part of one library once, all for the same corner")
        };
        let is_unlike =
            |key: &&str| self.library.attributes.get(*key) != library.attributes.get(*key);
        if let Some(key) = UNITS.into_iter().find(is_unlike) {
            return Err(clash(format!("`{key}` is not that of")));
        }
        let known: HashMap<_, _> =
            self.library.iter_subgroups().map(|it| ((it.type_.as_str(), name(it)), it)).collect();
        for group in library.iter_subgroups() {
            let (kind, named) = (group.type_.as_str(), name(group));
            match (kind, known.get(&(kind, named))) {
                ("cell", Some(_)) => return Err(clash(format!("cell `{}` is in", shown(named)))),
                ("lu_table_template", Some(&earlier)) if earlier != group => {
                    return Err(clash(format!("template `{}` is not that of", shown(named))));
                }
                _ => (),
            }
        }
        let ends = self.text.rfind('}').zip(body(&text));
        let (end, body) = ends.ok_or_else(|| Error::new("no line starts with `library (`"))?;
        self.text.insert_str(end, body);
        self.library.subgroups.extend(library.subgroups);
        Ok(())
    }
}

/// What stands between the braces of `library (NAME) { }`.
fn body(text: &str) -> Option<&str> {
    let is_heading = |&(at, word): &(usize, &str)| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n'))
            && text[at + word.len()..].trim_start().starts_with('(')
    };
    let (heading, _) = text.match_indices("library").find(is_heading)?;
    Some(text[heading..].split_once('{')?.1.rsplit_once('}')?.0)
}
