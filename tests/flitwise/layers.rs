//! A module uses only those that `src/lib.rs` lists before it.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let layers: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(layers.first(), Some(&"base"));
    for (depth, layer) in layers.iter().enumerate() {
        for file in sources(&Path::new("src").join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            for path in text.split("crate::").skip(1) {
                let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(layers[..=depth].contains(&used), "{} uses `{used}`", file.display());
            }
        }
    }
}
