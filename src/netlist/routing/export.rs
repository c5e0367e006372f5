//! Writes a design's routes as a file that `routing.table` reads.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;

use super::builders::KEY;
use super::table::REST;
use crate::base::error::{Error, Result};
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{SwitchId, TerminalId};
use crate::netlist::Design;
use crate::netlist::limits::MAX_TEXT_BYTES;
use crate::routing::{Position, start};
use crate::topology::End;

/// Of switches times terminals. A file of more would be too long to read back.
const MAX_ENTRIES: u64 = 1 << 22;

/// The next switch, or none for the destination itself, and the VCs that a packet may take.
type Way = (Option<SwitchId>, u64);

/// What one switch does with the packets for one destination: by the switch that they come from,
/// if any, and their way, the VCs in which they come.
type Seen = BTreeMap<(Option<SwitchId>, Way), u64>;

fn quoted(name: String) -> String {
    serde_json::Value::String(name).to_string()
}

impl Design {
    /// It has only the entries that some packet can use.
    pub(crate) fn table_text(&self) -> Result<String> {
        let design = self.original();
        let Self { graph, routing, routes, .. } = design;
        let refuse = |why: &str| {
            Error::new(format!("`{}` cannot be written as a table, as {why}", routes.name)).at(KEY)
        };
        let too_large = "the file would be too long to read back";
        let obstacles = [
            (design.routes_adaptively(), "it is adaptive"),
            (self.distinct_copies().count() > 1, "the network's copies have different routes"),
            (routes.central.is_some(), "a controller chooses the paths"),
            (routing.vias() > 1 && !routing.takes_turns(), "each packet draws its own path"),
            (!routes.class_channels.is_empty(), "each class has its own `class_channels`"),
            (u64::from(graph.switches()) * u64::from(graph.terminals()) > MAX_ENTRIES, too_large),
        ];
        if let Some((_, why)) = obstacles.into_iter().find(|it| it.0) {
            return Err(refuse(why));
        }
        let mut tables = vec![Vec::new(); graph.switches() as usize];
        for destination in 0..graph.terminals() {
            for (table, seen) in tables.iter_mut().zip(design.ways_to(destination)) {
                if seen.keys().filter(|it| it.0.is_none()).count() > 1 {
                    return Err(refuse("a packet's way depends on its source"));
                }
                table.extend(design.entry(&seen, destination).map(|entry| (destination, entry)));
            }
        }
        let mut text = format!(
            "# The routes of `{}`, for `routing.table = {{ file = \"...\" }}`.\n\
             # Each switch has an entry for each destination terminal that is not its own.\n",
            routes.name
        );
        for (switch, table) in (0..).zip(&tables).filter(|it| !it.1.is_empty()) {
            _ = writeln!(text, "\n[{}]", quoted(graph.switch_name(switch)));
            // Where pairs have no route, `rest` could lead them astray.
            let counts = table.iter().map(|it| &it.1).sorted().dedup_with_count();
            let rest = counts.max().filter(|it| it.0 > 1 && routes.reach.is_none()).map(|it| it.1);
            for (destination, entry) in table.iter().filter(|it| Some(&it.1) != rest) {
                _ = writeln!(text, "{destination} = {entry}");
            }
            rest.iter().for_each(|entry| _ = writeln!(text, "{REST} = {entry}"));
        }
        if text.len() > MAX_TEXT_BYTES / 2 { Err(refuse(too_large)) } else { Ok(text) }
    }

    /// By switch.
    fn ways_to(&self, destination: TerminalId) -> Vec<Seen> {
        let (graph, all) = (&self.graph, low_bits(self.routes.channels));
        let has_route =
            |&it: &_| self.routes.reach.as_ref().is_none_or(|reach| reach.joins(it, destination));
        let starts = (0..graph.terminals()).filter(has_route).map(|source| start(graph, source));
        let strays = (0..graph.switches()).filter(|_| self.misroutes()).map(Position::fresh);
        let mut pending: Vec<_> = starts.chain(strays).map(|at| (None, at, all)).collect();
        let mut seen = vec![Seen::new(); graph.switches() as usize];
        let mut taken = vec![0; graph.links().len()];
        while let Some((from, at, channels)) = pending.pop() {
            for channel in ones(channels).map(|it| it as u8) {
                let header = Header { destination, ..Header::default() };
                let route = self.routing.route(Position { channel, ..at }, &header);
                let Some(link) = graph.outputs(at.switch).nth(route.output.into()) else {
                    continue;
                };
                let way = match graph.links()[link].to {
                    End::Terminal(_) => (None, all),
                    End::Switch(switch, input) => {
                        let new = route.channels & all & !taken[link];
                        pending.push((
                            Some(at.switch),
                            Position { switch, input, channel: 0 },
                            new,
                        ));
                        taken[link] |= new;
                        (Some(switch), route.channels & all)
                    }
                };
                *seen[at.switch as usize].entry((from, way)).or_default() |= 1 << channel;
            }
        }
        seen
    }

    /// `None` if no packet passes, or the destination is the switch's own.
    fn entry(&self, seen: &Seen, destination: TerminalId) -> Option<String> {
        let name = |switch| quoted(self.graph.switch_name(switch));
        let list = |mask| format!("[{}]", ones(mask).format(", "));
        let keys = |(to, channels): Way| {
            let to =
                to.map_or_else(|| quoted(self.graph.node_name(End::Terminal(destination))), name);
            let is_any = channels == low_bits(self.routes.channels);
            if is_any {
                format!("to = {to}")
            } else {
                format!("to = {to}, channels = {}", list(channels))
            }
        };
        let &(_, usual) = seen.keys().next()?;
        let plain = match usual {
            (None, _) => return None,
            (Some(to), channels) if channels == low_bits(self.routes.channels) => name(to),
            _ => format!("{{ {} }}", keys(usual)),
        };
        let case = |(&(from, way), &channels): (&(Option<SwitchId>, Way), &u64)| {
            let has_others = seen.keys().filter(|it| it.0 == from).count() > 1;
            let only = if has_others {
                format!("from_channels = {}, ", list(channels))
            } else {
                String::new()
            };
            Some(format!("{{ from = {}, {only}{} }}, ", name(from?), keys(way)))
        };
        let cases: String = seen.iter().filter(|it| it.0.1 != usual).filter_map(case).collect();
        Some(if cases.is_empty() { plain } else { format!("[{cases}{plain}]") })
    }
}
