//! Simulated figures against closed forms and published tables.

use crate::support::*;

/// Karol, Hluchyj and Morgan 1987, table I; the limit is 2 - sqrt 2.
#[test]
fn head_of_line_blocking_bounds_a_fifo_crossbar() {
    for (ports, cycles, expected) in [(2, 200_000, 0.75), (8, 100_000, 0.6184), (256, 4000, 0.587)]
    {
        let results = run(CROSSBAR, &format!("network.ports={ports} run.cycles={cycles}"));
        assert_near(number(&results, "throughput.accepted"), expected, 0.5);
    }
}

#[test]
fn no_arbiter_changes_that_bound() {
    for arbiter in ["fixed-priority", "matrix", "random", "oldest-first"] {
        let changes = format!(
            "network.ports=2 run.cycles=100000 switch.fifo.switch_allocator.arbiter={arbiter}"
        );
        assert_near(number(&run(CROSSBAR, &changes), "throughput.accepted"), 0.75, 0.6);
    }
}

/// With arrivals of chance p and a service of F cycles, the mean wait is pF(F - 1) / 2(1 - pF).
#[test]
fn a_source_is_a_queue_with_fixed_service() {
    let changes = "traffic={pattern='neighbor',load=0.6,message_flits=4} run.cycles=100000";
    assert_near(
        number(&run(CROSSBAR, changes), "latency.parts.source_queue"),
        0.6 * 3.0 / 0.8,
        2.0,
    );
}

#[test]
fn uniform_traffic_travels_the_mean_distance() {
    for (topology, hops) in [("mesh", 5.25), ("torus", 4.0)] {
        let results = run(MESH, &format!("network.topology={topology} run.cycles=8000"));
        assert_near(number(&results, "hops.mean"), hops, 1.0);
        assert_near(number(&results, "throughput.accepted"), 0.3, 1.5);
    }
}
