//! The example of each kind of switch, and what the manual says that each lacks.

use std::fs;
use std::path::Path;

use super::checks::verified;
use crate::support::{Scratch, files_in, flitwise, number, refusal, set};

fn names() -> Vec<String> {
    let files = files_in(Path::new("hw/kinds"));
    files.iter().map(|file| file.file_stem().unwrap().to_str().unwrap().into()).collect()
}

/// Whether the manual lists an example among those without something.
fn lacks(name: &str, what: &str) -> bool {
    let page = fs::read_to_string("docs/switches.md").unwrap();
    let list = page.lines().find(|line| line.starts_with(&format!("- No {what}:"))).unwrap();
    list.contains(&format!("`{name}`"))
}

fn example(name: &str) -> String {
    format!("hw/kinds/{name}.toml")
}

#[test]
fn the_manual_says_what_each_example_lacks() {
    let scratch = Scratch::new();
    let (short, out) = (set("run={warmup=0,cycles=300}"), scratch.path("twin"));
    for name in &names() {
        let commands = [format!("run {short}"), "cost".into(), format!("rtl --out {out}")];
        let statuses = commands.map(|it| flitwise(&format!("{it} {}", example(name))).status);
        let refused = [false, lacks(name, "bill"), lacks(name, "RTL")];
        assert_eq!(statuses, refused.map(|it| if it { 2 } else { 0 }), "{name}");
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
    for name in names().into_iter().filter(|name| !lacks(name, "RTL")) {
        let netlist = fs::read_to_string(example(&name)).unwrap();
        let smaller = [("dims =", "network.dims=[2]"), ("ports =", "network.ports=4")];
        let smaller = smaller.iter().find(|(key, _)| netlist.contains(key)).map_or("", |it| it.1);
        let options = format!("{} --max-cycles 2000", set(smaller));
        let flits = number(&verified(&Scratch::new(), &netlist, &options), "verify.flits");
        assert!(flits > 200.0, "{name}: {flits} flits");
    }
}
