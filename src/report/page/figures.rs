//! The figures that all pages share, made from a study's rows.

use itertools::Itertools;

use super::Block;
use super::plot::{Axis, Bars, Chart, Guide, MOST_SERIES, Mark, NetworkMap, Series};
use crate::analysis::estimate::Estimate;
use crate::netlist::Design;
use crate::report::numbers::number;
use crate::study::compare::score::pareto;
use crate::study::row::{Row, Verdict};
use crate::study::units::Units;

const EDGE: f64 = f64::INFINITY;
pub const UNSETTLED: &str = "saturated or not converged";
pub const INTERVALS: &str = "Bars are 95% intervals.";

/// The runs of one point, which differ only in their seeds.
#[derive(Debug, Clone)]
pub struct Runs<'a>(pub Vec<&'a Row>);

/// One design at rising loads.
pub struct Curve<'a> {
    pub name: String,
    pub points: Vec<Runs<'a>>,
}

impl Runs<'_> {
    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.0.iter().copied())
    }

    /// There is none if a run failed.
    pub fn estimate(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<Estimate> {
        let samples: Vec<_> = self.0.iter().map(|row| figure(row)).collect::<Option<_>>()?;
        Estimate::of(&samples).filter(|_| self.verdict() <= Verdict::Saturated)
    }

    pub fn mean(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<f64> {
        self.estimate(figure).map(|it| it.mean)
    }

    /// A lone run has an interval of its own.
    pub fn latency(&self, units: Units) -> Option<Estimate> {
        let Estimate { mean, ci95 } = self.estimate(|row| units.time(row, "latency.mean"))?;
        Some(Estimate { mean, ci95: ci95.or(units.time(self.0[0], "latency.ci95")) })
    }

    pub fn rate(&self, units: Units, key: &str) -> Option<Estimate> {
        self.estimate(|row| units.rate(row, key))
    }

    pub fn mark(&self, x: f64, y: Estimate) -> Mark {
        Mark { x, y: y.mean, error: y.ci95, hollow: self.verdict() != Verdict::Steady }
    }
}

impl Curve<'_> {
    fn against_load(&self, units: Units, y: impl Fn(&Runs) -> Option<Estimate>) -> Series {
        let mark = |it: &Runs| Some(it.mark(it.rate(units, "throughput.offered")?.mean, y(it)?));
        let mut marks: Vec<_> = self.points.iter().filter_map(mark).collect();
        marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        Series { name: self.name.clone(), marks, scattered: false }
    }

    /// The latency of an empty network, and the most that its busiest link lets through.
    fn ideal(&self, units: Units) -> (Option<f64>, Option<f64>) {
        let rows = || self.points.iter().flat_map(|runs| &runs.0);
        let floor = rows().find_map(|row| units.time(row, "zero_load_latency"));
        (floor, rows().find_map(|row| units.rate(row, "throughput_bound")))
    }
}

/// A line that several curves share is drawn once, in grey.
fn guides(lines: impl Iterator<Item = Option<Vec<(f64, f64)>>>) -> Vec<Guide> {
    let is_near = |a: f64, b: f64| a == b || (a / b - 1.0).abs() < 2e-3;
    let mut guides: Vec<Guide> = Vec::new();
    for (series, corners) in lines.enumerate().filter_map(|(place, it)| Some((place, it?))) {
        let is_same = |it: &&mut Guide| {
            it.corners.iter().zip(&corners).all(|(a, b)| is_near(a.0, b.0) && is_near(a.1, b.1))
        };
        match guides.iter_mut().find(is_same) {
            Some(shared) => shared.series = None,
            None => guides.push(Guide { series: Some(series), corners }),
        }
    }
    guides
}

fn load_chart(units: Units, y: Axis, series: Vec<Series>, guides: Vec<Guide>) -> Chart {
    let x = Axis::new(format!("offered load ({} per terminal)", units.of_rate()));
    Chart { x, y, series, guides, dashed: "analytic bound", hollow: UNSETTLED }
}

pub fn latency_axis(units: Units) -> Axis {
    Axis::new(format!("mean latency ({})", units.of_time()))
}

pub fn throughput_axis(units: Units) -> Axis {
    Axis::new(format!("throughput ({} per terminal)", units.of_rate()))
}

/// Past saturation, latency grows with the length of the run, and would flatten all the rest.
pub fn latency_ceiling(series: &[Series]) -> Option<f64> {
    let settled = series.iter().flat_map(|it| &it.marks).filter(|it| !it.hollow);
    settled.map(|it| 1.5 * it.y).reduce(f64::max)
}

