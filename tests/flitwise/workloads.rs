//! Groups of terminals, incast, trains, loads in bytes, and kernels beside other traffic.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::support::*;

const INCAST: &str = "hw/workloads/incast.toml";
const MEMORY: &str = "hw/workloads/cores-and-memory.toml";
const BESIDE: &str = "hw/workloads/beside-a-kernel.toml";
const TRAINS: &str = "hw/workloads/trains.toml";
const ADVERSARIAL: &str = "hw/workloads/adversarial.toml";
const SMALL: &str = "network.dims=[4,4] run.warmup=0 run.cycles=2000";

/// Each message's cycle, source, destination and bytes, in that order.
fn sent(netlist: &str, changes: &str) -> Vec<[u64; 4]> {
    let scratch = Scratch::new();
    text(&format!("run {netlist} {} --record {}", set(changes), scratch.path("sent.csv")));
    let record = scratch.read("sent.csv");
    let mut rows = record.lines().map(|line| line.split(',').collect_vec());
    let header = rows.next().unwrap();
    let columns = ["cycle", "source", "destination", "bytes"]
        .map(|name| header.iter().position(|&it| it == name).unwrap());
    rows.map(|row| columns.map(|it| row[it].parse().unwrap())).sorted().collect()
}

fn pairs(netlist: &str, changes: &str) -> Vec<(u64, u64)> {
    sent(netlist, changes).iter().map(|it| (it[1], it[2])).sorted().dedup().collect()
}

fn bound(netlist: &str, changes: &str) -> f64 {
    number(&json(&format!("inspect {netlist} {}", set(changes))), "throughput_bound")
}

#[test]
fn traffic_runs_between_chosen_terminals() {
    let results = run(MESH, "traffic.sources=[0] traffic.destinations=[63]");
    assert_eq!(number(&results, "hops.mean"), 14.0);
    let on_mesh = |changes: &str| pairs(MESH, &format!("{SMALL} {changes}"));
    let chosen = "traffic.sources=[5,1,2] traffic.destinations=[9,2]";
    assert_eq!(on_mesh(chosen), [(1, 2), (1, 9), (2, 2), (2, 9), (5, 2), (5, 9)]);
    assert!(!on_mesh(&format!("{chosen} traffic.exclude_self=true")).contains(&(2, 2)));
    assert_eq!(on_mesh(&format!("{chosen} traffic.pattern=neighbor")), [(1, 9), (2, 2), (5, 2)]);
    assert_eq!(on_mesh("traffic.sources=1-2 traffic.pattern=transpose"), [(1, 4), (2, 8)]);
    let diagonal = "traffic.sources=3 traffic.destinations=[7,8,9] traffic.pattern=diagonal";
    assert_eq!(on_mesh(diagonal), [(3, 7), (3, 8)]);
    assert_eq!(
        on_mesh("traffic.sources=0-1 traffic.destinations=0 traffic.exclude_self=true"),
        [(1, 0)]
    );
}

