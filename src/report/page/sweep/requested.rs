//! The plots that a sweep file asks for.

use itertools::Itertools;

use super::gauge::Gauge;
use super::grid::{Cell, Grid, numeric};
use super::{PER_TERMINAL, mark};
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::report::page::figures::INTERVALS;
use crate::report::page::plot::{Axis, Chart, Mark, Series};
use crate::report::page::{Block, MOST_LINES};
use crate::report::words::capitalized;
use crate::study::plan::{Plot, PlotAxis};
use crate::study::table::Columns;
use crate::study::units::Units;

/// The `number`th plot of the file, or why there is nothing to draw.
pub fn figure(
    number: usize,
    plot: &Plot,
    grid: &Grid,
    columns: &Columns,
    units: Units,
) -> Result<Block> {
    check_names(plot, grid, columns)?;
    let [across, up] = [&plot.x, &plot.y].map(|spec| Gauge { key: &spec.column, units });
    let is_shown = |cell: &&Cell| {
        plot.filters().all(|(key, values)| values.iter().any(|it| is_same(it, value(cell, key))))
    };
    let place = |cell: &Cell| {
        up.sound(cell)?;
        let x = match cell.parameter(across.key) {
            Some(value) => numeric(value)?,
            None => across.of(cell)?.mean,
        };
        let (it, times) = (mark(up, cell, x * factor(&plot.x, cell))?, factor(&plot.y, cell));
        let it = Mark { y: times * it.y, error: it.error.map(|error| times * error), ..it };
        let fits = |spec: &PlotAxis, value: f64| !spec.log || value > 0.0;
        let is_within = plot.x.most.is_none_or(|most| it.x <= most);
        (fits(&plot.x, it.x) && fits(&plot.y, it.y) && is_within).then_some(it)
    };
    let marks = grid.cells().filter(is_shown);
    let marks = marks.filter_map(|cell| Some((line_name(plot, cell), place(cell)?))).collect_vec();
    let series = |name: &String| {
        let own = marks.iter().filter(|it| it.0 == *name).map(|it| it.1);
        let marks = own.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect_vec();
        Series {
            name: name.clone(),
            marks: grid.drawn(&marks).copied().collect(),
            scattered: false,
        }
    };
    let names = marks.iter().map(|it| &it.0).unique().collect_vec();
    if names.len() > MOST_LINES {
        return Err(Error::new(format!("it has more than {MOST_LINES} lines")));
    }
    let chart = Chart {
        x: axis(&plot.x, across, marks.iter().map(|it| it.1.x)),
        y: axis(&plot.y, up, marks.iter().map(|it| it.1.y)),
        series: names.into_iter().map(series).collect(),
        hollow: "not converged",
        ..Chart::default()
    };
    let title = format!("{} against {}", capitalized(up.noun()), across.noun());
    let caption = if marks.iter().any(|it| it.1.error > Some(0.0)) { INTERVALS } else { "" };
    Block::figure(&format!("plot-{number}"), plot.title.as_ref().unwrap_or(&title), caption, &chart)
        .ok_or_else(|| Error::new("no case that passes `only` has a number for both axes"))
}

fn check_names(plot: &Plot, grid: &Grid, columns: &Columns) -> Result<()> {
    let Some(first) = grid.cells().next() else { return Ok(()) };
    let keys = first.finished.case.parameters.iter().map(|it| &*it.0);
    let mut named = plot.filters().map(|it| it.0).chain(plot.lines.iter().map(String::as_str));
    if let Some(key) = named.find(|key| first.parameter(key).is_none()) {
        let error = Error::new(format!("`{}` is not varied", shown(key)));
        return Err(error.expected_one_of(key, keys));
    }
    let rows = grid.cells().map(|it| it.runs.0[0]);
    let (x, y) = (&plot.x.column, &plot.y.column);
    let mut figures = first.parameter(x).is_none().then_some(x).into_iter().chain([y]);
    figures.try_for_each(|column| columns.require(rows.clone(), column))
}

fn value<'c>(cell: &'c Cell, key: &str) -> &'c str {
    cell.parameter(key).unwrap_or_default()
}

/// 0.1 and 0.10 are one value.
fn is_same(a: &str, b: &str) -> bool {
    a == b || numeric(a).is_some_and(|it| Some(it) == numeric(b))
}

/// A word stands alone, and a number after the end of its key.
fn line_name(plot: &Plot, cell: &Cell) -> String {
    let part = |key: &String| match value(cell, key) {
        "" => None,
        word if key == "netlist" || numeric(word).is_none() => Some(shown(word)),
        number => Some(format!("{} {number}", shown(key.rsplit('.').next()?))),
    };
    plot.lines.iter().filter_map(part).join(", ")
}

fn factor(spec: &PlotAxis, cell: &Cell) -> f64 {
    cell.runs.0[0].number("terminals").filter(|_| spec.in_all).unwrap_or(1.0)
}

fn axis(spec: &PlotAxis, gauge: Gauge, values: impl Iterator<Item = f64>) -> Axis {
    let own = gauge.title();
    let own = if spec.in_all { own.replace(PER_TERMINAL, "in all") } else { own };
    let title = spec.title.clone().unwrap_or(own);
    let most = spec.most.filter(|&most| most > 0.0);
    let values = values.map(|it| it.min(most.unwrap_or(it))).collect_vec();
    if spec.log { Axis::logarithmic(title, &values) } else { Axis::new(title) }.up_to(most)
}
