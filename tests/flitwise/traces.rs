//! Traces of each format through `run`, `trace info` and `trace convert`.

use std::collections::BTreeMap;
use std::fs;

use crate::support::*;

/// The sample under a heading of the manual.
fn sample(heading: &str) -> String {
    let pages = ["docs/traces.md", "docs/programs.md"].map(|it| fs::read_to_string(it).unwrap());
    let page = pages.concat().replace("\r\n", "\n");
    let section = page.split_once(&format!("# {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1.into()
}

/// The three frames that the manual shows, of which only the link headers were kept.
fn capture(scratch: &Scratch) -> String {
    let [one, other] = [7, 3].map(|host| [2, 0, 0, 0, 0, host]);
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 14, 1]);
    for (microseconds, from, to, length) in
        [(0, one, [0xff; 6], 42), (180, other, one, 60), (195, one, other, 98)]
    {
        file.extend(words(&[43_200, microseconds, 14, length]));
        file.extend([&to[..], &from, &[8, 6]].concat());
    }
    fs::write(scratch.path("lan.pcap"), file).unwrap();
    scratch.path("lan.pcap")
}

/// The rows that `trace convert` writes, with spaces between them.
fn converted(arguments: &str) -> String {
    let scratch = Scratch::new();
    text(&format!("trace convert {arguments} {}", scratch.path("out.csv")));
    scratch.read("out.csv").lines().skip(1).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_sample_holds_what_the_manual_says_and_replays_as_its_conversion_does() {
    let scratch = Scratch::new();
    for (heading, messages, bytes, last_cycle) in [
        ("Native CSV", 3.0, 72.0, 500.0),
        ("Traffic matrices", 8.0, 2304.0, 0.0),
        ("Flow lists", 120.0, 100.0 * 64.0 + 20.0 * 1500.0, 10_000.0),
    ] {
        let (trace, native) = (scratch.write("sample", &sample(heading)), scratch.path("t.csv.gz"));
        let info = json(&format!("trace info {trace}"));
        assert_numbers(
            &info,
            &[("messages", messages), ("bytes", bytes), ("last_cycle", last_cycle)],
        );
        for options in ["", "--speed 3 --window :9999"] {
            json(&format!("trace convert {trace} {native} --terminals 8x8 {options}"));
            let results = json(&format!("run {MESH} --trace {trace} {options}"));
            assert_eq!(results, json(&format!("run {MESH} --trace {native}")), "{heading}");
        }
        let results = json(&format!("run {MESH} --trace {trace}"));
        assert_numbers(&results, &[("messages.delivered", messages), ("messages.bytes", bytes)]);
    }
}

#[test]
fn a_capture_is_counted_mapped_and_timed_by_the_clock() {
    let scratch = Scratch::new();
    let (capture, map) = (
        capture(&scratch),
        scratch.write("map.csv", "station,terminal\n02:00:00:00:00:07,0\n02-00-00-00-00-03,63\n"),
    );
    let info = json(&format!("trace info {capture}"));
    let counts = [("messages", 3.0), ("bytes", 200.0), ("multicasts", 1.0), ("terminals", 2.0)];
    assert_numbers(&info, &counts);
    assert_numbers(&info, &[("duration_seconds", 195e-6), ("sources.busiest_bytes", 140.0)]);
    assert_eq!(info["stations"][1]["station"], "02:00:00:00:00:03");

    assert_eq!(converted(&capture), "0,0,all,42 180000,1,0,60 195000,0,1,98");
    let whole = json(&format!("run {CROSSBAR} --trace {capture}"));
    assert_numbers(&whole, &[("messages.delivered", 3.0), ("multicast.delivered", 1.0)]);
    let late = format!("{capture} --window 0.1ms: --station-map {map}");
    assert_eq!(converted(&format!("{late} --clock-ghz 0.5")), "40000,63,0,60 47500,0,63,98");
    // In one flit, from corner to corner.
    let keys = set("cost.clock_ghz=0.5 link.width=1024");
    let results = json(&format!("run {MESH} {keys} --trace {late}"));
    assert_numbers(&results, &[("last_delivery", 47_500.0 + 61.0)]);
    assert!(refusal(&format!("run {MESH} --trace {late} --record {map}")).contains("overwrite"));
}

#[test]
fn cores_need_a_grid_unless_they_are_folded() {
    let scratch = Scratch::new();
    let trace = scratch.write("noc.json", &sample("Tenstorrent"));
    assert_eq!(converted(&trace), "40,12,43,512 190,50,11,2048");
    assert_eq!(converted(&format!("{trace} --terminals 2x2 --fold")), "40,2,1,512 190,2,3,2048");
    assert_eq!(converted(&format!("{trace} --terminals 16 --fold")), "40,12,11,512 190,2,11,2048");
    assert!(refusal(&format!("run {CROSSBAR} --trace {trace}")).contains("a 2-D grid of 4x6"));
}

#[test]
fn what_is_left_out_is_told_beside_the_json() {
    let scratch = Scratch::new();
    let events = sample("Tenstorrent").replace("WRITE_", "SEMAPHORE_INC");
    let outcome = flitwise(&format!("run {MESH} --json --trace {}", scratch.write("t", &events)));
    assert_numbers(&outcome.json(), &[("messages.delivered", 1.0)]);
    assert!(outcome.stderr.contains("with 512 bytes: 1 SEMAPHORE_INC"), "{}", outcome.stderr);
}

#[test]
fn a_misplaced_option_or_output_is_refused_and_nothing_is_lost() {
    let scratch = Scratch::new();
    let (trace, old) = (scratch.trace("0,0,1,8 5,1,99,8"), scratch.write("old.csv", "kept"));
    for (arguments, says) in [
        (format!("run {MESH} --speed 2"), "--trace"),
        (format!("trace info {trace} --regions 1"), "is for a netrace file, and this is a native"),
        (format!("trace info {trace} --stations ip"), "is for a packet capture"),
        (format!("trace info {trace} --fold"), "needs `--terminals`"),
        (format!("trace info {trace} --terminals 0x4"), "not a number of terminals"),
        (format!("trace convert {trace} {trace}"), "would overwrite"),
        (format!("trace convert {trace} {}", scratch.path("t.PCAP.gz")), "only native traces"),
        (format!("trace convert {trace} {old} --terminals 64"), "`--fold` wraps"),
    ] {
        let error = refusal(&arguments);
        assert!(error.contains(says), "{error}");
    }
    assert_eq!(scratch.read("old.csv"), "kept");
}

#[test]
fn background_traffic_delays_a_trace_and_is_counted_apart() {
    let (scratch, trace) = (Scratch::new(), "--trace traces/hot-spot.csv");
    let netlist = fs::read_to_string(MESH).unwrap() + &sample("Background traffic");
    let switch = std::path::absolute("hw/switches/three-stage.toml").unwrap();
    let netlist = format!(
        "{} --set switch.router.file={}",
        scratch.write("n.toml", &netlist),
        switch.display()
    );
    let alone = json(&format!("run {MESH} {trace}"));
    let mixed = json(&format!("run {netlist} {trace} --record {}", scratch.path("all.csv")));
    assert_eq!((&mixed["messages"], &mixed["hops"]), (&alone["messages"], &alone["hops"]));
    assert!(number(&mixed, "latency.mean") > number(&alone, "latency.mean") + 1.0);
    let flits = number(&mixed, "throughput.accepted") * number(&mixed, "cycles") * 64.0;
    assert_near(flits, 4.0 * 1699.0, 1e-9);
    assert_near(number(&mixed, "background.throughput.offered"), 0.2, 5.0);
    assert_near(number(&mixed, "background.hops.mean"), 5.25, 5.0);
    let created =
        number(&mixed, "messages.created") + number(&mixed, "background.messages.created");
    assert_numbers(
        &json(&format!("trace info {}", scratch.path("all.csv"))),
        &[("messages", created)],
    );
    // Without a trace it is not sent.
    let short = set("run={warmup=0,cycles=50}");
    assert_eq!(json(&format!("run {netlist} {short}")), json(&format!("run {MESH} {short}")));
}

#[test]
fn background_messages_release_nothing_that_waits() {
    let scratch = Scratch::new();
    let trace = "id,cycle,source,destination,bytes,after\nask,500,0,1,8,\nanswer,0,1,0,8,ask\n";
    let (trace, keys) =
        (scratch.write("t.csv", trace), set("background={load=0.1,message_flits=1}"));
    let results = json(&format!("run {CROSSBAR} {keys} --trace {trace}"));
    assert!(number(&results, "background.messages.delivered") > 500.0);
    let both = 2.0 * number(&results, "latency.mean");
    assert_numbers(&results, &[("last_delivery", 500.0 + both + 1.0), ("messages.delivered", 2.0)]);
}

#[test]
fn a_trace_that_the_background_starves_ends_as_saturated() {
    let keys = "network.ports=2 switch.fifo.switch_allocator.arbiter=fixed-priority \
                background={pattern='hot-spot',hot_terminals=[0],hot_fraction=1,load='saturating',message_flits=1}";
    let results = replay(CROSSBAR, keys, "10,1,0,8");
    assert_eq!(results["saturated"], true);
    assert_numbers(&results, &[("messages.created", 1.0), ("messages.delivered", 0.0)]);
}

/// The messages of each source, destination and size in 20,000 cycles of a pattern from a file.
fn counts(keys: &str, file: &str) -> BTreeMap<String, f64> {
    let scratch = Scratch::new();
    scratch.write("file.csv", file);
    let crossbar = fs::read_to_string(CROSSBAR).unwrap();
    let hardware = crossbar.split_once("[traffic]").unwrap().0;
    let netlist =
        scratch.write("n.toml", &format!("{hardware}[traffic]\nfile = 'file.csv'\n{keys}"));
    let keys = set("network.ports=4 link.width=64 run={warmup=0,cycles=20000}");
    text(&format!("run {netlist} {keys} --record {}", scratch.path("out.csv")));
    assert!(
        refusal(&format!("run {netlist} --record {}", scratch.path("file.csv")))
            .contains("overwrite")
    );
    let mut counts = BTreeMap::new();
    for row in scratch.read("out.csv").lines().skip(1) {
        *counts.entry(row.split(',').collect::<Vec<_>>()[1..4].join(",")).or_default() += 1.0;
    }
    counts
}

#[track_caller]
fn assert_rates(counts: BTreeMap<String, f64>, expected: &[(&str, f64)]) {
    assert!(counts.keys().eq(expected.iter().map(|it| it.0)), "{counts:?}");
    counts.values().zip(expected).for_each(|(count, it)| assert_near(count / 20_000.0, it.1, 10.0));
}

#[test]
fn a_matrix_weights_senders_and_destinations() {
    let keys = "pattern = 'matrix'\nload = 0.8\nmessage_flits = 2";
    let counts = counts(keys, "0,0.5,1.5\n0,0,0\n1,0,0\n");
    assert_rates(counts, &[("0,1,16", 0.1), ("0,2,16", 0.3), ("2,0,16", 0.2)]);

    // Terminal 0 sends two thirds of all flits, and can send one a cycle.
    let scratch = Scratch::new();
    let file = scratch.write("m.csv", "0,1,3\n0,0,0\n2,0,0\n");
    let keys = set(&format!("traffic.pattern=matrix traffic.file='{file}'"));
    let bound = number(&json(&format!("inspect {CROSSBAR} {keys}")), "throughput_bound");
    assert_near(bound, 1.5 / 16.0, 1e-6);
}

#[test]
fn flows_keep_their_rates_and_sizes_or_are_scaled_to_a_load() {
    let flows = "source,destination,rate,bytes\n0,1,0.1,32\n0,2,0.2,8\n3,0,0.4,1\n";
    let rates =
        |scale: f64| [("0,1,32", 0.1 * scale), ("0,2,8", 0.2 * scale), ("3,0,1", 0.4 * scale)];
    assert_rates(counts("pattern = 'flows'", flows), &rates(1.0));
    assert_rates(counts("pattern = 'flows'\nload = 0.3", flows), &rates(0.5));
}

#[test]
fn a_pattern_that_its_file_cannot_give_is_refused() {
    let (scratch, header) = (Scratch::new(), "source,destination,rate,bytes,stop\n");
    for (keys, file, says) in [
        ("pattern='matrix',load=0.1,message_flits=1", "0,0\n0,0\n".into(), "no weight or rate"),
        ("pattern='matrix',message_flits=1", "0,5\n5,0\n".into(), "traffic.load: is missing"),
        ("pattern='flows'", format!("{header}0,1,0.5,800"), "come to 50.000 flits a cycle"),
        ("pattern='flows'", format!("{header}0,1,0.5,8,9"), "do not start or stop"),
        ("pattern='flows'", format!("{header}0,16,0.5,8"), "file.csv:2: `16` in column"),
        ("pattern='flows',mix=[{weight=1}]", format!("{header}0,1,0.5,8"), "sizes of their own"),
    ] {
        let file = scratch.write("file.csv", &file);
        let error = refusal(&format!("run {CROSSBAR} --set traffic={{{keys},file='{file}'}}"));
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_record_of_multicasts_replays_as_the_run_went() {
    let (scratch, groups) = (Scratch::new(), set("multicast.groups=[[0,1,2],[3,9]]"));
    let (record, source) = (scratch.path("t.csv"), "load=0.01,message_bytes=8,batch=3");
    let traffic =
        format!("{{pattern='multicast',{source},classes=[{{pattern='broadcast',{source}}}]}}");
    let run = json(&format!("run {CROSSBAR} {groups} --set traffic={traffic} --record {record}"));
    assert!(
        [",all,", ",group 0,", ",group 1,"].iter().all(|it| scratch.read("t.csv").contains(it))
    );
    assert_numbers(
        &json(&format!("trace info {record}")),
        &[("multicasts", 96.0), ("terminals", 16.0)],
    );
    let replayed = json(&format!("run {CROSSBAR} {groups} --trace {record}"));
    assert_eq!((&replayed["latency"], &replayed["messages"]), (&run["latency"], &run["messages"]));
    assert!(refusal(&format!("run {CROSSBAR} --trace {record}")).contains("there is no group"));
}
