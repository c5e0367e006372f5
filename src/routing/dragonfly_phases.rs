//! Routing in a dragonfly with one virtual channel for each phase of the way.

use super::{Alternative, Alternatives, DragonflyMinimal, Position, Route, Routing, Selection};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId, Vc};
use crate::topology::Graph;
use crate::topology::dragonfly::Dragonfly;

/// The last phase is from the last global link to the terminal. Before it comes the way to that
/// link and, before that, any detour to the switch of terminal `via`. A way within one group is all
/// of the first phase or, where there are detours, of the last.
#[derive(Debug)]
pub struct DragonflyPhases {
    graph: Graph,
    dragonfly: Dragonfly,
    minimal: DragonflyMinimal,
    /// If the first switch may choose a detour: the queued flits that speak against it.
    bias: Option<u32>,
}

impl DragonflyPhases {
    const DETOUR: Vc = 0;

    pub fn new(graph: &Graph, dragonfly: Dragonfly, bias: Option<u32>) -> Self {
        let minimal = DragonflyMinimal::new(graph, dragonfly, 1);
        Self { graph: graph.clone(), dragonfly, minimal, bias }
    }

    pub fn phases(&self) -> u8 {
        if self.bias.is_some() { 3 } else { 2 }
    }

    fn in_one_group(&self, a: SwitchId, b: SwitchId) -> bool {
        self.dragonfly.place(a)[0] == self.dragonfly.place(b)[0]
    }

    fn is_near(&self, at: Position, terminal: TerminalId) -> bool {
        self.in_one_group(at.switch, self.graph.exit(terminal).0)
    }

    fn towards(&self, at: Position, destination: TerminalId) -> Port {
        self.minimal.route(at, &Header { destination, ..Header::default() }).output
    }

    fn detour(&self, at: Position, header: &Header) -> Route {
        Route { output: self.towards(at, header.via), channels: 1 << Self::DETOUR }
    }

    fn straight(&self, at: Position, header: &Header) -> Route {
        let (output, last) = (self.towards(at, header.destination), self.phases() - 1);
        let link = self.graph.links()[self.graph.outputs(at.switch).start + usize::from(output)];
        let is_global = link.hop().is_some_and(|(from, to)| !self.in_one_group(from, to));
        let was_last = match at.is_start(&self.graph) {
            true => self.bias.is_some() && self.is_near(at, header.destination),
            false => at.channel == last,
        };
        Route { output, channels: 1 << if was_last || is_global { last } else { last - 1 } }
    }
}

impl Routing for DragonflyPhases {
    fn route(&self, at: Position, header: &Header) -> Route {
        let is_on_detour = self.bias.is_some()
            && at.channel == Self::DETOUR
            && !at.is_start(&self.graph)
            && at.switch != self.graph.exit(header.via).0;
        if is_on_detour { self.detour(at, header) } else { self.straight(at, header) }
    }

    fn selection(&self) -> Selection {
        self.bias.map_or(Selection::Oblivious, |bias| Selection::ShortestQueue { bias })
    }

    /// The ways are weighed by their global hops.
    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let has_choice = self.bias.is_some()
            && at.is_start(&self.graph)
            && !self.is_near(at, header.destination)
            && !self.is_near(at, header.via);
        if !has_choice {
            return Alternatives::new();
        }
        let ways = [(self.straight(at, header), 1), (self.detour(at, header), 2)];
        ways.into_iter().map(|(route, hops)| Alternative { route, hops }).collect()
    }

    fn vias(&self) -> u32 {
        self.bias.map_or(1, |_| self.graph.terminals())
    }
}
