//! A graph as DOT or GraphML gives it, with nodes and edges that are listed apart.

use std::collections::HashMap;
use std::num::NonZeroU16;
use std::path::Path;

use itertools::Itertools;

use super::{Edge, Wiring, join, rows};
use crate::base::SwitchId;
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::config::values::check_name;
use crate::netlist::limits::MAX_LISTED_LINKS;
use crate::topology::Overrides;

#[derive(Default)]
pub struct Drawing {
    /// In the order of first mention.
    pub nodes: Vec<Node>,
    places: HashMap<String, usize>,
    edges: Vec<DrawnEdge>,
}

pub struct Node {
    pub id: String,
    pub label: Option<String>,
    /// Whether it only holds other nodes.
    pub is_group: bool,
}

#[derive(Clone, Copy)]
pub struct DrawnEdge {
    pub ends: [usize; 2],
    pub is_directed: bool,
    /// From the first end to the second, and back.
    pub own: [Overrides; 2],
    pub line: Option<u64>,
}

impl Node {
    /// Its number, if it is a terminal as `inspect --dot` writes one.
    fn terminal(&self) -> Option<usize> {
        let number = self.id.strip_prefix('t')?;
        (self.label.as_ref()?.strip_prefix("terminal")? == number).then(|| number.parse().ok())?
    }
}

impl Drawing {
    /// A node's place. One that is new is added.
    pub fn node(&mut self, id: &str) -> usize {
        *self.places.entry(id.into()).or_insert_with(|| {
            self.nodes.push(Node { id: id.into(), label: None, is_group: false });
            self.nodes.len() - 1
        })
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn add(&mut self, drawn: DrawnEdge) -> Result<()> {
        if self.edges.len() as u64 == MAX_LISTED_LINKS {
            return Err(Error::new(format!("the graph has more than {MAX_LISTED_LINKS} edges")));
        }
        self.edges.push(drawn);
        Ok(())
    }

    /// Keeps the first of the edges between two nodes.
    pub fn drop_repeats(&mut self) {
        let key = |&DrawnEdge { ends: [a, b], is_directed, .. }: &DrawnEdge| match is_directed {
            true => [a, b],
            false => [a.min(b), a.max(b)],
        };
        self.edges = self.edges.iter().copied().unique_by(key).collect();
    }

    /// `one_way` overrides the directions of the edges.
    pub fn wiring<'a>(self, path: &Path, one_way: Option<bool>) -> Result<Wiring<'a>> {
        let terminals = self.nodes.iter().map(Node::terminal).collect_vec();
        let is_ours = terminals.iter().any(Option::is_some);
        let mut has_edge = vec![false; self.nodes.len()];
        self.edges.iter().flat_map(|drawn| drawn.ends).for_each(|node| has_edge[node] = true);
        let is_switch =
            |&it: &usize| terminals[it].is_none() && (has_edge[it] || !self.nodes[it].is_group);
        let mut switches = (0..self.nodes.len()).filter(is_switch).collect_vec();
        // Graphviz may have put our nodes in another order.
        let mark = if is_ours { "s" } else { "" };
        let number = |it: usize| rows::whole(self.nodes[it].id.strip_prefix(mark)?);
        let are_numbered = switches.iter().all(|&it| number(it).is_some());
        if are_numbered {
            switches.sort_by_key(|&it| number(it));
        }
        let name = |&it: &usize| match (&self.nodes[it].label, number(it)) {
            (Some(label), _) if is_ours => label.clone(),
            (_, Some(number)) if are_numbered => format!("s{number}"),
            _ => self.nodes[it].id.clone(),
        };
        let names = switches.iter().map(name).collect_vec();
        names.iter().try_for_each(|name| check_name("", name).map_err(|refusal| refusal.error))?;
        if let Some(name) = names.iter().duplicates().next() {
            return Err(Error::new(format!("two nodes stand for the switch `{}`", shown(name))));
        }
        let mut ids = vec![0; self.nodes.len()];
        (0..).zip(switches).for_each(|(id, node)| ids[node] = id);

        let is_hop = |drawn: &&DrawnEdge| drawn.ends.iter().all(|&end| terminals[end].is_none());
        let edge = |drawn: &DrawnEdge| Edge {
            ends: drawn.ends.map(|end| ids[end]),
            there: drawn.own[0],
            back: (!one_way.unwrap_or(drawn.is_directed)).then_some(drawn.own[1]),
            has_reverse: drawn.is_directed && !is_ours,
            line: drawn.line,
        };
        let edges = self.edges.iter().filter(is_hop).map(edge).collect_vec();
        if edges.is_empty() && !is_ours || names.is_empty() {
            return Err(Error::new("the graph has no edges between switches"));
        }
        let mut wiring = join(path, names, &edges)?;
        self.attach(&terminals, &ids, &mut wiring)?;
        Ok(wiring)
    }

    /// Gives the wiring the terminals that are drawn. Both lists are by node.
    fn attach(
        &self,
        numbers: &[Option<usize>],
        ids: &[SwitchId],
        wiring: &mut Wiring,
    ) -> Result<()> {
        let flaw = |terminal| {
            Error::new(format!("terminal {terminal} does not have one link each way to a switch"))
                .remedy("number the terminals from 0, and give each one edge with `dir=none`")
        };
        // By terminal, where it sends to and where it receives from.
        let mut links = vec![[const { Vec::new() }; 2]; numbers.iter().flatten().count()];
        for drawn in &self.edges {
            for (side, terminal) in (0..2).filter_map(|it| Some((it, numbers[drawn.ends[it]]?))) {
                let other = drawn.ends[1 - side];
                let ways = links.get_mut(terminal).filter(|_| numbers[other].is_none());
                let ways = ways.ok_or_else(|| flaw(terminal))?;
                for way in (0..2).filter(|&way| way == side || !drawn.is_directed) {
                    ways[way].push((ids[other], drawn.own[0].cycles));
                }
            }
        }
        for (terminal, [entries, exits]) in links.iter().enumerate() {
            let (&[(entry, cycles)], &[(exit, _)]) = (&entries[..], &exits[..]) else {
                return Err(flaw(terminal));
            };
            wiring.terminals.push(entry);
            wiring.exits.push(exit);
            wiring.nodes[entry as usize].terminal_cycles.push(cycles.map_or(0, NonZeroU16::get));
        }
        if wiring.exits == wiring.terminals {
            wiring.exits.clear();
        }
        Ok(())
    }
}
