//! What combinational logic decides in one cycle.

use super::rules::Violation;
use super::stalls::{Stall, Stalls};
use crate::base::flit::Flit;
use crate::base::mask::Mask;
use crate::base::packet::Header;
use crate::base::{Cycle, Port, Vc};
use crate::component::allocator::Matching;
use crate::component::crossbar::Departure;
use crate::routing::Route;

/// The wires between a switch's units. `evaluate` drives them, and the clock edge reads them.
#[derive(Debug, Clone, Default)]
pub struct Wires {
    /// The input queues whose front flits may make requests.
    pub ready: Mask,
    /// Heads' requests for outputs or output VCs, and after allocation the grants.
    pub heads: Matching,
    /// Flits' requests to cross the switch, and after allocation the grants.
    pub flits: Matching,
    /// What moves at the clock edge.
    pub transfers: Transfers,
    pub(crate) now: Cycle,
    /// Unless the gates are always open: the input queues whose front flits are past them.
    pub(crate) admitted: Mask,
    pub(crate) counts_stalls: bool,
    /// While stalls are counted: the ready queues that have no grant.
    pub(crate) stalled: Mask,
    pub(crate) violation: Option<Violation>,
}

/// The write enables of a switch's units, and what it puts on its links.
#[derive(Debug, Clone, Default)]
pub struct Transfers {
    /// Why flits did not move in this cycle.
    pub stalls: Stalls,
    /// More of those, each with its port, by which a bank tells whose it is.
    pub(crate) stalls_at_ports: Vec<Stall>,
    pub(crate) selections: Vec<Selected>,
    pub(crate) holds: Vec<Hold>,
    /// By queue, the place among the holds of its last one, which may be of an earlier cycle.
    places: Vec<u32>,
    /// The input queues whose front flits leave.
    pub(crate) reads: Vec<u32>,
    pub(crate) claims: Vec<Claim>,
    pub(crate) departures: Vec<Departure>,
    pub(crate) credits: Vec<(Port, Vc)>,
    pub(crate) discarded: Vec<Flit>,
    pub(crate) rewritten: Vec<(Flit, Header)>,
}

/// An input queue's packet takes an output VC, which it keeps until its tail.
#[derive(Debug, Clone, Copy)]
pub struct Hold {
    /// The input queue.
    pub queue: usize,
    /// The switch's output.
    pub output: Port,
    /// The virtual channel of that output.
    pub vc: Vc,
    /// The cycles that its allocation takes, of which this is the first.
    pub cycles: u8,
}

/// The route that a head has selected, and its place among the alternatives.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Selected {
    pub queue: usize,
    pub route: Route,
    pub place: u8,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Claim {
    pub head: Flit,
    pub output: Port,
    pub vc: Vc,
    pub head_cycles: u32,
}

impl Wires {
    /// The current cycle.
    pub fn now(&self) -> Cycle {
        self.now
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, now: Cycle) {
        self.now = now;
        self.heads.begin();
        self.flits.begin();
        let transfers = &mut self.transfers;
        transfers.stalls = Stalls::default();
        transfers.stalls_at_ports.clear();
        transfers.selections.clear();
        transfers.holds.clear();
        transfers.reads.clear();
        transfers.claims.clear();
        transfers.departures.clear();
        transfers.credits.clear();
        transfers.discarded.clear();
        transfers.rewritten.clear();
    }
}

impl Transfers {
    /// Sets an input queue's VC state, without taking the output VC.
    #[inline(always)]
    pub fn hold(&mut self, hold: Hold) {
        if self.places.len() <= hold.queue {
            self.places.resize(hold.queue + 1, 0);
        }
        self.places[hold.queue] = self.holds.len() as u32;
        self.holds.push(hold);
    }

    /// Takes an output VC for a packet, which counts as a hop. A lone head spends `head_cycles` in
    /// the switch before it wins the crossbar.
    #[inline(always)]
    pub fn claim(&mut self, head: Flit, output: Port, vc: Vc, head_cycles: u32) {
        self.claims.push(Claim { head, output, vc, head_cycles });
    }

    /// Sends a flit whose packet has [claimed](Self::claim) its output VC, with no crossbar.
    #[inline]
    pub fn depart(&mut self, departure: Departure) {
        self.departures.push(departure);
    }

    /// Drives an input's backward wires.
    #[inline]
    pub fn return_credit(&mut self, input: Port, vc: Vc) {
        self.credits.push((input, vc));
    }

    /// Drops the packet whose tail this is.
    pub fn discard(&mut self, tail: Flit) {
        self.discarded.push(tail);
    }

    /// Gives a flit's packet a new header from the next cycle on.
    pub fn rewrite(&mut self, flit: Flit, header: Header) {
        self.rewritten.push((flit, header));
    }

    /// The output VC that an input queue takes in this cycle, if any.
    #[inline(always)]
    pub fn acquired_by(&self, queue: usize) -> Option<(Port, Vc)> {
        let hold = self.holds.get(*self.places.get(queue)? as usize)?;
        (hold.queue == queue).then_some((hold.output, hold.vc))
    }
}
