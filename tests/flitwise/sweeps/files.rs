//! Sweep files.

use std::fs;

use super::{SMALL, sweep, tables};
use crate::support::*;

const STUDY: &str = r#"
version = 1
trace = "trace.csv"
set = ["link.cycles=2"]
vary = ["link.width=64,128"]

[[netlist]]
file = "net.toml"

[[netlist]]
name = "=line"
file = "net.toml"
set = ["network.dims=[4]", "link.cycles=3"]
vary = ["switch.router={file='three-stage.toml'},{file='slow.toml'}"]
"#;

/// A sweep file in a folder with all that it names.
fn study(scratch: &Scratch, text: &str) -> String {
    let design = fs::read_to_string("hw/switches/three-stage.toml").unwrap();
    scratch.write("three-stage.toml", &design);
    scratch.write("slow.toml", &design.replace("{ cycles = 1 }", "{ cycles = 2 }"));
    scratch.write("net.toml", &fs::read_to_string(MESH).unwrap().replace("switches/", ""));
    scratch.trace("0,0,1,16");
    scratch.write("study.toml", text)
}

#[test]
fn a_file_names_several_netlists_and_a_trace_from_its_own_folder() {
    let scratch = Scratch::new();
    let results = sweep(&scratch, &study(&scratch, STUDY));
    assert_eq!(results.column("netlist"), "net net '=line '=line '=line '=line");
    assert_eq!(results.0[0]["switch.router"], "");
    assert_eq!(results.0[5]["switch.router"], "{file='slow.toml'}");
    // Two terminal links, a hop, two switches, and at 64 bits a second flit.
    assert_eq!(results.column("latency.max"), "11 10 12 11 14 13");

    let again = sweep(&scratch, &scratch.path("out/plan.toml"));
    assert_eq!(again.column("latency.max"), "11 10 12 11 14 13");
}

#[test]
fn the_command_line_overrides_a_file() {
    let scratch = Scratch::new();
    let file = study(&scratch, STUDY);
    let results = sweep(&scratch, &format!("{file} {}", set("link.width=128 link.cycles=1")));
    assert_eq!(results.column("latency.max"), "9 9 11");
    let results = sweep(&scratch, &format!("{file} --vary link.width=32"));
    assert_eq!(results.column("latency.max"), "13 14 16");
}

#[test]
fn a_saved_sweep_gives_the_same_bytes_from_any_folder() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    let options = "--vary traffic.load=0.1:0.2:0.1 --with link.width=8,16 --confidence 7% \
        --metric hops.mean --set switch.router.file=hw/switches/three-stage.toml";
    let file = scratch.path("saved.toml");
    sweep(&scratch, &format!("{SMALL} {options} --save {file}"));
    assert!(scratch.read("saved.toml").contains("traffic.load=0.1:0.2:0.1"));
    let mut again = command(&format!("sweep {file} --out {}", scratch.path("again")));
    assert!(again.current_dir(elsewhere.path("")).output().unwrap().status.success());
    assert_eq!(tables(&scratch, "again"), tables(&scratch, "out"));
}

#[test]
fn a_fault_in_a_file_is_named_with_its_line() {
    let scratch = Scratch::new();
    for (old, new, cause) in [
        ("version = 1", "version = 2\nnew = 1", "study.toml:2: version: the sweep is of version 2"),
        ("version = 1", "seed = 3", "did you mean `seeds`?"),
        ("version = 1", "seeds = 0", "study.toml:2: seeds"),
        ("version = 1", "confidence = 95", "study.toml:2: confidence"),
        ("64,128", "64:128", "study.toml:5: vary.0: the range `64:128`"),
        ("\"link.width=64,128\"", "[]", "no key to vary"),
        ("=line", "net", "two netlists are named `net`"),
        ("net.toml", "nowhere.toml", "nowhere.toml: cannot read"),
    ] {
        let file = study(&scratch, &STUDY.replace(old, new));
        let message = refusal(&format!("sweep {file} --out {}", scratch.path("out")));
        assert!(message.contains(cause), "{new}: {message}");
    }
}
