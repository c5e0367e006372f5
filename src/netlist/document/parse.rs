//! TOML text to a tree with lines.

use std::path::Path;

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::{Node, Origin, Source, Value};
use crate::base::error::{Error, Result};
use crate::base::foreign::{Role, refuse_binary};
use crate::base::input::read_start;
use crate::config::error::shown;
use crate::netlist::limits::{MAX_NESTING, MAX_TEXT_BYTES, MAX_TREE_BYTES};

/// A file's text, if it keeps the netlist within its size after `bytes_before`.
pub fn read(path: &Path, bytes_before: usize) -> Result<String> {
    let bytes = read_start(path, MAX_TEXT_BYTES - bytes_before + 1)?;
    refuse_binary(&bytes, Role::Network).map_err(|error| error.in_file(path))?;
    check_size(bytes_before + bytes.len())?;
    String::from_utf8(bytes).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + good.iter().filter(|&&byte| byte == b'\n').count();
        let message = "the text is not UTF-8";
        Error::new(message).at_line(path, line as u64).remedy("save the file as UTF-8")
    })
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let limit = MAX_TEXT_BYTES >> 20;
    Err(Error::new(format!("the netlist and its design files are longer than {limit} MiB"))
        .remedy("describe a network this large by a `topology` and its size"))
}

/// A table takes hundreds of times the memory of its text, so they are counted before any is made.
fn check_tree_size(text: &str) -> Result<()> {
    use TokenKind::{Comment, Dot, LeftCurlyBracket, Newline, RightSquareBracket, Whitespace};
    const TABLE_BYTES: u64 = 3000;
    const TOKEN_BYTES: u64 = 100;
    let tokens = toml_parser::Source::new(text).lex().map(|token| token.kind());
    let pairs = tokens.filter(|kind| !matches!(kind, Whitespace | Comment)).tuple_windows();
    let bytes = pairs.map(|pair| match pair {
        (LeftCurlyBracket | Dot, _) | (RightSquareBracket, Newline) => TABLE_BYTES,
        _ => TOKEN_BYTES,
    });
    if bytes.sum::<u64>() <= MAX_TREE_BYTES {
        return Ok(());
    }
    let limit = MAX_TREE_BYTES >> 30;
    let message =
        format!("the file has so many tables and values that they would take over {limit} GiB");
    let remedy = "describe a network this large by a `topology`, subnetworks or an edge list";
    Err(Error::new(message).remedy(remedy))
}

pub struct Parser<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    source: &'a Source,
    source_number: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, source: &'a Source, source_number: usize) -> Self {
        let later = text.match_indices('\n').map(|(end, _)| end + 1);
        Self { text, line_starts: [0].into_iter().chain(later).collect(), source, source_number }
    }

    /// The text as a whole file.
    pub fn table(&self) -> Result<Node> {
        check_tree_size(self.text).map_err(|error| error.at(self.source.place(0)))?;
        let table = DeTable::parse(self.text).map_err(|error| self.syntax(&error))?;
        self.node(DeValue::Table(table.into_inner()), 0, 0)
    }

    /// The text as one value, or as a bare word if it does not open like a list, table or string.
    pub fn value_or_word(&self) -> Result<Node> {
        match DeValue::parse(self.text) {
            Ok(value) => self.node(value.into_inner(), 0, 0),
            Err(error) if self.text.starts_with(['[', '{', '"', '\'']) => Err(self.syntax(&error)),
            Err(_) => {
                let value = match self.text.parse() {
                    // TOML wants a digit on each side of the point, but people type `.3`.
                    Ok(number) if self.text.contains('.') => Value::Float(number),
                    _ => Value::Text(self.text.into()),
                };
                Ok(Node::new(value, Origin { source: self.source_number, line: 0 }))
            }
        }
    }

    fn node(&self, value: DeValue, line: u32, depth: usize) -> Result<Node> {
        let refuse = |message: String, remedy: &str| {
            Error::new(message).at(self.source.place(line)).remedy(remedy)
        };
        if depth > MAX_NESTING {
            let message = format!("tables and lists nest more than {MAX_NESTING} deep");
            return Err(refuse(message, "no key lies that deep: remove the nesting"));
        }
        let too_large = |number: &dyn ToString| {
            let message = format!("the number {} is out of range", shown(&number.to_string()));
            refuse(message, "a number must fit 64 bits")
        };
        let child = |value: Spanned<DeValue>, start| {
            self.node(value.into_inner(), self.line_of(start), depth + 1)
        };
        let value = match value {
            DeValue::Boolean(value) => Value::Boolean(value),
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| too_large(&number))?)
            }
            DeValue::Integer(number) => {
                let (digits, radix) = (number.as_str(), number.radix());
                let wide = i128::from_str_radix(digits, radix).map_err(|_| too_large(&number))?;
                let unsigned = wide.try_into().map(Value::Unsigned);
                unsigned.or(wide.try_into().map(Value::Negative)).map_err(|_| too_large(&number))?
            }
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| (item.span().start, item));
                Value::List(items.map(|(start, item)| child(item, start)).collect::<Result<_>>()?)
            }
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    Ok((key.get_ref().to_string(), child(value, key.span().start)?))
                });
                Value::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Node::new(value, Origin { source: self.source_number, line }))
    }

    fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    fn syntax(&self, error: &toml::de::Error) -> Error {
        let invalid = Error::new(format!("invalid TOML: {}", error.message()));
        let Some(span) = error.span() else { return invalid.at(self.source.place(0)) };
        let line = self.line_of(span.start);
        let start = self.line_starts[line as usize - 1];
        let text = self.text[start..].lines().next().unwrap_or("");
        let column = 1 + text.char_indices().take_while(|c| start + c.0 < span.start).count();
        let remedy = format!("see column {column} of `{}`", shown(text));
        invalid.at(self.source.place(line)).remedy(remedy)
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::super::Document;

    #[derive(Debug, Deserialize)]
    struct Spec {
        load: f64,
    }

    fn load(assignment: &str) -> Result<f64, String> {
        let mut document = Document::parse("").unwrap();
        document.set(assignment).unwrap();
        document.read::<Spec>().map(|spec| spec.load).map_err(|refusal| refusal.to_string())
    }

    #[test]
    fn a_set_number_may_start_or_end_with_its_point() {
        assert_eq!(["load=.25", "load=1."].map(load), [Ok(0.25), Ok(1.0)]);
        assert!(load("load=1.2.3").unwrap_err().contains("the text \"1.2.3\""));
    }

    #[test]
    fn a_no_break_space_is_made_visible() {
        let error = Document::parse("load =\u{a0}1").unwrap_err().to_string();
        assert!(error.ends_with(r"column 7 of `load =\u{a0}1`"), "{error}");
    }
}
