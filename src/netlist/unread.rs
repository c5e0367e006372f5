//! The keys of a netlist that have no effect on its design.

use std::fmt::{self, Display, Formatter};

use super::Design;
use super::document::Document;
use crate::config::error::dotted;

/// What a design is checked for. `check` cannot know, and so allows for both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TrafficSource {
    #[default]
    Either,
    OwnTraffic,
    Trace,
}

#[derive(Debug, Clone)]
pub struct UnreadKey {
    key: String,
    /// The key with its file and line, or its `--set`.
    place: String,
    /// Whether it is in a file and only a trace has put it out of use, which needs no warning.
    is_expected: bool,
}

impl UnreadKey {
    pub fn list(keys: Vec<Vec<String>>, document: &Document, source: TrafficSource) -> Vec<Self> {
        let unread = |key: &[String], is_expected| Self {
            key: dotted(key),
            place: document.place(key),
            is_expected,
        };
        let is_replayed = source == TrafficSource::Trace;
        let traffic = (is_replayed && document.has("traffic")).then(|| vec!["traffic".into()]);
        let mut list = Vec::new();
        for key in keys.into_iter().chain(traffic) {
            let is_expected = is_replayed && matches!(key[0].as_str(), "traffic" | "run" | "group");
            list.push(unread(&key, is_expected));
            if is_expected {
                list.extend(document.assigned_under(&key).iter().map(|key| unread(key, false)));
            }
        }
        list
    }
}

impl Display for UnreadKey {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}: has no effect, as nothing in this design uses it", self.place)
    }
}

impl Design {
    /// Those that a user should be told of.
    pub(crate) fn unread_keys(&self) -> impl Iterator<Item = &UnreadKey> {
        self.unread.iter().filter(|it| !it.is_expected)
    }

    /// Whether a dotted key has no effect, or is in a table that has none.
    pub(crate) fn ignores(&self, key: &str) -> bool {
        let covers = |it: &UnreadKey| {
            key.strip_prefix(&it.key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.unread.iter().any(covers)
    }
}
