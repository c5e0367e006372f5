//! `run --links` and `run --hops`.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use crate::support::*;

const SHORT: &str = "--set network.dims=[4,4] --set run.warmup=100 --set run.cycles=400";

fn whole(row: &Row, column: &str) -> u64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

/// The results of a run, and its hops.
fn hops(arguments: &str) -> (Value, Vec<Row>) {
    let scratch = Scratch::new();
    let results = json(&format!("run {arguments} --hops {}", scratch.path("hops.csv")));
    (results, scratch.table("hops.csv"))
}

#[test]
fn every_link_has_its_figures_and_the_hops_come_first() {
    let scratch = Scratch::new();
    let line = format!("run {MESH} --set run.cycles=1000");
    let mut results = json(&format!("{line} --links {}", scratch.path("links.csv")));
    let (links, rows) = (results["links"].as_array().unwrap(), scratch.table("links.csv"));
    let is_hop =
        |row: &Row| !row["from"].starts_with("terminal") && !row["to"].starts_with("terminal");
    assert_eq!((links.len(), rows.len(), rows.partition_point(is_hop)), (352, 352, 224));
    for (link, row) in links.iter().zip(&rows) {
        assert!(link["from"] == row["from"] && link["to"] == row["to"]);
        for key in ["output", "flits", "utilization", "capacity", "peak_rate"] {
            assert_eq!(row[key].parse(), Ok(number(link, key)));
        }
    }
    for busy in results["busiest_links"].as_array().unwrap() {
        let same =
            links.iter().find(|it| it["from"] == busy["from"] && it["to"] == busy["to"]).unwrap();
        assert_eq!([&same["flits"], &same["utilization"]], [&busy["flits"], &busy["utilization"]]);
    }
    results.as_object_mut().unwrap().retain(|key, _| key != "links" && key != "peak_window");
    assert_eq!(results, json(&line));
    assert!(text(&format!("{line} --links")).contains("peak rate over 100 cycles\ns0_0 -> s1_0 "));
}

#[test]
fn a_peak_is_found_wherever_its_window_starts() {
    let scratch = Scratch::new();
    // 50 flits from cycle 75 on, and 10 after a long silence.
    let trace = scratch.trace("75,0,1,800 1000000,0,1,160");
    let keys = set("network.dims=[2] switch.router.input_buffer.depth=8");
    for (window, peak) in [(100, 0.5), (20, 1.0), (10_000, 0.005)] {
        let results =
            json(&format!("run {MESH} {keys} --trace {trace} --links --links-window {window}"));
        let expected =
            [("links.0.flits", 60.0), ("links.0.peak_rate", peak), ("links.1.peak_rate", 0.0)];
        assert_numbers(&results, &expected);
    }
    let brief = json(&format!("run {MESH} {keys} --trace {} --links", scratch.trace("0,0,1,16")));
    assert_eq!(brief["peak_window"], brief["measured_cycles"]);
}

#[test]
fn a_narrow_links_utilisation_is_a_share_of_its_capacity() {
    let results = json("run hw/chiplets.toml --set run.cycles=1000 --links");
    let links = results["links"].as_array().unwrap();
    let narrow = links.iter().filter(|it| it["capacity"] == 0.25).collect_vec();
    assert_eq!(narrow.len(), 32);
    for link in narrow {
        assert_near(number(link, "utilization"), 4.0 * number(link, "flits") / 1000.0, 1e-9);
        assert!(number(link, "peak_rate") <= 0.26);
    }
}

#[test]
fn a_lone_message_has_a_row_for_each_link_and_never_waits() {
    let scratch = Scratch::new();
    let (trace, file) = (scratch.trace("10,0,2,64"), scratch.path("hops.csv"));
    text(&format!(
        "run {MESH} --set switch.router.input_buffer.depth=8 --trace {trace} --hops {file}"
    ));
    assert_eq!(
        scratch.read("hops.csv").lines().collect_vec(),
        [
            "id,class,source,destination,offset,flits,hop,from,output,to,vc,waited,sent,arrived,tail_sent",
            "0,0,0,2,0,4,0,terminal0,0,s0_0,0,0,10,11,13",
            "0,0,0,2,0,4,1,s0_0,1,s1_0,0,0,12,15,15",
            "0,0,0,2,0,4,2,s1_0,2,s2_0,0,0,16,19,19",
            "0,0,0,2,0,4,3,s2_0,0,terminal2,0,0,20,23,23",
        ]
    );
}

#[test]
fn the_waits_of_each_message_add_up_to_its_latency_in_every_kind_of_switch() {
    let keys = set("traffic={load=0.1,message_flits=1,batch=20}");
    for kind in files_in("hw/kinds".as_ref()) {
        let (results, rows) = hops(&format!("{} {keys} --links", kind.display()));
        let flits: f64 =
            results["links"].as_array().unwrap().iter().map(|it| number(it, "flits")).sum();
        let name = kind.file_stem().unwrap().to_str().unwrap();
        assert!(rows.iter().all(|row| !row["waited"].is_empty()), "{name}");
        // These send probes, or send a packet more than once, or lose it.
        if name.starts_with("circuit") || name.starts_with("drop") {
            continue;
        }
        assert_eq!(rows.iter().map(|it| whole(it, "flits")).sum::<u64>() as f64, flits, "{name}");
        let messages = number(&results, "messages.delivered");
        let waited = rows.iter().map(|it| whole(it, "waited")).sum::<u64>() as f64 / messages;
        let part = |name| number(&results["latency"]["parts"], name);
        // Those with more flits for each message, or another clock, lose time that is no head's wait.
        if part("pipeline") == 0.0 && name != "clock-speedup" {
            assert!(
                (waited - part("source_queue") - part("waiting")).abs() < 1e-9,
                "{name}: {waited}"
            );
        }
    }
}

