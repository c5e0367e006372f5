//! Kernels: their counts, their times, and what happens when the network fails them.

use flitwise::{Netlist, Run};
use serde_json::Value;

use crate::support::*;

const SMOOTHING: &str = "hw/kernels/smoothing.toml";
const TASKS: &str = "hw/kernels/task-graph.toml";

/// The results of a kernel that must come out right, without starting the program.
#[track_caller]
fn verified(netlist: &str, assignments: &str) -> Value {
    let mut netlist = Netlist::load(netlist).unwrap();
    assignments.split_whitespace().for_each(|it| netlist.set(it).unwrap());
    let results = Run::new(netlist.check().unwrap()).simulate().unwrap();
    let results = serde_json::to_value(results).unwrap();
    assert_eq!(results["kernel"]["verified"], true, "{assignments}");
    results
}

/// A kernel on one switch, where a lone message of one word takes [`LATENCY`].
#[track_caller]
fn on_a_crossbar(terminals: u32, traffic: &str) -> Value {
    let network = format!("network={{topology='single',ports={terminals}}}");
    verified("hw/kernels/barrier.toml", &format!("{network} traffic={{{traffic}}}"))
}

const LATENCY: u32 = 5;
/// From a message's creation until its receiver can act on it.
const STEP: u32 = LATENCY + 1;

#[track_caller]
fn assert_counts(results: &Value, expected: &[(&str, u32)]) {
    assert_numbers(
        results,
        &expected.iter().map(|&(key, it)| (key, it.into())).collect::<Vec<_>>(),
    );
}

fn grid(topology: &str, dims: &str) -> String {
    format!("network={{topology='{topology}',dims={dims},routing='shortest-path'}}")
}

#[test]
fn lock_step_runs_on_a_grid_with_copies_or_further_ports() {
    for keys in ["network.copies=2", "interface.ports=2"] {
        verified(SMOOTHING, &format!("traffic.image=16 {keys}"));
    }
}

#[test]
fn copies_and_further_ports_add_no_terminals_to_a_kernel() {
    for kernel in
        ["'barrier'", "'total-exchange'", "'task-graph',tasks=3,edges=[[0,2]],search=true"]
    {
        let words = |keys| {
            let traffic = format!("network.dims=[2,2] traffic={{kernel={kernel}}} {keys}");
            number(&verified(MESH, &traffic), "kernel.words")
        };
        assert_eq!(["network.copies=2", "interface.ports=2"].map(words), [words(""); 2]);
    }
}

/// The expressions are those of Liszka, Antonio and Siegel (1997), for an image of side M on N
/// elements, widened to a window that reaches r pixels.
#[test]
fn simd_transfers_are_those_of_the_paper() {
    for (m, root, r) in [(64, 4, 1), (128, 8, 1), (64, 4, 3), (36, 3, 2), (32, 2, 1)] {
        let (side, square) = (m / root, format!("[{root},{root}]"));
        let (mesh, torus) = (grid("mesh", &square), grid("torus", &square));
        let ring = grid("torus", &format!("[{}]", root * root));
        let turn = if root > 2 { 2 } else { root };
        for (network, layout, transfers) in [
            (&mesh, "squares", 4 * r * side + 4 * r * r),
            (&torus, "squares", 4 * r * side + 4 * r * r),
            (&ring, "squares", 2 * r * side + 2 * r * m + 4 * r * r),
            (&ring, "rows", 2 * r * m),
            (&mesh, "rows", 2 * r * m + 2 * r * m * root),
            (&torus, "rows", 2 * r * m + 2 * r * m * turn),
        ] {
            let window = 2 * r + 1;
            let keys = format!("traffic.image={m} traffic.window={window} traffic.layout={layout}");
            let results = verified(SMOOTHING, &format!("{network} {keys}"));
            assert_eq!(results["kernel"]["transfers"], transfers, "{network} {keys}");
            assert_eq!(results["hops"]["mean"], 1.0);
            assert_eq!(results["kernel"]["words"], results["messages"]["delivered"]);
        }
    }
}

#[test]
fn borders_arrive_whatever_the_sizes() {
    for (image, window) in [(9, 1), (9, 3), (10, 5), (11, 9), (13, 13), (20, 7)] {
        for network in [grid("mesh", "[3,3]"), grid("torus", "[4]"), grid("mesh", "[2,1,2]")] {
            for layout in ["squares", "rows"] {
                let keys = format!(
                    "traffic.image={image} traffic.window={window} traffic.layout={layout}"
                );
                verified(SMOOTHING, &format!("{network} {keys}"));
                let network = "network={topology='single',ports=9}";
                verified(SMOOTHING, &format!("{network} {keys} traffic.mode=mimd"));
            }
        }
    }
}

