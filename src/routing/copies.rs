//! The routings of a network's copies, as one.

use std::sync::Arc;

use super::{Alternatives, Position, Route, RouteLogic, Routing, Selection};
use crate::base::TerminalId;
use crate::base::packet::Header;
use crate::base::random::Stream;
use crate::topology::Graph;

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
        let is_added = self.ports > 1 && usize::from(at.input) >= original.inputs(switch).len();
        let input = if is_added { Position::FRESH } else { at.input };
        (&*self.routings[copy as usize], Position { switch, input, ..at })
    }
}

impl Routing for InCopies {
    fn logic(&self) -> RouteLogic {
        self.routings[0].logic()
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (routing, within) = self.within(at);
        let route = routing.route(within, header);
        let exit = || self.graph.original().exit(header.destination);
        if self.ports == 1 || (within.switch, route.output) != exit() {
            return route;
        }
        let port = u32::from(at.input) % self.ports;
        Route { output: self.graph.exit_port(header.destination, port), ..route }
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
