//! Keys that have no effect.

use crate::support::*;

fn warnings(line: &str) -> Vec<String> {
    let outcome = flitwise(line);
    assert_eq!(outcome.status, 0, "{line}\n{}", outcome.stderr);
    outcome.stderr.lines().filter(|it| it.contains("has no effect")).map(String::from).collect()
}

#[test]
fn run_and_check_name_a_key_only_where_nothing_uses_it() {
    let cases = [
        ("interface.reply_cycles=40", "traffic.reply={message_flits=1}"),
        ("interface.notice_cycles=3", "traffic.outstanding=2"),
        ("interface.one_at_a_time=true", "network.copies=2"),
        ("interface.age_from_creation=true", "switch.router.vc_allocator.arbiter=oldest-first"),
        ("routing.datelines=every-ring", "network.topology=torus network.dims=[3,3]"),
        ("routing.ties=random", "network.topology=torus network.dims=[4,4]"),
        ("routing.reroute=false", "fault=[{random_links=1,at=5}]"),
        ("traffic.eager=true", "traffic.load=saturating"),
        ("traffic.dims=[4,1]", "traffic.pattern=tornado"),
        ("multicast={groups=[[0,1]]}", "traffic.pattern=multicast"),
        ("switch.router.vc_allocator.iterations=1", "switch.router.vc_allocator.kind=islip"),
    ];
    for (assignment, its_use) in cases {
        let (key, _) = assignment.split_once('=').unwrap();
        let small = set(&format!("network.dims=[2,2] run.cycles=50 {assignment}"));
        for command in ["run", "check"] {
            let named = warnings(&format!("{command} {MESH} {small}"));
            assert!(named.len() == 1 && named[0].contains(key), "{command} {key}: {named:?}");
        }
        assert_eq!(warnings(&format!("check {MESH} {small} {}", set(its_use))), [""; 0]);
    }
}

#[test]
fn a_trace_displaces_the_files_traffic_silently_but_not_a_set() {
    let scratch = Scratch::new();
    let line = format!("run {MESH} --trace {}", scratch.trace("0,0,1,8"));
    assert_eq!(warnings(&line), [""; 0]);
    assert_eq!(warnings(&format!("{line} {}", set("traffic.load=0.2 run.cycles=9"))).len(), 2);
}

#[test]
fn no_example_has_such_a_key() {
    // A study's netlist also holds the designs that its other cases place.
    for netlist in example_netlists().into_iter().filter(|it| !it.starts_with("hw/studies")) {
        let outcome = flitwise(&format!("check {netlist}"));
        assert!(!outcome.stderr.contains("has no effect"), "{}", outcome.stderr);
    }
}

#[test]
fn a_sweep_refuses_to_vary_what_no_run_reads() {
    let scratch = Scratch::new();
    let sweep = format!("sweep {MESH} --out {} {}", scratch.path("out"), set("network.dims=[2,2]"));
    let trace = format!("--trace {}", scratch.trace("0,0,1,8"));
    for (key, more) in
        [("traffic.load", &*trace), ("run.cycles", &trace), ("interface.reply_cycles", "")]
    {
        assert!(
            refusal(&format!("{sweep} {more} --vary {key}=1,2"))
                .contains(&format!("`{key}` is varied"))
        );
    }
    // One case that reads it is enough.
    let patterns = "--vary traffic.pattern=uniform,hot-spot --vary traffic.hot_fraction=0.1,0.2";
    let sweep = format!("{sweep} {} {patterns}", set("traffic.hot_terminals=[0] run.cycles=50"));
    assert_numbers(&json(&sweep), &[("points", 4.0), ("failed", 0.0)]);
}

#[test]
fn a_credits_delay_is_named_where_hops_have_no_backward_wires() {
    for (kind, count) in [("deflection", 1), ("drop", 1), ("circuit", 0), ("wormhole", 0)] {
        let keys = set("network={topology='mesh',dims=[2,2]} link.credit_cycles=3");
        let named = warnings(&format!("check hw/kinds/{kind}.toml {keys}"));
        assert_eq!(named.len(), count, "{kind}: {named:?}");
        assert!(named.iter().all(|it| it.contains("link.credit_cycles")), "{named:?}");
    }
}

#[test]
fn a_precedence_is_named_where_there_is_nothing_to_rank() {
    for (allocator, place, others, count) in [
        ("switch_allocator", "in-arbiters", "", 1),
        ("switch_allocator", "in-arbiters", "switch_allocator.hold_for_packet=true", 1),
        ("switch_allocator", "in-arbiters", "switch_allocator.arbiter=oldest-first", 1),
        ("switch_allocator", "in-arbiters", "switch_allocator.speculative=true", 0),
        ("switch_allocator", "in-arbiters", "switch_allocator.body_first=true", 0),
        ("switch_allocator", "in-pairs", "priority_classes=2", 0),
        ("vc_allocator", "in-arbiters", "switch_allocator.speculative=true", 1),
        ("vc_allocator", "in-arbiters", "priority_classes=2", 0),
        ("vc_allocator", "in-waves", "vc_allocator.kind=wavefront", 1),
        ("vc_allocator", "in-waves", "vc_allocator={kind='wavefront',arbiter='oldest-first'}", 0),
    ] {
        let key = format!("{allocator}.precedence");
        let keys = format!("{others} {key}={place}");
        let keys: String =
            keys.split_whitespace().map(|it| format!(" switch.router.{it}")).collect();
        let named =
            warnings(&format!("check {MESH} {}", set(&format!("network.dims=[2,2] {keys}"))));
        assert_eq!(named.len(), count, "{keys}: {named:?}");
        assert!(named.iter().all(|it| it.contains(&key)), "{named:?}");
    }
}

#[test]
fn no_precedence_of_a_booksim_import_is_named() {
    let scratch = Scratch::new();
    for allocator in ["separable_input_first", "wavefront", "islip"] {
        for ranking in [
            "speculative = 1;",
            "priority = age;",
            "classes = 2; priority = class; class_priority = {0,1};",
        ] {
            let config = format!(
                "topology = mesh; k = 2; n = 2; routing_function = dor; num_vcs = 2; {ranking}
                 vc_allocator = {allocator}; sw_allocator = {allocator};"
            );
            let netlist = text(&format!("import {}", scratch.write("config", &config)));
            let line = format!("check {}", scratch.write("imported.toml", &netlist));
            assert!(!warnings(&line).concat().contains("precedence"), "{config}");
        }
    }
}
