//! Cycle tables that show what sets each kind of switch apart.

use flitwise::{Netlist, Run};
use insta::assert_snapshot;

use crate::support::*;

const FIFO: &str = "input_buffer={depth=4}";
const LATCH: &str = "input_latch={cycles=1}";
const PICK: &str = "switch_allocator={kind='separable-input-first',cycles=0}";
const CROSS: &str = "crossbar={cycles=0}";
const CHANNELS: &str =
    "input_buffer={virtual_channels=2,depth=4} vc_allocator={kind='separable-input-first'}";
const ONE: &str = "network={topology='single',ports=3}";
const TWO: &str = "network={topology='mesh',dims=[2]}";

/// Some paths of a network of one design, in which a flit is a byte, under a few messages.
fn table(design: &str, keys: &str, paths: &str, rows: &str) -> String {
    let mut netlist = Netlist::parse("link.width = 8").unwrap();
    design.split_whitespace().for_each(|key| netlist.set(&format!("switch.it.{key}")).unwrap());
    keys.split_whitespace().for_each(|key| netlist.set(key).unwrap());
    let (scratch, paths): (_, Vec<_>) = (Scratch::new(), paths.split_whitespace().collect());
    let run = Run::new(netlist.check().unwrap()).trace(scratch.trace(rows));
    run.cycle_table(&paths, ..).unwrap().to_string()
}

/// The table of each variant of a design, under its name.
fn compared(variants: &[&str], table: impl Fn(&str) -> String) -> String {
    let tables: Vec<_> = variants.iter().map(|it| format!("== {it}\n{}", table(it))).collect();
    tables.join("\n")
}

const METHODS: [&str; 3] = ["store-and-forward", "virtual-cut-through", "partial-cut-through"];

/// A passes at once unless it must be stored. B's channel frees when half of B has arrived.
#[test]
fn one_contended_packet_in_input_buffers() {
    assert_snapshot!(compared(&METHODS, |method| {
        let design = format!("switching={method} {FIFO} {PICK} {CROSS}");
        table(&design, ONE, "switch.in?.flit switch.fifo switch.out2.flit", "0,0,2,2 1,1,2,4")
    }));
}

#[test]
fn one_contended_packet_in_an_output_buffer() {
    assert_snapshot!(compared(&METHODS, |method| {
        let design = format!(
            "switching={method} {LATCH} {CROSS} crossbar.output_speedup=full output_buffer.depth=8"
        );
        table(
            &design,
            ONE,
            "switch.in?.flit switch.out2.*.fifo switch.out2.flit",
            "0,0,2,2 1,1,2,4",
        )
    }));
}

#[test]
fn bodies_before_heads_and_holding_the_switch() {
    assert_snapshot!(compared(
        &["body_first=false", "body_first=true", "hold_for_packet=true"],
        |rule| {
            let design = format!("{CHANNELS} {PICK} switch_allocator.{rule} {CROSS}");
            table(&design, ONE, "switch.fifo switch.out2.flit", "0,0,2,3 1,1,2,2")
        }
    ));
}

#[test]
fn a_circuit_is_set_up_used_and_torn_down_while_a_probe_waits() {
    let design = format!("switching=circuit {PICK} {CROSS}");
    assert_snapshot!(table(
        &design,
        TWO,
        "s?.fifo s?.in?.answer s?.held s1.out0.flit",
        "0,0,1,2 2,1,1,1"
    ));
}

#[test]
fn a_refused_probe_frees_its_path_and_comes_again() {
    let design = format!("switching=circuit blocked_probe=back-off {PICK} {CROSS}");
    let keys = format!("{TWO} interface.backoff_cycles=2");
    assert_snapshot!(table(
        &design,
        &keys,
        "s?.fifo s?.in?.answer s?.held s1.out0.flit",
        "0,1,1,2 0,0,1,1"
    ));
}

#[test]
fn the_younger_flit_is_deflected_and_comes_back() {
    let design = format!("switching=deflection {CROSS}");
    assert_snapshot!(table(
        &design,
        "network={topology='mesh',dims=[3]}",
        "s1.fifo s1.out?.flit",
        "0,0,1,1 0,2,1,1"
    ));
}

#[test]
fn the_loser_is_dropped_and_may_be_sent_again() {
    assert_snapshot!(compared(
        &["link_cycles=1", "retry={cycles=1,flits=2} interface.backoff_cycles=2"],
        |keys| {
            let (design, keys) =
                (format!("switching=drop {PICK} {CROSS}"), format!("{ONE} interface.{keys}"));
            table(&design, &keys, "switch.fifo switch.out2.flit", "0,0,2,2 0,1,2,2")
        }
    ));
}

#[test]
fn a_message_in_packets_lets_another_in_between() {
    let keys = format!("{ONE} interface={{packet_flits=2,header_bits=4}}");
    assert_snapshot!(table(
        &format!("{FIFO} {PICK} {CROSS}"),
        &keys,
        "switch.fifo switch.out2.flit",
        "0,0,2,3 1,1,2,1"
    ));
}

