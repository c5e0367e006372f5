//! A comparison's tables, each with its header as the first row and a column for each design.

use itertools::Itertools;

use super::{noun, title};
use crate::report::numbers::{number, with_interval};
use crate::report::words::percent;
use crate::study::compare::findings::Standing;
use crate::study::compare::{Comparison, Metric, tree};

const NONE: &str = "-";
const LONGEST_VALUE: usize = 48;

type Row = Vec<String>;
type Rows = Vec<Row>;

fn row(it: &Comparison, label: &str, cell: impl Fn(&Standing) -> Option<String>) -> Option<Row> {
    let cells: Vec<_> = it.findings.designs.iter().map(cell).collect();
    let has_any = cells.iter().any(Option::is_some);
    let cells = cells.into_iter().map(|cell| cell.unwrap_or(NONE.into()));
    has_any.then(|| std::iter::once(label.into()).chain(cells).collect())
}

fn metric_row(it: &Comparison, metric: Metric) -> Option<Row> {
    row(it, &title(metric, it), |it| it.metrics.get(metric.name).copied().map(with_interval))
}

fn header(it: &Comparison, label: &str) -> Option<Vec<String>> {
    row(it, label, |design| Some(design.name.clone()))
}

/// The budget, and the metrics that decide.
pub fn results(it: &Comparison) -> Rows {
    let findings = &it.findings;
    let mut rows =
        vec![header(it, ""), row(it, "link width (bits)", |it| Some(it.link_width.to_string()))];
    if let Some(budget) = findings.budget {
        let unit = budget.resource.unit();
        let label = |what: &str| format!("budget {what} ({unit})");
        rows.push(row(it, &label("spent"), |it| Some(number(it.fit.as_ref()?.spent.0))));
        rows.push(row(it, &label("left"), |it| Some(number(it.fit.as_ref()?.remainder.0))));
    }
    rows.push(row(it, "clock (GHz)", |it| it.clock_ghz.map(number)));
    rows.push(row(it, "verdict", |it| Some(it.verdict.to_string())));
    if findings.designs.iter().any(|it| it.lost > 0.0) {
        rows.push(row(it, "messages lost", |it| Some(percent(it.lost))));
    }
    if findings.designs.iter().any(|it| it.padding > 0.0) {
        rows.push(row(it, "padding in flits", |it| Some(percent(it.padding))));
    }
    let usual = [
        Metric::THROUGHPUT,
        findings.performance,
        Metric::OVERLOAD_THROUGHPUT,
        Metric::LATENCY,
        Metric::P99,
        Metric::WATTS,
        Metric::AREA,
        findings.cost,
    ];
    let weighed = it.lineup.question.weights.iter().map(|it| it.0);
    let metrics = usual.into_iter().chain(weighed).unique_by(|it| it.name);
    rows.extend(metrics.map(|metric| metric_row(it, metric)));
    let (performance, cost) = (noun(findings.performance), noun(findings.cost));
    let ratio = match findings.performance.is_throughput() {
        true => format!("{performance} / {cost}"),
        false => format!("1 / ({performance} x {cost})"),
    };
    rows.push(row(it, &ratio, |it| it.performance_per_cost.map(number)));
    let on_front = |it: &Standing| {
        it.performance_per_cost.map(|_| if it.pareto { "yes" } else { "no" }.into())
    };
    rows.push(row(it, "on the Pareto front", on_front));
    rows.push(row(it, "score", |it| it.score.map(|score| format!("{score:.3}"))));
    rows.into_iter().flatten().collect()
}

pub fn all_metrics(it: &Comparison) -> Rows {
    let rows = Metric::all().filter_map(|metric| metric_row(it, metric));
    header(it, "").into_iter().chain(rows).collect()
}

pub fn differences(it: &Comparison) -> Rows {
    let cell = |value: &Option<serde_json::Value>| {
        let text = value.as_ref().map_or("not given".into(), tree::toml).replace('\n', " ");
        match text.char_indices().nth(LONGEST_VALUE) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    };
    let rows = it.findings.differences.iter();
    let rows =
        rows.map(|it| std::iter::once(it.key.clone()).chain(it.values.iter().map(cell)).collect());
    header(it, "differs in").into_iter().chain(rows).collect()
}
