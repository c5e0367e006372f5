//! What a comparison concludes, and on what terms.

use itertools::Itertools;

use super::noun;
use crate::report::numbers::number;
use crate::report::words::{but_loses, lead, listed, percent};
use crate::study::compare::findings::{Choice, PER_COST, Ranking, Standing, Weight};
use crate::study::compare::score::Tipping;
use crate::study::compare::{Comparison, Contender, Metric};
use crate::study::row::Verdict;

fn names_where(it: &Comparison, is: impl Fn(usize, &Standing) -> bool) -> Option<String> {
    let designs = it.findings.designs.iter().enumerate().filter(|&(place, it)| is(place, it));
    listed(designs.map(|(_, it)| it.name.as_str()))
}

/// The answer first.
pub fn conclusion(it: &Comparison) -> Vec<String> {
    let findings = &it.findings;
    let opening = match findings.budget {
        Some(budget) => format!("At equal {}", budget.resource.noun()),
        None => "As they stand".into(),
    };
    let answer = leader(it, findings.performance);
    let answer =
        answer.unwrap_or(format!("no design has a {} to compare", noun(findings.performance)));
    let at_load = match findings.load.common.filter(|_| !it.lineup.is_a_job()) {
        Some(load) => format!("At {} {} per terminal", number(load), it.lineup.units.of_rate()),
        None => "Under this traffic".into(),
    };
    let latency = leader(it, Metric::LATENCY).filter(|_| findings.performance != Metric::LATENCY);
    let mut sentences = vec![format!("{opening}, {answer}.")];
    sentences.extend(faults(it));
    sentences.extend(losses(it));
    sentences.extend(latency.map(|clause| format!("{at_load}, {clause}.")));
    sentences.extend(value_for_cost(it));
    sentences.extend(findings.score.iter().flat_map(|choice| score(it, choice)));
    sentences
}

/// Who is best in a metric, and by how much.
fn leader(it: &Comparison, metric: Metric) -> Option<String> {
    let designs = &it.findings.designs;
    let value = |place: usize| Some(designs[place].metrics.get(metric.name)?.mean);
    let order = (0..designs.len()).filter_map(|place| Some((place, value(place)?)));
    let order =
        order.sorted_by(|a, b| metric.merit(b.1).total_cmp(&metric.merit(a.1))).collect_vec();
    let (&(best, top), noun) = (order.first()?, noun(metric));
    let (name, unit) = (&designs[best].name, metric.unit(it.lineup.units));
    let amount = format!("{} {unit}", number(top)).trim_end().to_string();
    let Some(&(next, second)) = order.get(1) else {
        return Some(format!("only {name} has a {noun} to show: {amount}"));
    };
    let pairs = it.findings.rankings.get(metric.name).and_then(|it| it.within_noise.as_ref());
    let is_close =
        |place| pairs.is_some_and(|it| it.contains(&[best, place])) || value(place) == Some(top);
    let most = if metric.is_throughput() { "highest" } else { "lowest" };
    if !is_close(next) {
        let (lead, next) = (lead(top / second), &designs[next].name);
        let but = but_loses(designs[best].lost);
        return Some(format!("{name} has the {most} {noun}: {amount}, {lead} {next}{but}"));
    }
    let close = names_where(it, |place, _| is_close(place))?;
    Some(match top == second {
        true => format!("{close} are equal in {noun}: {amount}"),
        false => format!("{close} differ in {noun} by no more than noise; the best is {amount}"),
    })
}

fn faults(it: &Comparison) -> impl Iterator<Item = String> {
    let faults = [
        ("Deadlocked", names_where(it, |_, it| it.verdict == Verdict::Deadlocked)),
        ("Gave a wrong result", names_where(it, |_, it| it.verdict == Verdict::WrongResult)),
        ("Over a package's limit", names_where(it, |_, it| it.over_limit)),
    ];
    faults.into_iter().filter_map(|(fault, names)| Some(format!("{fault}: {}.", names?)))
}

fn losses(it: &Comparison) -> Option<String> {
    let losers = it.findings.designs.iter().filter(|it| it.lost > 0.0);
    let shares = listed(losers.map(|it| format!("{} in {}", percent(it.lost), it.name)))?;
    Some(format!("Messages are lost: {shares}. Times count only those that arrive."))
}

fn value_for_cost(it: &Comparison) -> Option<String> {
    let Ranking { order, within_noise } = &it.findings.rankings[PER_COST];
    let [best, next, ..] = order[..] else { return None };
    let is_close = within_noise.as_ref().is_some_and(|pairs| pairs.contains(&[best, next]));
    let [best, next] = [best, next].map(|place| &it.findings.designs[place]);
    let lead = match is_close {
        true => format!("is within the noise of {}", next.name),
        false => format!(
            "performs {} {}",
            lead(best.performance_per_cost? / next.performance_per_cost?),
            next.name
        ),
    };
    let (cost, front) = (noun(it.findings.cost), names_where(it, |_, it| it.pareto)?);
    let but = but_loses(best.lost);
    Some(format!("For its {cost}, {} {lead}{but}. The Pareto front holds {front}.", best.name))
}

