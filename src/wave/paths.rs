//! The instance paths that a user asks for.
//!
//! A path starts with the name of a switch or terminal. The rest, if any, picks the instances and
//! signals of that name at any depth inside it. `*` stands for any text and `?` for one character.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::base::error::{Error, Result};
use crate::netlist::Design;
use crate::sim::frame::Watch;

const MAX_LENGTH: usize = 1000;

pub struct Paths(Vec<Pattern>);

struct Pattern {
    text: String,
    /// A switch's own name may have dots, so each dot is tried as its end.
    splits: Vec<(WildMatch, Option<String>)>,
    has_matched: bool,
    /// The names that it was tried on, until one matches.
    tried: BTreeSet<String>,
}

/// What is asked for inside one switch or terminal.
pub struct Inside<'a> {
    /// Whether a path is only its name.
    pub whole: bool,
    parts: Vec<(WildMatch, &'a mut Pattern)>,
}

impl Paths {
    pub fn new(paths: &[impl AsRef<str>]) -> Result<Self> {
        let pattern = |text: &str| {
            if text.len() > MAX_LENGTH {
                return Err(Error::new(format!("a path has at most {MAX_LENGTH} characters")));
            }
            let split = |(at, _)| (WildMatch::new(&text[..at]), Some(text[at + 1..].to_owned()));
            let whole = (WildMatch::new(text), None);
            let splits = text.match_indices('.').map(split).chain([whole]).collect();
            Ok(Pattern { text: text.into(), splits, has_matched: false, tried: BTreeSet::new() })
        };
        paths.iter().map(|path| pattern(path.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// The switches and terminals that the paths start with. `too_many` is the refusal for more
    /// than `most` of them.
    pub fn watch(&self, design: &Design, most: usize, too_many: Error) -> Result<Watch> {
        let names = || design.graph.nodes().map(|end| design.graph.node_name(end));
        for pattern in &self.0 {
            if !names().any(|name| pattern.inside(&name).is_some()) {
                let first = pattern.text.split('.').next().unwrap_or_default();
                let names: Vec<_> = names().collect();
                return Err(Error::new(format!("no switch or terminal is named `{first}`"))
                    .expected_one_of(first, names.iter().map(String::as_str)));
            }
        }
        let wanted = |name: &str| self.0.iter().any(|pattern| pattern.inside(name).is_some());
        match names().filter(|name| wanted(name)).nth(most) {
            Some(_) => Err(too_many),
            None => Ok(Watch::new(design, wanted)),
        }
    }

    pub fn inside(&mut self, name: &str) -> Inside<'_> {
        let mut inside = Inside { whole: false, parts: Vec::new() };
        for pattern in &mut self.0 {
            match pattern.inside(name).map(|rest| rest.map(|it| format!("*.{it}.*"))) {
                Some(Some(rest)) => inside.parts.push((WildMatch::new(&rest), pattern)),
                Some(None) => (inside.whole, pattern.has_matched) = (true, true),
                None => {}
            }
        }
        inside
    }

    /// Refuses a path that picked no signal in any survey.
    pub fn check_all_matched(&self) -> Result<()> {
        let Some(Pattern { text, tried, .. }) = self.0.iter().find(|it| !it.has_matched) else {
            return Ok(());
        };
        let error = Error::new(format!("no signal is under `{text}`"));
        let is_known = |word: &&str| tried.iter().any(|name| WildMatch::new(word).matches(name));
        Err(match text.split('.').skip(1).find(|word| !is_known(word)) {
            Some(word) => error.expected_one_of(word, tried.iter().map(String::as_str)),
            None => error.remedy("name each level in turn, or put `*` for those between"),
        })
    }
}

impl Pattern {
    /// If it starts with this name, what follows the name.
    fn inside(&self, name: &str) -> Option<Option<&str>> {
        self.splits.iter().find(|(first, _)| first.matches(name)).map(|(_, rest)| rest.as_deref())
    }
}

impl Inside<'_> {
    pub fn whole() -> Self {
        Self { whole: true, parts: Vec::new() }
    }

    /// Whether a path goes further than the name.
    pub fn has_parts(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Whether one of those picks the signal at `path`.
    pub fn picks(&mut self, path: &str) -> bool {
        let mut picked = false;
        for (rest, pattern) in &mut self.parts {
            if rest.matches(&format!(".{path}.")) {
                (picked, pattern.has_matched) = (true, true);
            } else if !pattern.has_matched {
                pattern.tried.extend(path.split('.').map(String::from));
            }
        }
        picked
    }
}
