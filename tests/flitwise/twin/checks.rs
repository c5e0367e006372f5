//! Runs a twin against the model, through Verilator and Yosys.

use std::process::Command;

use serde_json::Value;

use super::dice::Dice;
use crate::support::{Scratch, command, json, number, set};

#[track_caller]
pub fn assert_clean(folder: &str, arguments: &[&str]) {
    let mut lint = Command::new("verilator");
    lint.args(["--lint-only", "-Wall", "--timing"]).args(arguments).current_dir(folder);
    let output = lint.output().expect("Verilator is installed");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.is_empty(), "{arguments:?}\n{said}");
}

/// The report on a netlist whose twin is clean and matches.
#[track_caller]
pub fn verified(scratch: &Scratch, netlist: &str, options: &str) -> Value {
    let (file, out) = (scratch.write("netlist.toml", netlist), scratch.path("a twin"));
    let mut rtl = command(&format!("rtl {file} --verify --json {options}"));
    let output = rtl.args(["--out", &out]).output().unwrap();
    let [report, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{netlist}\n{report}{said}");
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["verify"]["warnings"], Value::Array(Vec::new()), "{netlist}");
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
pub fn assert_yosys_reads_it_alike(scratch: &Scratch) {
    let (out, files) = (scratch.path("a twin"), scratch.read("a twin/files.f"));
    let script = "hierarchy -top flitwise_network; proc; opt_clean; write_verilog -noattr read.v";
    let yosys = ["-q", "-f", "verilog -sv -defer", "-p", script].into_iter().chain(files.lines());
    run_in(&out, "yosys", &yosys.collect::<Vec<_>>());
    let built = scratch.path("built");
    let verilator = format!(
        "--binary -j 0 -Wno-lint -Wno-UNOPTFLAT -fno-const-bit-op-tree --Mdir {built} \
        -o twin --unroll-stmts 1 --output-split 0 --output-split-cfuncs 2000 \
        -MAKEFLAGS OPT_FAST=-O0 -MAKEFLAGS OPT_GLOBAL=-O0 -MAKEFLAGS VM_PARALLEL_BUILDS=0 \
        read.v -f testbench.f"
    );
    run_in(&out, "verilator", &verilator.split_whitespace().collect::<Vec<_>>());
    let log = run_in(&out, &format!("{built}/twin"), &[]);
    let cycles = scratch.read("a twin/messages.txt");
    let verdict = format!("compared {} cycles", cycles.lines().next().unwrap());
    assert!(log.starts_with(&verdict), "{log}");
}

/// Replays bursts through a tree of designs. Every message arrives, so no switch sat idle.
pub fn verify_tree(dice: &mut Dice, designs: &[String], assignments: &str) -> Scratch {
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
