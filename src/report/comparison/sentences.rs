//! What a comparison concludes.

use itertools::Itertools;

use super::{names_where, noun};
use crate::report::numbers::number;
use crate::report::words::{beyond_estimate, but_loses, lead, listed, percent};
use crate::study::compare::findings::{Choice, PER_COST, Standing, Weight};
use crate::study::compare::score::Tipping;
use crate::study::compare::{Comparison, Metric, Ranking};
use crate::study::row::Verdict;
use crate::study::saturation::collapses;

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
    let mut sentences = vec![format!("{opening}, {answer}.")];
    sentences.extend(padding(it, findings.performance));
    sentences.extend(faults(it));
    sentences.extend(clocks(it));
    sentences.extend(findings.designs.iter().filter_map(|design| collapse(it, design)));
    sentences.extend(losses(it));
    sentences.extend(overloads(it));
    if findings.performance != Metric::LATENCY {
        sentences.extend(leader(it, Metric::LATENCY).map(|clause| format!("{at_load}, {clause}.")));
        sentences.extend(padding(it, Metric::LATENCY));
    }
    sentences.extend(value_for_cost(it));
    sentences.extend(findings.score.iter().flat_map(|choice| score(it, choice)));
    sentences
}

/// The best of a ranking with those that it does not clearly lead, and what could explain the
/// differences. There is none if the best leads all others.
fn tie(it: &Comparison, ranking: &Ranking) -> Option<(String, &'static str)> {
    let best = *ranking.order.first()?;
    let ties = ranking.ties.iter().filter(|pair| pair[0] == best).collect_vec();
    let cause = match ties.iter().filter(|pair| ranking.within_rounding.contains(pair)).count() {
        _ if ties.is_empty() => return None,
        0 => "noise",
        rounded if rounded == ties.len() => "the budget's rounding",
        _ => "noise or the budget's rounding",
    };
    Some((names_where(it, |place, _| place == best || ties.contains(&&[best, place]))?, cause))
}

/// Who is best in a metric, and by how much.
fn leader(it: &Comparison, metric: Metric) -> Option<String> {
    let (designs, ranking) = (&it.findings.designs, it.findings.rankings.get(metric.name)?);
    let value = |place: usize| designs[place].metrics[metric.name].mean;
    let (&best, noun) = (ranking.order.first()?, noun(metric));
    let (name, top, unit) = (&designs[best].name, value(best), metric.unit(it.lineup.units));
    let amount = format!("{} {unit}", number(top)).trim_end().to_string();
    let Some(&next) = ranking.order.get(1) else {
        return Some(format!("only {name} has a {noun} to show: {amount}"));
    };
    let Some((close, cause)) = tie(it, ranking) else {
        let most = if metric.is_throughput() { "highest" } else { "lowest" };
        let (lead, next) = (lead(top / value(next)), &designs[next].name);
        let but = but_loses(designs[best].lost);
        return Some(format!("{name} has the {most} {noun}: {amount}, {lead} {next}{but}"));
    };
    Some(match ranking.ties.iter().all(|pair| pair[0] != best || value(pair[1]) == top) {
        true => format!("{close} are equal in {noun}: {amount}"),
        false => format!("{close} differ in {noun} by no more than {cause}; the best is {amount}"),
    })
}

fn padding(it: &Comparison, metric: Metric) -> Option<String> {
    let ranking = it.findings.rankings.get(metric.name).filter(|it| it.decided_by_padding)?;
    let [best, next] = [0, 1].map(|rank| &it.findings.designs[ranking.order[rank]]);
    let [more, less] = [next, best].map(|it| percent(it.padding));
    Some(format!(
        "Rounding messages up to whole flits decides that: padding fills {more} of the flits of {}, \
         and {less} of those of {}.",
        next.name, best.name
    ))
}

fn clocks(it: &Comparison) -> impl Iterator<Item = String> {
    it.findings.designs.iter().filter(|it| it.clock_beyond_estimate).filter_map(|it| {
        Some(format!("In {}, {}.", it.name, beyond_estimate([it.clock_ghz?, it.estimated_ghz?])))
    })
}

/// Some networks carry less when they are overloaded than just before.
fn collapse(it: &Comparison, design: &Standing) -> Option<String> {
    let sustained = design.metrics.get(Metric::THROUGHPUT.name)?;
    let overloaded = design.metrics.get(Metric::OVERLOAD_THROUGHPUT.name)?;
    collapses(*sustained, *overloaded).then(|| {
        let [from, to] = [sustained.mean, overloaded.mean].map(number);
        let unit = Metric::THROUGHPUT.unit(it.lineup.units);
        let name = &design.name;
        format!("Under overload, the throughput of {name} falls from {from} to {to} {unit}.")
    })
}

fn overloads(it: &Comparison) -> Option<String> {
    let names = names_where(it, |_, it| it.verdict == Verdict::Saturated)?;
    Some(format!("This traffic overloads {names}, whose latency is therefore not compared."))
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
    let rule = match it.lineup.is_a_job() {
        true => "A design that loses over 1% more than another has no time to finish",
        false => "A design does not sustain a load of which it loses over 1%",
    };
    Some(format!("Messages are lost: {shares}. {rule}, and latency counts only those that arrive."))
}

fn value_for_cost(it: &Comparison) -> Option<String> {
    let ranking = &it.findings.rankings[PER_COST];
    let [best, next, ..] = ranking.order[..] else { return None };
    let [best, next] = [best, next].map(|place| &it.findings.designs[place]);
    let (cost, front) = (noun(it.findings.cost), names_where(it, |_, it| it.pareto)?);
    let value = match tie(it, ranking) {
        Some((close, cause)) => format!("For their {cost}, {close} differ by no more than {cause}"),
        None => {
            let lead = lead(best.performance_per_cost? / next.performance_per_cost?);
            let but = but_loses(best.lost);
            format!("For its {cost}, {} performs {lead} {}{but}", best.name, next.name)
        }
    };
    Some(format!("{value}. The Pareto front holds {front}."))
}

fn score(it: &Comparison, choice: &Choice) -> Vec<String> {
    let name = |place: usize| &it.findings.designs[place].name;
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
    let close = names_where(it, |place, _| place == choice.winner || choice.ties.contains(&place));
    let winner = match close.filter(|_| !choice.ties.is_empty()) {
        Some(close) => format!("By your weights {close} differ by no more than noise or rounding."),
        None => format!("By your weights {} wins{but}.", name(choice.winner)),
    };
    let idle = choice.weights.iter().filter(|it| it.below.or(it.above).is_none());
    let idle = idle.map(|it| noun(it.metric)).join(" or ");
    let idle = (!idle.is_empty() && choice.ties.is_empty() && choice.weights.len() > 1)
        .then(|| format!("No weight on {idle} would change that."));
    std::iter::once(winner).chain(idle).chain(choice.weights.iter().filter_map(tippings)).collect()
}
