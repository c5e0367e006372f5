//! Packages and placement, against figures worked out by hand.

use serde_json::{Value, json};

use crate::support::*;

const CHIPLETS: &str = "hw/chiplets.toml";

/// Beside the payload of the mesh's links: head, tail and 6 bits of destination, then a valid bit
/// and 2 of channel each way.
const CONTROL: f64 = 14.0;
const LINK: f64 = 128.0 + CONTROL;

fn cost(netlist: &str, assignments: &str) -> Value {
    json(&format!("cost {netlist} {}", set(assignments)))
}

fn over_limit(netlist: &str, assignments: &str) -> Outcome {
    let outcome = flitwise(&format!("cost {netlist} --json {}", set(assignments)));
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    outcome
}

#[test]
fn pins_count_hops_and_terminals_unless_those_are_inside() {
    let levels = "package.chip.switches=16 package.board.switches=32";
    assert_numbers(
        &cost(MESH, levels),
        &[
            ("package.chip.count", 4.0),
            ("package.chip.links", 8.0),
            ("package.chip.pins", 2.0 * (8.0 + 16.0) * LINK),
            ("package.board.count", 2.0),
            ("package.board.pins", 2.0 * (8.0 + 32.0) * LINK),
        ],
    );
    assert_numbers(
        &cost(MESH, &format!("{levels} package.chip.holds_terminals=true")),
        &[("package.chip.pins", 16.0 * LINK), ("package.board.pins", 16.0 * LINK)],
    );
}

#[test]
fn a_chip_for_each_switch_has_the_pins_and_area_of_the_bill() {
    let bill = json(&format!("cost {MESH} --by switch --set package.chip={{}}"));
    assert_eq!(bill["switches"][9]["name"], "s1_1");
    assert_numbers(
        &bill,
        &[
            ("package.chip.count", 64.0),
            ("package.chip.pins", number(&bill, "switches.9.pins")),
            ("package.chip.area_mm2", number(&bill, "switches.9.area_mm2")),
            ("package.chip.total_area_mm2", number(&bill, "total.area_mm2")),
        ],
    );
    let whole = cost(MESH, "package.chip.switches=64");
    assert_near(number(&whole, "package.chip.watts"), number(&whole, "peak_watts"), 1e-6);
}

#[test]
fn a_switch_is_sliced_with_its_control_repeated() {
    // 128 one-way links, each with 10 wires of control and 64 of payload.
    let crossbar = |keys: &str| cost(CROSSBAR, &format!("network.ports=64 link.width=64 {keys}"));
    let sliced = crossbar("package.chip.pins=4096 package.board={}");
    assert_numbers(
        &sliced,
        &[
            ("package.chip.count", 3.0),
            ("package.chip.pins", 128.0 * (22.0 + 10.0)),
            ("package.chip.widest_link", 22.0),
            ("package.chip.area_mm2", number(&crossbar("link.width=22"), "total.area_mm2")),
            ("package.board.count", 1.0),
            ("package.board.pins", 128.0 * (64.0 + 10.0)),
            ("package.board.area_mm2", number(&sliced, "package.chip.total_area_mm2")),
        ],
    );
    let cells = number(&sliced, "total.gates") * 1.06e-6;
    assert!(number(&sliced, "package.board.area_mm2") > cells);
    assert_numbers(&crossbar("package.chip.pins=4095"), &[("package.chip.count", 4.0)]);
    assert_numbers(&crossbar("package.chip.pins=9472"), &[("package.chip.count", 1.0)]);
    // The 4 corners of a mesh fit whole, and the other 60 switches take two chips.
    assert_numbers(&cost(MESH, "package.chip.pins=852"), &[("package.chip.count", 124.0)]);
}

#[test]
fn a_limit_that_is_not_met_says_by_how_much() {
    let outcome = over_limit(MESH, "package.chip.switches=16 package.chip.pins=6000");
    assert_eq!(
        outcome.stderr,
        "package.chip.pins: a chip needs 6816, which is 816 over the limit of 6000\n"
    );
    assert_eq!(
        outcome.json()["over_limit"],
        json!([{ "level": "chip", "key": "pins", "limit": 6000, "needed": 6816, "excess": 816 }])
    );
    let sliced = over_limit(MESH, "package.chip.pins=149").stderr;
    assert!(
        sliced.contains("needs 150 even with a slice for each bit, which is 1 over"),
        "{sliced}"
    );
    for key in ["package.board.area_mm2", "package.board.watts"] {
        let needed = number(&cost(CHIPLETS, ""), key);
        cost(CHIPLETS, &format!("{key}={needed}"));
        let bill = over_limit(CHIPLETS, &format!("{key}={}", 0.75 * needed)).json();
        assert_near(number(&bill, "over_limit.0.excess"), 0.25 * needed, 1e-6);
    }
}

#[test]
fn the_widest_link_fits_and_one_wire_more_does_not() {
    let chip = "package.chip.switches=16 package.chip.pins=6000";
    let bill = over_limit(MESH, chip).json();
    for (figure, key) in [("widest_link", "link.width"), ("widest_hop", "package.chip.link_width")]
    {
        let width = number(&bill, &format!("package.chip.{figure}"));
        cost(MESH, &format!("{chip} {key}={width}"));
        over_limit(MESH, &format!("{chip} {key}={}", width + 1.0));
    }
}

