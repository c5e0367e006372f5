//! Networks that are defined once and placed many times, and links with settings of their own.

use crate::support::*;

const CHIPLETS: &str = "hw/topologies/custom.toml";

/// Subnetworks `n0` to `n{levels}`, each a chain of some copies of the one before.
fn nested(levels: u32, copies: u32) -> String {
    let list = |items: Vec<String>| items.join(",");
    let level = |level: u32| {
        let nodes = (0..copies).map(|it| format!("{{name='c{it}',network='n{}'}}", level - 1));
        let links = (1..copies).map(|it| format!("{{between=['c{}.out','c{it}.in']}}", it - 1));
        format!(
            "subnetwork.n{level}={{topology='custom',nodes=[{}],links=[{}],\
            gateways={{in='c0.in',out='c{}.out'}}}} ",
            list(nodes.collect()),
            list(links.collect()),
            copies - 1
        )
    };
    format!(
        "subnetwork.n0={{topology='mesh',dims=[2],gateways={{in='s0',out='s1'}}}} {}
        network={{topology='custom',nodes=[{{name='all',network='n{levels}'}}]}}",
        (1..=levels).map(level).collect::<String>()
    )
}

#[test]
fn a_nested_network_runs_as_the_same_one_generated() {
    let short = "traffic.load=0.1 run.warmup=100 run.cycles=500";
    let [nested, flat] =
        [nested(2, 2), "network.dims=[8]".into()].map(|it| run(MESH, &format!("{it} {short}")));
    for key in ["messages.delivered", "hops.mean", "latency.min"] {
        assert_eq!(number(&nested, key), number(&flat, key), "{key}");
    }
    assert_near(number(&nested, "latency.mean"), number(&flat, "latency.mean"), 1.0);
}

#[test]
fn the_nearest_switch_key_gives_a_placed_switch_its_design() {
    // Each of a chiplet's 34 inputs has 4 channels, and `io` has 12 more slots in each.
    let slots = |changes: &str| {
        let bill = json(&format!("cost {CHIPLETS} {}", set(changes)));
        number(&bill, "total.buffer_slots")
    };
    let (plain, one) = (slots(""), slots("network.nodes.0.switch=io"));
    assert_eq!(one - plain, 34.0 * 4.0 * 12.0);
    assert_eq!(slots("subnetwork.chiplet.switch=io") - plain, 4.0 * (one - plain));
    let three = slots("subnetwork.chiplet.switch=io network.nodes.0.switch=router");
    assert_eq!(three - plain, 3.0 * (one - plain));
}

#[test]
fn placed_switches_keep_their_paths_in_waveforms_and_the_twin() {
    let (scratch, netlist) = (Scratch::new(), CHIPLETS);
    let (trace, waves) = (scratch.trace("0,0,10,16"), scratch.path("waves.vcd"));
    text(&format!("run {netlist} --trace {trace} --waves {waves}"));
    assert!(scratch.read("waves.vcd").contains("$scope module east_s1_0 $end"));
    text(&format!("rtl {netlist} --out {}", scratch.path("rtl")));
    assert!(scratch.read("rtl/flitwise_network.sv").contains(" s10_east_s1_0 "));
}

#[test]
fn a_mistake_in_a_hierarchy_is_named() {
    let placing = |name: &str, inner: &str| {
        format!("subnetwork.{name}={{topology='custom',nodes=[{{name='x',network='{inner}'}}]}} ")
    };
    let circle = placing("a", "b") + &placing("b", "c") + &placing("c", "b");
    for (changes, says) in [
        (&*placing("a", "a"), "subnetwork.a.nodes.0.network: `a` would contain itself"),
        (&circle, "subnetwork.b.nodes.0.network: `b` would contain itself"),
        (&nested(16, 1), "subnetwork.n16: nests more than 16 subnetworks deep"),
        (&nested(8, 100), "more than 1048576 switches in all"),
        ("subnetwork.chiplet.dims=[4000,4000]", "dims: the network and its subnetworks have more"),
        ("network.nodes.0.network=chiplets", "did you mean `chiplet`?"),
        ("network.links.0.between.0=north", "`north` is a whole network"),
        ("network.links.0.between.0=north.uplnk", "did you mean `uplink`?"),
        ("network.links.0.between.0=east.s0_0", "no path leads from `north.s0_0` to `east.s0_0`"),
        ("network.nodes.0.terminals=2", "a placed network brings its own terminals"),
        ("network.nodes.4.name=north.io", "would be a name inside the network `north`"),
        ("network.gateways.up=io", "nothing lies outside the whole network"),
        ("subnetwork.chiplet.gateways.uplink=s9_9", "gateways.uplink: unknown node `s9_9`"),
        ("subnetwork.chiplet.gateways.s0_0=s1_1", "may be taken for the name of a node"),
        ("subnetwork.chiplet.routing=table", "routing: applies only to the whole network"),
        ("subnetwork.chiplet.copies=2", "copies: applies only to the whole network"),
        ("subnetwork.chiplet={topology='omega',ports=4}", "cannot be placed"),
    ] {
        let message = refusal(&format!("check {CHIPLETS} {}", set(changes)));
        assert!(message.contains(says), "{message}");
    }
    text(&format!("check {MESH} {}", set(&nested(15, 1))));
}

const PAIR: &str = "network={topology='custom',links=[{between=['a','b'],cycles=[2,9]}],\
    nodes=[{name='a',terminals=[2,0]},{name='b',terminals=[1]}]}";

/// A lone flit takes 2 cycles on its terminals' links and 3 in each switch.
#[test]
fn terminals_take_their_listed_numbers_and_each_direction_its_own_cycles() {
    for (row, latency) in [("0,0,2,16", 5.0), ("0,2,1,16", 8.0 + 2.0), ("0,1,0,16", 8.0 + 9.0)] {
        assert_numbers(&replay(MESH, PAIR, row), &[("latency.max", latency)]);
    }
    for (change, says) in [
        ("nodes.1.terminals=[0]", "terminal 0 is listed twice"),
        ("nodes.1.terminals=[3]", "terminal 3 leaves a gap"),
        ("nodes.1.terminals=1", "lists 2 of its 3 terminals"),
        ("links.0.cycles=[1,2,3]", "does not have one item for each direction"),
    ] {
        let message = refusal(&format!("check {MESH} --set {PAIR} --set network.{change}"));
        assert!(message.contains(says), "{message}");
    }
}

/// Four slots fill before a credit is back, so a long message shows the round trip.
#[test]
fn a_credit_takes_the_cycles_of_the_direction_that_it_answers() {
    let latency = |cycles: &str| {
        let changes = format!("{PAIR} network.links.0.cycles={cycles}");
        number(&replay(MESH, &changes, "0,0,1,6400"), "latency.max")
    };
    assert_eq!(latency("[2,10]"), latency("2"));
    assert_eq!(latency("[10,2]"), latency("10"));
}
