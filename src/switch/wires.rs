//! What combinational logic decides in one cycle.

use crate::component::allocator::Matching;
use crate::component::arbiter::Bid;

/// The write enables of a switch's clock edge. One set serves each switch in turn.
#[derive(Debug, Default)]
pub struct Wires {
    /// The lanes whose heads are part-way through a stage of several cycles.
    pub(super) waiting: Vec<usize>,
    /// The lanes whose front flits may bid.
    pub(super) ready: Vec<usize>,
    /// Heads' requests for an output's channels, and then the grants.
    pub(super) channels: Matching,
    /// Flits' requests to cross the switch, and then the grants.
    pub(super) crossbar: Matching,
    /// Working space, which carries nothing from one use to the next.
    pub(super) bids: Vec<Bid>,
    /// A bit for each lane.
    pub(super) served: Vec<u64>,
}

impl Wires {
    #[inline(always)]
    pub(super) fn begin(&mut self) {
        self.waiting.clear();
        self.channels.begin();
        self.crossbar.begin();
    }
}
