//! The bound of a link whose buffer is shorter than its credit loop, held to simulation.

use itertools::iproduct;
use serde_json::Value;

use crate::support::*;

const WORMHOLE: &str = "hw/kinds/wormhole.toml";
const DEPTH: &str = "switch.node.input_buffer.depth";
/// Two switches of no cycles, whose terminals send to each other as fast as they can.
const PAIR: &str = "network={topology='mesh',dims=[2]} link.cycles=5 run={warmup=200,cycles=2000}
    traffic={pattern='bit-complement',load='saturating',message_flits=1}
    switch.node={input_buffer={depth=2},switch_allocator={kind='separable-output-first',cycles=0},crossbar={cycles=0}}";

fn inspect(netlist: &str, keys: &str) -> Value {
    json(&format!("inspect {netlist} {}", set(keys)))
}

fn accepted(netlist: &str, keys: &str) -> f64 {
    number(&run(netlist, keys), "throughput.accepted")
}

#[test]
fn the_summary_names_the_depth_that_a_long_link_needs() {
    let summary = text(&format!("run {WORMHOLE} {} --set run.cycles=20000", set(PAIR)));
    for words in [
        "no load above 0.2000, which fills the credit loop of s0 -> s1",
        "10 cycles, which hold s0 -> s1 to 0.2000 flits a cycle on 1 VC",
        "needs switch.node.input_buffer.depth = 10 or more, not 2",
    ] {
        assert!(summary.contains(words), "{summary}");
    }
    assert!(
        !text(&format!("run {WORMHOLE} {}", set(&format!("{PAIR} {DEPTH}=10")))).contains("loop")
    );
}

#[test]
fn the_bound_is_met_and_the_depth_that_is_named_is_the_least_that_fills_the_link() {
    let channels = "switch.node.input_buffer.virtual_channels=3 switch.node.vc_allocator={kind='separable-output-first',cycles=0}";
    for more in [
        "",
        "link.credit_cycles=3",
        "switch.node.switch_allocator.cycles=1 switch.node.crossbar.cycles=2",
        "switch.node.input_latch.cycles=1 switch.node.input_buffer.cycles=2",
        "link.cycles=1 interface.link_cycles=4",
        "link.cycles=1 interface.send_cycles=3",
        "link.cycles=1 interface.credits=1 interface.credit_cycles=2",
        channels,
    ] {
        let keys = format!("{PAIR} {more}");
        let ideal = inspect(WORMHOLE, &keys);
        assert_near(accepted(WORMHOLE, &keys), number(&ideal, "throughput_bound"), 1.0);
        let limit = &ideal["bottleneck"]["credit_loop"];
        let (key, needed) = (limit["key"].as_str().unwrap(), number(limit, "depth_needed"));
        let [short, enough] =
            [needed - 1.0, needed].map(|it| accepted(WORMHOLE, &format!("{keys} {key}={it}")));
        assert!(short < 0.99 && enough > 0.999, "{more}: {short}, {enough}");
    }
}

#[test]
fn no_kind_of_switch_or_flow_control_passes_the_bound() {
    let pair = "network={topology='mesh',dims=[2]} run={warmup=100,cycles=1000} traffic={pattern='bit-complement',load='saturating'}";
    let cases = [(1, 1, 1), (2, 5, 1), (4, 5, 4), (8, 2, 3), (8, 9, 1)];
    let mut limited = 0;
    for (kind, (depth, cycles, flits)) in iproduct!(files_in("hw/kinds".as_ref()), cases) {
        let keys =
            format!("{pair} {DEPTH}={depth} link.cycles={cycles} traffic.message_flits={flits}");
        let outcome = flitwise(&format!("run {} {} --json", kind.display(), set(&keys)));
        // Some kinds have no input buffer, or need a deeper one.
        if outcome.status == 2 {
            continue;
        }
        let ideal = inspect(kind.to_str().unwrap(), &keys);
        let Some(bound) = ideal["throughput_bound"].as_f64() else { continue };
        let accepted = number(&outcome.json(), "throughput.accepted");
        // A window may open just before one buffer's worth of flits, and close just after another.
        assert!(
            accepted <= bound + f64::from(depth) / 1000.0,
            "{kind:?} {keys}: {accepted}, {bound}"
        );
        limited += u32::from(ideal["bottleneck"].get("credit_loop").is_some());
    }
    assert!(limited > 60, "{limited}");
}

#[test]
fn a_network_is_bound_by_the_credits_of_the_vcs_that_its_routes_take() {
    let shallow = "switch.router.input_buffer={virtual_channels=2,depth=1} link.cycles=8 run={warmup=500,cycles=3000}
        traffic={load='saturating',message_flits=1}";
    // A head is in its slot for 8 + 8 cycles of link, 3 of the two switches, and 1 of VC allocation.
    let mesh = format!("{shallow} network.dims=[4,4]");
    assert_near(number(&inspect(MESH, &mesh), "throughput_bound"), 2.0 / 20.0, 1e-5);
    assert!((0.05..0.1).contains(&accepted(MESH, &mesh)));
    // The dateline leaves a packet one of the two.
    let ring = format!("{shallow} network={{topology='torus',dims=[6]}} traffic.pattern=neighbor");
    assert_near(number(&inspect(MESH, &ring), "throughput_bound"), 1.0 / 20.0, 1e-5);
    assert_near(accepted(MESH, &ring), 1.0 / 20.0, 1.0);
}

#[test]
fn a_trace_of_long_packets_is_told_the_depth_for_one_vc() {
    let keys = "network.dims=[2] link.cycles=4";
    let results = replay(MESH, keys, "0,0,1,16000");
    assert_numbers(&results, &[("credit_limited.credit_loop.channels", 1.0)]);
    let needed = number(&results, "credit_limited.credit_loop.depth_needed");
    let freed =
        replay(MESH, &format!("{keys} switch.router.input_buffer.depth={needed}"), "0,0,1,16000");
    assert!(number(&results, "latency.parts.waiting") > 1500.0);
    assert_eq!((number(&freed, "latency.parts.waiting"), freed.get("credit_limited")), (0.0, None));
    assert_eq!(run(MESH, "run.cycles=2000").get("credit_limited"), None);
}

#[test]
fn elastic_links_and_clock_crossings_keep_to_the_rate_of_their_loops() {
    let pair = "network={topology='custom',nodes=[{name='a',terminals=1},{name='b',terminals=1}],links=[{between=['a','b']}]}";
    let slow = |ratio| format!("clock.slow.ratio={ratio} network.nodes.1.clock=slow");
    for more in [
        "link.flow_control=elastic switch.node.input_latch.cycles=1 switch.node.route_lookup.cycles=2".into(),
        format!("{} link.cycles=1 {DEPTH}=3 interface.credits=1", slow(0.3)),
        slow(0.5),
        slow(0.6),
    ] {
        let keys = format!("{PAIR} {pair} traffic.message_flits=2 {more}");
        let (ideal, results) = (inspect(WORMHOLE, &keys), json(&format!("run {WORMHOLE} {} --links", set(&keys))));
        let full = &ideal["bottleneck"];
        let is_it = |it: &&Value| it["from"] == full["from"] && it["to"] == full["to"];
        let link = results["links"].as_array().unwrap().iter().find(is_it).unwrap();
        let share = number(link, "flits") / 2000.0 / number(&ideal, "throughput_bound");
        assert!((0.5..1.005).contains(&share), "{more}: {share}");
    }
}
