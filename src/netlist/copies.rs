//! A terminal with more than one link each way: `network.copies`, `interface.ports`, and the wires
//! on which a memory replies.

use std::sync::Arc;

use super::Design;
use super::obstacles::{refuse_any, refuse_supervision};
use crate::config::error::{Checked, ConfigError};
use crate::routing::{InCopies, Retrace, Routing};
use crate::switch::design::{Front, MAX_PORTS, SwitchDesign};
use crate::topology::Graph;
use crate::topology::copies::Orientation;

impl Design {
    /// The design with one copy of its network and one port for each terminal.
    pub(crate) fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// On how many links a terminal can send its own messages at once.
    pub(crate) fn links_at_once(&self) -> u32 {
        let takes_turns = self.interface.one_at_a_time || self.has_operations();
        let links = self.graph.terminals() / self.terminals();
        if takes_turns { links.min(self.queues_each() as u32) } else { links }
    }

    pub(super) fn copied(self, copies: u32) -> Checked<Self> {
        let ports = self.interface.ports;
        if let Some(class) = self.routes.class_copies.iter().position(|&it| it >= copies) {
            let message = format!("the network's copies are 0 to {}", copies - 1);
            return Err(ConfigError::new(&format!("routing.class_copies.{class}"), message)
                .remedy("raise `network.copies`"));
        }
        if self.interface.one_at_a_time && self.has_operations() {
            return Err(ConfigError::clash("interface.one_at_a_time", "`traffic.operation`"));
        }
        let keys = [
            ("traffic.operation", self.has_operations()),
            ("network.copies", copies > 1),
            ("interface.ports", ports > 1),
        ];
        let Some((key, _)) = keys.into_iter().find(|key| key.1) else { return Ok(self) };
        refuse_any(key, &[(self.bufferless().is_some(), "switches without buffers")])?;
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
        let graph = self.graph.copied(&vec![Orientation::Alike; copies as usize], ports);
        let routings = vec![self.routing.clone(); copies as usize];
        let placements = self.placements.repeat(copies as usize);
        Ok(Self { placements, ..self.in_copies(graph, routings, ports) })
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
