//! Dimension-order routing on a torus of one-way rings.

use super::channels::Layers;
use super::{Position, Route, RouteLogic, Routing};
use crate::base::packet::Header;
use crate::base::{Port, SwitchId};
use crate::topology::family::OneWayTorus;
use crate::topology::{Graph, strides};

/// Goes round each ring in turn until its coordinate is right.
///
/// A packet enters a ring in the lower half of the VCs, and moves to the upper half on the dateline,
/// which is the link that closes the ring. No packet gets as far as the dateline a second time.
#[derive(Debug)]
pub struct OneWayOrder {
    /// In the order in which they are corrected.
    rings: Vec<Ring>,
    exits: Vec<(SwitchId, Port)>,
    /// A single VC, where deadlock is no threat, is both.
    halves: [u64; 2],
}

#[derive(Debug, Clone, Copy)]
struct Ring {
    stride: u32,
    size: u32,
    /// The coordinate from which the dateline leaves.
    last: u32,
    /// Its input and its output, at every switch.
    port: Port,
}

impl OneWayOrder {
    /// No route takes two hops on a ring of two, so only longer rings need a dateline.
    pub fn channels_needed(torus: &OneWayTorus) -> u8 {
        if torus.dims.iter().any(|&size| size > 2) { 2 } else { 1 }
    }

    /// `order` has each dimension once.
    pub fn new(graph: &Graph, torus: &OneWayTorus, channels: u8, order: &[usize]) -> Self {
        let first_port = graph.outputs(0).len() - torus.rings().count();
        let ring = |&dimension: &usize| {
            let size = torus.dims[dimension];
            Some(Ring {
                stride: strides(&torus.dims).nth(dimension)?,
                size,
                last: if torus.runs_up { size - 1 } else { 0 },
                port: (first_port + torus.rings().position(|it| it == dimension)?) as Port,
            })
        };
        let layers = Layers::new(channels, 2);
        Self {
            rings: order.iter().filter_map(ring).collect(),
            exits: graph.exits(),
            halves: if channels > 1 { [0..1, 1..2].map(|it| layers.mask(it)) } else { [!0; 2] },
        }
    }
}

impl Routing for OneWayOrder {
    fn logic(&self) -> RouteLogic {
        RouteLogic::Comparisons { fields: self.rings.len().max(1) as u32 }
    }

    fn route(&self, at: Position, header: &Header) -> Route {
        let (goal, exit) = self.exits[header.destination as usize];
        for &Ring { stride, size, last, port } in &self.rings {
            let here = at.switch / stride % size;
            if here == goal / stride % size {
                continue;
            }
            if size == 2 {
                return Route::on_any_channel(port);
            }
            let has_crossed = at.input == port && self.halves[1] >> at.channel & 1 == 1;
            let half = usize::from(has_crossed || here == last);
            return Route { output: port, channels: self.halves[half] };
        }
        Route::on_any_channel(exit)
    }
}
