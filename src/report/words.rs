//! Pieces of sentences.

use std::fmt::Display;

use itertools::Itertools;

/// "a, b and c". A long list is cut short.
pub fn listed(names: impl Iterator<Item = impl Display>) -> Option<String> {
    const MOST: usize = 8;
    let mut names = names.map(|it| it.to_string()).collect_vec();
    if names.len() > MOST {
        let others = names.drain(MOST - 1..).count();
        names.push(format!("{others} others"));
    }
    let last = names.pop()?;
    // Names that hold commas need something stronger between them.
    let comma =
        if last.contains(',') || names.iter().any(|it| it.contains(',')) { "; " } else { ", " };
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(comma)) })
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
