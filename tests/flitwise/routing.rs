//! The routings, and the proof that they are free of deadlock.

use serde_json::Value;

use crate::support::*;

const SHORT: &str = "run.warmup=500 run.cycles=2000";
const RING: &str = "network={topology='ring',nodes=8}";
const ONE_CHANNEL: &str = "switch.router.input_buffer.virtual_channels=1";

fn check(changes: &str) -> Outcome {
    flitwise(&format!("check {MESH} {} --json", set(changes)))
}

fn accepted(changes: &str) -> f64 {
    let results = run(MESH, &format!("{SHORT} traffic.load=saturating {changes}"));
    number(&results, "throughput.accepted")
}

#[test]
fn each_routing_is_proved_free_of_deadlock_and_keeps_moving() {
    let general = "minimal-adaptive valiant ugal up-down table";
    let networks = [
        (
            "topology='mesh',dims=[5,4]",
            "dimension-order xy-yx adaptive-xy-yx west-first north-last odd-even negative-first romm",
        ),
        ("topology='mesh',dims=[3,2,3],concentration=2", "xy-yx negative-first romm"),
        ("topology='torus',dims=[6,5]", "dimension-order xy-yx adaptive-xy-yx romm"),
        ("topology='flattened-butterfly',dims=[3,4,2]", "xy-yx adaptive-xy-yx"),
        ("topology='cube-connected-cycles',order=3", ""),
        ("topology='fat-tree',ports=16", ""),
    ];
    for (network, own) in networks {
        for routing in own.split_whitespace().chain(general.split_whitespace()) {
            let changes = format!("network={{{network},routing='{routing}'}}");
            assert_eq!(check(&changes).json()["deadlock_free"], true, "{changes}");
            for flits in [1, 3, 9] {
                let changes = format!("{changes} traffic.message_flits={flits}");
                assert!(accepted(&changes) > 0.05, "{changes}");
            }
        }
    }
}

/// An escape of one channel under up/down routing carried a quarter of the table's traffic.
#[test]
fn adaptive_routing_keeps_up_with_an_overloaded_table() {
    let network =
        "network={topology='cube-connected-cycles',order=4} run.warmup=600 run.cycles=600";
    let adaptive = format!("{network} network.routing=minimal-adaptive");
    let ratio = accepted(&adaptive) / accepted(network);
    assert!(ratio > 0.75, "{ratio}");
    let hops = |changes| {
        number(&run(MESH, &format!("{changes} traffic.load=0.02 run.cycles=300")), "hops.mean")
    };
    assert_eq!(hops(adaptive), hops(network.into()));
}

#[test]
fn the_proof_names_the_ring_that_a_run_then_finds() {
    let changes = format!("{RING} network.routing=shortest-path {ONE_CHANNEL}");
    let outcome = check(&changes);
    assert_eq!((outcome.status, &outcome.json()["deadlock_free"]), (1, &Value::Bool(false)));
    let cycle = outcome.json()["cycle"].as_array().unwrap().clone();
    assert_eq!(cycle.len(), 8);
    assert!(cycle.iter().zip(cycle.iter().cycle().skip(1)).all(|(a, b)| a["to"] == b["from"]));

    let traffic = "traffic={pattern='tornado',load='saturating',message_flits=32}";
    let outcome = flitwise(&format!("run {MESH} {} --json", set(&format!("{changes} {traffic}"))));
    assert_eq!((outcome.status, &outcome.json()["deadlock"]), (1, &Value::Bool(true)));
    assert!(outcome.stderr.contains("warning: `shortest-path` can deadlock"), "{}", outcome.stderr);
}

#[test]
fn what_cannot_fill_or_wait_cannot_deadlock() {
    let ring = format!("{RING} network.routing=shortest-path");
    assert_eq!(check(&format!("{ring} switch.router.input_buffer.depth=unbounded")).status, 0);
    let dropping = json(&format!("check hw/kinds/drop.toml {}", set(&ring)));
    assert_eq!(dropping["method"], "nothing-waits");
}

#[test]
fn two_buses_that_wait_for_each_other_are_a_cycle() {
    let pair =
        "network={topology='mesh',dims=[2],concentration=2} traffic={load=1,message_flits=40}";
    let pair = format!("hw/kinds/bus.toml {}", set(pair));
    assert!(refusal(&format!("run {pair}")).contains("a blocked packet keeps its bus"));
    let named = format!("{pair} --set network.routing=dimension-order");
    let [checked, ran] = ["check", "run"].map(|it| flitwise(&format!("{it} {named}")));
    assert_eq!((checked.status, ran.status), (1, 1));
    assert!(checked.stdout.contains("where a blocked packet keeps its bus"));
    let whole = set("switch.node.switching=virtual-cut-through switch.node.input_buffer.depth=40");
    text(&format!("check {pair} {whole}"));
    text(&format!("check {pair} {}", set("network={topology='omega',ports=8}")));
}

