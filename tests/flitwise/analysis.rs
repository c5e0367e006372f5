//! `inspect`, and the same figures beside a run's.

use std::fs;

use itertools::iproduct;
use serde_json::{Value, json};

use crate::support::*;

/// The arguments for the mesh's switches in another network.
pub fn network(keys: &str) -> String {
    format!("{MESH} --set network={{topology={keys}}}")
}

fn inspect(netlist: &str, assignments: &str) -> Value {
    json(&format!("inspect {netlist} {}", set(assignments)))
}

#[test]
fn each_family_has_its_known_figures() {
    for (keys, [switches, links, degree, diameter], average, bisection) in [
        ("'ring',nodes=16", [16, 16, 2, 8], 4.266667, Some(2)),
        ("'mesh',dims=[8,8]", [64, 112, 4, 14], 5.333333, Some(8)),
        ("'mesh',dims=[5,5]", [25, 40, 4, 8], 3.333333, Some(6)),
        ("'torus',dims=[8,8]", [64, 128, 4, 8], 4.063492, Some(16)),
        ("'torus',dims=[8,8,8]", [512, 1536, 6, 12], 6.011742, Some(128)),
        ("'torus',dims=[100,100,100]", [1_000_000, 3_000_000, 6, 150], 75.000075, Some(20_000)),
        ("'pruned-torus',dims=[8,8,8]", [512, 1024, 4, 12], 6.230920, None),
        ("'hypercube',order=5", [32, 80, 5, 5], 2.580645, Some(16)),
        ("'twisted-cube',order=5", [32, 80, 5, 3], 2.241935, Some(16)),
        ("'generalized-hypercube',dims=[4,4]", [16, 48, 6, 2], 1.6, Some(16)),
        ("'cube-connected-cycles',order=3", [24, 36, 3, 6], 3.217391, Some(4)),
        ("'star-graph',order=4", [24, 36, 3, 4], 2.695652, Some(8)),
        ("'macro-star',blocks=2,block_size=2", [120, 180, 3, 8], 4.823529, None),
        ("'binary-tree',levels=5", [31, 30, 3, 8], 4.954839, Some(1)),
        ("'pyramid',levels=3", [21, 48, 7, 4], 2.247619, Some(8)),
        ("'mesh-of-trees',side=4", [40, 48, 3, 8], 4.707692, Some(4)),
        ("'omega',ports=8", [12, 16, 2, 2], 2.0, None),
        ("'fat-tree',ports=8", [12, 16, 4, 4], 20.0 / 7.0, Some(4)),
    ] {
        let found = inspect(&network(keys), "");
        let counts =
            ["switches", "links", "degree", "diameter"].map(|key| number(&found, key) as u32);
        assert_eq!(counts, [switches, links, degree, diameter], "{keys}");
        assert_near(number(&found, "average_distance"), average, 0.0001);
        let [lower, upper] =
            ["lower", "upper"].map(|it| number(&found["bisection_width"], it) as u32);
        assert!(
            bisection.map_or((1..=upper).contains(&lower), |it| (lower, upper) == (it, it)),
            "{keys}"
        );
    }
}

#[test]
fn the_extra_stage_gives_every_pair_a_second_path() {
    for (keys, paths) in [("'multistage-cube',ports=16", 1), ("'extra-stage-cube',ports=16", 2)] {
        let expected = json!({"links": paths, "switches": paths, "sampled": false});
        assert_eq!(inspect(&network(keys), "")["disjoint_paths"], expected);
    }
}

