//! Sizes, arrivals, replies, batches and slow terminals.

use crate::support::*;

const SMALL: &str = "network.dims=[4,4] run.warmup=500 run.cycles=8000";
/// One request at a time between the corners of a row of two switches.
const PAIR: &str = "network.dims=[2] traffic.pattern=bit-complement traffic.load=saturating \
                    traffic.message_flits=1 traffic.outstanding=1 run.warmup=100 run.cycles=4000";

fn small(changes: &str) -> serde_json::Value {
    run(MESH, &format!("{SMALL} {changes}"))
}

fn refused(changes: &str) -> String {
    refusal(&format!("run {MESH} {}", set(changes)))
}

#[test]
fn a_distribution_of_sizes_keeps_the_load() {
    for (sizes, flits) in [
        ("traffic.message_flits={min=2,max=6}", 4.0),
        ("traffic.message_flits={mean=3,max=100}", 3.0),
        ("traffic.message_bytes={max=32}", 1.5),
        ("traffic.mix=[{weight=3,message_flits=1},{message_flits=5}]", 2.0),
    ] {
        let results = small(&format!("traffic.load=0.2 {sizes}"));
        let near = |key, expected: f64| (number(&results, key) / expected - 1.0).abs() < 0.04;
        assert!(near("throughput.offered", 0.2) && near("throughput.accepted", 0.2), "{sizes}");
        assert!(near("latency.parts.pipeline", flits - 1.0), "{sizes}");
    }
}

#[test]
fn bursts_wait_longer_than_chance_and_a_period_not_at_all() {
    let queued = |arrivals: &str| {
        let results = small(&format!("traffic.load=0.2 traffic.arrivals={arrivals}"));
        assert!((number(&results, "throughput.offered") - 0.2).abs() < 0.02, "{arrivals}");
        number(&results, "latency.parts.source_queue")
    };
    assert_eq!(queued("periodic"), 0.0);
    assert!(
        queued("bursty traffic.on_cycles=20 traffic.off_cycles=80") > 5.0 * queued("bernoulli")
    );
}

#[test]
fn a_hot_spot_harms_the_background() {
    let background = |load: f64| {
        let hot = format!(
            "{{pattern='hot-spot',hot_terminals=[5],hot_fraction=1,load={load},message_flits=4}}"
        );
        number(
            &small(&format!("traffic.load=0.1 traffic.classes=[{hot}]"))["classes"][0],
            "latency",
        )
    };
    assert!(background(0.1) > 2.0 * background(0.01));
}

#[test]
fn a_round_trip_is_two_latencies_and_the_time_to_reply() {
    let one_way = number(&run(MESH, PAIR), "latency.mean");
    let results =
        run(MESH, &format!("{PAIR} traffic.reply.message_flits=3 interface.reply_cycles=7"));
    let round_trip = 2.0 * one_way + 2.0 + 7.0;
    assert_eq!(number(&results, "operations.latency"), round_trip);
    assert!((number(&results, "operations.rate") * round_trip - 1.0).abs() < 0.01);
}

#[test]
fn the_cap_on_outstanding_requests_obeys_littles_law() {
    let results = small("traffic.load=saturating traffic.reply={} traffic.outstanding=2");
    let outstanding = number(&results, "operations.rate") * number(&results, "operations.latency");
    assert!((1.9..2.01).contains(&outstanding), "{outstanding}");
}

#[test]
fn a_batch_runs_whole() {
    let batch = "traffic.load=saturating traffic.batch=50 traffic.outstanding=4";
    assert_numbers(&small(batch), &[("messages.created", 800.0), ("messages.delivered", 800.0)]);
    let results = small(&format!("{batch} traffic.reply={{message_flits=1,class=1}}"));
    assert_numbers(&results, &[("messages.delivered", 1600.0), ("operations.completed", 800.0)]);
    assert_eq!(
        (&results["saturated"], &results["classes"][1]["delivered"]),
        (&false.into(), &800.into())
    );
}

#[test]
fn a_slow_terminal_takes_a_flit_every_few_cycles() {
    let flood = "network.dims=[2] traffic.pattern=bit-complement traffic.load=saturating \
                 run.cycles=3000 interface.accept_cycles=3";
    let accepted =
        |more: &str| number(&run(MESH, &format!("{flood} {more}")), "throughput.accepted");
    assert!((accepted("") - 1.0 / 3.0).abs() < 1e-3);
    let unslowed = accepted("interface.accept_cycles=1");
    assert!((accepted("interface.slow_terminals=[1]") - (unslowed + 1.0 / 3.0) / 2.0).abs() < 1e-3);
}

#[test]
fn the_proof_and_the_run_agree_on_requests_that_wait_for_replies() {
    let bounded = format!(
        "{SMALL} traffic.load=saturating traffic.message_flits=2 interface.reply_queue=1 \
         traffic.reply={{message_flits=4,class=1}} switch.router.input_buffer.virtual_channels=2"
    );
    for (apart, is_safe) in [
        ("", false),
        ("routing.class_channels=[[0],[1]]", true),
        ("network.copies=2 routing.class_copies=[0,1]", true),
        ("network.copies=2 routing.class_copies=[1,1]", false),
    ] {
        let changes = set(&format!("{bounded} {apart}"));
        let [proof, results] = ["check", "run"]
            .map(|command| flitwise(&format!("{command} {MESH} {changes} --json")).json());
        assert_eq!(proof["deadlock_free"], is_safe, "{apart}");
        assert_eq!(results["deadlock"], !is_safe, "{apart}");
        assert!(!is_safe || number(&results, "operations.rate") > 0.02, "{apart}");
    }
}

#[test]
fn what_makes_no_sense_is_named() {
    for (changes, message) in [
        ("traffic.message_flits={min=5,max=2}", "`min` <= `mean` <= `max`"),
        ("traffic.mix=[{weight=0}]", "0 kinds with a weight"),
        ("traffic.arrivals=bursty", "traffic.on_cycles"),
        ("traffic.on_cycles=5", "arrivals = \"bursty\""),
        ("traffic.arrivals=bursty traffic.on_cycles=1 traffic.off_cycles=99", "during a burst"),
        ("traffic.pattern=broadcast traffic.reply={}", "cannot be combined with replies"),
        ("traffic.pattern=multicast", "no group to send to"),
        ("multicast.groups=[[1,64]]", "there is no terminal 64"),
        ("interface.slow_terminals=[1]", "interface.accept_cycles"),
    ] {
        assert!(refused(changes).contains(message), "{}", refused(changes));
    }
}
