//! Tenstorrent traces as programs, and the model of a Wormhole chip.

use itertools::Itertools;
use serde_json::{Value, json as value};

use crate::support::*;

const CHIP: &str = "hw/chips/tenstorrent-wormhole.toml";

/// An event of one processor of core (1, 1), unless `more` says otherwise.
fn event(time: u64, kind: &str, more: Value) -> Value {
    let mut event =
        value!({"proc": "BRISC", "type": kind, "sx": 1, "sy": 1, "timestamp": 9000 + time});
    event.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    event
}

fn to(x: u32, y: u32, bytes: u64) -> Value {
    value!({"dx": x, "dy": y, "num_bytes": bytes})
}

fn with(mut event: Value, key: &str, value: impl Into<Value>) -> Value {
    event[key] = value.into();
    event
}

/// A barrier for which the chip is said to have waited so long.
fn barrier(time: u64, kind: &str, wait: u64) -> [Value; 2] {
    [(time, "START"), (time + wait, "END")]
        .map(|(time, end)| event(time, &format!("{kind}_BARRIER_{end}"), Value::Null))
}

fn command<T>(give: fn(&str) -> T, line: &str, events: impl IntoIterator<Item = Value>) -> T {
    let scratch = Scratch::new();
    let trace = scratch.write("noc.json", &Value::from_iter(events).to_string());
    give(&format!("{line} {trace}"))
}

fn on(netlist: &str, options: &str, events: impl IntoIterator<Item = Value>) -> Value {
    command(json, &format!("run {netlist} {options} --trace"), events)
}

#[test]
fn every_kind_of_event_that_moves_data_is_replayed() {
    let rectangle = value!({"mcast_start_x": 4, "mcast_start_y": 2, "mcast_end_x": 3, "mcast_end_y": 1, "num_bytes": 1024});
    let events = [
        event(0, "READ_SET_STATE", to(0, 5, 2048)),
        event(1, "WRITE_SET_STATE", to(3, 4, 0)),
        event(10, "READ_WITH_STATE", value!({"num_bytes": 0})),
        event(20, "READ_DRAM_SHARDED_WITH_STATE", Value::Null),
        event(30, "WRITE_WITH_STATE", value!({"num_bytes": 512})),
        event(40, "WRITE_WITH_TRID", to(3, 4, 256)),
        event(50, "WRITE_MULTICAST", rectangle),
        event(60, "SEMAPHORE_INC", to(3, 4, 4)),
    ];
    for netlist in [MESH, CHIP] {
        let results = on(netlist, "", events.clone());
        assert_numbers(
            &results,
            &[
                ("messages.delivered", 5.0),
                ("messages.bytes", 5888.0),
                ("replay.left_out_bytes", 4.0),
            ],
        );
        assert_eq!(
            results["replay"]["left_out"]["SEMAPHORE_INC"],
            value!({"count": 1, "bytes": 4})
        );
    }
    let info = command(json, "trace info", events.clone());
    assert_numbers(
        &info,
        &[("messages", 5.0), ("bytes", 5888.0), ("multicasts", 1.0), ("last_cycle", 50.0)],
    );
    let refusal = command(refusal, "trace info", events[2..].to_vec());
    assert!(refusal.contains("follows no `SET_STATE`"), "{refusal}");
}

#[test]
fn a_multicast_reaches_each_core_of_its_rectangle() {
    let rectangle = value!({"mcast_start_x": 1, "mcast_start_y": 1, "mcast_end_x": 3, "mcast_end_y": 1, "num_bytes": 16});
    let results =
        on(MESH, "--set multicast.groups=[[60]]", [event(0, "WRITE_MULTICAST", rectangle)]);
    // One copy crosses two switches, and the other three.
    assert_numbers(&results, &[("flit_hops", 5.0)]);
}

#[test]
fn a_barrier_ends_with_the_models_transfers_and_the_gaps_stay() {
    let trace = |wait: u64| {
        let last = event(60 + wait, "WRITE_FLUSH", Value::Null);
        [event(0, "READ", to(4, 1, 160))].into_iter().chain(barrier(10, "READ", wait)).chain([last])
    };
    // Three hops take 17 cycles each way, and the reply has nine more flits.
    for wait in [0, 5000] {
        let results = on(MESH, "--set switch.router.input_buffer.depth=16", trace(wait));
        assert_numbers(
            &results,
            &[
                ("replay.cycles", 95.0),
                ("replay.computing_cycles", 60.0),
                ("replay.waiting_cycles", 35.0),
                ("messages.delivered", 1.0),
            ],
        );
    }
    assert_numbers(&on(MESH, "--ignore-dependencies", trace(5000)), &[("replay.cycles", 5060.0)]);
    let cycles = |options| number(&on(MESH, options, trace(0)), "replay.cycles");
    assert_eq!(cycles("--set interface.reply_cycles=100"), cycles("") + 100.0);
    assert_eq!(cycles("--set interface.notice_cycles=7"), cycles("") + 7.0);
    assert_eq!(cycles("--speed 2"), cycles("") - 25.0);
}