pub fn latency_against_load(name: &str, of: &str, curves: &[Curve], units: Units) -> Option<Block> {
    let series: Vec<_> =
        curves.iter().map(|it| it.against_load(units, |runs| runs.latency(units))).collect();
    let least = series.iter().filter_map(|it| it.marks.iter().map(|it| it.y).reduce(f64::min));
    let knee = 5.0 * least.fold(0.0, f64::max);
    let guides = guides(curves.iter().map(|curve| match curve.ideal(units) {
        (Some(floor), Some(wall)) => Some(vec![(0.0, floor), (wall, floor), (wall, EDGE)]),
        (floor, _) => floor.map(|floor| vec![(0.0, floor), (EDGE, floor)]),
    }));
    let bounds = " No point can lie below the zero-load latency, or settle right of the load that \
        fills the busiest link or its credit loop.";
    let bounds = if guides.is_empty() { "" } else { bounds };
    let y = latency_axis(units).up_to(latency_ceiling(&series).map(|it| it.min(knee)));
    let chart = load_chart(units, y, series, guides);
    let caption = format!("From a message's creation until it has arrived. {INTERVALS}{bounds}");
    Block::figure(name, &format!("Latency against load{of}"), &caption, &chart)
}

pub fn throughput_against_load(
    name: &str,
    of: &str,
    curves: &[Curve],
    units: Units,
) -> Option<Block> {
    let accepted = |runs: &Runs| runs.rate(units, "throughput.accepted");
    let bound =
        |it: &Curve| it.ideal(units).1.map(|most| vec![(0.0, 0.0), (most, most), (EDGE, most)]);
    let series = curves.iter().map(|it| it.against_load(units, accepted)).collect();
    let chart = load_chart(units, throughput_axis(units), series, guides(curves.iter().map(bound)));
    let caption = "What arrives follows what is offered until the network saturates.";
    Block::figure(name, &format!("Throughput against load{of}"), caption, &chart)
}

pub fn latency_parts(at: &str, designs: &[(String, Runs)], units: Units) -> Option<Block> {
    const PARTS: [&str; 5] = ["propagation", "pipeline", "waiting", "source_queue", "setup"];
    let bar = |(name, runs): &(String, Runs)| {
        let time = |part| runs.mean(|row| units.time(row, &format!("latency.parts.{part}")));
        Some((name.clone(), PARTS.into_iter().map(time).collect::<Option<_>>()?))
    };
    let (parts, bars) =
        (PARTS.map(|it| it.replace('_', " ")).into(), designs.iter().filter_map(bar));
    let caption = "Propagation is a lone flit's time through switches and links; pipeline is the \
        flits that follow it; waiting is contention inside the network, and source queue before it.";
    let bars = Bars::stacked(&latency_axis(units).title, parts, bars.collect());
    Block::figure("latency-parts", &format!("Where latency goes{at}"), caption, &bars)
}

/// What each component of each design takes.
type Account<'a> = Vec<(&'a String, Vec<(&'a str, f64)>)>;

/// `amount` reads the figure of the line under a key.
fn account<'a>(
    designs: &'a [(String, Runs)],
    list: &str,
    amount: impl Fn(&Row, &str) -> Option<f64>,
) -> Account<'a> {
    let lines = |(name, runs): &'a (String, Runs)| {
        let first: &'a Row = runs.0.first()?;
        let line = |key: String| {
            let mean = runs.mean(|row| amount(row, &key)).or(amount(first, &key));
            Some((first.get(&key)?["name"].as_str()?, mean.filter(|&it| it > 0.0)?))
        };
        let places = 0..first.get(&format!("{list}.components"))?.as_array()?.len();
        let keys = places.map(|place| format!("{list}.components.{place}"));
        Some((name, keys.chain([format!("{list}.terminals")]).filter_map(line).collect()))
    };
    designs.iter().filter_map(lines).collect()
}

