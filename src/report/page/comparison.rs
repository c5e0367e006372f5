//! The page of a comparison.

use super::figures::{self, Curve, Runs};
use super::plot::{Axis, Chart, Guide, Mark, Series};
use super::{Block, Page, Recipe};
use crate::report::comparison::{noun, sentences, tables, terms, title};
use crate::report::numbers::number;
use crate::report::words::listed;
use crate::study::compare::findings::{Standing, Weight};
use crate::study::compare::{Comparison, Trials};

pub fn page(it: &Comparison, recipe: Recipe) -> Page {
    let (contenders, units) = (&it.lineup.contenders, it.lineup.units);
    let each = || contenders.iter().zip(&it.trials);
    let runs: Vec<_> = each()
        .map(|(it, trials)| (it.name.clone(), Runs(trials.common.rows.iter().collect())))
        .collect();
    let curves: Vec<_> = each().map(|(it, trials)| curve(&it.name, trials)).collect();
    let maps: Vec<_> =
        each().map(|(it, trials)| (&*it.name, &it.design, &trials.common.rows[0])).collect();
    let load = it.findings.load.common.filter(|_| !it.lineup.is_a_job());
    let at = load.map_or(String::new(), |it| format!(" at {} {}", number(it), units.of_rate()));

    let names = listed(contenders.iter().map(|it| it.name.as_str())).unwrap_or_default();
    let title = format!("A comparison of {names}");
    let mut page = Page { title, conclusion: sentences::conclusion(it), ..Page::default() };
    let performance = [
        figures::latency_against_load("latency", "", &curves, units),
        figures::throughput_against_load("throughput", "", &curves, units),
        figures::latency_parts(&at, &runs, units),
        value_for_cost(it),
    ];
    page.add("Performance", performance);
    let differences = match tables::differences(it) {
        rows if rows.len() > 1 => Block::Table(rows),
        _ => Block::Text("The designs differ in no key.".into()),
    };
    let all = Block::Folded("Every metric".into(), Box::new(Block::Table(tables::all_metrics(it))));
    let (results, terms) = (Block::Table(tables::results(it)), Block::List(terms::terms(it)));
    page.add("Side by side", [results, differences, terms, all].map(Some));
    let weights = it.findings.score.iter().flat_map(|choice| &choice.weights);
    page.add("Your weights", weights.enumerate().map(|(place, weight)| scores(it, place, weight)));
    page.add("Cost", figures::bill(&runs, units));
    page.add("The networks", figures::link_use(&maps));
    page.add_recipe(recipe);
    page
}

fn curve<'a>(name: &str, trials: &'a Trials) -> Curve<'a> {
    let common = trials.saturated.is_some().then_some(&trials.common);
    let points = trials.curve.iter().chain(common).map(|it| Runs(it.rows.iter().collect()));
    Curve { name: name.into(), points: points.collect() }
}

fn value_for_cost(it: &Comparison) -> Option<Block> {
    let (performance, cost) = (it.findings.performance, it.findings.cost);
    let series = |design: &Standing| {
        let [x, y] = [cost, performance].map(|metric| design.metrics.get(metric.name));
        let mark = x.zip(y).map(|(x, y)| Mark { error: y.ci95, ..Mark::at(x.mean, y.mean) });
        Series { name: design.name.clone(), marks: mark.into_iter().collect(), scattered: true }
    };
    let axes = [cost, performance].map(|metric| Axis::new(title(metric, it)));
    let designs = &it.findings.designs;
    let front = designs.iter().filter(|it| it.pareto).flat_map(|it| series(it).marks).collect();
    let series = designs.iter().map(series).collect();
    figures::cost_against_performance(axes, series, front, performance.is_throughput())
}

/// Each design's score as one weight changes.
fn scores(it: &Comparison, place: usize, weight: &Weight) -> Option<Block> {
    const STEPS: u32 = 96;
    let scores = it.findings.scores.as_ref().filter(|it| it.0.len() > 1)?;
    let rest = scores.0.iter().map(|it| it.weight).sum::<f64>() - weight.weight;
    let most =
        1.5 * weight.above.map_or(weight.weight.max(rest), |it| it.weight.max(weight.weight));
    let series = |(design, standing): (usize, &Standing)| {
        let weights = (0..=STEPS).map(|step| most * f64::from(step) / f64::from(STEPS));
        let marks = weights.map(|it| Mark::at(it, scores.of(design, Some((place, it)))));
        let marks = marks.filter(|it| it.y.is_finite()).collect();
        Series { name: standing.name.clone(), marks, scattered: false }
    };
    let noun = noun(weight.metric);
    let corners = [0.0, f64::INFINITY].map(|y| (weight.weight, y)).into();
    let chart = Chart {
        x: Axis::new(format!("weight of {noun}")),
        y: Axis::new("score (1 is best in every metric)"),
        series: it.findings.designs.iter().enumerate().map(series).collect(),
        guides: vec![Guide { series: None, corners }],
        dashed: "your weight",
        ..Chart::default()
    };
    let caption = "The highest line wins. The other weights stay as they are.";
    let title = format!("If {noun} counted for more or less");
    Block::figure(&format!("weight-{}", weight.metric.name), &title, caption, &chart)
}
