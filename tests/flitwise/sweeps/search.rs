//! The search for saturation, and seeds up to a confidence.

use super::{SMALL, Sheet, sweep};
use crate::support::*;

#[test]
fn the_search_finds_the_limit_of_head_of_line_blocking() {
    // Karol, Hluchyj and Morgan's limits for 2 and 4 ports.
    let ports = "--vary network.ports=2,4 --set run.cycles=10000";
    let results = sweep(&Scratch::new(), &format!("{CROSSBAR} {ports} --saturation"));
    for (found, limit) in results.numbers("saturation.load").into_iter().zip([0.75, 0.6553]) {
        assert_near(found, limit, 2.5);
    }
    assert_eq!(results.column("saturation.limit"), "saturated saturated");
}

#[test]
fn seeds_are_added_until_the_interval_is_narrow_enough() {
    let scratch = Scratch::new();
    let seeds_for = |arguments: &str| {
        let results = sweep(&scratch, &format!("{SMALL} {arguments}"));
        let summary = Sheet::read(&scratch, "out/summary.csv");
        let [mean, ci95] = ["latency.mean", "latency.mean ci95"].map(|it| summary.numbers(it)[0]);
        (results.0.len(), 100.0 * ci95 / mean, summary.column("confident"))
    };
    let (few, wide, confident) = seeds_for("--confidence 20%");
    assert_eq!((few, confident.as_str()), (3, "true"));
    let (more, narrow, confident) = seeds_for("--confidence 0.01");
    assert!(wide > 1.0 && narrow <= 1.0 && (4..30).contains(&more) && confident == "true");
    let (most, _, confident) = seeds_for("--confidence 0.1% --max-seeds 6");
    assert_eq!((most, confident.as_str()), (6, "false"));
}

#[test]
fn the_confidence_of_a_saturated_case_is_of_its_throughput() {
    let scratch = Scratch::new();
    sweep(&scratch, &format!("{SMALL} --set traffic.load=saturating --confidence 2%"));
    let summary = Sheet::read(&scratch, "out/summary.csv");
    let share = |key: &str| summary.numbers(&format!("{key} ci95"))[0] / summary.numbers(key)[0];
    assert!(share("throughput.accepted") <= 0.02 && summary.column("confident") == "true");
}

#[test]
fn any_column_can_be_summarised() {
    let scratch = Scratch::new();
    let line = format!("sweep {SMALL} --seeds 2 --out {} --metric", scratch.path("out"));
    assert_eq!(
        json(&format!("{line} bill.links"))["cases"][0]["estimates"]["bill.links"]["mean"],
        12.0
    );
    assert!(refusal(&format!("{line} latency.meen")).contains("did you mean `latency.mean`?"));
}
