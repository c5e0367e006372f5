//! Cycle tables of the rules in `docs/timing.md`, and `flitwise watch`.

use std::process::Stdio;

use flitwise::{Netlist, Run};
use insta::assert_snapshot;

use crate::support::*;

/// A switch of three ports with a stage for its allocator and one for its crossbar. A flit is a byte.
pub const SWITCH: &str = "
    [switch.plain]
    input_buffer = { depth = 4 }
    switch_allocator = { kind = 'separable-input-first', cycles = 1 }
    crossbar = { cycles = 1 }
    [link]
    width = 8
    [network]
    topology = 'single'
    ports = 3";
pub const VC_ALLOCATOR: &str = "switch.plain.vc_allocator={kind='separable-input-first',cycles=1}";
const TWO_SWITCHES: &str = "network={topology='mesh',dims=[2]}";

/// The tables of every switch, for a few messages as [`Scratch::trace`] takes them.
fn tables(assignments: &str, rows: &str) -> String {
    let mut netlist = Netlist::parse(SWITCH).unwrap();
    assignments.split_whitespace().for_each(|assignment| netlist.set(assignment).unwrap());
    let scratch = Scratch::new();
    let run = Run::new(netlist.check().unwrap()).trace(scratch.trace(rows));
    run.cycle_table(&["s*"], ..).unwrap().to_string()
}

#[test]
fn a_lone_packet() {
    let table = tables("", "0,0,2,3");
    assert!(include_str!("../../docs/timing.md").contains(&table), "the manual shows\n{table}");
    assert_snapshot!(table);
}

#[test]
fn a_lone_packet_through_every_stage() {
    let stages = "switch.plain.input_latch.cycles=1 switch.plain.route_lookup.cycles=1";
    assert_snapshot!(tables(&format!("{VC_ALLOCATOR} {stages}"), "0,0,2,2"));
}

#[test]
fn two_packets_in_conflict() {
    assert_snapshot!(tables("", "0,0,2,3 0,1,2,3"));
}

#[test]
fn a_credit_stall() {
    let changes = format!("{TWO_SWITCHES} link.cycles=2 switch.plain.input_buffer.depth=2");
    assert_snapshot!(tables(&changes, "0,0,1,5"));
}

#[test]
fn channels_interleaving() {
    let changes = format!("{VC_ALLOCATOR} switch.plain.input_buffer.virtual_channels=2");
    assert_snapshot!(tables(&changes, "0,0,2,3 0,1,2,3"));
}

#[test]
fn an_output_channel_passes_from_tail_to_head() {
    assert_snapshot!(tables(VC_ALLOCATOR, "0,0,2,2 0,1,2,2"));
}

#[test]
fn one_flit_packets_without_a_vc_allocator() {
    assert_snapshot!(tables("", &"0,0,2,1 ".repeat(4)));
}

#[test]
fn one_flit_packets_with_a_vc_allocator() {
    assert_snapshot!(tables(VC_ALLOCATOR, &"0,0,2,1 ".repeat(4)));
}

/// The command line that watches [`SWITCH`] on a few messages.
fn watch(scratch: &Scratch, assignments: &str, rows: &str) -> String {
    let (netlist, trace) = (scratch.write("n.toml", SWITCH), scratch.trace(rows));
    format!("watch {netlist} {} --trace {trace}", set(assignments))
}

#[test]
fn a_message_is_followed_past_the_one_in_its_way() {
    let scratch = Scratch::new();
    let line = watch(&scratch, "network={topology='mesh',dims=[3]}", "0,1,2,6 1,0,2,2");
    assert_snapshot!(text(&format!("{line} --message 1")));
}

#[test]
fn a_message_is_followed_through_switches_of_no_cycles_after_a_long_silence() {
    let scratch = Scratch::new();
    let changes = "switch.plain.switch_allocator.cycles=0 switch.plain.crossbar.cycles=0";
    let rows = "0,0,1,1 0,0,1,1 500000000000,0,1,1 1000000000000,1,0,1";
    let line = watch(&scratch, &format!("{TWO_SWITCHES} {changes}"), rows);
    assert_snapshot!(text(&format!("{line} --message 3")));
}

