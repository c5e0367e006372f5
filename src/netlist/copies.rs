//! A terminal with more than one link each way: `network.copies`, `interface.ports`, and the wires
//! on which a memory replies.

use std::sync::Arc;

use itertools::Itertools;

use super::Design;
use super::obstacles::{self, refuse_any, refuse_supervision};
use super::routing::RoutingSpec;
use crate::config::error::{Checked, ConfigError};
use crate::routing::{InCopies, Retrace, Routing};
use crate::switch::design::{Front, MAX_PORTS, SwitchDesign};
use crate::topology::Graph;
use crate::topology::copies::Orientation;
use crate::topology::keys::NetworkSpec;

const REVERSED: &str = "network.reversed_copies";

/// All in which one copy of a network may differ from another.
#[derive(PartialEq)]
pub struct Variant {
    is_reversed: bool,
    order: Vec<usize>,
}

impl Variant {
    /// By copy.
    pub fn of_each(
        network: &NetworkSpec,
        routing: &RoutingSpec,
        design: &Design,
        copies: u32,
    ) -> Checked<Vec<Self>> {
        let reversed = network.reversed_copies.iter().flatten().map(|it| it.0).collect_vec();
        check_exist(REVERSED, &reversed, copies)?;
        if !reversed.is_empty() {
            check_reversible(&design.graph)?;
            refuse_any(REVERSED, &[(routing.has_table(), "`routing.table`")])?;
        }
        let variant = |(copy, order)| Self { is_reversed: reversed.contains(&copy), order };
        Ok((0..).zip(routing.orders(&design.graph, copies)?).map(variant).collect())
    }
}

fn check_exist(key: &str, listed: &[u32], copies: u32) -> Checked<()> {
    let Some(place) = listed.iter().position(|&it| it >= copies) else { return Ok(()) };
    let message = format!("the network's copies are 0 to {}", copies - 1);
    Err(ConfigError::new(&format!("{key}.{place}"), message).remedy("raise `network.copies`"))
}

/// A message may take any copy, so each must join the same terminals.
fn check_reversible(graph: &Graph) -> Checked<()> {
    let is_away = |terminal| !graph.has_one_switch(terminal);
    let (message, remedy) = if graph.links().iter().all(|link| link.two_way) {
        ("every link runs both ways already", "remove the key, or add `network.one_way = true`")
    } else if (0..graph.terminals()).any(is_away) {
        ("needs terminals that send to the switch that they receive from", "remove the key")
    } else if !graph.joins_all_terminals() {
        ("needs a path from every terminal to every other", "add links, or remove the key")
    } else {
        return Ok(());
    };
    Err(ConfigError::new(REVERSED, message).remedy(remedy))
}

impl Design {
    /// The design with the first copy of its network and one port for each terminal.
    pub(crate) fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// The same with any one copy.
    pub(crate) fn copy(&self, copy: u32) -> &Self {
        self.unlike_copies.get(copy as usize).map_or(self.original(), |it| it)
    }

    /// The copies that are like none before them.
    pub(crate) fn distinct_copies(&self) -> impl Iterator<Item = u32> {
        (0..self.unlike_copies.len().max(1) as u32).unique_by(|&it| &raw const *self.copy(it))
    }

    /// On how many links a terminal can send its own messages at once.
    pub(crate) fn links_at_once(&self) -> u32 {
        let takes_turns = self.interface.one_at_a_time || self.has_operations();
        let links = self.graph.terminals() / self.terminals();
        if takes_turns { links.min(self.queues_each() as u32) } else { links }
    }

    /// The whole network. `route` completes the design of one copy, given its order of dimensions.
    pub(super) fn copied(
        self,
        variants: &[Variant],
        route: impl Fn(Self, &[usize]) -> Checked<Self>,
    ) -> Checked<Self> {
        let routed = |design: Self, variant: &Variant| match variant.is_reversed {
            true => route(Self { graph: design.graph.reversed(), ..design }, &variant.order),
            false => route(design, &variant.order),
        };
        if variants.iter().all_equal() {
            return routed(self, &variants[0])?.side_by_side(variants, Vec::new());
        }
        let mut copies: Vec<Arc<Self>> = Vec::new();
        for variant in variants {
            let alike = variants.iter().zip(&copies).find(|it| it.0 == variant);
            copies.push(match alike {
                Some((_, copy)) => copy.clone(),
                None => Arc::new(routed(self.clone(), variant)?),
            });
        }
        // A source writes a header before it knows the copy.
        if !copies.iter().map(|it| (it.routing.vias(), it.routing.selection())).all_equal() {
            return Err(ConfigError::new(REVERSED, "the copies' routings need different headers")
                .remedy("name another `network.routing`"));
        }
        let route_bits = copies.iter().map(|it| it.route_bits).max().unwrap_or(0);
        Self { route_bits, ..Self::clone(&copies[0]) }.side_by_side(variants, copies)
    }

