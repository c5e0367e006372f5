//! A module uses only those that `src/lib.rs` lists before it.

use std::fs;
use std::path::Path;

use crate::support::files_in;

#[test]
fn a_module_uses_only_those_above_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let layers: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(layers.first(), Some(&"base"));
    for (depth, layer) in layers.iter().enumerate() {
        for file in files_in(&Path::new("src").join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            for path in text.split("crate::").skip(1) {
                let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(layers[..=depth].contains(&used), "{} uses `{used}`", file.display());
            }
        }
    }
}
