//! Graphs on a stand-in network that takes ten cycles for any message.

use std::collections::VecDeque;

use super::*;
use crate::base::error::Result;
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

const LATENCY: Cycle = 10;

/// Gives the timing, and the messages in their order.
fn run(graph: ExecutionGraph) -> Result<(Timing, Vec<Message>)> {
    let ranks = graph.ranks;
    let (homes, reply_cycles) = ((0..ranks).collect(), vec![5; ranks as usize]);
    let mut engine =
        graph.start(Platform { homes, reply_cycles, copies: 1, ..Platform::default() });
    let (mut flying, mut sent) = (VecDeque::<(Cycle, Message)>::new(), Vec::new());
    while let Some(now) = flying.front().map(|it| it.0).into_iter().chain(engine.next_due()).min() {
        while let Some(message) = engine.pop_due(now)? {
            flying.push_back((now + LATENCY - 1, message));
            sent.push(message);
        }
        for (_, message) in flying.drain(..flying.partition_point(|it| it.0 == now)) {
            engine.delivered(message, now);
        }
    }
    engine.finish().map(|()| (engine.timing(), sent))
}

/// One processor for each rank, on which each action waits for the one before.
fn in_sequence(ranks: &[&[Action]]) -> ExecutionGraph {
    let mut graph = ExecutionGraph::new(ranks.len() as u32);
    for (rank, actions) in (0..).zip(ranks) {
        let processor = graph.processor(rank, "cpu");
        for (place, action) in actions.iter().enumerate() {
            let node = graph.add(processor, format!("n{place}"), action.clone());
            if place > 0 {
                graph.require(node, node - 1, Moment::End);
            }
        }
    }
    graph
}

fn send(to: Rank, tag: u64) -> Action {
    Action::Send { to, tag, bytes: 8 }
}

fn receive(from: Rank, tag: u64) -> Action {
    Action::Receive { from: Some(from), tag: Some(tag) }
}

fn parts(timing: &Timing) -> Vec<[Cycle; 3]> {
    let parts = timing.processors.iter();
    parts.map(|it| [it.computing_cycles, it.waiting_cycles, it.idle_cycles]).collect()
}

#[test]
fn each_processors_time_is_computing_waiting_or_idle() {
    let first = [Action::Compute(100), send(1, 0), receive(1, 0)];
    let second = [receive(0, 0), Action::Compute(30), send(0, 0)];
    let (timing, _) = run(in_sequence(&[&first, &second])).unwrap();
    assert_eq!(timing.cycles, 150);
    assert_eq!(parts(&timing), [[100, 50, 0], [30, 110, 10]]);
}

#[test]
fn a_processor_computes_one_thing_at_a_time_and_waits_only_when_free() {
    let mut graph = in_sequence(&[&[Action::Compute(90), send(1, 0)], &[receive(0, 0)]]);
    graph.add(1, "a", Action::Compute(20));
    graph.add(1, "b", Action::Compute(40));
    assert_eq!(parts(&run(graph).unwrap().0), [[90, 0, 10], [60, 40, 0]]);
}

#[test]
fn offloaded_communication_overlaps_computation() {
    for (is_offloaded, cycles) in [(false, 160), (true, 100)] {
        let mut graph =
            in_sequence(&[&[Action::Compute(100)], &[receive(0, 0), Action::Compute(50)]]);
        graph.add(0, "send", send(1, 0));
        graph.is_offloaded = is_offloaded;
        assert_eq!(run(graph).unwrap().0.cycles, cycles);
    }
}

#[test]
fn a_node_may_wait_for_anothers_start() {
    let mut graph = in_sequence(&[&[receive(1, 0)], &[receive(0, 0), send(0, 0)]]);
    let node = graph.add(0, "send", send(1, 0));
    graph.require(node, 0, Moment::Start);
    assert_eq!(run(graph).unwrap().0.cycles, 20);
}

#[test]
fn a_wildcard_takes_the_first_to_have_come_and_tags_may_be_taken_out_of_order() {
    let any = Action::Receive { from: None, tag: None };
    let receiver = [Action::Compute(50), any, receive(1, 9), receive(1, 8)];
    let graph =
        in_sequence(&[&receiver, &[Action::Compute(5), send(0, 8), send(0, 9)], &[send(0, 9)]]);
    assert_eq!(run(graph).unwrap().0.cycles, 50);
}

