//! `flitwise compare`.

mod fairness;

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const CUBE: &str = "hw/hypercube64.toml";
/// For what needs no traffic.
const BRIEF: &str = "--seeds 1 --set run.warmup=0 --set run.cycles=5";

/// Sixteen terminals on a mesh, but for the lines that replace some.
fn small(scratch: &Scratch, name: &str, changes: &[(&str, &str)]) -> String {
    let text = r#"
        [switch.router]
        input_buffer = { depth = 4 }
        switch_allocator = { kind = "separable-input-first" }
        crossbar = { cycles = 1 }
        [link]
        width = 64
        [network]
        topology = "mesh"
        dims = [4, 4]
        [traffic]
        load = 0.1
        message_flits = 4
        [run]
        warmup = 200
        cycles = 1500
    "#;
    let change = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    scratch.write(&format!("{name}.toml"), &changes.iter().fold(text.into(), change))
}

/// The plain mesh beside a changed one.
fn pair(scratch: &Scratch, changes: &[(&str, &str)]) -> String {
    format!("compare {} {}", small(scratch, "a", &[]), small(scratch, "b", changes))
}

const NARROW: (&str, &str) = ("width = 64", "width = 32");

const DROPPING: [(&str, &str); 3] = [
    ("input_buffer = { depth = 4 }", "switching = 'drop'"),
    ("cycles = 1 }", "cycles = 0 }"),
    ("[link]", "input_latch.cycles = 1\n[link]"),
];

fn metric(found: &Value, design: usize, name: &str) -> f64 {
    number(found, &format!("designs.{design}.metrics.{name}.mean"))
}

/// A measure of the bill's two last rows together.
fn with_terminals(netlist: &str, measure: &str) -> f64 {
    let bill = json(&format!("cost {netlist}"));
    number(&bill["total"], measure) + number(&bill["terminals"], measure)
}

#[test]
fn each_budget_of_wires_narrows_the_hypercube_as_counted_by_hand() {
    // The mesh has 112 hops, 8 across its middle and 5 ports; the hypercube has 192, 32 and 7.
    // A link has 14 wires besides its payload: 8 of header, and 3 each way of flow control.
    for (budget, width, remainder) in [
        ("bisection --payload-only", 32, 0),
        ("wires --payload-only", 74, 112 * 128 - 192 * 74),
        ("pins --payload-only", 91, 10 * 128 - 14 * 91),
        ("bisection", 21, 16 * 142 - 64 * 35),
        ("wires", 68, 224 * 142 - 384 * 82),
        ("pins", 87, 10 * 142 - 14 * 101),
    ] {
        let found = json(&format!("compare {MESH} {CUBE} --equal {budget} {BRIEF}"));
        let [mesh, cube] = [0, 1].map(|it| &found["designs"][it]);
        assert_eq!((&mesh["link_width"], &mesh["changes"]), (&json!(128), &json!([])));
        assert_eq!(cube["changes"], json!([{ "key": "link.width", "from": 128, "to": width }]));
        assert_eq!(cube["remainder"], remainder, "{budget}");
    }
}

#[test]
fn a_scaled_design_meets_the_bill_and_one_step_more_would_not() {
    let scratch = Scratch::new();
    let first = small(&scratch, "a", &[("depth = 4", "depth = 12")]);
    let other = small(&scratch, "b", &[("[4, 4]", "[2, 2, 2, 2]")]);
    let depth = "switch.router.input_buffer.depth";
    for (budget, key, figure) in [
        ("buffer-bits", depth, "buffer_bits"),
        ("buffer-bits --by width", "link.width", "buffer_bits"),
        ("area", "link.width", "area_mm2"),
        ("area --by depth", depth, "area_mm2"),
    ] {
        let found = json(&format!("compare {first} {other} --equal {budget} {BRIEF}"));
        assert_eq!(found["designs"][1]["changes"][0]["key"], key);
        let setting = number(&found, "designs.1.changes.0.to");
        let billed = |it| with_terminals(&format!("{other} --set {key}={it}"), figure);
        let amount = with_terminals(&first, figure);
        assert!(billed(setting) <= amount && amount < billed(setting + 1.0), "{budget}");
        assert_near(number(&found, "designs.1.spent"), billed(setting), 1e-6);
    }
}

