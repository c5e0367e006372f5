//! The page of a search.

use itertools::Itertools;

use super::plot::{Axis, Chart, Guide, Mark, Series};
use super::{Block, Page, Recipe};
use crate::report::words::listed;
use crate::study::optimize::answer::{Answer, Entry};

/// A plot reaches to so many times the greatest figure of the designs that it is about.
const REACH: f64 = 2.5;

pub fn page(answer: &Answer, recipe: Recipe) -> Page {
    let goal = answer.goal;
    let aims = goal.objectives.iter();
    let aims =
        aims.map(|it| format!("the {} {}", if it.maximize { "most" } else { "least" }, it.column));
    let limits = listed(goal.limits.iter()).map_or(String::new(), |it| format!(" with {it}"));
    let title = format!("A search for {}{limits}", listed(aims).unwrap_or_default());
    let mut page = Page { title, conclusion: answer.conclusion(), ..Page::default() };
    let table = |rows: Vec<Vec<String>>| (rows.len() > 1).then_some(Block::Table(rows));
    let netlist = answer.netlists.first().map(|(name, text)| {
        Block::Folded(name.clone(), Box::new(Block::Listing(String::from_utf8_lossy(text).into())))
    });
    let heading = if answer.best.is_some() { "The best designs" } else { "The nearest miss" };
    page.add(heading, [table(answer.leaders()), netlist]);
    page.add("What each key is worth", [table(answer.steps())]);
    let plots = (1..goal.columns.len()).map(|column| trade_off(answer, column));
    page.add("The search", plots.chain([Some(census(answer))]));
    page.add_recipe(recipe);
    page
}

/// Every simulated design, by the first objective and another column.
fn trade_off(answer: &Answer, column: usize) -> Option<Block> {
    let goal = answer.goal;
    let [x, y] = [0, column].map(|it| goal.columns[it].name.as_str());
    let mark = |it: &Entry| Some(Mark::at(*it.figures.get(x)?, *it.figures.get(y)?));
    let (name, leaders) = match (&answer.best, answer.front.len()) {
        (None, _) => ("nearest miss", answer.nearest_miss.iter().filter_map(mark).collect_vec()),
        (best, 0) => ("best", best.iter().filter_map(mark).collect()),
        _ => ("Pareto front", answer.front.iter().filter_map(mark).collect()),
    };
    let limits = goal.limits.iter().filter(|it| it.column == y).map(|it| it.value).collect_vec();
    let reach = |most: Option<f64>| most.map(|it| REACH * it).filter(|&it| it > 0.0);
    let top = reach(leaders.iter().map(|it| it.y).chain(limits.clone()).reduce(f64::max));
    let right = reach(leaders.iter().map(|it| it.x).reduce(f64::max));
    let tried = |meets| {
        let designs = answer.tried.iter().filter(|it| it.1 == meets);
        let marks =
            designs.filter_map(|(figures, _)| Some(Mark::at(figures[0]?, figures[column]?)));
        let is_leader = |mark: &Mark| leaders.iter().any(|it| (it.x, it.y) == (mark.x, mark.y));
        marks.filter(|it| right.is_none_or(|right| it.x <= right) && !is_leader(it)).collect()
    };
    let series = [("meets the limits", tried(true)), ("does not", tried(false)), (name, leaders)];
    let series = series.map(|(name, marks)| Series { name: name.into(), marks, scattered: true });
    let line =
        |&y| Guide { series: None, corners: vec![(f64::NEG_INFINITY, y), (f64::INFINITY, y)] };
    let chart = Chart {
        x: Axis::new(x),
        y: Axis::new(y).up_to(top),
        series: series.into(),
        guides: limits.iter().map(line).collect(),
        dashed: "limit",
        ..Chart::default()
    };
    let caption =
        "Each mark is a design that was simulated. Those far from the answer are left off.";
    Block::figure(&format!("trade-off-{column}"), &format!("{y} against {x}"), caption, &chart)
}

fn census(answer: &Answer) -> Block {
    let designs = &answer.designs;
    let line = |name: &str, count: &dyn ToString| vec![name.into(), count.to_string()];
    let counts = [
        line("designs", &"count"),
        line("in the space", &designs.all),
        line("priced", &designs.priced),
        line("simulated", &designs.simulated),
        line("priced, not run, and perhaps better", &designs.open),
    ];
    let flaws =
        designs.flaws.iter().map(|(flaw, count)| line(&format!("cannot win: {flaw}"), count));
    Block::Table(counts.into_iter().chain(flaws).collect())
}
