//! The `via` that a source writes into each new packet's header.

use std::collections::HashMap;

use super::sending::Endpoint;
use crate::base::TerminalId;
use crate::base::random::{Purpose, Stream};
use crate::netlist::Design;
use crate::routing::Routing;

#[derive(Debug, Clone)]
pub(super) struct Vias {
    /// By terminal, or empty if no routing of this run reads `via`.
    streams: Vec<Stream>,
    ports: u32,
    /// For each endpoint, how many destinations it has sent to.
    destinations: Vec<u32>,
    /// The next turn of each endpoint and destination.
    turns: HashMap<(usize, TerminalId), u64>,
}

impl Vias {
    pub fn new(design: &Design) -> Self {
        let are_read = design.routing.vias() > 1 || !design.outages.is_empty();
        let count = |all| if are_read { all } else { 0 };
        let stream = |terminal| Stream::new(design.run.seed, Purpose::Routes, terminal);
        Self {
            streams: (0..count(design.terminals())).map(stream).collect(),
            ports: design.interface.ports,
            destinations: vec![0; count(design.graph.terminals()) as usize],
            turns: HashMap::new(),
        }
    }

    #[inline(always)]
    pub fn next(&mut self, routing: &dyn Routing, at: Endpoint, destination: TerminalId) -> u32 {
        if self.streams.is_empty() { 0 } else { self.choose(routing, at, destination) }
    }

    /// Turns are staggered, so that packets that leave together take different links: those of a
    /// terminal's ports, of neighbouring sources, and the first to each of several destinations.
    fn choose(
        &mut self,
        routing: &dyn Routing,
        Endpoint { terminal: source, number: endpoint, .. }: Endpoint,
        destination: TerminalId,
    ) -> u32 {
        let source = source as usize;
        if !routing.takes_turns() {
            return routing.draw(source as TerminalId, destination, &mut self.streams[source]);
        }
        let turn = self.turns.entry((endpoint, destination)).or_insert_with(|| {
            let earlier = self.destinations[endpoint];
            self.destinations[endpoint] += 1;
            source as u64 + u64::from(earlier)
        });
        let link = endpoint / self.streams.len();
        let (ports, port) = (u64::from(self.ports), link as u64 % u64::from(self.ports));
        let via = (*turn * ports + port) % u64::from(routing.vias());
        *turn += 1;
        via as u32
    }
}
