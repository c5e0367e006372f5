//! The elastic buffer. RTL: `flitwise_elastic_buffer`.

use super::arbiter::{Arbiter, Duty, RoundRobin};
use super::cost::Price;
use super::cost::logic::*;
use super::describe::{Cell, Name, Reader};
use super::fifo::{FifoBank, FifoShape, Placement};
use crate::base::Vc;
use crate::base::flit::Flit;
use crate::base::mask::low_bits;

/// A stage of a link that keeps a flit which the next stage is not ready for.
///
/// State: a FIFO for each VC, and a round-robin arbiter among them. Timing: one edge. Its ready
/// wires come straight from its registers, so it needs a second slot for the flit that is already
/// coming when it stalls. Cost: the FIFOs, the arbiter and a multiplexer.
#[derive(Debug, Clone)]
pub struct ElasticBuffer {
    fifos: FifoBank,
    arbiter: RoundRobin,
    channels: u8,
    slots: u32,
    /// By VC.
    valid: u64,
    ready: u64,
}

impl ElasticBuffer {
    /// Of each VC, in a stage that follows another.
    pub const SLOTS: u32 = 2;

    pub fn new(channels: u8, slots: u32) -> Self {
        let (fifos, arbiter) = (FifoBank::new(channels.into()), RoundRobin::default());
        Self { fifos, arbiter, channels, slots, valid: 0, ready: low_bits(channels) }
    }

    /// The VCs that can take a flit at this edge, as a mask.
    #[inline]
    pub fn ready(&self) -> u64 {
        self.ready
    }

    pub fn count(&self, vc: Vc) -> u32 {
        self.fifos.count(vc.into())
    }

    /// The flit that leaves in this cycle, if the next stage is `ready` for some VCs.
    #[inline]
    pub fn leaving(&self, ready: u64) -> Option<(Vc, Flit)> {
        let vc = (self.valid & ready != 0).then(|| self.arbiter.first_of(self.valid & ready))?;
        Some((vc as Vc, self.fifos.front(vc)))
    }

    /// The clock edge at which a flit enters.
    pub fn push(&mut self, vc: Vc, flit: Flit) {
        self.fifos.push(vc.into(), flit);
        self.valid |= 1 << vc;
        self.ready &= !(u64::from(self.count(vc) == self.slots) << vc);
    }

    /// The clock edge at which one leaves.
    pub fn pop(&mut self, vc: Vc) {
        self.fifos.pop(vc.into());
        self.arbiter.granted(vc.into());
        self.valid &= !(u64::from(self.count(vc) == 0) << vc);
        self.ready |= 1 << vc;
    }

    /// `width` is that of a flit.
    pub fn describe(&self, reader: &mut dyn Reader, name: Name, width: u32) {
        let vcs = usize::from(self.channels);
        let price =
            |_: &_, _| Price::of(f64::from(width) * selector(vcs as f64) + decoder(vcs as f64));
        let shape = FifoShape { placement: Placement::Aside, ..FifoShape::new(width, self.slots) };
        reader.instance(name, Cell::new(&price), |reader| {
            (0..vcs).for_each(|vc| self.fifos.describe(reader, ("vc", vc), vc, shape));
            Duty::repeated(vcs, 1).describe(reader, "arbiter".into(), &self.arbiter);
        });
    }
}
