//! Chakra execution traces.

mod files;
pub mod writer;

use std::fs;

use serde_json::Value;

use crate::support::*;
use writer::*;

const RING: &str = "hw/mesh8x8.toml --set network={topology='torus',dims=[8]} --set link.width=512 \
                    --set switch.router.input_buffer.depth=16";

fn replaying(scratch: &Scratch) -> String {
    format!("run {RING} --trace {}", scratch.path("et"))
}

#[track_caller]
fn results(ranks: u64, nodes: impl Fn(u64) -> Vec<Node>) -> Value {
    json(&replaying(&folder(ranks, nodes)))
}

#[track_caller]
fn cycles(nodes: &[Node]) -> f64 {
    number(&results(1, |_| nodes.to_vec()), "replay.cycles")
}

#[track_caller]
fn assert_says(told: String, says: &str) {
    assert!(told.contains(says), "{told}");
}

#[test]
fn a_ring_all_reduce_is_fourteen_steps_as_a_collective_or_as_messages() {
    const BYTES: u64 = 1 << 16;
    let collective = results(8, |rank| vec![Node::collective(rank, ALL_REDUCE, BYTES)]);
    let by_hand = results(8, |rank| {
        let step = |step: u64| {
            let send = Node::send(2 * step, (rank + 1) % 8, BYTES / 8);
            let send = if step > 0 { send.after(2 * step - 1) } else { send };
            [send, Node::receive(2 * step + 1, (rank + 7) % 8, BYTES / 8).after(2 * step)]
        };
        (0..14).flat_map(step).collect()
    });
    for results in [collective, by_hand] {
        assert_eq!(number(&results, "messages.bytes"), (14 * BYTES) as f64);
        // A step is 128 flits, and the latency of one hop.
        assert!((14.0 * 128.0..14.0 * 145.0).contains(&number(&results, "replay.cycles")));
    }
}

#[test]
fn the_size_of_a_collective_is_what_each_rank_puts_in() {
    // By `comm_type`: all-reduce, reduce, all-gather, broadcast, all-to-all and reduce-scatter.
    for (comm_type, sent) in [(0, 6.0), (1, 3.0), (2, 12.0), (5, 3.0), (6, 3.0), (7, 3.0), (8, 3.0)]
    {
        let results = results(4, |_| vec![Node::collective(1, comm_type, 1024)]);
        assert_eq!(number(&results, "messages.bytes"), sent * 1024.0, "{comm_type}");
    }
}

#[test]
fn a_broadcast_starts_at_its_root() {
    let scratch = folder(2, |_| vec![Node::collective(1, BROADCAST, 64).number("comm_src", 1)]);
    assert_eq!(json(&format!("trace info {}", scratch.path("et")))["sources"]["busiest"], 1);
}

#[test]
fn the_cpu_and_the_accelerator_work_side_by_side() {
    let (first, second) = (Node::compute(1, 3), Node::compute(2, 2));
    assert_eq!(cycles(&[first.clone(), second.clone()]), 5000.0);
    let second = second.on_cpu();
    assert_eq!(cycles(&[first.clone(), second.clone()]), 3000.0);
    assert_eq!(cycles(&[second.clone().after(1), first.clone()]), 5000.0);
    assert_eq!(cycles(&[first.clone(), second.clone().controlled_by(1)]), 5000.0);
    assert_eq!(cycles(&[first, second.controlled_by(9)]), 3000.0);
}

#[test]
fn one_rank_of_a_pytorch_run_is_described_but_not_replayed() {
    let scratch = Scratch::new();
    let nodes = [
        Node::compute(1, 4).on_cpu().controlled_by(1),
        Node::new(2, 7).named("c10d::allreduce_").on_cpu().after(1).controlled_by(77),
        Node::collective(3, ALL_REDUCE, 4096).after(2),
    ];
    let archive = scratch.path("run.tar.gz");
    fs::write(&archive, gzip(&tar(&[("data/chakra.0.et", pytorch_file(&nodes))]))).unwrap();
    let info = json(&format!("trace info {archive}"));
    assert_numbers(
        &info,
        &[("operations.compute.count", 2.0), ("operations.all-reduce.bytes", 4096.0)],
    );
    assert_says(refusal(&format!("run {RING} --trace {archive}")), "only rank 0");
}

#[test]
fn a_pytorch_operator_does_not_wait_for_its_caller() {
    let scratch = Scratch::new();
    let nodes =
        [Node::compute(1, 4).on_cpu().controlled_by(1), Node::compute(2, 4).controlled_by(1)];
    fs::write(scratch.path("et"), pytorch_file(&nodes)).unwrap();
    assert_eq!(number(&json(&replaying(&scratch)), "replay.cycles"), 4000.0);
}

