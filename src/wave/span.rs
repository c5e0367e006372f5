//! The cycles that a user asks for.

use std::ops::{Bound, RangeBounds, RangeInclusive};
use std::str::FromStr;

use crate::base::Cycle;
use crate::base::error::{Error, Result};

/// Written `FROM:TO` with both ends included and either left out, or as one cycle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub start: Cycle,
    /// The first cycle that is past it.
    pub end: Option<Cycle>,
}

impl Span {
    pub fn of(cycles: impl RangeBounds<Cycle>) -> Self {
        let start = match cycles.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match cycles.end_bound() {
            Bound::Included(last) => Some(last.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        Self { start, end }
    }

    pub fn inclusive(self) -> RangeInclusive<Cycle> {
        self.start..=self.end.map_or(Cycle::MAX, |end| end - 1)
    }

    /// What to say of a run of only `cycles` cycles, if it did not get this far.
    pub fn missed_by(self, cycles: Cycle) -> Option<String> {
        let start = self.start;
        (cycles <= start)
            .then(|| format!("the run ended after {cycles} cycles, before cycle {start}"))
    }
}

impl RangeBounds<Cycle> for Span {
    fn start_bound(&self) -> Bound<&Cycle> {
        Bound::Included(&self.start)
    }

    fn end_bound(&self) -> Bound<&Cycle> {
        self.end.as_ref().map_or(Bound::Unbounded, Bound::Excluded)
    }
}

impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = |why: &str| Error::new(why).remedy("write 100:140, 100:, :140 or one number");
        let cycle = |text: &str| match text.trim() {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| refusal("not a range of whole numbers")),
        };
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        match (cycle(from)?.unwrap_or(0), cycle(to)?) {
            (first, Some(last)) if last < first => Err(refusal("the range ends before it starts")),
            (first, Some(last)) => Ok(Self::of(first..=last)),
            (first, None) => Ok(Self::of(first..)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_included_and_either_may_go() {
        let cases =
            [("3:5", 3, Some(6)), (" 3 : ", 3, None), (":5", 0, Some(6)), ("4", 4, Some(5))];
        for (text, start, end) in cases {
            assert_eq!(text.parse(), Ok(Span { start, end }));
        }
        for text in ["5:3", "3..5", "3-5", "-1:", "1:2:3", "99999999999999999999"] {
            assert!(text.parse::<Span>().is_err(), "{text}");
        }
    }
}
