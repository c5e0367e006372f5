//! Routing in a dragonfly with one virtual channel for each phase of the way.

use smallvec::smallvec;

use super::{Alternative, Alternatives, DragonflyMinimal, Position, Route, Routing, Selection};
use crate::base::packet::Header;
use crate::base::{SwitchId, TerminalId, Vc};
use crate::topology::Graph;
use crate::topology::dragonfly::Dragonfly;

/// The last phase is from the last global link to the terminal. Before it comes the way to that
/// link and, before that, any detour to the switch of terminal `via`. A way within one group is all
/// of the first phase or, where there are detours, of the last.
#[derive(Debug)]
pub struct DragonflyPhases {
    minimal: DragonflyMinimal,
    /// If the first switch may choose a detour: the queued flits that speak against it.
    bias: Option<u32>,
}

impl DragonflyPhases {
    const DETOUR: Vc = 0;

    pub fn new(graph: &Graph, dragonfly: Dragonfly, bias: Option<u32>) -> Self {
        Self { minimal: DragonflyMinimal::new(graph, dragonfly, 1), bias }
    }

    pub fn phases(&self) -> u8 {
        if self.bias.is_some() { 3 } else { 2 }
    }

    /// Whether the packet has not yet taken a hop.
    fn is_start(&self, at: Position) -> bool {
        at.input == Position::FRESH || u32::from(at.input) < self.minimal.terminal_ports
    }

    fn switch_of(&self, terminal: TerminalId) -> SwitchId {
        self.minimal.exits[terminal as usize].0
    }

    fn is_near(&self, at: Position, terminal: TerminalId) -> bool {
        self.minimal.group(at.switch) == self.minimal.group(self.switch_of(terminal))
    }

    fn detour(&self, at: Position, header: &Header) -> Route {
        Route { output: self.minimal.towards(at, header.via).output, channels: 1 << Self::DETOUR }
    }

    #[inline(always)]
    fn straight(&self, at: Position, header: &Header) -> Route {
        let (output, last) =
            (self.minimal.towards(at, header.destination).output, self.phases() - 1);
        let is_global = self.minimal.is_global(output);
        let was_last = match self.is_start(at) {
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
            && !self.is_start(at)
            && at.switch != self.switch_of(header.via);
        if is_on_detour { self.detour(at, header) } else { self.straight(at, header) }
    }

    fn selection(&self) -> Selection {
        self.bias.map_or(Selection::Oblivious, |bias| Selection::ShortestQueue { bias })
    }

    /// The ways are weighed by their global hops.
    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let has_choice = self.bias.is_some()
            && self.is_start(at)
            && !self.is_near(at, header.destination)
            && !self.is_near(at, header.via);
        if !has_choice {
            return Alternatives::new();
        }
        let way = |route, hops| Alternative { route, hops };
        smallvec![way(self.straight(at, header), 1), way(self.detour(at, header), 2)]
    }

    fn vias(&self) -> u32 {
        self.bias.map_or(1, |_| self.minimal.exits.len() as u32)
    }
}
