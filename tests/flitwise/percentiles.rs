//! Each class's latencies and losses, and those of round trips.

use itertools::Itertools;
use serde_json::Value;

use crate::support::*;

const TWO_CLASSES: &str = "traffic={load=0.2,message_flits=1,classes=[{load=0.1,message_flits=6}]}";
const WINDOW: &str = "run={warmup=100,cycles=900}";

/// Holds each class's figures to the rows of the record of the same run.
fn checked_against_the_record(netlist: &str, keys: &str) -> Value {
    let scratch = Scratch::new();
    let keys = set(&format!("{keys} {WINDOW}"));
    let results = json(&format!("run {netlist} {keys} --record {}", scratch.path("r.csv")));
    let rows = scratch.table("r.csv");
    assert!((0..).zip(&rows).all(|(id, row)| row["id"] == id.to_string()));
    for class in ["0", "1"] {
        let cycle = |row: &Row, column: &str| row[column].parse::<u64>().ok();
        let is_measured = |row: &&Row| (100..1000).contains(&cycle(row, "cycle").unwrap());
        let own = rows.iter().filter(is_measured).filter(|row| row["class"] == class).collect_vec();
        let latencies =
            own.iter().filter_map(|it| Some(cycle(it, "delivered")? - cycle(it, "cycle")?));
        let latencies = latencies.sorted().collect_vec();
        let figure = |name: &str| number(&results, &format!("classes.{class}.{name}"));
        let ranks = [("p50", 500), ("p90", 900), ("p99", 990), ("p999", 999), ("max", 1000)];
        for (name, per_mille) in ranks {
            let rank = (latencies.len() * per_mille).div_ceil(1000);
            assert_eq!(figure(name), latencies[rank - 1] as f64, "{name} of class {class}");
        }
        let (created, lost) = (own.len() as f64, (own.len() - latencies.len()) as f64);
        assert_eq!(["min", "created", "dropped"].map(figure), [latencies[0] as f64, created, lost]);
        assert!((figure("loss") - lost / created).abs() < 1e-12);
    }
    results
}

#[test]
fn each_class_has_the_percentiles_of_its_own_messages() {
    let results = checked_against_the_record(MESH, TWO_CLASSES);
    assert!(number(&results, "classes.1.p50") > number(&results, "classes.0.p50"));
}

#[test]
fn each_class_has_its_own_loss() {
    let keys = "traffic={load=0.3,message_flits=1,classes=[{load=0.1,message_flits=1}]}";
    let results = checked_against_the_record("hw/kinds/drop.toml", keys);
    let dropped =
        ["classes.0", "classes.1", "messages"].map(|it| number(&results, &format!("{it}.dropped")));
    assert!(dropped[1] > 0.0 && dropped[0] + dropped[1] == dropped[2], "{dropped:?}");
    assert_near(
        number(&results, "messages.loss"),
        dropped[2] / number(&results, "messages.created"),
        1e-9,
    );
    let summary = text(&format!("run hw/kinds/drop.toml {}", set(&format!("{keys} {WINDOW}"))));
    let line = format!("max {}; {} dropped, ", results["classes"][1]["max"], dropped[1]);
    assert!(summary.contains(&line), "{summary}");
}

#[test]
fn a_round_trip_is_a_request_and_its_reply() {
    let keys = "network.dims=[2] traffic={pattern='bit-complement',load=0.01,message_flits=1,outstanding=1}
        traffic.reply={message_flits=4}";
    let results = run(MESH, keys);
    // Each way passes two switches and three links, and the reply has three flits more.
    assert_numbers(&results, &[("operations.min", 21.0), ("operations.p50", 21.0)]);
    let busy = run(MESH, "traffic.load=0.05 traffic.reply={message_flits=4} run.cycles=3000");
    let ranks = ["min", "p50", "p90", "p99", "p999", "max"];
    let times = ranks.map(|it| number(&busy, &format!("operations.{it}")));
    assert!(times.is_sorted() && (90.0..160.0).contains(&times[3]), "{times:?}");
}

#[test]
fn a_sweep_has_them_as_columns() {
    let scratch = Scratch::new();
    let keys = set(&format!(
        "network.dims=[3,3] {TWO_CLASSES} traffic.reply={{message_flits=1}} {WINDOW}"
    ));
    text(&format!("sweep {MESH} {keys} --vary link.cycles=1,2 --out {}", scratch.path("out")));
    let (alone, rows) = (json(&format!("run {MESH} {keys}")), scratch.table("out/results.csv"));
    for key in ["classes.1.p99", "classes.0.loss", "operations.p99", "messages.loss"] {
        assert_eq!(rows[0][key].parse(), Ok(number(&alone, key)), "{key}");
    }
}