#[test]
fn a_followed_message_arrives_when_the_record_says() {
    let scratch = Scratch::new();
    let netlist = format!("{MESH} {}", set("run={warmup=0,cycles=200}"));
    text(&format!("run {netlist} --record {}", scratch.path("r.csv")));
    let record = scratch.read("r.csv");
    let row: Vec<u64> =
        record.lines().nth(501).unwrap().split(',').map(|it| it.parse().unwrap()).collect();
    let [created, from, to, _, delivered, 0, 500] = row[..] else { panic!("{row:?}") };
    let tables = text(&format!("watch {netlist} --message 500"));
    let legend = format!("A: message 500, terminal {from} to {to}, created in cycle {created}\n");
    assert!(tables.contains(&legend), "{tables}");
    assert!(tables.ends_with(&format!("delivered in cycle {delivered}.\n")), "{tables}");
    let hops = (from % 8).abs_diff(to % 8) + (from / 8).abs_diff(to / 8);
    assert_eq!(tables.lines().filter(|it| it.starts_with('s')).count() as u64, hops + 1);
}

#[test]
fn a_path_shows_inner_stages_and_silence_is_folded() {
    let scratch = Scratch::new();
    let line = watch(&scratch, "", "5,0,2,1 1000000,0,2,1");
    assert_snapshot!(text(&format!(
        "{line} s*.crossbar terminal1 terminal2.received --cycles 0:2000000"
    )));
}

#[test]
fn a_deep_queue_shows_its_oldest_flits() {
    let scratch = Scratch::new();
    let line = watch(&scratch, "switch.plain.input_buffer.depth=1048576", "0,0,2,30 0,1,2,30");
    let table = text(&format!("{line} *.fifo --cycles 20"));
    assert!(table.contains("| [B0 B1 B2 B3 B4 B5 B6 B7 (12 more)\n"), "{table}");
}

#[test]
fn with_no_range_the_table_starts_when_something_happens() {
    let scratch = Scratch::new();
    let table = text(&watch(&scratch, "", "700,0,2,100"));
    let cycles = table.lines().filter_map(|it| it.split('|').next()?.trim().parse::<u64>().ok());
    assert!(cycles.eq(700..740), "{table}");
}

#[test]
fn an_endless_range_is_cut_short() {
    let line = format!("watch {MESH} s?_? --cycles 0:999999999 --set run.cycles=1e9");
    assert!(text(&line).contains("The tables are full"));
}

#[test]
fn what_cannot_be_shown_is_refused_with_a_remedy() {
    for (words, expected) in [
        ("s3_33", "did you mean `s3_3`?"),
        ("s3_3.in0.fiffo", "did you mean `fifo`?"),
        ("s3_3.vc0.in0", "name each level in turn"),
        ("--cycles 9:3", "ends before it starts"),
        ("--cycles 5000:", "before cycle 5000"),
        ("--message 99999", "before message 99999"),
        ("s0_0 --message 1", "cannot be used with"),
        ("* --set network.dims=[40,40]", "limited to 50000 signals"),
    ] {
        let message = refusal(&format!("watch {MESH} --set run={{warmup=0,cycles=50}} {words}"));
        assert!(message.contains(expected), "{words}: {message}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut command = command(&format!("watch {MESH} s3_3 --cycles 0:500"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn each_port_is_named_with_its_neighbour() {
    let scratch = Scratch::new();
    let line = format!("watch {MESH} --trace {}", scratch.trace("0,0,9,16"));
    for (path, words) in [
        ("s1_0", ["| in1 from s0_0 ", "| out3 to s1_1\n"]),
        ("s1_0.in1", ["| in1 from s0_0\n", "\n>3 to s1_1\n"]),
        ("terminal0 terminal9", ["| out to s0_0\n", "| in from s1_1\n"]),
    ] {
        let tables = text(&format!("{line} {path}"));
        assert!(words.iter().all(|it| tables.contains(it)), "{tables}");
    }
}