#[test]
fn a_name_is_a_group_a_switch_or_a_placed_network() {
    let chiplets = "subnetwork.chiplet={topology='mesh',dims=[2,2]} run.cycles=1000 \
        network={topology='custom',nodes=[{name='west',network='chiplet'},{name='east',network='chiplet'},\
        {name='io',terminals=2}],links=[{between=['west.s1_0','io']},{between=['east.s0_0','io']}]} \
        group={far=['east','io'],near=\"not\\u0020far\"}";
    for (sources, expected) in [
        ("west", &[0, 1, 2, 3][..]),
        ("east.s1_1", &[7]),
        ("['io',1]", &[1, 8, 9]),
        ("east.s0*", &[4, 6]),
        ("near", &[0, 1, 2, 3]),
        (r#"['far',"not\u00205-8"]"#, &[4, 9]),
    ] {
        let senders = pairs(MESH, &format!("{chiplets} traffic.sources={sources}"));
        assert_eq!(senders.iter().map(|it| it.0).dedup().collect_vec(), expected, "{sources}");
    }
}

#[test]
fn a_load_in_bytes_offers_the_same_messages_at_any_width() {
    let requests = |width| {
        let all = sent(MEMORY, &format!("run.warmup=0 run.cycles=3000 link.width={width}"));
        all.into_iter().filter(|it| it[0] < 2500 && it[3] == 8).collect_vec()
    };
    assert_near(requests(128).len() as f64, 12.0 * 2500.0 * 0.2 / 8.0, 10.0);
    assert!(requests(128) == requests(200) && requests(128) == requests(512));
    let narrow =
        run(MESH, &format!("{SMALL} link.width=8 traffic.load_bytes=2 traffic.message_bytes=64"));
    assert_eq!(narrow["saturated"], true);
    assert_near(number(&narrow, "throughput.offered"), 2.0, 10.0);
}

#[test]
fn the_senders_of_an_incast_begin_together() {
    let mut bursts = BTreeMap::<_, Vec<_>>::new();
    for [cycle, source, destination, _] in sent(INCAST, "run.cycles=400000") {
        bursts.entry(cycle).or_default().push((destination, source));
    }
    assert!(bursts.keys().tuple_windows().all(|(a, b)| b - a == 2000) && bursts.len() >= 200);
    for burst in bursts.values().take(200) {
        let senders = burst.iter().counts();
        assert_eq!((senders.len(), senders.values().all_equal_value()), (12, Ok(&8)));
        assert!(burst.iter().all(|&(to, from)| to == burst[0].0 && to != from));
    }
    assert!(bursts.values().unique().count() > 190);
    let turns = bursts.values().flatten().counts_by(|it| it.1);
    turns.values().for_each(|&it| assert_near(it as f64, 200.0 * 8.0 * 12.0 / 16.0, 15.0));
}

#[test]
fn an_incast_drains_at_its_receivers_rate_and_is_no_saturation() {
    let lone = number(&run(INCAST, "traffic.fan_in=1 traffic.burst_messages=1"), "latency.max");
    let last = number(&run(INCAST, ""), "latency.max");
    assert!((0.0..8.0).contains(&(last - lone - 95.0 * 4.0)), "{last}");
    // Wherever in a burst the window ends.
    for seed in 1..=8 {
        let busy = format!("traffic.burst_period=500 run.cycles=2250 run.seed={seed}");
        assert_eq!(run(INCAST, &busy)["saturated"], false);
    }
    assert_eq!(run(INCAST, "traffic.burst_period=300 traffic.destinations=0")["saturated"], true);
    let by_chance = run(INCAST, "traffic.load=0.1 traffic.arrivals=bernoulli run.cycles=200000");
    assert_near(number(&by_chance, "throughput.accepted"), 0.1, 10.0);
}

#[test]
fn a_train_has_no_gap_and_one_destination() {
    let messages = sent(TRAINS, "traffic.message_flits=2 run.warmup=0 run.cycles=40000");
    assert_near(messages.iter().filter(|it| it[0] < 40_000).count() as f64, 16.0 * 6000.0, 4.0);
    let by_source = messages.iter().sorted_by_key(|it| it[1]).collect_vec();
    let steps = || by_source.iter().tuple_windows().filter(|(a, b)| a[1] == b[1]);
    assert!(steps().all(|(a, b)| b[0] >= a[0] + 2));
    let trains = steps().filter(|(a, b)| b[0] > a[0] + 2 || a[2] != b[2]).count();
    assert_near(messages.len() as f64 / trains as f64, 16.0, 4.0);
}

/// With long bursts, an input's next cell goes where its last did (Li, 1992).
#[test]
fn trains_lower_the_limit_of_fifo_inputs_towards_a_half() {
    let accepted = |messages| {
        let keys = format!(
            "traffic.load=saturating traffic.message_flits=1 run.cycles=20000 \
             traffic.arrivals=trains traffic.burst_messages={messages}"
        );
        number(&run(CROSSBAR, &keys), "throughput.accepted")
    };
    assert_near(accepted(1), 0.6016, 2.0);
    assert!((0.49..0.54).contains(&accepted(32)), "{}", accepted(32));
}

#[test]
fn the_adversary_loads_one_global_link_unless_packets_detour() {
    let found = pairs(ADVERSARIAL, "");
    assert!(found.len() == 72 * 8 && found.iter().all(|(from, to)| to / 8 == (from / 8 + 1) % 9));
    assert_eq!(bound(ADVERSARIAL, ""), 1.0 / 8.0);
    let accepted = |routing| {
        let keys = format!("traffic.load=saturating run.cycles=2000 network.routing={routing}");
        number(&run(ADVERSARIAL, &keys), "throughput.accepted")
    };
    assert_near(accepted("dragonfly-minimal"), 1.0 / 8.0, 5.0);
    assert!(accepted("valiant") > 0.2);
    let on_a_mesh = format!(
        "{SMALL} traffic.pattern=dragonfly-adversarial traffic.dims=[2,8] traffic.sources=15"
    );
    assert_eq!(pairs(MESH, &on_a_mesh), [(15, 0), (15, 1)]);
}

#[test]
fn the_bounds_follow_the_workload() {
    // One link into one terminal, of 64.
    assert_eq!(bound(MESH, "traffic.sources=0-7 traffic.destinations=63"), 1.0 / 64.0);
    assert_eq!(bound(INCAST, "traffic.destinations=[0,1]"), 2.0 / 16.0);
    assert_eq!(bound(INCAST, ""), 1.0);
    for (netlist, changes) in [
        (MEMORY, "traffic.load_bytes=0.01"),
        (MEMORY, "traffic.load_bytes=0.01 traffic.pattern=tornado"),
        (MEMORY, "traffic.load_bytes=0.01 traffic.destinations=[0,5] traffic.exclude_self=true"),
        (
            MEMORY,
            "traffic.load=0.001 traffic.pattern=incast traffic.fan_in=1 traffic.destinations=[0,5]",
        ),
        (
            MEMORY,
            "traffic.load=0.001 traffic.pattern=hot-spot traffic.hot_terminals=s0_0 traffic.hot_fraction=0.5",
        ),
        (ADVERSARIAL, "traffic.load=0.001 traffic.reply={}"),
    ] {
        let ideal = json(&format!("inspect {netlist} {}", set(changes)));
        let results = run(netlist, &format!("{changes} run.cycles=300000"));
        assert_near(number(&results, "latency.mean"), number(&ideal, "zero_load_latency"), 2.0);
    }
}

#[test]
fn a_kernel_meets_other_traffic() {
    let [alone, beside] = [0, 2].map(|it| run(BESIDE, &format!("background.load_bytes={it}")));
    assert!([&alone, &beside].iter().all(|it| it["kernel"]["verified"] == true));
    assert!(number(&beside, "kernel.cycles") > 1.05 * number(&alone, "kernel.cycles"));
    assert_eq!(alone["messages"], beside["messages"]);
    assert_near(number(&beside, "background.throughput.offered"), 0.125 * 12.0 / 16.0, 15.0);
    assert_eq!(flitwise(&format!("run {BESIDE}")).stderr, "");

    let scratch = Scratch::new();
    let rival = scratch.write(
        "rival.toml",
        &std::fs::read_to_string(BESIDE)
            .unwrap()
            .replace("../switches", &format!("{}/hw/switches", env!("CARGO_MANIFEST_DIR"))),
    );
    let compared = json(&format!("compare {BESIDE} {rival} --out {}", scratch.path("out")));
    assert!(compared["designs"][1]["assignments"][1].as_str().unwrap().starts_with("background="));
}

#[test]
fn a_kernel_ends_beside_traffic_that_overloads_the_network() {
    let keys = set("background.load=1 background.destinations=0 traffic.sources=[1,2,5]");
    assert_eq!(flitwise(&format!("run {BESIDE} {keys} --json")).json()["saturated"], true);
}

#[test]
fn a_kernel_runs_on_chosen_terminals() {
    let talk = |kernel: &str| {
        let keys = format!("network.dims=[4,4] traffic={{kernel={kernel}}}");
        assert_eq!(run(MESH, &keys)["kernel"]["verified"], true, "{kernel}");
        pairs(MESH, &keys)
    };
    assert_eq!(
        talk("'all-reduce',method='ring',words=3,sources=[9,2,4]"),
        [(2, 4), (4, 9), (9, 2)]
    );
    assert_eq!(talk("'total-exchange',sources=[1,2],destinations=[2,7]"), [(1, 2), (1, 7), (2, 7)]);
    assert_eq!(talk("'broadcast',method='unicast',sources=5,destinations=[1,2]"), [(5, 1), (5, 2)]);
    assert_eq!(talk("'broadcast',sources=[3,8],root=8"), [(8, 3)]);
    assert_eq!(talk("'task-graph',tasks=2,edges=[[0,1]],sources=[6,3]"), [(6, 3)]);
    let tiles: BTreeSet<_> =
        talk("'image-window',image=8,sources='8-11'").iter().map(|it| it.0).collect();
    assert!(tiles.into_iter().eq(8..12));
}

#[test]
fn what_cannot_be_meant_is_named() {
    for (netlist, changes, message) in [
        (MEMORY, "traffic.sources=coers", "did you mean `cores`?"),
        (MEMORY, "traffic.sources=[]", "traffic.sources: names no terminal"),
        (MEMORY, "group.memory=[0,16]", ": group.memory.1: there is no terminal 16"),
        (MEMORY, "group.memory=cores", "would contain itself"),
        (MEMORY, "traffic.sources=9-3", "runs backwards"),
        (MEMORY, "traffic.pattern=broadcast", "traffic.destinations: makes no sense"),
        (MEMORY, "traffic.load_bytes=9", "more than a message a cycle"),
        (MEMORY, "traffic.burst_period=9", "no `incast`"),
        (
            MEMORY,
            "traffic.pattern=hot-spot traffic.hot_terminals=1",
            "not among the `destinations`",
        ),
        (MESH, "traffic={load=0.1,load_bytes=1,message_flits=1}", "cannot be combined with `load`"),
        (MESH, "traffic.pattern=dragonfly-adversarial", "dims = [8, 8]"),
        (
            MESH,
            "partition.parts=2 traffic.pattern=hot-spot traffic.hot_terminals=s0_0",
            "within each part",
        ),
        (MESH, "traffic.arrivals=trains", "traffic.burst_messages"),
        (INCAST, "traffic.fan_in=16", "give 1 to 15"),
        (INCAST, "traffic.burst_period=0.5", "more than a"),
        (INCAST, "traffic.sources=3 traffic.destinations=[3,4]", "no source but itself"),
        (BESIDE, "traffic.destinations=memory", "give only `sources`"),
        (
            BESIDE,
            "traffic={kernel='broadcast',method='multicast',sources='cores'}",
            "every terminal",
        ),
        (
            BESIDE,
            "traffic={kernel='broadcast',root=0,sources='cores'}",
            "has no part in the kernel",
        ),
    ] {
        let refused = refusal(&format!("run {netlist} {}", set(changes)));
        assert!(refused.contains(message), "{changes}: {refused}");
    }
}
