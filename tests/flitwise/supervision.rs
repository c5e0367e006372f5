//! Faults, recovery from deadlock, centralised control, partitions, and terminals with several links.

use serde_json::Value;

use crate::support::*;

const SHORT: &str = "run.warmup=300 run.cycles=3000";
const ONE_CHANNEL: &str = "switch.router.input_buffer.virtual_channels=1";

fn short(changes: &str) -> Value {
    run(MESH, &format!("{SHORT} {changes}"))
}

/// The window's messages that were dropped. All the others must have been delivered.
#[track_caller]
fn dropped(results: &Value) -> f64 {
    let count = |key| number(&results["messages"], key);
    assert!(count("delivered") > 0.0);
    assert_eq!(count("delivered") + count("dropped"), count("created"));
    count("dropped")
}

fn refused(changes: &str) -> String {
    refusal(&format!("run {MESH} {}", set(changes)))
}

#[test]
fn a_faulty_extra_stage_cube_still_delivers_everything() {
    for seed in 1..=6 {
        let fault = format!("traffic.load=0.1 fault=[{{random_links=1}}] run.seed={seed}");
        let with = |cube| short(&format!("network={{topology='{cube}',ports=8}} {fault}"));
        assert_eq!(dropped(&with("extra-stage-cube")), 0.0);
        assert!(dropped(&with("multistage-cube")) > 0.0);
    }
}

#[test]
fn a_packet_is_lost_whole_if_its_head_meets_a_failed_link() {
    // The head of a message from cycle 0 reaches s1_0 in cycle 5, and its tail in cycle 12.
    let fate = |at, more| {
        let fault = format!("fault=[{{link=['s0_0','s1_0'],at={at}}}] {more}");
        let results = replay(MESH, &fault, "0,0,1,128 500,0,1,128 500,1,0,128");
        ["messages.dropped", "hops.mean"]
            .map(|key| results.pointer(&format!("/{}", key.replace('.', "/"))).unwrap().as_f64())
    };
    assert_eq!(fate(5, ""), [Some(1.0), Some(3.0)]);
    assert_eq!(fate(6, ""), [Some(0.0), Some(7.0 / 3.0)]);
    assert_eq!(fate(6, "routing.reroute=false"), [Some(2.0), Some(1.0)]);
}

#[test]
fn routes_return_when_a_fault_is_mended() {
    let fault = "fault=[{switch='s1_0',at=100,lasts=100}]";
    let results = replay(MESH, fault, "150,0,2,8 150,0,1,8 150,1,0,8 300,0,2,8");
    let expected = [("messages.dropped", 2.0), ("hops.mean", 3.0), ("faults.reroutes", 2.0)];
    assert_numbers(&results, &expected);
}

#[test]
fn each_message_is_delivered_or_dropped_whatever_fails() {
    let faults = "fault=[{random_links=2,mean_interval=300,lasts=200},{random_switches=1,at=900}]";
    let kinds =
        "wormhole on-off ready-valid shared-pool store-and-forward output-queued drop-retry";
    for kind in kinds.split_whitespace() {
        for reroute in [true, false] {
            let changes = format!(
                "{SHORT} {faults} routing.reroute={reroute} traffic.load=0.05 \
                 network={{topology='mesh',dims=[4,4]}}"
            );
            let results = run(&format!("hw/kinds/{kind}.toml"), &changes);
            assert!(dropped(&results) > 0.0, "{kind}");
            assert!(number(&results, "faults.failures") > 3.0, "{kind}");
        }
    }
    for routing in ["minimal-adaptive", "valiant", "ugal"] {
        dropped(&short(&format!("{faults} traffic.load=0.05 network.routing={routing}")));
    }
}

#[test]
fn faults_that_make_no_sense() {
    for (changes, message) in [
        ("fault=[{link=['s0_0','s2_0']}]", "no link leads from s0_0 to s2_0"),
        ("fault=[{switch='s9_9'}]", "unknown switch `s9_9`"),
        ("fault=[{at=3}]", "must say once what fails"),
        ("fault=[{random_links=113}]", "has only 112"),
        ("fault=[{random_links=1,mean_interval=9}]", "cannot recur"),
        ("fault=[{random_links=1}] network.copies=2", "cannot be combined with faults"),
    ] {
        assert!(refused(changes).contains(message), "{}", refused(changes));
    }
}

/// The terminals' inputs come first, so each freed buffer goes to a packet that starts anew.
#[test]
fn retried_packets_do_not_close_the_same_circle_forever() {
    let changes = format!(
        "network={{topology='ring',nodes=8,routing='shortest-path'}} {ONE_CHANNEL} \
         routing.recovery.kind=retry switch.router.vc_allocator.arbiter=fixed-priority"
    );
    let rows: String = (0..32).map(|it| format!("0,{},{},64 ", it % 8, (it + 3) % 8)).collect();
    assert_numbers(&replay(MESH, &changes, &rows), &[("messages.delivered", 32.0)]);
}

