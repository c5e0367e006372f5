//! Traces of each format through `run`, `trace info` and `trace convert`.

use std::fs;

use crate::support::*;

/// The sample under a heading of the manual.
fn sample(heading: &str) -> String {
    let page = fs::read_to_string("docs/traces.md").unwrap().replace("\r\n", "\n");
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
        ("Tenstorrent NoC traces", 2.0, 2560.0, 190.0),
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
    let (capture, map) = (capture(&scratch), scratch.write("map.csv", &sample("Stations")));
    let info = json(&format!("trace info {capture}"));
    let counts = [("messages", 3.0), ("bytes", 200.0), ("multicasts", 1.0), ("terminals", 2.0)];
    assert_numbers(&info, &counts);
    assert_numbers(&info, &[("duration_seconds", 195e-6), ("sources.busiest_bytes", 140.0)]);
    assert_eq!(info["stations"][1]["station"], "02:00:00:00:00:03");

    assert_eq!(converted(&capture), "0,0,all,42 180000,1,0,60 195000,0,1,98");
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
    let trace = scratch.write("noc.json", &sample("Tenstorrent NoC traces"));
    assert_eq!(converted(&trace), "40,12,43,512 190,50,11,2048");
    assert_eq!(converted(&format!("{trace} --terminals 2x2 --fold")), "40,2,1,512 190,2,3,2048");
    assert_eq!(converted(&format!("{trace} --terminals 16 --fold")), "40,12,11,512 190,2,11,2048");
    assert!(refusal(&format!("run {CROSSBAR} --trace {trace}")).contains("a 2-D grid of 4x6"));
}

#[test]
fn what_is_left_out_is_told_beside_the_json() {
    let scratch = Scratch::new();
    let events = sample("Tenstorrent NoC traces").replace("WRITE_", "WRITE_MULTICAST");
    let outcome = flitwise(&format!("run {MESH} --json --trace {}", scratch.write("t", &events)));
    assert_numbers(&outcome.json(), &[("messages.delivered", 1.0)]);
    assert!(outcome.stderr.contains("left out: 1 WRITE_MULTICAST"), "{}", outcome.stderr);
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
