//! Protocol deadlock, its cures, and the watchdog.

use crate::support::*;

const REQUESTS: &str = "network.dims=[4,4] traffic.load=saturating traffic.batch=100
    interface.reply_queue=1 traffic.reply={message_flits=1,class=1}";
const OWN_CHANNELS: &str =
    "routing.class_channels=[[0,1],[2,3]] switch.router.input_buffer.depth=8";

#[track_caller]
fn assert_proved_and_delivered(changes: &str) {
    let changes = format!("{REQUESTS} {changes}");
    assert_eq!(json(&format!("check {MESH} {}", set(&changes)))["deadlock_free"], true);
    assert_numbers(&run(MESH, &changes), &[("messages.delivered", 2.0 * 16.0 * 100.0)]);
}

#[test]
fn virtual_channels_for_replies_cure_requests_of_several_packets() {
    assert_proved_and_delivered(&format!(
        "{OWN_CHANNELS} traffic.message_flits=8 interface.packet_flits=4"
    ));
}

#[test]
fn a_request_whose_packets_overtake_each_other_takes_one_place_at_its_end() {
    let cut = "traffic.message_flits=8 interface.packet_flits=1";
    assert_proved_and_delivered(&format!("{OWN_CHANNELS} {cut} network.routing=xy-yx"));
}

#[test]
fn a_network_for_replies_cures_terminals_that_send_one_message_at_a_time() {
    assert_proved_and_delivered(
        "network.copies=2 routing.class_copies=[0,1] interface.one_at_a_time=true traffic.message_flits=9",
    );
}

#[test]
fn the_proof_knows_that_a_stalled_request_holds_its_interface() {
    let stalls = "routing.class_channels=[[0],[2,3]] switch.router.input_buffer.depth=16
        traffic.message_flits=16 interface.packet_flits=1 interface.wait_for_tail_credit=true";
    let changes = set(&format!("{REQUESTS} {stalls}"));
    assert_eq!(flitwise(&format!("check {MESH} {changes}")).status, 1);
    assert_eq!(flitwise(&format!("run {MESH} {changes} --json")).json()["verdict"], "deadlocked");
}

#[test]
fn a_network_that_has_stopped_for_good_is_deadlocked_however_the_run_ends() {
    let stops = "traffic.reply={message_flits=4} interface.reply_queue=2 network.routing=ugal";
    for ending in ["", "traffic.batch=1000", "run={warmup=0,cycles=900}"] {
        let outcome = flitwise(&format!("run {MESH} {} --json", set(&format!("{stops} {ending}"))));
        let results = outcome.json();
        assert_eq!((outcome.status, &results["verdict"]), (1, &"deadlocked".into()), "{ending}");
        assert!(number(&results, "cycles") < 5000.0);
        assert!(results["waiting_channels"].as_array().is_some_and(|it| !it.is_empty()));
    }
}

#[test]
fn a_slow_memory_is_no_deadlock() {
    let slow = "network.dims=[2,2] traffic.batch=4 interface.reply_cycles=5000";
    let results = run(MESH, &format!("{REQUESTS} {OWN_CHANNELS} {slow}"));
    assert_numbers(&results, &[("messages.delivered", 32.0)]);
}