#[test]
fn a_theorem_is_given_only_where_its_premise_holds() {
    let given = |keys, changes| {
        let found = inspect(&network(keys), changes);
        let theorems = ["average_distance", "least_bisection_width", "least_throughput"];
        let theorems = theorems.map(|key| !found["theorems"][key].is_null());
        (theorems, ["moore_bound", "path_establishment"].map(|key| !found[key].is_null()))
    };
    assert_eq!(given("'mesh',dims=[4,4]", ""), ([false; 3], [true; 2]));
    assert_eq!(given("'torus',dims=[4,6]", ""), ([true, false, false], [true; 2]));
    assert_eq!(
        given("'torus',dims=[4,4]", "network.routing=valiant"),
        ([true, true, false], [true, false])
    );
    assert_eq!(given("'omega',ports=8", ""), ([false; 3], [false; 2]));
    let all_port = |ports| inspect(&network("'hypercube',order=4"), ports)["theorems"].clone();
    assert!(all_port("interface.ports=3")["least_throughput"].is_null());
    assert_numbers(
        &all_port("interface.ports=4"),
        &[("least_throughput", 1.0), ("most_total_exchange_steps", 60.0)],
    );
    let cube = inspect(&network("'hypercube',order=4"), "");
    assert_eq!(cube["moore_bound"], json!({"least_diameter": 2, "most_switches": 161}));
    assert_near(number(&cube, "theorems.least_bisection_width"), 64.0 / 15.0, 1e-9);
}

#[test]
fn a_network_without_a_routing_still_has_its_graph_figures() {
    let ring = format!("inspect {CROSSBAR} --json --set network={{topology='ring',nodes=8}}");
    let outcome = flitwise(&ring);
    assert!(outcome.stderr.contains("needs 2 virtual channels"), "{}", outcome.stderr);
    assert_eq!((outcome.status, number(&outcome.json(), "diameter")), (0, 4.0));
    assert!(outcome.json()["throughput_bound"].is_null());
    assert!(refusal(&format!("{ring} --set network.routing=nearest")).contains("unknown routing"));
}

#[test]
fn the_zero_load_latency_is_that_of_lone_messages_in_every_kind_of_switch() {
    let slower = "link.cycles=2 interface.link_cycles=3 interface.setup_cycles=5";
    for file in fs::read_dir("hw/kinds").unwrap().map(|it| it.unwrap().path().display().to_string())
    {
        let (scratch, terminals) =
            (Scratch::new(), number(&inspect(&file, ""), "terminals") as u32);
        let rows = (0..terminals * terminals)
            .map(|it| format!("{},{},{},1 ", 500 * it, it / terminals, it % terminals));
        let trace = scratch.trace(&rows.collect::<String>());
        let changes = if file.contains("on-off") { "" } else { slower };
        let ideal = inspect(&file, &format!("{changes} traffic={{load=0.1,message_bytes=1}}"));
        let measured = json(&format!("run {file} {} --trace {trace}", set(changes)));
        let [ideal, measured] =
            [number(&ideal, "zero_load_latency"), number(&measured, "latency.mean")];
        // These messages meet another clock in only one of its phases.
        let slack = if file.contains("clock-") { 0.5 } else { 1e-6 };
        assert!((ideal - measured).abs() < slack, "{file}: {ideal}, {measured}");
    }
}

#[test]
fn the_zero_load_latency_follows_the_phases_of_a_fractional_speedup() {
    let scratch = Scratch::new();
    // Every pair, in each of ten phases.
    let row = |it: u32| format!("{},{},{},48 ", 101 * it, it / 10 / 6, it / 10 % 6);
    let trace = scratch.trace(&(0..360).map(row).collect::<String>());
    let routers = ["vc_allocator.cycles=1", "vc_allocator.cycles=0"];
    // The first has a closed form, and the second is traced.
    let routings = ["dimension-order", "shortest-path"];
    for (speedup, router, routing) in iproduct!([1.2, 1.5, 2.5], routers, routings) {
        let keys = format!(
            "network.dims=[3,2] network.routing={routing} traffic.message_flits=3 switch.router.{router} \
             switch.router.output_buffer.depth=4 switch.router.crossbar.clock_speedup={speedup}"
        );
        let measured = json(&format!("run {MESH} {} --trace {trace}", set(&keys)));
        let ideal = number(&inspect(MESH, &keys), "zero_load_latency");
        assert!((ideal - number(&measured, "latency.mean")).abs() < 1e-6, "{keys}: {ideal}");
    }
}

