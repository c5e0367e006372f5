//! Process groups: the ranks that take part in a collective.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::input::decoded;

/// Of a file of groups.
const MAX_BYTES: u64 = 16 << 20;

/// The members of each group in the order of its ring, by the group's name. No members stands for
/// every rank.
pub type Groups = BTreeMap<String, Vec<u32>>;

/// Reads ASTRA-sim's `{"1": [0, 1], "2": [2, 3]}`. A folder holds other JSON too, so what is not of
/// that form is passed over, unless its name says that it should be.
pub fn of_file(name: &str, bytes: impl Read) -> Result<Option<Groups>> {
    match serde_json::from_reader::<_, Groups>(BufReader::new(decoded(bytes.take(MAX_BYTES)))) {
        Ok(groups) => Ok(Some(groups).filter(|it| !it.is_empty())),
        Err(cause) if name.to_lowercase().contains("group") => {
            Err(Error::new(format!("cannot read the process groups: {}", brief(&cause))).remedy(
                r#"list the ranks of each, as in {"1": [0, 1], "2": [2, 3]}, in 16 MiB at most"#,
            ))
        }
        Err(_) => Ok(None),
    }
}

/// A group as PyTorch's `process_group:init` node describes it.
#[derive(Deserialize)]
pub struct Described {
    pub pg_name: String,
    /// Empty if it has every rank.
    pub ranks: Vec<u32>,
    #[serde(default, alias = "pg_size")]
    pub group_size: u32,
}

/// Reads that node's inputs: a Python list, whose one string is JSON.
pub fn of_inputs(values: &[u8]) -> Result<Vec<Described>> {
    let json = values.strip_prefix(b"['").and_then(|it| it.strip_suffix(b"']")).unwrap_or(values);
    if json.is_empty() {
        return Ok(Vec::new());
    }
    serde_json::from_slice(json)
        .map_err(|cause| Error::new(format!("cannot read its process groups: {}", brief(&cause))))
}

/// The parser quotes whatever it found, at any length.
fn brief(cause: &serde_json::Error) -> String {
    crate::trace::sheet::shown(cause.to_string().as_bytes())
}
