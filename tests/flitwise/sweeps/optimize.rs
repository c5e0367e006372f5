//! `flitwise optimize`, held against sweeps of the whole grid.

use std::collections::HashMap;

use serde_json::Value;

use super::{SMALL, sweep};
use crate::support::*;

const AREA: &str = "bill.area_mm2";
const BUFFER: &str = "switch.router.input_buffer";

type Point = HashMap<String, String>;

fn optimize(scratch: &Scratch, arguments: &str) -> Outcome {
    flitwise(&format!("optimize {arguments} --json --out {}", scratch.path("out")))
}

#[track_caller]
fn answer(scratch: &Scratch, arguments: &str) -> Value {
    let outcome = optimize(scratch, arguments);
    assert_eq!(outcome.status, 0, "{arguments}\n{}{}", outcome.stdout, outcome.stderr);
    outcome.json()
}

/// A 3x3 mesh under a short trace with a hot spot, which gives the same results on any seed.
fn traced(scratch: &Scratch) -> String {
    let row = |it: u32| {
        let destination = if it.is_multiple_of(3) { 4 } else { it * it / 5 % 9 };
        format!("{},{},{destination},{} ", 2 * it, it * 7 % 9, 16 + it * 5 % 7 * 8)
    };
    let trace = scratch.trace(&(0..150).map(row).collect::<String>());
    format!("hw/mesh8x8.toml --set network.dims=[3,3] --trace {trace}")
}

/// The steady points of a sweep, whose folder a search then shares.
fn grid(scratch: &Scratch, question: &str) -> Vec<Point> {
    sweep(scratch, question).0.into_iter().filter(|it| it["verdict"] == "steady").collect()
}

fn figure(point: &Point, column: &str) -> f64 {
    point[column].parse().unwrap()
}

/// The figure that a share of some points do not exceed.
fn quantile(points: &[Point], column: &str, share: f64) -> f64 {
    let mut figures: Vec<_> = points.iter().map(|it| figure(it, column)).collect();
    figures.sort_by(f64::total_cmp);
    figures[(share * points.len() as f64) as usize]
}

fn least<'a>(points: impl Iterator<Item = &'a Point>, column: &str) -> f64 {
    points.map(|it| figure(it, column)).reduce(f64::min).unwrap()
}

#[test]
fn a_tenth_of_the_runs_come_within_a_percent_of_the_grids_best() {
    let scratch = Scratch::new();
    let question = format!(
        "{} --vary {BUFFER}.virtual_channels=1:4:1 --vary {BUFFER}.depth=1,2,3,4,6,8 \
        --vary link.width=48:240:24 --vary switch.router.crossbar.cycles=0,1 \
        --vary switch.router.switch_allocator.kind=separable-input-first,wavefront",
        traced(&scratch)
    );
    let points = grid(&scratch, &question);
    for (objective, limited, share) in [
        (AREA, "latency.p99", 0.1),
        (AREA, "latency.mean", 0.5),
        ("bill.buffer_bits", "last_delivery", 0.3),
        ("latency.mean", "bill.buffer_bits", 0.3),
        ("energy.total.watts", "latency.max", 0.2),
    ] {
        let limit = quantile(&points, limited, share);
        let goal = format!("--minimize {objective} --require {limited}<={limit}");
        let found = answer(&scratch, &format!("{question} {goal}"));
        let best = least(points.iter().filter(|it| figure(it, limited) <= limit), objective);
        assert_near(number(&found, "best.objective"), best, 1.0);
        assert!(number(&found, "runs") <= 86.0 && found["designs"]["all"] == 864, "{goal}");
        assert!(found["best"]["confirmed"] == true && found["best"]["fresh_seeds"].is_null());
    }
}

#[test]
fn under_noise_the_winner_is_the_cheapest_that_also_holds_on_fresh_seeds() {
    let scratch = Scratch::new();
    let question = format!(
        "{SMALL} --set run.cycles=2000 --set traffic.load_bytes=2 --set traffic.message_bytes=40 \
        --vary {BUFFER}.virtual_channels=1:4:1 --vary {BUFFER}.depth=1:8:1 \
        --vary link.width=64:208:16 --vary switch.router.crossbar.cycles=0,1"
    );
    let points = grid(&scratch, &question);
    let limit = quantile(&points, "latency.p99", 0.4);
    let found =
        answer(&scratch, &format!("{question} --minimize {AREA} --require latency.p99<={limit}"));
    let fresh_mean = |point: &Point| {
        let keys = point.iter().filter(|it| it.0.starts_with("switch.") || it.0 == "link.width");
        let own: String = keys.map(|(key, value)| format!(" --set {key}={value}")).collect();
        let fixed = question.split("--vary").next().unwrap();
        let seeds = sweep(&scratch, &format!("{fixed} {own} --set run.seed=2 --seeds 5"));
        seeds.numbers("latency.p99").iter().sum::<f64>() / 5.0
    };
    let mut meeting: Vec<_> =
        points.iter().filter(|it| figure(it, "latency.p99") <= limit).collect();
    meeting.sort_by(|a, b| figure(a, AREA).total_cmp(&figure(b, AREA)));
    let best = meeting.into_iter().find(|it| fresh_mean(it) <= limit).unwrap();
    assert_near(number(&found, "best.objective"), figure(best, AREA), 1.0);
    assert!(number(&found, "runs") <= 64.0);
    let fresh = &found["best"]["fresh_seeds"];
    assert!(fresh["seeds"] == 5 && number(&fresh["estimates"]["latency.p99"], "mean") <= limit);
}

