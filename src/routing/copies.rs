//! The routings of a network's copies, as one.

use std::sync::Arc;

use super::{Alternatives, Position, Route, RouteLogic, Routing, Selection};
use crate::base::TerminalId;
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::topology::{End, Graph};

/// A packet stays in the copy that it entered. Of its terminal's ports it takes the one that its
/// last input picks, so packets that come in together can leave together.
#[derive(Debug)]
pub struct InCopies {
    pub graph: Graph,
    pub routings: Vec<Arc<dyn Routing>>,
    pub ports: u32,
}

impl InCopies {
    /// The routing of a position's copy, and the position as that knows it.
    fn within(&self, at: Position) -> (&dyn Routing, Position) {
        let original = self.graph.original();
        let (copy, switch) = (at.switch / original.switches(), at.switch % original.switches());
        let input = if self.ports > 1 && self.is_added(at) { Position::FRESH } else { at.input };
        (&*self.routings[copy as usize], Position { switch, input, ..at })
    }

    /// Whether an input is from one of a terminal's further ports, which no copy's routing knows.
    fn is_added(&self, at: Position) -> bool {
        let terminals = self.graph.original().terminals();
        let link = self.graph.inputs(at.switch).nth(at.input.into());
        link.is_none_or(|link| match self.graph.links()[link].from {
            End::Terminal(endpoint) => !(endpoint / terminals).is_multiple_of(self.ports),
            End::Switch(..) => false,
        })
    }
}

impl Routing for InCopies {
    fn logic(&self) -> RouteLogic {
        self.routings[0].logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (routing, within) = self.within(at);
        let route = routing.route(within, header);
        if self.ports == 1 {
            return route;
        }
        let original = self.graph.original();
        let first = at.switch / original.switches() * self.ports;
        let exit =
            |port| self.graph.exit((first + port) * original.terminals() + header.destination);
        if (at.switch, route.output) != exit(0) {
            return route;
        }
        Route { output: exit(u32::from(at.input) % self.ports).1, ..route }
    }

    fn selection(&self) -> Selection {
        self.routings[0].selection()
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let (routing, within) = self.within(at);
        routing.alternatives(within, header)
    }

    fn takes_turns(&self) -> bool {
        self.routings[0].takes_turns()
    }

    fn vias(&self) -> u32 {
        self.routings[0].vias()
    }

    fn draw(&self, source: TerminalId, destination: TerminalId, stream: &mut Stream) -> u32 {
        self.routings[0].draw(source, destination, stream)
    }

    fn possible_vias(&self, source: TerminalId, destination: TerminalId) -> Vec<u32> {
        self.routings[0].possible_vias(source, destination)
    }
}
