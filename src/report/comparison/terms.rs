//! The terms on which a comparison was made.

use itertools::Itertools;

use super::{names_where, noun};
use crate::report::numbers::number;
use crate::report::words::listed;
use crate::study::compare::findings::Standing;
use crate::study::compare::{Comparison, Contender, Metric};

/// What was changed to make the designs comparable, and what the figures rest on.
pub fn terms(it: &Comparison) -> Vec<String> {
    let contenders = &it.lineup.contenders;
    let mut sentences = Vec::from_iter(budget(it));
    sentences.extend(contenders[1..].iter().filter_map(|contender| scaling(it, contender)));
    sentences.extend(contenders.iter().filter_map(|it| {
        let ([lower, upper], name) = (it.bisection_doubt?, &it.name);
        Some(format!(
            "The bisection of {name} cuts from {lower} to {upper} links; {upper} were counted."
        ))
    }));
    sentences.extend(traffic(it).into_iter().flatten());
    let is_estimated = |place: usize, it: &Standing| {
        it.clock_ghz.is_some() && contenders[place].design.cost.clock_ghz.is_none()
    };
    let estimated = names_where(it, is_estimated);
    sentences.extend(estimated.map(|it| format!("The clock is the bill's estimate for {it}.")));
    sentences.extend(power_clock(it));
    let unbilled = names_where(it, |_, it| !it.metrics.contains_key(Metric::AREA.name));
    let no_cost =
        |names| format!("An unbounded buffer or reply queue leaves {names} with no cost.");
    sentences.extend(unbilled.map(no_cost));
    sentences.extend(noise(it));
    sentences
}

fn budget(it: &Comparison) -> Option<String> {
    let (budget, first) = (it.findings.budget?, &it.findings.designs[0]);
    let (amount, unit) = (number(first.fit.as_ref()?.spent.0), budget.resource.unit());
    let of = if budget.payload_only { " of payload" } else { "" };
    let (noun, name, parts) = (budget.resource.noun(), &first.name, budget.counted());
    Some(format!("The budget is the {noun} of {name}: {amount} {unit}{of}. It counts {parts}."))
}

fn scaling(it: &Comparison, contender: &Contender) -> Option<String> {
    let (fit, unit) = (contender.fit.as_ref()?, it.findings.budget?.resource.unit());
    let changes =
        fit.changes.iter().map(|it| format!("{} went from {} to {}", it.key, it.from, it.to));
    let changes = listed(changes);
    let percent = |left: f64| 100.0 * left / (left + fit.spent.0);
    let left = match fit.remainder.0 {
        0.0 => "it spends the whole budget".into(),
        left => format!("that leaves {} {unit} ({:.1}%)", number(left), percent(left)),
    };
    Some(format!("In {}, {}; {left}.", contender.name, changes.unwrap_or("nothing changed".into())))
}

fn traffic(it: &Comparison) -> [Option<String>; 4] {
    let (lineup, load) = (&it.lineup, it.findings.load);
    let replaced = names_where(it, |place, _| lineup.contenders[place].had_other_traffic);
    let first = &lineup.contenders[0].name;
    let overloaded = names_where(it, |place, _| it.trials[place].is_overloaded_as_stated);
    let lowered = overloaded.zip(load.stated).map(|(names, stated)| {
        let stated = format!("{} {}", number(stated), lineup.units.of_rate());
        format!("The netlist's load of {stated} overloads {names}, so a lower one is compared.")
    });
    let is_in_cycles = lineup.units.in_ns && lineup.contenders[0].design.traffic.is_empty();
    let are_of_one_size = it.findings.designs.iter().map(|it| it.terminals).all_equal();
    [
        replaced.map(|names| format!("The traffic of {first} replaces that of {names}.")),
        lowered,
        is_in_cycles.then(|| "The traffic's own cycles pass at each design's clock.".into()),
        (!are_of_one_size).then(|| "The designs differ in their number of terminals.".into()),
    ]
}

fn power_clock(it: &Comparison) -> Option<String> {
    let ghz = it.findings.power_clock_ghz?.0;
    let first = it.findings.designs.iter().find(|it| it.estimated_ghz.is_some())?;
    let slower = it.findings.designs.iter().filter_map(|it| {
        let own = it.estimated_ghz.filter(|&own| Some(own) < first.estimated_ghz)?;
        Some(format!("{} GHz for {}", number(own), it.name))
    });
    let slower = listed(slower).map_or(String::new(), |it| format!(" The estimate is only {it}."));
    let power = format!("power is at {} GHz, the estimate for {}", number(ghz), first.name);
    Some(format!("All designs have one clock, and {power}.{slower}"))
}

fn noise(it: &Comparison) -> Vec<String> {
    let findings = &it.findings;
    let method = match it.lineup.is_a_job() {
        true => "",
        false => " Throughput is at the highest load that a design sustains.",
    };
    if findings.seeds.len() == 1 {
        return vec![format!("One seed shows only part of the noise; add --seeds.{method}")];
    }
    let name = |place: usize| &findings.designs[place].name;
    let metrics = [findings.performance, Metric::LATENCY, Metric::P99, Metric::WATTS];
    let close = metrics.into_iter().unique_by(|it| it.name).filter_map(|metric| {
        let pairs = findings.rankings.get(metric.name)?.within_noise.as_ref()?;
        let mut names = pairs.iter().map(|&[a, b]| format!("{} and {}", name(a), name(b)));
        (!pairs.is_empty())
            .then(|| format!("Within the noise in {}: {}.", noun(metric), names.join("; ")))
    });
    let intervals = format!("± is a 95% interval over {} seeds.{method}", findings.seeds.len());
    std::iter::once(intervals).chain(close).collect()
}
