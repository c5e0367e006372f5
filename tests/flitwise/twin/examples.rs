//! The example of each kind of switch.

use std::fs;

use super::checks::verified;
use crate::support::{Scratch, flitwise, number};

/// Each has its own switch on a smaller network, which builds sooner. `TWIN_KIND` chooses the
/// examples whose names hold it.
#[test]
#[ignore = "needs Verilator"]
fn every_example_that_has_a_twin_matches() {
    let chosen = std::env::var("TWIN_KIND").unwrap_or_default();
    let mut matched = 0;
    for file in fs::read_dir("hw/kinds").unwrap().map(|entry| entry.unwrap().path()) {
        let (scratch, netlist) = (Scratch::new(), fs::read_to_string(&file).unwrap());
        let written = flitwise(&format!("rtl {} --out {}", file.display(), scratch.path("whole")));
        if written.stderr.contains("has no twin") || !file.to_str().unwrap().contains(&chosen) {
            continue;
        }
        let smaller = if netlist.contains("dims =") { "dims=[3]" } else { "ports=4" };
        let options = format!("--set network.{smaller} --max-cycles 2000");
        assert!(number(&verified(&scratch, &netlist, &options), "verify.flits") > 200.0);
        matched += 1;
    }
    assert!(matched > 0);
}
