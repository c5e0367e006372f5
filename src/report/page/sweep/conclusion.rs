//! What a sweep found, in a few sentences.

use itertools::Itertools;

use super::gauge::{AREA, Gauge, LATENCY, THROUGHPUT};
use super::grid::{Cell, Grid, Line};
use crate::analysis::estimate::Estimate;
use crate::report::numbers::number;
use crate::report::words::{capitalized, lead, listed, percent};
use crate::study::row::{Row, Verdict};
use crate::study::saturation::{collapses, drops_traffic};
use crate::study::summary::Summary;

pub fn of(grid: &Grid, summary: &Summary, headline: Gauge) -> Vec<String> {
    let mut sentences = match (grid.is_load, &grid.lines[..]) {
        (true, _) => of_loads(grid, headline),
        (false, [line]) => {
            Vec::from_iter(winner(grid, headline, line.cells.iter().map(|it| (&*it.name, it))))
        }
        (false, _) => of_rivals(grid, headline),
    };
    if sentences.is_empty() {
        sentences.push(format!("no case has a {} to show", headline.noun()));
    }
    sentences.extend(losses(grid));
    sentences.extend(grid.in_step.iter().filter_map(in_step));
    sentences.extend(summary.clock_beyond_estimate());
    let power_ghz = headline.units.power_ghz.map(number);
    sentences
        .extend(power_ghz.map(|ghz| {
            format!("the plots and these sentences give power at one clock, {ghz} GHz")
        }));
    let counts = summary.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
    sentences.extend(listed(counts).map(|counts| format!("points: {counts}")));
    if grid.cells().nth(1).is_some() && grid.cells().all(|it| it.runs.0.len() == 1) {
        sentences.push(
            "with one seed, only the mean latency has an interval; add --seeds for others".into(),
        );
    }
    sentences.iter().map(|clause| capitalized(clause) + ".").collect()
}

fn in_step((leader, others): &(String, Vec<String>)) -> Option<String> {
    const NAMED: usize = 3;
    let names = match others.len() {
        ..=NAMED => listed(others.iter())?,
        count => format!("{} and {} other keys", others[0], count - 1),
    };
    Some(format!("each value of {leader} comes with its own {names}"))
}

fn losses(grid: &Grid) -> Option<String> {
    let lost = |cell: &Cell| cell.runs.0.iter().copied().map(Row::lost).fold(0.0, f64::max);
    let losers = grid.cells().filter(|it| lost(it) > 0.0);
    let names = listed(losers.map(|it| bracketed(&it.name)))?;
    let most = percent(grid.cells().map(lost).fold(0.0, f64::max));
    Some(format!("messages are lost with {names}, at worst {most}; times count only the others"))
}

/// Whether the first's lead is none, or could be noise or what a case leaves of its budget.
fn is_close(gauge: Gauge, (best, a): (&Cell, Estimate), (next, b): (&Cell, Estimate)) -> bool {
    let noise = a.ci95.zip(b.ci95).map_or(0.0, |(a, b)| libm::hypot(a, b));
    let rounding = if gauge.is_cost() { best } else { next }.finished.case.rounding;
    (a.mean - b.mean).abs() <= noise.max(rounding * a.mean.min(b.mean))
}

fn doubt(grid: &Grid) -> &'static str {
    if grid.rounding() > 0.0 { "noise or rounding" } else { "noise" }
}

fn is_best(gauge: Gauge) -> String {
    format!("{} is {}", gauge.noun(), if gauge.more_is_better() { "highest" } else { "lowest" })
}

/// A name of several parts is kept together.
fn bracketed(name: &str) -> String {
    if name.contains(", ") { format!("({name})") } else { name.into() }
}

/// A clause on the best of some cases and, if others are as good, on the smallest of those.
fn winner<'c, 'r: 'c>(
    grid: &Grid,
    gauge: Gauge,
    cells: impl Iterator<Item = (&'c str, &'c Cell<'r>)>,
) -> Option<String> {
    let ranked = gauge.ranked(cells.map(|(name, cell)| ((bracketed(name), cell), cell)));
    let ((name, best), top) = ranked.first()?;
    let amount = gauge.amount(top.mean);
    let Some(((next, _), second)) = ranked.get(1) else {
        return Some(format!("the {} of {name} is {amount}", gauge.noun()));
    };
    let opening = format!("{} with {name}: {amount}", is_best(gauge));
    let close = ranked
        .iter()
        .filter(|it| is_close(gauge, (best, *top), (it.0.1, it.1)))
        .map(|it| &it.0)
        .collect_vec();
    if close.len() == 1 {
        return Some(format!("{opening}, {} {next}", lead(top.mean / second.mean)));
    }
    let (names, noun) = (listed(close.iter().map(|it| &it.0))?, gauge.noun());
    let areas: Option<Vec<_>> =
        close.iter().map(|(name, cell)| Some((name, cell.runs.0[0].number(AREA)?))).collect();
    let areas = areas.filter(|areas| !areas.iter().map(|it| it.1.to_bits()).all_equal());
    let smallest = areas.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1));
    let smallest = smallest.map(|it| format!(". Of these, {} has the least area", it.0));
    let (smallest, doubt) = (smallest.unwrap_or_default(), doubt(grid));
    Some(format!(
        "{names} differ in {noun} by no more than {doubt}; the best is {amount}{smallest}"
    ))
}

