//! The manual is true: its commands run and print what it shows, and its links lead somewhere.

mod commands;
mod links;
mod one_flit;
mod written_traces;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::files_in;

struct Page {
    path: PathBuf,
    /// The lines outside fenced blocks.
    prose: Vec<String>,
    /// The language and the text of each fenced block.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: impl Into<PathBuf>) -> Self {
        let mut page = Self { path: path.into(), prose: Vec::new(), blocks: Vec::new() };
        let text = fs::read_to_string(&page.path).unwrap();
        let fence = |line| str::trim_start(line).strip_prefix("```");
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            match fence(line) {
                None => page.prose.push(line.into()),
                Some(language) => {
                    let inside = lines.by_ref().take_while(|line| fence(line).is_none());
                    page.blocks.push((language.into(), inside.flat_map(|it| [it, "\n"]).collect()));
                }
            }
        }
        page
    }

    fn all() -> impl Iterator<Item = Self> {
        let files = files_in(Path::new("docs")).into_iter().filter(|it| is_page(it));
        files.chain(["README.md".into()]).map(Self::read)
    }
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "md")
}
