//! The example of each kind of switch, and the manual's table of what each has.

use std::fs;

use super::checks::verified;
use crate::support::{Scratch, flitwise, number, refusal, set};

/// Each row of the table: an example's name, and whether it simulates, has a bill and has a twin.
fn table() -> Vec<(String, [bool; 3])> {
    let page = fs::read_to_string("docs/switches.md").unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Example |")).skip(2);
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        (cells[1].trim_matches('`').into(), [3, 4, 5].map(|column| cells[column] == "yes"))
    };
    rows.take_while(|line| !line.is_empty()).map(row).collect()
}

fn example(name: &str) -> String {
    format!("hw/kinds/{name}.toml")
}

#[test]
fn the_table_says_what_each_example_has() {
    let (scratch, table) = (Scratch::new(), table());
    let (short, out) = (set("run={warmup=0,cycles=300}"), scratch.path("twin"));
    for (name, said) in &table {
        let commands = [format!("run {short}"), "cost".into(), format!("rtl --out {out}")];
        let statuses = commands.map(|it| flitwise(&format!("{it} {}", example(name))).status);
        assert_eq!(statuses, said.map(|has| if has { 0 } else { 2 }), "{name}");
    }
    for file in fs::read_dir("hw/kinds").unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap();
        assert!(table.iter().any(|(listed, _)| name == listed.as_str()), "{name:?} has no row");
    }
}

#[test]
fn what_has_no_twin_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    for (name, reason) in [
        ("maximum", "the `maximum` allocator has no twin"),
        ("unbounded", "unbounded"),
        ("shared-pool", "a shared pool has no twin"),
        ("shared-memory", "a shared buffer has no twin, as"),
        ("clock-domains", "a crossing between clock domains has no twin"),
        ("clock-speedup", "a faster internal clock has no twin"),
    ] {
        let said = refusal(&format!("rtl {} --out {}", example(name), scratch.path("twin")));
        assert!(said.contains(reason), "{said}");
        assert!(!fs::exists(scratch.path("twin")).unwrap());
    }
}

/// Each has its own switch on a smaller network, which builds sooner.
#[test]
#[ignore = "needs Verilator"]
fn every_example_that_has_a_twin_matches() {
    for (name, _) in table().into_iter().filter(|&(_, [.., has_twin])| has_twin) {
        let netlist = fs::read_to_string(example(&name)).unwrap();
        let smaller = [("dims =", "network.dims=[2]"), ("ports =", "network.ports=4")];
        let smaller = smaller.iter().find(|(key, _)| netlist.contains(key)).map_or("", |it| it.1);
        let options = format!("{} --max-cycles 2000", set(smaller));
        let flits = number(&verified(&Scratch::new(), &netlist, &options), "verify.flits");
        assert!(flits > 200.0, "{name}: {flits} flits");
    }
}
