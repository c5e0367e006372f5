//! One-way tori, copies that run the other way, and orders of dimensions.

use itertools::Itertools;

use crate::support::*;

const TWO_WAYS: &str = "hw/routings/one-way-torus.toml";

/// The switches that each message of a trace passes.
fn paths(netlist: &str, keys: &str, rows: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let (trace, hops) = (scratch.trace(rows), scratch.path("hops.csv"));
    text(&format!("run {netlist} {} --trace {trace} --hops {hops}", set(keys)));
    let rows = scratch.table("hops.csv").into_iter().filter(|row| row["to"].starts_with('s'));
    let messages = rows.into_group_map_by(|row| row["id"].clone()).into_iter();
    let path = |rows: Vec<Row>| rows.iter().map(|row| row["to"].replace("_copy", "/")).join(" ");
    messages.sorted_by_key(|it| it.0.clone()).map(|it| path(it.1)).collect()
}

#[test]
fn one_copy_goes_right_then_down_and_the_other_up_then_left() {
    let on = |copy| paths(TWO_WAYS, &format!("routing.class_copies=[{copy}]"), "0,1,8,16");
    assert_eq!(on(0), ["s1_0 s2_0 s3_0 s0_0 s0_1 s0_2"]);
    assert_eq!(on(1), ["s1_0/1 s1_4/1 s1_3/1 s1_2/1 s0_2/1"]);
    let keys = "network.reversed_copies=[0] routing.class_copies=";
    assert_eq!(paths(TWO_WAYS, &format!("{keys}[0]"), "0,1,16,16"), ["s1_0 s0_0 s0_4"]);
    assert_eq!(paths(TWO_WAYS, &format!("{keys}[1]"), "0,0,5,16"), ["s0_0/1 s0_1/1 s1_1/1"]);
}

#[test]
fn a_mesh_takes_its_dimensions_in_any_order() {
    let keys = "network.dims=[2,3,2] routing.dimension_order=[1,2,0]";
    assert_eq!(paths(MESH, keys, "0,0,11,16"), ["s0_0_0 s0_1_0 s0_2_0 s0_2_1 s1_2_1"]);
}

#[test]
fn the_figures_are_those_of_a_unidirectional_cube() {
    let keys = set("network.dims=[10,12] switch.router.input_buffer.depth=16");
    let found = json(&format!("inspect {TWO_WAYS} {keys}"));
    let expected = [("links", 240.0), ("diameter", 20.0), ("bisection_width.upper", 20.0)];
    assert_numbers(&found, &expected);
    // A ring of k carries (k - 1) / 2 flits on each link for a load of 1, and there are two copies.
    assert_near(number(&found, "throughput_bound"), 2.0 / 5.5, 1e-4);
    assert_numbers(&found, &[("zero_load_latency", 2.0 + 10.0 + 3.0 * 11.0 + 3.0)]);
    assert_numbers(&json(&format!("cost {TWO_WAYS} {keys}")), &[("total.links", 480.0)]);
}

#[test]
fn the_ideal_follows_each_copys_own_routes() {
    let latency = |copies: &str| {
        let keys = "network.dims=[8] routing.dimension_order=[0] traffic.pattern=neighbor";
        let keys = set(&format!("{keys} switch.router.input_buffer.depth=16 {copies}"));
        number(&json(&format!("inspect {TWO_WAYS} {keys}")), "zero_load_latency")
    };
    // One hop, seven, and half of each.
    let found = ["routing.class_copies=[0]", "routing.class_copies=[1]", ""].map(latency);
    assert_eq!(found, [12.0, 36.0, 24.0]);
}

#[test]
fn the_closed_form_of_a_torus_knows_the_order() {
    let bound = |keys: &str| {
        let keys =
            set(&format!("network.topology=torus switch.router.input_buffer.depth=16 {keys}"));
        number(&json(&format!("inspect {MESH} {keys}")), "throughput_bound")
    };
    let turned = bound("network.dims=[10,4] routing.dimension_order=[1,0]");
    assert_eq!(turned, bound("network.dims=[4,10]"));
    assert!(turned < bound("network.dims=[10,4]"));
}

