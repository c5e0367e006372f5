//! `flitwise run` with files: traces, records, bad input and Ctrl-C.

use crate::support::*;

#[test]
fn an_answer_waits_for_its_question_unless_told_not_to() {
    let scratch = Scratch::new();
    let trace = scratch
        .write("t.csv", "id,cycle,source,destination,bytes,after\nq,0,0,63,64,\na,0,63,0,64,q\n");
    let line = format!("run {MESH} --trace {trace}");
    assert_numbers(&json(&line), &[("latency.max", 64.0), ("last_delivery", 129.0)]);
    assert_numbers(&json(&format!("{line} --ignore-dependencies")), &[("last_delivery", 64.0)]);
}

#[test]
fn silence_is_skipped_and_rows_are_sorted() {
    let results = replay(MESH, "", "1000000000000,63,0,64 0,0,63,64");
    assert_numbers(&results, &[("latency.max", 64.0), ("last_delivery", 1_000_000_000_064.0)]);
}

#[test]
fn an_empty_trace_is_a_run_of_no_cycles() {
    assert_numbers(&replay(MESH, "", ""), &[("cycles", 0.0), ("throughput.accepted", 0.0)]);
}

#[test]
fn a_trace_replaces_traffic_that_would_not_fit() {
    assert_numbers(
        &replay(MESH, "network.dims=[3] traffic.pattern=shuffle", "0,0,2,1"),
        &[("hops.mean", 2.0)],
    );
}

/// The rows of a record as numbers, in order of creation, less the `delivered` column if `keep` is 4.
fn rows(record: &str, keep: usize, before: u64) -> Vec<Vec<u64>> {
    let cells = |row: &str| row.split(',').take(keep).map_while(|cell| cell.parse().ok()).collect();
    let mut rows: Vec<Vec<u64>> = record.lines().skip(1).map(cells).collect();
    rows.retain(|row| row[0] < before);
    rows.sort();
    rows
}

#[test]
fn a_record_replays_to_the_cycle() {
    let scratch = Scratch::new();
    let (first, second) = (scratch.path("first.csv"), scratch.path("second.csv"));
    text(&format!("run {MESH} {} --record {first}", set("run={warmup=0,cycles=500}")));
    text(&format!("run {MESH} --trace {first} --record {second}"));
    let measured = rows(&scratch.read("first.csv"), 5, 500);
    assert!(measured.len() > 2000 && measured.iter().all(|row| row.len() == 5));
    assert_eq!(rows(&scratch.read("second.csv"), 5, 500), measured);
}

#[test]
fn two_designs_with_one_seed_see_the_same_messages() {
    let scratch = Scratch::new();
    let messages = |changes| {
        let changes = set(&format!("run={{warmup=0,cycles=400}} {changes}"));
        text(&format!("run {MESH} {changes} --record {}", scratch.path("record.csv")));
        rows(&scratch.read("record.csv"), 4, 400)
    };
    let on_the_mesh = messages("");
    assert_eq!(
        messages("network.dims=[64] switch.router.input_buffer.virtual_channels=1"),
        on_the_mesh
    );
    assert_ne!(messages("run.seed=2"), on_the_mesh);
}

#[test]
fn bad_input_is_named_with_its_remedy() {
    let scratch = Scratch::new();
    let trace = scratch.trace("0,0,63,64 5,1,640,64");
    for (arguments, words) in [
        (set("switch.router.input_buffer.depht=8"), ["depht", "did you mean `depth`?"]),
        (set("network.dims=[100000,100000]"), ["network.dims", "help"]),
        (format!("--trace {trace}"), ["trace.csv:3", "640"]),
        (format!("--trace {trace} --record {trace}"), ["overwrite", "trace.csv"]),
        ("--record hw/switches/three-stage.toml/x".into(), ["cannot write", "three-stage.toml/x"]),
    ] {
        let message = refusal(&format!("run {MESH} {arguments}"));
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

/// The record comes out of standard error once the run is under way, which times the signal.
#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_was_measured() {
    use std::io::{self, Read};
    use std::process::{Command, Stdio};

    let line = format!(
        "run {MESH} {} --json --record /dev/stderr",
        set("run={warmup=0,cycles=1000000000}")
    );
    let mut child = command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut record = child.stderr.take().unwrap();
    record.read_exact(&mut [0; 1000]).unwrap();
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    io::copy(&mut record, &mut io::sink()).unwrap();
    let output = child.wait_with_output().unwrap();
    let results: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), results["interrupted"].as_bool()), (Some(130), Some(true)));
    assert_eq!(results["verdict"], "not-converged");
    assert_near(number(&results, "throughput.accepted"), 0.3, 10.0);
}

#[test]
fn a_misspelt_design_in_a_set_is_pointed_out() {
    let message = refusal(&format!("run {MESH} --set switch.ruoter.input_buffer.depth=3"));
    assert!(message.contains("did you mean `router`?"), "{message}");
}

#[test]
fn a_record_that_would_replay_other_traffic_is_refused() {
    let (scratch, keys) = (Scratch::new(), set("link.width=1 traffic.message_flits=7"));
    let message = refusal(&format!("run {MESH} {keys} --record {}", scratch.path("r.csv")));
    assert!(message.contains("cannot hold messages of 7 bits"), "{message}");
}

#[test]
fn a_narrow_link_is_busy_for_all_its_beats() {
    let results = run(
        "hw/kinds/narrow-link.toml",
        "traffic={pattern='bit-complement',load=1,message_flits=4}",
    );
    assert_numbers(
        &results,
        &[("busiest_links.0.utilization", 1.0), ("busiest_links.0.flits", 5000.0)],
    );
}

#[test]
fn a_wide_table_is_cut_between_ports() {
    let table = text(&format!("watch {MESH} s3_3 --cycles 100:140"));
    assert!(table.matches("s3_3\n").count() > 2 && table.lines().all(|line| line.len() < 260));
}