/// C, for an idle output, stands behind B, which waits for A.
#[test]
fn a_queue_for_each_output_ends_head_of_line_blocking() {
    assert_snapshot!(compared(&["per-channel", "per-output"], |queues| {
        let design = format!(
            "{FIFO} input_buffer.queues={queues} switch_allocator={{kind='islip',cycles=0}} {CROSS}"
        );
        table(&design, ONE, "switch.fifo switch.out?.flit", "0,0,2,4 0,1,2,1 0,1,0,1")
    }));
}

/// While A and B have two outputs, input 2 gathers a flit for each. Both outputs then free at once.
#[test]
fn an_input_sends_two_flits_at_once_with_speed_up_or_crosspoint_buffers() {
    let per_output = format!("{FIFO} input_buffer.queues=per-output {PICK}");
    let sped_up = format!("{per_output} crossbar.input_speedup=2");
    assert_snapshot!(compared(
        &[&per_output, &sped_up, "input_latch.cycles=0 crosspoint_buffer.depth=2"],
        |design| {
            table(
                &format!("{CROSS} {design}"),
                ONE,
                "switch.from2 switch.out?.flit",
                "0,0,0,3 0,1,1,3 0,2,0,1 0,2,1,1",
            )
        }
    ));
}

#[test]
fn each_allocator_on_the_same_requests() {
    let kinds = ["iterations=1", "iterations=2", "kind=pim", "kind=wavefront", "kind=maximum"];
    // While the outputs rest from a first flit each, input 0 gathers flits for all three, input 1
    // for outputs 0 and 1, and input 2 for output 0. Cycle 6 shows the match.
    assert_snapshot!(compared(&kinds, |change| {
        let design = format!(
            "input_buffer={{queues='per-output',depth=4}} switch_allocator={{kind='islip',cycles=0}} switch_allocator.{change} {CROSS} crossbar.turnaround=4"
        );
        let rows = "0,0,2,1 0,1,1,1 0,2,0,1 0,0,0,1 0,0,1,1 0,0,2,1 0,1,0,1 0,1,1,1 0,2,0,1";
        table(&design, ONE, "switch.switch_allocator.grant?", rows)
    }));
}

#[test]
fn an_output_takes_two_of_three_flits_at_once() {
    let design = format!("{FIFO} {CROSS} crossbar.output_speedup=2 output_buffer.depth=4");
    assert_snapshot!(table(
        &design,
        ONE,
        "switch.fifo switch.out2.flit",
        "0,0,2,1 0,1,2,1 0,2,2,1"
    ));
}

#[test]
fn a_faster_core_halves_the_pipeline() {
    assert_snapshot!(compared(&["1", "2"], |speedup| {
        let design = format!(
            "{CHANNELS} {PICK} crossbar={{cycles=3,clock_speedup={speedup}}} output_buffer.depth=4"
        );
        table(&design, ONE, "switch.in0.flit switch.in0.credit switch.out2.flit", "0,0,2,2")
    }));
}

#[test]
fn one_channel_fills_the_shared_pool() {
    let design = format!("{CHANNELS} input_buffer.depth=1 input_buffer.shared=2 {PICK} {CROSS}");
    let network = "network={topology='custom',nodes=[{name='a',terminals=1},{name='b',terminals=1}],links=[{between=['a','b'],width=2}]}";
    assert_snapshot!(table(&design, network, "a.in0.*.fifo a.in0.pool terminal0.count", "0,0,1,4"));
}

#[test]
fn buses_are_won_used_and_rested() {
    assert_snapshot!(compared(&["1", "2"], |count| {
        let design =
            format!("{FIFO} bus={{count={count},arbitration_cycles=1,turnaround=1,cycles=0}}");
        table(&design, ONE, "switch.fifo switch.bus? switch.out?.flit", "0,0,1,2 0,1,2,2")
    }));
}

#[test]
fn a_crossbar_output_rests_between_packets() {
    let design = format!("{FIFO} {PICK} {CROSS} crossbar.turnaround=2");
    assert_snapshot!(table(
        &design,
        ONE,
        "switch.fifo switch.rest switch.out2.flit",
        "0,0,2,2 0,1,2,1"
    ));
}

/// Both heads guess. The channel goes to one and the switch to the same, so the other waits.
#[test]
fn a_speculative_head_wins_channel_and_switch_at_once() {
    assert_snapshot!(compared(&["false", "true"], |speculative| {
        let design = format!(
            "{CHANNELS} {PICK} switch_allocator.cycles=1 switch_allocator.speculative={speculative} {CROSS}"
        );
        table(&design, ONE, "switch.grant? switch.out2.flit", "0,0,2,1 0,1,2,1")
    }));
}

