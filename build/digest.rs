//! A digest of all the source that can change a result.

use std::path::Path;
use std::{fs, io};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// The built-in technology is in `hw/tech`.
pub const SOURCES: [&str; 4] = ["Cargo.toml", "Cargo.lock", "src", "hw/tech"];
/// Leaves out snapshots, and what an editor keeps beside a file.
const EXTENSIONS: [&str; 3] = ["rs", "toml", "lock"];

/// Equal for equal source, wherever and on whatever system it is built.
pub fn of(root: &Path) -> io::Result<String> {
    let mut digest = Sha256::new();
    let sources = SOURCES.iter().map(|source| root.join(source)).filter(|source| source.exists());
    for file in sources.flat_map(|source| WalkDir::new(source).sort_by_file_name()) {
        let file = file?.into_path();
        let is_source = file.extension().is_some_and(|end| EXTENSIONS.iter().any(|it| end == *it));
        if is_source && file.is_file() {
            let name =
                file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            let text = fs::read_to_string(&file)?.replace("\r\n", "\n");
            digest.update(format!("{name} {}\n{text}", text.len()));
        }
    }
    Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
