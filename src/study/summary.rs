//! Each case's figures as means over its seeds.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::plan::{Parameter, Plan, Share};
use super::row::{Row, Verdict};
use super::sweep::{Finished, Merged};
use super::table;
use crate::analysis::estimate::Estimate;
use crate::base::error::Result;
use crate::base::output::OutputFile;

const SATURATION: &str = "saturation.load";
const TIMES_TO_FINISH: [&str; 2] = ["kernel.cycles", "replay.cycles"];
const LATENCY: &str = "latency.mean";
const THROUGHPUT: &str = "throughput.accepted";

/// The document that `flitwise sweep --json` prints.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub points: usize,
    /// The invalid points.
    pub failed: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub metrics: Vec<&'a str>,
    pub cases: Vec<Line<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Line<'a> {
    #[serde(serialize_with = "by_name")]
    pub parameters: &'a [Parameter],
    pub seeds: usize,
    /// The worst of its seeds'.
    pub verdict: Verdict,
    /// Of the metrics that all its seeds have.
    pub estimates: Estimates<'a>,
    /// Whether the confidence was reached, if one is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confident: Option<bool>,
    /// The stated clock and the estimate, if the stated one is the faster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock_beyond_estimate: Option<[f64; 2]>,
    /// The clock of its figures of power.
    #[serde(skip)]
    pub clock_ghz: Option<f64>,
}

/// By metric. A map for each case would take several times the memory.
#[derive(Debug)]
pub struct Estimates<'a>(Box<[(&'a str, Estimate)]>);

impl Estimates<'_> {
    pub fn get(&self, metric: &str) -> Option<&Estimate> {
        self.0.iter().find(|it| it.0 == metric).map(|it| &it.1)
    }
}

impl Serialize for Estimates<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().copied())
    }
}

pub fn by_name<S: Serializer>(
    pairs: &impl AsRef<[Parameter]>,
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    out.collect_map(pairs.as_ref().iter().map(|(name, value)| (&**name, &**value)))
}

impl<'a> Summary<'a> {
    pub fn new(Merged { sweep, cases: finished, columns }: &'a Merged) -> Result<Self> {
        let plan = sweep.plan;
        let rows = finished.iter().flat_map(|it| &it.rows);
        plan.metrics.iter().try_for_each(|it| columns.require(rows.clone(), it))?;
        let is_measured = |metric: &str| rows.clone().any(|row| row.number(metric).is_some());
        let mut metrics: Vec<_> = plan.metrics.iter().map(String::as_str).collect();
        if metrics.is_empty() {
            metrics = match TIMES_TO_FINISH.into_iter().find(|it| is_measured(it)) {
                _ if is_measured(SATURATION) => vec![SATURATION, THROUGHPUT],
                Some(time) => vec![time, LATENCY],
                None => vec![LATENCY, THROUGHPUT],
            };
        }
        let mut verdicts = BTreeMap::new();
        rows.clone().for_each(|row| *verdicts.entry(row.verdict).or_insert(0) += 1);
        let by_name = metrics.iter().copied().sorted().dedup().collect_vec();
        let line = |Finished { case, rows }: &'a Finished| Line {
            parameters: &case.parameters,
            seeds: rows.len(),
            clock_ghz: rows[0].number("clock.ghz"),
            clock_beyond_estimate: rows[0].clock_beyond_estimate(),
            verdict: Verdict::worst(rows),
            estimates: Estimates(
                by_name.iter().filter_map(|&it| Some((it, estimate(plan, rows, it)?))).collect(),
            ),
            confident: plan.confidence.map(|within| {
                let found = estimate(plan, rows, headline(plan, rows));
                found.is_some_and(|it| is_within(it, within))
            }),
        };
        let cases = finished.iter().map(line).collect();
        let failed = verdicts.get(&Verdict::Invalid).copied().unwrap_or(0);
        Ok(Self { points: rows.count(), failed, verdicts, metrics, cases })
    }

    pub fn write_csv(&self, file: OutputFile) -> Result<OutputFile> {
        let first = &self.cases[0];
        let mut header: Vec<_> = first.parameters.iter().map(|it| it.0.to_string()).collect();
        header.extend(["seeds".into(), "verdict".into()]);
        header.extend(self.metrics.iter().flat_map(|it| [it.to_string(), format!("{it} ci95")]));
        header.extend(first.confident.map(|_| "confident".into()));
        let lines = self.cases.iter().map(|line| {
            let mut cells: Vec<_> = line.parameters.iter().map(|it| it.1.to_string()).collect();
            cells.extend([line.seeds.to_string(), line.verdict.to_string()]);
            for found in self.metrics.iter().map(|metric| line.estimates.get(metric)) {
                let figures = [found.map(|it| it.mean), found.and_then(|it| it.ci95)];
                cells.extend(figures.map(|it| it.map_or(String::new(), |it| it.to_string())));
            }
            cells.extend(line.confident.map(|it| it.to_string()));
            cells
        });
        table::write_csv(file, std::iter::once(header).chain(lines).map(Ok))
    }
}

/// Whether further seeds could bring a case to the confidence that the plan asks for.
pub fn wants_seeds(plan: &Plan, rows: &[Row]) -> bool {
    let found = over_seeds(plan, rows, headline(plan, rows))
        .filter(|_| Verdict::worst(rows) <= Verdict::Saturated);
    plan.confidence.zip(found).is_some_and(|(within, found)| !is_within(found, within))
}

/// The figure that a confidence is of.
fn headline<'a>(plan: &'a Plan, rows: &[Row]) -> &'a str {
    let own =
        [SATURATION].into_iter().chain(TIMES_TO_FINISH).find(|it| rows[0].number(it).is_some());
    // The latency of a saturated run says only how long the run was.
    let usual = if Verdict::worst(rows) == Verdict::Saturated { THROUGHPUT } else { LATENCY };
    plan.metrics.first().map(String::as_str).or(own).unwrap_or(usual)
}

fn is_within(estimate: Estimate, share: Share) -> bool {
    estimate.ci95.is_some_and(|ci95| ci95 <= share.of(estimate.mean))
}

fn over_seeds(plan: &Plan, rows: &[Row], metric: &str) -> Option<Estimate> {
    let estimate = if plan.confidence.is_some() { Estimate::of_sequential } else { Estimate::of };
    estimate(&rows.iter().map(|row| row.number(metric)).collect::<Option<Vec<_>>>()?)
}

fn estimate(plan: &Plan, rows: &[Row], metric: &str) -> Option<Estimate> {
    let Estimate { mean, ci95 } = over_seeds(plan, rows, metric)?;
    let step = |row: &Row| Some(row.number("saturation.below")? - row.number(SATURATION)?);
    let ci95 = match metric {
        LATENCY => ci95.or(rows[0].number("latency.ci95")),
        // Searches that end on the same step agree no more closely than the step is wide.
        SATURATION => ci95.map(|ci95| rows.iter().filter_map(step).fold(ci95, f64::max)),
        _ => ci95,
    };
    Some(Estimate { mean, ci95 })
}
