//! Each generator against figures found by other means.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::dragonfly::Dragonfly;
use super::express::ExpressMesh;
use super::family::Family::{self, *};
use super::fat_tree::FatTree;
use super::generalized_hypercube::GeneralizedHypercube;
use super::grid::Grid;
use super::multistage::{Multistage, Wiring};
use super::{Concentration, End, Graph, Shape};

fn graph(shape: &Shape) -> Graph {
    shape.graph(&Concentration::ONE)
}

fn grid(dims: &[u32], torus: bool) -> Shape {
    Shape::Grid(Grid { dims: dims.to_vec(), torus })
}

fn joined(dims: &[u32]) -> Shape {
    Shape::GeneralizedHypercube(GeneralizedHypercube { dims: dims.to_vec() })
}

fn dragonfly(groups: u32, group_size: u32, global_links: u32) -> Shape {
    Shape::Dragonfly(Dragonfly { groups, group_size, global_links })
}

fn staged(wiring: Wiring, ports: u32, radix: u32) -> Shape {
    Shape::Multistage(Multistage { wiring, ports, radix })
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

/// Switches, links, degree, diameter, and the average distance in millionths.
fn figures(shape: &Shape) -> [u32; 5] {
    let graph = graph(shape);
    let switches = graph.switches();
    let hops = graph.links().iter().filter(|link| link.hop().is_some());
    let links = hops.map(|link| if link.two_way { 1 } else { 2 }).sum::<u32>() / 2;
    let degree = (0..switches).map(|switch| neighbours(&graph, switch).len() as u32).max();
    let found = (0..switches).flat_map(|start| search(&graph, start).into_values());
    let distances: Vec<_> = found.map(|(distance, _)| distance).collect();
    assert_eq!(distances.len() as u32, switches * switches, "{shape:?} is not connected");
    let mean = f64::from(distances.iter().sum::<u32>()) / f64::from(switches * (switches - 1));
    let diameter = distances.into_iter().max();
    [switches, links, degree.unwrap(), diameter.unwrap(), (mean * 1e6).round() as u32]
}

/// The figures are those that networkx finds.
#[test]
fn direct_networks_have_their_known_figures() {
    let family = Shape::Family;
    for (shape, expected) in [
        (grid(&[16], true), [16, 16, 2, 8, 4_266_667]),
        (grid(&[5, 5], false), [25, 40, 4, 8, 3_333_333]),
        (grid(&[8, 8], true), [64, 128, 4, 8, 4_063_492]),
        (grid(&[2; 5], false), [32, 80, 5, 5, 2_580_645]),
        (joined(&[4, 4]), [16, 48, 6, 2, 1_600_000]),
        (family(PrunedTorus { dims: [8; 3] }), [512, 1024, 4, 12, 6_230_920]),
        (family(TwistedCube { order: 5 }), [32, 80, 5, 3, 2_241_935]),
        (family(CubeConnectedCycles { order: 3 }), [24, 36, 3, 6, 3_217_391]),
        (family(StarGraph { order: 4 }), [24, 36, 3, 4, 2_695_652]),
        (family(MacroStar { blocks: 2, block_size: 2 }), [120, 180, 3, 8, 4_823_529]),
        (family(BinaryTree { levels: 5 }), [31, 30, 3, 8, 4_954_839]),
        (family(Pyramid { levels: 3 }), [21, 48, 7, 4, 2_247_619]),
        (family(MeshOfTrees { side: 4 }), [40, 48, 3, 8, 4_707_692]),
    ] {
        assert_eq!(figures(&shape), expected, "{shape:?}");
    }
}

#[test]
fn diameters_follow_their_closed_forms() {
    let holds = |family: Family, diameter| {
        assert_eq!(figures(&Shape::Family(family.clone()))[3], diameter, "{family:?}");
    };
    [1, 3, 7].into_iter().for_each(|n| holds(TwistedCube { order: n }, n.div_ceil(2)));
    [4, 5].into_iter().for_each(|n| holds(CubeConnectedCycles { order: n }, 2 * n + n / 2 - 2));
    [2, 3, 5].into_iter().for_each(|n| holds(StarGraph { order: n }, 3 * (n - 1) / 2));
    [2, 4].into_iter().for_each(|n| holds(Pyramid { levels: n }, 2 * (n - 1)));
    [2, 8].into_iter().for_each(|n| holds(MeshOfTrees { side: n }, 4 * n.ilog2()));
    // Half of each side, and one more if both are multiples of four.
    holds(ManhattanStreet { dims: vec![6, 6] }, 6);
    holds(ManhattanStreet { dims: vec![8, 8] }, 9);
    // Chords of 2d + 1 take a ring of 2d^2 + 2d + 1 to diameter d: 4 at one hop, 8 at two, 12 at three.
    let tight = Shape::Family(ChordalRing { nodes: 25, chords: vec![7] });
    assert_eq!(figures(&tight), [25, 50, 4, 3, 2_333_333]);
}

fn assorted() -> Vec<Shape> {
    let mut families = vec![
        ChordalRing { nodes: 12, chords: vec![3, 6] },
        PrunedTorus { dims: [2, 5, 3] },
        PrunedTorus { dims: [3, 1, 2] },
        ManhattanStreet { dims: vec![4, 2, 3] },
        MacroStar { blocks: 3, block_size: 1 },
    ];
    for n in 1..=4 {
        families.extend([CubeConnectedCycles { order: n }, TwistedCube { order: 2 * n - 1 }]);
        families.extend([StarGraph { order: n }, MeshOfTrees { side: 1 << n }]);
        families.extend([BinaryTree { levels: n }, Pyramid { levels: n }]);
    }
    let mut shapes: Vec<_> = families.into_iter().map(Shape::Family).collect();
    shapes.extend([false, true].map(|torus| grid(&[4, 1, 2, 5, 3], torus)));
    shapes.extend(
        [[4, 4], [5, 2], [7, 1], [3, 6]].map(|dims| Shape::ExpressMesh(ExpressMesh { dims })),
    );
    shapes.extend([joined(&[3, 1, 4]), dragonfly(9, 4, 2), dragonfly(4, 4, 2), dragonfly(2, 1, 3)]);
    shapes.extend([1, 3].map(|levels| Shape::FatTree(FatTree { radix: 3, levels })));
    shapes.extend([staged(Wiring::Benes, 27, 3), staged(Wiring::Clos { middle: 5 }, 12, 3)]);
    shapes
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
    for graph in assorted().iter().map(graph) {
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
        (Wiring::Omega, 3, 1),
        (Wiring::Butterfly, 3, 1),
        (Wiring::Cube, 3, 1),
        (Wiring::ExtraStageCube, 4, 3),
        (Wiring::Benes, 5, 9),
        (Wiring::Clos { middle: 5 }, 3, 5),
    ] {
        let graph = graph(&staged(wiring, 27, 3));
        for source in 0..27 {
            let found = search(&graph, graph.entry(source).0);
            assert!(
                (0..27).all(|to| found[&graph.exit(to).0] == (stages - 1, paths)),
                "{wiring:?}"
            );
        }
    }
}

#[test]
fn the_first_stage_is_wired_as_the_textbooks_draw_it() {
    let first_stage = |wiring| {
        let graph = graph(&staged(wiring, 8, 2));
        let entries: Vec<_> = (0..8).map(|terminal| graph.entry(terminal).0).collect();
        (entries, (0..4).flat_map(|switch| neighbours(&graph, switch)).collect::<Vec<_>>())
    };
    let (shuffled, straight) = (vec![0, 1, 2, 3, 0, 1, 2, 3], vec![0, 0, 1, 1, 2, 2, 3, 3]);
    assert_eq!(first_stage(Wiring::Omega), (shuffled.clone(), vec![4, 5, 6, 7, 4, 5, 6, 7]));
    assert_eq!(first_stage(Wiring::Cube), (shuffled, vec![4, 6, 5, 7, 4, 6, 5, 7]));
    assert_eq!(first_stage(Wiring::Butterfly), (straight.clone(), vec![4, 6, 5, 7, 4, 6, 5, 7]));
    assert_eq!(first_stage(Wiring::Benes), (straight, vec![4, 6, 4, 6, 5, 7, 5, 7]));
}

#[test]
fn a_fat_tree_has_a_path_through_every_common_ancestor() {
    let found = search(&graph(&Shape::FatTree(FatTree { radix: 4, levels: 3 })), 0);
    assert_eq!([1, 3, 4, 15].map(|leaf| found[&leaf]), [(2, 4), (2, 4), (4, 16), (4, 16)]);
}

#[test]
fn a_dragonflys_global_links_lead_to_the_other_groups_in_order() {
    let shape = dragonfly(9, 4, 2);
    assert_eq!(figures(&shape)[..4], [36, 9 * 6 + 36, 5, 3]);
    let graph = graph(&shape);
    let global = (12..16).flat_map(|switch| neighbours(&graph, switch).split_off(3));
    assert_eq!(global.map(|far| far / 4).collect::<Vec<_>>(), [0, 1, 2, 4, 5, 6, 7, 8]);
}

#[test]
fn a_block_of_terminals_is_numbered_as_part_of_one_grid() {
    let shape = Shape::ExpressMesh(ExpressMesh { dims: [4, 4] });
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