#[test]
fn noc_picks_the_network() {
    for (noc, hops) in [("NOC_0", 3.0), ("noc_1", 19.0)] {
        let results = on(CHIP, "", [with(event(0, "WRITE_", to(2, 3, 32)), "noc", noc)]);
        // 9 cycles for each hop and 5 at each end, and one flit follows the header.
        assert_numbers(&results, &[("hops.mean", hops), ("latency.mean", 11.0 + 9.0 * hops)]);
    }
}

#[test]
fn one_network_does_not_hold_up_the_other() {
    let write = |noc| with(event(0, "WRITE_", to(2, 2, 8192)), "noc", noc);
    let last = |nocs: &[&'static str]| {
        number(&on(CHIP, "", nocs.iter().copied().map(write)), "last_delivery")
    };
    assert_eq!(last(&["NOC_0", "NOC_0", "NOC_1"]), last(&["NOC_0", "NOC_0"]));
}

#[test]
fn one_chip_of_several_must_be_chosen_and_the_others_are_left_out() {
    let path = value!({"num_bytes": 64, "src_device_id": 0, "fabric_send": {"path": [
        {"device": 0, "noc": "NOC_0", "segment_start_x": 1, "segment_start_y": 1, "forward_x": 1, "forward_y": 0},
        {"device": 3, "noc": "NOC_1", "segment_start_x": 2, "segment_start_y": 0,
         "local_writes": [{"dx": 2, "dy": 5, "num_bytes": 48}, {"dx": 2, "dy": 3, "num_bytes": 16}]},
    ]}});
    let events = [
        event(0, "FABRIC_UNICAST_WRITE", path),
        with(event(5, "WRITE_", to(2, 2, 1000)), "src_device_id", 3),
    ];
    let refused =
        |options| command(refusal, &format!("run {MESH} {options} --trace"), events.clone());
    assert!(refused("").contains("2 chips: 0, 3") && refused("--chip 1").contains("no chip 1"));
    for (chip, messages, bytes, left_out) in [(0, 1.0, 64.0, 1064.0), (3, 3.0, 1064.0, 64.0)] {
        assert_numbers(
            &on(MESH, &format!("--chip {chip}"), events.clone()),
            &[
                ("messages.delivered", messages),
                ("messages.bytes", bytes),
                ("replay.left_out_bytes", left_out),
            ],
        );
    }
}

#[test]
fn a_station_map_places_cores() {
    let scratch = Scratch::new();
    let map = scratch.write("map.csv", "station,terminal\n1-1,0\n119,63\n");
    let results = on(MESH, &format!("--station-map {map}"), [event(0, "WRITE_", to(9, 11, 8))]);
    assert_numbers(&results, &[("hops.mean", 14.0)]);
}

#[test]
fn a_transfer_is_cut_to_fit_buffers_that_hold_whole_packets() {
    let options = "--set switch.router.switching=partial-cut-through";
    assert_numbers(
        &on(MESH, options, [event(0, "READ", to(3, 3, 100_000))]),
        &[("messages.bytes", 100_000.0)],
    );
}

/// The bytes per cycle at which some cores read or write 384 KiB in all, at some DRAM tiles in turn.
fn bandwidth(kind: &str, cores: &[[u32; 2]], tiles: &[[u32; 2]], options: &str) -> f64 {
    let bytes = (384 << 10) / cores.len() as u64;
    let stream = |(&[sx, sy], &[x, y]): (&[u32; 2], &[u32; 2])| {
        let events = [event(0, kind, to(x, y, bytes))].into_iter().chain(barrier(0, kind, 0));
        events.map(move |it| with(with(it, "sx", sx), "sy", sy))
    };
    let results = on(CHIP, options, cores.iter().zip(tiles.iter().cycle()).flat_map(stream));
    number(&results, "messages.bytes") / number(&results, "replay.cycles")
}

#[test]
fn the_terminals_of_a_memory_share_its_bandwidth() {
    let cores = [[1, 5], [1, 6], [1, 7]];
    assert_near(bandwidth("READ", &cores[..2], &[[0, 5], [0, 6]], ""), 22.2, 5.0);
    assert_near(bandwidth("READ", &[cores[0], cores[2]], &[[0, 5], [0, 7]], ""), 44.4, 5.0);
    assert_near(bandwidth("WRITE", &cores[..1], &[[0, 5]], ""), 22.2, 5.0);
}

