//! Netlists as users write them, and what they become.

mod files;
mod refusals;
mod tables;

use super::*;
use crate::topology::End;
use crate::traffic::pattern::Pattern;
use crate::traffic::synthetic::{Load, Traffic};

const MESH: &str = r#"version = 1
[switch.router]
input_buffer = { depth = 4 }
switch_allocator = { kind = "separable-input-first" }
crossbar = {}
[link]
width = 128
[network]
topology = "mesh"
dims = [4, 4]
[traffic]
load = 0.3
message_flits = 4
"#;

const PAIR: &str = "network={topology='custom', links=[{between=['a','b']}], \
                    nodes=[{name='a',terminals=1},{name='b',terminals=1}]}";

fn check(netlist: Result<Netlist>, sets: &[&str]) -> Result<Design> {
    let mut netlist = netlist?;
    sets.iter().try_for_each(|assignment| netlist.set(assignment))?;
    netlist.check()
}

fn mesh(sets: &[&str]) -> Design {
    check(Netlist::parse(MESH), sets).unwrap()
}

fn traffic(sets: &[&str]) -> Traffic {
    mesh(sets).traffic.remove(0)
}

#[test]
fn keys_left_out_take_their_defaults() {
    let Design { link, interface, run, switch_designs, .. } = mesh(&[]);
    assert_eq!((link.cycles, link.credit_cycles), (1, 0));
    assert_eq!((interface.link_cycles, interface.setup_cycles), (1, 0));
    assert_eq!((run.warmup, run.cycles, run.seed), (2000, 20_000, 1));
    let router = &switch_designs[0];
    assert_eq!((router.channels(), router.entry_cycles(), router.route_cycles), (1, 0, 0));
    assert_eq!((router.switch_allocator.cycles, router.crossbar_cycles), (1, 1));
    assert_eq!(router.switch_allocator.arbiter.name, "round-robin");
    assert_eq!(traffic(&[]).pattern, Pattern::Uniform { terminals: 16, exclude_self: false });
}

#[test]
fn a_netlist_saved_or_typed_another_way_is_the_same() {
    let text = format!("\u{feff}{MESH}")
        .replace("version = 1\n", "")
        .replace("separable-input-first", "Separable_Input_First")
        .replace("mesh", "MESH")
        .replace("128", "128.0")
        .replace("[4, 4]", "[0x4, +4e0]")
        .replace('\n', "\r\n");
    let design = check(Netlist::parse(&text), &[]).unwrap();
    assert_eq!(format!("{design:?}"), format!("{:?}", mesh(&[])));
}

#[test]
fn a_set_adds_tables_replaces_tables_and_indexes_lists() {
    assert_eq!(mesh(&["interface.setup_cycles = 10"]).interface.setup_cycles, 10);
    assert_eq!(mesh(&["switch.router.input_latch.cycles=3"]).switch_designs[0].entry_cycles(), 3);
    assert_eq!(mesh(&["network={topology='single',ports=5}"]).terminals(), 5);
    assert_eq!(mesh(&["network.dims.1=3"]).graph.grid().unwrap().dims, [4, 3]);
    assert_eq!(mesh(&[PAIR, "network.nodes.1.terminals=6"]).terminals(), 7);
    assert_eq!(mesh(&["run.seed=18446744073709551615"]).run.seed, u64::MAX);
    assert_eq!(traffic(&["traffic.load=Saturating"]).load, Load::Saturating);
    assert_eq!(traffic(&["traffic.load=1"]).load, Load::Flits(1.0));
}

#[test]
fn the_message_size_set_last_wins() {
    let bits = |sets| traffic(sets).mix[0].form.size.most_bits();
    assert_eq!([bits(&[]), bits(&["traffic.message_bytes=9"])], [512, 72]);
    assert_eq!(bits(&["traffic.message_bytes=9", "traffic.message_flits=1"]), 128);
}

