//! Every short cut is held to brute force.

use itertools::Itertools;

use super::*;
use crate::analysis::sampler;
use crate::topology::digraph::Search;
use crate::topology::tests::graph;
use crate::topology::{GraphBuilder, Overrides};

/// Every mesh, torus and generalized hypercube of up to three dimensions and so many switches.
fn products(most: u32) -> Vec<Graph> {
    let all = std::iter::repeat_n(1..=7, 3).multi_cartesian_product();
    let small = all.filter(|dims| (2..=most).contains(&dims.iter().product()));
    let all = small.cartesian_product(["mesh", "torus", "generalized-hypercube"]);
    all.map(|(dims, name)| graph(&format!("'{name}',dims={dims:?}"))).collect()
}

/// Rings of ten switches with random chords, of which some are one-way.
fn tangles() -> Vec<Graph> {
    let tangle = |seed| {
        let mut stream = sampler(seed);
        let mut builder = GraphBuilder::named((0..10).map(|it| format!("n{it}")).collect());
        (0..10).for_each(|switch| builder.terminal(switch, switch));
        for link in 0..10 + 2 * seed as u32 {
            let from = if link < 10 { link } else { stream.below(10) };
            let to = (from + 1 + if link < 10 { 0 } else { stream.below(9) }) % 10;
            match seed % 2 == 1 && stream.below(2) == 0 {
                true => builder.one_way(from, to, Overrides::default()),
                false => builder.two_way(from, to, Overrides::default()),
            }
        }
        builder.finish()
    };
    (0..12).map(tangle).collect()
}

/// For each end, its distances to the others.
fn all_distances(network: &Network) -> Vec<Vec<u32>> {
    let (ends, mut search) = (&network.ends, Search::new(&network.hops));
    let from = |source: usize| {
        search.run(&network.hops, ends[source][0]);
        let others = (0..ends.len()).filter(|&end| end != source);
        others.map(|end| search.distance(ends[end][1]).unwrap()).sorted().collect()
    };
    (0..ends.len()).map(from).collect()
}

#[test]
fn distances_are_those_of_a_search_from_everywhere() {
    let others = [
        "'chordal-ring',nodes=14,chords=[4,7]",
        "'cube-connected-cycles',order=2",
        "'cube-connected-cycles',order=4",
        "'macro-star',blocks=2,block_size=2",
        "'star-graph',order=4",
        "'twisted-cube',order=5",
        "'pruned-torus',dims=[5,5,4]",
        "'pruned-torus',dims=[3,3,2]",
        "'pruned-torus',dims=[3,6,5]",
        "'manhattan-street',dims=[4,6]",
        "'manhattan-street',dims=[4,2,6]",
        "'benes',ports=8",
        "'fat-tree',ports=27,radix=3",
    ];
    for graph in products(80).into_iter().chain(tangles()).chain(others.map(graph)) {
        let network = Network::new(&graph);
        let (found, all) = (distance::measure(&network), all_distances(&network));
        let mean = f64::from(all.concat().iter().sum::<u32>()) / all.concat().len() as f64;
        assert_eq!(Some(&found.diameter), all.concat().iter().max(), "{:?}", graph.shape());
        assert!((found.average_distance - mean).abs() < 1e-9, "{:?}", graph.shape());
        assert!(network.symmetry == Symmetry::Unknown || all.iter().all_equal());
    }
}

#[test]
fn distances_from_a_sample_say_so() {
    let graph = &graph("'binary-tree',levels=8");
    let [whole, sampled] =
        [usize::MAX, 50_000].map(|it| distance::by_search(&Network::new(graph), it));
    assert_eq!((whole.sampled_sources, whole.diameter, sampled.diameter), (None, 14, 14));
    assert!(sampled.sampled_sources.is_some_and(|count| count < 64));
    assert!((sampled.average_distance / whole.average_distance - 1.0).abs() < 0.05);
}

/// The links, each two-way link once, between the switches of a mask and the rest.
fn width(graph: &Graph, side: u32) -> u64 {
    hop_ends(graph).filter(|&(a, b)| (side >> a ^ side >> b) & 1 == 1).count() as u64
}

#[test]
fn the_bisection_width_is_that_of_the_best_of_all_halves() {
    for graph in products(18).into_iter().chain(tangles()) {
        let halves =
            (0u32..1 << graph.switches()).filter(|it| it.count_ones() == graph.switches() / 2);
        let least = halves.map(|side| width(&graph, side)).min().unwrap();
        let found = bisection::of(&graph);
        assert_eq!((found.lower, found.upper), (least, least), "{:?}", graph.shape());
        let side = found.sides.iter().rfold(0, |mask, &side| mask << 1 | u32::from(side));
        assert_eq!(width(&graph, side), least);
    }
}

