//! Which designs spread a pair's packets over parallel links.

use std::mem::replace;
use std::sync::Arc;

use bitvec::slice::BitSlice;

use crate::netlist::{Design, partition};
use crate::routing::{OverParallelLinks, Routing, Selection, Share};

impl Design {
    /// `by_length` keeps a packet to links that are as long as the one that the routing chose.
    pub(super) fn over_parallel_links(
        &self,
        routing: Arc<dyn Routing>,
        failed: &BitSlice,
        by_length: bool,
    ) -> Arc<dyn Routing> {
        OverParallelLinks::spread(&self.graph, routing, |id| {
            let link = self.graph.links()[id];
            let cycles = link.cycles.map_or(self.link.cycles, u16::from);
            let share = Share {
                group: if by_length { cycles } else { 0 },
                beats: self.cycles_per_flit(link),
            };
            failed.get(id).is_none_or(|failed| !*failed).then_some(share)
        })
    }

    /// Leaves alone what needs one path for each pair, and switches that choose a link themselves.
    pub(super) fn spread_routing(&mut self, by_length: bool) {
        let is_adaptive = matches!(self.routing.selection(), Selection::MostFree { .. });
        if is_adaptive || self.routes.central.is_some() || self.reduces() {
            return;
        }
        let spread = self.over_parallel_links(self.routing.clone(), BitSlice::empty(), by_length);
        let plain = replace(&mut self.routing, spread);
        // Parts that had a link each would now share them.
        if self.partition.iter().any(|it| partition::check_independence(it, self).is_err()) {
            self.routing = plain;
        }
    }

    /// Whether the switches add up contributions, whose routes must then form a tree.
    pub(super) fn reduces(&self) -> bool {
        self.switch_designs.iter().any(|switch| switch.front.root.is_some())
    }
}
