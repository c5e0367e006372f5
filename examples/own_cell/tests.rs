use std::fs;
use std::process::{Command, Output};

use flitwise::Netlist;
use serde_json::Value;

const MESH: &str = "examples/own_cell/mesh.toml";

/// Runs this program's `rtl --verify`, with another text for its cell if one is given.
fn verify(replacement: Option<&str>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut program = Command::new(env!("CARGO"));
    program.args(["run", "--quiet", "--example", "own_cell", "--", "rtl", MESH, "--verify"]);
    program.args(["--json", "--out"]).arg(folder.path().join("twin"));
    if let Some(text) = replacement {
        fs::write(folder.path().join("priority_drop.sv"), text).unwrap();
        program.arg("--cells").arg(folder.path());
    }
    program.output().unwrap()
}

#[track_caller]
fn verdict(output: Output, status: i32) -> Value {
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    let report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    report["verify"].clone()
}

#[test]
fn it_conforms() {
    let netlist = Netlist::load(MESH).unwrap().with(&super::extensions().unwrap());
    assert_eq!(netlist.check().unwrap().check_conformance(), Ok(()));
}

#[test]
#[ignore = "needs Verilator"]
fn its_cell_matches_the_model() {
    let verdict = verdict(verify(None), 0);
    assert_eq!(verdict["mismatches"], 0);
    assert_eq!(verdict["warnings"], serde_json::json!([]));
    assert!(verdict["flits"].as_u64().unwrap() > 1000, "{verdict}");
}

#[test]
#[ignore = "needs Verilator"]
fn a_cell_with_the_opposite_priority_does_not() {
    let wrong = include_str!("priority_drop.sv")
        .replace("int i = 0; i < INPUTS; i++", "int i = INPUTS - 1; i >= 0; i--");
    let verdict = verdict(verify(Some(&wrong)), 1);
    assert!(verdict["mismatches"].as_u64().unwrap() > 0, "{verdict}");
}
