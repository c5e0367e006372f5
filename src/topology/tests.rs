//! Each generator against figures found by other means.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::family::Source;
use super::keys::NetworkSpec;
use super::{Concentration, End, Graph, Shape};

/// From a topology's name in quotes, and its other keys.
fn shape(keys: &str) -> Shape {
    let table: toml::Value = format!("{{topology={keys}}}").parse().unwrap();
    let keys: NetworkSpec = serde_json::from_value(serde_json::json!(table)).unwrap();
    let Source::Sizes(read) = keys.kind().unwrap().source else { panic!("it has no generator") };
    read(&keys).unwrap()
}

pub fn graph(keys: &str) -> Graph {
    shape(keys).graph(&Concentration::ONE)
}

fn neighbours(graph: &Graph, switch: u32) -> Vec<u32> {
    graph.outputs(switch).filter_map(|link| Some(graph.links()[link].hop()?.1)).collect()
}

/// For each switch that can be reached, its distance and the number of shortest paths to it.
fn search(graph: &Graph, start: u32) -> BTreeMap<u32, (u32, u32)> {
    let (mut found, mut pending) = (BTreeMap::from([(start, (0, 1))]), VecDeque::from([start]));
    while let Some(switch) = pending.pop_front() {
        let (distance, paths) = found[&switch];
        for next in neighbours(graph, switch) {
            let known = found.entry(next).or_insert_with(|| {
                pending.push_back(next);
                (distance + 1, 0)
            });
            known.1 += if known.0 == distance + 1 { paths } else { 0 };
        }
    }
    found
}

/// The hops between every two switches.
fn distances(graph: &Graph) -> Vec<u16> {
    (0..graph.switches()).flat_map(|start| graph.distances_from(start)).collect()
}

#[test]
fn diameters_follow_their_closed_forms() {
    let holds = |keys: &str, sizes: &[u16], diameter: fn(u16) -> u16| {
        for &n in sizes {
            let found = distances(&graph(&keys.replace('N', &n.to_string()))).into_iter().max();
            assert_eq!(found, Some(diameter(n)), "{keys}, {n}");
        }
    };
    holds("'twisted-cube',order=N", &[1, 3, 7], |n| n.div_ceil(2));
    holds("'cube-connected-cycles',order=N", &[4, 5], |n| 2 * n + n / 2 - 2);
    holds("'star-graph',order=N", &[2, 3, 5], |n| 3 * (n - 1) / 2);
    holds("'pyramid',levels=N", &[2, 4], |n| 2 * (n - 1));
    holds("'mesh-of-trees',side=N", &[2, 8], |n| 4 * n.ilog2() as u16);
    holds("'manhattan-street',dims=[N,N]", &[6, 8], |n| n + u16::from(n % 4 == 0));
    // Chords of 2d + 1 take a ring of 2d^2 + 2d + 1 to diameter d: 4 at one hop, 8 at two, 12 at three.
    let tight = distances(&graph("'chordal-ring',nodes=25,chords=7"));
    let at = |hops| tight.iter().filter(|&&it| it == hops).count();
    assert_eq!([1, 2, 3].map(at), [25 * 4, 25 * 8, 25 * 12]);
}

fn assorted() -> Vec<Shape> {
    let sized = (1..=4).map(|n| {
        let (odd, power) = (2 * n - 1, 1 << n);
        format!(
            "'cube-connected-cycles',order={n} 'twisted-cube',order={odd} 'star-graph',order={n}
            'mesh-of-trees',side={power} 'binary-tree',levels={n} 'pyramid',levels={n} "
        )
    });
    let others = "'chordal-ring',nodes=12,chords=[3,6] 'macro-star',blocks=3,block_size=1
        'pruned-torus',dims=[2,5,3] 'pruned-torus',dims=[3,1,2] 'manhattan-street',dims=[4,2,3]
        'mesh',dims=[4,1,2,5,3] 'torus',dims=[4,1,2,5,3] 'generalized-hypercube',dims=[3,1,4]
        'mesh',express=true,dims=[4,4] 'mesh',express=true,dims=[5,2]
        'mesh',express=true,dims=[7,1] 'mesh',express=true,dims=[3,6]
        'dragonfly',group_size=4,global_links=2 'dragonfly',groups=4,group_size=4,global_links=2
        'dragonfly',groups=2,group_size=1,global_links=3 'benes',ports=27,radix=3
        'fat-tree',ports=3,radix=3 'fat-tree',ports=27,radix=3 'fat-tree',ports=54,radix=3
        'fat-tree',ports=16,levels=3 'leaf-spine',leaves=3,spines=2,concentration=5 'clos',ports=12,radix=3,middle=5";
    let all = sized.collect::<String>() + others;
    all.split_whitespace().map(shape).collect()
}

#[test]
fn a_row_of_two_has_one_link_and_the_first_dimension_runs_fastest() {
    assert_eq!(graph("'torus',dims=[4,2,1]").hops().count(), 12);
    let mesh = graph("'mesh',dims=[4,3]");
    assert_eq!([0, 1, 5].map(|switch| mesh.outputs(switch).len()), [3, 4, 5]);
    assert_eq!(mesh.switch_name(6), "s2_1");
}

