//! No design wins by what is not counted, by overload, by noise or by rounding.

use std::collections::HashMap;

use serde_json::json;

use super::*;

const DEFLECTING: [(&str, &str); 2] = [
    ("input_buffer = { depth = 4 }", "switching = 'deflection'"),
    ("switch_allocator = { kind = \"separable-input-first\" }", "input_latch.cycles = 1"),
];

/// The rows of results.csv of one design and purpose.
fn runs(scratch: &Scratch, design: &str, purpose: &str) -> Vec<HashMap<String, String>> {
    let mut table = csv::Reader::from_path(scratch.path("out/results.csv")).unwrap();
    let rows = table.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    rows.filter(|row| row["design"] == design && row["run"] == purpose).collect()
}

#[test]
fn budgets_and_costs_count_the_reassembly_buffers() {
    let scratch = Scratch::new();
    let first = small(&scratch, "a", &[("depth = 4", "depth = 32")]);
    let other = small(&scratch, "b", &DEFLECTING);
    for (budget, name) in
        [("area", "area_mm2"), ("buffer-bits --by width", "buffer_bits"), ("power", "peak_watts")]
    {
        let line = format!("compare {first} {other} --equal {budget} {BRIEF}");
        let found = json(&line);
        let spent = number(&found, "designs.1.spent");
        assert_near(metric(&found, 1, name), spent, 1e-6);
        assert!(spent <= number(&found, "designs.0.spent"));
        // Twice the buffer leaves less for the links.
        let larger = small(
            &scratch,
            "c",
            &[&DEFLECTING[..], &[("[run]", "[interface]\nreassembly_flits = 128\n[run]")]].concat(),
        );
        let larger = json(&line.replace(&other, &larger));
        let widths = [&larger, &found].map(|it| number(it, "designs.1.link_width"));
        assert!(widths[0] < 0.8 * widths[1], "{budget}: {widths:?}");
        assert!(text(&line).contains("terminals' interfaces"));
    }
}

#[test]
fn no_design_has_a_reply_queue_for_nothing() {
    let scratch = Scratch::new();
    let bounded = pair(&scratch, &[("[run]", "[interface]\nreply_queue = 64\n[run]")]);
    let line = format!("{bounded} {BRIEF} --set traffic.reply={{message_flits=1}}");
    assert!(refusal(&format!("{line} --equal area")).contains("in both or in neither"));
    let found = flitwise(&format!("{line} --json")).json();
    let has_area = [0, 1].map(|it| found["designs"][it]["metrics"].get("area_mm2").is_some());
    assert_eq!(has_area, [false, true]);
}

#[test]
fn in_cycles_all_power_is_at_one_clock() {
    let scratch = Scratch::new();
    let line = format!("{} --seeds 1", pair(&scratch, &[("first\" }", "first\", cycles = 0 }")]));
    let found = json(&line);
    let ghz = number(&found, "power_clock_ghz");
    assert!(number(&found, "designs.1.estimated_ghz") < 0.9 * ghz);
    let stated = json(&format!("{line} --set cost.clock_ghz={ghz}"));
    for name in ["watts", "peak_watts", "pj_per_bit"] {
        assert_near(metric(&found, 1, name), metric(&stated, 1, name), 1e-4);
    }
    let width = |more: String| {
        number(
            &json(&format!("{line} --set run.cycles=5 --equal power {more}")),
            "designs.1.link_width",
        )
    };
    assert_eq!(width(String::new()), width(format!("--set cost.clock_ghz={ghz}")));

    let (netlist, out) = (scratch.path("a.toml"), scratch.path("out"));
    let page = |more: &str| {
        let varied = "--vary switch.router.switch_allocator.cycles=1,0 --metric bill.peak_watts";
        text(&format!(
            "sweep {netlist} {varied} --set run.cycles=5 {more} --out {out}{}",
            more.len()
        ));
        scratch.read(&format!("out{}/report.html", more.len()))
    };
    let least = |page: String| page.split("power is lowest").nth(1).unwrap()[..50].to_string();
    assert_eq!(least(page("")), least(page(&format!("--set cost.clock_ghz={ghz}"))));
}

