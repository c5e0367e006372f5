//! Chooses a table that is free of deadlock, for any graph.

use super::proof::Fabric;
use super::search::Found;
use super::{Position, Route, Routing, Rules, Search, Table};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::{Graph, LinkId};

/// More layers are tried only to shorten paths while a search stays within this many steps.
const AFFORDABLE_STEPS: u64 = 1 << 28;

/// One in so many destinations is tried for a dependency cycle before the rest.
const EARLY_SHARE: u32 = 16;

/// A table that cannot deadlock.
#[derive(Debug)]
pub struct Safe {
    pub table: Table,
    /// False if it leaves terminals apart that the links join, for want of channels.
    pub is_complete: bool,
    /// By link, the pairs of terminals that take it.
    pub loads: Vec<u64>,
}

/// A table whose packets all take the first of parallel links. If that is safe, any spread is.
#[derive(Debug)]
struct Merged<'a> {
    graph: &'a Graph,
    table: &'a Table,
    firsts: Vec<LinkId>,
}

impl Routing for Merged<'_> {
    fn route(&self, at: Position, header: &Header) -> Route {
        let (route, links) = (self.table.route(at, header), self.graph.outputs(at.switch));
        let link = links.clone().nth(route.output.into());
        link.map_or(route, |link| Route {
            output: (self.firsts[link] - links.start) as Port,
            ..route
        })
    }
}

impl Search<'_> {
    /// Shortest paths if they are safe as they are, or else up/down.
    pub fn safe(self, channels: u8) -> Safe {
        let Found { table, pairs, hops, loads, .. } = self.fill(Rules::Balanced);
        if self.begins_safely(Rules::Balanced) && self.is_safe(&table) {
            return Safe { table, is_complete: true, loads };
        }
        drop(table);
        let layered = self.layered(channels, (pairs, hops));
        let plain = self.begins_safely(Rules::LowestPort).then(|| self.fill(Rules::LowestPort));
        let plain = plain.filter(|it| self.is_safe(&it.table));
        let rank = |found: &Found| (pairs - found.pairs, found.hops, found.busiest);
        let best = plain.filter(|plain| rank(plain) <= rank(&layered)).unwrap_or(layered);
        Safe { is_complete: best.pairs == pairs, table: best.table, loads: best.loads }
    }

    pub fn up_down(self, channels: u8) -> Safe {
        let Found { pairs, hops, .. } = self.fill(Rules::Balanced);
        let found = self.layered(channels, (pairs, hops));
        Safe { is_complete: found.pairs == pairs, table: found.table, loads: found.loads }
    }

    /// The fewest layers that join all terminals, if a table of a bearable size has them.
    pub fn layers_needed(self) -> Option<u8> {
        let pairs = self.fill(Rules::Balanced).pairs;
        let rules = |layers| Rules::UpDown { layers, channels: layers };
        let mut bearable = (1..=u64::BITS as u8).take_while(|&layers| self.fits(rules(layers)));
        bearable.find(|&layers| self.fill(rules(layers)).pairs == pairs)
    }

    /// The fewest layers in which all pairs take shortest paths, or as many as can be had.
    fn layered(self, channels: u8, shortest: (u64, u64)) -> Found {
        let rules = |layers| Rules::UpDown { layers, channels };
        let mut found = self.fill(rules(1));
        for layers in (2..=channels).take_while(|&layers| self.fits(rules(layers))) {
            let is_dear = self.size(rules(layers))[1] > AFFORDABLE_STEPS;
            if found.pairs == shortest.0 && (found.hops == shortest.1 || is_dear) {
                break;
            }
            found = self.fill(rules(layers));
        }
        found
    }

    /// Whether the table and its search are within the limits.
    pub fn fits(&self, rules: Rules) -> bool {
        let [entries, steps] = self.size(rules);
        entries <= Table::MAX_ENTRIES && steps <= Self::MAX_STEPS
    }

    /// Most tables that are unsafe show it early, which spares the rest of the search and the proof.
    fn begins_safely(self, rules: Rules) -> bool {
        self.is_safe(&self.fill_first(self.graph.terminals() / EARLY_SHARE, rules).table)
    }

    /// A table without layers takes any channel, so one stands for all.
    fn is_safe(&self, table: &Table) -> bool {
        let links = self.graph.links();
        let fabric = Fabric {
            graph: self.graph,
            channels: vec![1; links.len()],
            fills: links.iter().map(|link| link.hop().is_some()).collect(),
            holds_bus: vec![false; self.graph.switches() as usize],
            classes: vec![1],
            has_faults: true,
            reach: None,
            answers: None,
        };
        let firsts = self.graph.first_parallel_links();
        fabric.prove(&Merged { graph: self.graph, table, firsts }).flaw.is_none()
    }
}