#[test]
fn the_closed_forms_of_larger_products_agree_with_the_search() {
    for graph in products(36).into_iter().filter(|it| it.switches() > 18 && it.grid().is_some()) {
        let mut builder = GraphBuilder::named(vec![String::new(); graph.switches() as usize]);
        (0..graph.switches()).for_each(|switch| builder.terminal(switch, switch));
        hop_ends(&graph).for_each(|(a, b)| builder.two_way(a, b, Overrides::default()));
        let found = [&graph, &builder.finish()].map(bisection::of).map(|it| (it.lower, it.upper));
        assert_eq!(found[0], found[1], "{:?}", graph.shape());
    }
}

#[test]
fn an_indirect_network_is_cut_between_halves_of_its_terminals() {
    let graphs =
        [graph("'omega',ports=4"), graph("'fat-tree',ports=8"), crate::topology::single(7)];
    let widths = graphs.each_ref().map(bisection::of).map(|it| (it.lower, it.upper));
    assert_eq!(widths, [(4, 4), (4, 4), (3, 3)]);
}

#[test]
fn disjoint_paths_are_as_many_as_the_least_cut() {
    for graph in products(10).into_iter().chain(tangles()) {
        let hops = graph.links().iter().filter_map(|link| link.hop()).collect_vec();
        let (everyone, has) =
            ((1u32 << graph.switches()) - 1, |mask: u32, it: u32| mask >> it & 1 == 1);
        let leaving = |side| hops.iter().filter(move |hop| has(side, hop.0) && !has(side, hop.1));
        let links = (1..everyone).map(|side| leaving(side).count()).min().unwrap();
        // To part two switches, cut their own links and take out each other switch beyond one side.
        let parting = |side: u32, first: u32, last: u32| {
            let direct = leaving(side).filter(|&&hop| hop == (first, last)).count();
            let beyond =
                leaving(side).filter(|hop| hop.1 != last).map(|hop| hop.1).unique().count();
            let is_open = leaving(side).any(|hop| hop.1 == last && hop.0 != first);
            (!is_open).then_some(direct + beyond)
        };
        let ends = (0..graph.switches()).cartesian_product(0..graph.switches());
        let cuts = (1..everyone).cartesian_product(ends);
        let cuts = cuts.filter(|&(side, (first, last))| has(side, first) && !has(side, last));
        let switches = cuts.filter_map(|(side, (a, b))| parting(side, a, b)).min().unwrap();
        let expected = DisjointPaths { links, switches, sampled: false };
        assert_eq!(disjoint::count(&Network::new(&graph)), Some(expected), "{:?}", graph.shape());
    }
}

#[test]
fn the_theorems_hold_wherever_they_are_given() {
    let (stars, mut given) = ([graph("'star-graph',order=4")], [0, 0]);
    let is_quick =
        |it: &Graph| it.switches() <= 16 || Network::new(it).symmetry == Symmetry::Dimensions;
    for figures in products(130).iter().filter(|it| is_quick(it)).chain(&stars).map(Figures::of) {
        let theory = theory::Theory::of(&figures, 1, true);
        if let Some(range) = theory.theorems.average_distance {
            assert!(
                (range.lower..=range.upper + 1e-9).contains(&figures.distances.average_distance)
            );
            given[0] += 1;
        }
        if let Some(least) = theory.theorems.least_bisection_width {
            assert!(least <= figures.bisection_width.lower as f64 + 1e-9, "{figures:?}");
            given[1] += 1;
        }
        let moore = theory.moore_bound.unwrap();
        assert!(moore.least_diameter <= figures.distances.diameter);
        assert!(moore.most_switches.unwrap() >= figures.switches.into());
    }
    assert!(given[0] > given[1] && given[1] > 20);
}

#[test]
fn a_path_is_free_by_the_ratio_of_binomials() {
    // Five of 100 links, with 5 and then 15 taken: C(95, 5) and C(85, 5) over C(100, 5).
    let chances = theory::establishment(100.0, 5.0);
    for (chance, (path, ways)) in chances.iter().zip([(2, 57_940_519.0), (4, 32_801_517.0)]) {
        assert_eq!(chance.path, path);
        assert!((chance.probability - ways / 75_287_520.0).abs() < 1e-9);
    }
}
