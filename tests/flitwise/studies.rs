//! The studies of `docs/evidence.md`. Shortened runs hold their conclusions, and whole ones the page.

use std::collections::HashMap;
use std::fs;

use itertools::Itertools;

use crate::support::*;

const LATENCY: &str = "latency.mean";
const ACCEPTED: &str = "throughput.accepted";
const BYTES: &str = "throughput.accepted_bytes";
const AREA: &str = "bill.area_mm2";
const TIME: &str = "kernel.cycles";
const NANOSECONDS: &str = "real_time.latency_ns.mean";
const BACKGROUND: &str = "classes.0.accepted";

/// A study's results.
struct Found {
    scratch: Scratch,
    rows: Vec<HashMap<String, String>>,
}

impl Found {
    fn by(study: &str, options: &str) -> Self {
        let scratch = Scratch::new();
        let line = format!("sweep hw/studies/{study}.toml {options} --out {}", scratch.path(""));
        let outcome = flitwise(&line);
        assert!(outcome.status == 0 && !outcome.stderr.contains("invalid"), "{}", outcome.stderr);
        let mut reader = csv::Reader::from_path(scratch.path("results.csv")).unwrap();
        Self { rows: reader.deserialize().map(Result::unwrap).collect(), scratch }
    }

    /// `case` has words such as `load=0.1`, with the ends of the keys.
    #[track_caller]
    fn row(&self, netlist: &str, case: &str) -> &HashMap<String, String> {
        let is_it = |row: &&HashMap<String, String>| {
            let mut words = case.split_whitespace().map(|it| it.split_once('=').unwrap());
            row["netlist"] == netlist
                && words
                    .all(|(end, value)| row.iter().any(|it| it.0.ends_with(end) && it.1 == value))
        };
        self.rows.iter().find(is_it).unwrap_or_else(|| panic!("no case {netlist} {case}"))
    }

    #[track_caller]
    fn of(&self, netlist: &str, case: &str, column: &str) -> f64 {
        self.row(netlist, case)[column].parse().unwrap()
    }

    /// Each netlist's figure is more than `factor` times that of the one before.
    #[track_caller]
    fn rises(&self, case: &str, column: &str, factor: f64, netlists: &[&str]) {
        let figures = netlists.iter().map(|it| self.of(it, case, column)).collect_vec();
        assert!(figures.is_sorted_by(|a, b| factor * a < *b), "{case}, {netlists:?}: {figures:?}");
    }
}

#[test]
fn a_multistage_network_overtakes_the_crossbar_only_when_large() {
    let found = Found::by("growth", "--vary network.ports=16,256 --set run.cycles=300");
    let value = |name, size| found.of(name, size, ACCEPTED) / found.of(name, size, AREA);
    assert!(value("crossbar", "ports=16") > 1.3 * value("omega of 4x4", "ports=16"));
    assert!(value("omega of 4x4", "ports=256") > 1.5 * value("crossbar", "ports=256"));
    found.rises("ports=256", ACCEPTED, 3.5, &["one bus", "four buses", "crossbar"]);
    found.rises("ports=256", ACCEPTED, 1.05, &["crossbar", "crossbar that drops"]);
}

#[test]
fn circuits_beat_only_store_and_forward_and_only_with_long_messages() {
    let cases = "--vary traffic.message_flits=1,64,16 --with traffic.load=0.001,0.001,saturating \
        --with run.cycles=2000,20000,1000";
    let found = Found::by("methods", cases);
    found.rises("flits=1", LATENCY, 1.5, &["store-and-forward", "circuit"]);
    found.rises("flits=64", LATENCY, 1.1, &["wormhole", "circuit", "store-and-forward"]);
    found.rises("flits=16", ACCEPTED, 1.2, &["circuit", "wormhole", "partial cut-through"]);
}

