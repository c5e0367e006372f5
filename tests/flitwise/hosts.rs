//! The queues and the clock that a host simulator sees.

use flitwise::{Design, HostConfig, Message, Netlist, Queues, Run, Simulation};
use itertools::Itertools;

use crate::support::*;

fn design(netlist: &str, assignments: &[&str]) -> Design {
    let mut netlist = Netlist::load(netlist).unwrap();
    assignments.iter().for_each(|it| netlist.set(it).unwrap());
    netlist.check().unwrap()
}

fn with(netlist: &str, assignments: &[&str], change: impl FnOnce(&mut Queues)) -> Simulation {
    let mut queues = Queues::default();
    change(&mut queues);
    Simulation::with_queues(design(netlist, assignments), queues).unwrap()
}

fn tagged(source: u32, destination: u32, bytes: u64, tag: u64) -> Message {
    let mut message = Message::new(source, destination, bytes);
    message.tag = tag;
    message
}

/// The tags that reach a terminal until the network is empty.
fn drained(network: &mut Simulation, terminal: u32) -> Vec<u64> {
    let mut tags = Vec::new();
    while network.is_busy() {
        tags.extend(std::iter::from_fn(|| network.pop(terminal)).map(|it| it.message().tag));
        network.advance(None).unwrap();
    }
    tags
}

#[test]
fn an_injection_queue_counts_flits_and_an_empty_one_takes_any_message() {
    let mut network = with(MESH, &[], |it| it.injection_flits = Some(10));
    let [one, four, many] = [16, 64, 1600].map(|bytes| Message::new(0, 9, bytes));
    assert!(network.can_offer(&many));
    [four, four, one].into_iter().for_each(|it| network.offer(it).unwrap());
    assert_eq!([one, four, many].map(|it| network.can_offer(&it)), [true, false, false]);
    assert!(network.offer(four).unwrap_err().to_string().contains("terminal 0 is full"));
    network.tick();
    network.offer(four).unwrap();
    assert_eq!(drained(&mut network, 9).len(), 4);
}

#[test]
fn a_host_that_takes_nothing_backs_the_network_up_and_loses_nothing() {
    let mut network = with(MESH, &[], |it| it.ejection_messages = Some(2));
    (0..100).for_each(|tag| network.offer(tagged(0, 1, 64, tag)).unwrap());
    network.advance_to(10_000).unwrap();
    assert!(network.queued(0) > 70 && !network.is_deadlocked());
    assert_eq!(network.results().figure("messages.delivered"), Some(2.0));
    assert!(network.advance(None).unwrap_err().to_string().contains("ejection queues are full"));
    assert_eq!(network.peek(1).map(|it| it.message().tag), Some(0));
    assert!(drained(&mut network, 1).into_iter().sorted().eq(0..100));
    assert_eq!(network.results().figure("messages.delivered"), Some(100.0));
}

#[test]
fn messages_that_overtake_are_put_in_order_on_request() {
    let tags = |in_order| {
        let mut network = with(MESH, &["network.copies=2"], |it| {
            (it.in_order, it.ejection_messages) = (in_order, Some(1))
        });
        (0..40).for_each(|it| {
            network.offer(tagged(0, 9, [640, 8, 8][it % 3], 100 + it as u64)).unwrap()
        });
        drained(&mut network, 9)
    };
    assert!(!tags(false).is_sorted());
    assert!(tags(true).into_iter().eq(100..140));
}

#[test]
fn advancing_gives_what_ticking_and_a_run_give_and_skips_idle_time() {
    let script =
        (0..200).map(|it| (it * it / 8, tagged(it as u32 % 64, it as u32 * 7 % 64, 48, it)));
    let run = Run::new(design(MESH, &[])).messages(script.clone()).simulate().unwrap();
    let (mut advanced, mut ticked) = (with(MESH, &[], |_| ()), Simulation::new(design(MESH, &[])));
    for (cycle, message) in script {
        advanced.advance_to(cycle).unwrap();
        (ticked.now()..cycle).for_each(|_| _ = ticked.tick());
        [&mut advanced, &mut ticked].into_iter().for_each(|it| it.offer(message).unwrap());
        // Reading the results changes nothing.
        advanced.results();
    }
    while !advanced.advance(None).unwrap().is_empty() {}
    while ticked.is_busy() {
        ticked.tick();
    }
    assert_eq!(advanced.results(), ticked.results());
    assert_eq!(ticked.finish().figure("latency.mean"), run.figure("latency.mean"));
    advanced.advance_to(1 << 50).unwrap();
    assert_eq!(advanced.now(), 1 << 50);
    assert!(advanced.advance(Some(u64::MAX)).is_err());
}

#[test]
fn each_receiver_of_a_multicast_gets_it() {
    let mut network = with(MESH, &["multicast.groups=[[3,5]]"], |_| ());
    network.offer(Message::new(0, Message::group(0), 8)).unwrap();
    network.advance(None).unwrap();
    assert_eq!(
        [3, 4, 5].map(|it| network.pop(it).map(|it| it.receiver())),
        [Some(3), None, Some(5)]
    );
    assert!(!network.is_busy() && network.pop(64).is_none());
}

#[test]
fn a_deadlock_ends_the_wait_for_a_delivery() {
    let ring = [
        r#"network={topology="torus",dims=[8],one_way=true,switch="router"}"#,
        r#"switch.router={input_buffer={depth=2},switch_allocator={kind="wavefront"},crossbar={}}"#,
        "network.routing=onward",
    ];
    let mut netlist = Netlist::load(MESH).unwrap();
    ring.iter().for_each(|it| netlist.set(it).unwrap());
    netlist.define_routing("onward", |head| head.ways().next().unwrap()).unwrap();
    let mut network = Simulation::new(netlist.check().unwrap());
    (0..8).for_each(|it| network.offer(Message::new(it, (it + 4) % 8, 1600)).unwrap());
    assert!(network.advance(None).unwrap_err().to_string().contains("deadlocked"));
}

#[test]
fn a_booksim_config_gives_its_network_and_its_wrappers_queues() {
    let load = |assignments: &[&str]| {
        let assignments = assignments.iter().map(|it| it.to_string()).collect_vec();
        HostConfig::load("hw/booksim/mesh.cfg", &assignments).unwrap()
    };
    assert_eq!(load(&[]).queues, Queues::default());
    let config = load(&["k=3", "input_buffer_size=20"]);
    assert_eq!(config.queues.injection_flits, Some(20));
    let mut network = Simulation::with_queues(config.design, config.queues).unwrap();
    network.offer(tagged(0, 8, 64, 7)).unwrap();
    assert_eq!((network.terminals(), drained(&mut network, 8)), (9, vec![7]));
}

#[test]
fn advancing_to_a_cycle_keeps_all_that_was_dropped_on_the_way() {
    let mut network = with("hw/kinds/drop.toml", &[], |_| ());
    // Both neighbours reach terminal 0's switch in the same cycle.
    [1, 4].into_iter().for_each(|source| network.offer(Message::new(source, 0, 8)).unwrap());
    network.advance_to(1000).unwrap();
    assert_eq!((network.dropped().count(), drained(&mut network, 0).len()), (1, 1));
    network.tick();
    assert_eq!(network.dropped().count(), 0);
}

#[test]
fn a_host_is_told_of_a_key_without_effect() {
    let warnings = |assignments: &[String]| HostConfig::load(MESH, assignments).unwrap().warnings;
    assert_eq!(warnings(&[]), [""; 0]);
    assert!(warnings(&["routing.datelines=every-ring".into()])[0].contains("datelines"));
}
