//! A standard-cell library in Liberty format, and the technology that follows from it.

mod cell;
mod table;
mod technology;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use liberty_parser::Value;
use liberty_parser::liberty::Group;

use crate::base::error::{Error, Result};
use crate::base::input::decoded;
use technology::Measured;

const MAX_BYTES: u64 = 256 << 20;
/// Real libraries nest groups 6 deep, and the parser recurses.
const MAX_NESTING: i64 = 32;

/// What the bill and the mapping need of a library.
#[derive(Debug)]
pub struct Liberty {
    pub name: String,
    /// The whole file as plain text, which is all that Yosys reads.
    pub text: String,
    areas: HashMap<String, f64>,
    measured: Measured,
}

impl Liberty {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path).map_err(|it| Error::new(format!("cannot read the file: {it}")));
        bytes.and_then(|it| Self::parse(&it)).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::new(format!("the file is longer than {} MiB", MAX_BYTES >> 20)));
        }
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let library = parse_library(&text)?;
        let area = |cell: &Group| Some((name(cell).to_owned(), number(cell, "area")?));
        Ok(Self {
            name: name(&library).to_owned(),
            areas: library.iter_cells().filter_map(area).collect(),
            measured: Measured::of(&library)?,
            text,
        })
    }

    pub fn area_um2(&self, cell: &str) -> Option<f64> {
        self.areas.get(cell).copied()
    }

    /// A cell that drives as a flip-flop does, and the load of a flip-flop's input in fF.
    pub fn driver_and_load(&self) -> (&str, f64) {
        (&self.measured.buffer, self.measured.data_pin_ff)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?);
    let is_gzip = file.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    let plain: Box<dyn Read> =
        if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    decoded(plain).take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse_library(text: &str) -> Result<Group> {
    let refusal = |message: String| {
        Error::new(message).remedy("give a cell library in Liberty's text form: a .lib or .lib.gz")
    };
    let step = |byte| i64::from(b"{(".contains(&byte)) - i64::from(b"})".contains(&byte));
    let mut nesting = 0;
    if text.bytes().any(|byte| {
        nesting = (nesting + step(byte)).max(0);
        nesting > MAX_NESTING
    }) {
        return Err(refusal(format!("brackets nest more than {MAX_NESTING} deep")));
    }
    let strict = text.lines().map(in_strict_form).join("\n");
    let parsed = liberty_parser::parse_lib(&strict).map_err(|error| {
        // The parser's own message quotes every enclosing group.
        let said = error.to_string();
        let line = said.split_once("at line ").and_then(|it| it.1.split([':', ',']).next());
        let place = line.map(|line| format!(" near line {line}")).unwrap_or_default();
        refusal(format!("the text is not Liberty{place}"))
    })?;
    match <[Group; 1]>::try_from(parsed.0) {
        Ok([library]) => Ok(library),
        Err(all) => Err(refusal(format!("the file holds {} libraries, and not one", all.len()))),
    }
}

/// Real libraries have three things that the parser refuses: an attribute without its semicolon, an
/// empty string, and bare names such as `0_5k` in a table that is not needed here.
fn in_strict_form(line: &str) -> String {
    let line = line.trim();
    if line.starts_with("wire_load_from_area") {
        return String::new();
    }
    let is_open =
        line.contains(':') && line.ends_with(|it: char| it.is_alphanumeric() || it == '"');
    line.replace("\"\"", "\" \"") + if is_open { ";" } else { "" }
}

fn name(group: &Group) -> &str {
    group.name.trim_matches('"')
}

/// Libraries quote words and numbers as they please.
fn word_in(value: &Value) -> Option<&str> {
    match value {
        Value::String(word) | Value::Expression(word) => Some(word),
        Value::Bool(truth) => Some(if *truth { "true" } else { "false" }),
        _ => None,
    }
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::Float(number) => vec![*number],
        Value::FloatGroup(numbers) => numbers.clone(),
        _ => (word_in(value).unwrap_or_default().split(','))
            .map_while(|it| it.trim().parse().ok())
            .collect(),
    }
}

fn word<'a>(group: &'a Group, key: &str) -> Option<&'a str> {
    word_in(group.simple_attribute(key)?)
}

fn number(group: &Group, key: &str) -> Option<f64> {
    numbers_in(group.simple_attribute(key)?).first().copied()
}

fn numbers(group: &Group, key: &str) -> Option<Vec<f64>> {
    Some(group.complex_attribute(key)?.iter().flat_map(numbers_in).collect())
}

fn subgroup<'a>(group: &'a Group, kind: &str, named: &str) -> Option<&'a Group> {
    group.iter_subgroups().find(|it| it.type_ == kind && name(it) == named)
}
