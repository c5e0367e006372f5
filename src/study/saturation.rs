//! The highest load that a network sustains, found by halving an interval.

use serde_json::json;

use super::plan::Share;
use super::point::Point;
use super::row::{Row, Verdict};
use crate::analysis::estimate::Estimate;
use crate::base::error::Result;

/// A network that fails at this load is taken to carry none.
const LEAST_LOAD: f64 = 1e-5;
/// The share of a load that a network may drop, or fall behind by, and still sustain it.
pub const SHORTFALL: f64 = 0.01;
/// The least share of its throughput that a network loses under overload, to be said to collapse.
const COLLAPSE: f64 = 0.05;

#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    pub key: &'a str,
    /// The width at which the interval is narrow enough, as a share of its upper end.
    pub resolution: Share,
}

impl Search<'_> {
    pub fn probe(&self, point: &Point, load: f64) -> Point {
        let mut probe = point.clone();
        probe.assignments.push(format!("{}={load:?}", self.key).into());
        probe
    }

    /// The [outcome](Interval::outcome) of a search. There is none if `run` has none for some load.
    pub fn find(&self, mut run: impl FnMut(f64) -> Result<Option<Row>>) -> Result<Option<Row>> {
        let mut interval = Interval::new(1.0, self.resolution);
        while let Some(load) = interval.next_load() {
            let Some(row) = run(load)? else { return Ok(None) };
            if row.verdict == Verdict::Invalid {
                return Ok(Some(row));
            }
            if interval.failed.is_none() {
                interval.high = row.number("terminal_links").unwrap_or(interval.high);
            }
            interval.narrow(load, row);
        }
        Ok(interval.outcome())
    }
}

/// The loads between which a network's limit is known to lie.
#[derive(Debug, Clone)]
pub struct Interval {
    low: f64,
    high: f64,
    resolution: Share,
    /// The runs at its two ends.
    held: Option<Row>,
    failed: Option<Row>,
}

impl Interval {
    pub fn new(high: f64, resolution: Share) -> Self {
        Self { low: 0.0, high, resolution, held: None, failed: None }
    }

    /// There is none once it is narrow enough.
    pub fn next_load(&self) -> Option<f64> {
        let Self { low, high, resolution, .. } = *self;
        let middle: f64 = format!("{:.3e}", low.midpoint(high)).parse().ok()?;
        let is_wide = high - low > resolution.of(high) && high > LEAST_LOAD;
        if is_wide && low < middle && middle < high {
            Some(middle)
        } else {
            (self.failed.is_none() && low < high).then_some(high)
        }
    }

    pub fn narrow(&mut self, load: f64, row: Row) {
        // So few messages may all get through a network that drops its share at any load.
        let is_too_light = self.failed.as_ref().is_some_and(drops_traffic)
            && row.number("messages.created").is_some_and(|it| it * SHORTFALL < 1.0);
        if is_too_light {
            self.resolution = Share { percent: 100.0 };
        } else if sustains(&row) {
            (self.low, self.held) = (load, Some(row));
        } else {
            (self.high, self.failed) = (load, Some(row));
        }
    }

    /// The row of the highest load that held, or else of the lowest that did not, with the figures
    /// under `saturation`.
    pub fn outcome(self) -> Option<Row> {
        let verdict = self.failed.as_ref().map(|row| row.verdict.max(Verdict::Saturated));
        let only_drops = self.failed.as_ref().is_some_and(keeps_up);
        let limit = if only_drops { json!("dropping") } else { json!(verdict) };
        let mut row = self.held.or(self.failed)?;
        row.figures["saturation"] = json!({ "load": self.low, "below": self.high, "limit": limit });
        // A network that locks up must not pass for one that merely fills.
        row.verdict = verdict.filter(|&it| it > Verdict::Saturated).unwrap_or(row.verdict);
        Some(row)
    }
}

/// Whether a run delivered what it was offered.
pub fn sustains(row: &Row) -> bool {
    keeps_up(row) && !drops_traffic(row)
}

/// Whether a network carries clearly less under overload than at the highest load that it sustains.
pub fn collapses(sustained: Estimate, overloaded: Estimate) -> bool {
    let noise = libm::hypot(sustained.ci95.unwrap_or(0.0), overloaded.ci95.unwrap_or(0.0));
    sustained.mean - overloaded.mean > noise.max(COLLAPSE * sustained.mean)
}

pub fn drops_traffic(row: &Row) -> bool {
    row.lost() > SHORTFALL
}

/// Whether a run delivered or dropped what it was offered, and so built up no backlog.
fn keeps_up(row: &Row) -> bool {
    let figure = |key| row.number(key).unwrap_or(0.0);
    let due = figure("throughput.offered") * (1.0 - row.lost());
    // The messages in flight at the window's two ends differ by chance: allow two deviations.
    let messages = figure("messages.created").max(1.0);
    let in_flight = messages * figure("latency.mean") / figure("measured_cycles").max(1.0);
    let allowed = SHORTFALL.max(2.0 * (2.0 * in_flight).sqrt() / messages);
    match row.verdict {
        Verdict::Steady => true,
        Verdict::NotConverged => figure("throughput.accepted") >= (1.0 - allowed) * due,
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
            Ok(Some(Row::of(verdict, figures)))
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
            Ok(Some(Row::of(verdict, figures)))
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
