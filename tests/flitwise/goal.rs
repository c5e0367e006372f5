//! GOAL schedules.

use std::fs;
use std::io::Write;

use serde_json::Value;

use crate::support::*;

const PING_PONG: &str = "num_ranks 2\n\nrank 0 {\na: calc 100\nb: send 64b to 1 tag 7\nb requires a\n\
    c: recv 8b from 1 tag 0\n}\n\nrank 1 {\na: recv 64b from 0 tag 7\nb: send 8b to 0 tag 0\nb requires a\n}\n";

fn outcome_of(schedule: impl AsRef<[u8]>, options: &str) -> Outcome {
    let scratch = Scratch::new();
    fs::write(scratch.path("schedule"), schedule).unwrap();
    flitwise(&format!("run {MESH} --trace {} --json {options}", scratch.path("schedule")))
}

#[track_caller]
fn results(schedule: impl AsRef<[u8]>) -> Value {
    outcome_of(schedule, "").json()
}

#[track_caller]
fn cycles(schedule: &str) -> f64 {
    number(&results(schedule), "replay.cycles")
}

#[track_caller]
fn assert_refused(schedule: impl AsRef<[u8]>, says: &str) {
    let Outcome { status, stderr, .. } = outcome_of(schedule, "");
    assert!(status == 2 && stderr.contains(says), "{status}: {stderr}");
}

#[test]
fn a_broadcast_sends_each_message_after_its_receive() {
    let schedule = |dependency: &str| {
        let ranks = (0..32u32).map(|rank| {
            let level = rank.checked_ilog2().map_or(0, |it| it + 1);
            let sends = (level..5).map(|it| {
                let waits =
                    if rank > 0 { dependency.replace('S', &format!("s{it}")) } else { "".into() };
                format!("s{it}: send 1b to {}\n{waits}\n", rank + (1 << it))
            });
            let parent =
                rank.checked_ilog2().map(|it| format!("r: recv 1b from {}\n", rank - (1 << it)));
            format!("rank {rank} {{\n{}}}\n", parent.into_iter().chain(sends).collect::<String>())
        });
        format!("num_ranks 32\n{}", ranks.collect::<String>())
    };
    let in_turn = results(schedule("S requires r"));
    assert_numbers(&in_turn, &[("messages.delivered", 31.0), ("messages.bytes", 31.0)]);
    // Rank 31 is five messages from the root, each of which takes 9 cycles or more.
    assert!(number(&in_turn, "replay.cycles") >= 45.0);
    assert!(cycles(&schedule("")) < 45.0);
    assert_eq!(cycles(&schedule("S irequires r")), cycles(&schedule("")));
}

