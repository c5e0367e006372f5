//! Multicast, and switches that combine.

use flitwise::{Message, Netlist, Run, Simulation};

use crate::support::*;

const OMEGA: &str = "hw/combining-omega.toml";
const COPIER: &str = "switch.router.copier={}";

fn design(path: &str, changes: &str) -> flitwise::Design {
    let mut netlist = Netlist::load(path).unwrap();
    changes.split_whitespace().for_each(|change| netlist.set(change).unwrap());
    netlist.check().unwrap()
}

fn tables(path: &str, changes: &str) -> String {
    Run::new(design(path, changes)).cycle_table(&["s*"], ..).unwrap().to_string()
}

#[test]
fn a_broadcast_crosses_each_link_of_its_tree_once() {
    let once =
        "network.dims=[4,4] traffic.pattern=broadcast traffic.load=saturating traffic.batch=1";
    let [repeated, copied] = ["", COPIER].map(|copier| run(MESH, &format!("{once} {copier}")));
    for results in [&repeated, &copied] {
        assert_numbers(results, &[("messages.delivered", 16.0), ("multicast.delivered", 16.0)]);
    }
    // Four flits over 15 hops and 15 last links; or to each of 15 terminals, 8/3 hops away.
    assert_eq!(copied["flit_hops"], 16 * 4 * 30);
    assert_eq!(repeated["flit_hops"], 16 * 4 * (40 + 15));
    assert!(number(&copied, "multicast.latency") < number(&repeated, "multicast.latency"));
}

#[test]
fn a_multicast_brings_its_value_to_its_group_and_is_delivered_once() {
    for copier in ["", COPIER] {
        let mut simulation =
            Simulation::new(design(MESH, &format!("multicast.groups=[[0,7,63]] {copier}")));
        let mut message = Message::new(0, Message::group(0), 16);
        message.value = Some(42);
        simulation.offer(message).unwrap();
        let deliveries: Vec<_> = (0..200).flat_map(|_| simulation.tick().to_vec()).collect();
        assert_eq!(deliveries.iter().map(|it| it.value()).collect::<Vec<_>>(), [Some(42)]);
        let stray = simulation.offer(Message::new(0, Message::group(1), 16));
        assert!(stray.unwrap_err().to_string().contains("no group 1"));
    }
}

#[test]
fn copying_never_deadlocks_a_flooded_network() {
    let flood = "traffic.load=saturating traffic.batch=20 traffic.pattern=broadcast \
                 traffic.message_flits={max=4} \
                 traffic.classes=[{load='saturating',batch=50,message_flits=9}]";
    for network in [
        "network.dims=[4,4] switch.router.input_buffer.virtual_channels=1",
        "network={topology='torus',dims=[4,4]}",
        "network={topology='omega',ports=16}",
        "network={topology='mesh',dims=[4,4],routing='valiant'}",
        "network.dims=[4,4] switch.router.output_buffer.depth=2 switch.router.crossbar.clock_speedup=2",
    ] {
        let results = run(MESH, &format!("{flood} {network} {COPIER}"));
        assert_numbers(&results, &[("multicast.delivered", 320.0), ("messages.delivered", 1120.0)]);
    }
}

#[test]
fn a_hot_spot_caps_every_terminal_until_switches_combine() {
    let keys = "run={warmup=500,cycles=2500} switch.cell.combiner.entries";
    let [plain, combining] = [0, 32].map(|entries| run(OMEGA, &format!("{keys}={entries}")));
    assert_eq!((&plain["saturated"], &plain["operations"]["combined"]), (&true.into(), &0.into()));
    assert!((number(&combining, "operations.rate") - 0.35).abs() < 0.005);
    assert!(number(&combining, "operations.combined") > 1000.0);
    for results in [plain, combining] {
        assert_eq!(results["operations"]["verified"], true);
    }
}

#[test]
fn one_word_serves_many_operations_a_cycle() {
    let short = "traffic.hot_fraction=1 run.warmup=500 run.cycles=1500";
    for (network, load) in [
        ("network.ports=2", 0.9),
        ("network.ports=16", 0.35),
        ("network.ports=16 network.radix=4", 0.35),
        ("network.ports=16 traffic.hot_fraction=0.3", 0.35),
    ] {
        let results = run(OMEGA, &format!("{short} {network} traffic.load={load}"));
        assert_near(number(&results, "operations.rate"), load, 3.0);
        assert_eq!(results["saturated"], false, "{network}");
        assert_eq!(results["operations"]["verified"], true, "{network}");
    }
}

/// The replies cross one bus, which takes one a cycle of the 2.4 that are asked for.
#[test]
fn replies_that_pile_up_are_saturation() {
    let hot = "network={topology='single',ports=8} switch.node.combiner.entries=100000 \
        traffic={operation='read',pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load=0.3,\
        message_flits=1} run.warmup=0 run.cycles=1500";
    for memory in ["", "interface.reply_queue=100000"] {
        let results = run("hw/kinds/bus.toml", &format!("{hot} {memory}"));
        assert_eq!(results["saturated"], true, "{memory}");
        assert!(number(&results, "operations.rate") <= 1.0 / 8.0);
    }
}

#[test]
fn replies_split_in_every_kind_of_switch_with_buffers() {
    let hot = "switch.node.combiner.entries=300 traffic={operation='fetch-add',pattern='hot-spot',\
        hot_terminals=[1],hot_fraction=0.7,load='saturating',batch=40,message_flits=1}";
    let kinds = "bus bypass clock-speedup crosspoint input-speedup islip maximum output-queued \
        output-speedup shared-pool speculative store-and-forward tail-credit wavefront";
    for kind in kinds.split_whitespace() {
        let netlist = format!("hw/kinds/{kind}.toml {}", set(hot));
        let operations = &json(&format!("run {netlist} --queues --energy"))["operations"];
        assert_eq!(operations["verified"], true, "{kind}");
        assert!(number(operations, "combined") > 0.0, "{kind}");
    }
}

