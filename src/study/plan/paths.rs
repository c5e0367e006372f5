//! The paths inside assignments, which are relative to the file that holds them.

use std::path::{Path, PathBuf};

use toml::Value;

/// A value with each of its paths changed, if it has any.
pub fn moved(key: &str, value: &str, to: &dyn Fn(PathBuf) -> PathBuf) -> Option<String> {
    let old = value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()));
    let mut new = old.clone();
    change(key.trim().rsplit('.').next()?, &mut new, to);
    (new != old).then(|| new.to_string())
}

pub fn move_assignment(assignment: &mut String, to: &dyn Fn(PathBuf) -> PathBuf) {
    if let Some((key, value)) = assignment.split_once('=')
        && let Some(value) = moved(key, value, to)
    {
        *assignment = format!("{key}={value}");
    }
}

fn change(key: &str, value: &mut Value, to: &dyn Fn(PathBuf) -> PathBuf) {
    match value {
        Value::String(path) if ["file", "station_map"].contains(&key) => {
            *path = to(path.as_str().into()).to_string_lossy().into();
        }
        Value::Table(table) => table.iter_mut().for_each(|(key, value)| change(key, value, to)),
        Value::Array(items) => items.iter_mut().for_each(|item| change("", item, to)),
        _ => {}
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The way from a folder to a file, both given from the working folder.
pub fn seen_from(folder: &Path, file: PathBuf) -> PathBuf {
    // `..` leads out of the folder that a symbolic link names, not out of the link's own.
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let way = || {
        let way = pathdiff::diff_paths(real(folder_of(&file))?, real(folder)?)?;
        Some(way.join(file.file_name()?))
    };
    way().or_else(|| std::path::absolute(&file).ok()).unwrap_or(file)
}
