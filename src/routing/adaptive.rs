//! Minimal adaptive routing with escape channels (Duato, 1993).

use std::sync::Arc;

use super::{
    Alternative, Alternatives, Band, DimensionOrder, MAX_ALTERNATIVES, Position, Route, RouteLogic,
    Routing, Selection,
};
use crate::base::Port;
use crate::base::packet::Header;
use crate::topology::Graph;

/// Any step towards the destination on the upper channels, or else a routing that is free of
/// deadlock on the lowest.
#[derive(Debug)]
pub struct MinimalAdaptive {
    escape: Band,
    compass: Compass,
}

/// What knows the steps that lead nearer.
#[derive(Debug)]
enum Compass {
    /// The escape is minimal too, so a packet may leave it again.
    Grid(Arc<DimensionOrder>),
    /// For each terminal, each switch's hops to it. A packet that has escaped stays so.
    Distances(Box<Graph>, Vec<u16>),
}

impl MinimalAdaptive {
    pub fn on_grid(escape: DimensionOrder, escape_channels: u8) -> Self {
        let escape = Arc::new(escape);
        let compass = Compass::Grid(escape.clone());
        Self { escape: Band { channels: 0..escape_channels, routing: escape }, compass }
    }

    pub fn anywhere(graph: &Graph, escape: Band) -> Self {
        let goals = (0..graph.terminals()).map(|terminal| graph.exit(terminal).0);
        let distances = goals.flat_map(|goal| graph.distances_to(goal)).collect();
        Self { escape, compass: Compass::Distances(graph.clone().into(), distances) }
    }
}

impl Routing for MinimalAdaptive {
    fn table_bytes(&self) -> usize {
        let Compass::Distances(_, distances) = &self.compass else { return 0 };
        self.escape.routing.table_bytes() + size_of_val(&**distances)
    }

    fn logic(&self) -> RouteLogic {
        match &self.compass {
            Compass::Grid(grid) => grid.logic(),
            Compass::Distances(..) => RouteLogic::Table,
        }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let route = self.escape.route(at, header);
        let has_arrived = match &self.compass {
            Compass::Grid(grid) => grid.steps(at.switch, header.destination).next().is_none(),
            Compass::Distances(graph, _) => graph.exit(header.destination).0 == at.switch,
        };
        if has_arrived { Route::on_any_channel(route.output) } else { route }
    }

    fn selection(&self) -> Selection {
        Selection::MostFree { escape: self.escape.mask() }
    }

    fn alternatives(&self, at: Position, header: &Header) -> Alternatives {
        let channels = !self.escape.mask();
        let alternative = |output: Port| Alternative { route: Route { output, channels }, hops: 0 };
        match &self.compass {
            Compass::Grid(grid) => {
                grid.steps(at.switch, header.destination).map(|it| alternative(it.output)).collect()
            }
            Compass::Distances(graph, _)
                if self.escape.channels.contains(&at.channel) && !at.is_start(graph) =>
            {
                Alternatives::new()
            }
            Compass::Distances(graph, distances) => {
                let row = &distances[header.destination as usize * graph.switches() as usize..];
                let is_nearer = |(from, to)| row[to as usize] < row[from as usize];
                let outputs = (0..).zip(&graph.links()[graph.outputs(at.switch)]);
                let nearer = outputs.filter(|(_, link)| link.hop().is_some_and(is_nearer));
                nearer.map(|it| alternative(it.0)).take(MAX_ALTERNATIVES).collect()
            }
        }
    }
}
