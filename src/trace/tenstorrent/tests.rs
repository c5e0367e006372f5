use crate::trace::testing::{assert_refused, gzip, refusal, rows};

fn event(kind: &str, [sx, sy, dx, dy]: [i32; 4], time: u64) -> String {
    format!(
        r#"{{"proc":"BRISC","type":"{kind}","sx":{sx},"sy":{sy},"dx":{dx},"dy":{dy},
                "num_bytes":64,"timestamp":{}}}"#,
        4_000_000_000_000 + time
    )
}

fn trace() -> String {
    let events = [
        event("READ", [1, 1, 0, 2], 30),
        event("READ_BARRIER_START", [1, 1, -1, -1], 40),
        event("WRITE_", [1, 1, 3, 0], 50),
        event("SEMAPHORE_INC", [1, 1, 3, 0], 60),
        r#"{"zone":"BRISC-KERNEL","sx":2,"sy":1,"timestamp":4000000000010}"#.into(),
        event("WRITE", [2, 1, 7, 7], 20),
        event("SEMAPHORE_INC", [2, 1, 3, 0], 60),
    ];
    format!("[\n{}\n]\n", events.join("\n,"))
}

#[test]
fn reads_come_to_the_core_and_writes_leave_it_in_order_of_time() {
    let expected = [[10, 10, 63, 64], [20, 16, 9, 64], [40, 9, 3, 64]];
    assert_eq!(rows(trace()), expected);
    assert_eq!(rows(gzip(format!("\u{feff} {}", trace()).as_bytes())), expected);
    assert!(rows("[]").is_empty());
}

#[test]
fn bad_events_are_named() {
    let good = event("READ", [0, 0, 1, 1], 0);
    for (second, says) in [
        (event("READ", [0, 0, -1, 1], 0), "trace: event 2: `dx` is -1"),
        (good.replace("num_bytes", "bytes"), "event 2: it moves data, and has no `num_bytes`"),
        (good.replace("timestamp", "time"), "missing field `timestamp` at line 3"),
        (good.replace("type", "kind"), "neither a `type` nor a `zone`"),
        (format!("{good}] ["), "trailing characters"),
    ] {
        assert_refused(format!("[{good},{second}]"), says);
    }
    assert!(refusal(format!("[{good},")).contains("truncated"));
    assert!(refusal(r#"{"phases": []}"#).contains("one JSON array of events"));
}
