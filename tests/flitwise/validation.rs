//! Each row of `docs/evidence.md`: a closed form or a published figure, and what is measured.

use std::fs;

use serde_json::Value;

use crate::analysis::network;
use crate::support::*;

const ACCEPTED: &str = "throughput.accepted";

/// A table of the page, as it is measured.
#[derive(Default)]
pub struct Rows(String);

impl Rows {
    #[track_caller]
    pub fn near(&mut self, case: &str, expected: f64, measured: f64, percent: f64) {
        assert_near(measured, expected, percent);
        self.0 += &format!("| {case} | {expected:.4} | {measured:.4} | {percent}% |\n");
    }

    #[track_caller]
    fn exact(&mut self, case: &str, expected: u32, measured: f64) {
        assert_eq!(measured, f64::from(expected), "{case}");
        self.0 += &format!("| {case} | {expected} | {measured} | exact |\n");
    }

    #[track_caller]
    pub fn are_a_table_of_the_page(self) {
        let page = fs::read_to_string("docs/evidence.md").unwrap().replace('\r', "") + "\n";
        assert!(page.contains(&format!("-|\n{}\n", self.0)), "the page lacks\n{}", self.0);
    }
}

fn kind(name: &str, assignments: &str) -> Value {
    run(&format!("hw/kinds/{name}.toml"), assignments)
}

/// The chance that an output is wanted, if each of `inputs` wants a random one with the chance `busy`.
fn wanted(busy: f64, inputs: i32) -> f64 {
    1.0 - (1.0 - busy / f64::from(inputs)).powi(inputs)
}

