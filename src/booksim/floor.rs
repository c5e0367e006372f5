//! Where the routers of a `cmesh` or a `flatfly` stand on the chip, which sets their links' delays.

use itertools::Itertools;

use super::network::{MAX_NODES, sizes};
use super::options::Options;
use crate::base::error::Result;
use crate::switch::design::MAX_PORTS;
use crate::topology::strides;

pub struct Floor {
    /// The routers in each dimension of the topology.
    pub dims: Vec<u32>,
    /// The routers stand in the order of their numbers, in rows of this many.
    row: u32,
}

impl Floor {
    /// BookSim builds `k` routers in each dimension. It aborts if `x` and `y` differ, and here
    /// they then give the columns and the rows.
    pub fn read(options: &Options, nodes_each: u32) -> Result<Self> {
        let stated = |name| options.peek(name).whole(1..=MAX_NODES);
        if stated("x")? == stated("y")? || options.get("n").whole(1..=24)? != 2 {
            let (k, n) = sizes(options, nodes_each)?;
            if stated("x")? == k && stated("y")? == k {
                // They say what is built, so they do not count as unused.
                _ = (options.get("x"), options.get("y"));
            }
            return Ok(Self { dims: vec![k; n as usize], row: k });
        }
        let side = |name| options.get(if options.is_given(name) { name } else { "k" });
        let (columns, rows) = (side("x").whole(1..=MAX_NODES)?, side("y").whole(1..=MAX_NODES)?);
        if u64::from(columns) * u64::from(rows) > u64::from(MAX_NODES / nodes_each) {
            let message = format!("with {rows} rows, makes more than {MAX_NODES} nodes");
            return Err(side("x").fault(message));
        }
        options.note(format!(
            "the routers stand in {columns} columns and {rows} rows; BookSim aborts if `x` and `y` differ"
        ));
        Ok(Self { dims: vec![columns, rows], row: columns })
    }

    /// BookSim wires a `flatfly` by `k`, but lays it out in rows of `x`, which is 8 unless given.
    pub fn in_rows_of_x(self, options: &Options, nodes_each: u32) -> Result<Self> {
        let stated = |name| options.peek(name).whole(1..=MAX_NODES);
        let (row, routers) = (stated("x")?, self.dims.iter().product::<u32>());
        // With a part-filled row of several nodes a router, BookSim numbers nodes that do not exist.
        let booksim_runs = row == stated("y")? && (nodes_each == 1 || routers % row == 0);
        let moves_routers = row != self.row && routers > row.min(self.row);
        if !booksim_runs || !moves_routers {
            return Ok(self);
        }
        let has_lengths = options.get("use_noc_latency").flag()?;
        let advice = format!("give `x` and `y` as {} for a square", self.row);
        if has_lengths {
            _ = (options.get("x"), options.get("y"));
            options.note(format!(
                "BookSim lays the routers out in rows of `x` = {row}; each dimension's links have \
                 that layout's mean delay, but not each its own ({advice})"
            ));
        }
        if nodes_each > 1 {
            options.note(format!(
                "nodes are numbered as if `x` were `k`; BookSim's rows of {row} routers number \
                 them otherwise, which changes any traffic but `uniform` ({advice})"
            ));
        }
        Ok(Self { row, ..self })
    }

    /// For each dimension, the cycles for each step of a link that give its links their mean delay
    /// on the floor. That is a cycle for each node that a link passes.
    pub fn step_cycles(&self, options: &Options) -> Result<Vec<u32>> {
        let side = |name| options.get(name).whole(1..=u64::from(MAX_PORTS));
        let is_one_row = self.dims.iter().product::<u32>() <= self.row;
        let (across, down) = (side("xr")?, if is_one_row { 1 } else { side("yr")? });
        let row = u64::from(self.row);
        let length = |a: u64, b: u64| {
            across * (a % row).abs_diff(b % row) + down * (a / row).abs_diff(b / row)
        };
        let step = |(&size, stride): (&u32, u32)| {
            // A longer row is of a mesh, whose steps are all alike.
            let pairs = (0..u64::from(size.min(MAX_PORTS))).tuple_combinations();
            let (cycles, steps) = pairs.fold((0, 0), |(cycles, steps), (a, b)| {
                (cycles + length(a * u64::from(stride), b * u64::from(stride)), steps + b - a)
            });
            ((cycles as f64 / steps.max(1) as f64).round() as u32).max(1)
        };
        Ok(self.dims.iter().zip(strides(&self.dims)).map(step).collect())
    }
}
