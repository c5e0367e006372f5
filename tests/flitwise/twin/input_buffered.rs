//! Random networks of the plain input-buffered switch.

use super::checks::{assert_yosys_reads_it_alike, verified, verify_tree};
use super::dice::{ALLOCATORS, ARBITERS, Dice, PAIRS};
use crate::support::{Scratch, number, set};

#[test]
#[ignore = "needs Verilator"]
fn every_allocator_and_arbiter_matches_with_virtual_channels() {
    let mut dice = Dice::new(1);
    let designs: Vec<_> = (0..PAIRS).map(|nth| dice.design(2 + nth % 2, true)).collect();
    verify_tree(&mut dice, &designs, "");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn bare_latches_single_channels_and_narrow_links_match_as_either_tool_reads_them() {
    let mut dice = Dice::new(2);
    let shapes = [(5, true), (0, false), (1, false), (0, true), (1, true), (0, false), (1, false)];
    let designs = shapes.map(|(channels, allocates)| dice.design(channels, allocates));
    let wires = dice.roll(7, 19);
    let chips = format!("package.chip={{switches=3,link_width={wires}}}");
    let scratch = verify_tree(&mut dice, &designs, &chips);
    let top = scratch.read("a twin/flitwise_network.sv");
    assert!(top.contains(&format!(".WIRES({wires})")));
    assert!(ARBITERS.iter().chain(&ALLOCATORS).all(|kind| top.contains(kind)));
    assert_yosys_reads_it_alike(&scratch);
}

#[test]
#[ignore = "needs Verilator"]
fn a_torus_matches_across_its_datelines_and_links_of_half_a_flit() {
    let mut dice = Dice::new(3);
    let design = dice.design(3, true);
    let netlist = dice.settings(0.5) + "network = { topology = 'torus', dims = [5] }\n[switch.a]\n";
    let chips = set("link.width=16 package.chip={switches=3,link_width=8}");
    let report =
        verified(&Scratch::new(), &(netlist + &design), &format!("--max-cycles 2500 {chips}"));
    assert_eq!(number(&report, "verify.cycles"), 2500.0);
    assert_eq!(report["verify"]["cut_short"], true);
    assert!(number(&report, "verify.flits") > 2500.0);
}

#[test]
#[ignore = "needs Verilator"]
fn messages_cut_into_packets_match() {
    let mut dice = Dice::new(4);
    let designs = [dice.design(2, true), dice.design(0, false)];
    verify_tree(&mut dice, &designs, "interface.packet_flits=2 interface.header_bits=9");
}
