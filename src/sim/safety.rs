//! Whether a design can deadlock, found without simulating it.

use serde::Serialize;

use super::results::WaitingChannel;
use crate::base::error::{Error, Result};
use crate::netlist::Design;
use crate::routing::Selection;
use crate::routing::proof::{Flaw, Proof};
use crate::topology::End;

/// About a minute's work.
const MAX_STEPS: u64 = 1 << 33;
/// Escape channels take memory for each step, too.
const MAX_STEPS_WITH_ESCAPE: u64 = 1 << 28;

/// The outcome of the proof. The fields are the keys of `check --json`.
#[derive(Debug, Clone, Serialize)]
pub struct Safety {
    pub deadlock_free: bool,
    /// Whether the netlist has deadlocks broken, so that they are no fault.
    pub recovers: bool,
    pub routing: &'static str,
    pub method: Method,
    /// The headers that were followed, and the channels of hops that they took.
    pub headers: u64,
    pub channels: u64,
    /// The pairs of terminals that have no route, and so may not talk.
    pub unrouted_pairs: u64,
    /// Each can wait for the next, and the last for the first.
    pub cycle: Vec<WaitingChannel>,
    /// Whether one of those leads to a bus that a blocked packet keeps.
    pub through_bus: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Dependencies,
    DependenciesOfEachLeg,
    EscapeChannels,
    NothingWaits,
}

impl Design {
    /// Whether the proof that `flitwise check` makes holds. An error if it would take too long.
    pub fn is_deadlock_free(&self) -> Result<bool> {
        Safety::of(self).map(|safety| safety.deadlock_free)
    }
}

impl Safety {
    pub fn of(design: &Design) -> Result<Self> {
        let has_escape = matches!(design.routing.selection(), Selection::MostFree { escape: 1.. });
        let limit = if has_escape { MAX_STEPS_WITH_ESCAPE } else { MAX_STEPS };
        Self::within(design, limit).unwrap_or_else(|| {
            Err(Error::new(format!(
                "the netlist is valid, but its proof would take over {limit} steps"
            ))
            .remedy("check a smaller network of the same kind"))
        })
    }

    /// `None` if that would take more than some steps.
    pub fn within(whole: &Design, steps: u64) -> Option<Result<Self>> {
        let each = steps / whole.distinct_copies().count() as u64;
        let (mut headers, mut channels, mut last) = (0, 0, None);
        for copy in whole.distinct_copies() {
            let safety = match Self::of_copy(whole, copy, each)? {
                Ok(safety) if safety.deadlock_free => safety,
                flawed => return Some(flawed),
            };
            (headers, channels) = (headers + safety.headers, channels + safety.channels);
            last = Some(Ok(Self { headers, channels, ..safety }));
        }
        last
    }

    fn of_copy(whole: &Design, copy: u32, steps: u64) -> Option<Result<Self>> {
        let design = whole.copy(copy);
        let graph = &design.graph;
        if graph.links().len() as u64 * u64::from(graph.terminals()) > steps {
            return None;
        }
        let fabric = design.fabric();
        (fabric.steps(&*design.routing) <= steps)
            .then(|| Self::from(whole, copy, fabric.prove(&*design.routing)))
    }

    fn from(whole: &Design, copy: u32, proof: Proof) -> Result<Self> {
        let (design, Proof { headers, channels, by_legs, flaw }) = (whole.copy(copy), proof);
        let (graph, deadlock_free) = (&design.graph, flaw.is_none());
        let first = copy * graph.switches();
        let named = |(link, channel): (usize, u8)| {
            let End::Switch(switch, input) = graph.links()[link].to else { return None };
            Some(WaitingChannel::ending_at(
                &whole.graph,
                End::Switch(first + switch, input),
                channel,
            ))
        };
        let ends_at_bus = |&(link, _): &(usize, u8)| matches!(graph.links()[link].to, End::Switch(it, _) if design.switch_design(it).holds_bus());
        let through_bus = matches!(&flaw, Some(Flaw::Cycle(vcs)) if vcs.iter().any(ends_at_bus));
        let cycle = match flaw {
            None => Vec::new(),
            Some(Flaw::Cycle(vcs)) => vcs.into_iter().filter_map(named).collect(),
            Some(Flaw::Stranded(at, header)) => {
                let (switch, terminal) =
                    (whole.graph.switch_name(first + at.switch), header.destination);
                let message = format!("at {switch}, no route leads on to terminal {terminal}");
                return Err(Error::new(message).at("network.routing"));
            }
        };
        let method = match design.routing.selection() {
            _ if !design.can_deadlock() => Method::NothingWaits,
            Selection::MostFree { escape: 1.. } => Method::EscapeChannels,
            _ if by_legs => Method::DependenciesOfEachLeg,
            _ => Method::Dependencies,
        };
        let (recovers, routing) = (design.routes.recovery.is_some(), design.routes.name);
        let unrouted_pairs = design.routes.reach.as_ref().map_or(0, |it| it.unrouted);
        Ok(Self {
            deadlock_free,
            recovers,
            routing,
            method,
            headers,
            channels,
            unrouted_pairs,
            cycle,
            through_bus,
        })
    }
}
