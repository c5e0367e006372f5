//! `permute`.

use serde_json::json;

use crate::analysis::network;
use crate::support::*;

#[test]
fn every_permutation_of_a_large_network_is_refused() {
    assert!(refusal(&format!("permute {MESH} --all")).contains("up to 9 terminals"));
}

#[test]
fn named_permutations_take_their_known_passes() {
    for (netlist, pattern, passes) in [
        (network("'omega',ports=64"), "bit-reverse", 8),
        (network("'omega',ports=64"), "neighbor", 1),
        (network("'omega',ports=1024"), "transpose", 32),
        (network("'benes',ports=1024"), "random-permutation", 1),
        (network("'clos',ports=16,radix=4,middle=2"), "random-permutation", 2),
        (network("'mesh',dims=[8,8]"), "bit-complement", 4),
        (network("'mesh',dims=[4,4]"), "transpose", 1),
        (network("'hypercube',order=6"), "bit-reverse", 1),
        ("hw/kinds/bus.toml --set switch.node.bus.count=3".into(), "shuffle", 6),
    ] {
        let found = json(&format!("permute {netlist} --pattern {pattern}"));
        assert_eq!(
            [&found["passes"], &found["proved_least"]],
            [&json!(passes), &json!(true)],
            "{netlist}"
        );
    }
    assert!(refusal(&format!("permute {MESH} --pattern uniform")).contains("unknown permutation"));
    assert!(
        refusal(&format!("permute {} --pattern shuffle", network("'ring',nodes=6")))
            .contains("power-of-two")
    );
}

#[test]
fn a_count_is_called_least_only_if_it_meets_the_lower_bound() {
    // Fourteen links lead from the 28 terminals on one side to the diagonal.
    let found = json(&format!("permute {MESH} --pattern transpose"));
    assert_eq!(found["lower_bound"], 2);
    assert!(number(&found, "passes") <= 3.0);
    assert_eq!(found["proved_least"], found["passes"] == 2);
}

#[test]
fn a_files_connections_are_read_as_they_are_saved() {
    let (scratch, omega) = (Scratch::new(), network("'omega',ports=4"));
    let line =
        |text| format!("permute {omega} --schedule --connections {}", scratch.write("c.csv", text));
    let clean = json(&line("source,destination\n0,0\n2,1\n"));
    let second = json!({"pass": 2, "source": 2, "destination": 1, "switches": ["s0_0", "s1_0"]});
    assert_eq!((&clean["passes"], &clean["schedule"][1]), (&json!(2), &second));
    for saved in [
        "\u{feff}My requests\r\n\r\nDestination;Source;note\r\n0;0;a\r\n;;\r\n1;2;b",
        "cycle,source,destination,bytes\n5,0,0,64\n9,2,1,64\n",
    ] {
        assert_eq!(json(&line(saved)), clean);
    }
    for (text, complaint) in [
        ("0,0\n2,1\n", "start with the header `source,destination`"),
        ("source,destination\n0,4\n", "c.csv:2: `4` in column `destination`"),
        ("source,destination\n", "lists no connections"),
    ] {
        assert!(refusal(&line(text)).contains(complaint), "{text}");
    }
}
