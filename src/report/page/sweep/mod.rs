//! The page of a sweep, whose plots follow from what was varied.

mod conclusion;
mod gauge;
mod grid;
mod requested;

use std::path::Path;

use itertools::Itertools;

use super::figures::{self, Curve, Runs, UNSETTLED};
use super::plot::{Axis, Chart, MOST_SERIES, Mark, Series};
use super::{Block, Page, Recipe};
use crate::base::error::Result;
use crate::report::words::{capitalized, listed};
use crate::study::plan::Plan;
use crate::study::row::{Row, Verdict};
use crate::study::summary::Summary;
use crate::study::sweep::{Finished, Merged};
use crate::study::units::Units;
use gauge::{AREA, Gauge, LATENCY, THROUGHPUT, WEIGHTED};
use grid::{Cell, Grid, Line};

/// What one page can hold and still be read.
const MOST_PANELS: usize = 6;
const MOST_BARS: usize = 16;
const MOST_MAPS: usize = 4;
const MOST_ROWS: usize = 1000;

const PER_TERMINAL: &str = "per terminal";

/// `saved` is the file that holds the plan. `warn` hears of each plot that cannot be drawn.
pub fn page(merged: &Merged, summary: &Summary, saved: &Path, warn: fn(&str)) -> Result<Page> {
    let (plan, finished) = (merged.sweep.plan, &merged.cases[..]);
    let grid = Grid::new(finished, summary);
    let gauges = gauges(plan, summary, &grid);
    let headline = gauges.iter().copied().find(|it| !it.is_cost()).unwrap_or(gauges[0]);
    let shown = examples(&grid, headline);
    let detailed: Vec<_> = shown.iter().map(|it| merged.detailed(it.finished)).try_collect()?;
    let shown = shown.into_iter().zip(detailed.iter().map(Vec::as_slice)).collect_vec();
    let runs =
        shown.iter().map(|it| (it.0.name.clone(), Runs(it.1.iter().collect()))).collect_vec();

    let netlists = listed(finished.iter().map(|it| &it.case.parameters[0].1).unique());
    let title =
        plan.title.clone().unwrap_or(format!("A sweep of {}", netlists.unwrap_or_default()));
    let mut page =
        Page { title, conclusion: conclusion::of(&grid, summary, headline), ..Page::default() };
    let requested = |(number, plot)| {
        Some(
            requested::figure(number, plot, &grid, &merged.columns, headline.units).unwrap_or_else(
                |error| {
                    let note = format!("plot {number} is left out: {error}");
                    warn(&note);
                    Block::Text(capitalized(&note))
                },
            ),
        )
    };
    page.add("The plots asked for", (1..).zip(&plan.plot).map(requested));
    let mut performance = curves(&grid, &gauges);
    performance.push(figures::latency_parts("", &runs, headline.units));
    performance.push(value_for_cost(&grid, &gauges, headline));
    let thinned = format!("Long curves are drawn from one case in {}.", grid.thinning());
    performance.push((grid.thinning() > 1).then_some(Block::Text(thinned)));
    page.add("Performance", performance);
    let is_one_design = grid.is_load && grid.lines.len() == 1;
    let billed = if is_one_design { &runs[runs.len().saturating_sub(1)..] } else { &runs };
    page.add("Cost", figures::bill(billed, headline.units));
    page.add("The network", maps(&grid, &shown, headline));
    page.add("Every case", cases(finished, summary));
    page.add_recipe(recipe(finished, saved));
    Ok(page)
}

/// Flits of different widths, and cycles of different stated clocks, cannot be compared.
fn gauges<'a>(plan: &Plan, summary: &Summary<'a>, grid: &Grid) -> Vec<Gauge<'a>> {
    let rows = || grid.cells().map(|it| it.runs.0[0]);
    let is_stated = rows().all(Row::is_clock_stated);
    let in_ns = is_stated && !rows().map(|row| row.number("clock.ghz")).all_equal();
    let in_bytes = !rows().map(|row| row.number("link_width")).all_equal();
    // Cases that are compared in cycles have one clock, which is the first one's.
    let clocks = || summary.cases.iter().filter_map(|it| it.clock_ghz);
    let power_ghz = clocks().next().filter(|_| !in_ns && !clocks().all_equal());
    let units = Units { in_bytes, in_ns, power_ghz };
    let mut gauges = summary.metrics.iter().map(|&key| Gauge { key, units }).collect_vec();
    if plan.metrics.is_empty() && grid.cells().all(|it| it.runs.verdict() >= Verdict::Saturated) {
        gauges.retain(|it| it.key != LATENCY);
    }
    gauges
}