#[test]
fn pins_are_those_of_the_innermost_package() {
    let chips = "--set package.chip.switches=16";
    let found = json(&format!("compare {MESH} {CUBE} --equal pins {chips} {BRIEF}"));
    let pins = number(&json(&format!("cost {MESH} {chips}")), "package.chip.pins");
    assert_eq!(number(&found, "designs.0.spent"), pins);
}

#[test]
fn a_narrower_link_is_offered_the_same_bytes() {
    let scratch = Scratch::new();
    let own_traffic = ("load = 0.1", "load = 0.9");
    let line = pair(&scratch, &[NARROW, own_traffic]);
    let found = json(&format!("{line} --seeds 2 --out {}", scratch.path("out")));
    assert_numbers(&found, &[("load.stated", 0.8), ("load.common", 0.8)]);
    let assignments = found["designs"][1]["assignments"].to_string();
    assert!(assignments.contains("message_bytes = 32") && assignments.contains("traffic.load=0.2"));

    let mut table = csv::Reader::from_path(scratch.path("out/results.csv")).unwrap();
    let rows = table.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap);
    let compared: Vec<_> = rows.filter(|row| row["run"] == "compared").collect();
    let column = |name: &str| compared.iter().map(|row| row[name].clone()).collect::<Vec<_>>();
    assert_eq!(column("design"), ["a", "a", "b", "b"]);
    assert_eq!(column("messages.created")[..2], column("messages.created")[2..]);
    assert_eq!(column("latency.parts.pipeline"), ["3.0", "3.0", "7.0", "7.0"]);
    assert!(text(&format!("{line} {BRIEF}")).contains("The traffic of a replaces that of b."));
}

#[test]
fn every_size_and_class_is_held_in_bytes() {
    let traffic = "load = 0.05
        mix = [{ message_flits = { max = 3 }, reply = { message_flits = 2 } }]
        classes = [{ load = 0.02, message_bytes = 8, pattern = 'tornado' }]";
    let scratch = Scratch::new();
    let first = small(&scratch, "a", &[("load = 0.1", traffic)]);
    let other = small(&scratch, "b", &[NARROW]);
    let found = json(&format!("compare {first} {other} {BRIEF} --set traffic.message_bytes=5"));
    let assignments = found["designs"][1]["assignments"].to_string();
    for part in
        ["max = 24, min = 8", "{ message_bytes = 16 }", "message_bytes = 5", "classes.0.load=0.04"]
    {
        assert!(assignments.contains(part), "{assignments}");
    }
    assert!(!assignments.contains("flits"));
}

#[test]
fn flows_and_background_traffic_keep_their_rates() {
    let scratch = Scratch::new();
    scratch.write("flows.csv", "source,destination,rate,bytes\n0,5,0.05,16\n1,2,0.01,8\n");
    let flows = "pattern = 'flows'\nfile = 'flows.csv'\n[background]\nload = 0.1";
    let first = small(&scratch, "a", &[("load = 0.1", flows)]);
    let line = format!("compare {first} {} --seeds 1", small(&scratch, "b", &[NARROW]));
    let found = json(&line);
    assert_near(number(&found, "load.stated"), 0.05 * 16.0, 1e-9);
    assert_eq!(found["designs"][1]["assignments"][1], "traffic.load=0.2");
    let found = json(&format!("{line} --trace {}", scratch.trace("50,0,1,16")));
    let assignments =
        json!(["background={ load = 0.1, message_bytes = 32 }", "background.load=0.2"]);
    assert_eq!(found["designs"][1]["assignments"], assignments);
}

#[test]
fn with_clocks_the_load_and_the_results_are_in_nanoseconds() {
    let scratch = Scratch::new();
    let [slow, fast] = [1, 2].map(|ghz| {
        let clock = format!("[cost]\nclock_ghz = {ghz}\n[run]");
        small(&scratch, &format!("at{ghz}"), &[("[run]", &clock)])
    });
    let found = json(&format!("compare {slow} {fast} --seeds 1"));
    assert_eq!(found["time_unit"], "ns");
    assert_eq!(found["designs"][1]["assignments"][1], "traffic.load=0.05");
    assert_eq!(metric(&found, 1, "throughput"), 2.0 * metric(&found, 0, "throughput"));
    let cycles = number(&run(&fast, "traffic.load=0.05"), "latency.mean");
    assert_near(metric(&found, 1, "latency"), cycles / 2.0, 1e-9);
}