#[test]
fn a_design_that_meets_a_limit_only_by_the_luck_of_its_seed_does_not_win() {
    let scratch = Scratch::new();
    let light = format!("{SMALL} --set run.cycles=4000 --set traffic.load=0.1");
    let means = sweep(&scratch, &format!("{light} --seeds 12")).numbers("latency.mean");
    let (lucky, limit) = (1..).zip(&means[..7]).min_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    let found = answer(
        &scratch,
        &format!(
            "{light} --set run.seed={lucky} --vary switch.router.crossbar.cycles=0,1 \
            --maximize switch.router.crossbar.cycles --require latency.mean<={limit}"
        ),
    );
    assert_numbers(&found, &[("best.objective", 0.0), ("designs.flaws.fails-on-fresh-seeds", 1.0)]);
}

#[test]
fn it_is_proved_only_once_every_cheaper_design_has_been_run() {
    let scratch = Scratch::new();
    let question =
        format!("{} --vary {BUFFER}.depth=1:6:1 --vary link.width=32:256:32", traced(&scratch));
    let points = grid(&scratch, &question);
    let limit = quantile(&points, "latency.mean", 0.2);
    let search = format!("{question} --minimize {AREA} --require latency.mean<={limit}");
    assert_eq!(optimize(&scratch, &format!("{search} --max-runs 15")).json()["proved"], false);

    let found = answer(&scratch, &format!("{search} --max-runs 60"));
    let (best, run) = (number(&found, "best.objective"), scratch.table("out/results.csv"));
    let cheaper = |points: &[Point]| points.iter().filter(|it| figure(it, AREA) < best).count();
    assert!(found["proved"] == true && run.len() < points.len());
    assert_eq!((cheaper(&run), run.len() as f64), (cheaper(&points), number(&found, "runs")));
    assert_eq!(best, least(points.iter().filter(|it| figure(it, "latency.mean") <= limit), AREA));
    let stopped = &found["limits"][0]["stops"];
    assert!(number(stopped, "objective") < best);
    assert!(stopped["figures"]["latency.mean"].as_f64().unwrap() > limit);
    assert!(found["neighbours"].as_array().unwrap().iter().all(|it| it["simulated"] == true));
    let report = scratch.read("out/report.html");
    assert!(
        ["That is proved", "and binds", "each key is worth", "<svg"]
            .iter()
            .all(|it| report.contains(it))
    );
}

#[test]
fn several_objectives_give_the_pareto_front() {
    let scratch = Scratch::new();
    let question =
        format!("{} --vary {BUFFER}.depth=1:6:1 --vary link.width=32:256:32", traced(&scratch));
    let points = grid(&scratch, &question);
    let pairs: Vec<_> =
        points.iter().map(|it| [AREA, "latency.mean"].map(|key| figure(it, key))).collect();
    let mut expected = pairs.clone();
    expected.retain(|a| !pairs.iter().any(|b| b != a && b[0] <= a[0] && b[1] <= a[1]));
    expected.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let found =
        answer(&scratch, &format!("{question} --minimize {AREA},latency.mean --max-runs 60"));
    let pair = |it: &Value| [AREA, "latency.mean"].map(|key| it["figures"][key].as_f64().unwrap());
    assert_eq!(found["front"].as_array().unwrap().iter().map(pair).collect::<Vec<_>>(), expected);
    assert!(found["proved"] == true && scratch.read("out/front-2.toml").contains("[network]"));
}