#[test]
fn distance_counts_least_for_long_messages_at_light_load() {
    let cases = "--vary traffic.message_bytes=32,512 --with traffic.load=0.01,0.01";
    let short = set("run.warmup=300 run.cycles=500 run.latency_limit=400");
    let found = Found::by("diameter", &format!("{cases} {short}"));
    let light = "bytes=512 load=0.01";
    let ratio =
        |case| found.of("2-D torus", case, LATENCY) / found.of("pruned torus", case, LATENCY);
    assert!(ratio("bytes=32") > 1.35 && ratio(light) < 1.3);
    found.rises("bytes=32", LATENCY, 1.05, &["hypercube", "3-D torus", "2-D torus"]);
    found.rises(light, LATENCY, 1.05, &["2-D torus", "3-D torus", "hypercube"]);
}

#[test]
fn low_dimension_wins_at_equal_bisection_and_loses_at_equal_pins() {
    let short = set("traffic.message_bytes=128 run.cycles=300 run.latency_limit=200");
    let found = Found::by("dimension", &format!("{short} --vary traffic.load=0.01,0.28"));
    let rising = ["2-D torus", "3-D torus", "hypercube"];
    found.rises("budget=pins load=0.28", BYTES, 1.2, &rising);
    found.rises("budget=bisection load=0.28", BYTES, 1.2, &["hypercube", "2-D torus"]);
    found.rises("budget=pins load=0.01", LATENCY, 1.1, &["hypercube", "2-D torus"]);
    let textbook = ["2-D torus", "hypercube, payload only", "hypercube"];
    found.rises("budget=bisection load=0.01", LATENCY, 1.1, &textbook);
}

#[test]
fn the_twisted_cube_is_a_little_faster_and_fills_sooner() {
    let found = Found::by("twist", "--vary traffic.load=0.05,0.55 --set run.cycles=300");
    let [plain, twisted] = ["hypercube, fixed paths", "twisted cube, fixed paths"];
    let ratio = found.of(twisted, "load=0.05", LATENCY) / found.of(plain, "load=0.05", LATENCY);
    assert!((0.85..0.95).contains(&ratio), "{ratio}");
    found.rises("load=0.55", ACCEPTED, 1.2, &[twisted, plain]);
}

#[test]
fn the_mapping_decides_between_mesh_and_ring() {
    let found = Found::by("mapping", "--vary traffic.image=256");
    assert!(found.rows.iter().all(|row| row["kernel.verified"] == "true"));
    for mode in ["mode=simd", "mode=mimd"] {
        found.rises(&format!("{mode} layout=squares"), TIME, 2.0, &["mesh", "ring"]);
        found.rises(&format!("{mode} layout=rows"), TIME, 2.0, &["ring", "mesh"]);
    }
}

#[test]
fn combining_saves_the_background_and_deeper_queues_do_not() {
    let found = Found::by("combining", "--vary traffic.classes.0.load=0.04 --set run.cycles=300");
    assert_near(found.of("8 entries", "", BACKGROUND), 0.3, 3.0);
    for plain in ["no combining", "deeper queues"] {
        found.rises("", BACKGROUND, 2.0, &[plain, "8 entries"]);
    }
    found.rises("", AREA, 1.0, &["no combining", "deeper queues", "8 entries"]);
}

#[test]
fn recovery_carries_more_until_it_collapses() {
    let found = Found::by("deadlock", "--vary traffic.load=0.3,0.55,0.9 --set run.cycles=400");
    let [avoiding, recovering, unbounded] =
        ["datelines 2 x 8", "recovery 2 x 8", "datelines 2 x unbounded"];
    found.rises("load=0.55", ACCEPTED, 1.2, &[avoiding, recovering]);
    found.rises("load=0.9", ACCEPTED, 1.3, &[recovering, avoiding, unbounded]);
    let latency = |name| found.of(name, "load=0.3", LATENCY);
    assert_near(latency(unbounded), latency(avoiding), 2.0);
}

