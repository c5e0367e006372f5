//! Link types, links of any width, and elastic links.

use crate::support::*;

const TYPES: &str = "hw/kinds/link-types.toml";
const ELASTIC: &str = "hw/kinds/elastic.toml";
/// One terminal on each side, which never stops sending to the other.
const STREAM: &str = "network.nodes.0.terminals=1 network.nodes.1.terminals=1 link_type.host.width=64 \
    traffic={pattern='bit-complement',load='saturating',message_flits=12} run.cycles=12800";

#[test]
fn a_link_carries_its_share_of_a_flit() {
    for width in [1, 7, 16, 24, 48, 63, 64] {
        let keys = set(&format!("{STREAM} link_type.d2d.width={width}"));
        let share = f64::from(width) / 64.0;
        let results = json(&format!("run {TYPES} {keys}"));
        assert_near(number(&results, "throughput.accepted"), share, 0.5);
        assert_near(number(&results, "busiest_links.0.utilization"), 1.0, 0.5);
        assert_near(
            number(&json(&format!("inspect {TYPES} {keys}")), "throughput_bound"),
            share,
            1e-6,
        );
    }
}

#[test]
fn a_terminal_can_be_slower_than_the_network() {
    let accepted = |keys| number(&run(TYPES, &format!("{STREAM} {keys}")), "throughput.accepted");
    assert_eq!(accepted("link_type.host.width=16"), 0.25);
    assert_eq!(accepted("link_type.old.width=8 network.nodes.0.terminal_link_type=old"), 0.125);
}

#[test]
fn the_zero_load_latency_is_that_of_a_lone_message() {
    for width in [16, 24, 48, 63] {
        let keys = format!("{STREAM} link_type.d2d.width={width}");
        let ideal = number(&json(&format!("inspect {TYPES} {}", set(&keys))), "zero_load_latency");
        assert_eq!(number(&replay(TYPES, &keys, "0,0,1,96"), "latency.mean"), ideal, "{width}");
    }
}

#[test]
fn a_type_comes_from_the_link_then_its_package_then_the_netlist() {
    let keys = "link_type={thin={width=32},slow={cycles=9}} link.type=slow";
    let latency = |more, rows| {
        let keys = format!("{keys} package={{chip={{switches=16,link_type='thin'}}}} {more}");
        number(&replay(MESH, &keys, rows), "latency.mean")
    };
    assert_eq!([latency("", "0,0,1,16"), latency("", "0,3,4,16")], [8.0 + 9.0, 8.0 + 1.0 + 3.0]);
    assert_eq!(number(&replay(TYPES, "network.links.0.cycles=1", "0,0,2,8"), "latency.mean"), 10.0);
}

#[test]
fn phys_are_billed_by_the_wire_and_by_the_bit() {
    let area = |keys| number(&json(&format!("cost {TYPES} {}", set(keys))), "total.area_mm2");
    assert_near(area("") - area("link_type.d2d.um2_per_bit=0"), 4.0 * 48.0 * 0.002, 0.1);
    let scratch = Scratch::new();
    let results = json(&format!("run {TYPES} --energy --trace {}", scratch.trace("0,0,2,800")));
    let components = results["energy"]["components"].as_array().unwrap();
    let phy = components.iter().find(|it| it["name"] == "phy").unwrap();
    assert_eq!(number(phy, "nj"), 6400.0 * 0.5 / 1000.0);
}

#[test]
fn a_bad_type_is_named() {
    for (keys, said) in [
        ("network.links.0.type=d2e", "there is no `[link_type.d2e]`"),
        ("link_type.d2d.width=65", "link_type.d2d.width"),
    ] {
        let refusal = refusal(&format!("run {TYPES} {}", set(keys)));
        assert!(refusal.contains(said), "{refusal}");
    }
    assert!(
        flitwise(&format!("check {TYPES} --set link_type.spare.width=8"))
            .stderr
            .contains("link_type.spare")
    );
}

#[test]
fn an_elastic_link_runs_at_full_rate_into_two_slots() {
    let stream =
        "network.dims=[2] traffic={pattern='bit-complement',load='saturating',message_flits=1}";
    for cycles in [1, 2, 5, 30] {
        let keys = format!("{stream} link.cycles={cycles} switch.node.switch_allocator.cycles=1");
        assert_eq!(number(&run(ELASTIC, &keys), "throughput.accepted"), 1.0);
        let credited = run(ELASTIC, &format!("{keys} link.flow_control=credits"));
        assert_near(number(&credited, "throughput.accepted"), 2.0 / f64::from(2 * cycles + 3), 0.5);
    }
}

#[test]
fn elastic_stages_add_no_latency_and_are_billed_as_buffers() {
    let keys = "switch.node.input_latch.cycles=1 interface.link_cycles=2";
    let results = replay(ELASTIC, keys, "0,0,15,32");
    assert_numbers(
        &results,
        &[("latency.mean", 4.0 + 24.0 + 14.0 + 3.0), ("latency.parts.waiting", 0.0)],
    );
    let slots = |cycles| {
        number(&json(&format!("cost {ELASTIC} --set link.cycles={cycles}")), "total.buffer_slots")
    };
    assert_eq!(slots(5) - slots(4), 2.0 * 48.0);
}

#[test]
fn a_deadlock_through_elastic_stages_is_named() {
    let ring = set(
        "network={topology='ring',nodes=8,routing='shortest-path'} traffic={pattern='tornado',load=0.9,message_flits=40}",
    );
    let results = flitwise(&format!("run {ELASTIC} {ring} --json")).json();
    assert_eq!(results["waiting_channels"].as_array().unwrap().len(), 8, "{results}");
    assert!(results["stalled_since"].is_null());
}
