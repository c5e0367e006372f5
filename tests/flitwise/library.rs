//! The public API, as a host simulator uses it.

use flitwise::{Message, Netlist, Simulation};

use crate::support::MESH;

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
