//! The routings that each belong to one family of networks.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::topology::dragonfly::Dragonfly;
use crate::topology::express::ExpressMesh;
use crate::topology::family::BinaryTree;
use crate::topology::family::generalized_hypercube::GeneralizedHypercube;
use crate::topology::fat_tree::FatTree;
use crate::topology::grid::Grid;
use crate::topology::multistage::{Multistage, Wiring};
use crate::topology::{Concentration, Shape};

fn header(destination: u32) -> Header {
    Header { destination, ..Header::default() }
}

fn pairs(graph: &Graph) -> impl Iterator<Item = (u32, u32)> + use<> {
    let terminals = graph.terminals();
    (0..terminals).flat_map(move |source| (0..terminals).map(move |to| (source, to)))
}

/// The switches after the first.
fn path(graph: &Graph, routing: &dyn Routing, source: u32, destination: u32) -> Vec<u32> {
    hops(graph, routing, source, header(destination)).iter().map(|hop| hop.0).collect()
}

/// For each hop, how many of these routes take it. Every one must arrive.
fn loads(
    graph: &Graph,
    routing: &dyn Routing,
    routes: impl Iterator<Item = (u32, u32)>,
) -> BTreeMap<LinkId, u32> {
    let is_hop = |link: &LinkId| graph.links()[*link].hop().is_some();
    let mut loads: BTreeMap<_, _> =
        (0..graph.links().len()).filter(is_hop).map(|it| (it, 0)).collect();
    for (source, destination) in routes {
        let length = path(graph, routing, source, destination).len();
        for (link, _) in
            walk(graph, routing, start(graph, source), header(destination)).take(length)
        {
            *loads.get_mut(&link).unwrap() += 1;
        }
    }
    loads
}

