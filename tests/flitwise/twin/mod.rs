//! The SystemVerilog twin: what is written, and that it is the model on every cycle.

mod allocators;
mod assertions;
mod bufferless;
mod checks;
mod dice;
mod examples;
mod imports;
mod input_buffered;
mod links;
mod organisations;
mod refinements;
mod routings;

use std::fs;

use checks::assert_clean;
use dice::{ALLOCATORS, ARBITERS};

use crate::support::{
    CROSSBAR, MESH, Scratch, assert_near, command, flitwise, json, number, refusal, set, text,
};

/// Two switches whose names would break SystemVerilog, and would be alike once made safe.
const AWKWARD_NAMES: &str = r#"
    link.width = 8
    switch."*/ `define".input_buffer.depth = 2
    switch."*/ `define".switch_allocator.kind = "separable-input-first"
    switch."*/ `define".crossbar = {}
    [network]
    topology = "custom"
    nodes = [
        { name = "module", terminals = 1 },
        { name = "module;", terminals = 1 },
        { name = "/* verilator \\ 東", terminals = 0 },
    ]
    links = [{ between = ["module", "module;"] }, { between = ["module", "/* verilator \\ 東"] }]
"#;

#[test]
#[ignore = "needs Verilator"]
fn a_broken_cell_is_found_at_its_first_cycle_and_signal() {
    let scratch = Scratch::new();
    // Terminal 1's head is in its queue in cycle 6, and crosses at once; terminal 0's follows it.
    let trace = scratch.trace("0,0,0,1 5,0,0,1 5,1,0,1");
    let crossbar = format!("{CROSSBAR} {}", set("network.ports=2 link.width=70"));
    let broken = |netlist: &str, cell: &str, right: &str, wrong: &str| {
        let source = fs::read_to_string(format!("hw/rtl/{cell}.sv")).unwrap();
        assert!(source.contains(right), "{cell} has no `{right}`");
        let cells = Scratch::new();
        let stem = cell.rsplit('/').next().unwrap();
        let source = source.replace(right, wrong).replace("endmodule", "wire spare;\nendmodule");
        cells.write(&format!("flitwise_{stem}.sv"), &source);
        let (cells, out) = (cells.path(""), scratch.path("twin"));
        let outcome = flitwise(&format!(
            "rtl {netlist} --trace {trace} --cells {cells} --out {out} --verify"
        ));
        assert_eq!(outcome.status, 1, "{}{}", outcome.stdout, outcome.stderr);
        assert!(outcome.stdout.contains("%Warning-UNUSEDSIGNAL"), "{}", outcome.stdout);
        outcome.stdout
    };
    let said = broken(&crossbar, "arbiter/round_robin", "grant_o << 1", "grant_o << 2");
    assert!(
        said.contains("MISMATCH in cycle 6: switch.in0.credit.valid is 0x0 in the model"),
        "{said}"
    );
    let said = broken(&crossbar, "fifo", "<= flit_i;", "<= flit_i ^ (WIDTH'(1) << WIDTH - 1);");
    assert!(said.contains("MISMATCH in cycle 2: switch.out0.flit.payload[64+:64] is 0x"), "{said}");

    // A link, three stages, and the last of four beats.
    scratch.trace("0,0,1,1");
    let chips = format!("{MESH} {}", set("network.dims=[2] package.chip.link_width=32"));
    let said = broken(&chips, "link/deserializer", "<= beats[", "<= ~beats[");
    assert!(said.contains("MISMATCH in cycle 7: s1.in1.flit.payload[0+:64] is 0x"), "{said}");
}

#[test]
#[ignore = "needs Verilator"]
fn extreme_netlists_and_their_testbenches_are_clean() {
    let scratch = Scratch::new();
    let (out, names) = (scratch.path("twin"), scratch.write("names.toml", AWKWARD_NAMES));
    let one_terminal = set("network.nodes.1.terminals=0 link.width=1 link.cycles=3000");
    for netlist in [
        format!("{CROSSBAR} {}", set("network.ports=2 link.width=65536")),
        format!("{CROSSBAR} {}", set("network.ports=70 link.width=1")),
        format!("{names} {one_terminal}"),
        format!("{MESH} {}", set("network.dims=[2] link.width=4096 package.chip.link_width=1")),
    ] {
        text(&format!("rtl {netlist} --out {out}"));
        assert_clean(&out, &["-f", "files.f", "-f", "testbench.f"]);
    }
    assert_clean(&scratch.path("twin"), &["-f", "files.f"]);
}