#[test]
fn only_a_flit_that_finds_its_queue_empty_skips_the_write_stages() {
    let design = format!("input_buffer={{depth=4,cycles=2,bypass=true}} {PICK} {CROSS}");
    assert_snapshot!(table(
        &design,
        ONE,
        "switch.fifo switch.bypass1 switch.out2.flit",
        "0,0,2,1 0,1,2,2"
    ));
}

#[test]
fn a_channel_waits_for_its_tails_credit() {
    assert_snapshot!(compared(&["false", "true"], |waits| {
        let design = format!(
            "{FIFO} vc_allocator={{kind='islip',wait_for_tail_credit={waits}}} {PICK} {CROSS}"
        );
        table(&design, TWO, "s0.fifo s0.out1.*.count s0.out1.flit", "0,0,1,1 0,0,1,1")
    }));
}

/// The narrow link takes a flit in four cycles, so the first switch must hold its terminal back.
#[test]
fn a_sender_is_held_back_by_credits_or_by_a_stop_wire() {
    let network = "network={topology='custom',nodes=[{name='a',terminals=1},{name='b',terminals=1}],links=[{between=['a','b'],width=2}]}";
    assert_snapshot!(compared(&["credits", "on-off", "ready-valid"], |flow| {
        let (design, back) = (
            format!("input_buffer.depth=5 {PICK} {CROSS}"),
            if flow == "credits" { "credit" } else { "stop" },
        );
        table(
            &design,
            &format!("{network} link.flow_control={flow}"),
            &format!("a.in0.flit a.in0.*.fifo a.in0.{back}"),
            "0,0,1,8",
        )
    }));
}

#[test]
fn a_higher_class_takes_the_switch_from_a_packet_under_way() {
    let mut netlist = Netlist::load("hw/kinds/priority.toml").unwrap();
    let bulk = "traffic={pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load=1,message_flits=8,classes=[{pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load=0.05,message_flits=2}]}";
    ["network={topology='single',ports=2}", bulk].iter().for_each(|key| netlist.set(key).unwrap());
    let table = Run::new(netlist.check().unwrap())
        .cycle_table(&["switch.in?.flit", "switch.out0.flit"], 0..30);
    assert_snapshot!(table.unwrap().to_string());
}

/// With lookahead, the head requests its VC as it arrives, and its next route is ready as it crosses.
#[test]
fn lookahead_routing() {
    assert_snapshot!(compared(&["lookahead=false", "lookahead=true"], |key| {
        let design =
            format!("{FIFO} route_lookup.cycles=1 route_lookup.{key} {PICK} crossbar.cycles=1");
        let next = if key.ends_with("true") { "s0.next_route1" } else { "" };
        table(&design, TWO, &format!("s0.in0.flit {next} s0.out1.flit s1.out0.flit"), "0,0,1,2")
    }));
}

/// B has the output, so A's flits stop in the link's stages, two in each.
#[test]
fn elastic_buffers() {
    let keys = format!("{TWO} link.cycles=3 link.flow_control=elastic");
    let paths = "s0.out1.flit s1.elastic1.stage? s1.in1.vc0.fifo s1.out0.flit";
    assert_snapshot!(table(
        &format!("input_buffer.depth=2 {PICK} {CROSS}"),
        &keys,
        paths,
        "0,0,1,7 2,1,1,8"
    ));
}

/// Three flits cross in every four cycles.
#[test]
fn a_link_of_three_quarters_of_a_flit() {
    let keys = format!("{TWO} link_type.thin.width=6 link.type=thin");
    let paths = "s0.out1.flit s0.out1.rest s1.in1.flit";
    assert_snapshot!(table(
        &format!("input_buffer.depth=8 {PICK} {CROSS}"),
        &keys,
        paths,
        "0,0,1,6"
    ));
}

/// The switch has an edge in every second cycle, and each link ends in a synchroniser.
#[test]
fn a_slower_clock() {
    let keys = format!("{ONE} clock.half.ratio=0.5 network.clock=half");
    let paths = "terminal0.out.flit terminal0.out.synchronizer switch.in0.vc0.fifo switch.out2.flit terminal2.in.flit";
    assert_snapshot!(table(
        &format!("input_buffer.depth=8 {PICK} crossbar.cycles=1"),
        &keys,
        paths,
        "0,0,2,3"
    ));
}

/// A cuts through and B is stored, after which C finds the queue over its threshold.
#[test]
fn a_shared_buffer_drops_or_pauses() {
    assert_snapshot!(compared(&["drop", "pause"], |when_full| {
        let design = format!("shared_buffer={{flits=6,when_full='{when_full}'}}");
        let stop = if when_full == "pause" { "switch.in2.stop" } else { "" };
        let paths = format!(
            "switch.in?.flit {stop} switch.shared_buffer.free switch.shared_buffer.to2 switch.out2.flit"
        );
        table(&design, ONE, &paths, "0,0,2,3 0,1,2,3 0,2,2,3")
    }));
}