fn score(it: &Comparison, choice: &Choice) -> Vec<String> {
    let name = |place: usize| &it.findings.designs[place].name;
    let close = names_where(it, |place, _| choice.within_noise.iter().flatten().contains(&place));
    let close = close.map(|names| format!(", within the noise of {names}")).unwrap_or_default();
    let tippings = |&Weight { metric, weight, below, above }: &Weight| {
        let clause = |(tipping, side): (Option<Tipping>, &str)| {
            tipping.map(|it| format!("{} wins {side} {}", name(it.design), number(it.weight)))
        };
        let clauses =
            [(below, "below"), (above, "above")].into_iter().filter_map(clause).join(" and ");
        let (noun, weight) = (noun(metric), number(weight));
        (!clauses.is_empty()).then(|| format!("You gave {noun} a weight of {weight}; {clauses}."))
    };
    let but = but_loses(it.findings.designs[choice.winner].lost);
    let winner = format!("By your weights {} wins{close}{but}.", name(choice.winner));
    let idle = choice.weights.iter().filter(|it| it.below.or(it.above).is_none());
    let idle = idle.map(|it| noun(it.metric)).join(" or ");
    let idle = (!idle.is_empty() && choice.weights.len() > 1)
        .then(|| format!("No weight on {idle} would change that."));
    std::iter::once(winner).chain(idle).chain(choice.weights.iter().filter_map(tippings)).collect()
}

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
    sentences.extend(
        names_where(it, is_estimated)
            .map(|names| format!("The clock is the bill's estimate for {names}.")),
    );
    let unbilled = names_where(it, |_, it| !it.metrics.contains_key(Metric::AREA.name));
    sentences
        .extend(unbilled.map(|names| format!("Unbounded buffers leave {names} with no bill.")));
    sentences.extend((0..contenders.len()).filter_map(|place| overload(it, place)));
    sentences.extend(noise(it));
    sentences
}

fn budget(it: &Comparison) -> Option<String> {
    let (budget, first) = (it.findings.budget?, &it.findings.designs[0]);
    let (amount, unit) = (number(first.fit.as_ref()?.spent.0), budget.resource.unit());
    let counted = if budget.payload_only { " of payload" } else { "" };
    Some(format!(
        "The budget is the {} of {}: {amount} {unit}{counted}.",
        budget.resource.noun(),
        first.name
    ))
}

fn scaling(it: &Comparison, contender: &Contender) -> Option<String> {
    let (fit, unit) = (contender.fit.as_ref()?, it.findings.budget?.resource.unit());
    let changes =
        fit.changes.iter().map(|it| format!("{} went from {} to {}", it.key, it.from, it.to));
    let changes = listed(changes);
    let left = match fit.remainder.0 {
        0.0 => "it spends the whole budget".into(),
        left => format!(
            "that leaves {} {unit} ({:.1}%)",
            number(left),
            100.0 * left / (left + fit.spent.0)
        ),
    };
    Some(format!("In {}, {}; {left}.", contender.name, changes.unwrap_or("nothing changed".into())))
}

fn traffic(it: &Comparison) -> [Option<String>; 4] {
    let (lineup, load) = (&it.lineup, it.findings.load);
    let replaced = names_where(it, |place, _| lineup.contenders[place].had_other_traffic);
    let first = &lineup.contenders[0].name;
    let saturates = |place: usize, _: &_| {
        it.trials[place].stated.as_ref().is_some_and(|it| it.verdict() == Verdict::Saturated)
    };
    let lowered = names_where(it, saturates).zip(load.stated).map(|(names, stated)| {
        let stated = format!("{} {}", number(stated), lineup.units.of_rate());
        format!("The netlist's load of {stated} saturates {names}, so a lower one is compared.")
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

/// Some networks carry less when their sources saturate than just before.
fn overload(it: &Comparison, place: usize) -> Option<String> {
    let (design, units) = (&it.findings.designs[place], it.lineup.units);
    let saturated = design.metrics.get(Metric::THROUGHPUT.name)?;
    let rows = it.trials[place].curve.iter().flat_map(|trial| &trial.rows);
    let steady = rows.filter(|row| row.verdict == Verdict::Steady);
    let most = steady.filter_map(|row| Metric::THROUGHPUT.of(row, units)).reduce(f64::max)?;
    (most > 1.03 * (saturated.mean + saturated.ci95.unwrap_or(0.0))).then(|| {
        let (name, most, unit) = (&design.name, number(most), units.of_rate());
        format!("Overload costs {name} throughput: before it saturates, it carries {most} {unit}.")
    })
}

fn noise(it: &Comparison) -> Vec<String> {
    let findings = &it.findings;
    if findings.seeds.len() == 1 {
        return vec!["One seed cannot tell a difference from noise.".into()];
    }
    let name = |place: usize| &findings.designs[place].name;
    let metrics = [findings.performance, Metric::LATENCY, Metric::P99, Metric::WATTS];
    let close = metrics.into_iter().unique_by(|it| it.name).filter_map(|metric| {
        let pairs = findings.rankings.get(metric.name)?.within_noise.as_ref()?;
        let mut names = pairs.iter().map(|&[a, b]| format!("{} and {}", name(a), name(b)));
        (!pairs.is_empty())
            .then(|| format!("Within the noise in {}: {}.", noun(metric), names.join("; ")))
    });
    let method = match it.lineup.is_a_job() {
        true => "",
        false => " Throughput is at saturation.",
    };
    let intervals = format!("± is a 95% interval over {} seeds.{method}", findings.seeds.len());
    std::iter::once(intervals).chain(close).collect()
}
