//! The one error type: what is wrong, where, and what to do about it.

use std::fmt;
use std::path::Path;

/// Bad input, or a file that cannot be read or written.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    place: Option<String>,
    remedy: Option<String>,
    /// The reader of an output has gone away, which needs no message.
    pub(crate) is_closed_pipe: bool,
    /// The input was fine, and a switch broke a rule.
    pub(crate) is_design_at_fault: bool,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let (message, place, remedy) = (message.into(), None, None);
        Self { message, place, remedy, is_closed_pipe: false, is_design_at_fault: false }
    }

    pub(crate) fn of_design(message: impl Into<String>) -> Self {
        Self { is_design_at_fault: true, ..Self::new(message) }
    }

    /// Whether the input was fine, and the network deadlocked or a switch broke a rule.
    pub fn is_design_at_fault(&self) -> bool {
        self.is_design_at_fault
    }

    /// Says where the fault is, unless a more exact place is already known.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Says what was being worked on, before any more exact place.
    pub(crate) fn within(self, whole: impl fmt::Display) -> Self {
        let place = self.place.map_or(whole.to_string(), |place| format!("{whole}: {place}"));
        Self { place: Some(place), ..self }
    }

    /// Starts the message with what it is about.
    pub(crate) fn concerning(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        self.at(file.display())
    }

    pub(crate) fn at_line(self, file: &Path, line: u64) -> Self {
        self.at(format_args!("{}:{line}", file.display()))
    }

    pub(crate) fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// Its place, and its message without the remedy.
    pub(crate) fn parts(&self) -> (&str, &str) {
        (self.place.as_deref().unwrap_or(""), &self.message)
    }

    /// Offers the known word that `found` is a misspelling of, or else lists them.
    pub(crate) fn expected_one_of<'a>(
        self,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const LISTED: usize = 30;
        let known: Vec<&str> = known.into_iter().collect();
        // No known word is this long, and the distance takes time in proportion to the length.
        let found: String = found.chars().take(200).collect::<String>().to_lowercase();
        let distance = |word: &str| strsim::osa_distance(&found, &word.to_lowercase());
        match known.iter().map(|word| (distance(word), word)).min() {
            None => self,
            Some((distance, word)) if distance <= word.len().div_ceil(3) => {
                self.remedy(format!("did you mean `{word}`?"))
            }
            Some(_) => {
                let more = if known.len() > LISTED { ", ..." } else { "" };
                let listed = known[..known.len().min(LISTED)].join("`, `");
                self.remedy(format!("expected one of `{listed}`{more}"))
            }
        }
    }
}

/// A `main` that returns one prints this form.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            // A path may come from a file, and so be of any length and hold anything.
            const LONGEST: usize = 1000;
            let shown = place.chars().take(LONGEST).map(|c| if c.is_control() { '?' } else { c });
            let more = if place.chars().count() > LONGEST { "..." } else { "" };
            write!(out, "{}{more}: ", shown.collect::<String>())?;
        }
        out.write_str(&self.message)?;
        if let Some(remedy) = &self.remedy {
            write!(out, "\n  help: {remedy}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_place_given_stands() {
        let error = Error::new("bad row").at_line(Path::new("t.csv"), 3).in_file(Path::new("x"));
        assert_eq!(error.to_string(), "t.csv:3: bad row");
    }

    #[test]
    fn a_path_cannot_flood_or_steer_a_terminal() {
        let told = |path: &str| Error::new("bad").in_file(Path::new(path)).to_string();
        assert_eq!(told("a\u{1b}[2J"), "a?[2J: bad");
        assert_eq!(told(&"é".repeat(5000)), "é".repeat(1000) + "...: bad");
    }

    #[test]
    fn a_near_miss_is_corrected_and_a_far_one_gets_the_list() {
        let remedy = |found| Error::new("").expected_one_of(found, ["depth", "cycles"]).remedy;
        assert_eq!(remedy("Depht").unwrap(), "did you mean `depth`?");
        assert_eq!(remedy("colour").unwrap(), "expected one of `depth`, `cycles`");
    }
}
