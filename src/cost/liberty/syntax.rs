//! Parses Liberty as tools write it.
//!
//! The parser takes a stricter form: no comment within a statement, a semicolon after each attribute
//! and nowhere else, and few bare values. So the text is first rewritten, with every value quoted.

use std::iter::{from_fn, repeat_n};

use itertools::Itertools;
use liberty_parser::liberty::Group;

use crate::base::error::{Error, Result};

/// Real libraries nest groups 6 deep, and the parser recurses.
const MAX_NESTING: usize = 32;

pub fn parse(text: &str) -> Result<Group> {
    let refusal = |message: String| {
        Error::new(message).remedy("give a cell library in Liberty's text form: a .lib or .lib.gz")
    };
    let strict = in_strict_form(text)
        .ok_or_else(|| refusal(format!("groups nest more than {MAX_NESTING} deep")))?;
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

/// Each statement stays on its line. There is none if groups nest too deep.
fn in_strict_form(text: &str) -> Option<String> {
    let (mut strict, mut written_lines, mut nesting) = (String::new(), 0, 0_usize);
    let mut tokens = tokens(text).peekable();
    while let Some((line, token)) = tokens.next() {
        strict.extend(repeat_n('\n', line - written_lines));
        written_lines = line;
        match token {
            ";" => (),
            ":" => {
                let own_line = tokens.peek().map_or(line, |it| it.0);
                let value = tokens
                    .peeking_take_while(|it| it.0 == own_line && ![";", "{", "}"].contains(&it.1));
                strict += &format!(":{};", quoted(&value.map(|it| it.1).join(" ")));
            }
            "(" => {
                let values = tokens.peeking_take_while(|it| ![")", ";", "{", "}"].contains(&it.1));
                let values = values.filter(|it| it.1 != ",").map(|it| quoted(it.1)).join(",");
                let close = tokens.next_if(|it| it.1 == ")").map_or("", |it| it.1);
                let end = if tokens.peek().is_some_and(|it| it.1 == "{") { "" } else { ";" };
                strict += &format!("({values}{close}{end}");
            }
            _ => {
                nesting =
                    (nesting + usize::from(token == "{")).saturating_sub((token == "}").into());
                strict.extend([" ", token]);
            }
        }
        if nesting > MAX_NESTING {
            return None;
        }
    }
    Some(strict)
}

/// The parser takes no empty string.
fn quoted(value: &str) -> String {
    let plain = value.replace(['"', '\\', '\n'], " ");
    format!("\"{}\"", if plain.trim().is_empty() { " " } else { plain.trim() })
}

/// Words, strings and marks, each with the line on which it starts, counted from 0.
fn tokens(mut rest: &str) -> impl Iterator<Item = (usize, &str)> {
    let (is_space, is_mark) =
        (|it: char| it.is_whitespace() || it == '\\', |it: char| "(){}:;,".contains(it));
    let mut line = 0;
    let pieces = from_fn(move || {
        let first = rest.chars().next()?;
        let (length, is_token) = match first {
            _ if rest.starts_with("/*") => (rest[2..].find("*/").map(|it| it + 4), false),
            _ if rest.starts_with("//") => (rest.find('\n'), false),
            _ if is_space(first) => (rest.find(|it| !is_space(it)), false),
            _ if is_mark(first) => (Some(1), true),
            '"' => {
                let mut quotes = rest.match_indices('"').skip(1);
                (quotes.find(|it| !rest[..it.0].ends_with('\\')).map(|it| it.0 + 1), true)
            }
            _ => {
                let ends = |&(at, it): &(usize, char)| {
                    is_space(it) || is_mark(it) || it == '"' || rest[at..].starts_with("/*")
                };
                (rest.char_indices().find(ends).map(|it| it.0), true)
            }
        };
        let (piece, start);
        ((piece, rest), start) = (rest.split_at(length.unwrap_or(rest.len())), line);
        line += piece.matches('\n').count();
        Some(is_token.then_some((start, piece)))
    });
    pieces.flatten()
}
