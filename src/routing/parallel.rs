//! Spreads the packets of each pair of terminals over parallel links.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_integer::gcd;

use super::{Alternatives, Position, Route, RouteLogic, Routing, Selection};
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::base::{Port, SwitchId, TerminalId};
use crate::topology::{End, Graph, LinkId};

/// The turns of the widest of some parallel links. A link over 16 times as narrow gets none.
const TURNS_OF_WIDEST: u32 = 8;
/// The most values of `via` that are spent on giving all sets of parallel links even shares.
const MAX_COMMON_PERIOD: usize = 64;

/// Where a routing takes one of several parallel links, the header's `via` picks which.
///
/// A packet's channels do not change, so this is free of deadlock if the routing is when each set
/// of parallel links is taken for one link.
#[derive(Debug)]
pub struct OverParallelLinks {
    routing: Arc<dyn Routing>,
    /// For a switch's output that has parallel ones, the output for each value of `via`, repeating.
    schedules: Vec<Vec<Arc<[Port]>>>,
    period: u32,
}

/// What decides a link's share of the packets.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    /// Only links of one group stand in for each other.
    pub group: u16,
    /// The cycles for which a flit has the link.
    pub beats: f64,
}

impl OverParallelLinks {
    /// Gives the routing back if no links are parallel. A link without a `share` is never taken.
    pub fn spread(
        graph: &Graph,
        routing: Arc<dyn Routing>,
        share: impl Fn(LinkId) -> Option<Share>,
    ) -> Arc<dyn Routing> {
        let firsts = graph.first_parallel_links();
        let mut parallel = BTreeMap::<_, Vec<_>>::new();
        for (link, &first) in firsts.iter().enumerate().filter(|&(link, &first)| link != first) {
            parallel.entry(first).or_insert_with(|| vec![first]).push(link);
        }
        let mut sets = BTreeMap::<(SwitchId, LinkId, u16), Vec<_>>::new();
        for link in parallel.into_values().flatten() {
            if let (End::Switch(switch, output), Some(Share { group, beats })) =
                (graph.links()[link].from, share(link))
            {
                sets.entry((switch, firsts[link], group)).or_default().push((output, beats));
            }
        }
        sets.retain(|_, links| links.len() > 1);
        if sets.is_empty() {
            return routing;
        }
        let mut schedules = vec![Vec::new(); graph.switches() as usize];
        let (mut common, mut longest) = (1usize, 1);
        for ((switch, ..), links) in sets {
            let (schedule, outputs) = (schedule(&links), &mut schedules[switch as usize]);
            outputs.resize(graph.outputs(switch).len(), Arc::default());
            links.iter().for_each(|&(output, _)| outputs[usize::from(output)] = schedule.clone());
            common = common.saturating_mul(schedule.len() / gcd(common, schedule.len()));
            longest = longest.max(schedule.len());
        }
        let period = if common <= MAX_COMMON_PERIOD { common } else { longest } as u32;
        Arc::new(Self { routing, schedules, period })
    }

    fn moved(&self, route: Route, switch: SwitchId, via: u32) -> Route {
        let schedule = self.schedules[switch as usize].get(usize::from(route.output));
        let output = schedule.and_then(|it| Some(it[(via as usize).checked_rem(it.len())?]));
        Route { output: output.unwrap_or(route.output), ..route }
    }

    /// The header as the routing knows it.
    fn inner(&self, header: &Header) -> Header {
        Header { via: if self.takes_turns() { 0 } else { header.via }, ..*header }
    }
}

/// Each output as often as its link is wide, evenly spaced.
fn schedule(links: &[(Port, f64)]) -> Arc<[Port]> {
    let fewest = links.iter().map(|link| link.1).fold(f64::INFINITY, f64::min);
    let turns = |beats: f64| (f64::from(TURNS_OF_WIDEST) * fewest / beats).round() as usize;
    let unit = links.iter().fold(0, |unit, link| gcd(unit, turns(link.1)));
    let mut times = Vec::new();
    for &(output, beats) in links {
        let count = turns(beats) / unit;
        times.extend((0..count).map(|turn| ((turn as f64 + 0.5) / count as f64, output)));
    }
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times.into_iter().map(|(_, output)| output).collect()
}

impl Routing for OverParallelLinks {
    fn logic(&self) -> RouteLogic {
        self.routing.logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        self.moved(self.routing.route(at, &self.inner(header)), at.switch, header.via)
    }

    fn selection(&self) -> Selection {
        self.routing.selection()
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let mut ways = self.routing.alternatives(at, &self.inner(header));
        ways.iter_mut().for_each(|way| way.route = self.moved(way.route, at.switch, header.via));
        ways
    }

    /// A routing that draws its own `via` has its draw pick the link too.
    fn takes_turns(&self) -> bool {
        self.routing.vias() == 1
    }

    fn vias(&self) -> u32 {
        if self.takes_turns() { self.period } else { self.routing.vias() }
    }

    fn draw(&self, source: TerminalId, destination: TerminalId, stream: &mut Stream) -> u32 {
        if self.takes_turns() {
            return stream.below(self.period);
        }
        self.routing.draw(source, destination, stream)
    }

    fn possible_vias(&self, source: TerminalId, destination: TerminalId) -> Vec<u32> {
        if self.takes_turns() {
            return (0..self.period).collect();
        }
        self.routing.possible_vias(source, destination)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_has_turns_in_proportion_to_its_width() {
        assert_eq!(*schedule(&[(3, 2.0), (4, 2.0), (7, 2.0)]), [3, 4, 7]);
        assert_eq!(*schedule(&[(0, 1.0), (1, 4.0)]), [0, 0, 1, 0, 0]);
        assert_eq!(*schedule(&[(0, 32.0), (1, 1.0)]), [1]);
    }
}
