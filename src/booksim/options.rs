//! The options of a config, with their defaults, their types and where each was given.
//!
//! An option that is given and never read is named as unused. So the translation reads an option
//! only where its value takes effect.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::catalogue;
use super::syntax::{self, Assignments, Term, unquoted};
use crate::base::error::{Error, Result};
use crate::config::error::shown;

const MAX_VALUE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Options {
    given: BTreeMap<String, Given>,
    /// The configs, and then the files that they name.
    files: RefCell<Vec<PathBuf>>,
    notes: RefCell<Vec<String>>,
    /// Assignments that were read, and turned out to have no effect.
    unused: RefCell<Vec<String>>,
}

struct Given {
    text: String,
    /// The config's number and the line, unless it is from the command line.
    place: Option<(usize, u64)>,
    replaces_a_list: bool,
    /// How many items of its outer list have been read. A plain value is one item.
    items_read: Cell<usize>,
}

/// An option's value, or a part of it.
#[derive(Clone)]
pub struct Value<'a> {
    pub options: &'a Options,
    name: String,
    /// `None` if its brackets do not match.
    term: Option<Term<'a>>,
    text: &'a str,
}

impl Options {
    pub fn read(words: &[String]) -> Result<Self> {
        Self::default().apply(words)
    }

    pub fn read_after(config: &Path, words: &[String]) -> Result<Self> {
        let mut options = Self::default();
        options.read_file(config)?;
        options.apply(words)
    }

    fn apply(mut self, words: &[String]) -> Result<Self> {
        for word in words {
            match word.split_once('=').filter(|_| !Path::new(word).is_file()) {
                Some((name, text)) => {
                    let text = unquoted(text.trim_end().trim_end_matches(';'));
                    self.assign(name.trim().to_lowercase(), text.into(), None);
                }
                None => self.read_file(word.as_ref())?,
            }
        }
        if self.files.get_mut().is_empty() {
            return Err(Error::new("there is no config file").remedy("name one before the options"));
        }
        Ok(self)
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let (text, number) = (syntax::read(path)?, self.files.get_mut().len());
        self.files.get_mut().push(path.into());
        let mut reader = Assignments::new(&text);
        while let Some(it) = reader.read().map_err(|error| error.at_line(path, reader.line))? {
            if it.value.len() > MAX_VALUE_BYTES {
                return Err(Error::new("the value is longer than 1 MiB").at_line(path, it.line));
            }
            self.assign(it.name, it.value, Some((number, it.line)));
        }
        Ok(())
    }

    pub fn assign(&mut self, name: String, text: String, place: Option<(usize, u64)>) {
        let was_a_list = |it: &Given| it.replaces_a_list || it.text.starts_with('{');
        let replaces_a_list =
            !text.starts_with('{') && self.given.get(&name).is_some_and(was_a_list);
        self.given.insert(name, Given { text, place, replaces_a_list, items_read: Cell::new(0) });
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Value<'_> {
        self.read_items(name, usize::MAX)
    }

    /// A traffic class's item of an option.
    pub fn of_class(&self, name: &str, class: usize) -> Value<'_> {
        self.read_items(name, class + 1).item(class)
    }

    fn read_items(&self, name: &str, items: usize) -> Value<'_> {
        if let Some(Given { items_read, replaces_a_list, .. }) = self.given.get(name) {
            items_read.set(items_read.get().max(items));
            if *replaces_a_list {
                let note =
                    format!("the last `{name}` applies; BookSim would keep the earlier list");
                self.note(note);
            }
        }
        self.peek(name)
    }

    /// Looks at an option without counting it as used.
    pub fn peek(&self, name: &str) -> Value<'_> {
        let default = catalogue::default_of(name).expect("a listed option");
        let given = self.given.get(name);
        let text = given.map_or(default, |given| &given.text);
        Value { options: self, name: name.into(), term: Term::parse(text), text }
    }

    pub fn refuse_unsupported(&self) -> Result<()> {
        let speculates = self.get("speculative").flag()?;
        let further = if speculates { catalogue::FIXED_IF_SPECULATIVE } else { "" };
        let mut fixed = catalogue::entries(catalogue::FIXED).chain(catalogue::entries(further));
        let changed = fixed.find(|(name, only)| !are_alike(self.get(name).text, only));
        let Some((name, only)) = changed else { return Ok(()) };
        Err(self.get(name).unsupported().remedy(format!("add `{name}={only}` to do without")))
    }

    /// Tells of a result that differs from BookSim's.
    pub fn note(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), self.notes.borrow_mut());
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// A sentence on what was not used, the notes, and the files that were read.
    pub fn remarks(&self) -> (Option<String>, Vec<String>, Vec<PathBuf>) {
        let unread = |(name, given): (&String, &Given)| {
            let items = Term::parse(&given.text).map_or(1, |term| term.as_list().len());
            match given.items_read.get() {
                0 => Some(with_a_guess(name)),
                read if read < items => Some(format!("`{name}` beyond class {}", read - 1)),
                _ => None,
            }
        };
        let names = self.given.iter().filter_map(unread);
        let unused: Vec<_> = names.chain(self.unused.take()).collect();
        let sentence = format!("not used here: {}", unused.join(", "));
        ((!unused.is_empty()).then_some(sentence), self.notes.take(), self.files.take())
    }
}

