//! What a file calls an endpoint: a number or a name.

use std::fmt::{self, Display, Formatter};

use super::sheet::{number, shown};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    Number(u64),
    /// In lower case.
    Name(String),
}

impl Label {
    pub fn of(cell: &str) -> Self {
        let name = |_| Self::Name(cell.trim().trim_end_matches(['.', ',', ';']).to_lowercase());
        number::whole(cell.as_bytes()).map_or_else(name, Self::Number)
    }

    pub fn number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Name(_) => None,
        }
    }

    /// A name such as `gpu7`, taken apart.
    pub fn stem_and_number(&self) -> Option<(&str, u64)> {
        let Self::Name(name) = self else { return None };
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
}

impl Display for Label {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Name(name) => out.write_str(&shown(name.as_bytes())),
        }
    }
}
