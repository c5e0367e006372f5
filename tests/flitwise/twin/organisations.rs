//! Random networks of buses, and of switches with a queue for each pair of ports.

use super::allocators::MATCHERS;
use super::checks::{assert_yosys_reads_it_alike, verified, verify_tree};
use super::dice::{ALLOCATORS, ARBITERS, Dice};
use crate::support::{Scratch, number, set};

const METHODS: [&str; 4] =
    ["wormhole", "store-and-forward", "virtual-cut-through", "partial-cut-through"];
/// The flits of a random trace's longest message on the narrowest link.
const LONGEST: usize = 5;

/// The switching method and what stands round the core, with a depth that suits that method.
fn surroundings(dice: &mut Dice) -> (String, usize) {
    let method = METHODS[dice.draw("method", METHODS.len())];
    let depth = dice.roll(0, 3) + if method == "wormhole" { 1 } else { LONGEST };
    let mut keys = format!("switching = '{method}'\n");
    keys += &format!("route_lookup.cycles = {}\n", dice.draw("route_lookup", 3));
    if dice.draw("input_latch", 2) == 0 {
        keys += &format!("input_latch.cycles = {}\n", dice.roll(0, 2));
    }
    if dice.draw("output_buffer", 4) == 0 {
        keys += &format!("output_buffer = {{ depth = {depth}, cycles = {} }}\n", dice.roll(0, 1));
    }
    (keys, depth)
}

fn input_buffer(dice: &mut Dice, depth: usize) -> String {
    let cycles = dice.draw("input_buffer", 3);
    format!("input_buffer = {{ depth = {depth}, cycles = {cycles}, bypass = {} }}\n", cycles == 2)
}

fn bus(dice: &mut Dice) -> String {
    let (keys, depth) = surroundings(dice);
    let arbiter = ARBITERS[dice.draw("arbiter", ARBITERS.len())];
    let [count, flit_cycles, arbitration_cycles, turnaround, cycles] =
        ["count", "flit", "arbitration", "turnaround", "cycles"].map(|deck| dice.draw(deck, 3));
    format!(
        "{keys}{}bus = {{ arbiter = '{arbiter}', count = {}, flit_cycles = {}, \
        arbitration_cycles = {arbitration_cycles}, turnaround = {turnaround}, cycles = {cycles} }}\n",
        input_buffer(dice, depth),
        count + 1,
        flit_cycles + 1,
    )
}

/// With queues at the inputs and that speed-up, or else at the crosspoints.
fn queue_matrix(dice: &mut Dice, speedup: Option<usize>) -> String {
    let (mut keys, depth) = surroundings(dice);
    let queues = format!("depth = {depth}, cycles = {}", dice.draw("queues", 3));
    if let Some(speedup) = speedup {
        let kinds = [&ALLOCATORS[..], &MATCHERS].concat();
        let kind = kinds[dice.draw("kind", kinds.len())];
        let iterations = if ["islip", "pim"].contains(&kind) { dice.roll(1, 3) } else { 1 };
        keys += &format!(
            "input_buffer = {{ queues = 'per-output', {queues} }}
            crossbar.input_speedup = {speedup}
            switch_allocator.kind = '{kind}'
            switch_allocator.iterations = {iterations}\n"
        );
    } else {
        keys += &format!("{}crosspoint_buffer = {{ {queues} }}\n", input_buffer(dice, depth));
    }
    let arbiter = ARBITERS[dice.draw("arbiter", ARBITERS.len())];
    keys += &format!("switch_allocator.arbiter = '{arbiter}'\n");
    for key in ["switch_allocator.cycles", "crossbar.cycles", "crossbar.turnaround"] {
        keys += &format!("{key} = {}\n", dice.draw(key, 3));
    }
    for key in ["switch_allocator.hold_for_packet", "switch_allocator.body_first"] {
        keys += &format!("{key} = {}\n", dice.draw(key, 2) == 0);
    }
    keys
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn buses_match_as_either_tool_reads_them() {
    let mut dice = Dice::new(21);
    let designs = ARBITERS.map(|_| bus(&mut dice));
    assert_yosys_reads_it_alike(&verify_tree(&mut dice, &designs, ""));
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn queues_for_pairs_match_as_either_tool_reads_them() {
    let mut dice = Dice::new(22);
    let speedups = [Some(2), Some(1), None, Some(1), Some(1), Some(2), Some(9)];
    let designs = speedups.map(|speedup| queue_matrix(&mut dice, speedup));
    assert_yosys_reads_it_alike(&verify_tree(&mut dice, &designs, ""));
}

#[test]
#[ignore = "needs Verilator"]
fn classes_and_stop_wires_match_in_a_row_of_organisations() {
    let mut dice = Dice::new(23);
    let classes = "priority_classes = 3\n";
    let designs = [
        queue_matrix(&mut dice, Some(1)) + classes,
        queue_matrix(&mut dice, None) + classes,
        bus(&mut dice),
    ];
    let netlist = dice.settings(0.4) + &dice.tree(&designs);
    let options = set("traffic.classes=[{load=0.1,message_flits=1},{load=0.1,message_flits=2}] \
        link.flow_control=on-off switch.d1.input_buffer.depth=40 switch.d2.input_buffer.depth=40 \
        switch.d0.switching=wormhole switch.d1.switching=wormhole switch.d2.switching=wormhole");
    let report = verified(&Scratch::new(), &netlist, &format!("--max-cycles 2500 {options}"));
    assert!(number(&report, "verify.flits") > 2500.0);
}

#[test]
#[ignore = "needs Verilator"]
fn many_heads_are_admitted_at_once_as_the_model_admits_them_in_turn() {
    let keys = set("network={topology='single',ports=6} link.width=8 \
        switch.node.output_buffer.depth=7 run={warmup=0,cycles=1500} \
        traffic={load=0.9,mix=[{weight=2,message_bytes=1},{weight=1,message_bytes=3}]}");
    let out = Scratch::new();
    let line = format!("rtl hw/kinds/output-queued.toml {keys} --out {} --verify", out.path(""));
    let report = crate::support::json(&line);
    assert_eq!(number(&report, "verify.mismatches"), 0.0);
    assert!(number(&report, "verify.flits") > 5000.0);
    assert_eq!(report["verify"]["warnings"], serde_json::json!([]));
}