fn are_alike(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

/// A fork's option cannot be told from a slip of the finger.
fn with_a_guess(name: &str) -> String {
    let is_as_long = |known: &str| known.len() > 3 && known.len().abs_diff(name.len()) <= 1;
    let is_near = |known| is_as_long(known) && strsim::osa_distance(name, known) == 1;
    let is_unknown = catalogue::default_of(name).is_none();
    match catalogue::all().find(|(known, _)| is_unknown && is_near(known)) {
        Some((known, _)) => format!("`{}` (did you mean `{known}`?)", shown(name)),
        None => format!("`{}`", shown(name)),
    }
}

impl<'a> Value<'a> {
    pub fn fault(&self, message: impl Into<String>) -> Error {
        let (name, files) = (&self.name, self.options.files.borrow());
        Error::new(message).at(match self.options.given.get(name).map(|given| given.place) {
            Some(Some((file, line))) => format!("{}:{line}: {name}", files[file].display()),
            Some(None) => format!("command line: {name}"),
            None => format!("{}: {name}", files[0].display()),
        })
    }

    fn cannot_be(&self, wanted: impl Display) -> Error {
        let message = match (self.text, self.options.is_given(&self.name)) {
            ("", _) => "has no value".into(),
            (_, true) => format!("cannot be `{}`", shown(&self.written())),
            (_, false) => format!("cannot be `{}`, its default", self.written()),
        };
        self.fault(message).remedy(format!("give {wanted}"))
    }

    pub fn unsupported(&self) -> Error {
        self.fault(format!("`{}` is not supported", shown(&self.written())))
    }

    /// Names it in the warning of what has no meaning here.
    pub fn pass_over(&self) {
        let assignment = format!("`{} = {}`", self.name, shown(&self.written()));
        self.options.unused.borrow_mut().push(assignment);
    }

    pub fn written(&self) -> String {
        self.term.as_ref().map_or(self.text.into(), Term::to_string)
    }

    /// In lower case and without its arguments. Empty for a list.
    pub fn word(&self) -> String {
        self.term.as_ref().map_or(self.text, |term| term.word).to_lowercase()
    }

    /// Its items if it is a list, or else itself.
    pub fn list(&self) -> Vec<Self> {
        match &self.term {
            Some(term) => term.as_list().iter().map(|it| self.part(it)).collect(),
            None => vec![self.clone()],
        }
    }

    /// The last item of a list stands for all later ones.
    pub fn item(&self, index: usize) -> Self {
        let Some(items) = self.term.as_ref().map(Term::as_list) else { return self.clone() };
        self.part(&items[index.min(items.len() - 1)])
    }

    /// An argument, or the option that stands in for it.
    pub fn argument_or(&self, index: usize, name: &str) -> Self {
        self.argument(index).unwrap_or_else(|| self.options.get(name))
    }

    pub fn argument(&self, index: usize) -> Option<Self> {
        Some(self.part(self.term.as_ref()?.arguments().get(index)?))
    }

    pub fn real(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let wanted = || match (*range.start(), *range.end()) {
            (f64::MIN, f64::MAX) => "a number, as in `0.5`".into(),
            (least, f64::MAX) => format!("a number of {least} or more, as in `0.5`"),
            (f64::MIN, most) => format!("a number up to {most}"),
            (least, most) => format!("a number from {least} to {most}"),
        };
        let number = self.written().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| self.cannot_be(wanted()))
    }

    pub fn whole<T>(&self, range: RangeInclusive<T>) -> Result<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let written = self.written();
        let as_real = written.parse().ok().filter(|it: &f64| it.fract() == 0.0 && it.abs() < 1e15);
        let number = written.parse().ok().or(as_real.map(|it| it as i64));
        let number = number.and_then(|it| T::try_from(it).ok()).filter(|it| range.contains(it));
        let (least, most) = (range.start(), range.end());
        number.ok_or_else(|| self.cannot_be(format_args!("a whole number from {least} to {most}")))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.written().to_lowercase().as_str() {
            "true" => Ok(true),
            "false" => Ok(false),
            _ => self.whole(0..=i32::MAX).map(|it| it > 0).map_err(|_| self.cannot_be("0 or 1")),
        }
    }

    /// What its word stands for.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.word();
        let chosen = choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1);
        chosen.ok_or_else(|| {
            let error =
                if self.text.is_empty() { self.fault("has no value") } else { self.unsupported() };
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            error.remedy(format!("give one of `{}`", names.join("`, `")))
        })
    }

    /// A file beside the config that names it, or in the working folder. One that is named on the
    /// command line is looked for in the working folder first.
    pub fn file(&self) -> Result<PathBuf> {
        if self.text.is_empty() {
            return Err(self.cannot_be("the path of a file"));
        }
        let place = self.options.given.get(&self.name).and_then(|given| given.place);
        let config = self.options.files.borrow()[place.map_or(0, |place| place.0)].clone();
        let mut paths = [config.with_file_name("").join(self.text), self.text.into()];
        if place.is_none() {
            paths.reverse();
        }
        let path = paths.into_iter().find(|path| path.exists()).ok_or_else(|| {
            let remedy =
                format!("correct the path, or give `{}` anew on the command line", self.name);
            self.fault(format!("there is no file `{}`", shown(self.text))).remedy(remedy)
        })?;
        self.options.files.borrow_mut().push(path.clone());
        Ok(path)
    }

    fn part(&self, term: &Term<'a>) -> Self {
        let text = if term.items.is_empty() { term.word } else { self.text };
        Self { options: self.options, name: self.name.clone(), term: Some(term.clone()), text }
    }
}
