//! Random networks whose allocators are iSLIP, PIM and the wavefront.

use super::checks::{assert_yosys_reads_it_alike, verify_tree};
use super::dice::{ARBITERS, Dice};

pub const MATCHERS: [&str; 3] = ["islip", "pim", "wavefront"];

/// The `--set`s that give one allocator of a design the next kind, arbiter and iterations.
fn matcher(dice: &mut Dice, design: usize, key: &str) -> String {
    let kind = MATCHERS[dice.draw(&format!("{key}.kind"), MATCHERS.len())];
    let arbiter = ARBITERS[dice.draw(kind, ARBITERS.len())];
    let iterations = if kind == "wavefront" { 1 } else { 1 + dice.draw("iterations", 3) };
    let key = format!("switch.d{design}.{key}");
    format!("{key}.kind={kind} {key}.arbiter={arbiter} {key}.iterations={iterations} ")
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn iterations_and_wavefronts_match_as_either_tool_reads_them() {
    let mut dice = Dice::new(20);
    let designs = [2, 1, 2, 3, 2, 2].map(|channels| dice.design(channels, true));
    let mut assignments = String::new();
    for key in ["switch_allocator", "vc_allocator"] {
        assignments.extend((0..designs.len()).map(|design| matcher(&mut dice, design, key)));
    }
    let scratch = verify_tree(&mut dice, &designs, &assignments);
    let top = scratch.read("a twin/flitwise_network.sv");
    assert!(MATCHERS.iter().all(|kind| top.contains(kind)) && top.contains("ITERATIONS(3)"));
    assert_yosys_reads_it_alike(&scratch);
}
