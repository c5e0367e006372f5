//! Lists the examples in `hw/` and `traces/`, for `src/cli/examples/` to build into the program, and
//! takes a digest of the source, by which a sweep tells this build's points from another's.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use walkdir::WalkDir;

#[path = "build/digest.rs"]
mod digest;

const FOLDERS: [&str; 2] = ["hw", "traces"];
/// The cells, which `src/rtl/cells.rs` builds in, and pages of the manual.
const NOT_EXAMPLES: [&str; 2] = [".sv", ".md"];
/// Keeps out a capture that was left in one of the folders.
const MOST_BYTES: u64 = 1 << 20;

fn main() -> io::Result<()> {
    for source in digest::SOURCES.iter().filter(|source| Path::new(source).exists()) {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rustc-env=FLITWISE_SOURCE_DIGEST={}", digest::of(Path::new("."))?);
    list_examples()
}

fn list_examples() -> io::Result<()> {
    let mut list = String::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        let walk =
            WalkDir::new(folder).sort_by_key(|it| (it.path().is_dir(), it.path().to_owned()));
        for file in walk {
            let file = file?;
            let name = file.path().to_string_lossy().replace('\\', "/");
            let is_example = file.file_type().is_file()
                && !name.contains("/.")
                && !NOT_EXAMPLES.iter().any(|end| name.ends_with(end))
                && file.metadata()?.len() <= MOST_BYTES;
            if is_example {
                list += &format!("example!({name:?}),\n");
            }
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs this"));
    fs::write(folder.join("examples.rs"), format!("&[\n{list}]\n"))
}