#[test]
fn later_flits_follow_at_the_slowest_pace_or_are_stored() {
    for (kind, changes) in [
        ("store-and-forward", ""),
        ("store-and-forward-output", ""),
        ("virtual-cut-through", ""),
        ("circuit", ""),
        ("narrow-link", ""),
        ("bus", "switch.node.bus.flit_cycles=3"),
        ("virtual-cut-through", "interface.accept_cycles=3 interface.slow_terminals=[1,2]"),
    ] {
        let file = format!("hw/kinds/{kind}.toml");
        let ideal = inspect(&file, &format!("{changes} traffic={{load=0.1,message_bytes=32}}"));
        let terminals = number(&ideal, "terminals") as u32;
        let rows = (0..terminals * terminals)
            .map(|it| format!("{},{},{},32 ", 500 * it, it / terminals, it % terminals));
        let measured = replay(&file, changes, &rows.collect::<String>());
        assert_near(number(&ideal, "zero_load_latency"), number(&measured, "latency.mean"), 1e-5);
    }
}

#[test]
fn the_busiest_link_gives_the_textbook_bounds() {
    for (changes, bound) in [
        ("", 0.5),
        ("network.topology=torus", 1.0),
        ("traffic.pattern=transpose", 1.0 / 7.0),
        ("traffic.pattern=transpose network.routing=xy-yx", 2.0 / 7.0),
        ("traffic.pattern=bit-complement", 0.25),
        ("traffic.pattern=bit-complement network.routing=minimal-adaptive", 0.25),
        ("traffic.pattern=tornado network.topology=torus", 1.0 / 3.0),
        ("network.routing=minimal-adaptive", 0.5),
        ("traffic.pattern=hot-spot traffic.hot_terminals=[9] traffic.hot_fraction=0.1", 1.0 / 7.3),
        ("traffic.classes=[{load=0.3,pattern='bit-complement',message_flits=1}]", 1.0 / 3.0),
    ] {
        assert_near(number(&inspect(MESH, changes), "throughput_bound"), bound, 1e-5);
    }
    let buses = inspect("hw/kinds/bus.toml", "switch.node.bus={count=3,flit_cycles=2}");
    assert_numbers(&buses, &[("throughput_bound", 3.0 / 32.0)]);
    assert_eq!(buses["bottleneck"], json!({"from": "switch", "to": null}));
    assert!(inspect("hw/kinds/deflection.toml", "")["throughput_bound"].is_null());
}

#[test]
fn a_light_run_loads_its_busiest_link_as_the_bound_says() {
    for routing in ["dimension-order", "xy-yx", "valiant", "romm", "shortest-path"] {
        let changes = "network.dims=[4,4] traffic={load=0.1,pattern='transpose',message_flits=1}";
        let changes = format!("{changes} network.routing={routing}");
        let (results, ideal) = (run(MESH, &changes), inspect(MESH, &changes));
        let expected = 0.1 / number(&ideal, "throughput_bound");
        assert_near(number(&results, "busiest_links.0.utilization"), expected, 5.0);
        let lone = number(&results, "latency.parts.propagation");
        assert_near(number(&ideal, "zero_load_latency"), lone, 1.0);
    }
}

#[test]
fn an_adaptive_routing_is_bounded_by_its_choices_and_cannot_pass_the_bound() {
    let transpose =
        |routing| format!("network.dims=[4,4] traffic.pattern=transpose network.routing={routing}");
    let bound = |routing| number(&inspect(MESH, &transpose(routing)), "throughput_bound");
    // Six sources on each side of the diagonal cross it by six links; west-first leaves half no choice.
    assert_near(bound("west-first"), 1.0 / 3.0, 1e-5);
    assert_near(bound("minimal-adaptive"), 1.0, 1.0);
    let beyond = format!("{} traffic.load={}", transpose("west-first"), 1.1 * bound("west-first"));
    assert_eq!(run(MESH, &beyond)["saturated"], true);
}