#[test]
fn skipped_edge_pixels_can_outweigh_transfers() {
    let times = |pixel_cycles: u32| {
        let keys = format!("traffic.image=64 traffic.window=5 traffic.pixel_cycles={pixel_cycles}");
        let squares = verified(SMOOTHING, &format!("{keys} network.dims=[4,4]"));
        let rows =
            verified(SMOOTHING, &format!("{keys} {} traffic.layout=rows", grid("torus", "[16]")));
        // A transfer takes the three links from one element to the next, and a cycle to turn round.
        for (results, transfers, pixels) in [(&squares, 144, 16 * 16), (&rows, 256, 4 * 60)] {
            let cycles = 4 * transfers + pixels * pixel_cycles;
            assert_counts(results, &[("kernel.pixels", pixels), ("kernel.cycles", cycles)]);
        }
        number(&squares, "kernel.cycles") - number(&rows, "kernel.cycles")
    };
    assert!(times(27) < 0.0 && times(29) > 0.0);
}

#[test]
fn overhead_is_paid_in_mimd_mode_only() {
    let keys = "network.dims=[3,3] traffic.image=12 traffic.message_words=1";
    let overhead = "traffic.send_cycles=30 traffic.receive_cycles=20";
    assert_eq!(verified(SMOOTHING, keys), verified(SMOOTHING, &format!("{keys} {overhead}")));
    let results = verified(SMOOTHING, &format!("{keys} {overhead} traffic.mode=mimd"));
    // The middle element sends and receives a border of 20 pixels.
    assert_counts(&results, &[("kernel.overhead_cycles", 20 * 50)]);
    assert!(number(&results, "kernel.cycles") >= 1000.0);
    assert_eq!(results["kernel"].get("transfers"), None);
}

#[test]
fn every_method_gives_the_sequential_result_on_any_number_of_terminals() {
    for n in [2u32, 3, 5, 8, 13] {
        let rounds = n.next_power_of_two().ilog2();
        let root = n / 2;
        for (kernel, method, keys, words) in [
            ("total-exchange", "shift", "words=3", 3 * n * (n - 1)),
            ("total-exchange", "all-at-once", "words=3", 3 * n * (n - 1)),
            ("broadcast", "tree", &format!("words=7,root={root}"), 7 * (n - 1)),
            ("broadcast", "unicast", &format!("words=7,root={root}"), 7 * (n - 1)),
            ("broadcast", "ring", &format!("words=7,root={root}"), 7 * (n - 1)),
            ("broadcast", "multicast", &format!("words=7,root={root}"), 7 * (n - 1)),
            ("all-reduce", "tree", "words=7", 2 * 7 * (n - 1)),
            ("all-reduce", "ring", "words=7", 2 * 7 * (n - 1)),
            ("all-reduce", "ring", "words=40", 2 * 40 * (n - 1)),
            ("barrier", "dissemination", "skew_cycles=99", n * rounds),
            ("barrier", "tree", "skew_cycles=99", 2 * (n - 1)),
            ("barrier", "ring", "skew_cycles=99", 2 * (n - 1)),
        ] {
            let traffic = format!("kernel='{kernel}',method='{method}',{keys},message_words=2");
            assert_eq!(on_a_crossbar(n, &traffic)["kernel"]["words"], words, "{n}: {traffic}");
        }
    }
}

#[test]
fn a_collective_takes_a_step_for_each_round() {
    let step = STEP + 7 + 3;
    for (kernel, method, cycles) in [
        ("total-exchange", "shift", 7 * step),
        ("total-exchange", "pairwise", 7 * step),
        ("broadcast", "tree", 3 * step),
        ("broadcast", "ring", 7 * step),
        ("broadcast", "unicast", 6 * 7 + step),
        ("all-reduce", "tree", 6 * step),
        ("all-reduce", "ring", 14 * step),
        ("barrier", "dissemination", 3 * step),
    ] {
        let traffic = format!("kernel='{kernel}',method='{method}',send_cycles=7,receive_cycles=3");
        let results = on_a_crossbar(8, &traffic);
        assert_eq!(results["kernel"]["cycles"], cycles, "{traffic}");
        assert_eq!(results["latency"]["max"], LATENCY, "{traffic}");
    }
}