#[test]
fn under_noise_the_whole_front_is_confirmed_or_the_answer_says_how_much_is_not() {
    let scratch = Scratch::new();
    let question = format!(
        "{SMALL} --set run.cycles=2000 --set traffic.load=0.1 --vary {BUFFER}.depth=2,3,4 \
        --minimize {AREA},latency.mean --require messages.loss<=0.5%"
    );
    let found = answer(&scratch, &question);
    let front = found["front"].as_array().unwrap();
    assert!(front.len() == 3 && front.iter().all(|it| it["fresh_seeds"]["seeds"] == 5), "{found}");
    assert_eq!(found["limits"][0]["limit"], "messages.loss <= 0.005");
    answer(&scratch, &format!("{question} --max-runs 13"));
    assert!(scratch.read("out/report.html").contains("to confirm 1 of the front"));
}

#[test]
fn a_design_that_recovers_from_deadlock_may_win() {
    let scratch = Scratch::new();
    let ring = format!(
        "hw/torus8x8.toml --set network.dims=[6] --set run.cycles=20000 --set traffic.load=0.01 \
        --set network.routing=shortest-path --set {BUFFER}.virtual_channels=1 --minimize {AREA}"
    );
    assert_eq!(optimize(&scratch, &ring).json()["nearest_miss"]["flaw"], "can-deadlock");
    answer(&scratch, &format!("{ring} --set routing.recovery={{kind='drain',period=64}}"));
}

#[test]
fn a_design_that_is_invalid_saturated_or_can_deadlock_never_wins() {
    let scratch = Scratch::new();
    let ring =
        "hw/torus8x8.toml --set network.dims=[6] --set run.cycles=20000 --set traffic.load=0.01";
    let routings = "--vary network.routing=shortest-path,dimension-order";
    let channels = format!("--vary {BUFFER}.virtual_channels=0:3:1");
    let found = answer(&scratch, &format!("{ring} {routings} {channels} --minimize {AREA}"));
    assert!(number(&found, "designs.flaws.can-deadlock") > 0.0, "{found}");
    assert!(number(&found, "designs.flaws.invalid") > 0.0);
    text(&format!("check {}", scratch.path("out/best.toml")));

    let loads = format!("{SMALL} --set run.cycles=5000 --vary traffic.load=0.2,0.9,1");
    let found = answer(&scratch, &format!("{loads} --maximize throughput.accepted"));
    assert_eq!(found["best"]["parameters"]["traffic.load"], "0.2");

    let pins =
        "hw/chiplets.toml --trace traces/hot-spot.csv --vary package.chip.link_width=16,32,64";
    let found = answer(&scratch, &format!("{pins} --maximize package.chip.link_width"));
    assert_numbers(&found, &[("best.objective", 32.0), ("designs.flaws.over-package-limit", 1.0)]);
}

#[test]
fn the_bounds_rule_out_only_designs_that_a_run_would() {
    let scratch = Scratch::new();
    let question = format!(
        "{SMALL} --set run.cycles=4000 --vary traffic.load=0.1,0.6 --vary link.cycles=1,3,9 \
        --vary {BUFFER}.depth=1,8 --vary {BUFFER}.virtual_channels=1,4"
    );
    let points = grid(&scratch, &question);
    let goal = "--minimize latency.mean --require latency.mean<=26 --max-runs 99";
    let found = answer(&scratch, &format!("{question} {goal}"));
    assert!(number(&found, "designs.flaws.beyond-bound") >= 10.0, "{found}");
    let run = scratch.table("out/results.csv");
    let meeting = points.iter().filter(|it| figure(it, "latency.mean") <= 26.0);
    assert!(meeting.clone().count() > 2 && meeting.clone().all(|it| run.contains(it)));
}

#[test]
fn if_nothing_meets_the_limits_it_fails_with_the_nearest_miss() {
    let scratch = Scratch::new();
    let question = format!("{} --vary link.width=64,256,128 --minimize {AREA}", traced(&scratch));
    for (limit, width, runs) in [("latency.p99<=5", "256", 3), ("bill.wires<1", "64", 0)] {
        let outcome = optimize(&scratch, &format!("{question} --require {limit}"));
        let found = outcome.json();
        assert!(outcome.status == 1 && found["best"].is_null() && found["proved"] == true);
        assert_eq!(found["nearest_miss"]["parameters"]["link.width"], width);
        assert!(found["runs"] == runs && scratch.read("out/nearest-miss.toml").contains(width));
    }
}

#[test]
fn the_nearest_miss_is_simulated_even_if_the_bounds_rule_out_every_design() {
    let scratch = Scratch::new();
    let question =
        format!("{SMALL} --set run.cycles=4000 --set traffic.load=0.05 --vary link.cycles=9:1:-1");
    let outcome =
        optimize(&scratch, &format!("{question} --maximize link.cycles --require latency.mean<=5"));
    let found = outcome.json();
    assert!(outcome.status == 1 && found["proved"] == true && found["runs"] == 4, "{found}");
    assert!(
        found["nearest_miss"]["objective"] == 1.0 && found["nearest_miss"]["simulated"] == true
    );
}

