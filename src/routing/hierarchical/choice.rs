//! Tries some prohibitions and numbers of layers, and keeps the best table.

use super::balance::{Balanced, Paths};
use super::dependencies::Dependencies;
use super::prohibition::{Priority, Prohibition};

/// Longer paths are taken, or dimension order given up, only if that relieves the busiest link by
/// this factor.
const WORTH_A_CHANGE: f64 = 1.1;
/// Of two tables whose figures are within this factor, neither is the better.
const ALIKE: f64 = 1.02;
/// Enough for a dateline in the rings that grids are joined into.
const LAYERS_IN_DIMENSION_ORDER: u8 = 2;

/// The table, and whether it is [seamless](super::Hierarchical::is_seamless).
pub fn choose(network: &Dependencies, most: u8, is_thorough: bool) -> Option<(Balanced, bool)> {
    let priorities = [Priority::DimensionOrder, Priority::Needed, Priority::Used];
    let [ordered, others @ ..] = &Prohibition::by_each(network, priorities);
    if !network.has_boundary() {
        return Some((Balanced::new(network, &others[0], 1, Paths::Shortest)?, true));
    }
    let shortest =
        |prohibition, layers| Balanced::new(network, prohibition, layers, Paths::Shortest);
    let better = |best, found| if is_better(&found, &best) { found } else { best };
    let layers = (1..=most.min(LAYERS_IN_DIMENSION_ORDER)).filter(|_| network.has_dimensions());
    let in_order = layers.filter_map(|layers| shortest(ordered, layers)).reduce(better);

    let mut best: Option<(Balanced, &Prohibition)> = None;
    for layers in if is_thorough { most.min(2) } else { most }..=most {
        for prohibition in &others[..if is_thorough { others.len() } else { 1 }] {
            let Some(found) = shortest(prohibition, layers) else { continue };
            let is_preferred = |best: &Balanced| {
                let separates_more = best.layers < layers && layers <= found.subnetworks;
                is_better(&found, best) || separates_more && !is_better(best, &found)
            };
            if best.as_ref().is_none_or(|(best, _)| is_preferred(best)) {
                best = Some((found, prohibition));
            }
        }
    }
    let relieves =
        |found: &Balanced, other: &Balanced| found.busiest * WORTH_A_CHANGE < other.busiest;
    let free = best.map(|(best, prohibition)| {
        let detours = Balanced::new(network, prohibition, best.layers, Paths::AroundBusyLinks);
        detours.filter(|detours| relieves(detours, &best)).unwrap_or(best)
    });
    // A dateline splits the channels too, and to less purpose than a layer for each subnetwork.
    let beats = |free: &Balanced, in_order: &Balanced| {
        let separates = in_order.layers > 1 && free.subnetworks <= free.layers;
        relieves(free, in_order) || separates && !relieves(in_order, free)
    };
    let in_order = in_order.filter(|it| !free.as_ref().is_some_and(|free| beats(free, it)));
    in_order.map(|it| (it, true)).or(free.map(|it| (it, false)))
}

/// The less loaded, or of two that are loaded alike, the one with the shorter paths.
fn is_better(found: &Balanced, best: &Balanced) -> bool {
    let is_shorter = found.hops * ALIKE < best.hops;
    found.busiest * ALIKE < best.busiest || is_shorter && found.busiest <= best.busiest * ALIKE
}