#[test]
fn a_ring_reduces_long_vectors_faster_and_a_tree_short_ones() {
    let cycles = |method: &str, words: u32| {
        let keys = format!("traffic.method={method} traffic.words={words}");
        number(&verified("hw/kernels/all-reduce.toml", &keys), "kernel.cycles")
    };
    assert!(cycles("tree", 16) < cycles("ring", 16));
    assert!(cycles("ring", 1024) < cycles("tree", 1024));
}

#[test]
fn switches_that_copy_broadcast_in_the_fewest_cycles_and_flit_hops() {
    let broadcast = |keys: &str| {
        let results = verified("hw/kernels/broadcast.toml", &format!("traffic.words=4 {keys}"));
        (number(&results, "kernel.cycles"), number(&results, "flit_hops"))
    };
    let copied = broadcast("traffic.method=multicast switch.router.copier={}");
    // Each of the four flits leaves a switch once for each of 15 switches and 15 terminals.
    assert_eq!(copied.1, 4.0 * 30.0);
    for method in ["multicast", "unicast", "tree", "ring"] {
        let other = broadcast(&format!("traffic.method={method}"));
        assert!(copied.0 < other.0 && copied.1 < other.1, "{method}: {other:?}, {copied:?}");
    }
    broadcast("traffic.method=multicast switch.router.copier={} traffic.words=100");
}

#[test]
fn a_barrier_is_timed_from_the_last_arrival() {
    let results = on_a_crossbar(2, "kernel='barrier',skew_cycles=100000");
    assert_counts(&results, &[("kernel.barrier_cycles", STEP)]);
    assert_eq!(
        number(&results, "kernel.cycles"),
        number(&results, "kernel.work_cycles") + f64::from(STEP)
    );
}

#[test]
fn a_block_is_one_message_unless_a_buffer_or_the_netlist_says_less() {
    let messages = |keys: &str| {
        let traffic = "network.dims=[2] traffic={kernel='broadcast',words=9}";
        number(&verified(SMOOTHING, &format!("{traffic} {keys}")), "messages.delivered")
    };
    assert_eq!(messages(""), 5.0);
    assert_eq!(messages("interface.packet_flits=2"), 1.0);
    assert_eq!(messages("interface.packet_flits=2 traffic.message_words=4"), 3.0);
}

#[test]
fn every_kind_of_switch_carries_a_kernel_or_is_seen_to_lose_its_words() {
    for file in std::fs::read_dir("hw/kinds").unwrap() {
        let path = file.unwrap().path().display().to_string();
        let keys = "traffic={kernel='all-reduce',words=5,message_words=2}";
        let outcome = flitwise(&format!("run {path} {} --json", set(keys)));
        let results = outcome.json();
        let is_whole = results["messages"]["dropped"] == 0;
        assert_eq!(results["kernel"]["verified"], is_whole, "{path}");
        assert_eq!(outcome.status, i32::from(!is_whole), "{path}");
    }
}

#[test]
fn lost_words_fail_the_check() {
    let traffic = "traffic={kernel='task-graph',tasks=3,edges=[[0,2],[1,2]]}";
    let keys = set(&format!("{traffic} network={{topology='single',ports=3}}"));
    let outcome = flitwise(&format!("run hw/kinds/drop.toml {keys}"));
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    assert!(outcome.stdout.contains("NOT verified"));
}

#[test]
fn tasks_wait_for_their_edges_and_for_their_processor() {
    let diamond =
        "kernel='task-graph',tasks=4,work_cycles=[10,200,300,40],edges=[[0,1],[0,2],[1,3],[2,3]]";
    // The second of the first task's messages enters a cycle after the other.
    assert_counts(&on_a_crossbar(4, diamond), &[("kernel.cycles", 350 + 2 * STEP + 1)]);
    let shared = on_a_crossbar(4, &format!("{diamond},mapping=[0,1,1,3]"));
    assert_counts(&shared, &[("kernel.cycles", 550 + 2 * STEP), ("kernel.work_cycles", 500)]);
    let piped = on_a_crossbar(4, &format!("{diamond},rounds=5"));
    assert_counts(&piped, &[("kernel.cycles", 350 + 4 * 300 + 2 * STEP + 1)]);
    on_a_crossbar(
        3,
        &format!("{diamond},rounds=3,exchanges=[[0,3,5],[1,2],[0,1]],message_words=2"),
    );
}

