//! Several copies of a network side by side, and several links for each terminal.
//!
//! To the graph each of a terminal's links is a terminal of its own, an *endpoint*. With N
//! terminals, endpoint e belongs to terminal e % N, and those of copy 0 come first.

use std::sync::Arc;

use super::{End, Graph, GraphBuilder, Link, Shape, Subnetwork};

/// How a copy lies beside the original.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    Alike,
    /// Every link runs the other way, so each switch's inputs are the original's outputs.
    Mirrored,
}

impl Graph {
    /// The original's ports keep their numbers. A terminal's further ports follow them.
    pub fn copied(&self, copies: &[Orientation], ports: u32) -> Self {
        let (switches, terminals) = (self.switches(), self.terminals());
        let mut builder = GraphBuilder::shaped(self.shape.clone(), switches * copies.len() as u32);
        for (copy, &kind) in (0..).zip(copies) {
            let moved = |end| match end {
                End::Switch(switch, port) => End::Switch(copy * switches + switch, port),
                End::Terminal(terminal) => End::Terminal(copy * ports * terminals + terminal),
            };
            for &link in &self.links {
                let ends = if kind == Orientation::Mirrored {
                    [link.to, link.from]
                } else {
                    [link.from, link.to]
                };
                let [from, to] = ends.map(moved);
                builder.place(Link { from, to, ..link });
            }
            for terminal in 0..terminals {
                let [entry, exit] = [self.entry(terminal), self.exit(terminal)];
                for port in 1..ports {
                    let endpoint = (copy * ports + port) * terminals + terminal;
                    builder.attach(endpoint, copy * switches + entry.0, copy * switches + exit.0);
                }
            }
        }
        let mut graph = Self { original: Some(Arc::new(self.clone())), ..builder.finish() };
        for endpoint in 0..graph.terminals() {
            let link = self.links[self.leaving(End::Terminal(endpoint % terminals))];
            graph.complete_terminal(endpoint, link.overrides());
        }
        graph
    }

    /// With every link the other way, so each switch's inputs and outputs change places.
    pub fn reversed(&self) -> Self {
        let mut shape = self.shape.clone();
        if let Shape::OneWayTorus(torus) = &mut shape {
            torus.runs_up = !torus.runs_up;
        }
        let mut builder = GraphBuilder::shaped(shape, self.switches());
        for &link in &self.links {
            builder.place(Link { from: link.to, to: link.from, ..link });
        }
        let reversed = |it: &Subnetwork| Subnetwork { graph: it.graph.reversed().into(), ..*it };
        Self {
            names: self.names.clone(),
            subnetworks: self.subnetworks.iter().map(reversed).collect(),
            placements: self.placements.clone(),
            ..builder.finish()
        }
    }

    /// The first copy, with one link each way for each terminal.
    pub fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    pub fn copies(&self) -> u32 {
        self.switches() / self.original().switches()
    }

    /// The most inputs or outputs that a switch would have with some ports for each terminal.
    pub fn most_ports_with(&self, ports: u32) -> u64 {
        let count = |links: &mut dyn Iterator<Item = usize>| -> u64 {
            links.map(|link| self.links[link].hop().map_or(ports.into(), |_| 1)).sum()
        };
        let both = |it| count(&mut self.inputs(it)).max(count(&mut self.outputs(it)));
        (0..self.switches()).map(both).max().unwrap_or(0)
    }
}