    /// Of the first copy's design.
    fn side_by_side(self, variants: &[Variant], unlike_copies: Vec<Arc<Self>>) -> Checked<Self> {
        let (copies, ports) = (variants.len() as u32, self.interface.ports);
        check_exist("routing.class_copies", &self.routes.class_copies, copies)?;
        if self.interface.one_at_a_time && self.has_operations() {
            return Err(ConfigError::clash("interface.one_at_a_time", "`traffic.operation`"));
        }
        let keys = [
            ("traffic.operation", self.has_operations()),
            ("network.copies", copies > 1),
            ("interface.ports", ports > 1),
        ];
        let Some((key, _)) = keys.into_iter().find(|key| key.1) else { return Ok(self) };
        refuse_any(key, &[obstacles::bufferless(&self)])?;
        refuse_supervision(key, &self)?;
        let most = self.graph.most_ports_with(ports);
        if most > MAX_PORTS.into() {
            let message = format!("makes a switch of {most} ports, and the limit is {MAX_PORTS}");
            return Err(ConfigError::new("interface.ports", message).remedy("give fewer"));
        }
        if self.has_operations() {
            self.check_splitters()?;
            return Ok(self.mirrored());
        }
        let orientation = |it: &Variant| match it.is_reversed == variants[0].is_reversed {
            true => Orientation::Alike,
            false => Orientation::Mirrored,
        };
        let graph = self.graph.copied(&variants.iter().map(orientation).collect_vec(), ports);
        let routing =
            |copy| unlike_copies.get(copy).map_or(&self, |it: &Arc<_>| it).routing.clone();
        let routings = (0..variants.len()).map(routing).collect();
        let placements = self.placements.repeat(copies as usize);
        Ok(Self { placements, unlike_copies, ..self.in_copies(graph, routings, ports) })
    }

    /// The mirror of a switch that combines has a further input for each of its outputs.
    fn check_splitters(&self) -> Checked<()> {
        for switch in 0..self.graph.switches() {
            let design = self.switch_design(switch);
            let inputs = self.graph.inputs(switch).len() + self.graph.outputs(switch).len();
            if design.front.combiner.is_some() && inputs > MAX_PORTS as usize {
                let message =
                    format!("gives a mirror {inputs} inputs, and the limit is {MAX_PORTS}");
                let refusal = ConfigError::new("combiner", message).remedy("use smaller switches");
                return Err(refusal.in_switch(&design.name));
            }
        }
        Ok(())
    }

    /// Adds the wires on which replies return: a mirror of each switch, with every link reversed.
    fn mirrored(self) -> Self {
        let graph = self.graph.copied(&[Orientation::Alike, Orientation::Mirrored], 1);
        let (routing, channels) = (self.routing.clone(), self.routes.channels);
        let back =
            Arc::new(Retrace { graph: self.graph.clone(), routing: routing.clone(), channels });
        let mirror = |design: &SwitchDesign| {
            let Front { combiner, cycles, .. } = design.front;
            let front = Front { splitter: combiner, cycles, ..Front::default() };
            SwitchDesign { name: format!("{}_replies", design.name), front, ..design.clone() }
        };
        let designs = self.switch_designs.iter();
        let mirrors = self.placements.iter().map(|place| place + designs.len() as u16);
        let placements = self.placements.iter().copied().chain(mirrors).collect();
        let switch_designs = designs.clone().cloned().chain(designs.map(mirror)).collect();
        Self { placements, switch_designs, ..self.in_copies(graph, vec![routing, back], 1) }
    }

    fn in_copies(self, graph: Graph, routings: Vec<Arc<dyn Routing>>, ports: u32) -> Self {
        Self {
            routing: Arc::new(InCopies { graph: graph.clone(), routings, ports }),
            graph,
            packaging: self.packaging.unplaced(),
            original: Some(Arc::new(self.clone())),
            ..self
        }
    }
}
