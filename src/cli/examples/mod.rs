//! `flitwise examples`.

mod built_in;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::Status;
use super::print::{print, print_json, print_with};
use crate::base::error::{Error, Result};
use crate::base::output::{make_folder, write_whole};
use built_in::{ALL, Example};

/// List the built-in netlists, studies and traces, or write some out with the files that they name
#[derive(Debug, Args)]
#[command(after_help = "Examples: flitwise examples
          flitwise examples mesh8x8 hot-spot
          flitwise examples hw traces --out playground")]
pub struct Arguments {
    /// Examples to write, each by its name, its path or its folder
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// The folder in which hw/ and traces/ are made [default: the working folder]
    #[arg(long, value_name = "DIR", requires = "names")]
    out: Option<PathBuf>,

    /// Replace files that differ from the built-in ones
    #[arg(long, requires = "names")]
    force: bool,

    /// Print the list as one JSON document
    #[arg(long, conflicts_with = "names")]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<Status> {
    if arguments.names.is_empty() {
        return list(arguments.json).map(|()| Status::Done);
    }
    let folder = arguments.out.unwrap_or_default();
    let examples = built_in::with_their_files(&arguments.names)?;
    let files: Vec<_> = examples.into_iter().map(|it| (folder.join(it.path), it)).collect();
    let is_in_the_way = |path: &Path, it| path.symlink_metadata().is_ok() && !holds(path, it);
    if !arguments.force
        && let Some((path, _)) = files.iter().find(|(path, it)| is_in_the_way(path, it))
    {
        return Err(Error::new("this differs from the built-in file, so nothing was written")
            .in_file(path)
            .remedy("name another folder with `--out`, or replace the file with `--force`"));
    }
    for (path, example) in files {
        let is_there = holds(&path, example);
        if !is_there {
            path.parent().into_iter().try_for_each(make_folder)?;
            write_whole(&path, example.bytes)?;
        }
        print(format_args!("{} {}\n", if is_there { "found" } else { "wrote" }, path.display()))?;
    }
    Ok(Status::Done)
}

fn holds(path: &Path, example: &Example) -> bool {
    path.metadata().is_ok_and(|file| file.len() == example.bytes.len() as u64)
        && fs::read(path).is_ok_and(|bytes| bytes == example.bytes)
}

fn list(as_json: bool) -> Result<()> {
    if as_json {
        let examples = ALL.iter().map(|it| json!({ "path": it.path, "about": it.about() }));
        return print_json(&json!({ "examples": examples.collect::<Vec<_>>() }));
    }
    let width = ALL.iter().map(|it| it.path.len()).max().unwrap_or(0);
    print_with(|out| {
        ALL.iter().try_for_each(|it| writeln!(out, "{:width$}  {}", it.path, it.about()))
    })
}