#[test]
fn the_search_brings_a_shuffled_cube_back_to_one_hop() {
    let given = verified(TASKS, "traffic.search=false");
    let searched = verified(TASKS, "");
    assert_eq!(given["hops"]["mean"], searched["kernel"]["mapping"]["hops_before"]);
    assert!(number(&searched, "kernel.cycles") < number(&given, "kernel.cycles"));
    let mut mapping: Vec<_> = (0..8).collect();
    for seed in 0..20 {
        mapping.swap(seed % 8, (5 * seed + seed / 8 + 3) % 8);
        let keys = format!("traffic.mapping={mapping:?}").replace(' ', "");
        let results = verified(TASKS, &format!("{keys} run.seed={seed} traffic.rounds=1"));
        assert_counts(&results, &[("hops.mean", 1), ("kernel.mapping.longest_edge", 1)]);
    }
}

#[test]
fn the_search_gathers_scattered_tasks_and_favours_heavy_edges() {
    let traffic = "traffic={kernel='task-graph',tasks=3,search=true,mapping=[0,7,63],\
        exchanges=[[0,1,9],[1,2,1],[0,2,9]]}";
    let results = verified(MESH, traffic);
    assert_numbers(&results, &[("kernel.mapping.hops_after", 20.0 / 19.0)]);
}

#[test]
fn a_kernels_record_replays_as_it_ran() {
    let (scratch, netlist) = (Scratch::new(), "hw/kernels/broadcast.toml");
    let ran = json(&format!("run {netlist} --record {}", scratch.path("ran.csv")));
    let replayed = json(&format!("run {netlist} --trace {}", scratch.path("ran.csv")));
    assert_eq!(replayed["latency"], ran["latency"]);
    assert_eq!(replayed.get("kernel"), None);
}

#[test]
fn every_example_is_verified_and_a_set_kernel_replaces_other_traffic() {
    for file in std::fs::read_dir("hw/kernels").unwrap() {
        verified(file.unwrap().path().to_str().unwrap(), "");
    }
    verified(MESH, "traffic.kernel=Total_Exchange");
    verified(SMOOTHING, "traffic.kernel=barrier");
}

#[test]
fn bad_kernels_are_refused() {
    for (netlist, keys, message) in [
        (SMOOTHING, "traffic.kernel=barier", "did you mean `barrier`?"),
        (SMOOTHING, "traffic.windw=3", "did you mean `window`?"),
        (SMOOTHING, "traffic.load=0.1", "traffic.load: means nothing to kernel `image-window`"),
        (SMOOTHING, "traffic.window=4", "no pixel at its centre"),
        (SMOOTHING, "traffic.window=513", "does not fit the image"),
        (SMOOTHING, "network.dims=[4,3]", "needs a square number of terminals"),
        (SMOOTHING, "traffic.image=7", "cannot be cut into 8 rows"),
        (SMOOTHING, "traffic.image=1e6 traffic.window=21", "the limit is 134217728"),
        (SMOOTHING, "network={topology='single',ports=4}", "`simd` needs a ring, mesh or torus"),
        (SMOOTHING, "traffic.word_bytes=3", "a packet of 3 flits can never fit"),
        (MESH, "traffic.kernel=image-window", "traffic.image: is missing"),
        (MESH, "traffic.kernel=broadcast traffic.root=64", "there is no terminal 64"),
        (
            MESH,
            "traffic={kernel='total-exchange',method='pairwise'} network.dims=[3]",
            "power of two",
        ),
        (MESH, "traffic={kernel='total-exchange',words=1e6}", "the limit is"),
        (TASKS, "traffic.edges=[[0,1],[3,0],[3,4],[4,3]]", "task 3 waits for itself"),
        (TASKS, "traffic.edges=[[0,8]]", "traffic.edges.0: there is no task 8"),
        (TASKS, "traffic.edges=[[0,1,0]]", "is not an edge"),
        (TASKS, "traffic.exchanges=[[2,2]]", "joins task 2 to itself"),
        (TASKS, "traffic.mapping=[1,2]", "lists 2, and there are 8 tasks"),
        (TASKS, "traffic.mapping.3=8", "traffic.mapping.3: there is no terminal 8"),
        (TASKS, "traffic.rounds=1e8", "the limit is"),
    ] {
        let found = refusal(&format!("run {netlist} {}", set(keys)));
        assert!(found.contains(message), "{keys}: {found}");
    }
}

#[test]
fn extremes_keep_a_kernel_apart_from_each_class_of_background() {
    let results =
        json("run hw/studies/netlists/four-chiplets.toml --extremes --set traffic.words=8");
    assert_eq!(results["extremes"].as_array().unwrap().len(), 3);
    assert_eq!(results["extremes"][0]["latency"]["mean"], results["latency"]["mean"]);
}