#[test]
fn a_load_that_saturates_one_design_is_lowered_for_all() {
    let scratch = Scratch::new();
    let line = format!("{} --seeds 1", pair(&scratch, &[("width = 64", "width = 8")]));
    let found = json(&line);
    assert_near(number(&found, "load.common"), 0.7 * metric(&found, 1, "throughput"), 25.0);
    assert_ne!(found["designs"][1]["verdict"], "saturated");
    assert!(text(&line).contains("load of 0.8 bytes/cycle overloads b"));
}

#[test]
fn a_difference_within_the_noise_is_called_so() {
    let scratch = Scratch::new();
    let longer = small(&scratch, "longer", &[("warmup = 200", "warmup = 1700")]);
    let line = format!("{} {longer} --seeds 4", pair(&scratch, &[NARROW]));
    let found = json(&line);
    let ranking = &found["rankings"]["throughput"];
    assert_ne!(metric(&found, 0, "throughput"), metric(&found, 2, "throughput"));
    assert_eq!(ranking["order"][2], 1);
    assert_eq!(ranking["within_noise"], json!([[ranking["order"][0], ranking["order"][1]]]));
    assert_eq!(
        found["differences"],
        json!([
            { "key": "link.width", "values": [64, 32, 64] },
            { "key": "run.warmup", "values": [200, 200, 1700] },
        ])
    );
}

#[test]
fn differences_reach_into_design_files_and_ignore_a_lone_designs_name() {
    let scratch = Scratch::new();
    let text = fs::read_to_string("hw/switches/three-stage.toml").unwrap();
    scratch.write("deep.toml", &text.replace("depth = 4", "depth = 8"));
    let text = fs::read_to_string(MESH).unwrap().replace("switches/three-stage", "deep");
    let other = scratch.write("other.toml", &text.replace("switch.router", "switch.\"a b\""));
    let found = json(&format!("compare {other} {MESH} {BRIEF}"));
    let key = "switch.\"a b\".input_buffer.depth";
    assert_eq!(found["differences"], json!([{ "key": key, "values": [8, 4] }]));
    let found = json(&format!("compare {MESH} {other} --equal buffer_bits {BRIEF}"));
    assert_eq!(found["designs"][1]["changes"], json!([{ "key": key, "from": 8, "to": 4 }]));
}

#[test]
fn the_winner_changes_at_the_weight_that_is_named() {
    let scratch = Scratch::new();
    let beaten = small(&scratch, "c", &[("width = 64", "width = 64\ncycles = 6")]);
    let line = format!("{} {beaten} --seeds 1 --set run.cycles=400", pair(&scratch, &[NARROW]));
    let scored = |area: f64| json(&format!("{line} --weight throughput=1,Area={area}"));
    let found = scored(0.1);
    let tipping = number(&found, "score.weights.1.above.weight");
    assert_numbers(&found, &[("score.winner", 0.0), ("score.weights.1.above.design", 1.0)]);
    assert_eq!([0.99, 1.01].map(|it| number(&scored(it * tipping), "score.winner")), [0.0, 1.0]);
    assert_eq!([0, 1, 2].map(|it| found["designs"][it]["pareto"] == true), [true, true, false]);
    let ratio = metric(&found, 1, "throughput") / metric(&found, 1, "area_mm2");
    assert_near(number(&found, "designs.1.performance_per_cost"), ratio, 1e-9);
}

#[test]
fn a_trace_and_a_kernel_are_compared_by_their_time() {
    let scratch = Scratch::new();
    let line = pair(&scratch, &[NARROW]);
    let found = json(&format!("{line} --trace {}", scratch.trace("0,0,1,16")));
    assert_eq!(found["performance"], "time");
    assert_eq!(metric(&found, 1, "time") - metric(&found, 0, "time"), 2.0);

    let found = json(&format!("{line} --seeds 1 --set traffic={{kernel='barrier'}}"));
    assert!(found["designs"][1]["assignments"][0].as_str().unwrap().contains("word_bytes = 8"));
    assert!(metric(&found, 1, "time") > metric(&found, 0, "time"));
}