#[test]
fn spelling_does_not_change_the_result() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(PING_PONG.as_bytes()).unwrap();
    let wide = format!("\u{feff}{PING_PONG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        PING_PONG.replace('\n', "\r\n"),
        PING_PONG.replace('\n', "\r"),
        PING_PONG.replace(' ', " \t "),
        PING_PONG.replace(' ', "\u{a0}"),
        PING_PONG.replace(": ", ":").replace("b to ", "bto").replace(" tag ", "tag"),
        PING_PONG.replace(" {", "\n{").replace("\n}", " }"),
        PING_PONG.replace('\n', " // rank 9 { /*\n"),
        format!("/* a\n comment // */ # and another\n{}", PING_PONG.trim_end()),
        PING_PONG.replace(" tag 0", "").replace("c: ", ""),
        PING_PONG.replace("tag 7", "nic 0 cpu 0 tag 7").replace("send", "SEND"),
        PING_PONG.replace("from 0 tag 7", "from -1 tag -1"),
        PING_PONG.replace("b requires a\n", "").replace("{\n", "{\nb requires a\n"),
        PING_PONG.replace("a:", "send_rank:").replace("requires a", "requires send_rank"),
    ];
    let plain = results(PING_PONG);
    assert_numbers(&plain, &[("messages.delivered", 2.0), ("messages.bytes", 72.0)]);
    for bytes in texts.map(String::into_bytes).into_iter().chain([packed.finish().unwrap(), wide]) {
        assert_eq!(results(&bytes), plain, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_cpu_computes_one_thing_at_a_time() {
    let two = |second: &str| cycles(&format!("num_ranks 1\nrank 0 {{\na: calc 100\n{second}\n}}"));
    assert_eq!(two("b: calc 50"), 150.0);
    assert_eq!(two("b: calc 50 cpu 1"), 100.0);
    assert_eq!(two("b: calc 50 cpu 1\nb requires a"), 150.0);
    assert_eq!(two("b: calc 50 cpu 1\nb irequires a"), 100.0);
}

#[test]
fn nanoseconds_are_counted_at_the_clock_and_their_fractions_add_up() {
    let schedule = format!("num_ranks 1\nrank 0 {{\n{}}}", "calc 1\n".repeat(100));
    for (ghz, expected) in [(2.5, 250.0), (0.3, 30.0)] {
        let results = outcome_of(&schedule, &format!("--set cost.clock_ghz={ghz}")).json();
        assert_eq!(number(&results, "replay.cycles"), expected);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("calc 100", "calc 1.5", "schedule:4: expected `cpu` or the end of the line"),
        ("calc 100", "calc 99999999999999999999", "schedule:4: expected a whole number"),
        ("calc 100", "calc 9999999999999999999", "schedule:4: the computation"),
        ("calc 100", "compute 100", "schedule:4: expected `send`, `recv`, `calc`"),
        ("64b to", "64 to", "schedule:5: expected `b`"),
        ("to 1", "from 1", "schedule:5: expected `to`, but found `from 1 tag 7`"),
        ("to 1", "to -1", "schedule:5: expected a whole number"),
        ("to 1", "to 2", "schedule:5: there is no rank 2"),
        ("tag 7", "tag 7 tag 8", "schedule:5: expected one each of"),
        ("b requires a", "b requires z", "schedule:6: rank 0 has no label `z`"),
        ("c: recv", "a: recv", "schedule:6: rank 0 has two operations with the label `a`"),
        ("}\n\n", "\n\n", "schedule:10: the block of rank 0 is not closed"),
        ("rank 1", "rank 0", "schedule:10: rank 0 already has a block"),
        ("rank 1 {", "rank 1", "schedule:11: expected `{`"),
        ("rank 1 {", "", "schedule:11: this stands outside"),
        ("num_ranks 2", "", "schedule:3: `num_ranks` must come before"),
        ("\nrank 1", "/*\nrank 1", "schedule:9: this comment is never closed"),
    ];
    for (sound, mistaken, says) in cases {
        assert_refused(PING_PONG.replacen(sound, mistaken, 1), says);
    }
    assert_refused(
        &PING_PONG[..PING_PONG.len() - 2],
        "schedule:10: the block of rank 1 is not closed",
    );
    assert_refused(
        format!("num_ranks 1\n{}", " ".repeat(2 << 20)),
        "schedule:2: the line is longer",
    );
}

#[test]
fn a_wait_without_end_is_named() {
    let unmatched = outcome_of(PING_PONG.replace("from 1 tag 0", "from 1 tag 5"), "");
    assert!(
        unmatched.status != 0 && unmatched.stderr.contains("`c` (line 7)"),
        "{}",
        unmatched.stderr
    );
    let circular = outcome_of(PING_PONG.replacen("b requires a", "b requires c", 1), "");
    assert!(
        circular.status != 0 && circular.stderr.contains("`b` (line 5)"),
        "{}",
        circular.stderr
    );
}

#[test]
fn what_has_no_effect_is_told() {
    let told =
        outcome_of(PING_PONG.replace("tag 7", "tag 7 nic 1").replace("ranks 2", "ranks 5"), "");
    assert_eq!(told.status, 0);
    assert!(told.stderr.contains("2 operations name a `nic`"), "{}", told.stderr);
    assert!(told.stderr.contains("ranks 2 to 4"), "{}", told.stderr);
}

#[test]
fn a_binary_schedule_is_refused_as_that() {
    assert_refused([&4223u64.to_le_bytes()[..], &[2, 0, 0, 0, 1, 1]].concat(), "txt2bin");
}

#[test]
fn the_examples_finish_sooner_on_a_faster_network() {
    for (trace, messages) in [("halo.goal", 192.0), ("read-misses.csv", 320.0)] {
        let line = format!("run {MESH} --set network.dims=[4,4] --trace traces/{trace}");
        let [fast, slow] = [1, 8].map(|it| json(&format!("{line} --set link.cycles={it}")));
        assert_eq!(number(&fast, "messages.delivered"), messages);
        assert!(number(&fast, "last_delivery") + 20.0 < number(&slow, "last_delivery"));
    }
}
