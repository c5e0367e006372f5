//! Each routing, on a network just large enough to need it.

use std::fs;

use super::checks::{assert_yosys_reads_it_alike, verified};
use crate::support::{MESH, Scratch, assert_near, number, refusal, set, text};

/// Loaded beyond saturation, so that every choice is met.
const BUSY: &str = "
    link.width = 8
    traffic = { load = 0.8, message_flits = 3 }
    run = { warmup = 0, cycles = 2000 }
    [switch.a]
    input_buffer = { virtual_channels = 2, depth = 4 }
    vc_allocator.kind = 'separable-input-first'
    switch_allocator.kind = 'separable-input-first'
    crossbar.cycles = 1
";

#[track_caller]
fn verify(netlist: &str, assignments: &str) -> Scratch {
    let scratch = Scratch::new();
    let report = verified(&scratch, netlist, &format!("--max-cycles 2000 {}", set(assignments)));
    assert!(number(&report, "verify.flits") > 4000.0, "{report}");
    scratch
}

fn single_channel() -> String {
    BUSY.replace("virtual_channels = 2, ", "").replace("vc_allocator", "# ")
}

/// The packets of class 0 are longer than the header can say.
#[test]
#[ignore = "needs Verilator and Yosys"]
fn adaptive_classes_match_with_their_escape_channels_as_either_tool_reads_them() {
    let scratch = verify(
        BUSY,
        "network.topology=mesh network.dims=[2,2] network.routing=minimal-adaptive \
        switch.a.input_buffer.virtual_channels=4 routing.class_channels=[[0,1,2,3],[2,3]] \
        traffic.message_flits=6 traffic.load=0.5 traffic.classes=[{load=0.3,message_flits=2}]",
    );
    assert_yosys_reads_it_alike(&scratch);
}

#[test]
#[ignore = "needs Verilator"]
fn an_adaptive_routing_matches_where_its_escape_is_a_table() {
    verify(
        BUSY,
        "network.topology=ring network.nodes=4 network.routing=minimal-adaptive \
        switch.a.input_buffer.virtual_channels=3 switch.a.switch_allocator.speculative=true",
    );
}

#[test]
#[ignore = "needs Verilator"]
fn an_adaptive_routing_matches_across_the_layers_of_a_table() {
    verify(
        BUSY,
        "network.topology=chordal-ring network.nodes=7 network.chords=2 \
        network.routing=minimal-adaptive",
    );
}

#[test]
#[ignore = "needs Verilator"]
fn subnetworks_match_with_parallel_links_between_them() {
    verify(
        BUSY,
        "subnetwork.die={topology='mesh',dims=[3]} network={topology='custom',\
        routing='hierarchical',nodes=[{name='a',network='die'},{name='b',network='die'}],\
        links=[{between=['a.s0','b.s0'],count=2},{between=['a.s2','b.s2']}]}",
    );
}

#[test]
#[ignore = "needs Verilator"]
fn turn_models_match() {
    let mesh = "network.topology=mesh network.dims=[2,3]";
    let stored = "switch.a.switching=virtual-cut-through switch.a.route_lookup.cycles=1";
    verify(&single_channel(), &format!("{mesh} network.routing=west-first {stored}"));
    verify(BUSY, "network.topology=mesh network.dims=[2,2] network.routing=negative-first");
    verify(&single_channel(), &format!("{mesh} network.routing=north-last"));
    // Each of its rules needs three columns, and the rule that reads the input a fourth.
    verify(&single_channel(), "network.topology=mesh network.dims=[4,2] network.routing=odd-even");
}

#[test]
#[ignore = "needs Verilator"]
fn routings_that_draw_at_the_source_match() {
    verify(BUSY, "network.topology=mesh network.dims=[2,2] network.routing=xy-yx");
    verify(BUSY, "network.topology=mesh network.dims=[3] network.routing=valiant");
}