#[test]
fn a_deadlock_is_the_designs_fault_and_wins_nothing() {
    let scratch = Scratch::new();
    let ring = [("\"mesh\"", "\"torus\"\nrouting = \"shortest-path\""), ("[4, 4]", "[16]")];
    let outcome = flitwise(&format!("{} --seeds 1 --json", pair(&scratch, &ring)));
    let ring = &outcome.json()["designs"][1];
    assert_eq!((outcome.status, &ring["verdict"]), (1, &json!("deadlocked")));
    assert_eq!((&ring["metrics"]["throughput"], &ring["pareto"]), (&Value::Null, &json!(false)));
}

#[test]
fn what_cannot_be_compared_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    let full =
        small(&scratch, "full", &[("\"mesh\"", "\"generalized-hypercube\""), ("[4, 4]", "[16]")]);
    let input = small(&scratch, "input", &[]);
    fs::create_dir(scratch.path("out")).unwrap();
    fs::hard_link(&input, scratch.path("out/results.csv")).unwrap();
    let both = format!("{MESH} {CUBE}");
    for (line, reason) in [
        (MESH.into(), "name 2 to 40"),
        (format!("{both} --equal wires --by depth"), "depth does not change the wires"),
        (format!("{both} --equal area --payload-only"), "leave `--payload-only` out"),
        (format!("{both} --weight latncy=1"), "did you mean `latency`?"),
        (format!("{both} --weight latency=-1"), "is no weight"),
        (format!("{both} --weight latency=NaN"), "is no weight"),
        (format!("{both} --weight latency=0"), "every weight is 0"),
        (format!("{both} --weight area=1,area_mm2=2"), "two weights"),
        (format!("{both} --weight time=1"), "use `throughput`"),
        (format!("{both} --cost throughput"), "is no cost"),
        (format!("{CROSSBAR} {MESH} --equal wires"), "has no wires"),
        (format!("{input} {full} --equal bisection"), "full: at its least link width, 1,"),
        (format!("{MESH} hw/kinds/unbounded.toml --equal area"), "unbounded buffer"),
        (format!("{input} {MESH} --out {}", scratch.path("out")), "would overwrite the input"),
    ] {
        let message = refusal(&format!("compare {line}"));
        assert!(message.contains(reason), "{line}\n{message}");
    }
}

#[test]
fn a_design_that_drops_messages_never_leads_without_a_word_of_it() {
    let (scratch, brief) = (Scratch::new(), "--seeds 1 --set run.warmup=50 --set run.cycles=300");
    let line = format!("{} {brief} --set traffic.batch=40", pair(&scratch, &DROPPING));
    let found = json(&line);
    let assignments = found["designs"][1]["assignments"].as_array().unwrap().iter();
    let assignments = assignments.map(|it| format!("--set={}", it.as_str().unwrap()));
    let again =
        format!("run {} --json {}", scratch.path("b.toml"), set("run.warmup=50 run.cycles=300"));
    let again = outcome(command(&again).args(assignments)).json();
    let lost = number(&again, "messages.dropped") / number(&again, "messages.created");
    assert!(lost > 0.05);
    assert_eq!(found["rankings"]["time"]["order"], json!([0]));
    assert_eq!(number(&found, "designs.0.lost"), 0.0);
    assert_near(number(&found, "designs.1.lost"), lost, 1e-6);

    let said = text(&format!("{line} --out {}", scratch.path("out")));
    let latency = said.lines().find(|it| it.contains("b has the lowest latency")).unwrap();
    assert!(latency.ends_with(&format!("but loses {:.1}% of its messages.", 100.0 * lost)));
    assert!(scratch.read("out/report.html").contains("messages lost"));
    let swept = scratch.path("swept");
    text(&format!("sweep {} --vary link.cycles=1,2 {brief} --out {swept}", scratch.path("b.toml")));
    assert!(scratch.read("swept/report.html").contains("Messages are lost with"));
}