#[test]
fn process_groups_come_from_the_trace_or_from_a_file() {
    let gather =
        |rank| Node::collective(1, ALL_GATHER, 100).in_group(["1", "2"][rank as usize / 2]);
    let scratch = folder(4, |rank| vec![gather(rank)]);
    assert_says(refusal(&replaying(&scratch)), "process group `1`");
    scratch.write("et/system.json", r#"{"scheduling-policy": "LIFO"}"#);
    scratch.write("et/job.json", r#"{"1": [0, 1], "2": [2, 3]}"#);
    let listed = json(&replaying(&scratch));
    assert_numbers(&listed, &[("messages.bytes", 400.0), ("hops.mean", 1.0)]);
    let described = results(4, |rank| {
        let json = r#"[{"pg_name": "0", "ranks": [], "group_size": 4},
            {"pg_name": "1", "ranks": [0, 1]}, {"pg_name": "2", "ranks": [2, 3]}]"#;
        vec![Node::groups(0, json), gather(rank)]
    });
    assert_eq!(described["messages"], listed["messages"]);
    for (groups, says) in [
        (r#"{"1": [0, 1], "2": [2, 3, 4, 5]}"#, "no file for ranks 4 and 5"),
        (r#"{"1": [0, 1], "2": [1, 2]}"#, "rank 3 is not in"),
        (r#"{"1": [0, 1, 0], "2": [2, 3]}"#, "lists rank 0 twice"),
    ] {
        scratch.write("et/job.json", groups);
        assert_says(refusal(&replaying(&scratch)), says);
    }
    scratch.write("et/comm_group.json", r#"{"1": [0, 1"#);
    assert_says(refusal(&replaying(&scratch)), "comm_group.json: cannot read the process groups");
}

#[test]
fn collectives_are_matched_by_their_order_in_each_group() {
    let scratch = folder(2, |rank| {
        let mut nodes = vec![
            Node::collective(1, ALL_REDUCE, 64),
            Node::collective(2, ALL_GATHER, 100).after(1),
            Node::collective(3, ALL_REDUCE, 1000).in_group("7"),
        ];
        if rank == 1 {
            nodes.reverse();
        }
        nodes
    });
    scratch.write("et/groups.json", r#"{"7": [0, 1]}"#);
    assert_eq!(number(&json(&replaying(&scratch)), "messages.bytes"), 2.0 * 1164.0);
}

#[test]
fn ranks_that_disagree_on_a_collective_are_named() {
    let scratch =
        folder(2, |rank| vec![Node::collective(1, [ALL_REDUCE, ALL_GATHER][rank as usize], 64)]);
    assert_says(refusal(&replaying(&scratch)), "node 1");
    let scratch =
        folder(2, |rank| (rank..2).map(|id| Node::collective(id, ALL_REDUCE, 64)).collect());
    assert_says(refusal(&replaying(&scratch)), "node 1");
}

#[test]
fn what_is_left_out_is_counted_and_passes_its_dependencies_on() {
    let nodes = [
        Node::compute(1, 1),
        Node::new(2, 2).number("tensor_size", 500).after(1),
        Node::collective(3, 42, 70).after(2),
        Node::compute(4, 1).on_cpu().after(3),
    ];
    let scratch = folder(1, |_| nodes.to_vec());
    let outcome = flitwise(&format!("{} --json", replaying(&scratch)));
    assert_numbers(&outcome.json(), &[("replay.cycles", 2000.0), ("replay.left_out_bytes", 570.0)]);
    assert_says(outcome.stderr, "MEM_LOAD_NODE");
    let info = json(&format!("trace info {}", scratch.path("et")));
    assert_numbers(
        &info,
        &[("ignored.MEM_LOAD_NODE", 1.0), ("ignored_bytes.MEM_LOAD_NODE", 500.0)],
    );
}

#[test]
fn a_node_that_makes_no_sense_is_named() {
    let cases = [
        (vec![Node::compute(1, 1).named("matmul").after(5)], "node 1 `matmul` depends on node 5"),
        (vec![Node::compute(1, 1), Node::compute(1, 1)], "two nodes have the id 1"),
        (vec![Node::send(4, 0, u64::MAX)], "node 4: its `comm_size` is not a whole number"),
        (vec![Node::send(4, 0, 8).number("comm_src", 3)], "node 4: its `comm_src` is 3"),
        (vec![Node::compute(6, u64::MAX)], "node 6"),
        (vec![Node::compute(1, 1).after(2), Node::compute(2, 1).after(1)], "node 2"),
        (vec![Node::receive(8, 0, 8)], "node 8"),
    ];
    for (nodes, says) in cases {
        let outcome = flitwise(&replaying(&folder(1, |_| nodes.clone())));
        assert_ne!(outcome.status, 0);
        assert_says(outcome.stderr, says);
    }
}