#[test]
#[ignore = "needs Verilator"]
fn a_table_matches_across_its_layers_of_channels() {
    verify(BUSY, "network.topology=ring network.nodes=5 network.routing=table");
}

#[test]
#[ignore = "needs Verilator"]
fn an_output_buffered_store_and_forward_omega_network_matches_for_a_whole_run() {
    let netlist = fs::read_to_string("hw/kinds/store-and-forward-output.toml").unwrap();
    let omega = set("network={topology=\"omega\",ports=8} run={warmup=1000,cycles=10000} \
        traffic={load=0.25,message_flits=4}");
    let report = verified(&Scratch::new(), &netlist, &omega);
    // Eight terminals offer 0.25 flits in each of 11,000 cycles, and a flit crosses four links.
    assert_near(number(&report, "verify.flits"), 88_000.0, 5.0);
}

#[test]
#[ignore = "needs Verilator"]
fn a_fat_tree_matches() {
    verify(&single_channel(), "network.topology=fat-tree network.ports=4");
    verify(&single_channel(), "network={topology='leaf-spine',leaves=2,spines=2,concentration=3}");
}

#[test]
#[ignore = "needs Verilator"]
fn a_network_in_which_some_pairs_have_no_path_matches() {
    verify(
        BUSY,
        "network={topology='custom',nodes=[{name='a',terminals=2},{name='b',terminals=1},\
        {name='c',terminals=2}],links=[{from='a',to='c'},{from='b',to='c'}]} traffic.destinations=c",
    );
}

#[test]
#[ignore = "needs Verilator"]
fn one_way_tori_that_run_against_each_other_match() {
    verify(
        BUSY,
        "network={topology='torus',dims=[3,3],one_way=true,copies=2,reversed_copies=[1]} \
        routing.dimension_order=[[0,1],[1,0]]",
    );
}

#[test]
fn every_topology_has_a_twin_under_its_own_routing_and_an_adaptive_one() {
    let out = Scratch::new();
    let files = fs::read_dir("hw/topologies").unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "toml")) {
        let is_adaptive = |routing: &str| {
            text(&format!("rtl {} --out {} {}", file.display(), out.path(""), set(routing)));
            out.read("flitwise_network.sv").contains(".ADAPTIVE(1)")
        };
        assert!(!is_adaptive(""), "{file:?}");
        // The omega network's switches drop, and have no channels to select among.
        if !file.ends_with("omega.toml") {
            assert!(is_adaptive("network.routing=minimal-adaptive"), "{file:?}");
        }
    }
}

#[test]
fn a_table_has_a_part_for_each_draw() {
    let out = Scratch::new();
    let square = set("network.dims=[2,2] network.routing=xy-yx");
    text(&format!("rtl {MESH} {square} --out {}", out.path("")));
    let routes = out.read("flitwise_routes.sv");
    let corner = routes.lines().filter(|row| row.contains(", output")).take(2).map(str::trim);
    // The far corner, terminal 3, is reached along the second dimension first if the draw is 1.
    let expected = ["8'b11000100,  // table 0, output 2", "8'b00101010,  // table 0, output 1"];
    assert_eq!(corner.collect::<Vec<_>>(), expected);
}

#[test]
fn weighing_queues_is_refused_with_the_reason() {
    let said = refusal(&format!(
        "rtl {MESH} --set network.routing=ugal --out {}",
        Scratch::new().path("")
    ));
    assert!(said.contains("`ugal` has no twin, as it weighs"), "{said}");
}

#[test]
#[ignore = "needs Verilator"]
fn requests_that_a_cap_holds_and_replies_that_are_noticed_late_match() {
    verify(
        BUSY,
        "network.topology=mesh network.dims=[2,2] routing.class_channels=[[0],[1]] \
        traffic={load=0.3,message_flits=1,outstanding=2,reply={message_flits=4,class=1}} \
        interface.reply_cycles=3 interface.notice_cycles=2 interface.setup_cycles=1",
    );
}
