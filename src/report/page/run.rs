//! The page of one run.

use std::cmp::Reverse;
use std::num::NonZeroU64;

use itertools::Itertools;

use super::figures::{self, Curve, Runs};
use super::plot::{Axis, Bars, Chart, Mark, Series};
use super::{Block, Page, Recipe};
use crate::netlist::Design;
use crate::program::Timing;
use crate::report::numbers::number;
use crate::report::program;
use crate::report::words::{beyond_estimate, capitalized};
use crate::sim::Results;
use crate::sim::results::{Interval, Latency, Percentiles, Verdict};
use crate::study::compare::Metric;
use crate::study::row::Row;
use crate::study::units::Units;

/// The cycles of each step in the plots over time, if the length of the run is known.
pub fn step(design: &Design) -> Option<NonZeroU64> {
    const STEPS: u64 = 80;
    let step = (design.run.warmup + design.run.cycles).div_ceil(STEPS);
    NonZeroU64::new(step).filter(|_| design.has_endless_traffic())
}

pub fn page(name: &str, design: &Design, results: &Results, recipe: Recipe) -> Page {
    let (row, units) = (Row::new(design, results.clone()), Units::default());
    let runs = [(name.to_string(), Runs(vec![&row]))];
    let curve = [Curve { name: "this run".into(), points: vec![runs[0].1.clone()] }];
    let against_load = [
        figures::latency_against_load("latency", "", &curve, units),
        figures::throughput_against_load("throughput", "", &curve, units),
    ];
    let against_load = against_load.into_iter().filter(|_| !design.traffic.is_empty());
    let latency = [figures::latency_parts("", &runs, units), percentiles(&results.latency)];

    let title = format!("A run of {name}");
    let mut page = Page { title, conclusion: conclusion(results, &row), ..Page::default() };
    page.add("The program", results.replay.iter().map(|it| processors(&it.timing)));
    page.add("Performance", against_load.chain(latency).chain(over_time(results)));
    page.add("Cost", figures::bill(&runs, units));
    let summary =
        Block::Listing(Results { series: None, every_link: None, ..results.clone() }.to_string());
    page.add("The network", figures::link_use(&[(name, design, &row)]));
    page.add("All figures", [Some(summary)]);
    page.add_recipe(recipe);
    page
}

fn conclusion(results: &Results, row: &Row) -> Vec<String> {
    let [offered, accepted] = [results.throughput.offered, results.throughput.accepted].map(number);
    let latency = results.latency.mean.map_or("no message arrived".into(), |mean| {
        let interval = results.latency.ci95.map(|it| format!(" ± {it:.2}")).unwrap_or_default();
        format!("a message takes {mean:.2}{interval} cycles")
    });
    let rate = format!("{accepted} flits/cycle per terminal");
    let verdict = match results.verdict {
        Verdict::Deadlocked => format!("The network deadlocked within {} cycles.", results.cycles),
        _ if results.interrupted => format!("The run was interrupted; until then, {latency}."),
        _ if results.shows_a_fault() => "The kernel gave a wrong result.".into(),
        Verdict::Saturated => {
            format!("The network is saturated: it carries {rate} of {offered} offered.")
        }
        Verdict::NotConverged => format!("The run did not converge; at {rate}, {latency} so far."),
        Verdict::Steady => format!("The network carries {rate}, and {latency}."),
    };
    let kernel = results.kernel.as_ref().filter(|it| it.verified);
    let kernel = kernel.map(|it| format!("The kernel {} took {} cycles.", it.name, it.cycles));
    let bound = row.number("throughput_bound").map(|bound| {
        let share = 100.0 * results.throughput.accepted / bound;
        format!("That is {share:.0}% of the analytic bound, {} flits/cycle.", number(bound))
    });
    let bound = bound.filter(|_| !results.shows_a_fault() && !results.interrupted);
    let busiest = results.busiest_links.first().map(|it| {
        let share = 100.0 * it.utilization;
        format!("The busiest link, {} to {}, works in {share:.1}% of cycles.", it.from, it.to)
    });
    let credits = results.credit_loop_in_words();
    let credits = credits.map(|[limit, remedy]| format!("A credit loop takes {limit}; {remedy}."));
    let cost = || {
        let figure = |key| row.number(key).map(number);
        let [area, watts] = [Metric::AREA, Metric::WATTS].map(|it| it.of(row, Units::default()));
        let (area, watts) = (number(area?), number(watts?));
        let source = if row.get("clock.stated")? == true { "the stated" } else { "an estimated" };
        Some(format!(
            "The network takes {area} mm² and {watts} W at {source} {} GHz.",
            figure("clock.ghz")?
        ))
    };
    let clock = row.clock_beyond_estimate().map(|it| capitalized(&beyond_estimate(it)) + ".");
    let replay = results.replay.as_ref();
    let time = replay.filter(|_| !results.deadlock && !results.interrupted).map(|it| {
        let shares = program::shares(&it.timing).map(|it| format!("; {it}")).unwrap_or_default();
        format!("The program took {} cycles{shares}.", it.timing.cycles)
    });
    let left_out = replay.and_then(program::left_out).map(|it| it + ".");
    let sentences = [time, left_out, Some(verdict), bound, kernel, busiest, credits, cost(), clock];
    sentences.into_iter().flatten().collect()
}

fn processors(timing: &Timing) -> Option<Block> {
    const SHOWN: usize = 16;
    let last = timing.processors.iter().sorted_by_key(|it| Reverse(it.end_cycle)).take(SHOWN);
    let bars = last.map(|it| {
        let parts = [it.computing_cycles, it.waiting_cycles, it.idle_cycles];
        (it.name.clone(), parts.map(|cycles| cycles as f64).into())
    });
    let parts = ["computing", "waiting for the network", "idle"].map(String::from);
    let caption = format!("The processors that end last, up to {SHOWN} of them.");
    let bars = Bars::stacked("time (cycles)", parts.into(), bars.collect());
    Block::figure("processors", "Where the time went", &caption, &bars)
}

fn percentiles(latency: &Latency) -> Option<Block> {
    let Percentiles { min, p50, p90, p99, p999, max } = latency.percentiles;
    let names = ["fastest", "50%", "90%", "99%", "99.9%", "slowest"];
    let bars = names.into_iter().zip([min, p50, p90, p99, p999, max]);
    let bars = bars.filter_map(|(name, cycles)| Some((name.into(), cycles? as f64)));
    let caption = "The time within which each share of the messages arrived.";
    let bars = Bars::plain("latency (cycles)", bars);
    Block::figure("percentiles", "The spread of latency", caption, &bars)
}

fn over_time(results: &Results) -> [Option<Block>; 2] {
    let figure = |name: &str, title: &str, y: Axis, of: fn(&Interval) -> Option<f64>| {
        let steps = results.series.as_ref()?.iter();
        let marks = steps.filter_map(|it| Some(Mark::at(it.cycle as f64, of(it)?))).collect();
        let series = vec![Series { marks, ..Series::default() }];
        let chart = Chart { x: Axis::new("time (cycles)"), y, series, ..Chart::default() };
        Block::figure(name, title, "Of what arrived in each step, from reset.", &chart)
    };
    let [time, rate] =
        [figures::latency_axis, figures::throughput_axis].map(|it| it(Units::default()));
    [
        figure("latency-over-time", "Latency over time", time, |it| it.latency),
        figure("throughput-over-time", "Throughput over time", rate, |it| Some(it.accepted)),
    ]
}
