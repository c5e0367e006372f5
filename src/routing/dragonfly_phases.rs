//! Routing in a dragonfly with one virtual channel for each phase of the way.

use std::hint::select_unpredictable;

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
        (at.input == Position::FRESH) | (u32::from(at.input) < self.minimal.terminal_ports)
    }

    fn switch_of(&self, terminal: TerminalId) -> SwitchId {
        self.minimal.exits[terminal as usize].switch
    }

    fn is_near(&self, at: Position, terminal: TerminalId) -> bool {
        self.minimal.group(at.switch) == self.minimal.exits[terminal as usize].group
    }

    /// The next hop to the switch of `via`, or straight to the destination.
    #[inline(always)]
    fn step(&self, at: Position, header: &Header, detours: bool) -> Route {
        let goal = select_unpredictable(detours, header.via, header.destination);
        let (output, last) = (self.minimal.towards(at, goal).output, self.phases() - 1);
        let stays_near = self.bias.is_some() & self.is_near(at, goal);
        let was_last = select_unpredictable(self.is_start(at), stays_near, at.channel == last);
        let phase = last - u8::from(!was_last & !self.minimal.is_global(output));
        Route { output, channels: 1 << select_unpredictable(detours, Self::DETOUR, phase) }
    }
}

impl Routing for DragonflyPhases {
    fn route(&self, at: Position, header: &Header) -> Route {
        let is_on_detour = self.bias.is_some()
            && (at.channel == Self::DETOUR) & !self.is_start(at)
            && at.switch != self.switch_of(header.via);
        self.step(at, header, is_on_detour)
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
        let way = |detours, hops| Alternative { route: self.step(at, header, detours), hops };
        smallvec![way(false, 1), way(true, 2)]
    }

    fn vias(&self) -> u32 {
        self.bias.map_or(1, |_| self.minimal.exits.len() as u32)
    }
}