/// The highest load at which every line is steady or, failing that, the lowest, unless even that
/// overloads a line.
fn common_step<'g>(grid: &'g Grid) -> Option<&'g str> {
    let steps = grid.lines.first()?.cells.iter().map(|it| &*it.step);
    let holds = |it: &&Cell| it.runs.verdict() == Verdict::Steady && it.is_sustained();
    let held = |line: &'g Line| line.cells.iter().filter(holds).map(|it| &*it.step).unique();
    let lines_holding = grid.lines.iter().flat_map(held).counts();
    let is_steady = |step: &&str| lines_holding.get(step) == Some(&grid.lines.len());
    let overloads_none = |step: &&str| {
        grid.cells().all(|it| &*it.step != *step || it.runs.verdict() != Verdict::Saturated)
    };
    steps.clone().rfind(is_steady).or(steps.clone().next().filter(overloads_none))
}

/// The cases that get a bar each: all if they are few, and else one of each line, or some of the one.
fn examples<'g, 'a>(grid: &'g Grid<'a>, headline: Gauge) -> Vec<&'g Cell<'a>> {
    let step = common_step(grid).filter(|_| grid.is_load);
    let pick = |line: &'g Line<'a>| match step {
        Some(step) => line.cells.iter().find(|it| &*it.step == step),
        None => headline.best(&line.cells).or(line.cells.first()),
    };
    let cells = match grid.lines.len() == 1 || (!grid.is_load && grid.cells().count() <= MOST_BARS)
    {
        true => grid.cells().collect_vec(),
        false => grid.lines.iter().filter_map(pick).collect(),
    };
    let sound = cells
        .iter()
        .copied()
        .filter(|it| !grid.is_load || it.runs.verdict() < Verdict::Saturated)
        .collect_vec();
    let cells = if sound.is_empty() { cells } else { sound };
    cells.iter().copied().step_by(cells.len().div_ceil(MOST_BARS).max(1)).collect()
}

/// More lines than there are colours go into several panels, a family to each.
fn panels<'g, 'a>(grid: &'g Grid<'a>) -> Vec<(String, &'g [Line<'a>])> {
    if grid.lines.len() <= MOST_SERIES {
        return vec![(String::new(), &grid.lines[..])];
    }
    let families = grid.lines.chunk_by(|a, b| a.family == b.family);
    match families.clone().all(|family| family.len() > 1) {
        true => {
            let lines = families.flat_map(|family| family.chunks(MOST_SERIES));
            lines.map(|it| (format!(", {}", it[0].family), it)).collect()
        }
        false => grid.lines.chunks(MOST_SERIES).map(|it| (String::new(), it)).collect(),
    }
}

fn curves(grid: &Grid, gauges: &[Gauge]) -> Vec<Option<Block>> {
    let (panels, units, mut blocks) = (panels(grid), gauges[0].units, Vec::new());
    for (place, (of, lines)) in panels.iter().enumerate().take(MOST_PANELS) {
        let name = |stem: &str| {
            if place == 0 { stem.into() } else { format!("{stem}-panel-{}", place + 1) }
        };
        if grid.is_load {
            let curves = lines.iter().map(|line| {
                let points =
                    grid.drawn(&line.cells).filter(|it| it.x.is_finite()).map(|it| it.runs.clone());
                Curve { name: line.name.clone(), points: points.collect() }
            });
            let curves = curves.collect_vec();
            blocks.push(figures::latency_against_load(&name("latency"), of, &curves, units));
            blocks.push(figures::throughput_against_load(&name("throughput"), of, &curves, units));
        }
        for (rank, gauge) in gauges.iter().enumerate() {
            let stem = match gauge.key {
                LATENCY | THROUGHPUT if grid.is_load => continue,
                LATENCY | THROUGHPUT => gauge.noun().into(),
                _ => format!("metric-{}", rank + 1),
            };
            blocks.push(along_the_axis(&name(&stem), of, grid, lines, *gauge));
        }
    }
    let more = format!("Only the first {MOST_PANELS} of {} panels are drawn.", panels.len());
    blocks.push((panels.len() > MOST_PANELS).then_some(Block::Text(more)));
    blocks
}

