//! Every topology's example runs, is proved free of deadlock, and can be billed and packed.

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

fn example(name: &str) -> String {
    format!("hw/topologies/{name}.toml")
}

fn examples() -> Vec<String> {
    let files = fs::read_dir("hw/topologies").unwrap().map(|entry| entry.unwrap().path());
    let netlists = files.filter(|path| path.extension() == Some("toml".as_ref()));
    netlists.map(|path| path.display().to_string()).collect()
}

#[test]
fn every_topology_has_an_example_and_a_row_in_the_manual() {
    let error = refusal(&format!("run {MESH} --set network.topology=?"));
    let names: BTreeSet<_> =
        error.split_once("one of").unwrap().1.split('`').skip(1).step_by(2).collect();
    let manual = fs::read_to_string("docs/topologies.md").unwrap();
    assert!(names.len() > 25 && !error.contains("..."), "{error}");
    for name in names {
        let netlist = fs::read_to_string(example(name)).expect(name);
        assert!(netlist.contains(&format!("topology = \"{name}\"")), "{name}");
        assert!(manual.contains(&format!("[`{name}`](../{})", example(name))), "{name}");
    }
}

#[test]
fn every_example_is_safe_carries_its_load_and_keeps_moving_when_saturated() {
    for netlist in examples() {
        assert_eq!(json(&format!("check {netlist}"))["deadlock_free"], true, "{netlist}");
        let light = run(&netlist, "run.warmup=200 run.cycles=1000");
        let [created, delivered, dropped] = ["created", "delivered", "dropped"]
            .map(|key| number(&light, &format!("messages.{key}")));
        assert!(light["saturated"] == false && delivered > 100.0, "{netlist}");
        assert_eq!(created, delivered + dropped, "{netlist}");
        assert_eq!(dropped > 0.0, netlist.contains("omega"), "{netlist}");
        let full = run(&netlist, "run.warmup=500 run.cycles=500 traffic.load=saturating");
        assert_eq!(full["deadlock"], false, "{netlist}");
        let [light, full] = [light, full].map(|results| number(&results, "throughput.accepted"));
        assert!(full > light, "{netlist} takes {full} when saturated, and {light} when not");
    }
}

#[test]
fn a_direct_networks_default_routing_keeps_packets_longer_than_a_buffer_moving() {
    for network in [
        "'ring',nodes=16",
        "'mesh',dims=[5,5]",
        "'torus',dims=[8,8]",
        "'torus',dims=[8,8,8]",
        "'pruned-torus',dims=[8,8,8]",
        "'hypercube',order=5",
        "'twisted-cube',order=5",
        "'generalized-hypercube',dims=[4,4]",
        "'cube-connected-cycles',order=3",
        "'star-graph',order=4",
        "'macro-star',blocks=2,block_size=2",
        "'binary-tree',levels=5",
        "'pyramid',levels=3",
        "'mesh-of-trees',side=4",
    ] {
        let changes = format!(
            "network={{topology={network}}} traffic={{load='saturating',message_flits=6}}
            run.warmup=500 run.cycles=500"
        );
        text(&format!("check {MESH} {}", set(&changes)));
        let results = run(MESH, &changes);
        assert_eq!(number(&results, "messages.dropped"), 0.0, "{network}");
        assert!(number(&results, "throughput.accepted") >= 0.02, "{network}");
    }
}

#[test]
fn a_pruned_torus_is_routed_in_order_whatever_its_sizes_if_it_has_the_channels() {
    let pruned = |dims| format!("network={{topology='pruned-torus',dims=[{dims}]}}");
    for dims in ["4,4,4", "5,6,7", "2,5,3", "3,1,2", "6,2,5", "1,4,2"] {
        for (channels, routing) in [(2, "table"), (3, "dimension-order"), (5, "dimension-order")] {
            let changes =
                format!("{} switch.router.input_buffer.virtual_channels={channels}", pruned(dims));
            assert_eq!(json(&format!("check {MESH} {}", set(&changes)))["routing"], routing);
        }
    }
    // Half of the switches have x links, so those carry twice what they do in a full torus.
    let inspected = json(&format!("inspect {MESH} {}", set(&pruned("8,8,8"))));
    assert_near(number(&inspected, "throughput_bound"), 0.5, 0.01);
}

#[test]
fn every_example_is_billed_and_packed() {
    for netlist in examples() {
        let packed = |switches: u32| {
            let changes = format!("package.chip.switches={switches} placement.mm_per_cycle=10");
            json(&format!("cost {netlist} {}", set(&changes)))
        };
        let (apart, in_fours, whole) = (packed(1), packed(4), packed(1000));
        let switches = number(&apart, "package.chip.count");
        assert!(number(&apart, "total.links") >= switches - 1.0, "{netlist}");
        let chips = number(&in_fours, "package.chip.count");
        assert!((switches / 4.0..=(switches / 2.0).ceil()).contains(&chips), "{netlist}: {chips}");
        assert_numbers(&whole, &[("package.chip.count", 1.0), ("package.chip.links", 0.0)]);
    }
}

