//! Adaptive routing among the shortest paths that up/down routing in layers allows.

use super::table::Ranking;
use super::{
    Alternative, Alternatives, MAX_ALTERNATIVES, Position, Route, Routing, Selection, Table,
};
use crate::base::packet::Header;
use crate::base::{SwitchId, TerminalId};

/// Any step that leaves a packet a path as short as its table's.
///
/// Every step keeps to the table's rule on layers, so no channels can wait for each other in a
/// cycle, and none is set aside as an escape.
#[derive(Debug)]
pub struct AdaptiveUpDown {
    table: Table,
    /// For each of the table's entries, the hops to its destination.
    hops: Vec<u16>,
}

const UNREACHABLE: u16 = u16::MAX;

impl AdaptiveUpDown {
    /// The table is one of up/down routing.
    pub fn new(table: Table) -> Self {
        let mut routing = Self { hops: Vec::new(), table };
        let terminals = routing.ranking().graph.terminals();
        routing.hops = (0..terminals).flat_map(|it| routing.hops_to(it)).collect();
        routing
    }

    fn ranking(&self) -> &Ranking {
        self.table.ranking.as_ref().expect("an up/down table ranks its switches")
    }

    /// By switch and then phase.
    fn hops_to(&self, destination: TerminalId) -> Vec<u16> {
        let (ranking, phases) = (self.ranking(), self.table.phases());
        let outputs = &self.table.outputs[self.table.row(destination)];
        let mut hops = vec![None; outputs.len()];
        for first in 0..outputs.len() {
            let mut path = vec![first];
            while let Some(&state) = path.last() {
                let mut links = ranking.graph.outputs((state / phases) as SwitchId);
                let link = links.nth(outputs[state].into()).map(|it| ranking.graph.links()[it]);
                hops[state] = match link.map(|link| link.hop()) {
                    None => Some(UNREACHABLE),
                    Some(None) => Some(0),
                    Some(Some(hop)) => {
                        let next = hop.1 as usize * phases + ranking.after(state % phases, hop);
                        path.extend(hops[next].is_none().then_some(next));
                        hops[next].map(|hops: u16| hops.saturating_add(1))
                    }
                };
                path.pop_if(|_| hops[state].is_some());
            }
        }
        hops.into_iter().flatten().collect()
    }
}

impl Routing for AdaptiveUpDown {
    fn table_bytes(&self) -> usize {
        self.table.table_bytes() + size_of_val(&*self.hops)
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        self.table.route(at, header)
    }

    fn selection(&self) -> Selection {
        Selection::MostFree { escape: 0 }
    }

    /// All offer the same channels: the layer of the table's own step and, as in the table, on the
    /// first hop the higher layers that are as good.
    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let (ranking, phases) = (self.ranking(), self.table.phases());
        let hops = &self.hops[self.table.row(header.destination)];
        let hops = |switch: SwitchId, phase: usize| hops[switch as usize * phases + phase];
        let under_way = ranking.phase_at(at);
        let (phase, most_layers) = under_way.map_or((0, phases), |phase| (phase, 1));
        let left = hops(at.switch, phase);
        let planned = self.route(at, header).channels;
        let planned = planned & planned.wrapping_neg();
        let links = &ranking.graph.links()[ranking.graph.outputs(at.switch)];
        let ways = (0..).zip(links).filter_map(|(output, link)| {
            let hop = link.hop()?;
            let next = ranking.after(phase, hop);
            let is_as_short = |&phase: &usize| hops(hop.1, phase).checked_add(1) == Some(left);
            let layers =
                (next..phases).step_by(2).take(most_layers).take_while(is_as_short).count();
            let channels = ranking.layers.mask((next / 2) as u8..(next / 2 + layers) as u8);
            let route = Route { output, channels };
            (channels & planned != 0).then_some(Alternative { route, hops: 0 })
        });
        let mut ways: Alternatives = ways.take(MAX_ALTERNATIVES).collect();
        let common = ways.iter().fold(u64::MAX, |all, way| all & way.route.channels);
        ways.iter_mut().for_each(|way| way.route.channels = common);
        ways
    }
}