#[test]
fn each_copy_that_differs_is_proved() {
    let headers = |keys: &str| number(&json(&format!("check {TWO_WAYS} {}", set(keys))), "headers");
    let alike = headers("network.reversed_copies=[] routing.dimension_order=[1,0]");
    assert_eq!(headers(""), 2.0 * alike);
    assert_eq!(headers("network.copies=4 routing.dimension_order=[1,0]"), 2.0 * alike);
}

#[test]
fn routings_are_proved_and_survive_overload_on_both_copies() {
    let routings =
        "dimension-order xy-yx adaptive-xy-yx valiant ugal minimal-adaptive table up-down";
    let sizes = ["network.dims=[3,1,2]", "network.dims=[4,3] interface.ports=2"];
    for (routing, size) in routings.split(' ').cartesian_product(sizes) {
        let keys = format!(
            "routing={{class_channels=[[0,1,2,3],[4,5,6,7]]}} network.routing={routing} {size} \
             switch.router.input_buffer.virtual_channels=8 traffic.load=saturating \
             run.warmup=0 run.cycles=200"
        );
        assert_eq!(json(&format!("check {TWO_WAYS} {}", set(&keys)))["deadlock_free"], true);
        let results = run(TWO_WAYS, &keys);
        assert!(results["deadlock"] == false && number(&results, "throughput.accepted") > 0.1);
    }
}

#[test]
fn any_network_of_one_way_links_can_be_reversed() {
    let scratch = Scratch::new();
    let file = scratch.write("edges.csv", "sa,sb\nsb,sc\nsc,sa\nsa,sc\n");
    let keys = format!(
        "network={{topology='edge-list',file='{file}',one_way=true,copies=2,reversed_copies=[1]}} \
         interface.ports=2 routing.class_copies=[1]"
    );
    let found = paths(MESH, &keys, "0,0,1,16 20,2,0,16");
    assert_eq!(found, ["sa/1 sc/1 sb/1", "sc/1 sa/1"]);
}

#[test]
fn a_report_draws_each_copy_in_a_frame() {
    let (scratch, keys) = (Scratch::new(), set("run.warmup=0 run.cycles=100"));
    text(&format!("run {TWO_WAYS} {keys} --report {}", scratch.path("page.html")));
    let page = scratch.read("page.html");
    assert!(page.contains("copy 0") && page.contains("copy 1"));
}

#[test]
fn what_cannot_be_is_refused_with_the_reason() {
    let cases = [
        ("network.reversed_copies=[2]", "reversed_copies.0: the network's copies are 0 to 1"),
        ("network.one_way=false", "every link runs both ways already"),
        ("routing.dimension_order=[0,0]", "must have each dimension once, from 0 to 1"),
        ("routing.dimension_order=[[0,1],[1]]", "dimension_order.1: must have each"),
        ("routing.dimension_order=[[0,1]]", "is a list of 1, and `network.copies` is 2"),
        ("routing.dimension_order=[[0,1],1]", "mixes numbers and lists"),
        ("network.routing=valiant", "dimension_order: means nothing to routing `valiant`"),
        ("routing={} network.routing=romm", "a torus whose links run both ways"),
        ("routing={} network.routing=west-first", "needs a plain mesh"),
        ("routing.class_channels=[[0],[1]]", "needs 2 virtual channels"),
        ("network={topology='flattened-butterfly',dims=[2,2],copies=2}", "has a fixed order"),
        ("network={topology='omega',ports=4,reversed_copies=[0]}", "that they receive from"),
    ];
    for (keys, expected) in cases {
        let message = refusal(&format!("check {TWO_WAYS} {}", set(keys)));
        assert!(message.contains(expected), "{keys}: {message}");
    }
}