#[test]
fn every_operation_gets_its_own_value_in_any_network() {
    let hot = "traffic.pattern=hot-spot traffic.hot_terminals=[3] traffic.hot_fraction=0.5 traffic.words=2 \
               traffic.operation=fetch-add traffic.message_flits=1 traffic.load=saturating \
               traffic.batch=100 network.dims=[4,4] switch.router.combiner.entries=2";
    for changes in [
        "",
        "traffic.operation=read",
        "traffic.classes=[{operation='read',words=2,load=0.1,message_flits=1,batch=9}]",
        "network={topology='torus',dims=[4,4]} switch.router.combiner.cycles=1",
        "network={topology='fat-tree',ports=16}",
        "network.routing=xy-yx interface.reply_cycles=5 interface.reply_queue=2",
        "switch.router.input_buffer.virtual_channels=1 traffic.message_flits={max=6}",
        "interface.accept_cycles=2 traffic.outstanding=3",
    ] {
        let operations = &run(MESH, &format!("{hot} {changes}"))["operations"];
        assert_eq!(operations["verified"], true, "{changes}");
        assert!(number(operations, "completed") >= 1600.0, "{changes}");
        assert!(number(operations, "combined") > 50.0, "{changes}");
    }
}

#[test]
fn the_bill_counts_the_wait_buffers_and_the_wires_back() {
    let bill = |changes: &str| json(&format!("cost {OMEGA} {}", set(changes)))["total"].clone();
    let (plain, combining) = (bill("switch.cell.combiner.entries=0"), bill(""));
    let more = |key| number(&combining, key) - number(&plain, key);
    // The entries, and a slot at each of a mirror's two further inputs.
    assert_eq!(more("buffer_slots"), 192.0 * (32.0 + 2.0));
    assert_eq!((number(&plain, "switches"), number(&plain, "links")), (384.0, 640.0));
}

#[test]
fn two_requests_merge_and_their_reply_splits() {
    let changes = "network.ports=2 traffic.hot_fraction=1 traffic.load=saturating traffic.batch=1";
    insta::assert_snapshot!(tables(OMEGA, changes));
}

#[test]
fn a_packet_is_read_out_once_for_each_output() {
    let changes = "network={topology='single',ports=3} switch.router.input_buffer.virtual_channels=1 \
                   traffic={pattern='multicast',load='saturating',batch=1,message_flits=2} \
                   multicast.groups=[[1,2]] switch.router.copier={}";
    insta::assert_snapshot!(tables(MESH, changes));
}

#[test]
fn reducers_send_one_sum_over_each_link_and_beat_a_tree_of_terminals() {
    let units = format!("{COPIER} switch.router.reducer.root=5 network.dims=[4,4]");
    let of = |traffic: &str| run(MESH, &format!("{units} traffic={{{traffic}}}"));
    for kernel in ["kernel='all-reduce'", "kernel='barrier',skew_cycles=9"] {
        let [tree, reduced] =
            ["tree", "in-network"].map(|it| of(&format!("{kernel},method='{it}'")));
        assert_eq!(reduced["kernel"]["verified"], true);
        // Up 15 hops and into the root; down 15 hops and into the 15 others.
        assert_eq!(reduced["flit_hops"], 16 + 30);
        assert!(number(&reduced, "kernel.cycles") < number(&tree, "kernel.cycles"));
    }
}

#[test]
fn reducers_sum_a_vector_in_any_network() {
    let sum =
        "switch.router.reducer.root=2 traffic={kernel='all-reduce',method='in-network',words=5}";
    for network in [
        "'torus',dims=[5,4]",
        "'omega',ports=16",
        "'single',ports=3",
        "'cube-connected-cycles',order=3",
    ] {
        let results = run(MESH, &format!("{sum} network={{topology={network}}}"));
        assert_eq!(results["kernel"]["verified"], true, "{network}");
    }
}

#[test]
fn the_last_contribution_carries_the_sum() {
    let changes = "network={topology='single',ports=3} switch.router.input_buffer.virtual_channels=1 \
                   switch.router.reducer={} traffic={kernel='barrier',method='in-network',skew_cycles=4}";
    insta::assert_snapshot!(tables(MESH, changes));
}

#[test]
fn what_a_unit_cannot_do_is_named() {
    for (changes, message) in [
        (
            "switch.router.copier={} traffic.pattern=broadcast traffic.message_flits=99",
            "a whole packet of 99",
        ),
        ("switch.router.copier={} network.routing=west-first", "adaptive routing"),
        ("traffic.operation=read network.routing=valiant", "pass a switch twice"),
        ("traffic.operation=read interface.packet_flits=2", "cuts an operation up"),
        ("traffic.operation=read switch.router.combiner.entries=4", "only single flits"),
        (
            "network={topology='single',ports=513} traffic.operation=read traffic.message_flits=1 \
             switch.router.combiner.entries=4",
            "gives a mirror 1026 inputs",
        ),
        ("switch.router.reducer.root=64", "there is no terminal 64"),
        ("switch.router.reducer={} network.routing=xy-yx", "do not form a tree"),
    ] {
        let refusal = refusal(&format!("run {MESH} {}", set(changes)));
        assert!(refusal.contains(message), "{refusal}");
    }
}
