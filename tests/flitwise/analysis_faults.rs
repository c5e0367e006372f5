//! `faults`.

use serde_json::{Value, json};

use crate::analysis::network;
use crate::support::*;

const SHORT: &str = "--set run={warmup=300,cycles=1500}";

fn faults(keys: &str, options: &str) -> Value {
    json(&format!("faults {} {options}", network(keys)))
}

#[test]
fn small_networks_tolerate_their_known_counts() {
    for (keys, options, cases, tolerated) in [
        // Only the switches of the two middle stages have a spare.
        ("'extra-stage-cube',ports=8", "--switches 1", 16.0, 8.0),
        ("'mesh',dims=[3,3]", "--links 2", 66.0, 62.0),
        ("'mesh',dims=[3,3]", "--switches 2", 36.0, 32.0),
        // The spanning trees of the cube.
        ("'hypercube',order=3", "--links 5", 792.0, 384.0),
        ("'ring',nodes=8", "--links 1 --switches 1", 64.0, 16.0),
        ("'mesh',dims=[2]", "--switches 2", 1.0, 0.0),
    ] {
        let found = faults(keys, options);
        assert_numbers(&found, &[("cases", cases), ("tolerated", tolerated)]);
        assert_eq!((&found["exhaustive"], &found["interval"]), (&json!(true), &json!(null)));
    }
}

#[test]
fn a_routing_tolerates_what_its_choices_avoid() {
    for (keys, criterion, tolerated) in [
        ("'mesh',dims=[3,3]", "routable", 0.0),
        // No shortest path but the link itself joins two neighbours.
        ("'mesh',dims=[3,3],routing='minimal-adaptive'", "routable", 0.0),
        // A step aside, and then two more in dimension order, go round any link.
        ("'mesh',dims=[3,3]", "two-pass", 12.0),
        ("'mesh',dims=[3,3],routing='valiant'", "routable", 12.0),
        ("'extra-stage-cube',ports=8", "routable", 0.0),
        ("'extra-stage-cube',ports=8,routing='minimal-adaptive'", "routable", 24.0),
        ("'extra-stage-cube',ports=8,routing='romm'", "routable", 24.0),
        ("'omega',ports=8", "two-pass", 16.0),
    ] {
        let found = faults(keys, &format!("--links 1 --criterion {criterion}"));
        assert_eq!(number(&found, "tolerated"), tolerated, "{keys}, {criterion}");
    }
}

#[test]
fn many_sets_are_sampled_by_the_seed() {
    let sample = |seed| {
        faults("'mesh',dims=[8,8]", &format!("--links 30 --samples 500 --set run.seed={seed}"))
    };
    let found = sample(1);
    assert_eq!(
        (&found["exhaustive"], &found["sets"], &found["cases"]),
        (&json!(false), &json!(null), &json!(500))
    );
    let [lower, share, upper] =
        ["interval.lower", "share", "interval.upper"].map(|it| number(&found, it));
    assert!(0.0 < lower && lower < share && share < upper && upper < 1.0);
    assert!(found == sample(1) && found != sample(2));
}

/// The `--set` that gives a netlist some faults that were printed.
fn setting(faults: &Value) -> String {
    format!("--set fault={}", faults.to_string().replace(':', "="))
}

#[test]
fn a_counterexample_loses_messages_when_it_is_simulated() {
    let found = faults("'mesh',dims=[3,3]", "--links 2");
    let mesh = network("'mesh',dims=[3,3]");
    let results = json(&format!("run {mesh} {SHORT} {}", setting(&found["counterexample"])));
    assert!(number(&results, "messages.dropped") > 0.0);
}

#[test]
fn the_throughput_lost_is_that_of_runs_with_the_same_faults() {
    let mesh = format!("{} {SHORT}", network("'mesh',dims=[4,4]"));
    let loss = json(&format!("faults {mesh} --links 3 --throughput 3"))["throughput"].clone();
    let accepted = |faults: &str| {
        let results = json(&format!("run {mesh} --set traffic.load=saturating {faults}"));
        number(&results, "throughput.accepted")
    };
    let runs = loss["runs"].as_array().unwrap().iter();
    let each: Vec<_> = runs.map(|run| accepted(&setting(&run["faults"]))).collect();
    assert_numbers(
        &loss,
        &[("intact", accepted("")), ("runs.0.accepted", each[0]), ("runs.2.accepted", each[2])],
    );
    assert_near(number(&loss, "lost"), 1.0 - each.iter().sum::<f64>() / 3.0 / accepted(""), 1e-6);
    assert!(number(&loss, "lost") > 0.05 && number(&loss, "ci95") > 0.0);

    let all =
        faults("'ring',nodes=4", &format!("{SHORT} --links 1 --throughput"))["throughput"].clone();
    assert_eq!((all["runs"].as_array().unwrap().len(), &all["ci95"]), (4, &json!(null)));
}

#[test]
fn what_cannot_be_counted_is_refused() {
    for (options, complaint) in [
        ("", "--links"),
        ("--links 113", "has 112 links between switches"),
        ("--switches 65", "has 64 switches"),
        ("--links 1 --samples 0", "--samples"),
        ("--links 1 --criterion routable --set network.dims=[100,100]", "too many routes"),
        ("--links 1 --criterion two-pass --set routing.central={}", "controller"),
        ("--links 1 --throughput --set routing.central={}", "centralised control"),
        ("--links 1 --throughput --set network.copies=2", "several links"),
    ] {
        let message = refusal(&format!("faults {MESH} {options}"));
        assert!(message.contains(complaint), "{options}: {message}");
    }
}
