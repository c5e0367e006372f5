//! What analysis alone shows of a design: that it saturates, or must miss a limit.

use super::goal::{Goal, Limit};
use crate::analysis::ideal;
use crate::netlist::Design;

/// The bounds hold for the mean of all runs, and the traffic that one run draws can be lighter.
const MARGIN: f64 = 1.05;

/// The share by which the bounds rule a design out, or 0 if they do not.
/// `is_load_searched` if the design's own load is not the one that it will run at.
pub fn shortfall(design: &Design, goal: &Goal, is_load_searched: bool) -> f64 {
    // Dropped messages load no further link, and count in no latency.
    if design.traffic.is_empty() || design.switch_designs.iter().any(|it| it.drops()) {
        return 0.0;
    }
    // Of several sources, the search changes the load of one, and so their proportions.
    if is_load_searched && design.traffic.len() > 1 {
        return 0.0;
    }
    let (ideal, offered) = (ideal::of(design), ideal::offered(design));
    let most = ideal.throughput_bound.filter(|_| offered.is_some()).map(|it| it * MARGIN);
    // An adaptive routing may find a faster way than the one that it prefers.
    let has_one_way = !design.routes_adaptively() && offered.is_some();
    let least = ideal.zero_load_latency.filter(|_| has_one_way).map(|it| it / MARGIN);
    let out_of_reach = |limit: &Limit| {
        let best = match (limit.column.as_str(), limit.is_floor) {
            ("latency.mean" | "latency.max", false) => least,
            ("throughput.accepted" | "throughput.offered", true) => most,
            _ => None,
        };
        best.map(|it| limit.shortfall(it))
    };
    let overload = offered.zip(most).filter(|&(load, most)| !is_load_searched && load > most);
    let overload = overload.map_or(0.0, |(load, most)| 1.0 - most / load);
    overload + goal.limits.iter().filter_map(out_of_reach).sum::<f64>()
}