#[test]
fn a_second_channel_gets_most_of_the_gain() {
    let found =
        Found::by("buffer-split", "--seeds 1 --set run.cycles=300 --set run.latency_limit=0");
    let carried = |case| found.of("mesh8x8", case, ACCEPTED);
    assert!(carried("channels=2") > 1.15 * carried("channels=1"));
    assert_near(carried("channels=4"), carried("channels=2"), 8.0);
}

#[test]
fn a_shared_memory_takes_an_incast_in_a_fraction_of_the_slots() {
    let found = Found::by("incast", "--set run.warmup=0 --set run.cycles=8192");
    let shared = |flits, column| found.of("shared, drops", flits, column);
    assert!(shared("flits=2048", "classes.0.loss") > 0.3);
    assert_eq!(shared("flits=8192", "classes.0.loss"), 0.0);
    let voq = |column| found.of("VOQ", "depth=32", column);
    assert!(voq("bill.buffer_slots") > 10.0 * shared("flits=8192", "bill.buffer_slots"));
    assert!(voq("classes.1.latency") > 3.0 * shared("flits=8192", "classes.1.latency"));
}

#[test]
fn memory_traffic_makes_chiplets_need_wider_links() {
    let found = Found::by("chiplets", "--vary link_type.d2d.width=64,128");
    let slowdown =
        |name| found.of(name, "d2d.width=64", TIME) / found.of(name, "d2d.width=128", TIME);
    assert!(slowdown("all-reduce alone") < 1.1 && slowdown("with memory traffic") > 1.2);
}

#[test]
fn lookahead_saves_time_and_speculation_only_cycles() {
    let found = Found::by("lookahead", "--vary traffic.load=0.1");
    found.rises("", LATENCY, 1.1, &["and speculation and bypass", "lookahead", "five stages"]);
    found.rises("", NANOSECONDS, 1.0, &["lookahead", "and speculation and bypass", "five stages"]);
}

/// Holds a study's plots, and its table: each column is a case, a figure and its decimals.
fn is_as_the_page_shows(study: &str, columns: &[(&str, &str, usize)]) {
    let found = Found::by(study, "");
    let page = fs::read_to_string("docs/evidence.md").unwrap();
    assert!(page.contains(&format!("flitwise sweep hw/studies/{study}.toml --out {study}")));
    for netlist in found.rows.iter().map(|row| &row["netlist"]).unique() {
        let cell = |&(case, column, decimals): &(&str, &str, usize)| {
            let row = found.row(netlist, case);
            match row[column].parse::<f64>() {
                _ if column.contains("latency") && row["verdict"] == "saturated" => {
                    "saturated".into()
                }
                figure => format!("{:.decimals$}", figure.unwrap()),
            }
        };
        let line = format!("| {netlist} | {} |", columns.iter().map(cell).join(" | "));
        assert!(page.lines().any(|it| it == line), "docs/evidence.md lacks\n{line}");
    }
    has_its_plots_on_the_page(study, &found, &page);
}

fn has_its_plots_on_the_page(study: &str, found: &Found, page: &str) {
    let plots = fs::read_to_string(format!("hw/studies/{study}.toml")).unwrap();
    for number in 1..=plots.matches("[[plot]]").count() {
        let (kept, drawn) =
            (format!("plots/{study}-{number}.svg"), format!("report-plot-{number}.svg"));
        let svg = fs::read_to_string(format!("docs/{kept}")).unwrap();
        assert!(svg.lines().eq(found.scratch.read(&drawn).lines()), "docs/{kept} is not {drawn}");
        assert!(page.contains(&kept));
    }
}

