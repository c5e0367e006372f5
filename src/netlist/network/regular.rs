//! Topologies that follow from a size.

use std::collections::BTreeMap;

use super::{NetworkSpec, Plan, required};
use crate::netlist::fault::{Checked, Fault};
use crate::netlist::limits::{self, Batch, MAX_DIMENSIONS};
use crate::switch::design::SwitchDesign;
use crate::topology::{self, grid::Grid};

pub fn single<'a>(spec: &NetworkSpec, designs: &'a [SwitchDesign]) -> Checked<Plan<'a>> {
    let ports = required(&spec.ports, "ports", "16")?.0;
    let design = spec.design(designs)?;
    Ok(Plan {
        batches: vec![Batch { design, switches: 1, inputs: ports, outputs: ports }],
        terminals: ports,
        grid: None,
        graph: Box::new(move || topology::single(ports)),
    })
}

pub fn mesh<'a>(spec: &NetworkSpec, designs: &'a [SwitchDesign]) -> Checked<Plan<'a>> {
    grid(spec, designs, false)
}

pub fn torus<'a>(spec: &NetworkSpec, designs: &'a [SwitchDesign]) -> Checked<Plan<'a>> {
    grid(spec, designs, true)
}

fn grid<'a>(spec: &NetworkSpec, designs: &'a [SwitchDesign], torus: bool) -> Checked<Plan<'a>> {
    let dims: Vec<u32> =
        required(&spec.dims, "dims", "[8, 8]")?.iter().map(|size| size.0).collect();
    if !(1..=MAX_DIMENSIONS).contains(&dims.len()) {
        return Err(Fault::new("dims", format!("has {} dimensions", dims.len()))
            .remedy(format!("give 1 to {MAX_DIMENSIONS} sizes, as in `[8, 8]`")));
    }
    let switches = dims.iter().fold(1u64, |count, &size| count.saturating_mul(size.into()));
    limits::check_counts("dims", switches, switches)?;
    let grid = Grid { dims, torus };
    let design = spec.design(designs)?;
    let batch = |(ports, switches)| Batch { design, switches, inputs: ports, outputs: ports };
    Ok(Plan {
        batches: switches_by_ports(&grid).into_iter().map(batch).collect(),
        terminals: grid.switches(),
        grid: Some(grid.clone()),
        graph: Box::new(move || grid.graph()),
    })
}

/// How many switches have each number of ports.
fn switches_by_ports(grid: &Grid) -> BTreeMap<u32, u32> {
    let mut counts = BTreeMap::from([(1, 1)]);
    for (dimension, &size) in grid.dims.iter().enumerate().filter(|(_, size)| **size > 1) {
        let ends = if grid.wraps(dimension) { 0 } else { 2 };
        for (ports, switches) in std::mem::take(&mut counts) {
            for (neighbours, in_row) in [(1, ends), (2, size - ends)] {
                if in_row > 0 {
                    *counts.entry(ports + neighbours).or_default() += switches * in_row;
                }
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ports_foreseen_are_those_built() {
        for torus in [false, true] {
            let grid = Grid { dims: vec![4, 1, 2, 5, 3], torus };
            let graph = grid.graph();
            let mut built = BTreeMap::new();
            for switch in 0..graph.switches() {
                *built.entry(graph.outputs(switch).len() as u32).or_default() += 1;
            }
            assert_eq!(switches_by_ports(&grid), built);
        }
    }
}
