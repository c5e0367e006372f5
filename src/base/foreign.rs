//! Knows other tools' files by their content, so that one is refused for what it is.

use super::error::{Error, Result};

const UNPACK: Option<&str> = Some("unpack it first");
const SAVE_AS_CSV: Option<&str> = Some("save the sheet as \"CSV UTF-8\"");
/// Where a signature is looked for.
pub const START_BYTES: usize = 4096;

/// What a file is, and what to do about it if there is a better answer than to convert it.
type Found = (&'static str, Option<&'static str>);

/// What a file was given as.
#[derive(Clone, Copy)]
pub enum Role {
    Traffic,
    Network,
}

/// Refuses a binary file of a known kind.
pub fn refuse_binary(bytes: &[u8], role: Role) -> Result<()> {
    binary(&bytes[..bytes.len().min(START_BYTES)]).map_or(Ok(()), |it| Err(refusal(it, role)))
}

/// Refuses a text of a known kind. Whoever reads one of those kinds must look for it first.
pub fn refuse_text(bytes: &[u8], role: Role) -> Result<()> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(START_BYTES)]);
    text(&start).map_or(Ok(()), |it| Err(refusal(it, role)))
}

fn refusal((what, remedy): Found, role: Role) -> Error {
    let (wanted, usual) = match role {
        Role::Traffic => {
            ("traffic", "convert it to a CSV, in a form that docs/traces.md describes")
        }
        Role::Network => ("a network", "convert it to an edge list, DOT or GraphML"),
    };
    Error::new(format!("this is {what}, which is not supported as {wanted}"))
        .remedy(remedy.unwrap_or(usual))
}

fn binary(start: &[u8]) -> Option<Found> {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    if !start.iter().any(is_control) && str::from_utf8(start).is_ok() {
        return None;
    }
    let has = |part: &[u8]| start.windows(part.len()).any(|it| it == part);
    let is_workbook = || has(b"[Content_Types].xml") || has(b"xl/") || has(b"spreadsheet");
    Some(match start {
        [b'P', b'K', 3, 4, ..] if is_workbook() || has(b"docProps/") => ("a workbook", SAVE_AS_CSV),
        [b'P', b'K', 3, 4, ..] => ("a zip archive", UNPACK),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("a workbook", SAVE_AS_CSV),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a zstd file", UNPACK),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("an xz file", UNPACK),
        [0x04, 0x22, 0x4d, 0x18, ..] => ("an lz4 file", UNPACK),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", UNPACK),
        [0x1f, 0x8b, ..] => ("a gzip file", UNPACK),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] => ("a bzip2 file", UNPACK),
        _ if start.get(257..262) == Some(b"ustar") => ("a tar archive", UNPACK),
        [0xff, 0xaa, 0xdd, b'D', b'U', b'M', b'P', b'I', ..] => ("a DUMPI trace", None),
        [_, _, b'O', b'T', b'F', b'2', ..] => ("an OTF2 trace", None),
        [b'g', b'e', b'm', b'5', ..] => ("a gem5 protobuf trace", None),
        [b'P', b'A', b'R', b'1', ..] => ("a Parquet file", None),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file", None),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => ("a NumPy array", None),
        _ if start.starts_with(b"SQLite format 3") => ("an SQLite database", None),
        _ if start.starts_with(b"MATLAB ") => ("a MATLAB file", None),
        _ => return None,
    })
}

/// From the first line that is no comment.
fn body(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.as_bytes() {
            [b'/', b'*', ..] => "*/",
            [b'#' | b'%', ..] | [b'/', b'/', ..] => "\n",
            _ => return text,
        };
        text = text.split_once(end).map_or("", |it| it.1);
    }
}

pub fn is_dot(text: &str) -> bool {
    let Some((heading, _)) = body(text).split_once('{') else { return false };
    let mut words = heading.split(|c: char| c.is_whitespace() || c == '"').map(str::to_lowercase);
    let keyword = words.find(|word| !word.is_empty() && word != "strict");
    keyword.is_some_and(|it| it == "graph" || it == "digraph") && !heading.contains('[')
}

pub fn is_graphml(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.contains("<graphml")
}

fn text(start: &str) -> Option<Found> {
    let body = body(start);
    let words: Vec<_> = body.lines().next().unwrap_or_default().split_whitespace().collect();
    let packed: String = body.split_whitespace().collect();
    let begins = |marks: &[&str]| marks.iter().any(|mark| packed.starts_with(mark));
    let has = |mark: &str| body.contains(mark);
    let is_object = begins(&["{\""]);
    let is_gml = begins(&["graph[", "Creator\""]) && packed.contains("graph[");
    let is_anynet = matches!(words[..], ["router", _, "node" | "router", _, ..]);
    let is_garnet = has("from topologies") || has("import m5") || has("from m5");
    let as_network = Some("give it as the `file` of a network with `topology = \"edge-list\"`");
    let kinds = [
        (is_dot(start), "a DOT graph", as_network),
        (is_graphml(start), "a GraphML graph", as_network),
        (is_gml, "a GML graph", None),
        (begins(&["<"]) && has("<gexf"), "a GEXF graph", None),
        (begins(&["<?xml", "<!", "<html"]), "an XML or HTML document", None),
        (begins(&["*Vertices", "*vertices", "*Network"]), "a Pajek graph", None),
        (is_object && has("\"traceEvents\""), "a Chrome or Kineto JSON trace", None),
        (is_object && has("\"schema\"") && has("\"nodes\""), "a PyTorch JSON trace", None),
        (is_object && has("\"components\""), "an SST configuration", None),
        (is_object && (has("\"nodes\"") || has("\"edges\"")), "a JSON graph", None),
        (has("import sst"), "an SST configuration", None),
        (begins(&["ComponentName,StatisticName"]), "SST's statistics", None),
        (is_garnet || begins(&["[root]"]), "a gem5 configuration", None),
        (has("Begin Simulation Statistics"), "gem5's statistics", None),
        (
            matches!(words[..], [tick, unit, ..] if is_gem5_event(tick, unit)),
            "a gem5 debug trace",
            None,
        ),
        (
            matches!(words[..], ["+" | "-" | "r" | "d" | "t", _, path, ..] if path.starts_with("/NodeList/")),
            "an ns-3 ASCII trace",
            Some("have ns-3 write a pcap, which is read as a trace"),
        ),
        (
            has("entering at walltime") || begins(&["hostname="]) && has("numprocs="),
            "a DUMPI trace",
            None,
        ),
        (start.contains("=== OTF2-PRINT ==="), "an OTF2 trace", None),
        (start.starts_with("#Paraver"), "a Paraver trace", None),
        (is_anynet, "a BookSim `anynet` file", Some("run or `import` the config that names it")),
    ];
    kinds.into_iter().find(|kind| kind.0).map(|(_, what, remedy)| (what, remedy))
}

/// As in `1000: system.ruby.network: ...`.
fn is_gem5_event(tick: &str, unit: &str) -> bool {
    tick.strip_suffix(':').is_some_and(|it| it.parse::<u64>().is_ok()) && unit.ends_with(':')
}

/// Refuses JSON of any kind, where none is read.
pub fn refuse_json(bytes: &[u8], role: Role) -> Result<()> {
    let mut marks = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (marks.next(), marks.next()) {
        (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{' | b'[')) => {
            Err(refusal(("a JSON document", None), role))
        }
        _ => Ok(()),
    }
}