#[test]
fn a_lone_head_waits_in_no_elastic_link_and_at_no_clock_crossing() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,3,1");
    for kind in ["elastic", "clock-domains", "link-types", "lookahead"] {
        let (results, rows) = hops(&format!("hw/kinds/{kind}.toml --trace {trace}"));
        assert!(rows.iter().all(|it| it["waited"] == "0"), "{kind}: {rows:?}");
        assert_eq!(results["last_delivery"], whole(rows.last().unwrap(), "arrived"), "{kind}");
    }
}

#[test]
fn each_packets_rows_are_a_path_that_ends_when_the_record_says() {
    let scratch = Scratch::new();
    let keys = set("traffic.message_flits=6 interface.packet_flits=4 traffic.load=0.2");
    let (_, rows) = hops(&format!("{MESH} {SHORT} {keys} --record {}", scratch.path("r.csv")));
    let by_message = rows.iter().into_group_map_by(|row| &row["id"]);
    let record = scratch.table("r.csv");
    let delivered = record.iter().filter(|it| !it["delivered"].is_empty()).collect_vec();
    assert!(delivered.len() > 200);
    for message in delivered {
        let packets = by_message[&message["id"]].iter().into_group_map_by(|it| &it["offset"]);
        assert_eq!(packets.len(), 2);
        let ends = packets.values().map(|path| {
            assert!((0..).zip(path).all(|(hop, row)| whole(row, "hop") == hop));
            assert!(path.windows(2).all(|it| it[0]["to"] == it[1]["from"]));
            let last = path.last().unwrap();
            assert_eq!(path[0]["from"], format!("terminal{}", message["source"]));
            assert_eq!(last["to"], format!("terminal{}", message["destination"]));
            whole(last, "arrived") + whole(last, "tail_sent") - whole(last, "sent")
        });
        assert_eq!(ends.max(), Some(whole(message, "delivered")));
    }
}

#[test]
fn a_multicasts_rows_are_its_tree() {
    let scratch = Scratch::new();
    let keys = set("network.dims=[3,3] switch.router.copier={}");
    let (_, rows) = hops(&format!("{MESH} {keys} --trace {}", scratch.trace("0,4,all,16")));
    let reached: HashMap<_, _> = rows.iter().map(|it| (&*it["to"], whole(it, "hop"))).collect();
    assert_eq!((rows.len(), reached.len()), (1 + 8 + 8, 17));
    assert_eq!(["s1_1", "s0_0", "terminal0"].map(|it| reached[it]), [0, 2, 3]);
    assert!(rows.iter().all(|it| it["destination"] == "all" && !it["waited"].is_empty()));
}

#[test]
fn a_memorys_reply_counts_its_hops_afresh() {
    let (_, rows) =
        hops("hw/combining-omega.toml --set run={warmup=0,cycles=60} --hops-messages 0");
    let hops = rows.iter().map(|it| whole(it, "hop")).collect_vec();
    assert_eq!(hops, (0..7).chain(0..7).collect_vec());
}

#[test]
fn chosen_messages_have_the_same_rows_on_any_number_of_threads() {
    let line = format!("{MESH} {SHORT} --links");
    let (results, mut all) = hops(&line);
    assert_eq!(results, json(&format!("run {line}")));
    assert!(hops(&format!("{line} --threads 3")) == (results, all.clone()));
    all.retain(|row| matches!(whole(row, "id"), 7 | 100..=102));
    assert_eq!(all.iter().unique_by(|it| &it["id"]).count(), 4);
    assert_eq!(hops(&format!("{line} --hops-messages 7,100:102")).1, all);
}

#[test]
fn names_stay_text_and_no_file_is_lost() {
    let scratch = Scratch::new();
    let network = "network={topology='custom',nodes=[{name='=a,b',terminals=2}],links=[]}";
    let (trace, file) = (scratch.trace("0,0,1,16"), scratch.path("out.csv"));
    let line = format!("run {MESH} --set {network} --trace {trace}");
    for flag in ["--links", "--hops"] {
        text(&format!("{line} {flag} {file}"));
        assert!(scratch.table("out.csv").iter().any(|it| it["from"] == "'=a,b"));
        assert!(refusal(&format!("{line} {flag} {trace}")).contains("would overwrite"));
        assert!(refusal(&format!("{line} {flag} {file} --record {file}")).contains("two outputs"));
    }
    let told = flitwise(&format!("{line} --hops {file} --hops-messages 0,1")).stderr;
    assert!(told.contains("message 1 has no hops, as only 1 entered"), "{told}");
    for (flags, words) in [
        ("--links --links-window 0", "1..=10000"),
        ("--links-window 5", "--links"),
        ("--hops-messages 5", "--hops"),
        ("--hops /dev/null --hops-messages 5:3", "ends before it starts"),
    ] {
        assert!(refusal(&format!("{line} {flags}")).contains(words), "{flags}");
    }
}