/// Saturation spoils a latency, but it is where the other figures are often meant to be taken.
fn mark(gauge: Gauge, cell: &Cell, x: f64) -> Option<Mark> {
    let mark = cell.runs.mark(x, gauge.of(cell)?);
    x.is_finite().then_some(Mark { hollow: mark.hollow && gauge.is_latency(), ..mark })
}

fn along_the_axis(
    name: &str,
    of: &str,
    grid: &Grid,
    lines: &[Line],
    gauge: Gauge,
) -> Option<Block> {
    let series = |line: &Line| Series {
        name: line.name.clone(),
        marks: grid.drawn(&line.cells).filter_map(|cell| mark(gauge, cell, cell.x)).collect(),
        scattered: !grid.is_numeric && !grid.is_load,
    };
    let series = lines.iter().map(series).collect_vec();
    let y = Axis::new(gauge.title())
        .up_to(figures::latency_ceiling(&series).filter(|_| gauge.is_latency()));
    let has_bars = series.iter().flat_map(|it| &it.marks).any(|it| it.error > Some(0.0));
    let chart = Chart { x: grid.axis.clone(), y, series, hollow: UNSETTLED, ..Chart::default() };
    let title = format!("{} against {}{of}", capitalized(gauge.noun()), grid.noun);
    Block::figure(name, &title, if has_bars { figures::INTERVALS } else { "" }, &chart)
}

fn value_for_cost(grid: &Grid, gauges: &[Gauge], headline: Gauge) -> Option<Block> {
    let is_weighted = grid.cells().all(|it| it.runs.0[0].number("bill.weighted") > Some(0.0));
    let usual = Gauge { key: if is_weighted { WEIGHTED } else { AREA }, ..headline };
    let cost = gauges.iter().copied().find(Gauge::is_cost).unwrap_or(usual);
    let gain = if grid.is_load { Gauge { key: THROUGHPUT, ..headline } } else { headline };
    // Networks of different sizes are set against their cost by what all their terminals carry.
    let terminals = |cell: &Cell| cell.runs.0[0].number("terminals");
    let is_summed = gain.title().contains(PER_TERMINAL) && !grid.cells().map(terminals).all_equal();
    let point = |cell: &Cell| {
        let it = gain.sound(cell).and(mark(gain, cell, cost.of(cell)?.mean))?;
        let times = if is_summed { terminals(cell)? } else { 1.0 };
        Some(Mark { y: times * it.y, error: it.error.map(|error| times * error), ..it })
    };
    let series = |name: &String, marks, scattered| Series { name: name.clone(), marks, scattered };
    let series = match &grid.lines[..] {
        lines if grid.is_load => {
            let peak = |line: &Line| {
                gain.best_sustained(&line.cells).and_then(point).into_iter().collect()
            };
            lines.iter().map(|line| series(&line.name, peak(line), true)).collect_vec()
        }
        [line] if line.cells.len() <= MOST_SERIES => line
            .cells
            .iter()
            .map(|it| series(&it.name, point(it).into_iter().collect(), true))
            .collect(),
        lines => {
            let marks = |line: &Line| line.cells.iter().filter_map(point).collect();
            lines.iter().map(|line| series(&line.name, marks(line), !grid.is_numeric)).collect()
        }
    };
    let costs_differ = !series.iter().flat_map(|it| &it.marks).map(|it| it.x.to_bits()).all_equal();
    if !costs_differ || gain.is_cost() {
        return None;
    }
    let mut series = match series.len() > MOST_BARS {
        true => vec![Series {
            marks: series.into_iter().flat_map(|it| it.marks).collect(),
            scattered: true,
            ..Series::default()
        }],
        false => series,
    };
    for Series { marks, .. } in &mut series {
        let places = (0..marks.len()).collect_vec();
        *marks = with_front(marks, grid.drawn(&places).copied(), gain.more_is_better());
    }
    let up = if grid.is_load { format!("sustained {}", gain.title()) } else { gain.title() };
    let up = if is_summed { up.replace(PER_TERMINAL, "in all") } else { up };
    let axes = [Axis::new(cost.title()), Axis::new(up)];
    let front = figures::pareto_front(&series, gain.more_is_better(), grid.rounding());
    figures::cost_against_performance(axes, series, front, gain.more_is_better())
}

