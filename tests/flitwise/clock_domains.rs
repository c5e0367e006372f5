//! Switches on slower clocks, and the synchronisers between them.

use crate::support::*;

const TWO: &str = "hw/kinds/clock-domains.toml";
const STREAM: &str = "network.nodes.0.terminals=1 network.nodes.1.terminals=1 \
    traffic={pattern='bit-complement',load='saturating',message_flits=12}";

#[test]
fn the_slowest_clock_sets_the_rate() {
    for (west, east) in [(1.0, 0.6), (0.7, 0.6), (0.25, 0.9), (1.0, 1.0), (0.5, 0.5)] {
        let keys = set(&format!(
            "{STREAM} clock.slow.ratio={east} clock.west.ratio={west} network.clock=west"
        ));
        let least = f64::min(west, east);
        assert_near(number(&json(&format!("run {TWO} {keys}")), "throughput.accepted"), least, 0.1);
        assert_near(
            number(&json(&format!("inspect {TWO} {keys}")), "throughput_bound"),
            least,
            1e-6,
        );
    }
}

#[test]
fn each_crossing_adds_its_synchronizer() {
    let latency = |keys| {
        number(&replay(TWO, &format!("clock.slow.ratio=1 {keys}"), "0,0,2,8"), "latency.mean")
    };
    assert_eq!([latency(""), latency("link.synchronizer_cycles=3")], [7.0 + 4.0, 7.0 + 6.0]);
}

#[test]
fn the_zero_load_latency_is_the_mean_over_the_phases() {
    for keys in [
        "",
        "clock.slow.ratio=0.5",
        "clock.west.ratio=0.7 network.clock=west",
        "network.links.0.width=24",
    ] {
        let keys = format!("{STREAM} {keys}");
        let rows: String = (0..10).map(|it| format!("{0},0,1,96 {0},1,0,96 ", 1001 * it)).collect();
        let ideal = number(&json(&format!("inspect {TWO} {}", set(&keys))), "zero_load_latency");
        assert_near(number(&replay(TWO, &keys, &rows), "latency.mean"), ideal, 1e-6);
    }
}

/// Inside a domain nothing is synchronised, so a hop takes twice the global cycles and no more.
#[test]
fn a_lone_message_waits_in_no_phase() {
    let keys = "clock.slow.ratio=0.3 switch.node.input_buffer.virtual_channels=2 \
        switch.node.vc_allocator={kind='separable-input-first',cycles=2} switch.node.route_lookup.cycles=1";
    for start in 0..10 {
        let results = replay(TWO, keys, &format!("{start},0,2,8"));
        let [latency, propagation] =
            ["latency.mean", "latency.parts.propagation"].map(|it| number(&results, it));
        assert_eq!(latency, propagation);
    }
}

#[test]
fn a_subnetwork_takes_its_own_clock_or_that_of_its_node() {
    let network = "subnetwork.row={topology='mesh',dims=[4]} clock.half.ratio=0.5 \
        network={topology='custom',nodes=[{name='a',network='row'}]}";
    for clock in ["subnetwork.row.clock=half", "network.nodes.0.clock=half", "network.clock=half"] {
        let latency =
            |rows| number(&replay(TWO, &format!("{network} {clock}"), rows), "latency.mean");
        assert_eq!(latency("0,0,3,8") - latency("0,0,1,8"), 2.0 * 2.0 * 3.0);
    }
}

#[test]
fn synchronizers_are_billed_and_a_slow_switch_has_longer_for_its_stages() {
    let bill = json(&format!("cost {TWO}"));
    let components = bill["components"].as_array().unwrap();
    let synchronizers = components.iter().find(|it| it["name"] == "synchronizer").unwrap();
    assert_eq!(number(synchronizers, "buffer_slots"), 4.0 * 8.0);
    let ghz = |ratio| {
        let keys = set(&format!("network.clock=slow clock.slow.ratio={ratio}"));
        number(&json(&format!("cost {TWO} {keys}")), "clock.ghz")
    };
    assert_near(ghz(0.5), 2.0 * ghz(1.0), 0.1);
}

#[test]
fn what_cannot_cross_is_refused() {
    for (keys, said) in [
        ("clock.slow.ratio=2", "the global clock is the fastest"),
        ("network.clock=fast", "there is no `[clock.fast]`"),
        ("link.flow_control=on-off", "stop wires"),
    ] {
        let refusal = refusal(&format!("run {TWO} {}", set(keys)));
        assert!(refusal.contains(said), "{refusal}");
    }
}