#[test]
fn a_design_is_ranked_by_what_it_sustains_and_its_collapse_is_shown_apart() {
    let scratch = Scratch::new();
    // Under overload, packets that have just entered a ring hold up those that have come far.
    let ring = [
        ("\"mesh\"", "\"torus\""),
        ("[4, 4]", "[16]"),
        (
            "{ depth = 4 }",
            "{ depth = 4, virtual_channels = 2 }\nvc_allocator.kind = 'separable-input-first'",
        ),
        ("load = 0.1", "load = 0.02"),
    ];
    let narrow = [&ring[..], &[NARROW]].concat();
    let (a, b) = (small(&scratch, "a", &ring), small(&scratch, "b", &narrow));
    let line = format!("compare {a} {b} --seeds 4 --set run.cycles=3000");
    let found = json(&line);
    let sustained = metric(&found, 0, "throughput") / 8.0;
    let at = |load: &str| run(&a, &format!("run.cycles=3000 traffic.load={load}"));
    assert_ne!(at(&format!("{}", 0.8 * sustained))["verdict"], "saturated");
    assert_eq!(at(&format!("{}", 1.4 * sustained))["verdict"], "saturated");
    let overloaded = number(&at("saturating"), "throughput.accepted");
    assert_near(metric(&found, 0, "overload_throughput") / 8.0, overloaded, 10.0);
    assert!(overloaded < 0.8 * sustained, "{overloaded} of {sustained}");
    assert!(text(&line).contains("Under overload, the throughput of a falls from"));

    let loads = "--vary traffic.load=0.1,0.15,0.9 --set run.cycles=3000";
    text(&format!("sweep {a} {loads} --out {}", scratch.path("out")));
    assert!(scratch.read("out/report.html").contains("Under overload, the throughput of the"));
}

#[test]
fn curves_reach_saturation_with_several_ports() {
    let scratch = Scratch::new();
    let copies = [("[4, 4]", "[2, 2]\ncopies = 3")];
    let (a, b) = (small(&scratch, "a", &[("[4, 4]", "[2, 2]")]), small(&scratch, "b", &copies));
    let found = json(&format!("compare {a} {b} --seeds 1 --out {}", scratch.path("out")));
    let gain = metric(&found, 1, "throughput") / metric(&found, 0, "throughput");
    assert!((2.7..3.6).contains(&gain), "{gain}");
    for design in ["a", "b"] {
        assert_eq!(runs(&scratch, design, "curve").last().unwrap()["verdict"], "saturated");
    }
}

#[test]
fn a_design_sustains_no_load_of_which_it_drops_more_than_a_hundredth() {
    let scratch = Scratch::new();
    // Two senders meet at one output in a quarter of the cycles in which both send, or a load of
    // p loses p / 4. So the limit is 0.04, although saturating sources get 0.75 through.
    let switch =
        [("\"mesh\"", "\"single\""), ("dims = [4, 4]", "ports = 2"), ("flits = 4", "flits = 1")];
    let (a, b) =
        (small(&scratch, "a", &switch), small(&scratch, "b", &[&switch[..], &DROPPING].concat()));
    let out = scratch.path("out");
    let found = json(&format!("compare {a} {b} --seeds 1 --set run.cycles=20000 --out {out}"));
    assert_near(metric(&found, 1, "throughput") / 8.0, 0.04, 50.0);
    assert_near(metric(&found, 1, "overload_throughput") / 8.0, 0.75, 3.0);
    assert_eq!(runs(&scratch, "b", "sustained")[0]["saturation.limit"], "dropping");
    assert!(number(&found, "load.common") < metric(&found, 1, "throughput"));

    let swept = json(&format!("sweep {b} --saturation --set run.cycles=20000 --out {out}2"));
    assert_near(number(&swept["cases"][0]["estimates"]["saturation.load"], "mean"), 0.04, 50.0);
}

#[test]
fn a_design_that_a_trace_overloads_has_no_latency() {
    let scratch = Scratch::new();
    let rows: String = (0..1200).map(|it| format!("{},0,1,32 ", 8 * it)).collect();
    let line = pair(&scratch, &[("width = 64", "width = 8")]);
    let found = json(&format!("{line} --seeds 1 --trace {}", scratch.trace(&rows)));
    assert_eq!(found["designs"][1]["verdict"], "saturated");
    assert_eq!(found["rankings"]["latency"]["order"], json!([0]));
    assert_eq!(found["rankings"]["time"]["order"], json!([0, 1]));
}

