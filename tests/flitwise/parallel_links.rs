//! One pair's packets take all the links between two switches.

use crate::support::*;

const DEEP: &str = "switch.router.input_buffer.depth=16";

/// A terminal on `a` and one on `b`, with a `hub` between them if the links name it.
fn pair(links: &str) -> String {
    let hub = if links.contains("hub") { ",{name='hub'}" } else { "" };
    format!(
        "{DEEP} network={{topology='custom',links=[{links}],\
        nodes=[{{name='a',terminals=1}},{{name='b',terminals=1}}{hub}]}}"
    )
}

/// The cycles that 12 messages of 100 flits take from `a` to `b`.
fn cycles(changes: &str) -> f64 {
    number(&replay(MESH, changes, &["0,0,1,1600"; 12].join("\n")), "last_delivery")
}

#[test]
fn each_port_of_a_terminal_has_a_link_to_itself() {
    for count in [2, 3, 4] {
        let direct = format!("{{between=['a','b'],count={count}}}");
        let by_hub =
            format!("{{between=['a','hub'],count={count}}},{{between=['hub','b'],count={count}}}");
        for links in [direct, by_hub] {
            let changes = format!("{} interface.ports={count}", pair(&links));
            assert_near(cycles(&changes), 1200.0 / f64::from(count), 8.0);
        }
    }
}

#[test]
fn the_packets_of_one_port_share_narrow_links_by_their_widths() {
    let links = "{between=['a','b'],width=32},{between=['a','b'],width=16,cycles=3}";
    let changes = format!("{} interface.packet_flits=4", pair(links));
    assert_near(cycles(&changes), 1200.0 / (0.25 + 0.125), 8.0);
    // These routings promise the fewest cycles.
    assert_near(cycles(&format!("{changes} network.routing=shortest-path")), 1200.0 / 0.25, 3.0);
}

#[test]
fn the_links_that_survive_a_fault_share_the_packets() {
    let changes = pair("{between=['a','b'],width=32,count=3}");
    let changes = format!("{changes} interface.packet_flits=4 fault=[{{link=['a','b']}}]");
    assert_near(cycles(&changes), 1200.0 / 0.5, 3.0);
}

#[test]
fn the_bound_on_throughput_counts_every_link() {
    let changes = pair("{between=['a','b'],width=32,count=3}");
    let changes = set(&format!("{changes} traffic.pattern=bit-complement"));
    assert_near(number(&json(&format!("inspect {MESH} {changes}")), "throughput_bound"), 0.75, 0.1);
}

/// A table can be safe only because destinations take different links, which spreading would undo.
#[test]
fn a_ring_of_parallel_links_is_free_of_deadlock_in_one_channel() {
    for size in 4..=7 {
        let list = |item: &dyn Fn(u32) -> String| (0..size).map(item).collect::<Vec<_>>().join(",");
        let nodes = list(&|it| format!("{{name='n{it}',terminals=1}}"));
        let links = list(&|it| format!("{{between=['n{it}','n{}'],count=3}}", (it + 1) % size));
        let changes = format!(
            "network={{topology='custom',nodes=[{nodes}],links=[{links}]}}
            switch.router.input_buffer.virtual_channels=1"
        );
        assert_eq!(json(&format!("check {MESH} {}", set(&changes)))["deadlock_free"], true);
    }
}
