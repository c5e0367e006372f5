//! Centralised control: one controller finds paths that share no link, and sets every switch.

use std::sync::Arc;

use bitvec::bitvec;

use super::settings::{Connection, Rearrangeable, Settings};
use super::{Position, Route, RouteLogic, Routing, start, walk};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::{End, Graph};

/// The paths from which a controller chooses, in a network whose switches look nothing up.
#[derive(Debug)]
pub struct Planned(pub Arc<dyn Routing>);

impl Routing for Planned {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: 0 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        self.0.route(at, header)
    }
}

/// Finds the paths of one round.
#[derive(Debug)]
pub struct Planner {
    rearrangeable: Option<Rearrangeable>,
    /// Where each switch's inputs start among all.
    first_inputs: Arc<[usize]>,
}

/// The connections that one round makes.
#[derive(Debug)]
pub struct Round {
    pub connections: Vec<Connection>,
    pub switches: SetSwitches,
    /// Of the algorithm that found them.
    pub steps: u64,
}

/// Each input joined to one output, whatever a header says.
#[derive(Debug)]
pub struct SetSwitches {
    first_inputs: Arc<[usize]>,
    outputs: Vec<Port>,
}

impl Routing for SetSwitches {
    fn route(&self, at: Position, _: &Header) -> Route {
        let input = self.first_inputs[at.switch as usize] + usize::from(at.input);
        Route::on_any_channel(self.outputs[input])
    }
}

impl Planner {
    pub fn new(graph: &Graph) -> Self {
        let first = |switch| graph.receiver(End::Switch(switch, 0));
        let first_inputs = (0..graph.switches()).map(first).collect();
        let rearrangeable = Rearrangeable::of(graph).filter(|_| graph.joins_all_switches());
        Self { rearrangeable, first_inputs }
    }

    /// Each source asks once. Of two that need one link, the earlier has it.
    pub fn plan(&self, graph: &Graph, paths: &dyn Routing, mut asked: Vec<Connection>) -> Round {
        let mut taken = bitvec![0; graph.links().len()];
        let Settings { paths, steps } = if let Some(network) = &self.rearrangeable {
            asked.retain(|&(_, to)| !taken.replace(graph.reaching(End::Terminal(to)), true));
            network.set(graph, &asked)
        } else {
            let mut settings = Settings { paths: Vec::new(), steps: 0 };
            asked.retain(|&(source, destination)| {
                let header = Header { source, destination, ..Header::default() };
                let links = walk(graph, paths, start(graph, source), header);
                let path: Vec<_> = links.map(|(link, _)| link).collect();
                settings.steps += path.len() as u64;
                let is_free = path.iter().all(|&link| !taken[link]);
                if is_free {
                    path.iter().for_each(|&link| taken.set(link, true));
                    settings.paths.push(path);
                }
                is_free
            });
            settings
        };
        let mut outputs = vec![Route::NOWHERE; graph.receiver(End::Terminal(0))];
        for (&(source, _), path) in asked.iter().zip(&paths) {
            let mut before = graph.links()[graph.leaving(End::Terminal(source))];
            for link in path.iter().map(|&link| graph.links()[link]) {
                if let End::Switch(_, output) = link.from {
                    outputs[graph.receiver(before.to)] = output;
                }
                before = link;
            }
        }
        let switches = SetSwitches { first_inputs: self.first_inputs.clone(), outputs };
        Round { connections: asked, switches, steps }
    }
}