#[test]
fn head_of_line_blocking() {
    let mut rows = Rows::default();
    for (ports, cycles, expected) in [
        (2, 200_000, 0.75),
        (4, 100_000, 0.6553),
        (8, 100_000, 0.6184),
        (256, 4000, 2.0 - 2f64.sqrt()),
    ] {
        let results = run(CROSSBAR, &format!("network.ports={ports} run.cycles={cycles}"));
        rows.near(&format!("{ports} ports"), expected, number(&results, ACCEPTED), 0.5);
    }
    for arbiter in ["fixed-priority", "matrix", "random", "oldest-first"] {
        let keys = "network.ports=2 run.cycles=100000 switch.fifo.switch_allocator.arbiter";
        let results = run(CROSSBAR, &format!("{keys}={arbiter}"));
        rows.near(&format!("2 ports, {arbiter} arbiter"), 0.75, number(&results, ACCEPTED), 0.6);
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn waiting_in_queues() {
    let mut rows = Rows::default();
    for load in [0.5, 0.8] {
        let results = kind("unbounded", &format!("traffic.load={load} run.cycles=100000"));
        let expected = 15.0 / 16.0 * load / (2.0 * (1.0 - load));
        let measured = number(&results, "latency.parts.waiting");
        rows.near(&format!("at an output, N = 16, p = {load}"), expected, measured, 2.5);
    }
    let source = "traffic={pattern='neighbor',load=0.6,message_flits=4} run.cycles=100000";
    let measured = number(&run(CROSSBAR, source), "latency.parts.source_queue");
    rows.near("at a source, F = 4, p = 0.6", 0.6 * 3.0 / (2.0 * 0.4), measured, 2.0);
    rows.are_a_table_of_the_page();
}

#[test]
fn a_queue_for_each_output() {
    let mut rows = Rows::default();
    let keys = "switch.node.input_buffer.depth=unbounded switch.node.switch_allocator.iterations=1
        traffic.load=0.95 run={warmup=10000,cycles=15000}";
    let (pim, islip) = (kind("pim", keys), kind("islip", keys));
    assert_eq!(pim["saturated"], true, "the backlog is in the unbounded buffers");
    rows.near("PIM", wanted(1.0, 16), number(&pim, ACCEPTED), 0.6);
    rows.near("iSLIP", 0.95, number(&islip, ACCEPTED), 0.6);
    rows.are_a_table_of_the_page();
}

#[test]
fn dropping_the_losers() {
    let mut rows = Rows::default();
    for (radix, stages) in [(64, 1), (8, 2), (4, 3), (2, 6)] {
        let keys = format!("network.radix={radix} traffic.load=1 run.warmup=20 run.cycles=5000");
        let measured = number(&run("hw/topologies/omega.toml", &keys), ACCEPTED);
        let expected = (0..stages).fold(1.0, |busy, _| wanted(busy, radix));
        rows.near(&format!("k = {radix}, n = {stages}"), expected, measured, 0.5);
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn buses_and_crossbars() {
    let mut rows = Rows::default();
    let long = "traffic={load='saturating',message_bytes=256} run={warmup=3300,cycles=33000}";
    let hot = "traffic.pattern=hot-spot traffic.hot_terminals=[5] traffic.hot_fraction=1";
    for (case, name, ports, keys, at_once, percent) in [
        ("one bus", "buses", 64, "switch.node.bus.count=1", 1, 0.2),
        ("one bus", "buses", 256, "switch.node.bus.count=1", 1, 0.2),
        ("four buses", "buses", 64, "", 4, 1.0),
        ("crossbar, a permutation", "turnaround", 16, "traffic.pattern=bit-complement", 16, 0.2),
        ("crossbar, all to one output", "turnaround", 16, hot, 1, 0.2),
    ] {
        let results = kind(name, &format!("{long} network.ports={ports} {keys}"));
        let expected = 256.0 / 33.0 * f64::from(at_once) / f64::from(ports);
        let measured = number(&results, "throughput.accepted_bytes");
        rows.near(&format!("{case}, N = {ports}"), expected, measured, percent);
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn an_empty_network() {
    let mut rows = Rows::default();
    let (switches, wires, flits) = (15, 16, 4);
    let cut_through = wires + 3 * switches + flits - 1;
    for (method, expected) in [
        ("wormhole", cut_through),
        ("virtual-cut-through", cut_through),
        ("store-and-forward", cut_through + switches * (flits - 1)),
    ] {
        let results = replay(MESH, &format!("switch.router.switching={method}"), "0,0,63,64");
        rows.exact(&format!("latency, {method}"), expected, number(&results, "latency.mean"));
    }
    let side = 8.0;
    for (topology, each_way) in [("mesh", (side - 1.0 / side) / 3.0), ("torus", side / 4.0)] {
        let results = run(MESH, &format!("network.topology={topology} run.cycles=8000"));
        assert_near(number(&results, ACCEPTED), 0.3, 1.5);
        rows.near(
            &format!("mean hops, {topology}"),
            2.0 * each_way,
            number(&results, "hops.mean"),
            1.0,
        );
    }
    rows.are_a_table_of_the_page();
}

/// The bound is measured as the load at which a run's busiest link would be full.
#[test]
fn the_bisection() {
    let mut rows = Rows::default();
    for (topology, pattern, width, crossing) in [
        ("mesh", "uniform", 8.0, 0.5),
        ("mesh", "bit-complement", 8.0, 1.0),
        ("torus", "bit-complement", 16.0, 1.0),
    ] {
        let keys = format!("network.topology={topology} traffic.pattern={pattern}");
        let periodic = "traffic.load=0.2 traffic.message_flits=1 traffic.arrivals=periodic";
        let results = run(MESH, &format!("{keys} {periodic} run.cycles=10000"));
        let measured = number(&results, ACCEPTED) / number(&results, "busiest_links.0.utilization");
        rows.near(
            &format!("{topology}, {pattern}"),
            2.0 * width / (64.0 * crossing),
            measured,
            5.0,
        );
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn a_hot_spot() {
    let mut rows = Rows::default();
    for share in [0.05, 0.125] {
        let keys = format!("switch.cell.combiner.entries=0 traffic.hot_fraction={share}");
        let results = run("hw/combining-omega.toml", &format!("{keys} run.cycles=4000"));
        assert_eq!(results["operations"]["verified"], true);
        let measured = number(&results, "operations.rate");
        rows.near(&format!("h = {share}"), 1.0 / (1.0 + share * 63.0), measured, 4.0);
    }
    rows.are_a_table_of_the_page();
}

#[test]
#[ignore = "moves tens of millions of pixels"]
fn smoothing_an_image() {
    let mut rows = Rows::default();
    let mesh = "network.dims=[16,16]";
    let ring = "network={topology='ring',nodes=256,routing='shortest-path'}";
    for (name, network, layout, window, published) in [
        ("mesh", mesh, "squares", 3, 1028),
        ("ring", ring, "squares", 3, 8708),
        ("mesh", mesh, "rows", 3, 139_264),
        ("ring", ring, "rows", 3, 8192),
        ("mesh", mesh, "squares", 21, 10_640),
        ("ring", ring, "rows", 21, 81_920),
    ] {
        let keys = format!("traffic.image=4096 traffic.layout={layout} traffic.window={window}");
        let results = run("hw/kernels/smoothing.toml", &format!("{network} {keys}"));
        let measured = number(&results, "kernel.transfers");
        rows.exact(&format!("{name}, {layout}, window {window}"), published, measured);
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn graphs() {
    let mut rows = Rows::default();
    for (case, keys, diameter, bisection) in [
        ("8x8 mesh", "'mesh',dims=[8,8]", 2 * (8 - 1), Some(8)),
        ("8x8x8 torus", "'torus',dims=[8,8,8]", 3 * 8 / 2, Some(2 * 8 * 8)),
        ("8x8x8 pruned torus", "'pruned-torus',dims=[8,8,8]", 3 * 8 / 2, None),
        ("hypercube, n = 7", "'hypercube',order=7", 7, Some(1 << 6)),
        ("twisted cube, n = 7", "'twisted-cube',order=7", 7u32.div_ceil(2), None),
        (
            "cube-connected cycles, n = 4",
            "'cube-connected-cycles',order=4",
            2 * 4 + 4 / 2 - 2,
            None,
        ),
        ("star graph, n = 5", "'star-graph',order=5", 3 * (5 - 1) / 2, None),
    ] {
        let found = json(&format!("inspect {}", network(keys)));
        rows.exact(&format!("{case}: diameter"), diameter, number(&found, "diameter"));
        if let Some(width) = bisection {
            let measured = number(&found, "bisection_width.upper");
            rows.exact(&format!("{case}: bisection width"), width, measured);
        }
    }
    rows.are_a_table_of_the_page();
}

#[test]
fn permutations_and_faults() {
    let mut rows = Rows::default();
    for (name, keys, expected) in
        [("omega", "'omega',ports=8", 1 << 12), ("Benes", "'benes',ports=8", (1..=8).product())]
    {
        let census = json(&format!("permute {} --all", network(keys)));
        assert_numbers(&census, &[("permutations", 40320.0), ("not_proved_least", 0.0)]);
        rows.exact(
            &format!("permutations in one pass, {name}"),
            expected,
            number(&census, "one_pass"),
        );
    }
    for (topology, hops, tolerated) in [("multistage-cube", 16, 0), ("extra-stage-cube", 24, 24)] {
        let found =
            json(&format!("faults {} --links 1", network(&format!("'{topology}',ports=8"))));
        assert_numbers(&found, &[("cases", f64::from(hops))]);
        let case = format!("hops of {hops} whose failure is tolerated, {topology}");
        rows.exact(&case, tolerated, number(&found, "tolerated"));
    }
    rows.are_a_table_of_the_page();
}
