//! The public API, as a host simulator uses it.

use flitwise::{Arbiter, Bid, Message, Netlist, Run, Simulation, Verdict};

use crate::support::{MESH, json, replay, text};

fn mesh() -> Simulation {
    Simulation::new(Netlist::load(MESH).unwrap().check().unwrap())
}

#[test]
fn a_message_comes_back_with_its_class_value_and_tag() {
    let mut simulation = mesh();
    let mut message = Message::new(0, 63, 64);
    (message.class, message.value, message.tag) = (2, Some(7), 99);
    simulation.offer(message).unwrap();
    let deliveries: Vec<_> = (0..100).flat_map(|_| simulation.tick().to_vec()).collect();
    let seen: Vec<_> = deliveries.iter().map(|it| (it.message(), it.latency())).collect();
    assert_eq!((seen, simulation.now()), (vec![(message, 64)], 100));
}

#[test]
fn a_message_that_cannot_be_sent_is_refused() {
    let refusal = |message| mesh().offer(message).unwrap_err().to_string();
    assert!(refusal(Message::new(0, 64, 8)).starts_with("there is no terminal 64"));
    assert!(refusal(Message::new(0, 1, u64::MAX)).starts_with("a message holds at most"));
}

#[test]
fn a_host_reads_its_queues_and_the_results_so_far() {
    let sent = |cycles| {
        let mut simulation = mesh();
        (0..3).for_each(|_| simulation.offer(Message::new(0, 63, 64)).unwrap());
        assert_eq!([0, 1, 99].map(|terminal| simulation.queued(terminal)), [3, 0, 0]);
        (0..cycles).for_each(|_| _ = simulation.tick());
        assert!(!simulation.is_deadlocked());
        let results = simulation.finish();
        (results.verdict(), results.figure("messages.delivered"), results.figure("latency.min"))
    };
    assert_eq!(sent(100), (Verdict::Steady, Some(3.0), Some(64.0)));
    assert_eq!(sent(65), (Verdict::NotConverged, Some(1.0), Some(64.0)));
    assert_eq!(sent(0), (Verdict::NotConverged, Some(0.0), None));
}

#[test]
fn listed_messages_give_the_results_of_their_trace() {
    let messages = [(7, Message::new(5, 9, 100)), (0, Message::new(0, 63, 64))];
    let design = || Netlist::load(MESH).unwrap().check().unwrap();
    let results = Run::new(design()).messages(messages).simulate().unwrap();
    let replayed = replay(MESH, "", "0,0,63,64\n7,5,9,100");
    assert_eq!(serde_json::to_value(&results).unwrap(), replayed);
    assert!(results.to_string().starts_with("verdict"));
    assert!(Run::new(design()).messages([(u64::MAX, messages[0].1)]).simulate().is_err());
}

#[test]
fn the_bill_is_the_commands() {
    let bill = Netlist::load(MESH).unwrap().bill().unwrap();
    assert_eq!(serde_json::to_value(&bill).unwrap(), json(&format!("cost {MESH}")));
    assert_eq!(bill.to_string(), text(&format!("cost {MESH}")));
    assert_eq!((bill.figure("total.links"), bill.figure("total")), (Some(112.0), None));
}

#[derive(Debug, Clone)]
struct Always(usize);

impl Arbiter for Always {
    fn pick(&self, _: &[Bid]) -> usize {
        self.0
    }
}

fn with_wayward_arbiter() -> Netlist {
    let mut netlist = Netlist::load(MESH).unwrap();
    netlist.define_arbiter("wayward", |requesters, _| Box::new(Always(requesters))).unwrap();
    netlist.set("switch.router.switch_allocator.arbiter=wayward").unwrap();
    netlist
}

#[test]
#[should_panic(expected = "which made no request")]
fn an_arbiter_must_pick_a_requester() {
    Run::new(with_wayward_arbiter().check().unwrap()).simulate().unwrap();
}

#[test]
fn a_defined_part_takes_a_new_name_and_an_arbiter_has_no_bill() {
    let mut netlist = with_wayward_arbiter();
    assert!(
        netlist.bill().unwrap_err().to_string().starts_with("the arbiter `wayward` has no bill")
    );
    assert!(netlist.define_arbiter("matrix", |_, _| Box::new(Always(0))).is_err());
    assert!(netlist.define_routing("valiant", |head| head.ways().next().unwrap()).is_err());
}

#[test]
fn a_defined_routing_is_proved_as_any_other() {
    let is_safe = |has_dateline: bool| {
        let mut netlist = Netlist::load(MESH).unwrap();
        netlist.set("network={topology='ring',nodes=6,routing='clockwise'}").unwrap();
        let defined = netlist.define_routing("clockwise", move |head| {
            assert!(head.came_from().is_none_or(|it| (it + 1) % 6 == head.switch()));
            let way = head.ways().find(|way| way.to() == (head.switch() + 1) % 6).unwrap();
            let channel = u8::from(has_dateline && head.destination() < head.switch());
            assert!(way.on_channels(4..9).is_none());
            way.on_channels(channel..channel + 1).unwrap()
        });
        defined.and_then(|()| netlist.check()?.is_deadlock_free()).unwrap()
    };
    assert_eq!([true, false].map(is_safe), [true, false]);
}