pub fn bill(designs: &[(String, Runs)], units: Units) -> [Option<Block>; 2] {
    let area = account(designs, "bill", |row, line| row.number(&format!("{line}.area_mm2")));
    let power = account(designs, "energy", |row, line| units.watts(row, line));
    // Both plots name the same components, so that each keeps its colour.
    let shares = area.iter().chain(&power).flat_map(|(_, lines)| {
        let total: f64 = lines.iter().map(|it| it.1).sum();
        lines.iter().map(move |it| (it.0, it.1 / total))
    });
    let largest = shares.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|it| it.0).unique();
    let named = largest.take(MOST_SERIES - 1).collect_vec();
    let stack = |(name, lines): &(&String, Vec<(&str, f64)>)| {
        let mut lengths = vec![0.0; named.len() + 1];
        for (component, amount) in lines {
            lengths[named.iter().position(|it| it == component).unwrap_or(named.len())] += amount;
        }
        (name.to_string(), lengths)
    };
    let bars = |title, account: &Account| match &account[..] {
        [(_, lines)] if designs.len() == 1 => {
            let lines = lines.iter().sorted_by(|a, b| b.1.total_cmp(&a.1));
            Bars::plain(title, lines.map(|it| (it.0.into(), it.1)))
        }
        _ => {
            let parts = named.iter().chain(&["others"]).map(|it| it.to_string()).collect();
            Bars::stacked(title, parts, account.iter().map(stack).collect())
        }
    };
    let of_area =
        "The cells of the switches and the terminals' interfaces, with no room for wires.";
    let at = units.power_ghz.map_or("its own clock".into(), |ghz| format!("{} GHz", number(ghz)));
    let of_power = match designs {
        [(name, _)] => format!("Of switches, hops and interfaces, as simulated: {name}, at {at}."),
        _ => format!("Of switches, hops and interfaces, as simulated, with each design at {at}."),
    };
    [
        Block::figure("area", "Area by component", of_area, &bars("area (mm²)", &area)),
        Block::figure("power", "Power by component", &of_power, &bars("power (W)", &power)),
    ]
}

/// The marks, each a cost across and a performance up, that no other beats by more than noise, and
/// than the share by which a budget's `rounding` may have moved them.
pub fn pareto_front(series: &[Series], more_is_better: bool, rounding: f64) -> Vec<Mark> {
    let marks = series.iter().flat_map(|it| &it.marks).collect_vec();
    let sign = if more_is_better { 1.0 } else { -1.0 };
    let is_cheaper = |[a, b]: [usize; 2]| marks[a].x * (1.0 + rounding + 1e-8) < marks[b].x;
    let is_better = |pair: [usize; 2]| {
        let [a, b] = pair.map(|it| marks[it]);
        let noise = libm::hypot(a.error.unwrap_or(0.0), b.error.unwrap_or(0.0));
        sign * (a.y - b.y) > noise.max(rounding * a.y.min(b.y))
    };
    let front = pareto(&(0..marks.len()).collect_vec(), [&is_cheaper, &is_better]);
    front.into_iter().map(|it| *marks[it]).collect()
}

pub fn cost_against_performance(
    [x, y]: [Axis; 2],
    series: Vec<Series>,
    front: Vec<Mark>,
    more_is_better: bool,
) -> Option<Block> {
    let front = front.into_iter().map(|it| (it.x, it.y));
    let front = front.sorted_by(|a, b| a.0.total_cmp(&b.0)).chain([(EDGE, 0.0)]);
    let corners = front.tuple_windows().flat_map(|(a, b)| [a, (b.0, a.1)]).collect();
    let guides = vec![Guide { series: None, corners }];
    let chart = Chart { x, y, series, guides, dashed: "Pareto front", hollow: UNSETTLED };
    let corner = if more_is_better { "Up" } else { "Down" };
    let caption =
        format!("{corner} and to the left is better. No design on the front is beaten in both.");
    Block::figure("cost", "Cost against performance", &caption, &chart)
}

/// A map of each design, all on one scale.
pub fn link_use(designs: &[(&str, &Design, &Row)]) -> Vec<Option<Block>> {
    let shares = |&(_, design, row): &(&str, &Design, &Row)| -> Vec<f64> {
        let cycles = row.number("measured_cycles").unwrap_or(0.0).max(1.0);
        let links = design.graph.links().iter().zip(&row.link_flits);
        links.map(|(&link, &flits)| flits as f64 / design.capacity(link) / cycles).collect()
    };
    let shares: Vec<_> = designs.iter().map(shares).collect();
    let busiest = shares.iter().flatten().copied().fold(0.0, f64::max);
    let tops = [0.004, 0.01, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8];
    let top = tops.into_iter().find(|&top| top >= busiest).unwrap_or(1.0);
    let map = |(place, ((name, design, _), shares)): (usize, (&(&str, &Design, _), &Vec<f64>))| {
        let most = NetworkMap::MOST_LINKS;
        if design.graph.links().len() > most {
            return Some(Block::Text(format!("{name} has over {most} links, too many to draw.")));
        }
        let marks = match design.graph.switches() {
            1 => "The square is the switch, and the dots are terminals.",
            _ if !design.graph.original().placements().is_empty() => {
                "Each frame is a subnetwork. A switch has the colour of its terminals' busiest link."
            }
            _ => "A switch has the colour of its terminals' busiest link.",
        };
        let caption = &format!("{marks} Links keep to their right.");
        let map = NetworkMap { graph: &design.graph, shares, top };
        Block::figure(&format!("links-{}", place + 1), &format!("Link use: {name}"), caption, &map)
    };
    designs.iter().zip(&shares).enumerate().map(map).collect()
}
