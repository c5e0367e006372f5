//! Sorting, Batcher-banyan and counting fabrics.

use flitwise::{Message, Netlist, Run, Simulation};
use insta::assert_snapshot;

use crate::support::*;

const BATCHER: &str = "hw/fabrics/batcher.toml";
const BANYAN: &str = "hw/fabrics/batcher-banyan.toml";
const COUNTING: &str = "hw/fabrics/counting.toml";

fn netlist(path: &str, assignments: &str) -> flitwise::Design {
    let mut netlist = Netlist::load(path).unwrap();
    assignments.split_whitespace().for_each(|it| netlist.set(it).unwrap());
    netlist.check().unwrap()
}

/// The receiver and the value of each delivery, in order, of words that are offered together.
fn exchange(simulation: &mut Simulation, words: &[(u32, u64)]) -> Vec<(u32, u64)> {
    for &(terminal, value) in words {
        let mut message = Message::new(terminal, terminal, 4);
        message.value = Some(value);
        simulation.offer(message).unwrap();
    }
    let mut arrived = Vec::new();
    for _ in 0..40 {
        arrived.extend(simulation.tick().iter().map(|it| (it.receiver(), it.value().unwrap())));
    }
    arrived.sort_unstable();
    arrived
}

#[test]
fn a_sorter_packs_the_words_that_enter_together_in_order() {
    let mut sorter = Simulation::new(netlist(BATCHER, ""));
    let sorted = exchange(&mut sorter, &[(2, 90), (7, 5), (9, 41), (15, 5)]);
    assert_eq!(sorted, [(0, 5), (1, 5), (2, 41), (3, 90)]);
}

#[test]
fn a_counting_network_goes_on_from_where_it_was() {
    let mut counter = Simulation::new(netlist(COUNTING, ""));
    assert_eq!(exchange(&mut counter, &[(11, 0)]), [(11, 0)]);
    assert_eq!(exchange(&mut counter, &[(3, 0)]), [(3, 1)]);
    let both = exchange(&mut counter, &[(4, 0), (12, 0)]);
    assert!(both == [(4, 2), (12, 3)] || both == [(4, 3), (12, 2)], "{both:?}");
}

/// With m address bits, a sorter has m(m + 1)/2 columns. The terminals' links add two cycles.
#[test]
fn each_fabric_is_right_at_any_size_and_takes_a_cycle_for_each_column() {
    for (ports, m) in [(2, 1), (3, 2), (8, 3), (21, 5), (64, 6)] {
        let (keys, sorter) = (format!("network.ports={ports}"), f64::from(m * (m + 1) / 2));
        let (sorted, counted) = (run(BATCHER, &keys), run(COUNTING, &keys));
        for (results, latency) in [(&sorted, 2.0 + sorter), (&counted, 3.0 + 2.0 * sorter)] {
            assert_eq!(results["kernel"]["verified"], true, "{ports}");
            assert_eq!(results["kernel"]["words"], 100 * ports);
            assert_numbers(results, &[("latency.min", latency), ("latency.max", latency)]);
            assert_numbers(results, &[("latency.parts.propagation", latency)]);
        }
        assert_numbers(&sorted, &[("kernel.cycles", 100.0 + 2.0 + sorter)]);
        let lone = replay(BANYAN, &keys, "0,0,1,12");
        assert_numbers(&lone, &[("latency.mean", 2.0 + sorter + 1.0 + f64::from(2 * m) + 2.0)]);
    }
}

#[test]
fn a_batcher_banyan_passes_every_permutation_that_blocks_a_bare_banyan() {
    let full = "interface={} traffic.load=1 traffic.message_flits=1 run={warmup=100,cycles=300}";
    for pattern in ["bit-reverse", "transpose", "random-permutation"] {
        let keys = format!("{full} traffic.pattern={pattern}");
        let sorted = run(BANYAN, &keys);
        assert_numbers(&sorted, &[("messages.dropped", 0.0), ("throughput.accepted", 1.0)]);
        let bare =
            run("hw/kinds/drop.toml", &format!("{keys} network={{topology='omega',ports=16}}"));
        assert!(number(&bare, "messages.dropped") > 0.0, "{pattern}");
    }
}

/// An output is idle only if none of the inputs chose it.
#[test]
fn only_conflicts_for_an_output_lose_flits_and_no_input_is_favoured() {
    let full = "interface={} traffic.load=1 run={warmup=100,cycles=3000}";
    let results = run(BANYAN, full);
    assert_near(number(&results, "throughput.accepted"), 1.0 - (15.0_f64 / 16.0).powi(16), 1.0);
    let hot = "traffic.pattern=hot-spot traffic.hot_terminals=[3] traffic.hot_fraction=1";
    let results = run(BANYAN, &format!("{full} {hot}"));
    assert_near(number(&results, "worst_served.by_throughput.accepted"), 1.0 / 16.0, 1.0);
}