#[test]
fn the_ports_foreseen_are_those_built_and_no_two_switches_share_a_name() {
    let concentration = Concentration::Each(2);
    for shape in assorted() {
        let graph = shape.graph(&concentration);
        let (mut foreseen, mut built) = (Vec::new(), Vec::new());
        for alike in shape.census(&concentration) {
            foreseen.extend((0..alike.switches).map(|_| (alike.inputs, alike.outputs)));
        }
        for switch in 0..graph.switches() {
            built.push((graph.inputs(switch).len() as u32, graph.outputs(switch).len() as u32));
        }
        foreseen.sort_unstable();
        built.sort_unstable();
        assert_eq!(foreseen, built, "{shape:?}");
        let names: BTreeSet<_> = (0..graph.switches()).map(|it| graph.switch_name(it)).collect();
        assert_eq!(names.len(), built.len(), "{shape:?}");
    }
}

#[test]
fn a_two_way_link_has_one_port_number_at_each_end_and_terminals_come_first() {
    for graph in assorted().iter().map(|shape| shape.graph(&Concentration::ONE)) {
        assert!(graph.links().iter().enumerate().all(|(id, link)| graph.reaching(link.to) == id));
        for link in graph.links().iter().filter(|link| link.two_way) {
            assert_eq!(graph.links()[graph.leaving(link.to)].to, link.from, "{:?}", graph.shape());
        }
        for switch in 0..graph.switches() {
            assert!(graph.outputs(switch).is_sorted_by_key(|it| graph.links()[it].hop().is_some()));
        }
    }
}

#[test]
fn a_multistage_network_has_one_path_for_each_setting_of_its_free_stages() {
    for (wiring, stages, paths) in [
        ("'omega'", 3, 1),
        ("'butterfly'", 3, 1),
        ("'multistage-cube'", 3, 1),
        ("'extra-stage-cube'", 4, 3),
        ("'benes'", 5, 9),
        ("'clos',middle=5", 3, 5),
    ] {
        let graph = graph(&format!("{wiring},ports=27,radix=3"));
        for source in 0..27 {
            let found = search(&graph, graph.entry(source).0);
            assert!((0..27).all(|to| found[&graph.exit(to).0] == (stages - 1, paths)), "{wiring}");
        }
    }
}

#[test]
fn the_first_stage_is_wired_as_the_textbooks_draw_it() {
    let first_stage = |wiring| {
        let graph = graph(&format!("'{wiring}',ports=8"));
        let entries: Vec<_> = (0..8).map(|terminal| graph.entry(terminal).0).collect();
        (entries, (0..4).flat_map(|switch| neighbours(&graph, switch)).collect::<Vec<_>>())
    };
    let (shuffled, straight) = (vec![0, 1, 2, 3, 0, 1, 2, 3], vec![0, 0, 1, 1, 2, 2, 3, 3]);
    assert_eq!(first_stage("omega"), (shuffled.clone(), vec![4, 5, 6, 7, 4, 5, 6, 7]));
    assert_eq!(first_stage("multistage-cube"), (shuffled, vec![4, 6, 5, 7, 4, 6, 5, 7]));
    assert_eq!(first_stage("butterfly"), (straight.clone(), vec![4, 6, 5, 7, 4, 6, 5, 7]));
    assert_eq!(first_stage("benes"), (straight, vec![4, 6, 4, 6, 5, 7, 5, 7]));
}

#[test]
fn a_fat_tree_has_a_path_through_every_common_ancestor() {
    let found = search(&graph("'fat-tree',ports=64,radix=4"), 0);
    assert_eq!([1, 3, 4, 15].map(|leaf| found[&leaf]), [(2, 4), (2, 4), (4, 16), (4, 16)]);
}

#[test]
fn a_dragonflys_global_links_lead_to_the_other_groups_in_order() {
    let graph = graph("'dragonfly',group_size=4,global_links=2");
    assert_eq!((graph.switches(), graph.hops().count()), (36, 9 * 6 + 36));
    assert_eq!(distances(&graph).into_iter().max(), Some(3));
    let global = (12..16).flat_map(|switch| neighbours(&graph, switch).split_off(3));
    assert_eq!(global.map(|far| far / 4).collect::<Vec<_>>(), [0, 1, 2, 4, 5, 6, 7, 8]);
}

#[test]
fn a_block_of_terminals_is_numbered_as_part_of_one_grid() {
    let shape = shape("'mesh',dims=[4,4],express=true");
    let block = Concentration::Block(vec![2, 2]);
    let graph = shape.graph(&block);
    let terminals = |switch| graph.outputs(switch).take(4).map(|link| graph.links()[link].to);
    assert!(terminals(0).eq([0, 1, 8, 9].map(End::Terminal)));
    assert!(terminals(5).eq([18, 19, 26, 27].map(End::Terminal)));
    assert_eq!(shape.terminal_dims(&block), [8, 8]);
    assert_eq!(
        [0, 1, 5].map(|it| neighbours(&graph, it)),
        [[1, 4, 2, 8], [0, 2, 5, 3], [4, 6, 1, 9]]
    );
}
