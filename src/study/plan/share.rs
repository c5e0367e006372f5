//! A small share of a figure, written `2%` or `0.02`.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Written", into = "String")]
pub struct Share {
    pub percent: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "is no share, such as \"2%\"")]
enum Written {
    Fraction(f64),
    Text(String),
}

impl Share {
    pub fn of(self, figure: f64) -> f64 {
        figure.abs() * self.percent / 100.0
    }
}

impl FromStr for Share {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse(),
            // Multiplying the float would turn 0.07 into 7.000000000000001.
            None => text.trim().parse().and_then(|it: f64| format!("{it}e2").parse()),
        };
        // The upper limit also catches a level of confidence, such as 95%.
        match percent {
            Ok(percent) if (0.01..=50.0).contains(&percent) => Ok(Self { percent }),
            _ => Err(Error::new("not a share from 0.01% to 50%")
                .remedy("give the error that you accept, as in 2%")),
        }
    }
}

impl TryFrom<Written> for Share {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        match written {
            Written::Fraction(fraction) => fraction.to_string().parse(),
            Written::Text(text) => text.parse(),
        }
    }
}

impl From<Share> for String {
    fn from(share: Share) -> Self {
        share.to_string()
    }
}

impl Display for Share {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}%", self.percent)
    }
}
