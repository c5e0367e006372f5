//! Pieces of sentences.

use std::fmt::Display;

use itertools::Itertools;

use super::numbers::number;

/// "a, b and c". A long list is cut short.
pub fn listed(names: impl Iterator<Item = impl Display>) -> Option<String> {
    const MOST: usize = 8;
    let mut names = names.map(|it| it.to_string()).collect_vec();
    if names.len() > MOST {
        let others = names.drain(MOST - 1..).count();
        names.push(format!("{others} others"));
    }
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

/// A key that opens a sentence keeps its case.
pub fn capitalized(text: &str) -> String {
    let is_a_key = text.split(' ').next().is_some_and(|word| word.contains(['.', '_']));
    let mut text = text.to_string();
    if let Some(first) = text.get_mut(..1).filter(|_| !is_a_key) {
        first.make_ascii_uppercase();
    }
    text
}

/// A share, of which the least never reads as none.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.1 => "under 0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// What must follow the praise of a design that drops messages for good.
pub fn but_loses(share: f64) -> String {
    if share > 0.0 { format!(", but loses {} of its messages", percent(share)) } else { "".into() }
}

/// What must be said of a stated clock that is faster than the bill's estimate.
pub fn beyond_estimate(clocks: [f64; 2]) -> String {
    let [stated, estimated] = clocks.map(number);
    format!("the stated clock of {stated} GHz is beyond the estimate of {estimated} GHz")
}

/// One figure over another, as in "12% above".
pub fn lead(ratio: f64) -> String {
    let (percent, side) =
        (100.0 * (ratio - 1.0).abs(), if ratio < 1.0 { "below" } else { "above" });
    match percent {
        0.0 => "level with".into(),
        ..10.0 => format!("{percent:.1}% {side}"),
        ..=100.0 => format!("{percent:.0}% {side}"),
        _ if ratio.is_finite() => format!("{ratio:.1} times as high as"),
        _ => side.into(),
    }
}
