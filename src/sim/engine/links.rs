//! The links that some switches and terminals drive, with what is in flight on them.

use super::calendar::{Calendar, Pipe};
use crate::base::flit::Flit;
use crate::base::packet::{Header, Packets, PathLength};
use crate::base::{Cycle, Vc};
use crate::switch::wires::Transfers;
use crate::topology::LinkId;

#[derive(Debug)]
pub struct Links {
    /// By link.
    pub forward: Vec<Forward>,
    /// The credits' way back, by the end at which a link's flits arrive.
    pub backward: Vec<Pipe>,
    pub flits: Calendar<Flit>,
    pub credits: Calendar<()>,
    /// The tails of the packets that were dropped in this cycle.
    pub discarded: Vec<Flit>,
    /// The packets that take new headers at the end of this cycle.
    pub rewritten: Vec<(Flit, Header)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Forward {
    pub pipe: Pipe,
    /// The flits sent so far.
    pub carried: u64,
    /// The packets that have been routed onto it.
    pub packets: u64,
}

/// Where one bank's ports are among the [`Links`].
#[derive(Debug, Clone, Copy)]
pub struct FirstPorts {
    pub input: u32,
    pub output: u32,
}

impl Links {
    #[inline(always)]
    pub fn send(&mut self, now: Cycle, link: LinkId, vc: Vc, flit: Flit) {
        let link = &mut self.forward[link];
        link.carried += 1;
        self.flits.send(now, link.pipe, vc, flit);
    }

    #[inline(always)]
    pub fn return_credit(&mut self, now: Cycle, receiver: usize, vc: Vc) {
        self.credits.send(now, self.backward[receiver], vc, ());
    }

    /// Takes what one bank has sent in this cycle.
    #[inline(never)]
    pub fn post(
        &mut self,
        now: Cycle,
        first: FirstPorts,
        transfers: &Transfers,
        packets: &Packets,
    ) {
        let link = |output| first.output as usize + usize::from(output);
        for claim in &transfers.claims {
            let Forward { pipe, packets: routed, .. } = &mut self.forward[link(claim.output)];
            *routed += 1;
            let propagation = Cycle::from(claim.head_cycles) + pipe.delay();
            packets.extend_path_length(
                claim.head.packet(),
                PathLength { hops: pipe.ends_at_switch().into(), propagation },
            );
        }
        for departure in &transfers.departures {
            self.send(now, link(departure.output), departure.vc, departure.flit);
        }
        for &(input, vc) in &transfers.credits {
            self.return_credit(now, first.input as usize + usize::from(input), vc);
        }
        if !transfers.discarded.is_empty() || !transfers.rewritten.is_empty() {
            self.discarded.extend(&transfers.discarded);
            self.rewritten.extend(&transfers.rewritten);
        }
    }
}
