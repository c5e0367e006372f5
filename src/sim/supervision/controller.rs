//! Centralised control, in rounds: gather the terminals' requests, find paths that share no link,
//! set every switch, and let one packet go on each path.

use std::sync::Arc;

use crate::base::{Cycle, TerminalId};
use crate::netlist::Design;
use crate::routing::central::Planner;
use crate::sim::results::ControlCounts;
use crate::sim::simulation::Simulation;

#[derive(Debug)]
pub struct Controller {
    planner: Planner,
    /// While the switches are being set: until when, and for whom.
    setting: Option<(Cycle, Vec<TerminalId>)>,
    pub counts: ControlCounts,
}

impl Controller {
    pub fn new(design: &Design) -> Self {
        Self { planner: Planner::new(&design.graph), setting: None, counts: Default::default() }
    }

    pub fn is_setting(&self) -> bool {
        self.setting.is_some()
    }

    pub fn act(&mut self, simulation: &mut Simulation) {
        let gate = &simulation.terminals.gate;
        if self.setting.is_none() && !gate.asking.is_empty() && simulation.is_drained() {
            self.plan(simulation);
        }
        if let Some((_, sources)) = self.setting.take_if(|(until, _)| *until <= simulation.now) {
            simulation.terminals.gate.admit(&sources);
        }
    }

    /// The requests stand oldest first, so none starves.
    fn plan(&mut self, Simulation { design, network, terminals, now, .. }: &mut Simulation) {
        let round =
            self.planner.plan(&design.graph, &*design.routing, terminals.gate.asking.clone());
        let cycles = design.routes.central.map_or(0, |plan| plan.setup_cycles(round.steps));
        self.setting = Some((*now + cycles, round.connections.iter().map(|it| it.0).collect()));
        network.routing = Arc::new(round.switches);
        self.counts.rounds += 1;
        self.counts.connections += round.connections.len() as u64;
        self.counts.steps += round.steps;
        self.counts.setup_cycles += cycles;
    }
}
