//! The figures of the bill that synthesis can check.

use serde::Serialize;

use super::bill::{Bill, Kind};
use crate::component::cost::{Figure, Measure};
use crate::topology::End;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Size {
    pub storage_bits: Figure,
    pub gates: Figure,
    /// The gates of its deepest stage, if it is timed.
    pub depth: Option<Figure>,
}

impl Default for Size {
    fn default() -> Self {
        Self::new(0.0, 0.0, None)
    }
}

impl Size {
    pub fn new(storage_bits: f64, gates: f64, depth: Option<f64>) -> Self {
        Self { storage_bits: Figure(storage_bits), gates: Figure(gates), depth: depth.map(Figure) }
    }

    /// Puts `count` others beside it.
    pub fn add(&mut self, other: Self, count: f64) {
        self.storage_bits.0 += count * other.storage_bits.0;
        self.gates.0 += count * other.gates.0;
        self.depth =
            self.depth.iter().chain(&other.depth).copied().max_by(|a, b| a.0.total_cmp(&b.0));
    }
}

impl Bill<'_> {
    /// The first of each set of switches or terminals that are billed alike, how many there are,
    /// and the size of one.
    pub fn unlike_nodes(&self) -> Vec<(End, f64, Size)> {
        let size = |Kind { sheet, .. }: &Kind, depth| {
            Size::new(sheet.total[Measure::StorageBits], sheet.total[Measure::Gates], depth)
        };
        let switches = self.switches.kinds.iter().map(|kind| {
            let depth = kind.sheet.stages.iter().map(|stage| stage.gates.0).reduce(f64::max);
            (End::Switch(kind.first, 0), kind.count, size(kind, depth))
        });
        let terminals = self.terminals.kinds.iter();
        let terminals = terminals.map(|it| (End::Terminal(it.first), it.count, size(it, None)));
        switches.chain(terminals).collect()
    }
}
