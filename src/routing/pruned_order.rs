//! Dimension-order routing on a pruned torus.

use super::channels::Layers;
use super::{Position, Route, RouteLogic, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::{Graph, step_round, strides};

const Z: usize = 2;

/// Corrects x, y and z in turn, the shorter way round. Where a plane lacks the links that it needs,
/// a packet first takes one hop along z to a plane that has them.
///
/// In each ring it takes the second layer of channels while the dateline lies ahead, and then the
/// first. Changes of plane have a third layer: those before x lead from odd planes, and those before
/// y from even ones. So every packet takes the channels in one order.
#[derive(Debug)]
pub struct PrunedOrder {
    dims: [u32; 3],
    /// For each switch and dimension, the ports down and up, where it has them.
    ports: Vec<[[Port; 2]; 3]>,
    exits: Vec<(SwitchId, Port)>,
    channels: u8,
}

impl PrunedOrder {
    pub const CHANNELS_NEEDED: u8 = crate::topology::family::PrunedTorus::CHANNELS_NEEDED;

    pub fn new(graph: &Graph, dims: [u32; 3], channels: u8) -> Self {
        let strides: Vec<_> = strides(&dims).collect();
        let port = |switch: SwitchId, dimension: usize, up| {
            let next = step_round(switch, strides[dimension], dims[dimension], up);
            let mut hops = graph.outputs(switch).map(|link| graph.links()[link].hop());
            hops.position(|hop| hop == Some((switch, next))).map_or(Route::NOWHERE, |it| it as Port)
        };
        let ports = |switch| [0, 1, Z].map(|it| [false, true].map(|up| port(switch, it, up)));
        let ports = (0..graph.switches()).map(ports).collect();
        Self { dims, ports, exits: graph.exits(), channels }
    }
}

fn coordinates(switch: SwitchId, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [switch % x, switch / x % y, switch / x / y]
}

impl Routing for PrunedOrder {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: 3 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (goal, exit) = self.exits[header.destination as usize];
        let [here, there] = [at.switch, goal].map(|switch| coordinates(switch, self.dims));
        let Some(wrong) = (0..=Z).find(|&it| here[it] != there[it]) else {
            return Route::on_any_channel(exit);
        };
        // Where both ways are as long, the destinations take them in turn.
        let is_up = |dimension: usize| {
            let size = self.dims[dimension];
            let twice = 2 * ((there[dimension] + size - here[dimension]) % size);
            if twice.is_multiple_of(size) {
                there.iter().sum::<u32>() % 2 == 0
            } else {
                twice < size
            }
        };
        let (dimension, up, layer) = if wrong == Z || here[Z] % 2 == wrong as u32 {
            let up = is_up(wrong);
            (wrong, up, u8::from(up == (there[wrong] < here[wrong])))
        } else {
            // In a ring of odd length, two even planes are neighbours.
            let is_alike = step_round(here[Z], 1, self.dims[Z], is_up(Z)) % 2 == here[Z] % 2;
            (Z, is_up(Z) != is_alike, 2)
        };
        let layers = Layers::new(self.channels, if dimension == Z { 3 } else { 2 });
        let output = self.ports[at.switch as usize][dimension][usize::from(up)];
        Route { output, channels: layers.mask(layer..layer + 1) }
    }
}
