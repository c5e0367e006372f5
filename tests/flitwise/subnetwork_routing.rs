//! Subnetworks keep their own routings, and the paths between them are safe and balanced.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::*;

const MESH4: &str = "topology='mesh',dims=[4,4]";
const TORUS4: &str = "topology='torus',dims=[4,4]";

/// Copies of `die`, each named by a letter, and links between pairs of switches.
fn joined(die: &str, names: &str, links: impl IntoIterator<Item = [String; 2]>) -> String {
    let nodes = names.chars().map(|name| format!("{{name='{name}',network='die'}}")).join(",");
    let links = links.into_iter().map(|[a, b]| format!("{{between=['{a}','{b}']}}")).join(",");
    format!(
        "subnetwork.die={{{die}}} network={{topology='custom',nodes=[{nodes}],links=[{links}]}}"
    )
}

fn eastwards(from: char, to: char, row: u32) -> [String; 2] {
    [format!("{from}.s3_{row}"), format!("{to}.s0_{row}")]
}

/// Four 4x4 grids in a square, joined in some rows and columns.
fn square(die: &str, rows: &[u32]) -> String {
    let northwards =
        |from, to, column| [format!("{from}.s{column}_3"), format!("{to}.s{column}_0")];
    let links = rows.iter().flat_map(|&it| {
        let across = [eastwards('a', 'b', it), eastwards('c', 'd', it)];
        across.into_iter().chain([northwards('a', 'c', it), northwards('b', 'd', it)])
    });
    joined(die, "abcd", links)
}

fn ring(die: &str, rows: &[u32]) -> String {
    let links = iproduct!("abcda".chars().tuple_windows(), rows);
    joined(die, "abcd", links.map(|((from, to), &row)| eastwards(from, to, row)))
}

fn ask(command: &str, network: &str, channels: u32) -> Value {
    let changes = format!("{network} switch.router.input_buffer.virtual_channels={channels}");
    json(&format!("{command} {MESH} {}", set(&changes)))
}

fn accepted(network: &str, channels: u32) -> f64 {
    let changes = format!("{network} traffic.load=saturating run.warmup=500 run.cycles=700");
    number(&ask("run", &changes, channels), "throughput.accepted")
}

#[test]
fn a_family_has_the_same_bounds_as_a_subnetwork_as_it_has_alone() {
    for family in [
        "topology='mesh',dims=[6,5]",
        "topology='torus',dims=[6,5],concentration=2",
        "topology='mesh',dims=[6,6],express=true",
        "topology='pruned-torus',dims=[4,4,4]",
        "topology='flattened-butterfly',dims=[3,3],concentration=4",
        "topology='dragonfly',group_size=3,global_links=1,concentration=2",
        "topology='fat-tree',ports=16",
    ] {
        let placed = joined(family, "a", []);
        assert_eq!(ask("check", &placed, 4)["routing"], "hierarchical", "{family}");
        // Deep enough that no link's rate depends on how many of its VCs the routes take.
        let deep = |it| ask("inspect", &format!("{it} switch.router.input_buffer.depth=6"), 4);
        let [placed, alone] = [placed, format!("network={{{family}}}")].map(deep);
        for key in ["throughput_bound", "zero_load_latency"] {
            assert_near(number(&placed, key), number(&alone, key), 1e-4);
        }
    }
}

#[test]
fn meshes_that_tile_a_larger_one_carry_as_much_as_it_does() {
    for channels in [1, 2] {
        let tiled = accepted(&square(MESH4, &[0, 1, 2, 3]), channels);
        assert_near(tiled, accepted("", channels), 6.0);
    }
}

#[test]
fn chiplets_are_proved_free_of_deadlock_with_any_number_of_channels() {
    let nested = square(MESH4, &[1]).replace("network={topology", "subnetwork.quad={topology")
        + " network={topology='custom',nodes=[{name='p',network='quad'},{name='q',network='quad'}],\
        links=[{between=['p.b.s3_1','q.a.s0_1'],count=2},{between=['p.d.s3_2','q.c.s0_2']}]}";
    let (meshes, tori) =
        ([square(MESH4, &[1, 2]), ring(MESH4, &[0, 3])], ring(TORUS4, &[0, 1, 2, 3]));
    for (network, fewest) in meshes.iter().zip([2; 2]).chain([(&nested, 4), (&tori, 4)]) {
        for channels in [1, 2, 4] {
            let proof = ask("check", network, channels);
            assert_eq!(proof["deadlock_free"], true, "{network}");
            assert!(channels < fewest || proof["routing"] == "hierarchical", "{network}");
        }
    }
}

#[test]
fn a_ring_of_meshes_carries_more_than_under_a_table() {
    let network = ring(MESH4, &[0, 3]);
    let ratio = accepted(&network, 4) / accepted(&format!("{network} network.routing=table"), 4);
    assert!(ratio > 1.2, "{ratio}");
}

/// Shortest paths alone would send about half of the crossing traffic by the narrower link.
#[test]
fn links_between_two_meshes_share_the_traffic_by_their_widths() {
    let network = joined(MESH4, "ab", [0, 3].map(|row| eastwards('a', 'b', row)))
        + " network.links.0.width=64 network.links.1.width=16";
    // Half of what 16 terminals send crosses links that carry 1/2 and 1/8 of a flit.
    let share = number(&ask("inspect", &network, 4), "throughput_bound") / (0.625 / 8.0);
    assert!((0.8..=1.0).contains(&share), "{share}");
}

#[test]
fn a_table_serves_where_the_own_routing_cannot() {
    let short_cut = joined(MESH4, "a", [["a.s0_0".into(), "a.s3_3".into()]]);
    for (network, channels) in [(joined(TORUS4, "a", []), 1), (short_cut, 4)] {
        assert_eq!(ask("check", &network, channels)["routing"], "table");
    }
    let changes = joined(TORUS4, "a", [])
        + " network.routing=hierarchical switch.router.input_buffer.virtual_channels=1";
    assert!(refusal(&format!("check {MESH} {}", set(&changes))).contains("needs 2 virtual"));
}

#[test]
fn a_failed_link_between_chiplets_is_avoided() {
    let changes = square(MESH4, &[1, 2]) + " fault=[{link=['a.s3_1','b.s0_1']}]";
    let results = replay(MESH, &changes, "0,7,20,16");
    assert_numbers(&results, &[("messages.delivered", 1.0), ("hops.mean", 3.0)]);
}
