//! Defaults that serve every sender, and results that say when they do not.

use serde_json::json;

use crate::support::*;

/// Eight senders in a line, all to the first.
const PARKING_LOT: &str = "network.dims=[8] traffic.pattern=hot-spot traffic.hot_terminals=[0]
    traffic.hot_fraction=1 traffic.load=0.5 switch.router.input_buffer.virtual_channels=1";

#[test]
fn oldest_first_is_fair_to_packets_older_than_sixteen_bits_count() {
    let oldest = "interface.age_from_creation=true switch.router.vc_allocator.arbiter=oldest-first
        switch.router.input_buffer.depth=8";
    let results = run(MESH, &format!("{PARKING_LOT} {oldest} run={{warmup=100000,cycles=40000}}"));
    let fair = number(&results, "throughput.accepted");
    assert_near(number(&results, "worst_served.by_throughput.accepted"), fair, 8.0);
    assert_eq!(results["worst_served"]["starved"], json!([]));
}

#[test]
fn stamps_are_as_wide_as_the_ages_need() {
    let bits = |changes: &str| {
        let changes = set(&format!("network.dims=[2] {changes}"));
        let bill = json(&format!("cost {MESH} {changes}"));
        number(&bill, "total.header_wires") / 2.0
    };
    let oldest = "switch.router.vc_allocator.arbiter=oldest-first";
    let deep = "switch.router.input_buffer.depth=8192";
    assert_eq!(bits(oldest) - bits(""), 16.0);
    assert_eq!(bits(&format!("{oldest} {deep}")) - bits(deep), 32.0);
    assert_eq!(bits(&format!("{oldest} interface.age_from_creation=true")) - bits(""), 32.0);
}

#[test]
fn starved_terminals_are_named() {
    let results =
        run(MESH, &format!("{PARKING_LOT} switch.router.vc_allocator.arbiter=fixed-priority"));
    let starved = results["worst_served"]["starved"].as_array().unwrap();
    assert!(starved.len() >= 4 && !starved.contains(&json!(0)), "{starved:?}");
    assert_eq!(
        run(MESH, "network.dims=[4,4] traffic.load=0.9")["worst_served"]["starved"],
        json!([])
    );
}

#[test]
fn virtual_output_queues_carry_uniform_traffic_of_long_packets() {
    let voq = "switch.fifo.input_buffer={queues='per-output',depth='unbounded'}
        switch.fifo.switch_allocator={kind='islip',cycles=0} traffic.message_flits=8 traffic.load=0.9";
    assert_near(number(&run(CROSSBAR, voq), "throughput.accepted"), 0.9, 2.0);
    let by_flit =
        run(CROSSBAR, &format!("{voq} switch.fifo.switch_allocator.hold_for_packet=false"));
    assert!(number(&by_flit, "throughput.accepted") < 0.75);
}

#[test]
fn a_reassembly_buffer_holds_no_more_than_is_billed() {
    let with = |flits| {
        let changes =
            format!("interface.reassembly_flits={flits} traffic.message_flits=16 traffic.load=0.2");
        run("hw/kinds/deflection.toml", &changes)
    };
    let (small, large) = (with(1), with(1000));
    assert_numbers(&small, &[("reassembly.peak_flits", 1.0)]);
    assert_numbers(&large, &[("reassembly.resent_flits", 0.0)]);
    assert!(number(&small, "latency.mean") > 1.2 * number(&large, "latency.mean"));
}
