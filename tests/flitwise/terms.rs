//! A key or a value that is the field's word for something has its equivalent as the remedy.

use itertools::Itertools;

use crate::support::*;

#[path = "../../src/config/terms.rs"]
mod table;

fn assert_remedy(assignment: &str, remedy: &str) {
    let message = refusal(&format!("check {MESH} --set {assignment}"));
    assert!(message.contains(remedy), "{assignment}: {message}");
}

#[test]
fn a_word_is_known_in_any_table_and_as_any_value() {
    for (assignment, equivalent) in [
        ("vcs=2", "input_buffer.virtual_channels=4`"),
        ("switch.vcs=2", "input_buffer.virtual_channels=4`"),
        ("switch.router.num_vcs=2", "input_buffer.virtual_channels=4`"),
        ("switch.router.input_buffer.VCs=2", "input_buffer.virtual_channels=4`"),
        ("switch.router.input_buffer.voq=true", "input_buffer.queues=per-output`"),
        ("switch.router.input_buffer.queues=voq", "input_buffer.queues=per-output`"),
        ("switch.router.switching=vct", "switching=partial-cut-through`"),
        ("switch.router.vc_allocator.arbiter=rr", "arbiter=round-robin`"),
        ("network.routing=XY", "`network.routing=dimension-order`"),
        ("routing=dor", "`network.routing=dimension-order`"),
        ("network.routing=o1turn", "`network.routing=xy-yx`"),
        ("traffic.injection_rate=0.1", "`traffic.load=0.2`"),
        ("traffic.pattern=bitcomp", "`traffic.pattern=bit-complement`"),
    ] {
        assert_remedy(assignment, equivalent);
    }
}

#[test]
fn a_name_of_the_users_is_not_taken_for_such_a_word() {
    assert_remedy("network.switch=routers", "did you mean `router`?");
}

#[test]
fn no_word_has_two_meanings() {
    let words = table::terms().flat_map(|(words, ..)| words.split(' '));
    assert_eq!(words.duplicates().collect_vec(), [""; 0]);
}

#[test]
fn every_remedy_is_given_and_then_accepted() {
    // What some remedies need beside them: one VC, an output buffer, a tree or a dragonfly.
    let settings = [
        "",
        "switch.router={input_buffer={depth=8},switch_allocator={kind='separable-input-first'},crossbar={}}",
        "switch.router.output_buffer.depth=8",
        "network={topology='fat-tree',ports=8}",
        "network={topology='dragonfly',group_size=2,global_links=1}",
    ];
    for (words, _, assignment) in table::terms() {
        let word = words.split(' ').next().unwrap();
        assert_remedy(&format!("run.{word}=1"), &table::remedy(word).unwrap());
        let assignment = assignment.replace("NAME", "router");
        let is_accepted = |setting: &&str| {
            let assignments = set(&format!("network.dims=[4,4] {setting} {assignment}"));
            let outcome = flitwise(&format!("check {MESH} {assignments}"));
            outcome.status == 0 && !outcome.stderr.contains("has no effect")
        };
        assert!(settings.iter().any(is_accepted), "{assignment}");
    }
}
