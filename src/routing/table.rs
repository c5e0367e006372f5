//! Routing by looking the destination up.

use std::ops::Range;

use super::channels::Layers;
use super::{Position, Route, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::{End, Graph};

/// An output for each destination, switch and phase of a packet.
#[derive(Debug)]
pub struct Table {
    switches: usize,
    pub(super) outputs: Vec<Port>,
    /// For each entry, or empty if all allow any.
    channels: Vec<u64>,
    pub(super) ranking: Option<Ranking>,
}

/// Up/down routing in layers of channels.
///
/// The switches are ranked, so each hop leads up or down. Within one layer no hop up follows a hop
/// down, so no dependency cycle can close. A packet that turns from down to up moves to the next layer. Its
/// *phase* is twice its layer, and one more if its last hop led down.
#[derive(Debug)]
pub(super) struct Ranking {
    pub graph: Graph,
    /// By switch; the lower is the higher up.
    pub ranks: Vec<u32>,
    pub layers: Layers,
    pub count: u8,
    /// For each destination and switch, the layers that a first hop may skip and lose nothing.
    pub spare: Vec<u8>,
}

impl Ranking {
    /// The phase of a packet after a hop.
    pub fn after(&self, phase: usize, (from, to): (SwitchId, SwitchId)) -> usize {
        let is_down = self.ranks[to as usize] > self.ranks[from as usize];
        if is_down { phase | 1 } else { phase.next_multiple_of(2) }
    }

    /// The phase of a head that has taken a hop.
    pub fn phase_at(&self, at: Position) -> Option<usize> {
        let input = (at.input != Position::FRESH).then_some(End::Switch(at.switch, at.input))?;
        let last_hop = self.hop(self.graph.reaching(input))?;
        Some(self.after(2 * usize::from(self.layers.of(at.channel)), last_hop))
    }

    fn hop(&self, link: usize) -> Option<(SwitchId, SwitchId)> {
        self.graph.links()[link].hop()
    }
}

impl Table {
    /// The most entries: 512 MiB.
    pub const MAX_ENTRIES: u64 = 1 << 28;

    /// One that leads nowhere.
    pub(super) fn blank(graph: &Graph, ranking: Option<Ranking>) -> Self {
        let switches = graph.switches() as usize;
        let mut table = Self { switches, outputs: Vec::new(), channels: Vec::new(), ranking };
        table.outputs = vec![Route::NOWHERE; table.row(graph.terminals()).start];
        table
    }

    /// One that has the given route for each switch and destination.
    pub fn of(graph: &Graph, route: impl Fn(SwitchId, TerminalId) -> Route) -> Self {
        let entries = (0..graph.terminals())
            .flat_map(|destination| (0..graph.switches()).map(move |switch| (switch, destination)));
        let routes = entries.map(|(switch, destination)| route(switch, destination));
        let (outputs, channels) = routes.map(|route| (route.output, route.channels)).unzip();
        Self { switches: graph.switches() as usize, outputs, channels, ranking: None }
    }

    /// Those of up/down routing, if it is of that.
    pub fn layers(&self) -> Option<u8> {
        self.ranking.as_ref().map(|ranking| ranking.count)
    }

    pub(super) fn phases(&self) -> usize {
        self.ranking.as_ref().map_or(1, |ranking| 2 * usize::from(ranking.count))
    }

    /// A destination's entries, switch by switch and then phase by phase.
    pub(super) fn row(&self, destination: TerminalId) -> Range<usize> {
        let length = self.switches * self.phases();
        destination as usize * length..(destination as usize + 1) * length
    }
}

/// Stands for a table in a design that is only billed, since what a table costs does not depend on
/// what it holds.
#[derive(Debug)]
pub struct Unsearched;

impl Routing for Unsearched {
    fn route(&self, _: Position, _: &Header) -> Route {
        unreachable!("a bill follows no route")
    }
}

impl Routing for Table {
    fn table_bytes(&self) -> usize {
        let spare = self.ranking.as_ref().map_or(0, |ranking| ranking.spare.len());
        size_of_val(&*self.outputs) + size_of_val(&*self.channels) + spare
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let entry = header.destination as usize * self.switches + at.switch as usize;
        match &self.ranking {
            Some(ranking) => self.ranked_route(ranking, at, entry),
            None => {
                let channels = self.channels.get(entry).copied().unwrap_or(u64::MAX);
                Route { output: self.outputs[entry], channels }
            }
        }
    }
}

impl Table {
    #[inline(never)]
    fn ranked_route(&self, ranking: &Ranking, at: Position, entry: usize) -> Route {
        let Ranking { graph, layers, .. } = ranking;
        let under_way = ranking.phase_at(at);
        let phase = under_way.unwrap_or(0);
        let output = self.outputs[entry * self.phases() + phase];
        match graph.outputs(at.switch).nth(output.into()).and_then(|link| ranking.hop(link)) {
            None => Route::on_any_channel(output),
            Some(hop) => {
                let layer = (ranking.after(phase, hop) / 2) as u8;
                let spare = if under_way.is_none() { ranking.spare[entry] } else { 0 };
                Route { output, channels: layers.mask(layer..layer + spare + 1) }
            }
        }
    }
}
