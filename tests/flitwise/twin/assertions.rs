//! The assertions in the cells, which `--verify` turns on.

use std::fs;

use crate::support::{CROSSBAR, Scratch, flitwise, set};

#[test]
#[ignore = "needs Verilator"]
fn a_cell_that_breaks_a_rule_trips_an_assertion() {
    let scratch = Scratch::new();
    // Both heads want output 0, and are in their queues in cycle 6.
    let trace = scratch.trace("5,0,0,1 5,1,0,1");
    let arbiter = fs::read_to_string("hw/rtl/arbiter/round_robin.sv").unwrap();
    let grants_all = arbiter.replace("? first_ahead : first", "? ahead : request_i");
    scratch.write("flitwise_round_robin.sv", &grants_all);
    let (cells, out, small) = (scratch.path(""), scratch.path("twin"), set("network.ports=2"));
    let outcome = flitwise(&format!(
        "rtl {CROSSBAR} {small} --trace {trace} --cells {cells} --out {out} --verify"
    ));
    let said = outcome.stderr;
    assert_eq!(outcome.status, 1, "{}{said}", outcome.stdout);
    assert!(said.starts_with("error: an assertion of the twin failed in cycle 6:\n"), "{said}");
    let arbiter = ".switch_allocator.separable.core.output_arbiter[0].arbiter";
    assert!(said.contains(&format!("{arbiter}: the grant is not one-hot")), "{said}");
}

#[test]
fn synthesis_sees_no_assertion() {
    let files = walkdir::WalkDir::new("hw/rtl").into_iter().map(|it| it.unwrap().into_path());
    let mut guarded = 0;
    for file in files.filter(|file| file.is_file()) {
        let mut is_guarded = false;
        for line in fs::read_to_string(&file).unwrap().lines().map(str::trim) {
            is_guarded = line == "`ifdef FLITWISE_ASSERTIONS" || is_guarded && line != "`endif";
            if line.starts_with("assert") {
                assert!(is_guarded, "{}: {line}", file.display());
                guarded += 1;
            }
        }
    }
    assert!(guarded > 0);
}
