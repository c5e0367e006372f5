//! Lookahead routing, and the short pipelines that it allows.

use crate::support::*;

const ROUTER: &str = "hw/kinds/lookahead.toml";

/// From a lone flit's way from corner to corner, through seven switches.
fn router_cycles(keys: &str) -> f64 {
    let keys: String = keys.split_whitespace().map(|it| format!("switch.node.{it} ")).collect();
    (number(&replay(ROUTER, &keys, "0,0,15,8"), "latency.mean") - 8.0) / 7.0
}

#[test]
fn each_technique_takes_a_stage_off_the_canonical_router() {
    let mut keys = String::new();
    let steps = [
        "",
        "input_buffer.bypass=false",
        "switch_allocator.speculative=false",
        "route_lookup.lookahead=false",
    ];
    for (step, cycles) in steps.into_iter().zip([2.0, 3.0, 4.0, 5.0]) {
        keys += &format!(" {step}");
        assert_eq!(router_cycles(&keys), cycles, "{keys}");
    }
    assert_eq!(router_cycles("crossbar.cycles=0"), 1.0);
}

#[test]
fn a_lookup_hides_only_behind_switch_allocation_and_traversal() {
    assert_eq!([2, 3].map(|it| router_cycles(&format!("route_lookup.cycles={it}"))), [2.0, 3.0]);
}

#[test]
fn the_route_is_billed_in_the_header_and_leaves_the_critical_path() {
    let bill = |lookup| json(&format!("cost {ROUTER} --set switch.node.route_lookup={lookup}"));
    let [ahead, chained] = ["{cycles=1,lookahead=true}", "{cycles=0}"].map(bill);
    let more = |key| number(&ahead, key) - number(&chained, key);
    assert_eq!(more("total.header_wires"), 48.0 * 3.0);
    assert_eq!(more("total.buffer_bits"), 3.0 * number(&ahead, "total.buffer_slots"));
    assert!(more("designs.0.stages.0.gates") < 0.0 && number(&ahead, "total.routing_gates") > 0.0);
}

#[test]
fn every_switch_must_look_ahead() {
    let other = "switch.plain={input_buffer={depth=2},switch_allocator={kind='wavefront'},crossbar={}} \
        network={topology='custom',switch='node',nodes=[{name='a',terminals=1},{name='b',terminals=1,switch='plain'}],links=[{between=['a','b']}]}";
    assert!(
        refusal(&format!("run {ROUTER} {}", set(other))).contains("in every switch or in none")
    );
}