/// Its cases share no axis, so its table has a row for each.
#[test]
#[ignore = "reruns the whole study"]
fn incast() {
    let (found, page) = (Found::by("incast", ""), fs::read_to_string("docs/evidence.md").unwrap());
    for row in &found.rows {
        let columns = ["bill.buffer_slots", AREA, "classes.0.loss", "classes.1.latency"];
        let [slots, area, loss, latency] = columns.map(|it| row[it].parse::<f64>().unwrap());
        let (name, loss) = (&row["netlist"], 100.0 * loss);
        let line = format!("| {name} | {slots} | {area:.1} | {loss:.0}% | {latency:.0} |");
        assert_eq!(row["verdict"], "steady", "{line}");
        assert!(page.lines().any(|it| it == line), "docs/evidence.md lacks\n{line}");
    }
    has_its_plots_on_the_page("incast", &found, &page);
}

macro_rules! whole {
    ($($study:ident: $columns:expr,)*) => {$(
        #[test]
        #[ignore = "reruns the whole study"]
        fn $study() {
            is_as_the_page_shows(stringify!($study), &$columns);
        }
    )*};
}

whole! {
    chiplets: [
        ("d2d.width=32", TIME, 0), ("d2d.width=48", TIME, 0), ("d2d.width=64", TIME, 0), ("d2d.width=80", TIME, 0),
        ("d2d.width=128", TIME, 0), ("d2d.width=64", AREA, 1), ("d2d.width=128", AREA, 1),
    ],
    lookahead: [
        ("", "link_width", 0), ("", "clock.estimated_ghz", 2), ("load=0.02", LATENCY, 1),
        ("load=0.02", NANOSECONDS, 1), ("load=0.25", NANOSECONDS, 1), ("load=0.35", NANOSECONDS, 1),
    ],
    growth: [
        ("ports=16", ACCEPTED, 3), ("ports=16", AREA, 2), ("ports=256", ACCEPTED, 3),
        ("ports=256", AREA, 1), ("ports=256", "bill.crosspoints", 0),
    ],
    methods: [
        ("flits=1 load=0.001", LATENCY, 0), ("flits=64 load=0.001", LATENCY, 0),
        ("flits=4 load=saturating", ACCEPTED, 2), ("flits=64 load=saturating", ACCEPTED, 2),
        ("", AREA, 1),
    ],
    diameter: [
        ("bytes=32 load=0.01", "hops.mean", 1), ("", "link_width", 0),
        ("bytes=32 load=0.01", LATENCY, 0), ("bytes=32 load=0.24", LATENCY, 0),
        ("bytes=512 load=0.01", LATENCY, 0), ("bytes=512 load=0.12", LATENCY, 0),
    ],
    dimension: [
        ("budget=bisection", "link_width", 0), ("budget=bisection bytes=32", LATENCY, 0),
        ("budget=bisection bytes=512", LATENCY, 0), ("budget=bisection load=0.14", BYTES, 1),
        ("budget=pins", "link_width", 0), ("budget=pins bytes=32", LATENCY, 0),
        ("budget=pins bytes=512", LATENCY, 0), ("budget=pins load=0.28", BYTES, 1),
    ],
    twist: [
        ("load=0.05", "hops.mean", 2), ("load=0.05", LATENCY, 1), ("load=0.45", LATENCY, 1),
        ("load=0.6", LATENCY, 1),
    ],
    mapping: [
        ("image=1024 mode=simd layout=squares", TIME, 0), ("image=1024 mode=simd layout=rows", TIME, 0),
        ("mode=mimd", "link_width", 0),
        ("image=1024 mode=mimd layout=squares", TIME, 0), ("image=1024 mode=mimd layout=rows", TIME, 0),
    ],
    combining: [
        ("", AREA, 1), ("load=0.008", "classes.0.latency", 0), ("load=0.016", BACKGROUND, 2),
        ("load=0.04", BACKGROUND, 2), ("load=0.04", "classes.0.latency", 0),
    ],
    deadlock: [
        ("load=0.3", LATENCY, 1), ("load=0.5", LATENCY, 1), ("load=0.6", ACCEPTED, 2),
        ("load=0.7", ACCEPTED, 2), ("load=0.8", ACCEPTED, 2),
    ],
}