#[test]
fn twelve_writers_collapse_only_on_many_channels_into_a_memory_that_holds_for_packets() {
    let cores =
        [1, 4, 8].into_iter().cartesian_product([1, 4, 8, 10]).map(<[u32; 2]>::from).collect_vec();
    let with = |assignments| bandwidth("WRITE", &cores, &[[0, 5]], &set(assignments));
    assert_near(with("memory.hold_for_packet=false"), 22.2, 5.0);
    assert!(with("memory.hold_for_packet=true") < 11.0);
    assert_near(
        with("memory.hold_for_packet=true routing.class_channels=[[0,1],[12,13]]"),
        22.2,
        5.0,
    );
}

#[test]
fn a_memory_paces_synthetic_traffic_and_delays_its_replies() {
    let memory = "memory={terminals=[[0,1],[2]],bytes_per_cycle=4}";
    let rows = "0,8,0,1600 0,9,1,1600 0,2,10,1600";
    // 3,200 bytes through the first memory, the last flit of which starts 4 cycles before their end.
    assert_near(number(&replay(MESH, memory, rows), "last_delivery"), 800.0, 1.5);
    let round_trip = |cycles| {
        let traffic =
            "traffic={pattern=\"uniform\",load=0.001,message_flits=1,reply={message_flits=1}}";
        let memory = format!(
            "memory={{terminals=[[{}]],bytes_per_cycle=1e6,cycles={cycles}}}",
            (0..64).join(",")
        );
        number(&run(MESH, &format!("{traffic} {memory}")), "operations.min")
    };
    assert_eq!(round_trip(50), round_trip(0) + 50.0);
    for (table, says) in [
        ("[[0],[0]],bytes_per_cycle=1", "terminal 0 twice"),
        ("[[0]],bytes_per_cycle=0", "at least"),
        ("[[64]],bytes_per_cycle=1", "64"),
    ] {
        assert!(refusal(&format!("run {MESH} --set memory={{terminals={table}}}")).contains(says));
    }
}

#[test]
fn a_memory_takes_time_only_for_payload() {
    let reads = (0..100).map(|_| event(0, "READ", to(1, 0, 10)));
    let results = on(MESH, "--set memory={terminals=[[1]],bytes_per_cycle=1}", reads);
    assert_near(number(&results, "replay.cycles"), 1000.0, 2.0);
}

#[test]
fn a_processor_ends_with_its_transfers_and_cannot_if_one_is_lost() {
    let write = || [event(0, "WRITE_", to(4, 1, 1600))];
    let results = on(MESH, "", write());
    assert_eq!(number(&results, "replay.cycles"), number(&results, "last_delivery") + 1.0);
    let broken = r#"--set fault=[{switch="s1_1"}]"#;
    let refusal = command(refusal, &format!("run {MESH} {broken} --trace"), write());
    assert!(refusal.contains("processor 1-1 BRISC cannot end"), "{refusal}");
    let open_loop =
        on(MESH, &format!("{broken} --ignore-dependencies"), [event(0, "READ", to(4, 1, 8))]);
    assert_numbers(&open_loop, &[("messages.dropped", 1.0)]);
}

#[test]
fn an_event_within_a_barrier_does_not_bring_its_recorded_wait_back() {
    let events = || [event(0, "READ", to(4, 1, 16))].into_iter().chain(barrier(10, "READ", 5000));
    let zone = value!({"zone": "inner", "proc": "BRISC", "sx": 1, "sy": 1, "timestamp": 13_000});
    assert_eq!(on(MESH, "", events().chain([zone]))["replay"], on(MESH, "", events())["replay"]);
}

#[test]
fn zones_go_with_their_runs_chip_and_other_chips_bytes_are_counted() {
    let of = |chip: u32, event| with(with(event, "src_device_id", chip), "run_host_id", 7 + chip);
    let zone = |run: u32, time: u64| value!({"zone": "z", "proc": "BRISC", "sx": 1, "sy": 1, "run_host_id": run, "timestamp": 9000 + time});
    let path = value!({"num_bytes": 32, "fabric_send": {"path": [
        {"device": 0, "segment_start_x": 1, "segment_start_y": 1, "segment_end_x": 1, "segment_end_y": 0},
        {"device": 1, "segment_start_x": 1, "segment_start_y": 0, "forward_x": -1, "local_writes": [{"dx": 2, "dy": 2}]},
    ]}});
    let events = [
        of(0, event(0, "FABRIC_UNICAST_WRITE", path)),
        of(1, event(0, "WRITE_SET_STATE", to(2, 2, 1000))),
        of(1, event(1, "WRITE_WITH_STATE", Value::Null)),
        zone(7, 500),
        zone(8, 900),
    ];
    for (chip, cycles, bytes) in [(0, 500.0, 32.0), (1, 900.0, 1032.0)] {
        let results = on(MESH, &format!("--chip {chip} --ignore-dependencies"), events.clone());
        assert_numbers(
            &results,
            &[
                ("replay.cycles", cycles),
                ("messages.bytes", bytes),
                ("replay.left_out_bytes", 1064.0 - bytes),
            ],
        );
    }
}