/// CI runs this a second time, with the newest Verilator and Yosys first in `PATH`.
#[test]
#[ignore = "needs Verilator and Yosys"]
fn one_twin_verifies_without_warnings_and_synthesizes_as_billed() {
    let small = set("network.dims=[2] link.width=16 run={warmup=0,cycles=300}");
    let report = json(&format!(
        "rtl {MESH} {small} --verify --synthesize --out {}",
        Scratch::new().path("")
    ));
    assert_eq!(report["verify"]["warnings"], serde_json::json!([]));
    assert_eq!(number(&report, "verify.mismatches"), 0.0);
    assert!(number(&report, "verify.flits") > 100.0);
    assert_near(number(&report, "synthesis.storage_ratio"), 1.0, 3.0);
    assert_near(number(&report, "synthesis.area_ratio"), 1.0, 12.0);
}

#[test]
fn the_random_netlists_know_every_kind() {
    let known = |key: &str| refusal(&format!("run {CROSSBAR} --set switch.fifo.{key}=?"));
    let listed = |kinds: &[&str]| format!("expected one of `{}`\n", kinds.join("`, `"));
    assert!(
        known("switch_allocator.arbiter")
            .ends_with(&listed(&[&ARBITERS[..], &["random-start", "oldest-in-turn"]].concat()))
    );
    assert!(
        known("switch_allocator.kind").ends_with(&listed(
            &[
                &ALLOCATORS[..],
                &allocators::MATCHERS,
                &["stepping-wavefront", "maximum", "stepping-maximum"]
            ]
            .concat()
        ))
    );
}

#[test]
fn the_tables_of_a_row_of_three_send_left_right_or_out() {
    let scratch = Scratch::new();
    text(&format!("rtl {MESH} --set network.dims=[3] --out {}", scratch.path("")));
    let routes = scratch.read("flitwise_routes.sv");
    let middle = routes.split("S1_ROUTES").nth(1).unwrap().lines();
    let rows: Vec<_> = middle.filter(|row| row.contains("output")).take(3).map(str::trim).collect();
    let expected = [
        "3'b100,  // table 0, output 2",
        "3'b001,  // table 0, output 1",
        "3'b010   // table 0, output 0",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn names_reach_the_twin_only_as_distinct_identifiers() {
    let scratch = Scratch::new();
    let netlist = scratch.write("names.toml", AWKWARD_NAMES);
    let report = json(&format!("rtl {netlist} --out {}", scratch.path("")));
    let top = scratch.read("flitwise_network.sv");
    for instance in ["s0_module", "s1_module", "s2_verilator"] {
        assert!(top.contains(&format!(") {instance} (")), "{instance}");
    }
    for file in report["files"].as_array().unwrap() {
        let text = scratch.read(file.as_str().unwrap());
        assert!(
            text.is_ascii() && !text.contains('`') || file.as_str().unwrap().starts_with("cells/")
        );
    }
}

#[test]
fn a_missing_program_is_named_with_its_package_before_anything_is_written() {
    let scratch = Scratch::new();
    for (flag, remedy) in
        [("--verify", "install verilator g++ make"), ("--synthesize", "install yosys")]
    {
        let mut rtl = command(&format!("rtl {CROSSBAR} --out {} {flag}", scratch.path("twin")));
        let output = rtl.env("PATH", scratch.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(remedy));
        assert!(!fs::exists(scratch.path("twin")).unwrap());
    }
}

#[test]
fn what_cannot_be_written_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    let refused = |options: &str| refusal(&format!("rtl {MESH} --set network.dims=[2] {options}"));
    let out = scratch.path("twin");
    assert!(refused(&format!("--out {out} --set network.dims=[100,100]")).contains("the limit is"));
    assert!(
        refused(&format!("--out {}", scratch.write("file", ""))).contains("cannot make the folder")
    );
    assert!(refused(&format!("--out {out} --cells {out}")).contains("found no cell"));
    assert!(refused(&format!("--out {out} --trace t.csv")).contains("--verify"));
    text(&format!("rtl {CROSSBAR} --out {out}"));
    assert!(refused(&format!("--out {out} --cells {out}/cells")).contains("overwrite the input"));
}
