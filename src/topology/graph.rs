//! A network as ports joined by one-way links.

use std::num::{NonZeroU8, NonZeroU16};
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::grid::Grid;
use super::{Overrides, Placement, Shape, Subnetwork};
use crate::base::{Port, SwitchId, TerminalId};

/// A one-way link's number. Those that leave switches come first, in the order of their switches
/// and ports; then those that leave terminals.
pub type LinkId = usize;

/// A `[link_type.NAME]`, by its place among the names, from 1.
pub type LinkTypeId = NonZeroU8;

/// One end of a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Switch(SwitchId, Port),
    Terminal(TerminalId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub from: End,
    pub to: End,
    /// Its own delay, if it does not take the netlist's.
    pub cycles: Option<NonZeroU16>,
    /// Its own payload wires, if it has fewer than a flit's width.
    pub width: Option<NonZeroU16>,
    pub link_type: Option<LinkTypeId>,
    /// Whether it is one direction of a two-way link.
    pub two_way: bool,
}

impl Link {
    pub fn overrides(&self) -> Overrides {
        Overrides { cycles: self.cycles, width: self.width, link_type: self.link_type }
    }

    /// The switches at its two ends, unless it is a terminal's link.
    pub fn hop(&self) -> Option<(SwitchId, SwitchId)> {
        match (self.from, self.to) {
            (End::Switch(from, _), End::Switch(to, _)) => Some((from, to)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Graph {
    pub(super) links: Vec<Link>,
    /// For each switch and one more, the first link that leaves it.
    pub(super) first_output: Vec<u32>,
    /// For each switch and one more, where its inputs start in `by_receiver`.
    pub(super) first_input: Vec<u32>,
    /// The links in the order of the inputs that they reach, then of the terminals.
    pub(super) by_receiver: Vec<u32>,
    pub(super) shape: Shape,
    /// Those of an irregular network's switches. A generator's follow from its shape.
    pub(super) names: Vec<String>,
    /// The generated networks that are placed in it, in the order of their switches.
    pub(super) subnetworks: Vec<Subnetwork>,
    pub(super) placements: Vec<Placement>,
    /// If it is made of copies, or its terminals have several ports.
    pub(super) original: Option<Arc<Graph>>,
}

impl Graph {
    pub fn switches(&self) -> u32 {
        self.first_output.len() as u32 - 1
    }

    pub fn terminals(&self) -> u32 {
        self.links.len() as u32 - self.first_output[self.switches() as usize]
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn set_cycles(&mut self, link: LinkId, cycles: Option<NonZeroU16>) {
        self.links[link].cycles = cycles;
    }

    /// Gives a link each property that it does not have yet.
    pub fn complete(&mut self, link: LinkId, own: Overrides) {
        let link = &mut self.links[link];
        link.cycles = link.cycles.or(own.cycles);
        link.width = link.width.or(own.width);
        link.link_type = link.link_type.or(own.link_type);
    }

    /// The same for a terminal's two links.
    pub fn complete_terminal(&mut self, terminal: TerminalId, own: Overrides) {
        let end = End::Terminal(terminal);
        for link in [self.leaving(end), self.reaching(end)] {
            self.complete(link, own);
        }
    }

    /// The links that leave a switch, in the order of its outputs.
    #[inline]
    pub fn outputs(&self, switch: SwitchId) -> Range<LinkId> {
        self.first_output[switch as usize] as usize..self.first_output[switch as usize + 1] as usize
    }

    /// The links that reach a switch, in the order of its inputs.
    pub fn inputs(&self, switch: SwitchId) -> impl ExactSizeIterator<Item = LinkId> {
        let inputs = self.first_input[switch as usize]..self.first_input[switch as usize + 1];
        inputs.map(|input| self.by_receiver[input as usize] as usize)
    }

    /// The links that reach or leave a switch.
    pub fn links_of(&self, switch: SwitchId) -> impl Iterator<Item = LinkId> {
        self.inputs(switch).chain(self.outputs(switch))
    }

    /// The first link from one switch to another.
    pub fn link_between(&self, hop: (SwitchId, SwitchId)) -> Option<LinkId> {
        self.outputs(hop.0).find(|&link| self.links[link].hop() == Some(hop))
    }

    /// Each hop once: of a two-way link, the direction that leaves the lower switch.
    pub fn hops(&self) -> impl Iterator<Item = LinkId> + Clone {
        let counts = |link: &Link| link.hop().is_some_and(|(from, to)| !link.two_way || from < to);
        (0..self.links.len()).filter(move |&link| counts(&self.links[link]))
    }

    /// A hop and, if it is two-way, its other direction. Parallel links pair up in their order.
    pub fn both_ways(&self, link: LinkId) -> impl Iterator<Item = LinkId> {
        let parallel = |hop: (SwitchId, SwitchId)| {
            let is_alike = move |&it: &LinkId| self.links[it].hop() == Some(hop);
            self.outputs(hop.0).filter(is_alike).filter(|&it| self.links[it].two_way)
        };
        let back = self.links[link].hop().and_then(|(from, to)| {
            parallel((to, from)).nth(parallel((from, to)).position(|it| it == link)?)
        });
        std::iter::once(link).chain(back)
    }

    /// Numbers the ends at which links arrive: every switch's inputs, then the terminals.
    #[inline]
    pub fn receiver(&self, end: End) -> usize {
        Self::number(&self.first_input, end)
    }

    /// The link that leaves from an end.
    #[inline]
    pub fn leaving(&self, end: End) -> LinkId {
        Self::number(&self.first_output, end)
    }

    /// The link that arrives at an end.
    pub fn reaching(&self, end: End) -> LinkId {
        self.by_receiver[self.receiver(end)] as usize
    }

    #[inline]
    pub(super) fn number(firsts: &[u32], end: End) -> usize {
        match end {
            End::Switch(switch, port) => firsts[switch as usize] as usize + usize::from(port),
            End::Terminal(terminal) => firsts[firsts.len() - 1] as usize + terminal as usize,
        }
    }

    /// The switch and input that a terminal sends to.
    pub fn entry(&self, terminal: TerminalId) -> (SwitchId, Port) {
        Self::switch_end(self.links[self.leaving(End::Terminal(terminal))].to)
    }

    /// The switch and output that a terminal receives from.
    pub fn exit(&self, terminal: TerminalId) -> (SwitchId, Port) {
        Self::switch_end(self.links[self.reaching(End::Terminal(terminal))].from)
    }

    /// Whether a terminal sends to the switch that it receives from.
    pub fn has_one_switch(&self, terminal: TerminalId) -> bool {
        self.entry(terminal).0 == self.exit(terminal).0
    }

    /// Every terminal's [`exit`](Self::exit).
    pub fn exits(&self) -> Vec<(SwitchId, Port)> {
        (0..self.terminals()).map(|terminal| self.exit(terminal)).collect()
    }

    fn switch_end(end: End) -> (SwitchId, Port) {
        match end {
            End::Switch(switch, port) => (switch, port),
            End::Terminal(_) => unreachable!("the builder joins terminals only to switches"),
        }
    }

    /// The length of each ring, if it is a torus or has one as a subnetwork.
    pub fn rings(&self) -> impl Iterator<Item = u32> {
        let graphs = self.subnetworks().iter().map(|it| &*it.graph).chain([self]);
        let tori = graphs.filter_map(|graph| graph.original().grid()).filter(|grid| grid.torus);
        tori.flat_map(|torus| torus.dims.iter().copied()).filter(|&size| size > 2)
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The mesh or torus that it is, with no link more or less.
    pub fn grid(&self) -> Option<&Grid> {
        match &self.shape {
            Shape::Grid(grid) if self.original.is_none() => Some(grid),
            _ => None,
        }
    }

    /// A switch's name: the netlist's own, or `s` and its coordinates, as in `s3_4`.
    pub fn switch_name(&self, switch: SwitchId) -> String {
        if let Some(original) = &self.original {
            let name = original.switch_name(switch % original.switches());
            return match switch / original.switches() {
                0 => name,
                copy => format!("{name}_copy{copy}"),
            };
        }
        if let Some(name) = self.names.get(switch as usize) {
            return name.clone();
        }
        format!("s{}", self.shape.generator().address(switch).iter().format("_"))
    }

    /// An end of every switch, then every terminal.
    pub fn nodes(&self) -> impl Iterator<Item = End> {
        let switches = (0..self.switches()).map(|switch| End::Switch(switch, 0));
        switches.chain((0..self.terminals()).map(End::Terminal))
    }

    /// The name of the switch or terminal at an end.
    pub fn node_name(&self, end: End) -> String {
        match end {
            End::Switch(switch, _) => self.switch_name(switch),
            End::Terminal(endpoint) => {
                let terminals = self.original().terminals();
                match (endpoint % terminals, endpoint / terminals) {
                    (terminal, 0) => format!("terminal{terminal}"),
                    (terminal, port) => format!("terminal{terminal}_port{port}"),
                }
            }
        }
    }
}