#[test]
fn crosspoints_follow_the_closed_forms() {
    for (name, links, crosspoints) in [
        ("omega", 5 * 64, 2 * 64 * 6),
        ("benes", 6 * 16, 4 * 8 * 7),
        ("clos", 2 * 6 * 7, 2 * 6 * 4 * 7 + 7 * 6 * 6),
        ("fat-tree", 2 * 64, 32 * 8 * 8 + 16 * 4 * 4),
    ] {
        let expected =
            [("total.links", f64::from(links)), ("total.crosspoints", crosspoints.into())];
        assert_numbers(&json(&format!("cost {}", example(name))), &expected);
    }
}

/// A lone flit takes 2 cycles on its terminals' links, 3 in each switch, and its hops' own.
#[test]
fn a_lone_flit_pays_each_links_own_cycles() {
    for (name, source, destination, hops) in [
        ("torus", 0, 5, &[2][..]),
        ("flattened-butterfly", 0, 8 * 2 + 7, &[6, 2]),
        ("concentrated-mesh", 0, 63, &[4, 2, 4, 2]),
        ("dragonfly", 0, 71, &[2, 8, 2]),
        ("edge-list", 0, 10, &[3]),
        ("custom", 0, 10, &[1, 4, 4]),
    ] {
        let results = replay(&example(name), "", &format!("0,{source},{destination},16"));
        let latency = 2 + 3 * (hops.len() + 1) + hops.iter().sum::<usize>();
        assert_numbers(
            &results,
            &[("hops.mean", hops.len() as f64), ("latency.max", latency as f64)],
        );
    }
}

#[test]
fn an_edge_list_is_blamed_by_line_and_never_overwritten() {
    let scratch = Scratch::new();
    let list = scratch.write("links.txt", "0 1\n1 2\n2 two 2 2\n");
    let network = format!("--set network={{topology='edge-list',file='{list}'}}");
    assert!(refusal(&format!("run {MESH} {network}")).contains("links.txt:3: `2` is beyond"));
    scratch.write("links.txt", "0 1\n");
    refusal(&format!("run {MESH} {network} --record {list}"));
    assert_eq!(scratch.read("links.txt"), "0 1\n");
}

#[test]
fn a_leaf_spine_is_bound_by_its_uplinks_and_uses_them_all() {
    for (spines, routing, bound) in [
        (2, "nearest-common-ancestor", 0.25),
        (3, "romm", 0.375),
        (8, "nearest-common-ancestor", 1.0),
    ] {
        let changes = format!(
            "network.spines={spines} network.routing={routing} traffic.pattern=bit-complement \
             traffic.load=saturating switch.router.input_buffer.depth=16 run.cycles=2000"
        );
        let inspected = json(&format!("inspect {} {}", example("leaf-spine"), set(&changes)));
        assert_numbers(
            &inspected,
            &[("links", f64::from(8 * spines)), ("throughput_bound", bound)],
        );
        let accepted = number(&run(&example("leaf-spine"), &changes), "throughput.accepted");
        assert!((0.85 * bound..1.005 * bound).contains(&accepted), "{spines}: {accepted}");
    }
}

/// Al-Fares, Loukissas and Vahdat (2008): k^3/4 hosts on 5k^2/4 switches of k ports.
#[test]
fn the_fat_tree_of_k_port_switches_has_full_bandwidth() {
    for k in [4.0f64, 6.0, 8.0] {
        let (hosts, switches) = (k * k * k / 4.0, 5.0 * k * k / 4.0);
        let changes = set(&format!(
            "network.radix={} network.ports={hosts} traffic.pattern=tornado",
            k / 2.0
        ));
        let on = |command| json(&format!("{command} {} {changes}", example("fat-tree-of-pods")));
        let figures = [
            ("switches", switches),
            ("links", 2.0 * hosts),
            ("diameter", 4.0),
            ("throughput_bound", 1.0),
        ];
        assert_numbers(&on("inspect"), &figures);
        assert_eq!(number(&on("cost"), "total.crosspoints"), switches * k * k);
        assert_eq!(on("permute --pattern random-permutation")["passes"], 1);
    }
    let said = refusal(&format!("check {} --set network.ports=100", example("fat-tree-of-pods")));
    assert!(said.contains("3 levels with a `radix` of 4 take 64 or 128"), "{said}");
}

#[test]
fn only_some_switches_of_an_edge_list_need_terminals() {
    let scratch = Scratch::new();
    let list = scratch.write("links.txt", "1 9\n2 9\n3 9\n");
    let inspect = |on: &str| {
        let network =
            format!("topology='edge-list',file='{list}',concentration=2,terminals_on={on}");
        format!("inspect {MESH} --set network={{{network}}}")
    };
    for (on, terminals) in [("'1-3'", 6.0), ("[3,'s1',1]", 4.0), ("'s*'", 8.0)] {
        assert_numbers(&json(&inspect(on)), &[("terminals", terminals), ("switches", 4.0)]);
    }
    assert!(refusal(&inspect("[1,4]")).contains("terminals_on.1: unknown node `s4`"));
    assert!(refusal(&inspect("'leaf*'")).contains("names no switch"));
}
