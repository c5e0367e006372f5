//! Windows, drains and verdicts.

use serde_json::json;

use crate::support::*;

#[test]
fn a_mesh_below_saturation_is_steady_and_its_latency_adds_up() {
    let results = run(MESH, "");
    assert_eq!(results["verdict"], "steady");
    assert_eq!(results["messages"]["delivered"], results["messages"]["created"]);
    let mean = number(&results, "latency.mean");
    assert!((37.0..44.0).contains(&mean), "{mean}");
    let parts = results["latency"]["parts"].as_object().unwrap().values();
    assert_near(parts.map(|part| part.as_f64().unwrap()).sum(), mean, 1e-9);
    assert_near(
        number(&results, "throughput.accepted_bytes"),
        16.0 * number(&results, "throughput.accepted"),
        1e-9,
    );
    // The links across the middle carry k/4 times the load.
    assert_near(number(&results, "busiest_links.0.utilization"), 0.6, 5.0);
    assert_eq!(run(MESH, ""), results);
}

#[test]
fn an_overloaded_mesh_ends_with_its_window() {
    let results = run(MESH, "traffic.load=0.9 run={warmup=1000,cycles=2000}");
    assert_eq!((&results["verdict"], &results["cycles"]), (&json!("saturated"), &json!(3000)));
    assert_near(number(&results, "throughput.offered"), 0.9, 2.0);
    assert!((0.33..0.5).contains(&number(&results, "throughput.accepted")));
}

#[test]
fn messages_in_flight_are_no_backlog() {
    let changes = "network.dims=[4,4] link.cycles=500 switch.router.input_buffer.depth=600 run={warmup=0,cycles=100}";
    let results = run(MESH, changes);
    assert_eq!(results["saturated"], false);
    assert_eq!(results["messages"]["delivered"], results["messages"]["created"]);
}

#[test]
fn a_starved_terminal_is_named_and_does_not_hold_the_run_up() {
    let starve =
        "network.ports=2 switch.fifo.switch_allocator.arbiter=fixed-priority run.cycles=100
        traffic.pattern=hot-spot traffic.hot_terminals=[0] traffic.hot_fraction=1";
    for load in ["1", "saturating"] {
        let results = run(CROSSBAR, &format!("{starve} traffic.load={load} run.warmup=0"));
        assert_eq!(results["verdict"], "saturated");
        assert_numbers(
            &results,
            &[
                ("worst_served.by_throughput.terminal", 1.0),
                ("worst_served.by_throughput.accepted", 0.0),
            ],
        );
    }
}

#[test]
fn a_short_window_has_not_converged() {
    assert_eq!(run(MESH, "traffic.load=0.01 run.cycles=50")["verdict"], "not-converged");
}

#[test]
fn no_load_gives_no_latency() {
    let results = run(MESH, "traffic.load=0 run.cycles=1000000000000");
    assert_eq!(
        (&results["latency"]["mean"], &results["messages"]["created"]),
        (&json!(null), &json!(0))
    );
}

#[test]
fn the_confidence_interval_covers_the_mean_of_many_seeds() {
    let seeds = (0..40).map(|seed| {
        run(MESH, &format!("network.dims=[3,3] run={{warmup=200,cycles=4000,seed={seed}}}"))
    });
    let runs: Vec<_> =
        seeds.map(|it| (number(&it, "latency.mean"), number(&it, "latency.ci95"))).collect();
    let mean = runs.iter().map(|run| run.0).sum::<f64>() / 40.0;
    let covered =
        |scale: f64| runs.iter().filter(|run| (run.0 - mean).abs() <= scale * run.1).count();
    assert!(
        covered(1.0) >= 35 && covered(0.34) <= 30,
        "{} and {} of 40",
        covered(1.0),
        covered(0.34)
    );
}

/// A one-way ring of four with one channel, beside a terminal that talks only to itself.
#[test]
fn a_deadlock_is_named_while_other_traffic_still_moves() {
    let scratch = Scratch::new();
    let changes = "network={topology='custom',routing='shortest-path'}
        network.nodes=[{name='a',terminals=1},{name='b',terminals=1},{name='c',terminals=1},{name='d',terminals=2}]
        network.links=[{from='a',to='b'},{from='b',to='c'},{from='c',to='d'},{from='d',to='a'}]";
    let trace = scratch.trace("0,0,2,800 0,1,3,800 0,2,0,800 0,3,1,800 0,4,4,8000000");
    let line = format!("run {CROSSBAR} {} --trace {trace}", set(changes));
    let outcome = flitwise(&format!("{line} --json"));
    let results = outcome.json();
    assert_eq!((outcome.status, &results["deadlock"]), (1, &json!(true)));
    assert!(number(&results, "cycles") < 2000.0);
    insta::assert_snapshot!(flitwise(&line).stdout);
}

#[test]
fn datelines_keep_a_saturated_torus_moving() {
    for pattern in ["tornado", "uniform"] {
        let changes = format!(
            "network.topology=torus network.dims=[6,5] switch.router.input_buffer={{virtual_channels=2,depth=2}}
             traffic={{pattern='{pattern}',load=1,message_flits=9}} run.cycles=4000"
        );
        assert_eq!(run(MESH, &changes)["verdict"], "saturated");
    }
}

#[test]
fn a_trace_that_outruns_the_network_is_saturated() {
    let rows = |gap| (0..1000).map(|row| format!("{},0,1,32 ", row * gap)).collect::<String>();
    assert_eq!(replay(CROSSBAR, "", &rows(2))["verdict"], "saturated");
    assert_eq!(replay(CROSSBAR, "", &rows(4))["verdict"], "steady");
}

#[test]
fn a_backlog_that_grows_inside_deep_buffers_is_saturation() {
    let deep = "switch.fifo.input_buffer.depth=16384 traffic.message_flits=1";
    assert_eq!(run(CROSSBAR, &format!("{deep} traffic.load=0.9"))["verdict"], "saturated");
    assert_eq!(run(CROSSBAR, &format!("{deep} traffic.load=0.4"))["verdict"], "steady");
}

#[test]
fn the_interval_of_a_steady_run_covers_the_mean_under_long_bursts() {
    let bursts =
        "network.dims=[3,3] traffic.load=0.15 traffic.arrivals=bursty traffic.on_cycles=300
        traffic.off_cycles=600 run={warmup=500,cycles=5000}";
    let runs: Vec<_> =
        (0..100).map(|seed| run(MESH, &format!("{bursts} run.seed={seed}"))).collect();
    let mean = runs.iter().map(|it| number(it, "latency.mean")).sum::<f64>() / 100.0;
    let steady = runs.iter().filter(|it| it["verdict"] == "steady");
    let misses = |it: &&_| (number(it, "latency.mean") - mean).abs() > number(it, "latency.ci95");
    let (steady, missed) = (steady.clone().count(), steady.filter(misses).count());
    assert!(steady > 0 && 10 * missed <= steady, "{missed} of {steady}");
    assert_eq!(run(MESH, &format!("{bursts} run.cycles=4000"))["verdict"], "not-converged");
}
