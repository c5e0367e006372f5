//! Packs any graph by cutting it in two again and again, and the space for it likewise.

use std::ops::RangeInclusive;

use super::Plane;
use crate::base::SwitchId;
use crate::topology::Graph;
use crate::topology::partition::{Adjacency, bisect};

/// Some switches, and the links among them.
struct Group {
    switches: Vec<SwitchId>,
    links: Adjacency,
}

/// The planes from the outermost in, where a slot of each holds at most its capacity in switches.
pub fn planes(graph: &Graph, capacities: &[u32]) -> Vec<Plane> {
    let switches = graph.switches() as usize;
    let (unit, slot) = (vec![0; switches], vec![[0, 0]; switches]);
    let mut planes = vec![Plane { units: 0, size: [1, 1], unit, slot }; capacities.len()];
    let all = Group { switches: (0..graph.switches()).collect(), links: Adjacency::of(graph) };
    fill_unit(all, capacities, &mut planes);
    planes
}

/// Makes a group the next unit of the first plane, in slots that are as near a square as can be.
fn fill_unit(group: Group, capacities: &[u32], planes: &mut [Plane]) {
    let Some(plane) = planes.first_mut() else { return };
    group.switches.iter().for_each(|&switch| plane.unit[switch as usize] = plane.units);
    plane.units += 1;
    let count = (group.switches.len() as u32).div_ceil(capacities[0]);
    let columns = (count - 1).isqrt() + 1;
    plane.size = [plane.size[0].max(columns), plane.size[1].max(count.div_ceil(columns))];
    let mut slots: Vec<_> = (0..count).map(|slot| [slot % columns, slot / columns]).collect();
    fill_slots(group, &mut slots, capacities, planes);
}

fn fill_slots(group: Group, slots: &mut [[u32; 2]], capacities: &[u32], planes: &mut [Plane]) {
    if let [slot] = *slots {
        group.switches.iter().for_each(|&switch| planes[0].slot[switch as usize] = slot);
        return fill_unit(group, &capacities[1..], &mut planes[1..]);
    }
    let span = |edge: usize| {
        let places = slots.iter().map(|slot| slot[edge]);
        places.clone().max().unwrap_or(0) - places.min().unwrap_or(0)
    };
    let longer = usize::from(span(1) > span(0));
    slots.sort_unstable_by_key(|slot| (slot[longer], slot[1 - longer]));
    let (near, far) = slots.split_at_mut(slots.len() / 2);
    let shares = [near.len() as u32, far.len() as u32];
    let sizes = first_sizes(group.switches.len() as u32, shares, capacities);
    for (half, slots) in group.halves(&sizes).into_iter().zip([near, far]) {
        fill_slots(half, slots, capacities, planes);
    }
}

/// How many switches may go in the first of two sets of slots. Where it can, the cut leaves no
/// unit of the next level partly empty.
fn first_sizes(switches: u32, [near, far]: [u32; 2], capacities: &[u32]) -> RangeInclusive<u32> {
    let (least, most) = (switches - far * capacities[0], near * capacities[0]);
    let Some(&inner) = capacities.get(1).filter(|&&inner| inner > 1) else { return least..=most };
    let even = u64::from(switches) * u64::from(near) / u64::from(near + far);
    let whole = ((even as u32 + inner / 2) / inner * inner).clamp(least, most);
    whole..=whole
}

impl Group {
    fn halves(self, sizes: &RangeInclusive<u32>) -> [Self; 2] {
        let first = bisect(&self.links, sizes);
        [true, false].map(|side| {
            let chosen = self.switches.iter().zip(&first).filter(|(_, first)| **first == side);
            Self {
                switches: chosen.map(|(&switch, _)| switch).collect(),
                links: self.links.part(|vertex| first[vertex] == side),
            }
        })
    }
}