/// Which line is best at each step.
fn of_rivals(grid: &Grid, gauge: Gauge) -> Vec<String> {
    let cells = grid.lines.iter().flat_map(|line| line.cells.iter().map(|it| (&*line.name, it)));
    let steps = cells.sorted_by(|a, b| a.1.x.total_cmp(&b.1.x)).chunk_by(|it| &it.1.step);
    let (mut wins, mut doubts) = (Vec::new(), Vec::new());
    for (step, rivals) in &steps {
        let ranked = gauge.ranked(rivals.map(|it| (it, it.1)));
        let is_in_doubt = matches!(ranked[..], [((_, best), a), ((_, next), b), ..] if is_close(gauge, (best, a), (next, b)));
        wins.push((ranked.first().map(|best| best.0.0).filter(|_| !is_in_doubt), step));
        doubts.extend(is_in_doubt.then_some(step));
    }
    let noun = &grid.noun;
    let spells = wins.chunk_by(|a, b| a.0 == b.0).filter_map(|spell| {
        let steps = match spell {
            [first, _, .., last] if grid.is_numeric => format!("{} to {}", first.1, last.1),
            _ => listed(spell.iter().map(|it| it.1))?,
        };
        Some(format!("with {} at {noun} {steps}", bracketed(spell[0].0?)))
    });
    let answer = listed(spells).map(|spells| format!("{} {spells}", is_best(gauge)));
    let doubt = listed(doubts.iter())
        .map(|steps| format!("at {noun} {steps} the lead is within the {}", doubt(grid)));
    let overall = winner(grid, gauge, grid.cells().map(|it| (&*it.name, it)));
    let overall = overall.map(|clause| format!("over all cases, {clause}"));
    [answer, doubt, overall].into_iter().flatten().collect()
}

fn of_loads(grid: &Grid, headline: Gauge) -> Vec<String> {
    let [latency, throughput] = [LATENCY, THROUGHPUT].map(|key| Gauge { key, ..headline });
    let name = |line: &'_ Line| {
        if line.name.is_empty() { "the network".into() } else { line.name.clone() }
    };
    let names = grid.lines.iter().map(name).collect_vec();
    let lines = || names.iter().map(String::as_str).zip(&grid.lines);
    let saturates = |line: &Line| line.cells.iter().any(is_overloaded);

    let peaks =
        lines().filter_map(|(name, line)| Some((name, throughput.best_sustained(&line.cells)?)));
    let peak = match &grid.lines[..] {
        _ if !grid.lines.iter().any(saturates) => None,
        [line] => knee(line, throughput),
        _ => winner(grid, throughput, peaks)
            .map(|it| format!("of the loads that each sustains, {it}")),
    };
    let at_load = super::common_step(grid).and_then(|step| {
        let cells = lines().filter_map(|(name, line)| {
            Some((name, line.cells.iter().find(|it| &*it.step == step)?))
        });
        let gauge = if headline.key == THROUGHPUT { latency } else { headline };
        Some(format!("at a load of {step}, {}", winner(grid, gauge, cells)?))
    });
    let unsaturated = listed(lines().filter(|it| !saturates(it.1)).map(|it| bracketed(it.0)));
    let unsaturated = unsaturated.map(|names| format!("no load of this sweep saturates {names}"));
    let collapses = lines().filter_map(|(name, line)| collapse(name, line, throughput));
    peak.into_iter().chain(collapses).chain(at_load).chain(unsaturated).collect()
}

fn is_overloaded(cell: &Cell) -> bool {
    cell.runs.verdict() == Verdict::Saturated || cell.runs.0.iter().copied().any(drops_traffic)
}

/// Of a line that carries less at its highest load than it sustains.
fn collapse(name: &str, line: &Line, throughput: Gauge) -> Option<String> {
    let sustained = throughput.of(throughput.best_sustained(&line.cells)?)?;
    let overloaded = throughput.of(line.cells.last().filter(|it| is_overloaded(it))?)?;
    collapses(sustained, overloaded).then(|| {
        let (name, from, to) =
            (bracketed(name), number(sustained.mean), throughput.amount(overloaded.mean));
        format!("under overload, the throughput of {name} falls from {from} to {to}")
    })
}

fn knee(line: &Line, throughput: Gauge) -> Option<String> {
    let most = throughput.amount(throughput.of(throughput.best(&line.cells)?)?.mean);
    let first = line.cells.iter().position(is_overloaded)?;
    let steady = line.cells[..first].iter().rfind(|it| it.runs.verdict() == Verdict::Steady);
    let steady =
        steady.map(|it| format!("steady at a load of {}, and ", it.step)).unwrap_or_default();
    let is_saturated = line.cells[first].runs.verdict() == Verdict::Saturated;
    let state = if is_saturated { "saturated" } else { "dropping traffic" };
    Some(format!(
        "the network carries at most {most}; it is {steady}{state} at {}",
        line.cells[first].step
    ))
}
