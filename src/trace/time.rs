//! Seconds and cycles, and stretches and multiples of them, all in whole numbers.

use std::ops::Range;
use std::str::FromStr;

use crate::base::error::{Error, Result};
use crate::base::{Cycle, LAST_CYCLE};

const BILLION: u128 = 1_000_000_000;
const UNITS: [(&str, f64); 5] = [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];

/// A number above 0, exact to nine decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Factor {
    billionths: u64,
}

impl Factor {
    pub fn new(value: f64) -> Self {
        Self { billionths: ((value * 1e9).round() as u64).max(1) }
    }

    pub fn get(self) -> f64 {
        self.billionths as f64 / 1e9
    }

    /// The cycle in which a clock of this many GHz is after so many nanoseconds.
    pub fn times(self, nanoseconds: u64) -> Result<Cycle> {
        within_limit(u128::from(nanoseconds) * u128::from(self.billionths) / BILLION)
    }

    /// Where a cycle falls when time runs this many times faster.
    pub fn divide(self, cycle: Cycle) -> Result<Cycle> {
        within_limit(u128::from(cycle) * BILLION / u128::from(self.billionths))
    }
}

fn within_limit(cycle: u128) -> Result<Cycle> {
    Cycle::try_from(cycle).ok().filter(|&cycle| cycle <= LAST_CYCLE).ok_or_else(|| {
        Error::new(format!("cycle {cycle} is above the limit of {LAST_CYCLE}"))
            .remedy("raise `--speed`, or lower the clock")
    })
}

impl FromStr for Factor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let value = text.trim().parse().ok().filter(|value| (1e-9..=1e9).contains(value));
        value.map(Self::new).ok_or_else(|| Error::new("not a number from 1e-9 to 1e9"))
    }
}

/// Written `FROM:TO`, with both ends included and either left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    from: Option<Moment>,
    to: Option<Moment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Moment {
    Cycle(Cycle),
    Nanosecond(u64),
}

impl Window {
    /// A window without an end reaches to `Cycle::MAX`.
    pub fn cycles(self, clock_ghz: Factor) -> Result<Range<Cycle>> {
        let cycle = |moment| match moment {
            Moment::Cycle(cycle) => within_limit(cycle.into()),
            Moment::Nanosecond(time) => clock_ghz.times(time),
        };
        let start = self.from.map_or(Ok(0), cycle)?;
        let end = self.to.map(cycle).transpose()?.map_or(Cycle::MAX, |last| last + 1);
        if end <= start {
            return Err(Error::new("the window ends before it starts"));
        }
        Ok(start..end)
    }
}

impl Moment {
    fn parse(text: &str) -> Option<Self> {
        let with_unit = |&(unit, scale): &(&str, f64)| Some((text.strip_suffix(unit)?, scale));
        let Some((number, scale)) = UNITS.iter().find_map(with_unit) else {
            return text.parse().ok().map(Self::Cycle);
        };
        let time = number.trim().parse::<f64>().ok()? * scale;
        (0.0..u64::MAX as f64).contains(&time).then(|| Self::Nanosecond(time.round() as u64))
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = || {
            Error::new("not a window of time")
                .remedy("write cycles, as in 1000:5000, or s, ms, us or ns, as in 1.5ms: or :2s")
        };
        let moment = |text: &str| match text.trim() {
            "" => Ok(None),
            text => Moment::parse(&text.to_lowercase()).map(Some).ok_or_else(refusal),
        };
        let (from, to) = text.split_once(':').ok_or_else(refusal)?;
        Ok(Self { from: moment(from)?, to: moment(to)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_in_cycles_or_seconds() {
        let cycles = |text: &str| text.parse::<Window>()?.cycles(Factor::new(2.0));
        assert_eq!(cycles("3:5"), Ok(3..6));
        assert_eq!(cycles(" 1.5 ms : "), Ok(3_000_000..Cycle::MAX));
        assert_eq!(cycles(":2S"), Ok(0..4_000_000_001));
        assert_eq!(cycles("7ns:1us"), Ok(14..2001));
        for text in ["5", "5:3", "1.5:2", "-1s:", "1h:", "nans:", "1:2:3", ":18446744073709551615"]
        {
            assert!(cycles(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_long_time_is_scaled_exactly() {
        let odd = (1 << 58) + 1;
        assert_eq!(Factor::new(0.1).divide(odd), Ok(10 * odd));
        assert_eq!(Factor::new(0.7).times(10 * odd), Ok(7 * odd));
        assert!(Factor::new(0.01).divide(odd).is_err());
        assert!(["0", "-1", "nan", "inf", "x"].iter().all(|text| text.parse::<Factor>().is_err()));
    }
}
