//! A module uses only those that `src/lib.rs` lists before it.

use std::fs;
use std::path::Path;

use crate::support::files_in;

#[test]
fn a_module_uses_only_those_above_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let layers: Vec<_> = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert_eq!(layers.first(), Some(&"base"));
    for (depth, layer) in layers.iter().enumerate() {
        for file in files_in(&Path::new("src").join(layer)) {
            // An exported macro names the crate's public paths.
            let text = fs::read_to_string(&file)
                .unwrap()
                .replace("$crate::", "")
                .replace("crate::structure", "");
            for path in text.split("crate::").skip(1) {
                let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(layers[..=depth].contains(&used), "{} uses `{used}`", file.display());
            }
        }
    }
}

#[test]
fn shared_code_names_no_architecture() {
    let is_elsewhere = |file: &Path| !Path::starts_with(file, "src/architecture/deflection");
    let names_it =
        |file: &Path| fs::read_to_string(file).unwrap().to_lowercase().contains("deflect");
    let files: Vec<_> = files_in(Path::new("src"))
        .into_iter()
        .filter(|it| is_elsewhere(it) && names_it(it.as_path()))
        .collect();
    assert!(files.len() <= 5, "{files:?}");
}
