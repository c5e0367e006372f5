//! Where the network works hardest: its busiest links and its most stalled switches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::link_use::link_use;
use super::results::{LinkUse, StallCauses, SwitchStalls};
use crate::base::{Cycle, SwitchId};
use crate::netlist::Design;
use crate::switch::stalls::Stalls;

const LINKS_LISTED: usize = 5;
const SWITCHES_LISTED: usize = 1024;

/// The places of the greatest of some figures, greatest first, less any that are 0.
fn greatest(figures: impl Iterator<Item = u64>, count: usize) -> impl Iterator<Item = usize> {
    let mut kept = BinaryHeap::new();
    for (place, figure) in figures.enumerate().filter(|&(_, figure)| figure > 0) {
        kept.push((Reverse(figure), place));
        if kept.len() > count {
            kept.pop();
        }
    }
    kept.into_sorted_vec().into_iter().map(|(_, place)| place)
}

/// `flits(link)` is what a link carried in a window of `cycles`.
pub fn busiest_links(design: &Design, flits: impl Fn(usize) -> u64, cycles: Cycle) -> Vec<LinkUse> {
    // Floats that are not negative have the order of their bits.
    let busy_cycles = |(id, &link)| match flits(id) {
        0 => 0,
        flits => (flits as f64 / design.capacity(link)).to_bits(),
    };
    let busiest = greatest(design.graph.links().iter().enumerate().map(busy_cycles), LINKS_LISTED);
    busiest.map(|id| link_use(design, id, flits(id), cycles)).collect()
}

pub fn stall_causes(design: &Design, by_switch: &[Stalls], lists_all: bool) -> StallCauses {
    let mut total = Stalls::default();
    by_switch.iter().for_each(|&stalls| total += stalls);
    let listed = if lists_all { usize::MAX } else { SWITCHES_LISTED };
    let name = |place: usize| SwitchStalls {
        switch: design.graph.switch_name(place as SwitchId),
        stalls: by_switch[place],
    };
    let switches = greatest(by_switch.iter().map(Stalls::cycles), listed).map(name).collect();
    StallCauses { total, switches }
}