#[test]
fn switches_without_channels_are_sent_to_a_table_that_works() {
    for kind in ["islip", "crosspoint", "output-queued"] {
        let ring = format!("check hw/kinds/{kind}.toml {}", set(RING));
        let refusal = refusal(&ring);
        assert!(refusal.contains("network.routing = \"table\""), "{refusal}");
        assert!(!refusal.contains("vc_allocator"), "{refusal}");
        text(&format!("{ring} --set network.routing=table"));
    }
}

#[test]
fn nothing_waits_for_an_unbounded_buffer() {
    let ring = |changes| {
        let flood = "traffic={load='saturating',batch=200,message_flits=4}";
        format!("hw/kinds/output-queued.toml {}", set(&format!("{RING} {flood} {changes}")))
    };
    assert_eq!(flitwise(&format!("check {}", ring("network.routing=shortest-path"))).status, 1);
    for routing in ["", "--set network.routing=shortest-path"] {
        let unbounded = format!("{} {routing}", ring("switch.node.output_buffer.depth=unbounded"));
        assert_eq!(json(&format!("check {unbounded}"))["method"], "nothing-waits");
        assert_numbers(&json(&format!("run {unbounded}")), &[("messages.delivered", 1600.0)]);
    }
}

#[test]
fn a_large_detour_is_proved_leg_by_leg() {
    let proof = check("network.dims=[16,16] network.routing=valiant").json();
    assert_eq!(proof["method"], "dependencies-of-each-leg");
    assert_numbers(&proof, &[("headers", 512.0), ("channels", 4.0 * 960.0)]);
}

#[test]
fn too_few_channels_are_refused_with_the_number_needed() {
    let torus = "network.topology=torus";
    for (changes, needed) in [
        ("network.routing=xy-yx".into(), 2),
        ("network.routing=minimal-adaptive".into(), 2),
        (format!("{torus} network.routing=minimal-adaptive"), 3),
        (format!("{torus} network.routing=valiant"), 4),
        ("network={topology='manhattan-street',dims=[4,4]}".into(), 3),
    ] {
        let message =
            refusal(&format!("check {MESH} {}", set(&format!("{changes} {ONE_CHANNEL}"))));
        assert!(message.contains(&format!("needs {needed} virtual channels")), "{message}");
        let enough = format!("{changes} switch.router.input_buffer.virtual_channels={needed}");
        assert_eq!(check(&enough).status, 0, "{enough}");
    }
}

#[test]
fn adaptive_routing_beats_dimension_order_on_transpose() {
    let on_transpose = |routing: &str| {
        let changes = format!(
            "{SHORT} traffic.pattern=transpose traffic.load=0.25 network.routing={routing}"
        );
        run(MESH, &changes)
    };
    assert_eq!(on_transpose("dimension-order")["saturated"], true);
    for routing in ["minimal-adaptive", "xy-yx"] {
        let results = on_transpose(routing);
        assert_near(number(&results, "throughput.accepted"), 0.25, 3.0);
        assert_near(number(&results, "hops.mean"), 5.25, 3.0);
    }
}

#[test]
fn adaptive_xy_yx_leaves_by_the_link_that_is_not_busy() {
    // Terminal 0 fills its link along x, and terminal 1, on the same switch, may start along y.
    let network = "network={topology='mesh',dims=[2,2],concentration=2}";
    let rows: String = (0..200).map(|_| "0,0,2,64\n0,1,6,64\n").collect();
    let [oblivious, adaptive] = ["xy-yx", "adaptive-xy-yx"].map(|routing| {
        number(
            &replay(MESH, &format!("{network} network.routing={routing}"), &rows),
            "last_delivery",
        )
    });
    // Each sends 800 flits, and by the coin half of terminal 1's share the busy link.
    assert!(oblivious > 1100.0 && adaptive < 1000.0, "{oblivious} {adaptive}");
}

#[test]
fn valiant_doubles_the_path_and_romm_and_an_idle_ugal_do_not() {
    for (routing, hops) in [("valiant", 10.5), ("romm", 5.25), ("ugal", 5.25)] {
        let results = run(MESH, &format!("traffic.load=0.01 network.routing={routing}"));
        assert_near(number(&results, "hops.mean"), hops, 3.0);
    }
}

#[test]
fn ugal_takes_detours_when_the_one_short_way_is_full() {
    let crowd = "network={topology='generalized-hypercube',dims=[8],concentration=[4]} traffic.pattern=bit-complement";
    let [straight, ugal] =
        ["table", "ugal"].map(|it| accepted(&format!("{crowd} network.routing={it}")));
    assert!(straight <= 0.25 && ugal > 0.4, "{straight} {ugal}");
}

