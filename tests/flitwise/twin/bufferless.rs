//! Random networks of circuit, dropping and deflecting switches.

use serde_json::Value;

use super::checks::{assert_yosys_reads_it_alike, verified, verify_tree};
use super::dice::Dice;
use crate::support::{Scratch, json, number};

/// The keys of a design, with 0 to 2 cycles in each stage.
fn design(dice: &mut Dice, switching: &str) -> String {
    let mut keys = format!("switching = '{switching}'\n");
    for stage in ["input_latch", "route_lookup", "crossbar"] {
        keys += &format!("{stage}.cycles = {}\n", dice.draw(stage, 3));
    }
    match switching {
        "deflection" => keys + &format!("switch_allocator.cycles = {}\n", dice.draw("grant", 3)),
        _ => keys + &dice.allocator("switch_allocator"),
    }
}

/// The results of a run whose twin matches, to its end, as either tool reads it.
fn verified_run(netlist: &str) -> Value {
    let scratch = Scratch::new();
    let report = verified(&scratch, netlist, "");
    let run = json(&format!("run {}", scratch.path("netlist.toml")));
    assert_eq!(number(&report, "verify.cycles"), number(&run, "cycles"));
    assert_yosys_reads_it_alike(&scratch);
    run
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn circuits_match_whether_probes_wait_or_back_off() {
    let mut dice = Dice::new(20);
    let designs = ["wait", "back-off", "back-off", "wait", "back-off"]
        .map(|choice| design(&mut dice, "circuit") + &format!("blocked_probe = '{choice}'\n"));
    let backoff = format!("interface.backoff_cycles={}", dice.roll(9, 40));
    let scratch = verify_tree(&mut dice, &designs, &backoff);
    let refusals = scratch.read("a twin/credits.txt").matches(" 2\n").count();
    assert!(refusals > 500, "{refusals}");
    assert_yosys_reads_it_alike(&scratch);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn the_same_packets_are_dropped() {
    let mut dice = Dice::new(21);
    let designs = [(); 5].map(|()| design(&mut dice, "drop"));
    let run = verified_run(&(dice.settings(0.4) + &dice.tree(&designs)));
    assert!(number(&run, "messages.dropped") > 200.0, "{run}");
}

#[test]
#[ignore = "needs Verilator"]
fn each_attempt_of_a_sender_that_retries_matches() {
    let mut dice = Dice::new(22);
    let designs = [(); 2].map(|()| design(&mut dice, "drop"));
    let retry = "interface.retry={cycles=5,flits=6} interface.packet_flits=2";
    verify_tree(&mut dice, &designs, retry);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn the_same_flits_are_deflected() {
    let mut dice = Dice::new(23);
    let mut netlist = dice.settings(0.6);
    for name in ["a", "b", "c"] {
        netlist += &format!("[switch.{name}]\n{}", design(&mut dice, "deflection"));
    }
    netlist += "[network]
        topology = 'custom'
        nodes = [
            { name = 'w', terminals = 2, switch = 'a' },
            { name = 'x', terminals = 1, switch = 'b' },
            { name = 'y', terminals = 0, switch = 'c' },
            { name = 'z', terminals = 3, switch = 'a' },
        ]
        links = [
            { between = ['w', 'x'], count = 2 },
            { between = ['x', 'y'] },
            { between = ['y', 'z'], cycles = 4 },
            { from = 'z', to = 'w' }, { from = 'w', to = 'y' }, { from = 'y', to = 'z' },
        ]";
    let run = verified_run(&netlist);
    let quiet = Scratch::new();
    let quiet = json(&format!("run {} --set traffic.load=0.05", quiet.write("n.toml", &netlist)));
    assert!(number(&run, "hops.mean") > 1.2 * number(&quiet, "hops.mean"), "{run}");
}
