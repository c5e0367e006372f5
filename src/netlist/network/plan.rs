//! A network that has been counted but not yet built.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use crate::netlist::clocks::ClockId;
use crate::netlist::limits::SwitchGroup;
use crate::switch::design::SwitchDesign;
use crate::topology::Graph;

pub struct Plan<'a> {
    /// The designs come in the order of the switches' numbers; the port counts need not.
    pub census: Vec<SwitchGroup<'a>>,
    pub terminals: u32,
    /// The box in which traffic patterns see the terminals.
    pub terminal_dims: Vec<u32>,
    /// By switch, the clock that it names. Empty in a generated network.
    pub clocks: Vec<Option<ClockId>>,
    pub graph: Box<dyn FnOnce() -> Graph>,
}

impl Plan<'_> {
    pub fn switches(&self) -> u64 {
        self.census.iter().map(|group| u64::from(group.switches)).sum()
    }

    /// Each direction of a hop counts, and each terminal.
    pub fn links(&self) -> u64 {
        self.census.iter().map(|group| u64::from(group.switches) * u64::from(group.outputs)).sum()
    }

    /// The graph, the designs that are placed, and each switch's place among those.
    pub fn build(self) -> (Graph, Vec<SwitchDesign>, Vec<u16>) {
        let mut placed = Vec::new();
        let mut places = BTreeMap::new();
        let mut placements = Vec::with_capacity(self.switches() as usize);
        for SwitchGroup { design, switches, .. } in self.census {
            let place = *places.entry(&design.name).or_insert_with(|| {
                placed.push(design.clone());
                placed.len() as u16 - 1
            });
            placements.extend(repeat_n(place, switches as usize));
        }
        ((self.graph)(), placed, placements)
    }
}