#[test]
fn a_custom_network_spreads_its_load_over_all_spines() {
    let spines = ["a", "b", "c", "d"];
    let nodes = spines.map(|it| format!("{{name='{it}'}}")).join(",");
    let links =
        spines.map(|it| format!("{{between=['l','{it}']}},{{between=['r','{it}']}}")).join(",");
    let network = format!(
        "network={{topology='custom',nodes=[{{name='l',terminals=4}},{{name='r',terminals=4}},{nodes}],links=[{links}]}}"
    );
    assert!(accepted(&format!("{network} traffic.pattern=bit-complement")) > 0.9);
}

#[test]
fn classes_keep_to_their_own_channels() {
    let changes = "routing.class_channels=[[0],[1,2,3]] traffic.load=0 run.cycles=500
        traffic.classes=[{load=0.2,message_flits=4}]";
    let results = json(&format!("run {MESH} {} --queues", set(changes)));
    let queues = results["queues"].as_array().unwrap().iter().filter(|it| it["peak"] != 0);
    let channels: std::collections::BTreeSet<_> =
        queues.map(|it| it["queue"].as_str().unwrap().chars().last().unwrap()).collect();
    assert_eq!(channels, ['1', '2', '3'].into());
    assert_eq!(check(changes).status, 0);
    let message = refusal(&format!("check {MESH} {} --set network.topology=torus", set(changes)));
    assert!(message.contains("give each class 2 or more"), "{message}");
}

#[test]
fn a_class_kept_to_two_channels_carries_as_much_as_a_network_of_two() {
    let [kept, narrow] =
        ["routing.class_channels=[[0,1]]", "switch.router.input_buffer.virtual_channels=2"].map(
            |it| {
                let slow = "interface.wait_for_tail_credit=true traffic.message_flits=1";
                accepted(&format!("network.dims=[4,4] {slow} {it}"))
            },
        );
    assert_eq!(kept, narrow);
}

#[test]
fn a_users_table_is_followed_and_checked() {
    let scratch = Scratch::new();
    let clockwise = "[s0]\nrest = 's1'\n[s1]\nrest = 's2'\n[s2]\nrest = 's0'\n";
    let with = |table: &str| {
        let file = scratch.write("routes.toml", table);
        format!("network={{topology='ring',nodes=3}} routing.table.file={file}")
    };
    assert_eq!(number(&replay(MESH, &with(clockwise), "0,1,0,16"), "hops.mean"), 2.0);
    assert_eq!(check(&with(clockwise)).status, 1);
    assert_eq!(check(&with(&format!("{clockwise}1 = 's1'"))).status, 0);
    for (table, says) in [
        (
            clockwise.replace("'s2'", "'s0'"),
            "routes.toml:1: routing.table.s0: packets from terminal 0 to terminal 2 come back here",
        ),
        (clockwise.replace("rest = 's2'", "2 = 's2'"), "to terminal 0 find no entry here"),
        (clockwise.replace("'s2'", "0"), "are sent to another terminal"),
        (
            clockwise.replace("'s2'", "7"),
            "routes.toml:4: routing.table.s1.rest: there is no output 7",
        ),
        (clockwise.replace("[s2]", "[s3]"), "unknown switch `s3`"),
        (clockwise.replace("'s2'", "{to='s2',channels=[4]}"), "those are 0 to 3"),
    ] {
        let message = refusal(&format!("check {MESH} {}", set(&with(&table))));
        assert!(message.contains(says), "{message}");
    }
}

const DEFLECTING: &str = "switch.router={switching='deflection',crossbar.cycles=1} \
    interface.packet_flits=1";

#[test]
fn a_torus_that_need_not_avoid_deadlock_crosses_its_datelines_on_one_channel() {
    let recovering = format!("{ONE_CHANNEL} routing.recovery.kind=drain");
    for switches in [DEFLECTING, &recovering] {
        let changes = format!("{RING} {switches}");
        assert_eq!(check(&changes).status, 0, "{changes}");
        let results = replay(MESH, &changes, "0,7,1,16");
        assert_numbers(&results, &[("messages.delivered", 1.0), ("hops.mean", 2.0)]);
    }
}

#[test]
fn a_routing_that_could_strand_a_packet_is_refused() {
    let spur = "network={topology='custom',nodes=[{name='a',terminals=2},{name='b'}],\
        links=[{between=['a','b']}]} routing.table={}";
    assert_eq!(check(spur).status, 0);
    for (changes, says) in [
        (format!("{DEFLECTING} {spur}"), "table.b: misrouted flits for terminal 0 find no entry"),
        (format!("{DEFLECTING} network.routing=up-down"), "a flit that was misrouted down"),
        (
            format!("{ONE_CHANNEL} routing.recovery.kind=drain network.routing=minimal-adaptive"),
            "needs 2 virtual channels",
        ),
    ] {
        let message = refusal(&format!("check {MESH} {}", set(&changes)));
        assert!(message.contains(says), "{message}");
    }
}
