//! Pairs of terminals that have no route, which is no fault while they do not talk.

use std::sync::Arc;

use super::RoutingSpec;
use super::builders::KEY;
use crate::base::TerminalId;
use crate::base::error::Result;
use crate::base::packet::Header;
use crate::config::error::{Checked, ConfigError};
use crate::netlist::Design;
use crate::routing::{Reach, Search, start, walk};
use crate::topology::End;
use crate::traffic::message::Message;
use crate::traffic::synthetic::Traffic;

impl RoutingSpec {
    /// `None` if every pair has a route.
    pub(super) fn reach(&self, design: &Design) -> Checked<Option<Arc<Reach>>> {
        let (graph, misroutes) = (&design.graph, design.misroutes());
        if misroutes && !graph.joins_all_switches() {
            return Err(ConfigError::new("network", "a misrouted flit could find no way back")
                .remedy("add links, so that every switch reaches every other"));
        }
        if let Some(table) = &self.table {
            let reach = table.reach(graph, design.routes.channels, misroutes);
            let reach = reach.map_err(|refusal| refusal.within("routing.table"))?;
            if reach.is_some() && self.recovery.is_some() {
                return Err(ConfigError::clash(
                    "routing.recovery",
                    "a table that leaves pairs out",
                ));
            }
            return Ok(reach.map(Arc::new));
        }
        if design.routes.is_only_billed || graph.joins_all_terminals() {
            return Ok(None);
        }
        if u64::from(graph.terminals()) * graph.links().len() as u64 > 2 * Search::MAX_STEPS {
            return Err(ConfigError::new(
                KEY,
                "there are too many pairs to find those without a path",
            )
            .remedy("use a smaller network, or join all its terminals"));
        }
        Ok(Reach::of_links(graph).map(Arc::new))
    }
}

impl Design {
    /// Refuses a message that could not reach all its receivers.
    #[inline]
    pub(crate) fn check_has_route(&self, message: &Message) -> Result<()> {
        self.check_route(message).map_err(ConfigError::at_key)
    }

    /// The same for all that the sources may send, and their replies.
    pub(in crate::netlist) fn check_traffic_has_routes(&self) -> Checked<()> {
        let check = |traffic: &Traffic| {
            let senders = (0..self.terminals()).filter(|&it| traffic.pattern.pace(it) > 0.0);
            for source in senders {
                for destination in traffic.pattern.destinations(source) {
                    self.check_route(&Message::new(source, destination, 0))?;
                    if traffic.replies().next().is_some() {
                        self.check_route(&Message::new(destination, source, 0))?;
                    }
                }
            }
            Ok(())
        };
        self.all_traffic().filter(|_| self.routes.reach.is_some()).try_for_each(check)
    }

    #[inline]
    fn check_route(&self, message: &Message) -> Checked<()> {
        let Some(reach) = &self.routes.reach else { return Ok(()) };
        let stray = self.groups.receivers(message).find(|&it| !reach.joins(message.source, it));
        stray.map_or(Ok(()), |it| Err(self.original().no_route(message.source, it)))
    }

    #[cold]
    fn no_route(&self, source: TerminalId, destination: TerminalId) -> ConfigError {
        let (graph, pair) = (&self.graph, format!("terminal {source} to terminal {destination}"));
        let [first, last] = [graph.entry(source).0, graph.exit(destination).0];
        if graph.distances_from(first)[last as usize] == u16::MAX {
            let [from, to] = [first, last].map(|it| graph.switch_name(it));
            let message =
                format!("no path leads from `{from}` to `{to}`, and traffic goes from {pair}");
            return ConfigError::new("network", message)
                .remedy("add a link, or keep the traffic to other `sources` and `destinations`");
        }
        let header = Header { destination, ..Header::default() };
        let links = walk(graph, &*self.routing, start(graph, source), header);
        let end = links.take(graph.links().len()).last().map(|it| graph.links()[it.0].to);
        let switch = if let Some(End::Switch(switch, _)) = end { switch } else { first };
        ConfigError::new("", format!("packets from {pair} find no entry here"))
            .remedy(format!("give `{destination}` an entry that leads to it"))
            .under(graph.switch_name(switch))
            .within("routing.table")
    }
}
