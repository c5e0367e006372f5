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

#[test]
#[ignore = "needs Verilator"]
fn the_allocators_of_booksim_imports_match() {
    let mut dice = Dice::new(21);
    let designs = [2, 3, 2, 3, 2].map(|channels| dice.design(channels, true));
    let across = |kind| format!("{{kind='separable-{kind}-first',across_ports=true}}");
    let drawing = "{kind='pim',arbiter='random-start',iterations=2}";
    let stepping = "{kind='stepping-wavefront'}";
    let by_age = "{kind='separable-output-first',arbiter='oldest-in-turn'}";
    let pairs = [
        (&*across("input"), drawing),
        (&*across("output"), stepping),
        (stepping, "{kind='separable-input-first',arbiter='random-start'}"),
        (drawing, stepping),
        (by_age, by_age),
    ];
    let assign = |(design, (for_channels, for_switch))| {
        let key = format!("switch.d{design}");
        format!("{key}.vc_allocator={for_channels} {key}.switch_allocator={for_switch} ")
    };
    let assignments: String = pairs.into_iter().enumerate().map(assign).collect();
    let top = verify_tree(&mut dice, &designs, &assignments).read("a twin/flitwise_network.sv");
    let parts = ["random-start", "oldest-in-turn", "stepping-wavefront", "VC_ACROSS_PORTS(1)"];
    assert!(parts.iter().all(|part| top.contains(part)));
}
