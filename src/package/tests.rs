use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::topology::GraphBuilder;
use crate::topology::grid::Grid;

fn packaging(sizes: &[u32]) -> Packaging {
    let level = |&switches| Level {
        name: String::new(),
        switches,
        holds_terminals: false,
        link_width: None,
        link_cycles: None,
        link_type: None,
        gap_mm: 10.0,
        wires_per_mm: None,
        limits: Limits::default(),
    };
    let placement = Placement { pitch_mm: 1.5, mm_per_cycle: None, wires_per_mm: None };
    Packaging::new(sizes.iter().map(level).collect(), placement)
}

fn grid(dims: &[u32], torus: bool) -> Graph {
    Grid { dims: dims.to_vec(), torus }.graph()
}

fn hops(graph: &Graph) -> impl Iterator<Item = Hop> {
    graph.links().iter().filter_map(|link| link.hop())
}

/// The same links, with nothing to say that they form a grid.
fn disguised(graph: &Graph) -> Graph {
    let mut builder = GraphBuilder::named(vec![String::new(); graph.switches() as usize]);
    hops(graph).for_each(|(from, to)| builder.one_way(from, to, Default::default()));
    builder.finish()
}

/// For each level, its units and the most hops that leave one.
fn units_and_links(graph: &Graph, sizes: &[u32]) -> Vec<(u32, u32)> {
    let figures = |plane: &Plane| {
        let mut leaving = vec![0; plane.units as usize];
        for (from, _) in hops(graph).filter(|&hop| plane.separates(hop)) {
            leaving[plane.unit[from as usize] as usize] += 1;
        }
        (plane.units, leaving.into_iter().max().unwrap())
    };
    packaging(sizes).planes(graph)[..sizes.len()].iter().map(figures).collect()
}

#[test]
fn a_grid_is_cut_into_the_fewest_boxes_with_the_fewest_links() {
    let mesh = grid(&[8, 8], false);
    assert_eq!(units_and_links(&mesh, &[4, 16, 32]), [(16, 8), (4, 8), (2, 8)]);
    assert_eq!(units_and_links(&mesh, &[1, 1000]), [(64, 4), (1, 0)]);
    assert_eq!(units_and_links(&mesh, &[10]), [(8, 10)]);
    assert_eq!(units_and_links(&grid(&[32, 4], true), &[16]), [(8, 8)]);
    assert_eq!(units_and_links(&grid(&[2; 8], false), &[8]), [(32, 40)]);
}

#[test]
fn partitioning_finds_the_boxes_of_a_grid_that_it_is_not_told_of() {
    let mesh = disguised(&grid(&[16, 16], false));
    assert_eq!(units_and_links(&mesh, &[16, 64]), [(16, 16), (4, 16)]);
    assert_eq!(units_and_links(&disguised(&grid(&[24], true)), &[4, 16]), [(6, 2), (2, 2)]);
}

#[test]
fn a_ring_is_folded_and_a_gap_lengthens_the_links_across_it() {
    let longest = |graph: Graph, sizes: &[u32]| {
        let plan = Floorplan::new(&packaging(sizes), &graph);
        hops(&graph).map(|hop| plan.length_mm(hop)).fold(0.0, f64::max)
    };
    assert_eq!(longest(grid(&[8, 1, 8], false), &[]), 1.5);
    assert_eq!(longest(grid(&[8, 7], true), &[]), 3.0);
    assert_eq!(longest(grid(&[4, 4, 4], false), &[]), 6.0);
    assert_eq!(longest(grid(&[8, 8], false), &[16]), 11.5);
}

#[test]
fn nothing_is_packed_until_a_key_needs_it() {
    let (packaging, graph) = (packaging(&[4]), grid(&[4, 4], false));
    assert_eq!((packaging.link_cycles(&graph), packaging.link_width(&graph, (1, 2))), (None, None));
    assert!(packaging.planes.get().is_none());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn units_nest_keep_to_their_size_and_have_a_slot_each(
        dims in prop::collection::vec(1..7u32, 1..4),
        mut sizes in prop::collection::vec(1..60u32, 0..4),
        torus: bool,
        disguise: bool,
    ) {
        sizes.sort_unstable();
        let graph = if disguise { disguised(&grid(&dims, torus)) } else { grid(&dims, torus) };
        let packaging = packaging(&sizes);
        let mut inner: Vec<_> = (0..graph.switches()).collect();
        sizes.push(graph.switches());
        for (plane, capacity) in packaging.planes(&graph).iter().zip(sizes) {
            let mut held = vec![0; plane.units as usize];
            let (mut homes, mut tenants) = (BTreeMap::new(), BTreeMap::new());
            for ((&unit, &slot), &inner) in plane.unit.iter().zip(&plane.slot).zip(&inner) {
                held[unit as usize] += 1;
                prop_assert!(slot[0] < plane.size[0] && slot[1] < plane.size[1]);
                prop_assert_eq!(*homes.entry(inner).or_insert((unit, slot)), (unit, slot));
                prop_assert_eq!(*tenants.entry((unit, slot)).or_insert(inner), inner);
            }
            prop_assert!(held.iter().all(|held| (1..=capacity).contains(held)), "{held:?}");
            inner.clone_from(&plane.unit);
        }
    }
}
