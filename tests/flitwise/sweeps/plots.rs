//! The plots that a sweep file asks for.

use std::fs;

use crate::support::*;

const FILE: &str = r#"
set = ["run={warmup=100,cycles=500}", "network.ports=4"]
vary = ["traffic.message_flits=1,2", "traffic.load=0.1,0.2,0.4,saturating"]

[[netlist]]
file = "net.toml"

[[plot]]
title = "<b>Short</b> ones"
only = ["traffic.message_flits=1.0"]
lines = ["netlist", "traffic.message_flits"]
x = { column = "throughput.offered", in_all = true }
y = { column = "latency.mean", title = "delay", log = true }
"#;

fn swept(scratch: &Scratch, file: &str, options: &str) -> Outcome {
    scratch.write("net.toml", &fs::read_to_string(CROSSBAR).unwrap());
    let file = scratch.write("study.toml", file);
    flitwise(&format!("sweep {file} {options} --out {}", scratch.path("out")))
}

#[test]
fn a_plot_has_the_cases_that_it_names_and_no_saturated_latency() {
    let scratch = Scratch::new();
    assert_eq!(swept(&scratch, FILE, "").status, 0);
    let svg = scratch.read("out/report-plot-1.svg");
    for text in ["net, message_flits 1", "offered load (flits/cycle in all)", "delay"] {
        assert!(svg.lines().any(|line| line == text), "{text}");
    }
    // Three marks make two strokes.
    assert_eq!(svg.matches(r#"stroke-width="3""#).count(), 2);
    assert!(scratch.read("out/report.html").contains("&lt;b&gt;Short"));
    text(&format!("sweep {} --out {}", scratch.path("out/plan.toml"), scratch.path("again")));
    assert_eq!(scratch.read("again/report-plot-1.svg"), svg);
}

#[test]
fn a_plot_that_cannot_be_drawn_is_left_out_with_the_reason() {
    let scratch = Scratch::new();
    for (old, new, options, cause) in [
        ("latency.mean", "latency.maen", "", "`latency.mean`"),
        ("flits=1.0", "flits=3", "", "no case that passes `only`"),
        ("", "", "--set traffic.message_flits=2", "`traffic.message_flits` is not varied"),
    ] {
        let outcome = swept(&scratch, &FILE.replace(old, new), options);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
        assert!(scratch.read("out/report.html").contains("Plot 1 is left out"));
    }
    let misspelt = swept(&scratch, &FILE.replace("log =", "lgo ="), "");
    assert!(misspelt.status == 2 && misspelt.stderr.contains("`log`"), "{}", misspelt.stderr);
}
