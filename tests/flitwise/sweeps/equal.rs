//! Sweeps at an equal budget.

use super::sweep;
use crate::support::*;

const BOTH: &str = "hw/mesh8x8.toml hw/hypercube64.toml --set run={warmup=100,cycles=400}";

#[test]
fn each_case_is_scaled_to_the_first_and_offered_its_own_bytes() {
    let axes = "--vary equal.budget=none,bisection,pins --with equal.payload_only=false,true,false";
    let results = sweep(&Scratch::new(), &format!("{BOTH} --set traffic.load=0.05 {axes}"));
    // 8 links of 128 bits against 32 links; and the width that `compare` finds in the tutorial.
    assert_eq!(results.column("link_width"), "128 128 128 128 32 87");
    let created = results.numbers("messages.created");
    assert!(created.iter().all(|&it| it == created[0]), "{created:?}");
    // 64 bytes are 4, 16 and 6 flits.
    assert_eq!(results.numbers("latency.parts.pipeline")[3..], [3.0, 15.0, 5.0]);
}

#[test]
fn buffers_are_scaled_and_a_saved_plan_scales_them_again() {
    let (scratch, again) = (Scratch::new(), Scratch::new());
    let channels = "--vary switch.router.input_buffer.virtual_channels=4,2,8";
    let equal = set("equal.budget=buffer-bits equal.payload_only=true");
    let results = sweep(&scratch, &format!("{} {channels} {equal}", super::SMALL));
    // 33 ports of 16 flits.
    assert_eq!(results.numbers("bill.buffer_slots"), [528.0; 3]);
    assert_eq!(sweep(&again, &scratch.path("out/plan.toml")).0, results.0);
}

#[test]
fn a_budget_counts_the_wires_that_operations_need_for_replies() {
    let axes = "--vary switch.cell.combiner.entries=8,0 --set run={warmup=0,cycles=20}";
    let equal = set("equal.budget=area equal.by=depth");
    let results = sweep(&Scratch::new(), &format!("hw/combining-omega.toml {axes} {equal}"));
    let area = results.numbers("bill.area_mm2");
    assert!((0.9 * area[0]..=area[0]).contains(&area[1]), "{area:?}");
}

#[test]
fn terms_that_cannot_be_met_are_refused() {
    let scratch = Scratch::new();
    for (keys, cause) in [
        ("equal.budget=pin", "`pins`"),
        ("equal.budgte=pins", "`budget`"),
        ("equal.by=depth", "no `equal.budget`"),
        ("equal.budget=pins equal.by=depth", "leave `equal.by` out"),
        ("equal.budget=area equal.payload_only=true", "leave `equal.payload_only` out"),
        ("equal.budget=bisection link.width=4", "hypercube64"),
    ] {
        let message = refusal(&format!("sweep {BOTH} {} --out {}", set(keys), scratch.path("out")));
        assert!(message.contains(cause), "{keys}: {message}");
    }
}
