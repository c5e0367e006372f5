//! Dimension-order routing on a mesh with express links.

use super::{DimensionOrder, Position, Route, RouteLogic, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::express::ExpressMesh;
use crate::topology::{Graph, digits};

/// Takes an express link wherever it does not overshoot. A packet still moves only one way in each
/// dimension, so no dependency cycle closes.
#[derive(Debug)]
pub struct Express {
    mesh: ExpressMesh,
    plain: DimensionOrder,
    /// For each switch, its express port in each dimension.
    ports: Vec<[Option<Port>; 2]>,
    exits: Vec<(SwitchId, Port)>,
}

impl Express {
    pub fn new(graph: &Graph, mesh: ExpressMesh) -> Self {
        let port = |switch, dimension| {
            let hop = Some((switch, mesh.across(switch, dimension)?));
            graph.outputs(switch).position(|link| graph.links()[link].hop() == hop)
        };
        let ports = |switch| [0, 1].map(|dimension| port(switch, dimension).map(|it| it as Port));
        Self {
            mesh,
            plain: DimensionOrder::new(graph, &mesh.grid(), 1),
            ports: (0..graph.switches()).map(ports).collect(),
            exits: graph.exits(),
        }
    }
}

impl Routing for Express {
    fn logic(&self) -> RouteLogic {
        // Each coordinate is also compared with that of its express link's far end.
        RouteLogic::Comparisons { fields: 4 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (goal, dims) = (self.exits[header.destination as usize].0, &self.mesh.dims);
        let apart = digits(at.switch, dims).zip(digits(goal, dims)).map(|(a, b)| a.abs_diff(b));
        let first_wrong = apart.enumerate().find(|&(_, steps)| steps > 0);
        let far = first_wrong.filter(|&(dimension, steps)| steps >= self.mesh.span(dimension));
        match far.and_then(|(dimension, _)| self.ports[at.switch as usize][dimension]) {
            Some(port) => Route::on_any_channel(port),
            None => self.plain.route(at, header),
        }
    }
}
