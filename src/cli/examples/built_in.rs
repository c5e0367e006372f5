//! The files of `hw/` and `traces/`, which are built into the program.

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::config::error::shown;

#[derive(Debug, PartialEq, Eq)]
pub struct Example {
    /// From the project's root, as the manual names it.
    pub path: &'static str,
    pub bytes: &'static [u8],
}

macro_rules! example {
    ($path:literal) => {
        Example {
            path: $path,
            bytes: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)),
        }
    };
}

pub const ALL: &[Example] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// The examples that `names` ask for, then those that they name in turn.
pub fn with_their_files(names: &[String]) -> Result<Vec<&'static Example>> {
    let mut asked = names.iter().map(|it| called(it)).flatten_ok().collect::<Result<Vec<_>>>()?;
    let mut found = Vec::new();
    while !asked.is_empty() {
        let example = asked.remove(0);
        if !found.contains(&example) {
            found.push(example);
            asked.extend(example.files());
        }
    }
    Ok(found)
}

/// A folder's examples, or the one whose path ends in `name`, with or without its extension.
fn called(name: &str) -> Result<Vec<&'static Example>> {
    let plain = format!("/{}", resolved("", &name.replace('\\', "/")));
    let is_file = |it: &&Example| {
        [it.path, it.bare_path()].iter().any(|path| format!("/{path}").ends_with(&plain))
    };
    let is_inside = |it: &&Example| format!("/{}", it.path).contains(&format!("{plain}/"));
    let files = ALL.iter().filter(is_file).collect_vec();
    let inside = ALL.iter().filter(is_inside).collect_vec();
    match (files.len(), inside.len()) {
        (1, _) => Ok(files),
        (0, 1..) => Ok(inside),
        (0, 0) => {
            let known = ALL.iter().map(|it| match name.contains('/') {
                true => it.path,
                false => it.bare_path().rsplit('/').next().unwrap_or(it.path),
            });
            Err(Error::new(format!("there is no example `{}`", shown(name)))
                .expected_one_of(name, known))
        }
        _ => Err(Error::new(format!("several examples are called `{name}`"))
            .remedy(format!("name {}", files.iter().map(|it| it.path).join(" or ")))),
    }
}

/// `path` as seen from `folder`, with no `.` or `..` left.
fn resolved(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn comment(line: &str) -> Option<&str> {
    line.strip_prefix('#').or(line.strip_prefix("//")).map(str::trim)
}

impl Example {
    fn text(&self) -> &'static str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    fn bare_path(&self) -> &'static str {
        self.path.rsplit_once('.').map_or(self.path, |(bare, _)| bare)
    }

    /// The first sentence of its opening comment or, for a table, its size and columns.
    pub fn about(&self) -> String {
        let mut lines = self.text().lines();
        let opening = lines.clone().map_while(comment).take_while(|it| !it.is_empty()).join(" ");
        match opening.split(". ").next().filter(|sentence| !sentence.is_empty()) {
            Some(sentence) => sentence.trim_end_matches('.').into(),
            None => {
                let header = lines.next().unwrap_or_default();
                format!("{} rows of {header}", lines.count())
            }
        }
    }

    /// Any word that leads to an example counts, since a sweep also has paths inside assignments.
    fn files(&self) -> impl Iterator<Item = &'static Example> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let lines = self.text().lines().filter(|line| comment(line).is_none());
        let settings = lines.filter_map(|line| line.split(" #").next());
        let words =
            settings.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"./-_".contains(c)));
        words.filter(|word| word.contains('.')).filter_map(move |word| {
            let path = resolved(folder, word);
            ALL.iter().find(|it| it.path == path)
        })
    }
}