#[test]
fn a_set_pattern_overlooks_the_keys_of_the_old_one() {
    let hot = format!("{MESH}pattern = 'hot-spot'\nhot_terminals = [3]\nhot_fraction = 0.5\n");
    let pattern = |sets| check(Netlist::parse(&hot), sets).unwrap().traffic.remove(0).pattern;
    let rest = Pattern::Uniform { terminals: 16, exclude_self: false };
    assert_eq!(pattern(&["traffic.pattern=uniform"]), rest);
    let hot_spot = Pattern::HotSpot { hot: vec![(3, 1)], fraction: 0.5, rest: rest.into() };
    assert_eq!(pattern(&[]), hot_spot);
}

#[test]
fn steps_follow_a_grid_or_else_one_ring() {
    let neighbor = |network| traffic(&["traffic.pattern=neighbor", network]).pattern;
    assert_eq!(neighbor("network.dims=[2,2]"), Pattern::Fixed(vec![3, 2, 1, 0]));
    assert_eq!(neighbor("network={topology='single',ports=4}"), Pattern::Fixed(vec![1, 2, 3, 0]));
}

#[test]
fn a_random_permutation_follows_the_seed_alone() {
    let drawn = |other| traffic(&["traffic.pattern=random-permutation", other]).pattern;
    assert_eq!(drawn("run.seed=1"), drawn("network={topology='single',ports=16}"));
    assert_ne!(drawn("run.seed=1"), drawn("run.seed=2"));
}

#[test]
fn dropped_traffic_need_not_fit() {
    let mut netlist = Netlist::parse(&format!("{MESH}pattern = 'shuffle'")).unwrap();
    netlist.set("network.dims=[3]").unwrap();
    assert!(netlist.check().is_err());
    netlist.drop_traffic();
    assert!(netlist.check().unwrap().traffic.is_empty());
}

#[test]
fn a_torus_of_short_rings_needs_one_channel() {
    assert_eq!(mesh(&["network.topology=torus", "network.dims=[3,2]"]).terminals(), 6);
}

#[test]
fn a_custom_network_numbers_terminals_then_two_way_then_one_way_links() {
    let links = "network.links=[{from='a',to='b',cycles=7},{between=['a','b'],count=2}]";
    let graph = mesh(&[PAIR, links]).graph;
    let leaving = |switch| -> Vec<_> {
        let links = graph.links()[graph.outputs(switch)].iter();
        links.map(|link| (link.to, link.cycles.map(u16::from))).collect()
    };
    let to = End::Switch;
    assert_eq!(
        leaving(0),
        [(End::Terminal(0), None), (to(1, 1), None), (to(1, 2), None), (to(1, 3), Some(7))]
    );
    assert_eq!(leaving(1), [(End::Terminal(1), None), (to(0, 1), None), (to(0, 2), None)]);
}

#[test]
fn every_port_of_a_terminal_takes_its_nodes_terminal_cycles() {
    let nodes =
        "network.nodes=[{name='a',terminals=[2,0],terminal_cycles=[5,3]},{name='b',terminals=[1]}]";
    let design = mesh(&[PAIR, nodes, "interface.link_cycles=2", "interface.ports=2"]);
    for (endpoint, cycles) in (0..).map(End::Terminal).zip([3, 2, 5, 3, 2, 5]) {
        let links = [design.graph.leaving(endpoint), design.graph.reaching(endpoint)];
        assert_eq!(links.map(|link| design.link_plan(link).link.cycles), [cycles; 2]);
    }
    assert!(check(Netlist::parse(MESH), &[PAIR, &nodes.replace("[5,3]", "[5]")]).is_err());
}

#[test]
fn each_node_gets_its_design_and_unused_designs_are_left_out() {
    let names = |sets| -> (usize, Vec<String>) {
        let design = check(Netlist::load("hw/clusters.toml"), sets).unwrap();
        let placed = (0..4).map(|switch| design.switch_design(switch).name.clone());
        (design.switch_designs.len(), placed.collect())
    };
    assert_eq!(names(&[]), (2, ["edge", "edge", "edge", "core"].map(String::from).into()));
    assert_eq!(names(&["network.switch=core"]), (1, vec!["core".into(); 4]));
}