#[test]
fn with_retries_a_mesh_of_batcher_banyans_loses_nothing() {
    let keys = "network={topology='mesh',dims=[3,3]} traffic={kernel='total-exchange',words=4}";
    let results = run(BANYAN, keys);
    assert_eq!(results["kernel"]["verified"], true);
    assert!(number(&results, "retries") > 0.0);
}

/// A cell has four crosspoints, and a column has a cell for every two lines.
#[test]
fn the_bill_counts_every_cell() {
    let bill = |netlist, ports| json(&format!("cost {netlist} --set network.ports={ports}"));
    for (netlist, columns) in [(BATCHER, 10), (BANYAN, 10 + 4 + 4), (COUNTING, 10 + 10)] {
        assert_eq!(bill(netlist, 16)["total"]["crosspoints"], 4 * 8 * columns, "{netlist}");
    }
    assert_eq!(bill(BANYAN, 256)["total"]["crosspoints"], 4 * 128 * (36 + 8 + 8));
}

fn table(path: &str, keys: &str, paths: &[&str], rows: Option<&str>) -> String {
    let scratch = Scratch::new();
    let run = Run::new(netlist(path, &format!("link.width=8 {keys}")));
    let run = rows.into_iter().fold(run, |run, rows| run.trace(scratch.trace(rows)));
    run.cycle_table(paths, ..).unwrap().to_string()
}

#[test]
fn four_keys_are_sorted_column_by_column() {
    let keys = "network.ports=4 traffic.rounds=1";
    assert_snapshot!(table(BATCHER, keys, &["switch.key?", "switch.out?.flit"], None));
}

/// A and C both want output 3, and B wants output 0.
#[test]
fn one_of_two_rivals_is_trapped_and_the_rest_are_packed_and_spread() {
    let (keys, rows) = ("network.ports=4 interface={}", "0,0,3,1 0,1,0,1 0,3,3,1");
    assert_snapshot!(table(BANYAN, keys, &["switch.stage?", "switch.out?.flit"], Some(rows)));
}

#[test]
fn balancers_deal_tokens_to_the_counters_in_turn() {
    let paths = ["switch.balancers.*stage?", "switch.toggle?", "switch.number", "switch.out?.flit"];
    assert_snapshot!(table(
        COUNTING,
        "network.ports=4 traffic.rounds=1",
        &paths,
        Some("0,2,2,1 1,2,2,1 1,3,3,1")
    ));
}

#[test]
fn what_a_fabric_cannot_do_is_refused() {
    let scratch = Scratch::new();
    let (trace, twin) = (scratch.trace("0,0,1,4"), scratch.path("twin"));
    for (line, message) in [
        (format!("rtl {BANYAN} --out {twin}"), "a sorting or counting fabric has no twin"),
        (format!("run {COUNTING} --trace {trace}"), "name their own senders"),
    ] {
        assert!(refusal(&line).contains(message), "{line}");
    }
    for (netlist, keys, message) in [
        (BATCHER, "traffic={load=0.1,message_flits=1}", "does not take messages to their"),
        (BATCHER, "traffic.kernel=barrier", "does not take messages to their"),
        (BATCHER, "traffic.kernel=count", "`fabric = \"counting\"`"),
        (MESH, "traffic.kernel=sort", "`fabric = \"batcher\"`"),
        (BATCHER, "network={topology='ring',nodes=4}", "must be the only switch"),
        (BATCHER, "traffic.word_bytes=5", "a word must fit one flit"),
        (COUNTING, "link.width=8", "8 bits cannot hold 1600 numbers"),
        (COUNTING, "switch.node.route_lookup.cycles=1", "reads no destination"),
        (BANYAN, "switch.node.fabric=batcher-banian", "did you mean `batcher-banyan`?"),
        (BANYAN, "switch.node.switching=wormhole", "a `fabric` switch has no use for it"),
        (BANYAN, "switch.node.crossbar={}", "a `fabric` switch has no use for it"),
        (BANYAN, "switch.node.input_buffer.depth=2", "a `fabric` switch has no use for it"),
        (BANYAN, "interface.packet_flits=2", "travel alone"),
    ] {
        let found = refusal(&format!("run {netlist} {}", set(keys)));
        assert!(found.contains(message), "{keys}: {found}");
    }
}

#[test]
fn the_throughput_under_faults_is_refused_as_a_fault_is() {
    let found = refusal(&format!("faults {BANYAN} --switches 1 --throughput 1"));
    assert!(found.contains("switches whose flits travel alone"), "{found}");
}