fn distinct(loads: BTreeMap<LinkId, u32>) -> Vec<u32> {
    loads.into_values().collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_tag_reaches_every_terminal_and_loads_every_hop_alike() {
    use Wiring::*;
    for (ports, radix) in [(4, 2), (32, 2), (27, 3), (16, 4)] {
        for wiring in [Omega, Butterfly, Cube, ExtraStageCube, Benes, Clos { middle: radix }] {
            let network = Multistage { wiring, ports, radix };
            let graph = Shape::Multistage(network).graph(&Concentration::ONE);
            let loads =
                loads(&graph, &DestinationTag::new(network, Spread::ByDestination), pairs(&graph));
            assert_eq!(distinct(loads), [ports], "{network:?}");
        }
    }
}

#[test]
fn every_middle_switch_of_a_clos_network_takes_its_share() {
    let network = Multistage { wiring: Wiring::Clos { middle: 5 }, ports: 15, radix: 3 };
    let graph = Shape::Multistage(network).graph(&Concentration::ONE);
    let routing = DestinationTag::new(network, Spread::ByDestination);
    let middles: Vec<_> = (0..15).map(|to| path(&graph, &routing, 7, to)[0] - 5).collect();
    assert_eq!(middles, [[0, 1, 2, 3, 4]; 3].concat());
}

#[test]
fn a_fat_tree_climbs_no_higher_than_it_must_and_passes_any_shift_without_conflict() {
    let tree = FatTree::new([[3, 3], [3, 3], [3, 0]]);
    let graph = Shape::FatTree(tree.clone()).graph(&Concentration::ONE);
    let routing = CommonAncestor(tree, Spread::ByDestination);
    for (source, to) in pairs(&graph) {
        let levels = [3, 9].iter().filter(|&span| source / span != to / span).count();
        assert_eq!(path(&graph, &routing, source, to).len(), 2 * levels);
    }
    for shift in 1..27 {
        let routes = (0..27).map(|source| (source, (source + shift) % 27));
        assert_eq!(distinct(loads(&graph, &routing, routes)).pop(), Some(1));
    }
}

#[test]
fn each_draw_takes_another_of_the_shortest_paths() {
    let staged = |wiring| {
        let network = Multistage { wiring, ports: 27, radix: 3 };
        let routing: Box<dyn Routing> = Box::new(DestinationTag::new(network, Spread::AtRandom));
        (Shape::Multistage(network), routing)
    };
    let tree = FatTree::new([[3, 3], [3, 3], [3, 0]]);
    for ((shape, routing), count) in [
        (staged(Wiring::Omega), 1),
        (staged(Wiring::ExtraStageCube), 3),
        (staged(Wiring::Benes), 9),
        (staged(Wiring::Clos { middle: 5 }), 5),
        ((Shape::FatTree(tree.clone()), Box::new(CommonAncestor(tree, Spread::AtRandom))), 9),
    ] {
        let graph = shape.graph(&Concentration::ONE);
        let path = |via| hops(&graph, &*routing, 4, Header { via, ..header(20) });
        let switches = |via| path(via).iter().map(|hop| hop.0).collect::<Vec<_>>();
        let paths: BTreeSet<_> = (0..routing.vias()).map(switches).collect();
        assert_eq!((routing.vias(), paths.len()), (count, count as usize), "{shape:?}");
    }
}

#[test]
fn a_binary_tree_takes_its_only_paths() {
    for levels in [1, 2, 5] {
        let graph = Shape::BinaryTree(BinaryTree { levels }).graph(&Concentration::Each(3));
        let search = Search { graph: &graph, link_cycles: 1, failed: Default::default() };
        let (table, routing) = (search.fill(Rules::LowestPort).table, BinaryAncestor::new(&graph));
        for (source, to) in pairs(&graph) {
            assert_eq!(path(&graph, &routing, source, to), path(&graph, &table, source, to));
        }
    }
}

#[test]
fn a_generalized_hypercube_takes_one_hop_for_each_wrong_coordinate() {
    let dims = vec![3, 1, 4];
    let shape = Shape::GeneralizedHypercube(GeneralizedHypercube { dims: dims.clone() });
    let graph = shape.graph(&Concentration::Block(vec![2, 1, 2]));
    let routing = RowByRow::new(&graph, &dims);
    for (source, destination) in pairs(&graph) {
        let (from, to) = (graph.entry(source).0, graph.exit(destination).0);
        let mut expected = vec![from, from / 3 * 3 + to % 3, to];
        expected.dedup();
        assert_eq!(path(&graph, &routing, source, destination), expected[1..]);
    }
}

#[test]
fn an_express_link_is_taken_on_an_edge_when_it_does_not_overshoot() {
    let routed = |dims| {
        let graph = Shape::ExpressMesh(ExpressMesh { dims }).graph(&Concentration::ONE);
        (Express::new(&graph, ExpressMesh { dims }), graph)
    };
    let (routing, graph) = routed([4, 4]);
    assert_eq!(path(&graph, &routing, 0, 15), [2, 3, 11, 15]);
    assert_eq!(path(&graph, &routing, 7, 13), [6, 5, 9, 13]);
    assert_eq!(path(&graph, &routing, 14, 9), [13, 9]);
    for (routing, graph) in [[5, 3], [2, 6], [7, 1]].map(routed) {
        assert!(!distinct(loads(&graph, &routing, pairs(&graph))).contains(&0));
    }
}

#[test]
fn a_dragonfly_route_has_one_global_hop_and_changes_channel_there() {
    for (groups, group_size, global_links) in [(9, 4, 2), (3, 4, 1), (4, 4, 2), (2, 2, 3)] {
        let dragonfly = Dragonfly { groups, group_size, global_links };
        let graph = Shape::Dragonfly(dragonfly).graph(&Concentration::Each(3));
        let routing = DragonflyMinimal::new(&graph, dragonfly, 2);
        for (source, to) in pairs(&graph) {
            let (home, goal) = (source / 3 / group_size, to / 3 / group_size);
            let route = hops(&graph, &routing, source, header(to));
            let route: Vec<_> =
                route.iter().map(|hop| (hop.0 / group_size, hop.1.channels & 3)).collect();
            let longest = [(home, 1), (goal, 2), (goal, 2)];
            let allowed = if home == goal { &[0..0, 0..1][..] } else { &[0..2, 0..3, 1..2, 1..3] };
            assert!(allowed.iter().any(|part| route == longest[part.clone()]), "{route:?}");
        }
        assert!(!distinct(loads(&graph, &routing, pairs(&graph))).contains(&0), "{dragonfly:?}");
    }
}

/// Every turn that some packet can take: its column, and its step before and after.
fn turns_taken(turns: Turns) -> BTreeSet<(u32, [i32; 2], [i32; 2])> {
    let grid = Grid { dims: vec![6, 4], torus: false };
    let graph = grid.clone().graph();
    let routing = TurnModel { mesh: DimensionOrder::new(&graph, &grid, 4), turns };
    let point = |switch: u32| [switch % 6, switch / 6].map(|it| it as i32);
    let mut taken = BTreeSet::new();
    for (source, to) in pairs(&graph) {
        let mut pending = vec![(start(&graph, source), None)];
        while let Some((at, before)) = pending.pop() {
            let ways = routing.alternatives(at, &header(to));
            assert_eq!(ways.is_empty(), at.switch == to);
            // The proof relies on this.
            let (other, header) = (Position { channel: 3, ..at }, &header(to));
            assert_eq!(routing.alternatives(other, header), ways);
            assert_eq!(routing.route(other, header), routing.route(at, header));
            for link in
                ways.iter().map(|it| graph.outputs(at.switch).start + usize::from(it.route.output))
            {
                let End::Switch(switch, input) = graph.links()[link].to else { unreachable!() };
                let step = [0, 1].map(|it| point(switch)[it] - point(at.switch)[it]);
                taken.extend(before.filter(|&it| it != step).map(|it| (at.switch % 6, it, step)));
                pending.push((Position { switch, input, channel: 0 }, Some(step)));
            }
        }
    }
    taken
}

#[test]
fn a_turn_model_takes_every_turn_but_those_that_it_forbids() {
    let [east, west, north, south] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
    let (north_last, odd_even) = (turns_taken(Turns::NorthLast), turns_taken(Turns::OddEven));
    for (column, x, y) in itertools::iproduct!(1..5, [east, west], [north, south]) {
        for (before, after) in [(x, y), (y, x)] {
            assert_eq!(north_last.contains(&(column, before, after)), before != north);
            let is_forbidden = if column % 2 == 0 { before == east } else { after == west };
            assert_eq!(odd_even.contains(&(column, before, after)), !is_forbidden);
        }
    }
}