#[test]
fn a_torus_is_cut_into_cubes() {
    let torus = "network.topology=torus network.dims=[20,20,20]";
    assert_numbers(
        &cost(MESH, &format!("{torus} package.tray.switches=125 package.rack.switches=1000")),
        &[
            ("package.tray.count", 64.0),
            ("package.tray.links", 6.0 * 25.0),
            ("package.rack.count", 8.0),
            ("package.rack.links", 6.0 * 100.0),
        ],
    );
}

#[test]
fn a_custom_network_is_cut_where_fewest_wires_cross() {
    // The memory's one link is the cheapest to cut. With two a chip, a one-way link counts as one.
    let links = |size| cost("hw/clusters.toml", &format!("package.chip.switches={size}"));
    assert_numbers(&links(3), &[("package.chip.count", 2.0), ("package.chip.links", 1.0)]);
    assert_numbers(&links(2), &[("package.chip.count", 2.0), ("package.chip.links", 4.0)]);
}

#[test]
fn the_placement_gives_lengths_and_layers() {
    let (inside, between) = (96.0 * LINK, 16.0 * (32.0 + CONTROL));
    let bill = cost(CHIPLETS, "package.chip.wires_per_mm=100");
    assert_numbers(
        &bill,
        &[
            ("placement.longest_wire_mm", 12.0),
            ("placement.most_link_cycles", 3.0),
            ("package.chip.width_mm", 8.0),
            ("package.chip.cut_wires", 8.0 * LINK),
            ("package.chip.layers", 2.0),
            ("package.board.width_mm", 36.0),
            ("package.board.cut_wires", 16.0 * (32.0 + CONTROL)),
            ("package.board.layers", 5.0),
            ("placement.layers", 0.0),
        ],
    );
    let average = (2.0 * inside + 12.0 * between) / (inside + between);
    assert_near(number(&bill, "placement.average_wire_mm"), average, 1e-6);
    // A folded ring of 8 has six links of two pitches and two of one, and two cross any cut.
    assert_numbers(
        &cost(MESH, "network.topology=torus"),
        &[("placement.average_wire_mm", 1.75), ("placement.cut_wires", 32.0 * LINK)],
    );
}

#[test]
fn a_long_link_sets_the_clock_until_it_is_pipelined() {
    let clock = |keys| cost(MESH, keys)["clock"].clone();
    let slow = clock("placement.pitch_mm=30");
    assert!(slow["stage"].as_str().unwrap().contains("link"), "{slow}");
    assert!(number(&slow, "ghz") < 1.0 / 3.0);
    assert_eq!(clock("placement.pitch_mm=30 placement.mm_per_cycle=1"), clock(""));
    // On a board, 30 mm take 210 ps and not 3,000.
    assert_eq!(clock("package.chip.gap_mm=29"), clock(""));
    assert!(number(&clock("package.chip.gap_mm=429"), "ghz") < 1.0 / 3.0);
}

#[test]
fn links_take_their_cycles_from_length_and_from_packages() {
    // Along the top row: seven hops, of which one is between chips.
    let latency = |keys: &str| number(&replay(MESH, keys, "0,0,7,16"), "latency.mean");
    let added = |keys| latency(&format!("package.chip.switches=16 {keys}")) - latency("");
    assert_eq!(added(""), 0.0);
    assert_eq!(added("package.chip.link_cycles=5"), 4.0);
    assert_eq!(added("package.chip.link_cycles=5 link.cycles=6"), 7.0 * 5.0);
    assert_eq!(added("placement.mm_per_cycle=4"), 5.0);
    assert_eq!(added("placement={pitch_mm=2.1,mm_per_cycle=0.7} package.chip.gap_mm=0"), 7.0 * 2.0);
}

#[test]
fn the_example_prints_its_packages() {
    let bill = text(&format!("cost {CHIPLETS}"));
    let (from, to) = (bill.find("\npackage").unwrap(), bill.find("\nclock").unwrap());
    assert!(include_str!("../../docs/cost.md").contains(&bill[from..to]), "{bill}");
    assert_eq!(run(CHIPLETS, "run.cycles=2000")["saturated"], false);
}

#[test]
fn packages_that_make_no_sense_are_refused() {
    let nine: Vec<_> = (1..=9).map(|size| format!("package.p{size}.switches={size}")).collect();
    for (keys, says) in [
        ("package.chip.switches=0", "a whole number from 1"),
        ("package.chip.pin=3", "did you mean `pins`?"),
        ("package.pins=3", "give a table"),
        ("package.chip.switches=16 package.board.pins=9", "a board of 1 cannot hold a chip of 16"),
        ("package.die.pins=9 package.module.pins=9", "`die` and `module` are of one size"),
        ("package.chip.link_width=1 link.width=65536", "give 16 or more"),
        ("package.chip.watts=-1", "package.chip.watts: cannot be -1"),
        ("placement.pitch_mm=0", "placement.pitch_mm: cannot be 0"),
        ("placement.mm_per_cycle=1e-5", "from s0_0 to s1_0 would take over 20000 cycles"),
        (&nine.join(" "), "use at most 8"),
    ] {
        let message = refusal(&format!("cost {MESH} {}", set(keys)));
        assert!(message.contains(says), "{message}");
    }
}

#[test]
fn a_chip_has_its_switchs_pins_under_every_flow_control() {
    for kind in ["wormhole", "on-off", "ready-valid", "circuit", "drop", "deflection"] {
        let bill = json(&format!("cost hw/kinds/{kind}.toml --by switch --set package.chip={{}}"));
        let switches = bill["switches"].as_array().unwrap().iter();
        let most = switches.map(|switch| number(switch, "pins")).fold(0.0, f64::max);
        assert_eq!(number(&bill, "package.chip.pins"), most, "{kind}");
    }
}