/// The marks at some places, and all that beat every cheaper one.
fn with_front(
    marks: &[Mark],
    places: impl Iterator<Item = usize>,
    more_is_better: bool,
) -> Vec<Mark> {
    let gain = |place: usize| if more_is_better { marks[place].y } else { -marks[place].y };
    let by_cost = |&a: &usize, &b: &usize| {
        marks[a].x.total_cmp(&marks[b].x).then(gain(b).total_cmp(&gain(a)))
    };
    let mut front = (0..marks.len()).sorted_by(by_cost).collect_vec();
    front.dedup_by(|next, best| gain(*next) <= gain(*best));
    front.into_iter().chain(places).sorted().dedup().map(|it| marks[it]).collect()
}

/// For each netlist, its best case or, along the load, its last.
fn maps(grid: &Grid, cells: &[(&Cell, &[Row])], headline: Gauge) -> Vec<Option<Block>> {
    let ranked = headline.ranked(cells.iter().map(|&it| (it, it.0))).into_iter().map(|it| it.0);
    let best = ranked.filter(|_| !grid.is_load).chain(cells.iter().rev().copied());
    let best = best.unique_by(|it| &it.0.finished.case.parameters[0].1);
    let designs =
        best.filter_map(|(it, rows)| Some((it, it.finished.case.point.design().ok()?, &rows[0])));
    let designs = designs.take(MOST_MAPS).collect_vec();
    figures::link_use(
        &designs.iter().map(|(it, design, row)| (&*it.name, design, *row)).collect_vec(),
    )
}

fn cases(finished: &[Finished], summary: &Summary) -> [Option<Block>; 3] {
    const UNFOLDED: usize = 32;
    let (count, table) = (summary.cases.len(), Block::Table(summary.rows(MOST_ROWS)));
    let title = format!("{} of {count} cases; summary.csv has all", count.min(MOST_ROWS));
    let table = if count > UNFOLDED { Block::Folded(title, Box::new(table)) } else { table };
    let unsure = summary.cases.iter().any(|it| it.confident == Some(false));
    let error = |it: &Finished| {
        Some(format!("{} is invalid: {}", it.case.name(), it.rows[0].error.as_ref()?))
    };
    let errors = finished.iter().filter_map(error).take(UNFOLDED).collect_vec();
    [
        Some(table),
        unsure.then(|| Block::Text("* The confidence was not reached.".into())),
        (!errors.is_empty()).then_some(Block::List(errors)),
    ]
}

/// The plan, and not the command line, which also says where the points ran.
fn recipe(finished: &[Finished], saved: &Path) -> Recipe {
    let rows = finished.iter().flat_map(|it| &it.rows);
    let seeds = rows.filter_map(Row::seed).sorted().dedup().collect();
    let netlists = finished.iter().filter_map(|it| it.case.point.resolved().ok());
    let files = std::iter::once(saved.into()).chain(netlists.flat_map(|it| it.files())).unique();
    let name = saved.file_name().unwrap_or_default().display();
    Recipe::of(format!("flitwise sweep {name} --out ."), seeds, &files.collect_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_spares_the_pareto_front() {
        let marks = [(3.0, 2.0), (1.0, 1.0), (2.0, 3.0), (2.0, 4.0), (5.0, 0.5), (4.0, 3.5)];
        let marks = marks.map(|(x, y)| Mark::at(x, y));
        let kept =
            |more| with_front(&marks, [0].into_iter(), more).iter().map(|it| it.y).collect_vec();
        assert_eq!([kept(true), kept(false)], [[2.0, 1.0, 4.0], [2.0, 1.0, 0.5]]);
    }
}
