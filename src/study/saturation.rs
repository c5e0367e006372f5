//! The highest load that a network keeps up with, found by halving an interval.

use serde_json::json;

use super::plan::Share;
use super::point::Point;
use super::row::{Row, Verdict};
use crate::base::error::Result;

/// A network that fails at this load is taken to carry none.
const LEAST_LOAD: f64 = 1e-5;
/// Of its load, what a run that has not converged must deliver to count as keeping up.
const KEEPING_UP: f64 = 0.99;

#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    pub key: &'a str,
    /// The width at which the interval is narrow enough, as a share of its upper end.
    pub resolution: Share,
}

impl Search<'_> {
    pub fn probe(&self, point: &Point, load: f64) -> Point {
        let mut probe = point.clone();
        probe.assignments.push(format!("{}={load:?}", self.key));
        probe
    }

    /// The row of the highest load that held, or else of the lowest that did not, with the figures
    /// under `saturation`. There is none if `run` has none for some load.
    pub fn find(&self, mut run: impl FnMut(f64) -> Result<Option<Row>>) -> Result<Option<Row>> {
        let (mut low, mut high) = (0.0, 1.0);
        let (mut held, mut failed) = (None, None);
        while let Some(load) = self.next(low, high, failed.is_some()) {
            let Some(row) = run(load)? else { return Ok(None) };
            if row.verdict == Verdict::Invalid {
                return Ok(Some(row));
            } else if keeps_up(&row) {
                if failed.is_none() {
                    high = row.number("terminal_links").unwrap_or(high);
                }
                (low, held) = (load, Some(row));
            } else {
                (high, failed) = (load, Some(row));
            }
        }
        let limit = failed.as_ref().map(|row| row.verdict.max(Verdict::Saturated));
        Ok(held.or(failed).map(|mut row| {
            row.figures["saturation"] = json!({ "load": low, "below": high, "limit": limit });
            // A network that locks up must not pass for one that merely fills.
            row.verdict = limit.filter(|&it| it > Verdict::Saturated).unwrap_or(row.verdict);
            row
        }))
    }

    fn next(&self, low: f64, high: f64, has_failed: bool) -> Option<f64> {
        let middle: f64 = format!("{:.3e}", low.midpoint(high)).parse().ok()?;
        let is_wide = high - low > self.resolution.of(high) && high > LEAST_LOAD;
        if is_wide && low < middle && middle < high {
            Some(middle)
        } else {
            (!has_failed && low < high).then_some(high)
        }
    }
}

fn keeps_up(row: &Row) -> bool {
    let figure = |key| row.number(key).unwrap_or(0.0);
    let due = figure("throughput.offered") * (1.0 - row.lost());
    match row.verdict {
        Verdict::Steady => true,
        Verdict::NotConverged => figure("throughput.accepted") >= KEEPING_UP * due,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(limit: f64, beyond: Verdict) -> (Row, usize) {
        let (search, mut runs) = (Search { key: "", resolution: Share { percent: 1.0 } }, 0);
        let row = search.find(|load| {
            runs += 1;
            let verdict = if load <= limit { Verdict::Steady } else { beyond };
            let figures = json!({ "throughput": { "offered": load, "accepted": load.min(limit) } });
            Ok(Some(Row { verdict, error: None, figures, link_flits: Vec::new() }))
        });
        (row.unwrap().unwrap(), runs)
    }

    #[test]
    fn the_interval_holds_the_limit_however_low_it_is() {
        for limit in [0.998, 0.586, 0.1, 0.0156, 0.0003] {
            let (row, runs) = search(limit, Verdict::Saturated);
            let [load, below] = ["saturation.load", "saturation.below"].map(|it| row.number(it));
            assert!((0.99 * limit..=limit).contains(&load.unwrap()), "{limit}: {load:?}");
            assert!(below.unwrap() > limit && runs <= 20);
            assert_eq!(row.number("throughput.offered"), load);
        }
    }

    #[test]
    fn a_network_may_carry_everything_or_nothing() {
        let (all, none) = (search(1.0, Verdict::Saturated).0, search(0.0, Verdict::Saturated).0);
        assert_eq!((all.number("saturation.load"), all.get("saturation.limit")), (Some(1.0), None));
        assert_eq!((none.number("saturation.load"), none.verdict), (Some(0.0), Verdict::Saturated));
    }

    #[test]
    fn a_terminal_with_several_links_is_searched_beyond_a_load_of_one() {
        let row = Search { key: "", resolution: Share { percent: 1.0 } }.find(|load| {
            let verdict = if load <= 2.5 { Verdict::Steady } else { Verdict::Saturated };
            let figures = json!({ "terminal_links": 3 });
            Ok(Some(Row { verdict, error: None, figures, link_flits: Vec::new() }))
        });
        let load = row.unwrap().unwrap().number("saturation.load").unwrap();
        assert!((2.475..=2.5).contains(&load), "{load}");
    }

    #[test]
    fn falling_behind_is_saturation_and_a_deadlock_shows() {
        let load = search(0.4, Verdict::NotConverged).0.number("saturation.load").unwrap();
        assert!((0.396..0.405).contains(&load), "{load}");
        assert_eq!(search(0.4, Verdict::Deadlocked).0.verdict, Verdict::Deadlocked);
    }
}