#[test]
fn the_winners_netlist_and_its_assignments_repeat_its_run() {
    let scratch = Scratch::new();
    // The sizes override the file's, and the table replaces that of the switch's own file.
    let found = answer(
        &scratch,
        &format!(
            "{SMALL} --set run.cycles=4000 --set traffic.load_bytes=1 --set traffic.message_bytes=24 \
            --set {BUFFER}={{depth=3}} --vary link.width=64,128 --minimize latency.mean"
        ),
    );
    let assignments = found["best"]["assignments"].as_array().unwrap().iter();
    let assignments: Vec<_> = assignments.map(|it| it.as_str().unwrap()).collect();
    let by_sets = run("hw/mesh8x8.toml", &assignments.join(" "));
    assert_eq!(by_sets["latency"]["mean"], found["best"]["objective"]);
    assert_eq!(run(&scratch.path("out/best.toml"), ""), by_sets);
    assert!(scratch.read("out/runner-up-1.toml").contains("width = 64"));
}

#[test]
fn each_netlist_of_a_sweep_file_has_its_own_axes_and_saturation_is_an_objective() {
    let scratch = Scratch::new();
    let mesh = std::fs::canonicalize("hw/mesh8x8.toml").unwrap();
    let file = scratch.write(
        "two.toml",
        &format!(
            "set = ['network.dims=[3,3]', 'run.warmup=200', 'run.cycles=1000']\nsaturation = true\n\
            [[netlist]]\nname = 'slow'\nfile = {mesh:?}\nvary = ['link.cycles=20,30,40']\n\
            [[netlist]]\nname = 'fast'\nfile = {mesh:?}\nvary = ['{BUFFER}.depth=1,8']\n"
        ),
    );
    let found = answer(&scratch, &format!("{file} --maximize saturation.load"));
    let best = &found["best"]["parameters"];
    assert!(best["netlist"] == "fast" && best[format!("{BUFFER}.depth")] == "8", "{best}");
    assert!(found["designs"]["all"] == 5 && number(&found, "runs") > 50.0);
}

#[test]
fn a_billion_designs_are_searched_within_the_budget_alike_on_any_threads_and_when_resumed() {
    let (scratch, other) = (Scratch::new(), Scratch::new());
    let question = format!(
        "{} --vary {BUFFER}.virtual_channels=1:16:1 --vary {BUFFER}.depth=1:64:1 \
        --vary link.width=8:1031:1 --vary link.cycles=1:32:1 --vary link.credit_cycles=0:31:1 \
        --minimize bill.buffer_bits --require latency.mean<=30 --max-runs 80",
        traced(&scratch)
    );
    let first = optimize(&scratch, &question);
    let found = first.json();
    assert!(number(&found, "designs.all") > 1e9 && number(&found, "runs") <= 80.0);
    assert_eq!(found["proved"], false);
    // A sweep of the corner where a designer would look.
    let corner = format!(
        "{} --vary {BUFFER}.virtual_channels=1,2 --vary {BUFFER}.depth=2:8:2 --vary link.width=64:256:64",
        traced(&other)
    );
    let points = grid(&other, &corner);
    let by_hand =
        least(points.iter().filter(|it| figure(it, "latency.mean") <= 30.0), "bill.buffer_bits");
    assert!(number(&found, "best.objective") <= 1.25 * by_hand, "{by_hand} {found}");

    assert_eq!(optimize(&other, &format!("{question} --threads 1")).stdout, first.stdout);
    let again = optimize(&scratch, &question);
    assert!(again.stdout == first.stdout && again.stderr.contains("runs simulated: 0"));
}

#[test]
fn a_question_that_cannot_be_asked_is_refused() {
    let scratch = Scratch::new();
    let question =
        format!("optimize {SMALL} --vary link.width=64,128 --out {}", scratch.path("out"));
    for (rest, why) in [
        ("", "--minimize"),
        ("--minimize bill.area_mm", "did you mean `bill.area_mm2`"),
        ("--minimize latency.p98", "no point has a figure `latency.p98`"),
        ("--minimize cycles --maximize cycles", "an objective twice"),
        ("--minimize cycles --require latency.p99", "no `<=` or `>=`"),
        ("--minimize cycles --require latency.p99<=40ns", "plain number"),
        ("--maximize saturation.load", "add --saturation"),
        ("--minimize cycles --max-runs 2", "--max-runs from 6"),
        ("--minimize cycles --vary link.widht=1,2", "did you mean `width`"),
        ("--minimize cycles --set equal.budget=pins", "`--require` the budget"),
    ] {
        let message = refusal(&format!("{question} {rest}"));
        assert!(message.contains(why), "{rest}: {message}");
    }
}
