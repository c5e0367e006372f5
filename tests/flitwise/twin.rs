//! The SystemVerilog twin: what is written, and that it is the model on every cycle.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{
    CROSSBAR, MESH, Scratch, command, flitwise, json, number, refusal, set, text,
};
use crate::twin_netlists::{ALLOCATORS, ARBITERS, Dice, PAIRS};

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

#[track_caller]
fn assert_clean(folder: &str, arguments: &[&str]) {
    let mut lint = Command::new("verilator");
    lint.args(["--lint-only", "-Wall", "--timing"]).args(arguments).current_dir(folder);
    let output = lint.output().expect("Verilator is installed");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.is_empty(), "{arguments:?}\n{said}");
}

/// The report on a netlist whose twin is clean and matches.
#[track_caller]
fn verified(scratch: &Scratch, netlist: &str, options: &str) -> Value {
    let (file, out) = (scratch.write("netlist.toml", netlist), scratch.path("a twin"));
    let mut rtl = command(&format!("rtl {file} --verify --json {options}"));
    let output = rtl.args(["--out", &out]).output().unwrap();
    let [report, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{netlist}\n{report}{said}");
    assert_clean(&out, &["-f", "files.f"]);
    let report = serde_json::from_str(&report).unwrap();
    assert_eq!(number(&report, "verify.mismatches"), 0.0);
    report
}

/// What a program prints, if it succeeds.
#[track_caller]
fn run_in(folder: &str, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{program}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Two tools can read one text as two circuits. This runs a verified twin's testbench again, on the
/// circuit that Yosys reads.
fn assert_yosys_reads_it_alike(scratch: &Scratch) {
    let (out, files) = (scratch.path("a twin"), scratch.read("a twin/files.f"));
    let script = "hierarchy -top flitwise_network; proc; opt_clean; write_verilog -noattr read.v";
    let yosys = ["-q", "-f", "verilog -sv -defer", "-p", script].into_iter().chain(files.lines());
    run_in(&out, "yosys", &yosys.collect::<Vec<_>>());
    let built = scratch.path("built");
    let verilator = format!(
        "--binary -j 0 -Wno-lint -Wno-UNOPTFLAT --Mdir {built} -o twin --unroll-stmts 1 --output-split 0 \
        --output-split-cfuncs 2000 -MAKEFLAGS OPT_FAST=-O0 -MAKEFLAGS OPT_GLOBAL=-O0 read.v -f testbench.f"
    );
    run_in(&out, "verilator", &verilator.split_whitespace().collect::<Vec<_>>());
    let log = run_in(&out, &format!("{built}/twin"), &[]);
    let cycles = scratch.read("a twin/messages.txt");
    let verdict = format!("compared {} cycles", cycles.lines().next().unwrap());
    assert!(log.starts_with(&verdict), "{log}");
}

/// Replays bursts through a tree of designs. Every message arrives, so no switch sat idle.
fn verify_tree(dice: &mut Dice, designs: &[String], assignments: &str) -> Scratch {
    let (scratch, netlist) = (Scratch::new(), dice.settings(0.0) + &dice.tree(designs));
    let terminals = flitwise::Netlist::parse(&netlist).unwrap().check().unwrap().terminals();
    let trace = scratch.write("trace.csv", &dice.trace(terminals as usize));
    let options =
        format!("--trace {trace} --set link.width={} {}", dice.roll(20, 70), set(assignments));
    let report = verified(&scratch, &netlist, &options);
    let run = json(&format!("run {} {options}", scratch.path("netlist.toml")));
    assert_eq!(number(&run, "messages.delivered"), f64::from(240 * terminals));
    assert_eq!(number(&report, "verify.cycles"), number(&run, "cycles"));
    assert!(number(&report, "verify.flits") > number(&run, "flit_hops"));
    scratch
}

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
        cells.write(&format!("flitwise_{stem}.sv"), &source.replace(right, wrong));
        let (cells, out) = (cells.path(""), scratch.path("twin"));
        let outcome = flitwise(&format!(
            "rtl {netlist} --trace {trace} --cells {cells} --out {out} --verify"
        ));
        assert_eq!(outcome.status, 1, "{}{}", outcome.stdout, outcome.stderr);
        outcome.stdout
    };
    let said = broken(&crossbar, "arbiter/round_robin", "pointer_q <= pointer_d", "pointer_q <= 0");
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
}

#[test]
fn the_random_netlists_know_every_kind() {
    let known = |key: &str| refusal(&format!("run {CROSSBAR} --set switch.fifo.{key}=?"));
    let listed = |kinds: &[&str]| format!("expected one of `{}`\n", kinds.join("`, `"));
    assert!(known("switch_allocator.arbiter").ends_with(&listed(&ARBITERS)));
    assert!(known("switch_allocator.kind").ends_with(&listed(
        &[&ALLOCATORS[..], &["islip", "pim", "wavefront", "maximum"]].concat()
    )));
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
    assert!(refused(&format!("--out {}", scratch.write("file", ""))).contains("cannot create"));
    assert!(refused(&format!("--out {out} --cells {out}")).contains("found no cell"));
    assert!(refused(&format!("--out {out} --trace t.csv")).contains("--verify"));
    text(&format!("rtl {CROSSBAR} --out {out}"));
    assert!(refused(&format!("--out {out} --cells {out}/cells")).contains("overwrite the input"));
}
