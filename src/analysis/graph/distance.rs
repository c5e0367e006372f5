//! The diameter and the average distance.

use serde::Serialize;

use super::product::{Row, product};
use super::{Network, Symmetry};
use crate::analysis::{draw_to_front, sampler};
use crate::topology::Shape;
use crate::topology::digraph::Search;

const STEPS: usize = 1 << 29;
const FEWEST_SOURCES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Distances {
    pub diameter: u32,
    pub average_distance: f64,
    /// If not all were searched from. The average is then an estimate, and the diameter may be more.
    pub sampled_sources: Option<usize>,
}

pub fn measure(network: &Network) -> Distances {
    match product(network.graph.shape()) {
        Some((row, dims)) if network.is_direct => of_product(row, dims),
        _ => by_search(network, STEPS),
    }
}

/// Distances add up over the dimensions.
fn of_product(row: Row, dims: &[u32]) -> Distances {
    let (mut diameter, mut mean, mut switches) = (0, 0.0, 1.0);
    for &size in dims {
        let k = f64::from(size);
        let (longest, total_from_one) = match row {
            Row::Line => (size - 1, (k * k - 1.0) / 3.0),
            Row::Ring => (size / 2, (k * k / 4.0).floor()),
            Row::Clique => (u32::from(size > 1), k - 1.0),
        };
        (diameter, mean, switches) = (diameter + longest, mean + total_from_one / k, switches * k);
    }
    let average_distance = mean * switches / (switches - 1.0);
    Distances { diameter, average_distance, sampled_sources: None }
}

pub(super) fn by_search(network: &Network, steps: usize) -> Distances {
    let ends = &network.ends;
    let mut search = Search::new(&network.hops);
    // The distances from one end to the others: their sum and number, and the longest with its far end.
    let mut from = |source: usize| {
        let steps = search.run(&network.hops, ends[source][0]) + ends.len();
        let others = (0..ends.len()).filter(|&end| end != source);
        let distances = others.filter_map(|end| Some((search.distance(ends[end][1])?, end)));
        let add = |([sum, count], far): ([u64; 2], _), next: (u32, _)| {
            ([sum + u64::from(next.0), count + 1], next.max(far))
        };
        (distances.fold(([0; 2], (0, source)), add), steps)
    };
    let are_alike = network.symmetry >= Symmetry::Nodes
        || matches!(network.graph.shape(), Shape::Multistage(_) | Shape::FatTree(_));
    let mut sources: Vec<_> = (0..if are_alike { 1 } else { ends.len() }).collect();
    let affordable = (steps / from(0).1).max(FEWEST_SOURCES);
    let sampled_sources = (affordable < sources.len()).then_some(affordable);
    if let Some(count) = sampled_sources {
        draw_to_front(&mut sources, count, &mut sampler(0));
        sources.truncate(count);
    }
    let (mut total, mut pairs, mut farthest) = (0u128, 0, (0, 0));
    for (([sum, count], far), _) in sources.iter().map(|&source| from(source)) {
        (total, pairs, farthest) = (total + u128::from(sum), pairs + count, farthest.max(far));
    }
    // An end that is far from some source is likely to be one end of a longest path.
    let ((_, (beyond, _)), _) = from(farthest.1);
    let (diameter, average_distance) = (farthest.0.max(beyond), total as f64 / pairs.max(1) as f64);
    Distances { diameter, average_distance, sampled_sources }
}