#[test]
fn a_lead_within_the_noise_decides_no_pareto_front() {
    let scratch = Scratch::new();
    let line = format!("{} --seeds 4", pair(&scratch, &[("warmup = 200", "warmup = 1700")]));
    let found = json(&line);
    assert_ne!(metric(&found, 0, "throughput"), metric(&found, 1, "throughput"));
    assert_eq!([0, 1].map(|it| found["designs"][it]["pareto"] == true), [true, true]);
    let said = text(&format!("{line} --weight throughput=1"));
    assert!(said.starts_with("As they stand, a and b differ in throughput by no more than noise"));
    assert!(said.contains("By your weights a and b differ by no more"), "{said}");
}

#[test]
fn a_lead_within_the_budgets_rounding_is_no_headline() {
    let scratch = Scratch::new();
    // The budget buys 2.9 slots, and so 2; two slots carry half of a lone sender's flits.
    let a = small(&scratch, "a", &[("depth = 4", "depth = 3")]);
    let b = small(&scratch, "b", &[("width = 64", "width = 66")]);
    let trace = scratch.trace("0,0,15,64");
    let line = format!("compare {a} {b} --equal buffer-bits --seeds 2 --trace {trace}");
    let found = json(&line);
    assert_eq!(found["designs"][1]["changes"][0]["to"], 2);
    assert!(metric(&found, 0, "time") < metric(&found, 1, "time"));
    assert_eq!(found["rankings"]["time"]["within_rounding"], json!([[0, 1]]));
    assert!(text(&line).contains("a and b differ in time to finish by no more than the budget's"));

    let out = scratch.path("out");
    text(&format!("sweep {a} {b} --set equal.budget=buffer-bits --trace {trace} --out {out}"));
    assert!(scratch.read("out/report.html").contains("by no more than noise or rounding"));
}

#[test]
fn less_area_that_is_only_unspent_budget_earns_no_place_on_the_front() {
    let scratch = Scratch::new();
    let line = pair(&scratch, &[("cycles = 1 }", "cycles = 4 }")]);
    let found = json(&format!("{line} --equal area --trace {}", scratch.trace("0,0,15,4")));
    assert!(metric(&found, 1, "area_mm2") < metric(&found, 0, "area_mm2"));
    assert_eq!([0, 1].map(|it| found["designs"][it]["pareto"] == true), [true, false]);
}

#[test]
fn it_is_said_when_rounding_up_to_whole_flits_decides() {
    let scratch = Scratch::new();
    let one_flit = "--seeds 3 --set traffic.message_flits=1";
    // 64 bits need two flits of 63, but exactly two of 32.
    let line = format!("{} {one_flit}", pair(&scratch, &[("width = 64", "width = 63")]));
    let found = json(&line);
    assert_near(number(&found, "designs.1.padding"), 62.0 / 126.0, 1e-3);
    assert_eq!(found["rankings"]["latency"]["order"], json!([0, 1]));
    let wider = format!(
        "{} {one_flit}",
        pair(&scratch, &[("width = 64", "width = 63\n"), ("depth = 4", "depth = 16")])
    );
    assert!(text(&wider).contains("Rounding messages up to whole flits decides that"));
    let found = json(&format!("{} {one_flit}", pair(&scratch, &[NARROW])));
    assert_eq!(found["rankings"]["throughput"]["decided_by_padding"], false);
}

#[test]
fn every_result_says_that_a_stated_clock_is_beyond_the_estimate() {
    let scratch = Scratch::new();
    let (compare, a) = (pair(&scratch, &[NARROW]), scratch.path("a.toml"));
    for (ghz, is_beyond) in [(1, false), (9, true)] {
        let keys = format!("--set run.cycles=20 --set cost.clock_ghz={ghz}");
        let sweep = format!("sweep {a} {keys} --out {}", scratch.path(&format!("out{ghz}")));
        for line in [format!("{compare} --seeds 1 {keys}"), sweep] {
            assert_eq!(text(&line).contains("9 GHz is beyond the estimate"), is_beyond, "{line}");
        }
        for line in [format!("run {a} {keys}"), format!("cost {a} {keys}")] {
            assert_eq!(json(&line)["clock"]["beyond_estimate"], is_beyond);
            assert_eq!(text(&line).contains("as stated, but only"), is_beyond, "{line}");
        }
    }
}
