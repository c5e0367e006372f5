//! Keys and the values that they take.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::paths::moved;
use super::values::expand;
use crate::base::error::{Error, Result};
use crate::config::error::shown;

/// One or more keys that take their values in step.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Axis(pub(super) Vec<Varied>);

#[derive(Debug, Clone)]
pub struct Varied {
    pub key: String,
    pub values: Vec<String>,
    /// With its ranges as the user wrote them.
    list: String,
    /// Where the paths among its values start from.
    pub(super) folder: PathBuf,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "is neither \"KEY=a,b,c\" nor a list of such, which go in step")]
enum Written {
    One(String),
    InStep(Vec<String>),
}

impl Axis {
    pub fn new(keys: Vec<Varied>) -> Result<Self> {
        let first = keys.first().ok_or_else(|| Error::new("there is no key to vary"))?;
        if let Some(other) = keys.iter().find(|it| it.values.len() != first.values.len()) {
            let [first, other] =
                [first, other].map(|it| format!("`{}` has {}", shown(&it.key), it.values.len()));
            return Err(Error::new(format!("{first} values, but {other}"))
                .remedy("give as many values to each of the keys that go in step"));
        }
        Ok(Self(keys))
    }

    pub fn steps(&self) -> usize {
        self.0[0].values.len()
    }
}

impl Varied {
    /// As `--set` takes it in the working folder.
    pub fn assignment(&self, step: usize) -> String {
        let value = &self.values[step];
        let found = moved(&self.key, value, &|path| self.folder.join(path));
        format!("{}={}", self.key, found.as_ref().unwrap_or(value))
    }

    /// Writes its paths anew.
    pub(super) fn rewrite(&mut self, to: &dyn Fn(PathBuf) -> PathBuf) {
        let to = |path: PathBuf| to(self.folder.join(path));
        let value = |old: &String| moved(&self.key, old, &to).unwrap_or_else(|| old.clone());
        let values: Vec<_> = self.values.iter().map(value).collect();
        if values != self.values {
            self.list = values.join(",");
        }
    }
}

impl FromStr for Varied {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, list) = text.split_once('=').ok_or_else(|| {
            Error::new("there is no `=`").remedy("write KEY=a,b,c or KEY=from:to:step")
        })?;
        let key = key.trim();
        let values = expand(list, !["trace.window", "trace.regions"].contains(&key))?;
        Ok(Self { key: key.into(), values, list: list.trim().into(), folder: PathBuf::new() })
    }
}

impl TryFrom<Written> for Axis {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        match written {
            Written::One(text) => Self::new(vec![text.parse()?]),
            Written::InStep(texts) => {
                Self::new(texts.iter().map(|it| it.parse()).collect::<Result<_>>()?)
            }
        }
    }
}

impl From<Axis> for Written {
    fn from(Axis(keys): Axis) -> Self {
        let mut texts: Vec<_> = keys.iter().map(|it| format!("{}={}", it.key, it.list)).collect();
        if texts.len() == 1 { Self::One(texts.remove(0)) } else { Self::InStep(texts) }
    }
}
