//! The text of a config: `name = value;`, where a value may be a list or take arguments.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::input::read_whole;
use crate::config::error::shown;

const MAX_NESTING: usize = 8;

/// A config or anynet file. Bytes that are not UTF-8 can only matter outside comments.
pub fn read(path: &Path) -> Result<String> {
    let bytes = read_whole(path)?;
    if bytes.contains(&0) {
        let message = "the text is not UTF-8";
        return Err(Error::new(message).in_file(path).remedy("save the file as UTF-8"));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[derive(Debug, PartialEq, Eq)]
pub struct Assignment {
    /// In lower case.
    pub name: String,
    pub value: String,
    pub line: u64,
}

/// A value ends at a semicolon or, outside brackets, with its line.
pub struct Assignments<'a> {
    rest: &'a str,
    pub line: u64,
}

impl<'a> Assignments<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count() as u64;
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len()))
    }

    /// Says whether there was one.
    fn skip_comment(&mut self) -> Result<bool> {
        if self.rest.starts_with("/*") {
            let inside = self.rest[2..].find("*/").ok_or(Error::new("this comment has no `*/`"))?;
            self.take(inside + "/**/".len());
        } else if self.rest.starts_with("//") || self.rest.starts_with('#') {
            self.take_while(|c| c != '\n');
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn skip_blanks(&mut self) -> Result<()> {
        self.take_while(char::is_whitespace);
        while self.skip_comment()? {
            self.take_while(char::is_whitespace);
        }
        Ok(())
    }

    /// Skips empty statements, and headers such as `[config]`.
    fn skip_to_a_name(&mut self) -> Result<()> {
        loop {
            self.skip_blanks()?;
            match self.rest.find([';', ']', '\n', '=']).map(|end| &self.rest[..=end]) {
                Some(it) if it == ";" || (it.starts_with('[') && it.ends_with(']')) => {
                    self.take(it.len());
                }
                _ => return Ok(()),
            }
        }
    }

    pub fn read(&mut self) -> Result<Option<Assignment>> {
        self.skip_to_a_name()?;
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (line, start) = (self.line, self.rest);
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_').to_lowercase();
        self.skip_blanks()?;
        let outcome = if name.is_empty() || !self.rest.starts_with('=') {
            let found = shown(start.lines().next().unwrap_or(""));
            Err(Error::new(format!("`{found}` is not an assignment"))
                .remedy("write `name = value;`, or begin a comment with `//`"))
        } else {
            self.take(1);
            self.value(&name)
        };
        let value = outcome.inspect_err(|_| self.line = line)?;
        Ok(Some(Assignment { name, value, line }))
    }

    fn value(&mut self, name: &str) -> Result<String> {
        self.skip_blanks()?;
        let (mut value, mut depth, mut is_in_path) = (String::new(), 0u64, false);
        while let Some(c) = self.rest.chars().next() {
            if !is_in_path && self.skip_comment()? {
                continue;
            }
            match c {
                ';' => break,
                '\n' if depth == 0 => break,
                '{' | '(' => depth += 1,
                '}' | ')' => depth = depth.saturating_sub(1),
                '=' => {
                    let message = format!("the value of `{}` runs into a `=`", shown(name));
                    return Err(Error::new(message)
                        .remedy("give it a value, close its brackets and end it with `;`"));
                }
                _ => {}
            }
            is_in_path = c == '/' || (is_in_path && !c.is_whitespace());
            value += self.take(c.len_utf8());
        }
        Ok(unquoted(&value).into())
    }
}

pub fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// `word`, `word(argument)`, or `{item,item}`, which has no word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term<'a> {
    pub word: &'a str,
    pub items: Vec<Term<'a>>,
}

impl<'a> Term<'a> {
    /// `None` if its brackets do not match.
    pub fn parse(mut text: &'a str) -> Option<Self> {
        Self::take(&mut text, MAX_NESTING).filter(|_| text.trim().is_empty())
    }

    fn take(text: &mut &'a str, depth: usize) -> Option<Self> {
        let (word, rest) =
            text.split_at(text.find(['{', '}', '(', ')', ',']).unwrap_or(text.len()));
        let mut term = Self { word: unquoted(word), items: Vec::new() };
        *text = rest;
        let close = match (term.word, rest.chars().next()) {
            ("", Some('{')) => '}',
            ("", _) => return None,
            (_, Some('(')) => ')',
            _ => return Some(term),
        };
        loop {
            *text = &text[1..];
            term.items.push(Self::take(text, depth.checked_sub(1)?)?);
            *text = text.trim_start();
            if !text.starts_with(',') {
                *text = text.strip_prefix(close)?;
                return Some(term);
            }
        }
    }

    /// Its items if it is a list, or else itself.
    pub fn as_list(&self) -> &[Self] {
        if self.word.is_empty() { &self.items } else { std::slice::from_ref(self) }
    }

    /// Several arguments are written as one list.
    pub fn arguments(&self) -> &[Self] {
        if let [only] = &self.items[..] { only.as_list() } else { &self.items }
    }
}

impl Display for Term<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let items: Vec<_> = self.items.iter().map(Self::to_string).collect();
        match (self.word, items.join(",").as_str()) {
            (word, "") => out.write_str(word),
            ("", items) => write!(out, "{{{items}}}"),
            (word, items) => write!(out, "{word}({items})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Result<Vec<String>> {
        let mut reader = Assignments::new(text);
        let assignments = std::iter::from_fn(|| reader.read().transpose());
        assignments.map(|it| it.map(|it| format!("{}:{}={}", it.line, it.name, it.value))).collect()
    }

    #[test]
    fn a_value_ends_at_a_semicolon_or_with_its_line() {
        let text = "[config]\nk = 4; N=2;;\n// a = 1;\nb =\n 3 // three\nc = {1,\n2}# two\n\
                    /* x\n */ d = /a//b c.net\ne=-;f = \"x\"";
        let expected =
            ["2:k=4", "2:n=2", "4:b=3", "6:c={1,\n2}", "9:d=/a//b c.net", "10:e=-", "10:f=x"];
        assert_eq!(all(text).unwrap(), expected);
    }

    #[test]
    fn a_comments_first_star_does_not_end_it() {
        assert_eq!(all("/*/ k = 4; */ n = 2; /**/").unwrap(), ["1:n=2"]);
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for text in
            ["k = 4 n = 2", "k =\nn = 2", "k = {1,2\nn = 2", "A title\nk = 4", "k: 4", "/* k"]
        {
            assert!(all(text).is_err(), "{text}");
        }
    }

    #[test]
    fn terms_nest() {
        let term = Term::parse("{uniform, hotspot({ {1,2}, {3} })}").unwrap();
        assert_eq!(term.to_string(), "{uniform,hotspot({{1,2},{3}})}");
        let arguments: Vec<_> = term.items[1].arguments().iter().map(Term::to_string).collect();
        assert_eq!(arguments, ["{1,2}", "{3}"]);
        for text in ["", "{}", "{1,}", "{1", "f(1}", "0,1", "a{1}", "{1}2", &"{".repeat(100_000)] {
            assert_eq!(Term::parse(text), None);
        }
    }
}
