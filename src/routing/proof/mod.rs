//! Proves a routing free of deadlock, or finds a cycle in its channel dependency graph.
//!
//! Every header is followed from every terminal through every channel that the routing offers it.
//! A channel *depends* on those that a packet in it may ask for next. If the dependencies close no
//! cycle, there is no deadlock (Dally and Seitz, 1987). With escape channels only those count, but
//! also where a packet reaches one from another by way of adaptive channels (Duato, 1993).

mod cycle;
mod tracer;

use super::{Position, Reach, Routing};
use crate::base::packet::Header;
use crate::base::{TerminalId, Vc};
use crate::topology::{Graph, LinkId};
use tracer::Tracer;

/// What the proof must know of the hardware.
#[derive(Debug, Clone)]
pub struct Fabric<'a> {
    pub graph: &'a Graph,
    /// By link.
    pub channels: Vec<u8>,
    /// By link: whether its queues can fill.
    pub fills: Vec<bool>,
    /// By switch: whether a blocked packet holds a bus that all others there need.
    pub holds_bus: Vec<bool>,
    /// For each message class, the channels on which it leaves a terminal.
    pub classes: Vec<u64>,
    /// Whether a terminal may find no route, and then drops its message.
    pub has_faults: bool,
    /// The pairs that may talk, unless all may.
    pub reach: Option<&'a Reach>,
    pub answers: Option<Answers>,
}

/// Terminals that take a request only once a reply has left.
#[derive(Debug, Clone)]
pub struct Answers {
    /// The classes of requests.
    pub requests: Vec<u8>,
    /// The classes that must be able to enter the network before a reply has left.
    pub awaited: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    pub headers: u64,
    /// The channels of hops that some packet can take.
    pub channels: u64,
    /// Whether only each leg of a detour was followed, in place of all pairs of them.
    pub by_legs: bool,
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// Each can wait for the next, and the last for the first.
    Cycle(Vec<(LinkId, Vc)>),
    /// A packet gets here, and finds no way on to its terminal.
    Stranded(Position, Header),
}

/// Above this many steps, a detour is proved leg by leg.
const MAX_STEPS_OF_PAIRS: u64 = 1 << 28;

impl Fabric<'_> {
    /// An upper limit on the questions that the proof puts to the routing.
    pub fn steps(&self, routing: &dyn Routing) -> u64 {
        let vias = if self.goes_by_legs(routing) { 2 } else { routing.vias() };
        self.steps_of_one_via().saturating_mul(vias.into())
    }

    fn steps_of_one_via(&self) -> u64 {
        let vcs: u64 = self.channels.iter().map(|&channels| u64::from(channels)).sum();
        (vcs * self.classes.len() as u64).saturating_mul(self.graph.terminals().into())
    }

    /// A first leg reads only `via`, a second only the destination, and no packet goes back from
    /// the second to the first. So a packet that has only the one, or the other, shows them all.
    fn goes_by_legs(&self, routing: &dyn Routing) -> bool {
        let steps = self.steps_of_one_via().saturating_mul(routing.vias().into());
        routing.vias() == self.graph.terminals() && steps > MAX_STEPS_OF_PAIRS
    }

    pub fn prove(&self, routing: &dyn Routing) -> Proof {
        let (by_legs, terminals) = (self.goes_by_legs(routing), self.graph.terminals());
        let mut tracer = Tracer::new(self, routing);
        let mut headers = (0..self.classes.len()).flat_map(|class| {
            (0..terminals).map(move |destination| Header {
                destination,
                class: class as u8,
                ..Header::default()
            })
        });
        let traced = headers.try_for_each(|header| {
            if !by_legs {
                let mut vias = 0..routing.vias();
                return vias.try_for_each(|via| tracer.trace(header, 0..terminals, |_| via));
            }
            tracer.trace(header, 0..terminals, |_| header.destination)?;
            tracer.trace(header, 0..terminals, |source| source)
        });
        let (headers, channels) = (tracer.headers.into(), tracer.channels_taken());
        Proof { headers, channels, by_legs, flaw: traced.err().or_else(|| tracer.cycle()) }
    }

    /// The links that packets among some terminals can take.
    pub fn links_among(&self, routing: &dyn Routing, terminals: &[TerminalId]) -> Vec<LinkId> {
        let mut tracer = Tracer::new(self, routing);
        for (class, &destination) in
            (0..self.classes.len()).flat_map(|class| terminals.iter().map(move |it| (class, it)))
        {
            let header = Header { destination, class: class as u8, ..Header::default() };
            for via in 0..routing.vias() {
                // A flaw in the routing is for the proof to report.
                _ = tracer.trace(header, terminals.iter().copied(), |_| via);
            }
        }
        tracer.links_taken().collect()
    }
}