#[test]
fn parts_copies_ports_and_replies_load_the_busiest_link_as_the_bound_says() {
    let light = "network.dims=[4,4] traffic={load=0.2,message_flits=1}";
    let hot = "traffic.pattern=hot-spot traffic.hot_terminals=[5] traffic.hot_fraction=0.5";
    let second = "traffic.classes=[{load=0.3,pattern='bit-complement',message_flits=1}]";
    for (changes, bound) in [
        ("partition.parts=[2,2] traffic.part=3".into(), 0.25),
        ("partition.parts=[1,2] traffic.pattern=bit-complement".into(), 0.5),
        ("network.copies=2 traffic.pattern=bit-complement".into(), 1.0),
        (format!("network.copies=2 routing.class_copies=[0,1] {second}"), 0.5 * 0.5 / 0.3),
        ("network.dims=[2,2] interface.ports=4".into(), 2.0),
        // Terminal 5 answers half of all requests, and a sixteenth of the rest, with 3 flits each.
        (
            format!("{hot} traffic.load=0.02 traffic.reply={{message_flits=3}}"),
            4.0 / (1.0 + 3.0 * 8.5),
        ),
        (
            "traffic.pattern=transpose traffic.load=0.03 traffic.reply={message_flits=2}".into(),
            1.0 / 3.0,
        ),
    ] {
        let changes = format!("{light} {changes}");
        let (results, ideal) = (run(MESH, &changes), inspect(MESH, &changes));
        assert_near(number(&ideal, "throughput_bound"), bound, 1e-5);
        let expected = number(&results, "throughput.offered") / bound;
        assert_near(number(&results, "busiest_links.0.utilization"), expected, 6.0);
        let part = |name| number(&results["latency"]["parts"], name);
        let lone = part("propagation") + part("pipeline");
        assert_near(number(&ideal, "zero_load_latency"), lone, 1.0);
    }
}

#[test]
fn a_run_gives_the_ideal_figures_or_says_why_not() {
    let short = "run={warmup=0,cycles=200}";
    assert_numbers(&run(MESH, short), &[("zero_load_latency", 29.0), ("throughput_bound", 0.5)]);
    for (changes, why) in [
        ("network.routing=valiant", "`flitwise inspect`"),
        ("fault=[{random_links=1}]", "faults"),
        ("routing.central={}", "controller"),
        ("traffic.pattern=broadcast", "multicast"),
    ] {
        let summary = text(&format!("run {MESH} {}", set(&format!("{short} {changes}"))));
        let line = summary.lines().find(|line| line.starts_with("ideal")).unwrap();
        assert!(line.contains("left out") && line.contains(why), "{line}");
    }
    assert!(replay(MESH, "", "0,0,1,16").get("zero_load_latency").is_none());
}

#[test]
fn the_drawing_has_each_link_once_and_names_stay_text() {
    let scratch = Scratch::new();
    let custom = r#"[network]
        topology = "custom"
        nodes = [{ name = 'a"]; x -> y \N &lt;', terminals = 1 }, { name = "node", terminals = 1 }]
        links = [{ between = ['a"]; x -> y \N &lt;', "node"] }]"#;
    let switches = fs::read_to_string(CROSSBAR).unwrap();
    let netlist = scratch
        .write("net.toml", &format!("{}{custom}", switches.split("[network]").next().unwrap()));
    text(&format!("inspect {netlist} --dot {}", scratch.path("net.dot")));
    let expected = r#"digraph network {
    s0 [label="a\"]; x -> y \\N &amp;lt;", shape=box];
    s1 [label="node", shape=box];
    t0 [label="terminal0", shape=plaintext];
    t1 [label="terminal1", shape=plaintext];
    s0 -> s1 [dir=none];
    t0 -> s0 [dir=none];
    t1 -> s1 [dir=none];
}
"#;
    assert_eq!(scratch.read("net.dot"), expected);
    assert!(refusal(&format!("inspect {netlist} --dot {netlist}")).contains("would overwrite"));
    let omega = text(&format!("inspect {} --dot /dev/stdout", network("'omega',ports=8")));
    assert_eq!(
        omega
            .lines()
            .filter(|it| it.contains("->") && it.ends_with(';') && !it.contains('['))
            .count(),
        32
    );
}