#[test]
fn a_read_is_a_request_and_a_reply_and_a_barrier_waits_only_for_its_own_kind() {
    let access = Access { peer: 1, bytes: 64, copy: 0 };
    for (reads, writes, cycles) in [(true, false, 25), (false, true, 10), (false, false, 0)] {
        let steps = [Step::Read(access), Step::Write(access), Step::Complete { reads, writes }];
        let (timing, sent) = run(in_sequence(&[&[Action::Steps(steps.into())], &[]])).unwrap();
        assert_eq!(timing.cycles, cycles);
        let sent: Vec<_> = sent.iter().map(|it| (it.source, it.bits / 8, it.class)).collect();
        assert_eq!(sent, [(0, 0, 0), (0, 64, 0), (1, 64, 1)]);
    }
}

#[test]
fn what_cannot_end_is_named() {
    let refusal = |graph| run(graph).unwrap_err().to_string();
    let unmatched = in_sequence(&[&[receive(1, 0)], &[receive(0, 7), send(0, 0)]]);
    assert!(refusal(unmatched).contains("rank 1's n0 is a receive from rank 0 with tag 7, and no"));
    let crossed = in_sequence(&[&[receive(1, 0), send(1, 0)], &[receive(0, 0), send(0, 0)]]);
    let cycle =
        "rank 0's n0 waits for rank 1's n1 waits for rank 1's n0 waits for rank 0's n1, which";
    assert!(refusal(crossed).contains(cycle));
    let mut circular = in_sequence(&[&[Action::Compute(1), Action::Compute(1)]]);
    circular.require(0, 1, Moment::Start);
    assert!(refusal(circular).contains("a cycle of waits: rank 0's n0 waits for rank 0's n1"));
}

/// The bytes that cross the network, in multiples of one member's.
fn volume(operation: Operation, method: Method, ranks: u32) -> f64 {
    const BYTES: u64 = 840;
    let mut graph = ExecutionGraph::new(ranks);
    let group = graph.group((0..ranks).rev().collect());
    graph.method = method;
    for rank in 0..ranks {
        let processor = graph.processor(rank, "cpu");
        let collective =
            Collective { operation, group, number: 0, bytes: BYTES, root: Some(ranks / 2) };
        graph.add(processor, "part", Action::Collective(collective));
    }
    run(graph).unwrap().1.iter().map(|it| it.bits / 8).sum::<u64>() as f64 / BYTES as f64
}

#[test]
fn every_collective_ends_and_moves_what_its_method_must() {
    use Operation::*;
    for (operation, [ring, tree, direct]) in [
        (AllReduce, [14.0, 14.0, 14.0]),
        (AllGather, [56.0, 68.0, 56.0]),
        (ReduceScatter, [7.0, 8.5, 7.0]),
        (AllToAll, [7.0, 7.0, 7.0]),
        (Broadcast, [7.0, 7.0, 7.0]),
        (Reduce, [7.0, 7.0, 7.0]),
        (Gather, [28.0, 12.0, 7.0]),
        (Scatter, [3.5, 1.5, 0.875]),
    ] {
        for (method, expected) in
            [(Method::Ring, ring), (Method::Tree, tree), (Method::Direct, direct)]
        {
            assert_eq!(volume(operation, method, 8), expected, "{operation:?} {method:?}");
            assert_eq!(volume(operation, method, 1), 0.0);
            assert!((2..8).all(|ranks| volume(operation, method, ranks) > 0.0));
        }
    }
}

#[test]
fn messages_with_one_envelope_are_received_in_the_order_of_sending() {
    let sends = [send(1, 0), send(1, 0)];
    let platform = Platform { homes: vec![0, 1], copies: 1, ..Platform::default() };
    let mut engine = in_sequence(&[&sends, &[receive(0, 0)]]).start(platform);
    let sent: Vec<_> = std::iter::from_fn(|| engine.pop_due(0).unwrap()).collect();
    engine.delivered(sent[1], 5);
    assert_eq!(engine.next_due(), None);
    engine.delivered(sent[0], 50);
    assert_eq!(engine.next_due(), Some(51));
}
