//! Cuts a graph in two parts of given sizes with few links between them.
//!
//! The method is multilevel: neighbours are merged until the graph is small, that graph is cut from
//! several starts, and the best cut is refined as the merges are undone. It takes near-linear time
//! and draws no random numbers. The cut is an upper bound on the least one.

mod adjacency;
mod refine;

use std::ops::RangeInclusive;

pub use adjacency::Adjacency;
use refine::Cut;

/// A graph of this many vertices is cut directly.
const SMALL: usize = 48;
const STARTS: usize = 8;

/// For each vertex, whether it is in the first part, whose size is in `sizes`.
pub fn bisect(graph: &Adjacency, sizes: &RangeInclusive<u32>) -> Vec<bool> {
    let vertices = graph.vertices();
    if vertices > SMALL {
        let (merged, merged_into) = graph.merge_neighbours();
        // The leaves of a star have no free neighbour, and merging them would take quadratic time.
        if merged.vertices() < vertices - vertices / 8 {
            let coarse = bisect(&merged, sizes);
            let first = merged_into.iter().map(|&vertex| coarse[vertex as usize]).collect();
            return Cut::refined(graph, sizes, first).first;
        }
    }
    let grow_from = |start| Cut::refined(graph, sizes, (0..vertices).map(|v| v == start).collect());
    let cuts = (0..vertices).step_by(vertices.div_ceil(STARTS).max(1)).map(grow_from);
    cuts.min_by_key(Cut::score).map_or(Vec::new(), |cut| cut.first)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::topology::grid::Grid;
    use crate::topology::{Graph, GraphBuilder};

    fn graph_of(switches: u32, hops: impl IntoIterator<Item = (u32, u32)>) -> Graph {
        let mut builder = GraphBuilder::named(vec![String::new(); switches as usize]);
        hops.into_iter()
            .filter(|(a, b)| a != b)
            .for_each(|(a, b)| builder.one_way(a, b, Default::default()));
        builder.finish()
    }

    /// The one-way links between the parts, once their sizes are checked.
    fn links_cut(graph: &Graph, sizes: RangeInclusive<u32>) -> usize {
        let first = bisect(&Adjacency::of(graph), &sizes);
        assert!(sizes.contains(&(first.iter().filter(|&&first| first).count() as u32)));
        let hops = graph.links().iter().filter_map(|link| link.hop());
        hops.filter(|&(a, b)| first[a as usize] != first[b as usize]).count()
    }

    #[test]
    fn known_bisection_widths_are_found_or_nearly_however_switches_are_numbered() {
        let known: [(&[u32], bool, usize); 6] = [
            (&[256], true, 2),
            (&[8, 8], false, 8),
            (&[32, 32], false, 32),
            (&[16, 16], true, 32),
            (&[8, 8, 8], true, 128),
            (&[2; 10], false, 512),
        ];
        for (dims, torus, width) in known {
            let graph = Grid { dims: dims.to_vec(), torus }.graph();
            let (switches, half) = (graph.switches(), graph.switches() / 2);
            assert_eq!(links_cut(&graph, half..=half) / 2, width, "{dims:?}");
            // Modulo a power of two, the triangular numbers are a permutation.
            let scatter = |switch: u32| switch * (switch + 1) / 2 % switches;
            let hops = graph.links().iter().filter_map(|link| link.hop());
            let scattered = graph_of(switches, hops.map(|(a, b)| (scatter(a), scatter(b))));
            let found = links_cut(&scattered, half..=half) / 2;
            assert!((width..=width + width / 4).contains(&found), "{dims:?}: {found}");
        }
    }

    #[test]
    fn room_in_the_sizes_is_used_to_keep_a_cluster_whole() {
        let clique = |of: std::ops::Range<u32>| {
            of.clone().flat_map(move |a| of.clone().map(move |b| (a, b)))
        };
        let graph = graph_of(12, clique(0..5).chain(clique(5..12)).chain([(0, 11)]));
        assert_eq!(links_cut(&graph, 4..=8), 1);
    }

    #[test]
    fn a_star_loses_half_its_leaves() {
        assert_eq!(links_cut(&graph_of(1000, (1..1000).map(|leaf| (0, leaf))), 500..=500), 500);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_size_is_met_exactly_in_any_graph(
            switches in 1..200u32,
            size: u32,
            hops in prop::collection::vec(any::<(u32, u32)>(), 0..400),
        ) {
            let hops = hops.into_iter().map(|(a, b)| (a % switches, b % switches));
            let size = size % (switches + 1);
            links_cut(&graph_of(switches, hops), size..=size);
        }
    }
}
