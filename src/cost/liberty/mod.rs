//! A standard-cell library in Liberty format, and the technology that follows from it.

mod cell;
mod parts;
mod syntax;
mod table;
mod technology;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use liberty_parser::Value;
use liberty_parser::liberty::Group;

use crate::base::error::{Error, Result};
use crate::base::input::decoded;
use parts::Part;
use technology::Measured;

const MAX_BYTES: u64 = 256 << 20;

/// What the bill and the mapping need of a library.
#[derive(Debug)]
pub struct Liberty {
    pub name: String,
    /// All its files as one plain text, which is all that Yosys reads.
    pub text: String,
    areas: HashMap<String, f64>,
    measured: Measured,
}

impl Liberty {
    /// From one file, or several that each have some of the cells. The first gives the name.
    pub fn open(first: &Path, others: &[PathBuf]) -> Result<Self> {
        let mut whole = part(first).map_err(|error| error.in_file(first))?;
        for path in others {
            part(path).and_then(|it| whole.add(it)).map_err(|error| error.in_file(path))?;
        }
        let Part { library, text } = whole;
        let area = |cell: &Group| Some((name(cell).to_owned(), number(cell, "area")?));
        Ok(Self {
            name: name(&library).to_owned(),
            areas: library.iter_cells().filter_map(area).collect(),
            measured: Measured::of(&library).map_err(|error| error.in_file(first))?,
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

fn part(path: &Path) -> Result<Part> {
    let bytes = read(path).map_err(|it| Error::new(format!("cannot read the file: {it}")))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new(format!("the file is longer than {} MiB", MAX_BYTES >> 20)));
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    Ok(Part { library: syntax::parse(&text)?, text })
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

fn name(group: &Group) -> &str {
    group.name.trim_matches('"')
}

fn word_in(value: &Value) -> Option<&str> {
    match value {
        Value::String(word) => Some(word),
        _ => None,
    }
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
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
