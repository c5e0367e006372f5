//! `network.copies` and `interface.ports`: a terminal with more than one link each way.

use std::sync::Arc;

use super::Design;
use super::fault::{Checked, Fault};
use crate::routing::InCopies;
use crate::switch::design::MAX_PORTS;
use crate::topology::copies::Copy;

pub const MAX_COPIES: u64 = 64;

impl Design {
    /// The design with one copy of its network and one port for each terminal.
    pub(crate) fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    pub(super) fn copied(self, copies: u32) -> Checked<Self> {
        let ports = self.interface.ports;
        if let Some(class) = self.routes.class_copies.iter().position(|&it| it >= copies) {
            let message = format!("the network's copies are 0 to {}", copies - 1);
            return Err(Fault::new(&format!("routing.class_copies.{class}"), message)
                .remedy("raise `network.copies`"));
        }
        if copies * ports == 1 {
            return Ok(self);
        }
        let key = if copies > 1 { "network.copies" } else { "interface.ports" };
        let obstacles = [
            (self.bufferless().is_some(), "switches without buffers"),
            (!self.outages.is_empty(), "faults"),
            (self.routes.recovery.is_some(), "deadlock recovery"),
            (self.routes.central.is_some(), "centralised control"),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|it| it.0) {
            return Err(Fault::clash(key, obstacle));
        }
        let most = self.graph.most_ports_with(ports);
        if most > MAX_PORTS.into() {
            let message = format!("makes a switch of {most} ports, and the limit is {MAX_PORTS}");
            return Err(Fault::new("interface.ports", message).remedy("give fewer"));
        }
        let graph = self.graph.copied(&vec![Copy::Alike; copies as usize], ports);
        let routings = vec![self.routing.clone(); copies as usize];
        Ok(Self {
            routing: Arc::new(InCopies { graph: graph.clone(), routings, ports }),
            graph,
            placements: self.placements.repeat(copies as usize),
            packaging: self.packaging.unplaced(),
            original: Some(Arc::new(self.clone())),
            ..self
        })
    }
}
