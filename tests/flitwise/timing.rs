//! The rules of `docs/timing.md`, each to the cycle.

use crate::support::*;

const CORNER_TO_CORNER: &str = "0,0,63,64";

/// Two single-cycle switches with a terminal each, and a five-cycle link between them.
const TWO_SWITCHES: &str = "link.cycles=5 traffic.pattern=bit-complement switch.fifo.crossbar.cycles=0
    network={topology='custom',nodes=[{name='a',terminals=1},{name='b',terminals=1}],links=[{between=['a','b']}]}
    run={warmup=600,cycles=5040}";

#[test]
fn a_lone_message_takes_the_stated_latency() {
    let expected = [
        ("latency.mean", 64.0),
        ("latency.parts.propagation", 61.0),
        ("latency.parts.pipeline", 3.0),
        ("latency.parts.waiting", 0.0),
        ("hops.mean", 14.0),
        ("flit_hops", 60.0),
        ("last_delivery", 64.0),
    ];
    assert_numbers(&replay(MESH, "", CORNER_TO_CORNER), &expected);
}

#[test]
fn every_stage_adds_its_cycles_at_each_of_fifteen_switches() {
    for (change, added) in [
        ("switch.router.input_latch.cycles=2", 30.0),
        ("switch.router.input_buffer.cycles=1", 15.0),
        ("switch.router.route_lookup.cycles=3", 45.0),
        ("switch.router.vc_allocator.cycles=0", -15.0),
        ("switch.router.vc_allocator.cycles=3", 30.0),
        ("switch.router.switch_allocator.cycles=0", -15.0),
        ("switch.router.switch_allocator.cycles=3", 30.0),
        ("switch.router.crossbar.cycles=4", 45.0),
        ("link.cycles=3 interface.setup_cycles=10", 38.0),
        ("link.credit_cycles=9", 0.0),
        ("interface.link_cycles=4", 6.0),
    ] {
        let expected = [("latency.mean", 64.0 + added), ("latency.parts.waiting", 0.0)];
        assert_numbers(&replay(MESH, change, CORNER_TO_CORNER), &expected);
    }
}

#[test]
fn a_message_to_its_own_terminal_passes_one_switch() {
    let expected = [("latency.mean", 5.0), ("hops.mean", 0.0), ("last_delivery", 12.0)];
    assert_numbers(&replay(MESH, "", "7,9,9,1"), &expected);
}

#[test]
fn the_credit_loop_bounds_a_links_rate() {
    for (changes, rate) in [
        ("switch.fifo.input_buffer.depth=2", 2.0 / 10.0),
        ("switch.fifo.input_buffer.depth=10", 1.0),
        ("link.credit_cycles=2", 8.0 / 12.0),
        ("switch.fifo.crossbar.cycles=2", 8.0 / 12.0),
        ("switch.fifo.switch_allocator.cycles=2", 8.0 / 14.0),
    ] {
        let results = run(CROSSBAR, &format!("{TWO_SWITCHES} {changes}"));
        assert_near(number(&results, "throughput.accepted"), rate, 1e-9);
    }
}

#[test]
fn a_latch_without_a_buffer_never_stalls_on_credits() {
    let bare =
        "switch.fifo={input_latch={},switch_allocator={kind='separable-input-first'},crossbar={}}";
    assert_numbers(
        &run(CROSSBAR, &format!("{TWO_SWITCHES} {bare}")),
        &[("throughput.accepted", 1.0)],
    );
}

#[test]
fn one_channel_of_one_flit_packets_is_paced_by_the_heads_stages() {
    for (route, allocator, rate) in [(0, 0, 1.0), (0, 1, 0.5), (1, 1, 1.0 / 3.0), (2, 3, 1.0 / 6.0)]
    {
        let changes = format!(
            "traffic.pattern=neighbor run={{warmup=60,cycles=600}} switch.fifo.route_lookup.cycles={route}
             switch.fifo.vc_allocator={{kind='separable-input-first',cycles={allocator}}}"
        );
        assert_near(number(&run(CROSSBAR, &changes), "throughput.accepted"), rate, 1e-9);
    }
}

#[test]
fn parallel_links_share_the_load() {
    let network = "network.nodes.0.terminals=2 network.nodes.1.terminals=2 link.cycles=1";
    for (count, rate) in [(1, 0.5), (2, 1.0)] {
        let results =
            run(CROSSBAR, &format!("{TWO_SWITCHES} {network} network.links.0.count={count}"));
        assert_near(number(&results, "throughput.accepted"), rate, 1e-9);
    }
}