#[test]
fn recovery_breaks_the_deadlocks_of_a_ring() {
    let ring = format!(
        "network={{topology='ring',nodes=8,routing='shortest-path'}} {ONE_CHANNEL} {SHORT} \
         traffic.pattern=tornado traffic.load=saturating"
    );
    for flits in [1, 3, 32] {
        let ring = format!("{ring} traffic.message_flits={flits}");
        for kind in ["drain", "retry"] {
            let changes = format!("{ring} routing.recovery.kind={kind}");
            let results = run(MESH, &changes);
            assert_eq!(results["deadlock"], false);
            assert!(number(&results, "recovered_packets") > 0.0, "{changes}");
            assert!(number(&results, "messages.delivered") > 0.0, "{changes}");
            assert_eq!(results["messages"]["delivered"], results["messages"]["created"]);
            let proof = json(&format!("check {MESH} {}", set(&changes)));
            assert_eq!(
                (&proof["deadlock_free"], &proof["recovers"]),
                (&false.into(), &true.into())
            );
        }
    }
    let all_at_once: String = (0..8).map(|it| format!("0,{it},{},512 ", (it + 3) % 8)).collect();
    for kind in ["drain", "retry"] {
        let results = replay(MESH, &format!("{ring} routing.recovery.kind={kind}"), &all_at_once);
        assert_numbers(&results, &[("messages.delivered", 8.0)]);
        // The packet behind the first victim needs two more hops, and so closes the circle again.
        assert!(number(&results, "recovered_packets") >= 2.0, "{kind}");
    }
}

#[test]
fn a_controller_sets_a_benes_network_for_a_permutation_in_one_round() {
    let reversal: String =
        (0..16u8).map(|it| format!("0,{it},{},64 ", it.reverse_bits() >> 4)).collect();
    let with = |topology, more| {
        replay(MESH, &format!("network={{topology='{topology}',ports=16}} {more}"), &reversal)
    };
    let benes = with("benes", "routing.central={}");
    // N (log N - 1) steps, a cycle to load the settings and one to ask.
    let setup = 16.0 * 3.0 + 1.0;
    let lone = 2.0 + 6.0 + 7.0 * 3.0 + 3.0;
    let expected = [
        ("control.rounds", 1.0),
        ("control.setup_cycles", setup),
        ("latency.parts.source_queue", setup + 1.0),
        ("latency.max", setup + 1.0 + lone),
    ];
    assert_numbers(&benes, &expected);
    assert_eq!(number(&with("omega", "routing.central={}"), "control.rounds"), 4.0);
}

#[test]
fn a_switch_that_a_controller_sets_is_billed_no_lookup() {
    let bill = json(&format!("cost {CROSSBAR} --set routing.central={{}}"));
    assert_numbers(&bill, &[("total.routing_gates", 0.0), ("total.crosspoints", 256.0)]);
}

#[test]
fn under_centralised_control_no_packet_waits_in_the_network() {
    let central = "routing.central.step_cycles=0.01 traffic.load=0.02 traffic.message_flits=4";
    for network in ["topology='torus',dims=[4,4]", "topology='fat-tree',ports=16"] {
        let results = short(&format!("network={{{network}}} {ONE_CHANNEL} {central}"));
        assert_eq!((dropped(&results), number(&results, "latency.parts.waiting")), (0.0, 0.0));
    }
}

#[test]
fn one_parts_load_does_not_move_anothers_latency() {
    for network in [
        "partition.parts=[2,2]",
        "partition.parts=4 network={topology='hypercube',order=6}",
        "partition={parts=4,by='interleaving'} network={topology='multistage-cube',ports=64}",
    ] {
        let beside = |load| {
            let other = format!("traffic.classes=[{{part=1,load={load},message_flits=4}}]");
            short(&format!("{network} traffic.part=0 traffic.load=0.2 {other}"))["parts"].clone()
        };
        let (quiet, busy) = (beside(0.01), beside(0.4));
        assert_eq!([&busy[0], &beside(0.95)[0]], [&quiet[0]; 2]);
        assert_near(number(&busy[0], "offered"), 0.2, 10.0);
        assert!(number(&busy[1], "latency") > 1.1 * number(&quiet[1], "latency"));
        assert_eq!(busy[2]["delivered"], 0);
    }
}

#[test]
fn parts_that_can_meet_are_refused() {
    assert!(refused("partition={parts=2,by='interleaving'}").contains("parts 0 and 1 can meet"));
    assert!(refused("partition.parts=2 network.routing=valiant").contains("can meet"));
    assert!(refused("partition.parts=3").contains("evenly"));
    assert!(refused("traffic.part=0").contains("there is no part 0"));
}

#[test]
fn classes_on_separate_networks_do_not_meet() {
    let beside = |load| {
        let other = format!("traffic.classes=[{{load={load},message_flits=4}}]");
        short(&format!("network.copies=2 routing.class_copies=[0,1] traffic.load=0.1 {other}"))
    };
    assert_eq!(beside(0.0)["classes"][0], beside(0.3)["classes"][0]);
    let bill = |changes| json(&format!("cost {MESH} {}", set(changes)));
    for key in ["total.links", "total.buffer_slots"] {
        assert_eq!(number(&bill("network.copies=2"), key), 2.0 * number(&bill(""), key));
    }
    let most = |changes| {
        number(&short(&format!("traffic.load=saturating {changes}")), "throughput.accepted")
    };
    assert_near(most("network.copies=2"), 2.0 * most(""), 5.0);
}

#[test]
fn an_all_port_terminal_talks_to_all_its_neighbours_at_once() {
    let cube = "network={topology='hypercube',order=3}";
    for rows in ["0,0,1,64 0,0,2,64 0,0,4,64", "0,1,0,64 0,2,0,64 0,4,0,64"] {
        let lone = number(&replay(MESH, cube, "0,0,1,64"), "latency.max");
        assert_eq!(number(&replay(MESH, cube, rows), "latency.max"), lone + 8.0);
        let all_port = replay(MESH, &format!("{cube} interface.ports=3"), rows);
        assert_eq!(number(&all_port, "latency.max"), lone);
    }
}
