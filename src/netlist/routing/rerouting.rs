//! The routes that take the netlist's place while something has failed.

use std::sync::Arc;

use bitvec::slice::BitSlice;

use super::cache::{CACHE, Key};
use crate::config::error::{Checked, ConfigError};
use crate::netlist::Design;
use crate::routing::{Routing, Rules, Search};

impl Design {
    /// Tables that avoid some links. Terminals that they cannot join safely are left apart.
    pub(crate) fn routing_without(&self, failed: &BitSlice) -> Arc<dyn Routing> {
        let search = Search { graph: &self.graph, link_cycles: self.link.cycles, failed };
        let (waits, name) = (self.can_deadlock(), "rerouting");
        let routing = self.routes.for_each_class(|channels| {
            let common = Key::of(&self.graph, channels, self.link.cycles, waits);
            CACHE.get(Key { name, failed: failed.into(), ..common }, || {
                Ok(Arc::new(match waits {
                    true => search.safe(channels).table,
                    false => search.fill(Rules::Balanced).table,
                }))
            })
        });
        let routing = routing.ok().expect("these searches refuse nothing");
        self.over_parallel_links(routing, failed, false)
    }

    /// Refuses a network with faults that is too large for those tables.
    pub(in crate::netlist) fn check_rerouting(&self) -> Checked<()> {
        let search = Search { graph: &self.graph, link_cycles: 1, failed: BitSlice::empty() };
        let is_needed = self.routes.reroutes && !self.outages.is_empty();
        if is_needed && !search.fits(Rules::UpDown { layers: 1, channels: 1 }) {
            return Err(ConfigError::new(
                "fault",
                "the tables that avoid a fault would be too large",
            )
            .remedy("use a smaller network, or add `routing.reroute = false`"));
        }
        Ok(())
    }
}
